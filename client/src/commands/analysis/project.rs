//! `arac impact`, `graph`, `metrics`, `cycles` and `findings`.

use aracne_proto::v1::{CyclesRequest, FindingsRequest, GraphRequest, ImpactRequest, MetricsRequest};

use super::{Rows, show};
use crate::error::Result;
use crate::session::Session;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arac impact                        Of the uncommitted changes
  arac impact --base main            Of all that this branch changed
  arac impact Cart.add --details     Of a change that you have in mind
  arac impact --tests | xargs -r pytest")]
pub struct Impact {
    /// Files, folders or IDs. With none, the declarations that git's changes touch
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// Take all changes since HEAD left this branch, tag or commit
    #[arg(long, value_name = "REF", conflicts_with = "targets")]
    base: Option<String>,
    /// How far users are followed; 0 for no limit [default: 5, or with --tests 0]
    #[arg(long, value_name = "N")]
    max_depth: Option<u32>,
    /// Add the tree of affected declarations
    #[arg(long)]
    call_graph: bool,
    /// Add each changed definition, its description and up to three uses
    #[arg(long)]
    details: bool,
    /// Print only the test files that may fail, one a line, as paths from the root
    #[arg(long, conflicts_with_all = ["call_graph", "details"])]
    tests: bool,
    #[command(flatten)]
    rows: Rows,
}

impl Impact {
    pub async fn run(self, session: Session) -> Result<i32> {
        let Impact { targets, base, max_depth, call_graph, details, tests: tests_only, rows: Rows { limit } } =
            self;
        let (caller, search_path) = (session.caller(), std::env::var("PATH").ok());
        let request = ImpactRequest {
            caller,
            targets,
            base,
            max_depth,
            call_graph,
            details,
            tests_only,
            limit,
            search_path,
        };
        show!(session, impact, request)
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arac graph --path src/web --format mermaid
  arac graph --mode hybrid --limit 0 --format json
  arac graph Cart.add --depth 2 --format dot | dot -Tsvg >cart.svg")]
pub struct Graph {
    /// The declaration or file at the centre. With none, the graph of files
    #[arg(value_name = "ID")]
    target: Option<String>,
    /// Edges between files: imports, references, or both
    #[arg(long, default_value = "imports", value_parser = ["imports", "semantic", "hybrid"])]
    mode: String,
    /// Only what is in this folder
    #[arg(long)]
    path: Option<String>,
    /// Steps from the centre [default: 1]
    #[arg(long, value_name = "N", requires = "target")]
    depth: Option<u32>,
    /// How to print it
    #[arg(long, default_value = "text", value_parser = ["text", "json", "dot", "mermaid"])]
    format: String,
    /// The most nodes; 0 for all [default: 60]
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
}

impl Graph {
    pub async fn run(self, session: Session) -> Result<i32> {
        let Graph { target, mode, path, depth, format, limit } = self;
        let path = path.unwrap_or_default();
        show!(
            session,
            graph,
            GraphRequest { caller: session.caller(), target, mode, path, depth, format, limit }
        )
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arac metrics
  arac metrics --snapshot   Save the baseline that `arac verify` compares with
  arac metrics --diff

Ca counts the packages that import one, and Ce those that it imports. Instability is Ce/(Ca+Ce).")]
pub struct Metrics {
    /// Save them as .aracne/baseline.json
    #[arg(long)]
    snapshot: bool,
    /// Show what differs from the baseline
    #[arg(long)]
    diff: bool,
    #[command(flatten)]
    rows: Rows,
}

impl Metrics {
    pub async fn run(self, session: Session) -> Result<i32> {
        let Metrics { snapshot, diff, rows: Rows { limit } } = self;
        show!(session, metrics, MetricsRequest { caller: session.caller(), snapshot, diff, limit })
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arac cycles
  arac cycles --level package --limit 0")]
pub struct Cycles {
    /// Between files, or between their folders
    #[arg(long, default_value = "file", value_parser = ["file", "package"])]
    level: String,
    #[command(flatten)]
    rows: Rows,
}

impl Cycles {
    pub async fn run(self, session: Session) -> Result<i32> {
        let Cycles { level, rows: Rows { limit } } = self;
        show!(session, cycles, CyclesRequest { caller: session.caller(), level, limit })
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arac findings --severity warning
  arac findings --rule dead_code --path src
  arac findings --format sarif >aracne.sarif")]
pub struct Findings {
    /// Only this and graver
    #[arg(long, default_value = "hint", value_parser = ["error", "warning", "info", "hint"])]
    severity: String,
    /// Only this file or folder
    #[arg(long)]
    path: Option<String>,
    /// Only build, syntax_error, layer, topology, cycle, dead_code, fan_out or complexity; may be repeated
    #[arg(long = "rule", value_name = "RULE")]
    rules: Vec<String>,
    /// SARIF has every finding, unless there is a --limit
    #[arg(long, default_value = "text", value_parser = ["text", "sarif"])]
    format: String,
    #[command(flatten)]
    rows: Rows,
}

impl Findings {
    pub async fn run(self, session: Session) -> Result<i32> {
        let Findings { severity, path, rules, format, rows: Rows { limit } } = self;
        let (path, sarif) = (path.unwrap_or_default(), format == "sarif");
        show!(
            session,
            findings,
            FindingsRequest { caller: session.caller(), severity, path, rules, sarif, limit }
        )
    }
}
