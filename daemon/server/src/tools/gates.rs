//! `verify`, `ledger_log` and `ledger_list`.

use std::sync::Arc;

use aracne_model::config::McpTool;
use aracne_proto::v1::gates_server::Gates;
use aracne_proto::v1::{
    Caller, ListLedgerRequest, LogToLedgerRequest, Rendered, SuggestLayersRequest, VerifyRequest,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tonic::{Request, Result};

use super::{Effect, Group, Tool};
use crate::service::Service;

/// Check whether the work is done: index, warnings, tests, typecheck, layers and policies. Each
/// failure says what to do. `typecheck` runs the project's own checkers.
#[derive(Deserialize, JsonSchema)]
pub struct Verify {
    /// Run only these checks
    #[serde(default)]
    only: Vec<String>,
    /// Leave out these checks
    #[serde(default)]
    skip: Vec<String>,
    /// Check nothing, and give layers that describe today's imports
    #[serde(default)]
    suggest_layers: bool,
}

impl Tool for Verify {
    const NAME: McpTool = McpTool::Verify;
    const GROUP: Group = Group::Of(McpTool::BuildGroup);
    // A checker runs the project's build scripts, so hosts should not take this for a read.
    const EFFECT: Effect = Effect::Adds;
    const OPEN_WORLD: bool = true;
    const FAILS_FROM: u32 = 2;

    async fn run(self, service: Arc<Service>, caller: Option<Caller>) -> Result<Option<Rendered>> {
        let Verify { only, skip, suggest_layers } = self;
        Ok(if suggest_layers {
            service.suggest_layers(Request::new(SuggestLayersRequest { caller })).await?.into_inner().rendered
        } else {
            service
                .verify(Request::new(VerifyRequest { caller, only, skip, limit: None }))
                .await?
                .into_inner()
                .rendered
        })
    }
}

/// Record an edit or a test run, for the `tests` check of `verify`.
#[derive(Deserialize, JsonSchema)]
pub struct LedgerLog {
    /// edit or test
    event: String,
    /// The file that was edited
    file: Option<String>,
    /// The command that ran the tests
    command: Option<String>,
    /// Whether they passed
    passed: Option<bool>,
}

impl Tool for LedgerLog {
    const NAME: McpTool = McpTool::LedgerLog;
    const GROUP: Group = Group::Of(McpTool::BuildGroup);
    const EFFECT: Effect = Effect::Adds;

    async fn run(self, service: Arc<Service>, caller: Option<Caller>) -> Result<Option<Rendered>> {
        let fields =
            [("file", json!(self.file)), ("command", json!(self.command)), ("passed", json!(self.passed))];
        let data: serde_json::Value = fields.into_iter().filter(|(_, value)| !value.is_null()).collect();
        let request = LogToLedgerRequest { caller, event: self.event, data_json: data.to_string() };
        Ok(service.log_to_ledger(Request::new(request)).await?.into_inner().rendered)
    }
}

/// List the recorded edits and test runs, the latest last.
#[derive(Deserialize, JsonSchema)]
pub struct LedgerList {
    /// How many; 50 if absent
    limit: Option<u32>,
}

impl Tool for LedgerList {
    const NAME: McpTool = McpTool::LedgerList;
    const GROUP: Group = Group::Of(McpTool::BuildGroup);
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, service: Arc<Service>, caller: Option<Caller>) -> Result<Option<Rendered>> {
        let request = ListLedgerRequest { caller, limit: self.limit };
        Ok(service.list_ledger(Request::new(request)).await?.into_inner().rendered)
    }
}
