//! What a plugin may ask of an event, in either harness.

use std::path::PathBuf;

use aracne_model::config::{Config, Harness, Plugin};
use aracne_proto::v1::HookReply;
use serde_json::{Value, json};

use crate::event::{Event, Moment, Tool};

impl Event {
    /// Those of the main agent, which hold for its sub-agents too.
    pub fn plugins(&self, config: &Config) -> Vec<Plugin> {
        config.llm.agent(self.harness, None).plugins.unwrap_or_default()
    }

    pub fn moment(&self) -> Moment {
        self.moment
    }

    /// Tells this agent's context from every other's.
    pub fn conversation(&self) -> String {
        json!([self.raw.session_id, self.raw.agent_id]).to_string()
    }

    /// The same before and after one tool call.
    pub fn call(&self) -> String {
        self.raw.tool_use_id.clone().unwrap_or_else(|| self.conversation() + &self.raw.tool_name)
    }

    pub fn may_edit(&self) -> bool {
        matches!(self.tool, Tool::Shell { .. } | Tool::Edit | Tool::Write)
    }

    pub fn command(&self) -> Option<&str> {
        if let Tool::Shell { command } = &self.tool { Some(command) } else { None }
    }

    /// Absolute. Nothing for a tool that does not name the one file that it changes.
    pub fn edited_file(&self) -> Option<PathBuf> {
        let path =
            self.input(["file_path", "filePath"]).filter(|_| matches!(self.tool, Tool::Edit | Tool::Write));
        path.map(|path| self.folder.join(path))
    }

    pub fn replaced_text(&self) -> Option<&str> {
        self.input(["old_string", "oldString"]).filter(|text| !text.trim().is_empty())
    }

    /// After a tool. Nothing for a command that goes on in the background.
    pub fn succeeded(&self) -> Option<bool> {
        let response = &self.raw.tool_response;
        match self.harness {
            _ if self.moment == Moment::AfterFailure || response["interrupted"] == true => Some(false),
            Harness::ClaudeCode => response["backgroundTaskId"].is_null().then_some(true),
            Harness::Opencode => response["exit"].as_i64().map(|code| code == 0),
        }
    }

    /// What a command printed, whether or not it failed.
    pub fn all_output(&self) -> String {
        let response = &self.raw.tool_response;
        let parts = [&response["stdout"], &response["stderr"], &response["output"], &self.raw.error];
        parts.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join("\n")
    }

    /// Whether the agent stops after a hook has already sent it back to work.
    pub fn follows_an_objection(&self) -> bool {
        self.raw.stop_hook_active
    }

    /// The answer to a stop that sends the agent back to work.
    pub fn object(&self, reason: &str) -> HookReply {
        HookReply {
            stdout: format!("{}\n", json!({ "decision": "block", "reason": reason })),
            ..HookReply::default()
        }
    }

    fn input(&self, keys: [&str; 2]) -> Option<&str> {
        keys.into_iter().find_map(|key| self.raw.tool_input[key].as_str())
    }
}
