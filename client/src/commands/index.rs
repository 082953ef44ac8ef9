//! `arac scan`, `check-updates`, `update-file` and `status`: the index itself.

use std::path::PathBuf;

use aracne_proto::Hints;
use aracne_proto::v1::{
    CheckUpdatesRequest, ProgressWhen, ScanMode, ScanRequest, StatusRequest, UpdateFileRequest,
};
use clap::{Args, ValueEnum};

use super::guard::Guard;
use crate::cli::Shared;
use crate::error::Result;
use crate::output;
use crate::session::Session;

const SCAN_EXAMPLES: &str = "\
Examples:
  arac scan                 Index this project, even if it has no .git
  arac scan -v              Also list the files that changed
  arac scan --hard          Rebuild from nothing
  arac scan --precise       Also ask each sub-project's compiler; this runs the project's code
  arac scan --scip FILE     Take a compiler's answers from an index made elsewhere

A running daemon follows every change by itself: there is no need to scan after an edit.";

#[derive(Args)]
#[command(after_help = SCAN_EXAMPLES)]
pub struct Scan {
    /// Parse every file again
    #[arg(long)]
    all: bool,
    /// Rebuild from an empty index; beats --all
    #[arg(long)]
    hard: bool,
    /// Parse only what changed, as happens without --all and --hard
    #[arg(long = "default")]
    _incremental: bool,
    /// Run the installed SCIP indexers, and take their answers for each file until it changes
    #[arg(long)]
    precise: bool,
    /// Take the answers of a SCIP index; may be repeated
    #[arg(long, value_name = "FILE")]
    scip: Vec<PathBuf>,
    /// The same as --db
    #[arg(long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// List the files that changed
    #[arg(short, long)]
    verbose: bool,
    /// List the warnings that appeared or cleared
    #[arg(long)]
    debug: bool,
    /// Parsing threads [default: scan.workers, or one for each CPU]
    #[arg(long, value_name = "N")]
    workers: Option<u32>,
    /// When to show progress [default: scan.progress]
    #[arg(long, value_name = "WHEN")]
    progress: Option<When>,
}

#[derive(Clone, Copy, ValueEnum)]
enum When {
    Auto,
    Always,
    Never,
}

impl Scan {
    pub async fn run(self, shared: &Shared) -> Result<i32> {
        let db = self.output.as_deref().or(shared.db.as_deref());
        let mut session = Session::at(shared, Hints { root: shared.root.as_deref(), db, creates: true })?;
        session.progress = match self.progress {
            None => ProgressWhen::Configured,
            Some(When::Auto) => ProgressWhen::Auto,
            Some(When::Always) => ProgressWhen::Always,
            Some(When::Never) => ProgressWhen::Never,
        };
        let mode = match (self.hard, self.all) {
            (true, _) => ScanMode::Hard,
            (_, true) => ScanMode::All,
            _ => ScanMode::Incremental,
        };
        let request = ScanRequest {
            caller: session.caller(),
            mode: mode.into(),
            workers: self.workers.unwrap_or(0),
            verbose: self.verbose,
            debug: self.debug,
            precise: self.precise,
            scip: self.scip.iter().map(|path| absolute(path)).collect(),
        };
        output::show(session.ask(async |daemon| daemon.scan(request.clone()).await).await?.rendered)
    }
}

fn absolute(path: &std::path::Path) -> String {
    std::path::absolute(path).as_deref().unwrap_or(path).to_string_lossy().into_owned()
}

#[derive(Args)]
#[command(after_help = "Examples:\n  arac check-updates\n  arac check-updates --json")]
pub struct CheckUpdates {}

impl CheckUpdates {
    pub async fn run(self, session: Session) -> Result<i32> {
        let request = CheckUpdatesRequest { caller: session.caller() };
        output::show(session.ask(async |daemon| daemon.check_updates(request.clone()).await).await?.rendered)
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  arac update-file src/cart.py")]
pub struct UpdateFile {
    /// The file, which may have been deleted
    #[arg(required_unless_present = "claude_hook")]
    path: Option<String>,
    /// Answer the Claude Code event on stdin instead, as `arac guard --claude-hook` does
    #[arg(long, conflicts_with = "path")]
    claude_hook: bool,
}

impl UpdateFile {
    pub async fn run(self, shared: &Shared) -> Result<i32> {
        let Some(path) = self.path else { return Guard::claude_hook().run(shared).await };
        let session = Session::new(shared)?;
        let request = UpdateFileRequest { caller: session.caller(), path };
        output::show(session.ask(async |daemon| daemon.update_file(request.clone()).await).await?.rendered)
    }
}

#[derive(Args)]
#[command(after_help = "Examples:\n  arac status\n  arac status --json")]
pub struct Status {}

impl Status {
    pub async fn run(self, session: Session) -> Result<i32> {
        let request = StatusRequest { caller: session.caller() };
        output::show(session.ask(async |daemon| daemon.status(request.clone()).await).await?.rendered)
    }
}
