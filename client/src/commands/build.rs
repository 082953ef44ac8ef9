//! `arac build start`, `status`, `result` and `cancel`.

use aracne_proto::v1::{BuildJobRequest, Caller, Form, StartBuildRequest};
use clap::{Args, Subcommand};

use crate::error::Result;
use crate::output;
use crate::session::Session;

const START_EXAMPLES: &str = "\
Examples:
  arac build start test --wait
  arac build start check --path crates/core --features json
  id=$(arac build start test -- -k checkout) && arac build result $id

Prints the job's ID. With no daemon to keep the job, it waits.";

const RESULT_EXAMPLES: &str = "\
Examples:
  arac build result                 The latest job
  arac build result b3fa2c1 --max-diagnostics 5
  arac build result --output

Exits 0 if the job succeeded, 1 if it did not, and 2 if there is no such job.";

#[derive(Subcommand)]
pub enum BuildCommand {
    /// Run the project's own build tool in the background
    #[command(after_help = START_EXAMPLES)]
    Start(Start),
    /// Show a job's progress and its diagnostics so far, without waiting
    #[command(after_help = "Examples:\n  arac build status\n  arac build status b3fa2c1 --json")]
    Status(Job),
    /// Wait for a job, and show its diagnostics and failed tests
    #[command(after_help = RESULT_EXAMPLES)]
    Result(Job),
    /// End a job and every process that it started
    #[command(after_help = "Examples:\n  arac build cancel\n  arac build cancel b3fa2c1")]
    Cancel {
        /// The job [default: the latest]
        id: Option<String>,
    },
}

#[derive(Args)]
pub struct Start {
    /// What to do
    #[arg(default_value = "build", value_parser = ["build", "check", "test", "lint", "run", "clean"])]
    action: String,
    /// A folder of the project [default: the working folder]
    #[arg(long, value_name = "DIR")]
    path: Option<String>,
    /// The tool [default: the one whose manifest is there]
    #[arg(long, value_parser = ["cargo", "go", "maven", "npm", "python", "make"])]
    tool: Option<String>,
    /// A Cargo or Maven profile
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// A Cargo target triple, Go package, Maven module, npm script, Python path or make target
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
    /// Cargo features or Go build tags
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    features: Vec<String>,
    /// End the job after this long [default: build.timeout_seconds]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u32>,
    /// Wait, and print the result
    #[arg(long)]
    wait: bool,
    #[command(flatten)]
    detail: Detail,
    /// More arguments for the tool
    #[arg(last = true)]
    arguments: Vec<String>,
}

#[derive(Args)]
pub struct Job {
    /// The job [default: the latest]
    id: Option<String>,
    #[command(flatten)]
    detail: Detail,
}

#[derive(Args, Default)]
struct Detail {
    /// The most diagnostics, and the most failed tests, to list [default: 20]
    #[arg(long, value_name = "N")]
    max_diagnostics: Option<u32>,
    /// Also print the last 64 KiB of the tool's output
    #[arg(long)]
    output: bool,
}

impl Detail {
    fn of(self, id: Option<String>, session: &Session) -> BuildJobRequest {
        let Detail { max_diagnostics, output } = self;
        BuildJobRequest { caller: session.caller(), id: id.unwrap_or_default(), max_diagnostics, output }
    }
}

impl BuildCommand {
    pub async fn run(self, session: Session) -> Result<i32> {
        let reply = match self {
            BuildCommand::Start(start) => return start.run(session).await,
            BuildCommand::Status(Job { id, detail }) => {
                let request = detail.of(id, &session);
                session.ask(async |daemon| daemon.builds().build_status(request.clone()).await).await?
            }
            BuildCommand::Result(Job { id, detail }) => {
                return result(detail.of(id, &session), session).await;
            }
            BuildCommand::Cancel { id } => {
                let request = Detail::default().of(id, &session);
                session.ask(async |daemon| daemon.builds().cancel_build(request.clone()).await).await?
            }
        };
        output::show(reply.rendered)
    }
}

impl Start {
    async fn run(self, mut session: Session) -> Result<i32> {
        session.connected().await?;
        // A child's jobs end with it.
        let waits = self.wait || session.has_child();
        let typed = |caller| Caller { form: Form::Typed.into(), ..caller };
        let request = StartBuildRequest {
            caller: if waits { session.caller().map(typed) } else { session.caller() },
            path: self.path.unwrap_or_default(),
            action: self.action,
            tool: self.tool.unwrap_or_default(),
            profile: self.profile.unwrap_or_default(),
            target: self.target.unwrap_or_default(),
            features: self.features,
            arguments: self.arguments,
            timeout_seconds: self.timeout.unwrap_or_default(),
        };
        let started = session.call(async |daemon| daemon.builds().start_build(request.clone()).await).await?;
        if waits {
            result(self.detail.of(Some(started.id), &session), session).await
        } else {
            output::show(started.rendered)
        }
    }
}

async fn result(request: BuildJobRequest, session: Session) -> Result<i32> {
    output::show(
        session.ask(async |daemon| daemon.builds().build_result(request.clone()).await).await?.rendered,
    )
}
