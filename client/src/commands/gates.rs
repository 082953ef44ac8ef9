//! `arac verify`, `arac ci` and `arac ledger`.

use aracne_proto::v1::{
    ListLedgerRequest, ListProjectsRequest, LogToLedgerRequest, ReviewRequest, SuggestLayersRequest,
    VerifyRequest,
};
use clap::{Args, Subcommand};

use crate::error::Result;
use crate::output;
use crate::session::{Route, Session};

const CHECKS: [&str; 6] = ["index", "warnings", "tests", "typecheck", "layers", "policies"];

#[derive(Args)]
struct Checks {
    /// Run only these checks
    #[arg(long, value_name = "CHECK", value_delimiter = ',', value_parser = CHECKS)]
    only: Vec<String>,
    /// Leave out these checks
    #[arg(long, value_name = "CHECK", value_delimiter = ',', value_parser = CHECKS)]
    skip: Vec<String>,
}

const VERIFY_EXAMPLES: &str = "\
Examples:
  arac verify
  arac verify --skip typecheck
  arac verify --only layers,policies --json
  arac verify --suggest-layers

Exits 0 if no check fails, and 1 otherwise. `typecheck` runs the project's own tools.";

#[derive(Args)]
#[command(after_help = VERIFY_EXAMPLES)]
pub struct Verify {
    #[command(flatten)]
    checks: Checks,
    /// The most problems to list for each check; 0 for all [default: 10]
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
    /// Check nothing, and print layers that describe today's imports
    #[arg(long, conflicts_with_all = ["only", "skip", "projects"])]
    suggest_layers: bool,
    /// Check nothing, and list the sub-projects with their type checkers
    #[arg(long, conflicts_with_all = ["only", "skip"])]
    projects: bool,
}

impl Verify {
    pub async fn run(self, session: Session) -> Result<i32> {
        let (caller, Checks { only, skip }) = (session.caller(), self.checks);
        output::show(if self.suggest_layers {
            let request = SuggestLayersRequest { caller };
            session.ask(async |daemon| daemon.gates().suggest_layers(request.clone()).await).await?.rendered
        } else if self.projects {
            let request = ListProjectsRequest { caller };
            session.ask(async |daemon| daemon.gates().list_projects(request.clone()).await).await?.rendered
        } else {
            let request = VerifyRequest { caller, only, skip, limit: self.limit };
            session.ask(async |daemon| daemon.gates().verify(request.clone()).await).await?.rendered
        })
    }
}

const CI_EXAMPLES: &str = "\
Examples:
  arac ci
  arac ci --base origin/main --markdown > comment.md
  arac ci --skip typecheck

Prints JSON, and leaves no daemon. Exits 0 if no check fails, 1 if one does, and 2 if it cannot tell.";

#[derive(Args)]
#[command(after_help = CI_EXAMPLES)]
pub struct Ci {
    /// The branch that this one is compared with [default: the pull request's base, or the default branch]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Print a pull-request comment
    #[arg(long)]
    markdown: bool,
    #[command(flatten)]
    checks: Checks,
}

impl Ci {
    pub async fn run(self, mut session: Session) -> Result<i32> {
        session.route = Route::Child;
        let Ci { base, markdown, checks: Checks { only, skip } } = self;
        let request =
            ReviewRequest { caller: session.caller(), base: base.unwrap_or_default(), only, skip, markdown };
        output::show(session.ask(async |daemon| daemon.gates().review(request.clone()).await).await?.rendered)
    }
}

const LOG_EXAMPLES: &str = r#"Examples:
  arac ledger log edit '{"file": "src/cart.py"}'
  pytest && arac ledger log test
  arac ledger log test '{"command": "pytest", "passed": false}'"#;

#[derive(Subcommand)]
pub enum LedgerCommand {
    /// Record an edit or a test run
    #[command(after_help = LOG_EXAMPLES)]
    Log {
        /// edit or test
        event: String,
        /// An object with `file` for an edit, or with `command` and `passed` for a test run
        #[arg(value_name = "JSON")]
        data: Option<String>,
    },
    /// List the recorded edits and test runs, the latest last
    #[command(after_help = "Examples:\n  arac ledger list\n  arac ledger list --limit 0 --json")]
    List {
        /// How many to list; 0 for all [default: 50]
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
    },
}

impl LedgerCommand {
    pub async fn run(self, session: Session) -> Result<i32> {
        let caller = session.caller();
        let reply = match self {
            LedgerCommand::Log { event, data } => {
                let request = LogToLedgerRequest { caller, event, data_json: data.unwrap_or_default() };
                session.ask(async |daemon| daemon.gates().log_to_ledger(request.clone()).await).await?
            }
            LedgerCommand::List { limit } => {
                let request = ListLedgerRequest { caller, limit };
                session.ask(async |daemon| daemon.gates().list_ledger(request.clone()).await).await?
            }
        };
        output::show(reply.rendered)
    }
}
