//! Which tools an agent is offered, and under what names.

use aracne_model::config::{BlockedTool, CONFIG_PATH, Config, Harness, Llm, McpTool, Mode};
use aracne_proto::v1::{ToolProfile, tool_profile};

use super::{Definition, Group};
use crate::service::Failure;

/// The one sub-agent that exists without being configured.
const EXECUTOR: &str = "descriptions-generation-executor";
const MAIN_TOOLS: [McpTool; 2] = [McpTool::Read, McpTool::WarningsList];
const EXECUTOR_TOOLS: [McpTool; 2] = [McpTool::Read, McpTool::UpdateDescription];
/// `read`, where the host has a tool of that name which the model should still use.
const READ_BESIDE_NATIVE: &str = "read_resource";

pub struct Profile {
    /// `None` means every tool.
    words: Option<Vec<McpTool>>,
    is_generic: bool,
    is_sub_agent: bool,
    has_native_read: bool,
    /// What to tell someone who finds no tools.
    pub why_none: &'static str,
}

impl Profile {
    pub fn of(config: &Config, asked: &ToolProfile) -> Result<Profile, Failure> {
        let shared_only;
        let (llm, harness) = match asked.harness() {
            tool_profile::Harness::ClaudeCode => (&config.llm, Harness::ClaudeCode),
            tool_profile::Harness::Opencode => (&config.llm, Harness::Opencode),
            tool_profile::Harness::Generic => {
                shared_only = Llm { any: config.llm.any.clone(), ..Llm::default() };
                (&shared_only, Harness::ClaudeCode)
            }
        };
        let is_generic = asked.harness() == tool_profile::Harness::Generic;
        let sub_agent = Some(&*asked.name).filter(|name| !matches!(*name, "" | "main" | "all"));
        let agent = llm.agent(harness, sub_agent);
        let blocks = [llm.own_block(harness), &llm.any];
        let own_entries = || blocks.iter().filter_map(|block| block.agents.get(&asked.name));
        let mut why_none = "its `mcp_tools` names none that this harness is served";
        let words = match sub_agent {
            None if asked.name == "all" => None,
            None if !is_generic && config.mode != Mode::Mcp => {
                why_none = "`mode` is not `mcp`; pass `--harness generic` to serve in any mode";
                Some(Vec::new())
            }
            Some(EXECUTOR) if own_entries().all(|it| it.mcp_tools.is_none()) => Some(EXECUTOR_TOOLS.to_vec()),
            Some(name) if own_entries().next().is_none() => {
                let configured = blocks.iter().flat_map(|block| block.agents.keys()).map(String::as_str);
                let mut known = vec!["main", "all", EXECUTOR];
                known.extend(configured.filter(|name| *name != EXECUTOR));
                return Err(Failure::BadRequest(format!(
                    "unknown tool profile `{name}`; use {}, or add the agent under `llm` in {CONFIG_PATH}",
                    known.join(", ")
                )));
            }
            _ => Some(agent.mcp_tools.unwrap_or(MAIN_TOOLS.to_vec())),
        };
        let blocks_read = agent.blocked_tools.is_some_and(|blocked| blocked.contains(&BlockedTool::Read));
        let has_native_read = words.is_some() && !blocks_read;
        Ok(Profile { words, is_generic, is_sub_agent: sub_agent.is_some(), has_native_read, why_none })
    }

    pub fn serves(&self, tool: &Definition) -> bool {
        let names = |word| self.words.as_ref().is_none_or(|words| words.contains(&word));
        match tool.group {
            Group::Core => names(tool.word),
            Group::Generic => self.is_generic && (!self.is_sub_agent || names(tool.word)),
            Group::Of(group) => names(tool.word) || names(group),
        }
    }

    pub fn name_of<'a>(&self, tool: &'a Definition) -> &'a str {
        if tool.word == McpTool::Read && self.has_native_read { READ_BESIDE_NATIVE } else { &tool.name }
    }
}
