//! The contract: what an agent is told about Aracne at the start of every conversation.
//!
//! Invariant: the `low` contract stays under 1,000 bytes, since the model pays for it on every turn.
//! Held by `the_low_contract_is_under_a_thousand_bytes`.

use aracne_model::config::{Config, Harness, Mode, Verbosity};
use serde_json::json;

use crate::hosts::{blocked_tools, template};

/// With no `harness`, the text is for a host that has our MCP tools and no hooks.
pub fn text(config: &Config, harness: Option<Harness>) -> String {
    let mode = harness.map(|_| config.mode);
    let way_in = match mode {
        Some(Mode::Cli) => template!("contract/cli.md"),
        Some(Mode::Mcp) => template!("contract/mcp.md"),
        Some(Mode::InterceptId) => template!("contract/intercept_id.md"),
        Some(Mode::InterceptLineRanges) => template!("contract/intercept_line_ranges.md"),
        None => template!("contract/generic.md"),
    };
    let mut parts = vec![template!("contract/opening.md"), way_in];
    if config.contract_verbosity == Verbosity::High {
        parts.push(match mode {
            Some(Mode::InterceptLineRanges) => template!("contract/high/ranges.md"),
            _ => template!("contract/high/ids.md"),
        });
        parts.push(template!("contract/high/graph.md"));
        parts.extend((mode == Some(Mode::Mcp)).then_some(template!("contract/high/descriptions.md")));
        parts.push(template!("contract/high/guidelines.md"));
    }
    let blocked = harness.map(|harness| blocked_tools(config, harness)).unwrap_or_default();
    let names: Vec<String> = blocked.iter().map(|tool| json!(tool).to_string().replace('"', "")).collect();
    let guard = template!("contract/guard.md").replace("{{tools}}", &names.join(", "));
    parts.extend((!blocked.is_empty()).then_some(guard.as_str()));
    parts.push(template!("contract/closing.md"));
    parts.iter().map(|part| part.trim_end()).collect::<Vec<_>>().join("\n\n")
}
