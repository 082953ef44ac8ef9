//! `arac warnings list`.

use aracne_proto::v1::ListWarningsRequest;
use clap::Subcommand;

use crate::error::Result;
use crate::output;
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  arac warnings list
  arac warnings list --kind node_removed --target Cart.add
  arac warnings list --possible --json";

#[derive(Subcommand)]
pub enum WarningsCommand {
    /// List the code that no longer fits what it refers to
    #[command(after_help = EXAMPLES)]
    List {
        /// Only those with this source: an ID, or the end of one
        #[arg(long, value_name = "ID")]
        source: Option<String>,
        /// Only those with this target
        #[arg(long, value_name = "ID")]
        target: Option<String>,
        /// Only use_missing_node, node_removed, signature_changed or interface_conflict
        #[arg(long)]
        kind: Option<String>,
        /// Also list calls on receivers of unknown type, which a change may have broken
        #[arg(long)]
        possible: bool,
        /// The most warnings to print as text; -1 for all [default: 200]
        #[arg(long, value_name = "N", allow_negative_numbers = true)]
        head_limit: Option<i64>,
    },
}

impl WarningsCommand {
    pub async fn run(self, session: Session) -> Result<i32> {
        let WarningsCommand::List { source, target, kind, possible, head_limit } = self;
        let request = ListWarningsRequest {
            caller: session.caller(),
            source: source.unwrap_or_default(),
            target: target.unwrap_or_default(),
            kind: kind.unwrap_or_default(),
            possible,
            untold: false,
            head_limit: head_limit.unwrap_or_default(),
        };
        output::show(session.ask(async |daemon| daemon.list_warnings(request.clone()).await).await?.rendered)
    }
}
