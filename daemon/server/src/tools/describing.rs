//! `update_description` and `node_list_no_description`.

use std::fmt::Write;
use std::sync::Arc;

use aracne_model::config::McpTool;
use aracne_proto::v1::aracne_server::Aracne;
use aracne_proto::v1::descriptions_server::Descriptions;
use aracne_proto::v1::{Caller, ListResourcesRequest, Rendered, UpdateDescriptionRequest};
use schemars::JsonSchema;
use serde::Deserialize;
use tonic::{Request, Result};

use super::{Effect, Group, Tool};
use crate::service::Service;

/// More would crowd an agent's context. The next call gives those that are then left.
const MAX_LISTED: usize = 200;

/// Set the one line that stands for a declaration. Source files are not changed.
#[derive(Deserialize, JsonSchema)]
pub struct UpdateDescription {
    /// The declaration's ID
    id: String,
    /// Its kind: Function, Method, Struct, Interface, NamedType, Variable, File or Package
    resource_name: String,
    /// At most 120 characters for a function or method, 100 for a type, file or package, 80 for a variable
    description: String,
}

impl Tool for UpdateDescription {
    const NAME: McpTool = McpTool::UpdateDescription;
    const GROUP: Group = Group::Core;
    const EFFECT: Effect = Effect::Replaces;

    async fn run(self, service: Arc<Service>, caller: Option<Caller>) -> Result<Option<Rendered>> {
        let UpdateDescription { id, resource_name: kind, description } = self;
        let request = UpdateDescriptionRequest { caller, id, kind, description };
        Ok(service.update_description(Request::new(request)).await?.into_inner().rendered)
    }
}

/// List the declarations whose description is missing or stale, and how many to describe at a time.
#[derive(Deserialize, JsonSchema)]
pub struct NodeListNoDescription {}

impl Tool for NodeListNoDescription {
    const NAME: McpTool = McpTool::NodeListNoDescription;
    const GROUP: Group = Group::Core;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, service: Arc<Service>, _: Option<Caller>) -> Result<Option<Rendered>> {
        let request = ListResourcesRequest { no_description: true, ..ListResourcesRequest::default() };
        let resources = service.clone().list_resources(Request::new(request)).await?.into_inner().resources;
        let size = aracne_describe::batch_size(&service.indexer.latest().config);
        let mut text = format!("Batch size: {size}\nWithout a description: {}\n", resources.len());
        for it in resources.iter().take(MAX_LISTED) {
            let _ = write!(text, "\nID: {}\nName: {}\nKind: {}\n", it.id, it.name, it.kind);
        }
        if resources.len() > MAX_LISTED {
            let _ = writeln!(
                text,
                "\n… {} more; ask again once these are described",
                resources.len() - MAX_LISTED
            );
        }
        Ok(Some(Rendered { stdout: text.into(), ..Rendered::default() }))
    }
}
