//! The tools of `@memory`, and `memory-on-start`.

use serde_json::{Value, json};

use super::{save, shop, stored};
use crate::analysis::committed;
use crate::hosts::{Agent, Host, in_each_host};
use crate::mcp::host::Host as Bridge;
use crate::search::server::Server;

in_each_host!(what_one_conversation_saves_the_next_sees);

fn config(plugins: Value) -> String {
    let main_agent = json!({ "mcp_tools": ["read", "@memory"], "plugins": plugins });
    json!({ "mode": "mcp", "preload_mcp_tools": true, "llm": { "<any>": { "main_agent": main_agent } } })
        .to_string()
}

fn what_one_conversation_saves_the_next_sees(host: Host) {
    let rules =
        if host == Host::Claude { json!({ "allow": ["mcp__aracne__memory_save"] }) } else { json!({}) };
    let agent = Agent::new(host, shop(), rules);
    agent.connect(&config(json!(["memory-on-start"])));
    if host == Host::Claude {
        let memory =
            json!({ "title": "Prices are cents", "what": "Floats drifted.", "resources": ["Cart.total"] });
        let seen = agent.converse(&[agent.mcp("memory_save", memory)]);
        assert!(!seen.shows(0, &["Saved", "cart.Cart.total"]).instructions().contains("Floats drifted"));
        agent.repo.run("daemon stop").succeeds();
        agent.repo.run("scan").succeeds();
    } else {
        // One conversation is enough here, and they are slow.
        save(&agent.repo, "Prices are cents", "--what 'Floats drifted.' --resource total");
    }

    let seen = agent.converse(&[agent.mcp("read", json!({ "ids": ["Cart.total"] }))]);
    assert!(seen.instructions().contains("Prices are cents: Floats drifted."), "{}", seen.printed());
    seen.shows(0, &["# NOTES:", "Prices are cents: Floats drifted."]);
}

#[test]
fn a_start_brings_memories_only_with_the_plugin() {
    let repo = shop();
    save(&repo, "Prices are cents", "");
    let start = json!({ "hook_event_name": "SessionStart", "cwd": repo.root() }).to_string();
    repo.configure(&config(json!([]))).run_with_input("guard --claude-hook", &start).prints("");
    repo.configure(&config(json!(["memory-on-start"])))
        .run_with_input("guard --claude-hook", &start)
        .shows("Prices are cents");
}

#[test]
fn every_tool_does_what_its_command_does() {
    let repo = committed(shop());
    let mut bridge = Bridge::start(repo.configure(&config(json!([]))), "serve");
    assert_eq!(bridge.tool_names().len(), 1 + 23);
    let mut ask = |tool: &str, arguments: Value, expected: &str| {
        let text = bridge.answer(tool, arguments);
        assert!(text.contains(expected), "expected {expected:?} from {tool} in {text:?}");
        text.split(' ').nth(1).unwrap_or_default().to_owned()
    };
    let journey = ask("journey_start", json!({ "title": "Cents" }), "active");
    let fields =
        json!({ "title": "Old", "what": "W", "tags": "money", "confidence": 1, "journey_id": journey });
    let memory = ask("memory_save", fields, "Saved");
    let (of_memory, of_journey) =
        (json!({ "memory_id": memory }), json!({ "journey_id": journey, "summary": "So far" }));
    ask(
        "memory_update",
        json!({ "memory_id": memory, "title": "New", "resources": "total" }),
        "cart.Cart.total",
    );
    ask("memory_details", of_memory.clone(), "Tags: money");
    ask("memory_search", json!({ "query": "money" }), "New: W");
    ask("memory_search", json!({ "query": "zebra" }), "no memory in shop matches");
    ask("memory_context", json!({ "detail": "full" }), "Confidence: 1");
    ask("journey_update", of_journey.clone(), "So far");
    ask("journey_show", json!({ "journey_id": journey }), "← part_of memory");
    ask("journey_complete", of_journey, "completed");
    ask("journey_list", json!({ "status": "completed" }), "Cents");
    ask("ingest_git", json!({}), "1 added");
    ask(
        "link",
        json!({ "source_id": memory, "target_type": "resource", "target_id": "tax.tax", "relation": "references" }),
        "Linked",
    );
    ask("trace", json!({ "entity_type": "resource", "entity_id": "tax.tax" }), "New");
    ask("analyze", json!({ "plugin_name": "velocity" }), "Journeys completed: 1");
    ask("insights_ack", json!({ "insight_id": stored(&repo, "insight")[0]["id"] }), "[acknowledged]");
    ask("insights", json!({}), "Nothing to report");
    ask("draft_blog", json!({ "journey_id": journey }), "### New");
    ask("draft_adr", of_memory.clone(), "## Decision");
    ask("memory_delete", of_memory, "Deleted");
    let other = json!({ "journey_id": ask("journey_start", json!({ "title": "Other" }), "active") });
    ask("journey_abandon", other.clone(), "abandoned");
    ask("journey_delete", other, "Deleted");

    bridge.fails("memory_save", json!({ "title": "T" }), "missing field `what`");
    let (mut command, service) = (repo.command("serve"), Server::start(|_| (500, Vec::new())));
    command.env("GITHUB_API_URL", &service.url).env("LINEAR_API_URL", &service.url);
    let mut bridge =
        Bridge::of(command.env_remove("GITHUB_TOKEN").env_remove("GH_TOKEN").env_remove("LINEAR_API_KEY"));
    bridge.ask("initialize", json!({ "protocolVersion": "2025-11-25", "capabilities": {} }));
    bridge.fails("ingest_gha", json!({ "owner": "acme", "repo": "shop" }), "set GITHUB_TOKEN");
    bridge.fails("ingest_linear", json!({}), "set LINEAR_API_KEY");
}
