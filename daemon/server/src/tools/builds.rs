//! `build_start`, `build_status`, `build_result` and `build_cancel`.

use std::sync::Arc;

use aracne_model::config::McpTool;
use aracne_proto::v1::builds_server::Builds;
use aracne_proto::v1::{BuildJobRequest, Caller, Rendered, StartBuildRequest};
use schemars::JsonSchema;
use serde::Deserialize;
use tonic::{Request, Result};

use super::{Effect, Group, Tool};
use crate::service::Service;

/// Run the project's own build tool in the background, and get a job ID at once.
#[derive(Deserialize, JsonSchema)]
pub struct BuildStart {
    /// build (the default), check, test, lint, run or clean
    #[serde(default)]
    action: String,
    /// The project's folder
    #[serde(default)]
    path: String,
    /// cargo, go, maven, npm, python or make; detected if absent
    #[serde(default)]
    tool: String,
    /// A Cargo or Maven profile
    #[serde(default)]
    profile: String,
    /// A Cargo target triple, Go package, Maven module, npm script, Python path or make target
    #[serde(default)]
    target: String,
    /// Cargo features or Go build tags
    #[serde(default)]
    features: Vec<String>,
    /// More arguments for the tool
    #[serde(default)]
    arguments: Vec<String>,
    /// Ends the job after this long
    #[serde(default)]
    timeout_seconds: u32,
}

impl Tool for BuildStart {
    const NAME: McpTool = McpTool::BuildStart;
    const GROUP: Group = Group::Of(McpTool::BuildGroup);
    const EFFECT: Effect = Effect::Changes;
    const OPEN_WORLD: bool = true;

    async fn run(self, service: Arc<Service>, caller: Option<Caller>) -> Result<Option<Rendered>> {
        let BuildStart { action, path, tool, profile, target, features, arguments, timeout_seconds } = self;
        let request = StartBuildRequest {
            caller,
            path,
            action,
            tool,
            profile,
            target,
            features,
            arguments,
            timeout_seconds,
        };
        Ok(service.start_build(Request::new(request)).await?.into_inner().rendered)
    }
}

/// See a job's progress, elapsed time and diagnostics so far, without waiting.
#[derive(Deserialize, JsonSchema)]
pub struct BuildStatus {
    /// The job; the latest if absent
    #[serde(default)]
    id: String,
}

impl Tool for BuildStatus {
    const NAME: McpTool = McpTool::BuildStatus;
    const GROUP: Group = Group::Of(McpTool::BuildGroup);
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, service: Arc<Service>, caller: Option<Caller>) -> Result<Option<Rendered>> {
        let request = BuildJobRequest { caller, id: self.id, ..Default::default() };
        Ok(service.build_status(Request::new(request)).await?.into_inner().rendered)
    }
}

/// Wait for a job, and get its diagnostics, test counts and failures.
#[derive(Deserialize, JsonSchema)]
pub struct BuildResult {
    /// The job; the latest if absent
    #[serde(default)]
    id: String,
    /// The most diagnostics and failures to list; 20 if absent
    max_diagnostics: Option<u32>,
    /// Add the last 64 KiB of the tool's output
    #[serde(default)]
    output: bool,
}

impl Tool for BuildResult {
    const NAME: McpTool = McpTool::BuildResult;
    const GROUP: Group = Group::Of(McpTool::BuildGroup);
    const EFFECT: Effect = Effect::Reads;
    const FAILS_FROM: u32 = 2;

    async fn run(self, service: Arc<Service>, caller: Option<Caller>) -> Result<Option<Rendered>> {
        let BuildResult { id, max_diagnostics, output } = self;
        let request = BuildJobRequest { caller, id, max_diagnostics, output };
        Ok(service.build_result(Request::new(request)).await?.into_inner().rendered)
    }
}

/// End a job and every process that it started.
#[derive(Deserialize, JsonSchema)]
pub struct BuildCancel {
    /// The job
    id: String,
}

impl Tool for BuildCancel {
    const NAME: McpTool = McpTool::BuildCancel;
    const GROUP: Group = Group::Of(McpTool::BuildGroup);
    const EFFECT: Effect = Effect::Replaces;

    async fn run(self, service: Arc<Service>, caller: Option<Caller>) -> Result<Option<Rendered>> {
        let request = BuildJobRequest { caller, id: self.id, ..Default::default() };
        Ok(service.cancel_build(Request::new(request)).await?.into_inner().rendered)
    }
}
