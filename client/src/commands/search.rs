//! `arac search`.

use std::io::{self, IsTerminal};

use aracne_proto::v1::prepare_search_reply::Stage;
use aracne_proto::v1::{PrepareSearchRequest, Rendered, SearchRequest, search_request};
use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::error::{Error, Result};
use crate::output;
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  arac search where do we check the CSRF token
  arac search parsehedaer                    A name, half remembered
  arac search -k struct -p src/net retry policy
  arac search --prepare                      Download the model and embed the code, once

Exits 0 if something was found, 1 if not, 2 on an error.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Search {
    /// A name, some words or a sentence
    #[arg(required_unless_present = "prepare")]
    query: Vec<String>,
    /// Only these kinds: function, method, struct, interface, named_type, variable, file, env_var,
    /// config_key, table, index, api_endpoint, api_schema
    #[arg(short, long, value_name = "KINDS")]
    kind: Vec<String>,
    /// Only in this file or folder; may be repeated [default: the whole repository]
    #[arg(short, long)]
    path: Vec<String>,
    /// The most rows; 0 lifts the limit [default: 10]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<u32>,
    /// What decides the order
    #[arg(long, value_name = "WHAT", default_value = "both")]
    by: By,
    /// Download the embedding model if it is missing (90 MB), and embed every declaration
    #[arg(long, conflicts_with_all = ["query", "kind", "path", "limit", "by"])]
    prepare: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum By {
    /// Words and meaning; with no model, words
    Both,
    /// Names and words, with no model loaded or called
    Words,
    /// Vectors alone
    Meaning,
}

impl Search {
    pub async fn run(self, mut session: Session) -> Result<i32> {
        if self.prepare {
            let outcome = prepare(&mut session).await;
            session.close().await;
            return output::show(outcome?);
        }
        let by = match self.by {
            By::Both => search_request::By::Both,
            By::Words => search_request::By::Words,
            By::Meaning => search_request::By::Meaning,
        };
        let request = SearchRequest {
            caller: session.caller(),
            query: self.query.join(" "),
            kinds: self.kind,
            paths: self.path,
            limit: self.limit,
            by: by.into(),
        };
        output::show(
            session.ask(async |daemon| daemon.search().search(request.clone()).await).await?.rendered,
        )
    }
}

/// Shows the progress: at a terminal as a bar, and elsewhere as a line for each tenth.
async fn prepare(session: &mut Session) -> Result<Option<Rendered>> {
    let request = PrepareSearchRequest { caller: session.caller() };
    let mut replies =
        session.call(async |daemon| daemon.search().prepare_search(request.clone()).await).await?;
    let (mut bar, mut last_line) = (None::<(&str, ProgressBar)>, None);
    while let Some(reply) = replies.message().await? {
        let (label, counts) = match reply.stage() {
            Stage::Downloading => ("Downloading the model", "{bytes}/{total_bytes}"),
            Stage::Embedding => ("Embedding", "{human_pos}/{human_len}"),
            Stage::Finished => return Ok(reply.rendered),
        };
        if io::stderr().is_terminal() {
            bar.take_if(|(shown, _)| *shown != label);
            let (_, bar) = bar.get_or_insert_with(|| (label, new_bar(label, counts)));
            bar.set_length(reply.total);
            bar.set_position(reply.done);
        } else {
            let percent = (reply.done * 10).checked_div(reply.total).unwrap_or(0) * 10;
            if last_line.replace((label, percent)) != Some((label, percent)) {
                output::note(format!("{label}: {percent}%\n"));
            }
        }
    }
    Err(Error::Failed("the daemon has stopped; what it embedded is kept".to_owned()))
}

fn new_bar(label: &str, counts: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{label} {{wide_bar}} {counts}, {{eta}} left"));
    ProgressBar::no_length()
        .with_style(style.expect("a valid template"))
        .with_finish(ProgressFinish::AndClear)
}

/// For `init`. A failure is told and no more, since everything else has been set up.
pub async fn offer(session: &mut Session) -> Result<()> {
    let question =
        "\nPrepare search in plain English? That embeds the code; the default model is a 90 MB download.";
    if !output::confirm(question)? {
        return output::print("`arac search --prepare` does it later.\n");
    }
    if let Err(error) = prepare(session).await.and_then(output::show) {
        output::note(format!("arac: {error}\n`arac search --prepare` tries again.\n"));
    }
    Ok(())
}
