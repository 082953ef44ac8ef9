//! An event of either harness, in one shape.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use aracne_model::config::{BlockedTool, Config, Harness, Mode};
use aracne_proto::v1::{HookRequest, hook_request};
use serde::Deserialize;
use serde_json::Value;

use crate::rewrite;

/// Claude Code keeps this many characters of a command's output, and puts a longer one in a file.
pub const MAX_OUTPUT: usize = 30_000;
/// The share of the hook's patience after which our answer may not reach it in time.
const LATE: f32 = 0.8;

pub struct Event {
    pub(crate) harness: Harness,
    pub(crate) moment: Moment,
    pub(crate) tool: Tool,
    /// Absolute.
    pub(crate) folder: PathBuf,
    pub(crate) raw: Raw,
    environment: HashMap<String, String>,
    deadline: Option<Instant>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Start,
    Before,
    After,
    AfterFailure,
    Stop,
}

pub enum Tool {
    Shell { command: String },
    Read { path: String },
    Grep { path: String },
    Edit,
    Write,
    Other,
}

/// The JSON, whose keys are the same for both harnesses.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Raw {
    pub hook_event_name: String,
    pub session_id: Option<String>,
    /// Set for a sub-agent, whose context is its own.
    pub agent_id: Option<String>,
    pub agent_type: Option<String>,
    /// Why a session starts.
    pub source: Option<String>,
    pub cwd: Option<PathBuf>,
    pub tool_name: String,
    pub tool_use_id: Option<String>,
    pub tool_input: Value,
    pub tool_response: Value,
    /// Of a tool that failed.
    pub error: Value,
    pub stop_hook_active: bool,
}

impl Event {
    /// Nothing if it is no event of ours.
    pub fn parse(request: HookRequest, root: &Path) -> Option<Event> {
        let patience = Duration::from_millis(request.patience_ms.into()).mul_f32(LATE);
        let deadline = (request.patience_ms > 0).then(|| Instant::now() + patience);
        let raw: Raw = serde_json::from_slice(&request.event).ok()?;
        let harness = match request.harness() {
            hook_request::Harness::ClaudeCode => Harness::ClaudeCode,
            hook_request::Harness::Opencode => Harness::Opencode,
        };
        let moment = match (harness, raw.hook_event_name.as_str()) {
            (Harness::ClaudeCode, "SessionStart") | (Harness::Opencode, "session.start") => Moment::Start,
            (Harness::ClaudeCode, "PreToolUse") | (Harness::Opencode, "tool.execute.before") => {
                Moment::Before
            }
            (Harness::ClaudeCode, "PostToolUse") | (Harness::Opencode, "tool.execute.after") => Moment::After,
            (Harness::ClaudeCode, "PostToolUseFailure") => Moment::AfterFailure,
            (Harness::ClaudeCode, "Stop") => Moment::Stop,
            _ => return None,
        };
        let input = |key: &str| raw.tool_input[key].as_str().map(str::to_owned);
        let tool = match raw.tool_name.to_ascii_lowercase().as_str() {
            "bash" => Tool::Shell { command: input("command")? },
            "read" => {
                Tool::Read { path: input("file_path").or_else(|| input("filePath")).unwrap_or_default() }
            }
            "grep" => Tool::Grep { path: input("path").unwrap_or_default() },
            "edit" | "multiedit" | "notebookedit" | "patch" | "apply_patch" => Tool::Edit,
            "write" => Tool::Write,
            _ => Tool::Other,
        };
        let folder = root.join(raw.cwd.as_deref().unwrap_or(root)).join(input("workdir").unwrap_or_default());
        Some(Event { harness, moment, tool, folder, raw, environment: request.environment, deadline })
    }

    /// Whether the answer takes microseconds, as it does when nothing is searched or looked up.
    pub fn is_quick(&self, config: &Config) -> bool {
        match (self.moment, &self.tool) {
            (Moment::Start, _) | (Moment::After, Tool::Read { .. } | Tool::Grep { .. }) => true,
            (Moment::Before, Tool::Edit | Tool::Write) if !self.plugins(config).is_empty() => false,
            (Moment::Before, _) => !rewrite::is_possible(config) && self.blocked_tools(config).is_empty(),
            _ => false,
        }
    }

    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }

    /// Those of the hook's process.
    pub fn variables(&self) -> impl Iterator<Item = (String, String)> {
        self.environment.clone().into_iter()
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&str> {
        self.environment.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// Those that apply in this mode.
    pub(crate) fn blocked_tools(&self, config: &Config) -> Vec<BlockedTool> {
        let agent = config.llm.agent(self.harness, self.raw.agent_type.as_deref());
        let mut blocked = agent.blocked_tools.unwrap_or_default();
        blocked.retain(|&tool| {
            config.mode == Mode::Mcp || config.mode == Mode::Cli && tool != BlockedTool::Grep
        });
        blocked
    }

    /// What a shell command printed, if it ran to its end and we have all of it.
    pub(crate) fn output(&self) -> Option<&str> {
        let response = &self.raw.tool_response;
        let output = match self.harness {
            Harness::ClaudeCode => {
                let is_set = |key: &str| !matches!(response[key], Value::Null | Value::Bool(false));
                let is_partial =
                    ["interrupted", "isImage", "persistedOutputPath", "backgroundTaskId"].map(is_set);
                response["stdout"].as_str().filter(|_| !is_partial.contains(&true))
            }
            Harness::Opencode => response["output"].as_str().filter(|_| response["exit"].as_u64() <= Some(1)),
        };
        output.filter(|output| output.len() < MAX_OUTPUT)
    }
}
