//! The commands. Each has a module with its flags, its examples and a `run` that asks the daemon;
//! adding one takes that module, a variant of [`Command`] and a line in [`Command::run`].

mod analysis;
mod build;
mod cmd;
mod daemon;
mod descriptions;
mod doctor;
mod edit;
mod gates;
mod grep;
mod guard;
mod index;
mod init;
mod lsp;
mod memory;
pub mod read;
mod refactor;
mod resources;
mod search;
mod serve;
mod setup;
mod sweep;
mod trust;
mod viz;
mod warnings;

use aracne_proto::version;
use clap::Subcommand;

use crate::cli::Shared;
use crate::error::Result;
use crate::output;
use crate::session::Session;

// `defer` builds the flags of only the command that was typed.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Print declarations or files, with one line on each thing that they use
    Read(read::Read),
    /// Search names, descriptions and text
    Grep(grep::Grep),
    /// Find declarations by what they do, or by a half-remembered name
    Search(search::Search),
    /// List a file's declarations, with their signatures
    Outline(analysis::Outline),
    /// List every use of a declaration
    Refs(analysis::Refs),
    /// Show a function's callers and callees, or the call path to another
    Calls(analysis::Calls),
    /// Print the graph of files, or that around one declaration
    Graph(analysis::Graph),
    /// Say what to know before working somewhere, or map the repository
    Context(analysis::Context),
    /// Before an edit, show the call sites, layer rules and risk
    Preflight(analysis::Preflight),
    /// Show what a change reaches, and which tests to run
    Impact(analysis::Impact),
    /// Show each package's coupling and public size
    Metrics(analysis::Metrics),
    /// List the files or packages that import each other
    Cycles(analysis::Cycles),
    /// List what is wrong or suspect, gravest first
    Findings(analysis::Findings),
    /// Replace strings or declarations in files, all or none, and show what that breaks
    Edit(edit::Edit),
    /// Create or overwrite a file, and show what that breaks
    Write(edit::Write),
    /// Rename, reshape, move, extract or inline, with every use
    Refactor(refactor::Refactor),
    /// Take back the latest edit, write or refactoring
    Undo(edit::Undo),
    /// List the code that no longer fits what it refers to
    #[command(subcommand)]
    Warnings(warnings::WarningsCommand),
    /// Check whether a change is really done; exit 1 if not
    Verify(gates::Verify),
    /// Report on a branch's changes: checks, impact and metrics
    Ci(gates::Ci),
    /// Record and list edits and test runs
    #[command(subcommand)]
    Ledger(gates::LedgerCommand),
    /// Run the project's build tool, and get its diagnostics
    #[command(subcommand)]
    Build(build::BuildCommand),
    /// Run a reader or a searcher, such as cat or grep, with what the graph adds
    Cmd(cmd::Cmd),
    /// Answer an event of an agent's harness
    Guard(guard::Guard),
    /// Have a model write one-line descriptions, and share or delete them
    #[command(subcommand)]
    Descriptions(descriptions::DescriptionsCommand),
    /// Set one resource's description
    UpdateDescription(descriptions::UpdateDescription),
    /// Save and find what was learned about a project, anchored to its code
    Memory(Box<memory::Memory>),
    /// Allow the commands and addresses that this repository's configuration names
    Trust(trust::Trust),
    /// List the graph's resources
    #[command(subcommand)]
    Resource(resources::ResourceCommand),
    /// Count the graph's nodes
    #[command(subcommand)]
    Node(resources::NodeCommand),
    /// Print the whole graph, sorted
    Export(resources::Export),
    /// Build the index, or compare it with the disk and bring it up to date
    Scan(index::Scan),
    /// List the files in which the index and the disk differ; exit 1 if any
    CheckUpdates(index::CheckUpdates),
    /// Index one file again
    UpdateFile(index::UpdateFile),
    /// Show what is indexed, what was skipped, and how changes are noticed
    Status(index::Status),
    /// Answer a few questions, then connect an agent and build the index
    Init(init::Init),
    /// Connect agents to this repository, asking nothing
    Setup(setup::Setup),
    /// Take out all that setup put in
    Disable(setup::Disable),
    /// Check the installation and each agent's wiring, and say how to mend them
    Doctor(doctor::Doctor),
    /// Serve MCP tools to an agent on stdin and stdout
    Serve(serve::Serve),
    /// Be an editor's language server on stdin and stdout
    Lsp(lsp::Lsp),
    /// Show a live map of the repository in the browser
    #[command(subcommand, hide = !viz::IS_BUILT)]
    Viz(viz::VizCommand),
    /// Start, stop or inspect this repository's daemon
    #[command(subcommand)]
    Daemon(daemon::DaemonCommand),
    /// Run the daemon in the foreground
    #[command(subcommand)]
    Scanner(daemon::ScannerCommand),
    /// Print the version
    Version,
}

impl Command {
    /// Returns the exit code.
    pub async fn run(self, shared: &Shared) -> Result<i32> {
        match self {
            // Apart, so that it does not touch the large stack frame that all the others share.
            Command::Read(it) => it.run(Session::new(shared)?).await,
            other => Box::pin(other.run_any(shared)).await,
        }
    }

    async fn run_any(self, shared: &Shared) -> Result<i32> {
        let session = || Session::new(shared);
        match self {
            Command::Read(it) => it.run(session()?).await,
            Command::Grep(it) => it.run(session()?).await,
            Command::Outline(it) => it.run(session()?).await,
            Command::Refs(it) => it.run(session()?).await,
            Command::Calls(it) => it.run(session()?).await,
            Command::Graph(it) => it.run(session()?).await,
            Command::Context(it) => it.run(session()?).await,
            Command::Preflight(it) => it.run(session()?).await,
            Command::Impact(it) => it.run(session()?).await,
            Command::Metrics(it) => it.run(session()?).await,
            Command::Cycles(it) => it.run(session()?).await,
            Command::Findings(it) => it.run(session()?).await,
            Command::Search(it) => it.run(session()?).await,
            Command::Edit(it) => it.run(session()?).await,
            Command::Write(it) => it.run(session()?).await,
            Command::Refactor(it) => it.run(session()?).await,
            Command::Undo(it) => it.run(session()?).await,
            Command::Warnings(it) => it.run(session()?).await,
            Command::Verify(it) => it.run(session()?).await,
            Command::Ci(it) => it.run(session()?).await,
            Command::Ledger(it) => it.run(session()?).await,
            Command::Build(it) => it.run(session()?).await,
            Command::Cmd(it) => it.run(shared).await,
            Command::Guard(it) => it.run(shared).await,
            Command::Descriptions(it) => it.run(session()?).await,
            Command::UpdateDescription(it) => it.run(session()?).await,
            Command::Memory(it) => it.run(shared).await,
            Command::Trust(it) => it.run(session()?).await,
            Command::Resource(it) => it.run(session()?).await,
            Command::Node(it) => it.run(session()?).await,
            Command::Export(it) => it.run(session()?).await,
            Command::Scan(it) => it.run(shared).await,
            Command::CheckUpdates(it) => it.run(session()?).await,
            Command::UpdateFile(it) => it.run(shared).await,
            Command::Status(it) => it.run(session()?).await,
            Command::Init(it) => it.run(shared).await,
            Command::Setup(it) => it.run(shared),
            Command::Disable(it) => it.run(shared),
            Command::Doctor(it) => it.run(shared).await,
            Command::Serve(it) => it.run(shared).await,
            Command::Lsp(it) => it.run(shared).await,
            Command::Viz(it) => it.run(shared).await,
            Command::Daemon(it) => it.run(shared).await,
            Command::Scanner(it) => it.run(shared).await,
            Command::Version if shared.json => {
                output::print(format!("{}\n", serde_json::json!({ "version": version::current() })))
                    .map(|()| 0)
            }
            Command::Version => output::print(format!("arac {}\n", version::current())).map(|()| 0),
        }
    }

    /// `grep` and the searches keep 1 for "nothing found".
    pub fn failure_exit_code(&self) -> i32 {
        if matches!(
            self,
            Command::Build(_) | Command::Ci(_) | Command::Grep(_) | Command::Memory(_) | Command::Search(_)
        ) {
            2
        } else {
            1
        }
    }
}

/// The exit code for a line that does not parse.
pub fn misuse_exit_code(command: Option<&str>) -> i32 {
    if matches!(
        command,
        Some(
            "descriptions"
                | "build"
                | "ci"
                | "scan"
                | "grep"
                | "memory"
                | "search"
                | "serve"
                | "setup"
                | "disable"
        )
    ) {
        2
    } else {
        1
    }
}
