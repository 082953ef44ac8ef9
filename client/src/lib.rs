//! `arac`: parse the arguments, ask the daemon, print what it says.
//!
//! Invariant: the client links no parser and no store, and starts no thread for a question, since an agent pays
//! for its start-up on every command. Held by `the_client_links_no_parser_and_no_store`.

mod bridge;
mod cli;
mod commands;
mod error;
mod lsp;
mod output;
mod session;

use std::{env, process};

use clap::CommandFactory;

use crate::cli::Cli;
use crate::error::{Error, Result};
pub use crate::session::channel;

/// Every command and flag, for the man pages and the completions.
pub fn grammar() -> clap::Command {
    Cli::command()
}

pub fn main() -> ! {
    let Cli { command, shared, .. } =
        cli::parse(env::args_os().collect()).unwrap_or_else(|code| process::exit(code));
    let Some(command) = command else {
        let _ = grammar().print_help();
        process::exit(0)
    };
    let failure_code = command.failure_exit_code();
    match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        // Exiting with the runtime alive saves taking it apart.
        Ok(runtime) => exit(runtime.block_on(command.run(&shared)), failure_code),
        Err(error) => exit(Err(Error::cannot("start")(error)), failure_code),
    }
}

fn exit(outcome: Result<i32>, failure_code: i32) -> ! {
    process::exit(match outcome {
        Ok(code) => code,
        Err(Error::OutputClosed) => 0,
        Err(error) => {
            output::note(format!("arac: {error}\n"));
            failure_code
        }
    })
}
