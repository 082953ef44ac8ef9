//! The `llm` section: each harness's main agent and sub-agents.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{choice, section};

/// The `model` that stands for the main agent's.
const INHERITS: &str = "<inherits>";

section! {
    Llm {
        /// What holds for every harness, unless its own block says otherwise.
        #[serde(rename = "<any>")]
        any: HarnessAgents = HarnessAgents::default(),
        claude_code: HarnessAgents = HarnessAgents::default(),
        opencode: HarnessAgents = HarnessAgents::default(),
    }
}

choice! {
    Harness { ClaudeCode, Opencode, }
}

section! {
    HarnessAgents {
        main_agent: Agent = Agent::default(),
        agents: BTreeMap<String, Agent> = BTreeMap::new(),
    }
}

section! {
    /// An absent field is inherited: see [`Llm::agent`].
    Agent {
        model: Option<String> = None,
        mcp_tools: Option<Vec<McpTool>> = None,
        blocked_tools: Option<Vec<BlockedTool>> = None,
        plugins: Option<Vec<Plugin>> = None,
        params: BTreeMap<String, i64> = BTreeMap::new(),
    }
}

choice! {
    /// A word of `mcp_tools`: a tool that can be served over MCP, or a group of them.
    McpTool {
        Read,
        WarningsList,
        UpdateDescription,
        NodeListNoDescription,
        Grep,
        Edit,
        Write,
        Refactor,
        Search,
        Verify,
        LedgerLog,
        LedgerList,
        BuildStart,
        BuildStatus,
        BuildResult,
        BuildCancel,
        Outline,
        Refs,
        Calls,
        Graph,
        Context,
        Preflight,
        Impact,
        Metrics,
        Cycles,
        Findings,
        Status,
        MemorySave,
        MemorySearch,
        MemoryContext,
        MemoryDetails,
        MemoryUpdate,
        MemoryDelete,
        JourneyStart,
        JourneyUpdate,
        JourneyComplete,
        JourneyAbandon,
        JourneyDelete,
        JourneyList,
        JourneyShow,
        IngestGit,
        IngestGha,
        IngestLinear,
        Analyze,
        Insights,
        InsightsAck,
        Link,
        Trace,
        DraftBlog,
        DraftAdr,
        #[serde(rename = "@analysis")]
        AnalysisGroup,
        #[serde(rename = "@memory")]
        MemoryGroup,
        #[serde(rename = "@build")]
        BuildGroup,
    }
}

impl McpTool {
    /// As the configuration spells it.
    pub fn word(self) -> String {
        serde_json::json!(self).as_str().expect("a unit variant").to_owned()
    }
}

choice! {
    /// One of the harness's own tools.
    BlockedTool { Read, Grep, Edit, Write, Bash, }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Plugin {
    #[serde(rename = "edit-update-db-plugin")]
    EditUpdateDb,
    #[serde(rename = "impact-before-edit")]
    ImpactBeforeEdit,
    #[serde(rename = "verify-on-stop")]
    VerifyOnStop,
    #[serde(rename = "memory-on-start")]
    MemoryOnStart,
}

impl Llm {
    pub fn own_block(&self, harness: Harness) -> &HarnessAgents {
        match harness {
            Harness::ClaudeCode => &self.claude_code,
            Harness::Opencode => &self.opencode,
        }
    }

    /// The settings of the sub-agent `name`, or of the main agent. The harness's block overrides
    /// `<any>`, and what a sub-agent leaves out comes from the main agent.
    pub fn agent(&self, harness: Harness, name: Option<&str>) -> Agent {
        let own = self.own_block(harness);
        let main = own.main_agent.clone().or(&self.any.main_agent);
        let Some(name) = name else { return main };
        let blocks = [own, &self.any].into_iter().filter_map(|block| block.agents.get(name));
        let mut agent = blocks.fold(Agent::default(), Agent::or);
        agent.model.take_if(|model| model == INHERITS);
        agent.or(&main)
    }
}

impl Agent {
    fn or(self, fallback: &Agent) -> Agent {
        Agent {
            model: self.model.or_else(|| fallback.model.clone()),
            mcp_tools: self.mcp_tools.or_else(|| fallback.mcp_tools.clone()),
            blocked_tools: self.blocked_tools.or_else(|| fallback.blocked_tools.clone()),
            plugins: self.plugins.or_else(|| fallback.plugins.clone()),
            params: fallback.params.clone().into_iter().chain(self.params).collect(),
        }
    }
}
