//! `arac daemon …` and `arac scanner run`: the process.

use std::fs::File;
use std::io::{self, Read};

use aracne_proto::v1::{Daemon, DaemonStatusRequest, PingRequest};
use aracne_proto::{Place, platform};
use clap::Subcommand;
use serde_json::json;

use crate::cli::Shared;
use crate::error::{Error, Result};
use crate::output;
use crate::session::{Route, Session, launch};

#[derive(Subcommand)]
pub enum DaemonCommand {
    /// Say whether the daemon runs, and where it listens; never starts one
    #[command(after_help = "Example:\n  arac daemon status --json | jq -r .socket")]
    Status,
    /// Start the daemon unless it runs; indexing goes on in the background
    Start,
    /// Stop the daemon, and wait until it has saved the index and exited
    Stop,
    /// Print the daemon's log
    #[command(after_help = "Example:\n  arac daemon logs -n 20")]
    Logs {
        /// Only the last N lines
        #[arg(short = 'n', long, value_name = "N")]
        lines: Option<usize>,
    },
}

impl DaemonCommand {
    pub async fn run(self, shared: &Shared) -> Result<i32> {
        let mut session = Session::new(shared)?;
        let text = match self {
            DaemonCommand::Status if !launch::runs(&session.place).await? => describe(None, shared.json),
            DaemonCommand::Status => {
                session.route = Route::RunningDaemon;
                describe(Some(inspect(session).await?), shared.json)
            }
            DaemonCommand::Start => {
                session.route = Route::Daemon;
                // Unlike the question that follows, this makes an outdated daemon give way.
                session.call(async |daemon| daemon.ping(PingRequest {}).await).await?;
                describe(Some(inspect(session).await?), shared.json)
            }
            DaemonCommand::Stop => match launch::stop(&session.place).await? {
                stopped if shared.json => format!("{:#}\n", json!({ "running": false, "stopped": stopped })),
                true => "The daemon has stopped.\n".to_owned(),
                false => describe(None, false),
            },
            DaemonCommand::Logs { lines } => match logs(&session.place, lines)? {
                log if shared.json => format!("{:#}\n", json!({ "lines": log.lines().collect::<Vec<_>>() })),
                log => log,
            },
        };
        output::print(text).map(|()| 0)
    }
}

async fn inspect(session: Session) -> Result<Daemon> {
    session.ask(async |daemon| daemon.daemon_status(DaemonStatusRequest {}).await).await
}

fn describe(daemon: Option<Daemon>, as_json: bool) -> String {
    match daemon {
        None if as_json => format!("{:#}\n", json!({ "running": false, "pid": null, "socket": null })),
        None => "The daemon is not running.\n".to_owned(),
        Some(daemon) if as_json => {
            let mut status = json!(daemon);
            status["running"] = true.into();
            format!("{status:#}\n")
        }
        Some(Daemon { pid, socket, version, root, uptime_seconds }) => format!(
            "The daemon is running.\npid:     {pid}\nsocket:  {socket}\nversion: {version}\nroot:    {root}\n\
             uptime:  {uptime_seconds} s\n"
        ),
    }
}

fn logs(place: &Place, last: Option<usize>) -> Result<String> {
    let mut bytes = Vec::new();
    for path in [place.old_log_file(), place.log_file()] {
        let log = platform::open_own_file(File::options().read(true), &path);
        match log.and_then(|mut log| log.read_to_end(&mut bytes)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(Error::cannot(format_args!("read {}", path.display()))(error));
            }
            _ => {}
        }
    }
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    Ok(lines[last.map_or(0, |last| lines.len().saturating_sub(last))..].concat())
}

#[derive(Subcommand)]
pub enum ScannerCommand {
    /// Watch and answer until stopped, logging to the terminal; replaces a background daemon
    #[command(after_help = "Example:\n  arac scanner run --root ~/shop")]
    Run,
}

impl ScannerCommand {
    pub async fn run(self, shared: &Shared) -> Result<i32> {
        let place = Session::new(shared)?.place;
        launch::stop(&place).await?;
        let ended = platform::become_program(launch::aracd(&place)?.arg("--foreground"));
        Ok(ended.map_err(Error::cannot("run aracd"))?.code().unwrap_or(1))
    }
}
