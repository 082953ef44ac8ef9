//! Who is offered which tools.

use serde_json::json;

use super::host::{Host, tool_call};
use super::{GENERIC, kitchen};
use crate::harness::Repo;

fn tools(repo: &Repo, flags: &str) -> Vec<String> {
    Host::start(repo, &format!("serve {flags}")).tool_names()
}

#[test]
fn the_main_agent_has_tools_only_in_mcp_mode_or_on_a_generic_host() {
    let repo = kitchen();
    assert_eq!(tools(&repo, ""), [""; 0]);
    repo.run_with_input("serve", "").prints("").complains("`mode` is not `mcp`");
    assert_eq!(
        tools(&repo, "--harness generic"),
        ["read_resource", "warnings_list", "grep", "edit", "write"]
    );

    repo.configure(r#"{"mode": "mcp"}"#);
    assert_eq!(tools(&repo, ""), ["read_resource", "warnings_list"]);
    assert_eq!(tools(&repo, "-tool-profile main -harness opencode"), ["read_resource", "warnings_list"]);
}

#[test]
fn all_and_the_built_in_agent_are_served_in_any_mode() {
    let repo = kitchen();
    repo.configure(r#"{"llm": {"<any>": {"main_agent": {"mcp_tools": ["warnings_list"]}}}}"#);
    let all = tools(&repo, "--tool-profile all --harness opencode");
    assert!(all.contains(&"read".to_owned()) && !all.contains(&"edit".to_owned()), "{all:?}");
    assert_eq!(tools(&repo, "--tool-profile descriptions-generation-executor")[0], "read_resource");
}

#[test]
fn an_agent_has_its_own_tools_or_inherits_them() {
    let repo = kitchen();
    repo.configure(
        r#"{"mode": "mcp", "llm": {
          "<any>": {"main_agent": {"mcp_tools": ["read", "edit"]},
                    "agents": {"heir": {}, "scout": {"mcp_tools": ["warnings_list", "grep"]}}},
          "claude_code": {"main_agent": {"blocked_tools": ["read"]}},
          "opencode": {"agents": {"scout": {"mcp_tools": []}}}}}"#,
    );
    assert_eq!(tools(&repo, ""), ["read"]);
    assert_eq!(tools(&repo, "--harness opencode"), ["read_resource"]);
    assert_eq!(tools(&repo, "--tool-profile heir"), ["read"]);
    assert_eq!(tools(&repo, "--tool-profile scout"), ["warnings_list"]);
    assert_eq!(tools(&repo, "--tool-profile scout --harness generic"), ["warnings_list", "grep"]);
    assert_eq!(tools(&repo, "--tool-profile scout --harness opencode"), [""; 0]);
}

#[test]
fn a_group_stands_for_its_tools() {
    let repo = kitchen();
    let all = repo.run("serve --tool-profile all --list-tools --json").json();
    for group in ["@analysis", "@memory", "@build"] {
        let agent = json!({ "mcp_tools": [group] });
        repo.configure(&json!({ "mode": "mcp", "llm": { "<any>": { "main_agent": agent } } }).to_string());
        let members = all["tools"].as_array().unwrap().iter().filter(|tool| tool["group"] == group);
        assert_eq!(json!(tools(&repo, "")), json!(members.map(|tool| &tool["name"]).collect::<Vec<_>>()));
    }
}

#[test]
fn a_tool_outside_the_profile_cannot_be_called() {
    let repo = kitchen();
    repo.configure(r#"{"mode": "mcp"}"#);
    let write = tool_call(1, "write", json!({ "file_path": "new.py", "content": "" }));
    assert_eq!(Host::start(&repo, "serve").send(write).reply()["error"]["code"], -32602);
    assert!(!repo.path("new.py").exists());
}

#[test]
fn a_bad_profile_flag_or_configuration_is_refused_at_the_start() {
    let repo = kitchen();
    repo.run("serve --tool-profile cook").exits(1).prints("").complains("unknown tool profile `cook`");
    repo.run("serve --harness emacs").exits(2).complains("generic");
    repo.configure("{\"llm\": {\"<any>\": {\"main_agent\": {\n\"mcp_tools\": [\"@cooking\"]}}}}");
    repo.run("serve").exits(1).prints("").complains("config.json").complains("@cooking");
}

#[test]
fn a_configuration_that_breaks_later_costs_only_the_calls_until_it_is_mended() {
    let repo = kitchen();
    let mut host = Host::start(&repo, GENERIC);
    repo.configure(r#"{"mode": 3}"#);
    host.fails("read", json!({ "ids": "fry" }), "config.json");
    assert_eq!(host.ask("tools/list", json!({}))["error"]["code"], -32603);
    repo.configure(r#"{"llm": {"<any>": {"main_agent": {"mcp_tools": []}}}}"#);
    assert_eq!(host.tool_names(), ["grep", "edit", "write"]);
}

#[test]
fn an_entry_in_the_users_own_settings_indexes_nothing_unasked() {
    let repo = kitchen();
    assert_eq!(tools(&repo, "--tool-profile all --harness opencode"), [""; 0]);
    let home = repo.beside("home");
    std::fs::create_dir(home.join(".git")).unwrap();
    assert_eq!(
        Host::of(repo.command(GENERIC).current_dir(&home).env_remove("CLAUDE_PROJECT_DIR")).tool_names(),
        [""; 0]
    );
    assert!(!repo.path(".aracne").exists() && !home.join(".aracne").exists());

    let mut host = Host::of(repo.command(GENERIC).current_dir(&home).env("CLAUDE_PROJECT_DIR", repo.root()));
    assert!(host.answer("read", json!({ "ids": "fry" })).contains("def fry"));
}
