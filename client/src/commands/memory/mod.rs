//! `arac memory`.

mod fields;
mod grammar;

use std::io::{self, IsTerminal};

use aracne_proto::v1::memory_request::Command;
use aracne_proto::v1::{MemoryProgress, MemoryRequest};
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use self::grammar::Action;
use crate::cli::Shared;
use crate::error::{Error, Result};
use crate::output;
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  arac memory save --title 'Prices are cents' --what 'Never floats' --resource Cart.total
  arac memory search rounding
  arac memory context
  arac memory ingest git && arac memory trace resource Cart.total

One store holds all your projects, and these commands also work outside a repository.
The start of an ID stands for it. The exit code is 2 for a failure, and 1 if a search finds nothing.";

#[derive(Args)]
#[command(after_help = EXAMPLES, arg_required_else_help = true)]
pub struct Memory {
    #[command(subcommand)]
    action: Action,
    /// The project; `*` reads all [default: the repository's name]
    #[arg(long, global = true, value_name = "NAME", default_value = "", hide_default_value = true)]
    project: String,
}

impl Memory {
    pub async fn run(self, shared: &Shared) -> Result<i32> {
        let command = self.action.command()?;
        let mut session = Session::anywhere(shared)?;
        let code = ask(&mut session, self.project, command).await;
        session.close().await;
        code
    }
}

async fn ask(session: &mut Session, project: String, command: Command) -> Result<i32> {
    let request = MemoryRequest { caller: session.caller(), project, command: Some(command) };
    let mut replies = session.call(async |it| it.memories().run_memory(request.clone()).await).await?;
    let mut bar = None;
    while let Some(reply) = replies.message().await? {
        if reply.rendered.is_some() {
            drop(bar);
            return output::show(reply.rendered);
        }
        output::print(reply.jsonl)?;
        if let Some(MemoryProgress { stage, done, total }) =
            reply.progress.filter(|_| io::stderr().is_terminal())
        {
            let bar =
                bar.get_or_insert_with(|| ProgressBar::no_length().with_finish(ProgressFinish::AndClear));
            let layout =
                if total == 0 { "{human_pos} {msg}" } else { "{wide_bar} {human_pos}/{human_len} {msg}" };
            bar.set_style(ProgressStyle::with_template(layout).expect("a valid template"));
            bar.set_message(stage);
            bar.set_length(total);
            bar.set_position(done);
        }
    }
    Err(Error::Failed("the daemon ended before it answered; what it had stored is kept".to_owned()))
}
