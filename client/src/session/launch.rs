//! Reaching, starting and stopping a repository's daemon.
//!
//! Invariant: of any number of clients, only the holder of the start-up lock spawns, and only when
//! no daemon holds its own lock. Every wait is bounded. A client never signals a pid or unlinks a socket.

use std::env;
use std::io::{self, ErrorKind};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use aracne_proto::lock::{self, Record};
use aracne_proto::v1::StopRequest;
use aracne_proto::{Place, platform};
use tokio::io::AsyncReadExt;

use super::channel::{self, Client};
use crate::error::{Error, Result};

/// Long enough for a stopping daemon to save a large index.
const PATIENCE: Duration = Duration::from_secs(45);
const SECRET_WORDS: [&str; 4] = ["KEY", "TOKEN", "SECRET", "PASSWORD"];

/// The `aracd` beside this program, aimed at `place`. An empty root means no repository.
pub fn aracd(place: &Place) -> Result<Command> {
    let this =
        env::current_exe().and_then(dunce::canonicalize).map_err(Error::cannot("find this program"))?;
    let program = this.with_file_name(format!("aracd{}", env::consts::EXE_SUFFIX));
    if !program.exists() {
        return Err(Error::Failed(format!("{} is missing: install aracd beside arac", program.display())));
    }
    let mut command = Command::new(program);
    if place.root.as_os_str().is_empty() {
        command.arg("--no-index");
    } else {
        command.arg("--root").arg(&place.root).arg("--state").arg(&place.state);
    }
    Ok(command)
}

/// Connects to the daemon that the lock file names. With no such record, nobody is listening.
pub async fn connect(place: &Place) -> io::Result<Client> {
    let socket = place.socket().ok_or(ErrorKind::ConnectionRefused)?;
    channel::open(platform::connect(&socket).await?).await
}

/// Whether a failure to connect means that nobody listens just now, and not that we may not ask.
fn may_pass(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::ConnectionRefused | ErrorKind::WouldBlock)
}

/// For when [`connect`] has failed: waits for a daemon that is starting or stopping, or spawns one.
pub async fn connect_or_start(place: &Place) -> Result<Client> {
    let in_state = || Error::cannot(format!("write to {}", place.state.display()));
    place.create_state_folder().map_err(in_state())?;
    let wait = Wait::new("start");
    let _startup = loop {
        match lock::try_lock(&place.startup_lock_file()).map_err(in_state())? {
            Some(lock) => break lock,
            None => wait.a_little().await?,
        }
    };
    // Tokio reaps a child that it was given, so a long-lived client collects no zombies.
    let mut spawned: Option<tokio::process::Child> = None;
    loop {
        let lived = lock::daemon_lives(place);
        let error = match connect(place).await {
            Ok(client) => return Ok(client),
            Err(error) => error,
        };
        if let Some(child) = &mut spawned {
            if child.try_wait().is_ok_and(|status| status.is_some()) {
                let mut said = String::new();
                if let Some(stderr) = &mut child.stderr {
                    let _ = stderr.read_to_string(&mut said).await;
                }
                return Err(Error::Failed(format!("the daemon did not start: {}", said.trim())));
            }
            if error.kind() == ErrorKind::PermissionDenied {
                return Err(Error::cannot("reach the daemon")(error));
            }
        } else if error.kind() == ErrorKind::PermissionDenied
            || (lived && !may_pass(&error) && lock::daemon_lives(place))
        {
            // A sandbox forbids the socket, or hides it.
            return Err(Error::cannot("reach the daemon")(error));
        } else if !lived {
            let mut command = aracd(place)?;
            // Keys come with each request, and `ps e` would show these for as long as the daemon lives.
            let is_secret = |name: &str| SECRET_WORDS.iter().any(|word| name.contains(word));
            for (name, _) in std::env::vars_os().filter(|(name, _)| is_secret(&name.to_string_lossy())) {
                command.env_remove(name);
            }
            platform::detach(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()));
            spawned =
                Some(tokio::process::Command::from(command).spawn().map_err(Error::cannot("start aracd"))?);
        }
        wait.a_little().await?;
    }
}

/// Runs `aracd` as a child that serves us alone, over its pipes, until we hang up.
pub async fn start_child(place: &Place) -> Result<(Client, tokio::process::Child)> {
    let mut command = tokio::process::Command::from(aracd(place)?);
    command.arg("--stdio").stdin(Stdio::piped()).stdout(Stdio::piped());
    let started = async {
        let mut child = command.spawn()?;
        let (replies, requests) = child.stdout.take().zip(child.stdin.take()).ok_or(ErrorKind::BrokenPipe)?;
        Ok((channel::open(tokio::io::join(replies, requests)).await?, child))
    };
    started.await.map_err(Error::cannot("run aracd"))
}

/// Whether a daemon runs, once one that is starting listens and one that is stopping has gone.
pub async fn runs(place: &Place) -> Result<bool> {
    let wait = Wait::new("answer");
    while lock::daemon_lives(place) {
        match connect(place).await {
            Err(error) if may_pass(&error) => wait.a_little().await?,
            _ => return Ok(true),
        }
    }
    Ok(false)
}

/// Returns once the daemon has saved and exited, saying whether there was one.
pub async fn stop(place: &Place) -> Result<bool> {
    if !lock::daemon_lives(place) {
        return Ok(false);
    }
    let pid = || Record::read(&place.state).map(|record| record.pid);
    let wait = Wait::new("stop");
    // Once asked, a lock under another pid is a successor's, which some other client started. The
    // record is empty for a moment as it is rewritten, which says nothing.
    let mut asked: Option<Option<u32>> = None;
    while lock::daemon_lives(place) && asked.flatten().zip(pid()).is_none_or(|(asked, now)| asked == now) {
        if asked.is_none() {
            match connect(place).await {
                Ok(mut client) => {
                    asked = Some(pid());
                    // The lock tells whether it worked, even if the reply is lost.
                    let _ = tokio::time::timeout(PATIENCE, client.stop(StopRequest {})).await;
                }
                Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                    return Err(Error::cannot("reach the daemon")(error));
                }
                // It is starting, or on its way out already.
                Err(_) => {}
            }
        }
        wait.a_little().await?;
    }
    Ok(true)
}

/// Polling under one deadline.
struct Wait {
    since: Instant,
    goal: &'static str,
}

impl Wait {
    fn new(goal: &'static str) -> Wait {
        Wait { since: Instant::now(), goal }
    }

    async fn a_little(&self) -> Result<()> {
        let waited = self.since.elapsed();
        if waited > PATIENCE {
            let (goal, seconds) = (self.goal, PATIENCE.as_secs());
            return Err(Error::Failed(format!(
                "the daemon did not {goal} in {seconds} s; see `arac daemon logs`"
            )));
        }
        tokio::time::sleep((waited / 16).min(Duration::from_millis(20))).await;
        Ok(())
    }
}
