//! `search`.

use std::sync::Arc;

use aracne_model::config::McpTool;
use aracne_proto::v1::search_server::Search as _;
use aracne_proto::v1::{Caller, Rendered, SearchRequest};
use schemars::JsonSchema;
use serde::Deserialize;
use tonic::{Request, Result};

use super::schema::one_or_many;
use super::{Effect, Group, Tool};
use crate::service::Service;

/// Find declarations by what they do, or by a name that you half remember. Gives the best first, each
/// with its ID, lines and description.
#[derive(Deserialize, JsonSchema)]
pub struct Search {
    /// Plain English, such as `where is the CSRF token checked`, or a name
    query: String,
    /// Only these kinds: function, method, struct, interface, named_type, variable, file, env_var,
    /// config_key, table, index, api_endpoint, api_schema
    #[serde(default, deserialize_with = "one_or_many")]
    kind: Vec<String>,
    /// Only in these files and folders
    #[serde(default, deserialize_with = "one_or_many")]
    path: Vec<String>,
    /// The most rows. Default: 10
    limit: Option<u32>,
}

impl Tool for Search {
    const NAME: McpTool = McpTool::Search;
    const GROUP: Group = Group::Of(McpTool::AnalysisGroup);
    const EFFECT: Effect = Effect::Reads;
    const FAILS_FROM: u32 = 2;

    async fn run(self, service: Arc<Service>, caller: Option<Caller>) -> Result<Option<Rendered>> {
        let Search { query, kind: kinds, path: paths, limit } = self;
        let request = SearchRequest { caller, query, kinds, paths, limit, ..SearchRequest::default() };
        Ok(service.search(Request::new(request)).await?.into_inner().rendered)
    }
}
