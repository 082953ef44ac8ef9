//! `aracd`: one repository's daemon.
//!
//! - `life`: the lock, the socket, the log, and the reasons to exit.
//! - `service`: the index, and the barrier that every question passes.
//! - `feed`: which files changed since a revision.
//! - `calls`: what each call does, and the forms of its answer.
//! - `grpc`: `aracne.v1` over any byte stream.
//! - `plugins`: what the configured plugins add to a hook's answer.
//! - `tools`: the MCP tools, each a thin layer over one of those calls.

mod calls;
mod feed;
mod grpc;
mod life;
mod plugins;
mod service;
mod tools;

use std::convert::Infallible;
use std::path::PathBuf;
use std::{io, process};

use aracne_proto::{Hints, Place};
use clap::Parser;

/// Aracne's daemon. `arac` starts it when needed; see `arac help daemon`.
#[derive(Parser)]
#[command(name = "aracd", version)]
struct Arguments {
    /// The repository [default: $ARACNE_ROOT, or the nearest folder with .aracne/ or .git]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// The folder for the index, the lock and the log [default: ROOT/.aracne]
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    /// Log to stderr, and do not exit when idle
    #[arg(long)]
    foreground: bool,
    /// Serve one client over stdin and stdout, with no socket
    #[arg(long, conflicts_with = "foreground")]
    stdio: bool,
    /// Serve no repository, as the memory commands need outside one
    #[arg(long, requires = "stdio", conflicts_with_all = ["root", "state"])]
    no_index: bool,
}

pub fn main() -> ! {
    // SAFETY: nothing has started a thread yet.
    unsafe { aracne_embed::configure_threads() };
    let Err(error) = run(Arguments::parse());
    eprintln!("aracd: {error}");
    process::exit(1)
}

fn run(arguments: Arguments) -> io::Result<Infallible> {
    let working_folder = aracne_proto::platform::working_folder()?;
    let hints = Hints { root: arguments.root.as_deref(), ..Hints::default() };
    let mut place = if arguments.no_index {
        // Nothing can be read or created below a file.
        let nowhere = std::env::current_exe()?.join("nowhere");
        Place { root: nowhere.clone(), state: nowhere }
    } else {
        Place::find(&working_folder, hints).map_err(io::Error::other)?
    };
    if let Some(state) = arguments.state {
        place.state = working_folder.join(state);
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    if arguments.stdio {
        runtime.block_on(life::run_child(place))
    } else {
        runtime.block_on(life::run_daemon(place, arguments.foreground))
    }
}
