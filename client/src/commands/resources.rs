//! `arac resource list`, `arac node count` and `arac export`: the graph as a whole.

use aracne_proto::v1::{CountNodesRequest, ExportRequest, ListResourcesRequest};
use clap::{Args, Subcommand, ValueEnum};

use crate::error::Result;
use crate::output;
use crate::session::Session;

const LIST_EXAMPLES: &str = "\
Examples:
  arac resource list cart
  arac resource list -k struct,interface
  arac resource list --no-description --json";

#[derive(Subcommand)]
pub enum ResourceCommand {
    /// List the IDs whose text or name contains QUERY
    #[command(after_help = LIST_EXAMPLES)]
    List {
        /// A part of the ID or name, in any case
        query: Option<String>,
        /// Only these kinds: package, file, function, method, struct, interface, named_type, variable, dependency,
        /// env_var, config_key, table, index, api_endpoint, api_schema
        #[arg(short, long, value_delimiter = ',', value_name = "KINDS")]
        kind: Vec<String>,
        /// Only what should have a description and lacks one
        #[arg(long)]
        no_description: bool,
    },
}

impl ResourceCommand {
    pub async fn run(self, session: Session) -> Result<i32> {
        let ResourceCommand::List { query, kind: kinds, no_description } = self;
        let query = query.unwrap_or_default();
        let request = ListResourcesRequest { caller: session.caller(), query, kinds, no_description };
        output::show(session.ask(async |daemon| daemon.list_resources(request.clone()).await).await?.rendered)
    }
}

#[derive(Subcommand)]
pub enum NodeCommand {
    /// Print the number of nodes
    #[command(after_help = "Examples:\n  arac node count\n  arac node count --no-description")]
    Count {
        /// Only what should have a description and lacks one
        #[arg(long)]
        no_description: bool,
    },
}

impl NodeCommand {
    pub async fn run(self, session: Session) -> Result<i32> {
        let NodeCommand::Count { no_description } = self;
        let request = CountNodesRequest { caller: session.caller(), no_description };
        output::show(session.ask(async |daemon| daemon.count_nodes(request.clone()).await).await?.rendered)
    }
}

const EXPORT_EXAMPLES: &str = r#"Examples:
  arac export > graph.jsonl
  arac export | jq 'select(.kind == "calls")'"#;

#[derive(Args)]
#[command(after_help = EXPORT_EXAMPLES)]
pub struct Export {
    /// One JSON object a line
    #[arg(long, default_value = "jsonl")]
    format: ExportFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum ExportFormat {
    Jsonl,
}

impl Export {
    pub async fn run(self, mut session: Session) -> Result<i32> {
        let ExportFormat::Jsonl = self.format;
        let printed = async {
            let mut stream = session.call(async |daemon| daemon.export(ExportRequest {}).await).await?;
            while let Some(reply) = stream.message().await? {
                output::print(reply.chunk)?;
            }
            Ok(0)
        }
        .await;
        session.close().await;
        printed
    }
}
