//! The MCP tools, and the two stateless calls through which `arac serve` offers them.
//!
//! Invariant: a tool is one type that implements [`Tool`]. Its schema, its annotations and its
//! reference in `docs/mcp.md` are derived from that type, and it answers through the gRPC call of
//! the matching command, so the two cannot differ.

mod analysis;
mod builds;
mod definition;
mod describing;
mod editing;
mod gates;
mod memory;
mod profile;
mod reading;
mod refactoring;
mod reference;
mod schema;
mod search;

use std::sync::{Arc, LazyLock};

use aracne_model::config::Config;
use aracne_proto::v1::{CallToolReply, CallToolRequest, ListToolsReply, ListToolsRequest};
use tonic::{Result, Status};

use self::definition::{Definition, Effect, Group, Tool, define};
use self::profile::Profile;
use self::reference::Listing;
use crate::calls::Answer;
use crate::service::{Failure, Service};

/// Every tool, in the order that hosts and the reference list them.
static TOOLS: LazyLock<Vec<Definition>> = LazyLock::new(|| {
    vec![
        // One line a tool.
        define::<reading::Read>(),
        define::<editing::WarningsList>(),
        define::<describing::UpdateDescription>(),
        define::<describing::NodeListNoDescription>(),
        define::<reading::Grep>(),
        define::<editing::Edit>(),
        define::<editing::Write>(),
        define::<refactoring::Refactor>(),
        define::<search::Search>(),
        define::<analysis::Outline>(),
        define::<analysis::Refs>(),
        define::<analysis::Calls>(),
        define::<analysis::Graph>(),
        define::<analysis::Context>(),
        define::<analysis::Preflight>(),
        define::<analysis::Impact>(),
        define::<analysis::Metrics>(),
        define::<analysis::Cycles>(),
        define::<analysis::Findings>(),
        define::<analysis::Status>(),
        define::<gates::Verify>(),
        define::<gates::LedgerLog>(),
        define::<gates::LedgerList>(),
        define::<builds::BuildStart>(),
        define::<builds::BuildStatus>(),
        define::<builds::BuildResult>(),
        define::<builds::BuildCancel>(),
        define::<memory::memories::MemorySave>(),
        define::<memory::memories::MemorySearch>(),
        define::<memory::memories::MemoryContext>(),
        define::<memory::memories::MemoryDetails>(),
        define::<memory::memories::MemoryUpdate>(),
        define::<memory::memories::MemoryDelete>(),
        define::<memory::journeys::JourneyStart>(),
        define::<memory::journeys::JourneyUpdate>(),
        define::<memory::journeys::JourneyComplete>(),
        define::<memory::journeys::JourneyAbandon>(),
        define::<memory::journeys::JourneyDelete>(),
        define::<memory::journeys::JourneyList>(),
        define::<memory::journeys::JourneyShow>(),
        define::<memory::records::IngestGit>(),
        define::<memory::records::IngestGha>(),
        define::<memory::records::IngestLinear>(),
        define::<memory::records::Analyze>(),
        define::<memory::records::Insights>(),
        define::<memory::records::InsightsAck>(),
        define::<memory::records::Link>(),
        define::<memory::records::Trace>(),
        define::<memory::records::DraftBlog>(),
        define::<memory::records::DraftAdr>(),
    ]
});

pub async fn list(service: Arc<Service>, request: ListToolsRequest) -> Result<ListToolsReply> {
    let profile = Profile::of(&*current_config(service).await?, &request.profile.unwrap_or_default())?;
    let served = TOOLS.iter().filter(|tool| profile.serves(tool));
    let tools = served.map(|tool| tool.described_as(profile.name_of(tool))).collect();
    Ok(Listing { tools, why_none: profile.why_none }.reply_to(&request.caller))
}

pub async fn call(service: Arc<Service>, request: CallToolRequest) -> Result<CallToolReply> {
    let CallToolRequest { caller, profile, name, arguments_json, may_write } = request;
    let profile = Profile::of(&*current_config(service.clone()).await?, &profile.unwrap_or_default())?;
    let is_meant = |tool: &&Definition| tool.name == name || profile.name_of(tool) == name;
    let Some(tool) = TOOLS.iter().find(is_meant).filter(|tool| profile.serves(tool)) else {
        let name = &name[..name.floor_char_boundary(100)];
        return Err(Status::not_found(format!("unknown tool `{name}`")));
    };
    if tool.effect != Effect::Reads && !may_write {
        return Ok(CallToolReply { needs_may_write: true, ..CallToolReply::default() });
    }
    tool.call(service, caller, &arguments_json).await
}

/// As it is on the disk now. A host lists the tools as it starts, which must not wait for a scan.
pub async fn current_config(service: Arc<Service>) -> Result<Arc<Config>, Failure> {
    match service.indexer.try_barrier() {
        Some(view) => Ok(view.config.clone()),
        None => {
            service.blocking(|service| Ok(aracne_indexer::load_config(&service.place.root)?.into())).await
        }
    }
}
