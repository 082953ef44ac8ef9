//! `arac viz serve`: the daemon serves the map for as long as this command runs.

use std::env;
use std::process::Stdio;

use aracne_proto::v1::{ServeVizReply, ServeVizRequest};
use aracne_proto::version;
use clap::Subcommand;
use serde_json::json;
use tokio::process::Command;

use crate::cli::Shared;
use crate::error::{Error, Result};
use crate::output;
use crate::session::Session;

/// Set by the build script.
pub const IS_BUILT: bool = cfg!(has_map);

const EXAMPLES: &str = "\
Examples:
  arac viz serve --open
  arac viz serve --addr 127.0.0.1:0      Any free port
  arac viz serve --addr 0.0.0.0:7331     For other machines too, behind a token

The map follows the files as they are saved. Ctrl-C closes it.";

#[derive(Subcommand)]
pub enum VizCommand {
    /// Serve the map until stopped, and print its address
    #[command(after_help = EXAMPLES)]
    Serve {
        /// Where to listen
        #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:7331")]
        addr: String,
        /// Open it in $BROWSER, or else the default browser
        #[arg(long)]
        open: bool,
    },
}

impl VizCommand {
    pub async fn run(self, shared: &Shared) -> Result<i32> {
        if !IS_BUILT {
            return Err(Error::Failed(version::BASIC_HAS_NO_MAP.to_owned()));
        }
        let VizCommand::Serve { addr, open } = self;
        let search_path = env::var("PATH").unwrap_or_default();
        // `:8080` is a common way to name only the port.
        let address = if addr.starts_with(':') { format!("127.0.0.1{addr}") } else { addr };
        let request = ServeVizRequest { address, search_path };
        let mut session = Session::new(shared)?;
        let mut replies = session.call(async |daemon| daemon.viz().serve_viz(request.clone()).await).await?;
        if let Some(ServeVizReply { url, address, token }) = replies.message().await? {
            let token = Some(token).filter(|token| !token.is_empty());
            output::print(match shared.json {
                true => format!("{}\n", json!({ "url": url, "address": address, "token": token })),
                false => format!("The map of {} is at {url}\n", session.place.root.display()),
            })?;
            if token.is_some() {
                output::note(format!(
                    "arac: {address} is open to the network, unencrypted, for whoever has the token\n"
                ));
            }
            if open {
                tokio::spawn(open_browser(url));
            }
            let _ = replies.message().await;
        }
        Err(Error::Failed(
            "the daemon has stopped, and the map with it; run `arac viz serve` again".to_owned(),
        ))
    }
}

async fn open_browser(url: String) {
    let usual = match env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ => "xdg-open",
    };
    let chosen = env::var("BROWSER").ok().filter(|it| !it.is_empty());
    let program = chosen.as_deref().unwrap_or(usual);
    let ended = Command::new(program).arg(url).stdin(Stdio::null()).stdout(Stdio::null()).status().await;
    // Explorer exits with 1 even when it has opened the page.
    if !ended.is_ok_and(|status| status.success() || cfg!(windows)) {
        output::note(format!("arac: {program} could not open a browser; open the address yourself\n"));
    }
}
