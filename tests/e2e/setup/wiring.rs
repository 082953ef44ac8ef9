//! What `setup` writes for each configuration.

use serde_json::json;

use super::*;

const MODES: [&str; 4] = ["cli", "mcp", "intercept_id", "intercept_line_ranges"];

fn allowed(repo: &Repo) -> Vec<String> {
    let rules = settings(repo, LOCAL_SETTINGS)["permissions"]["allow"].take();
    serde_json::from_value(rules).unwrap()
}

#[test]
fn the_low_contract_is_under_a_thousand_bytes() {
    let repo = project();
    let llm =
        json!({ "<any>": { "main_agent": { "blocked_tools": ["read", "grep", "edit", "write", "bash"] } } });
    for mode in MODES {
        repo.configure(&json!({ "mode": mode, "llm": llm }).to_string())
            .run("setup --claude --gemini")
            .succeeds();
        let low = repo.read("CLAUDE.md");
        assert!(low.len() < 1000 && repo.read("GEMINI.md").len() < 1000, "{low}");
        assert_eq!(low.contains("## Tool Guard"), !mode.starts_with("intercept"), "{low}");

        repo.configure(&json!({ "mode": mode, "contract_verbosity": "high" }).to_string())
            .run("setup")
            .succeeds();
        let high = repo.read("CLAUDE.md");
        assert!((3000..5000).contains(&high.len()), "{}", high.len());
        assert_eq!(high.contains("## Descriptions"), mode == "mcp");
        assert_eq!(high.contains("## Ranges"), mode == "intercept_line_ranges");
    }
}

#[test]
fn hooks_name_the_binary_and_the_server_follows_the_mode() {
    let repo = project();
    repo.write(LOCAL_SETTINGS, r#"{"env": {"ENABLE_TOOL_SEARCH": "auto"}}"#);
    repo.configure(r#"{"mode": "mcp", "preload_mcp_tools": true}"#);
    Run::of(installed(&mut repo.command("setup"))).succeeds().is_quiet();

    let local = settings(&repo, LOCAL_SETTINGS);
    for event in ["PreToolUse", "PostToolUse", "PostToolUseFailure", "SessionStart"] {
        let hook = &local["hooks"][event][0]["hooks"][0];
        assert_eq!(Path::new(hook["command"].as_str().unwrap()).file_stem().unwrap(), "arac-hook");
        assert_eq!(hook["args"], json!(["claude"]));
    }
    assert_eq!(local["env"]["ENABLE_TOOL_SEARCH"], "false");
    let arguments = ["serve", "--tool-profile", "main", "--harness", "claude_code"];
    assert_eq!(
        settings(&repo, ".mcp.json")["mcpServers"]["aracne"],
        json!({ "command": "arac", "args": arguments })
    );

    repo.configure(r#"{"preload_mcp_tools": true}"#).run("setup").shows("remove  .mcp.json");
    assert_eq!(settings(&repo, LOCAL_SETTINGS)["env"]["ENABLE_TOOL_SEARCH"], "auto");
    assert_eq!(settings(&repo, OPENCODE_SETTINGS)["permission"], json!({ "aracne_*": "deny" }));
}

#[test]
fn claude_gets_no_allow_rule_that_the_users_rules_would_limit() {
    let repo = project();
    repo.run("setup --claude").succeeds();
    assert!(allowed(&repo).iter().all(|rule| rule.starts_with("mcp__aracne__")));

    repo.configure(r#"{"mode": "intercept_id"}"#);
    repo.write(".claude/settings.json", r#"{"permissions": {"ask": ["Bash(grep:*)", "Bash(git push *)"]}}"#);
    repo.run("setup --claude").complains("will ask");
    let rules = allowed(&repo);
    assert!(rules.contains(&"Bash(arac cmd -- cat *)".to_owned()), "{rules:?}");
    assert!(!rules.iter().any(|rule| rule.contains("-- grep ")), "{rules:?}");

    repo.write(repo.beside("home/.claude/settings.json"), r#"{"permissions": {"deny": ["Read(./.env)"]}}"#);
    repo.run("setup --claude").succeeds();
    assert_eq!(allowed(&repo), ["mcp__aracne__update_description"]);
}

#[test]
fn opencode_gets_no_verdict_above_the_users() {
    let cases = [
        (json!({}), ["allow", "allow"]),
        (json!("ask"), ["ask", "ask"]),
        (json!({ "*": "deny", "aracne_w*": "allow" }), ["deny", "allow"]),
        (json!({ "read": { "*": "allow", "secrets/*": "deny" } }), ["ask", "allow"]),
    ];
    for (rules, [read, warnings]) in cases {
        let repo = Repo::with([("opencode.json", json!({ "permission": rules }).to_string())]);
        repo.configure(r#"{"mode": "mcp"}"#).run("setup --opencode --global").succeeds();
        repo.run("setup --opencode").succeeds();
        assert_eq!(
            settings(&repo, OPENCODE_SETTINGS)["permission"].to_string(),
            json!({ "aracne_*": "deny", "aracne_read": read, "aracne_warnings_list": warnings }).to_string(),
        );
    }
}

#[test]
fn blocked_tools_tighten_opencode_only_in_a_file_that_git_does_not_share() {
    let config = r#"{"llm": {"opencode": {"main_agent": {"blocked_tools": ["read"]}}}}"#;
    let own = r#"{"permission": {"read": "allow"}}"#;
    let repo = project();
    repo.write(OPENCODE_SETTINGS, own).configure(config).run("setup --opencode").succeeds();
    assert_eq!(settings(&repo, OPENCODE_SETTINGS)["permission"]["read"], "deny");
    assert!(!git(&repo, "status --porcelain -uall").contains("opencode.json"));
    repo.run("disable").succeeds();
    assert_eq!(repo.read(OPENCODE_SETTINGS), own);

    commit(&repo);
    repo.run("setup --opencode").succeeds();
    assert_eq!(settings(&repo, OPENCODE_SETTINGS)["permission"]["read"], "allow");
}

#[test]
fn a_new_claude_md_imports_the_agents_md_that_it_would_hide() {
    let repo = checkout([("AGENTS.md", "Mine.\n")]);
    repo.run("setup").succeeds();
    assert!(
        repo.read("CLAUDE.md").contains("\n@AGENTS.md\n") && !repo.read("CLAUDE.md").contains("# Aracne")
    );

    repo.run("disable --opencode").succeeds();

    assert_eq!(repo.read("AGENTS.md"), "Mine.\n");
    assert!(repo.read("CLAUDE.md").contains("\n@AGENTS.md\n\n# Aracne\n"));
}

#[test]
fn the_sub_agent_gets_a_model_only_where_the_host_knows_it() {
    let repo = project();
    let model_lines = |provider: &str, model: &str| {
        let agents = json!({ "descriptions-generation-executor": { "model": model } });
        let config =
            json!({ "descriptions": { "provider": provider }, "llm": { "<any>": { "agents": agents } } });
        repo.configure(&config.to_string()).run("setup").succeeds();
        [".claude", ".opencode"].map(|folder| {
            let agent = repo.read(format!("{folder}/agents/descriptions-generation-executor.md"));
            assert!(!agent.contains("\nhooks:"));
            agent.lines().find_map(|line| line.strip_prefix("model: ")).unwrap_or_default().to_owned()
        })
    };
    assert_eq!(
        model_lines("anthropic", "claude-haiku-4-5"),
        ["claude-haiku-4-5", "anthropic/claude-haiku-4-5"]
    );
    assert_eq!(model_lines("openai", "gpt-5.4-mini"), ["", "openai/gpt-5.4-mini"]);
    assert_eq!(model_lines("", "claude-x\nhooks: y"), [r#""claude-x\nhooks: y""#, ""]);
}

#[test]
fn the_server_that_other_hosts_are_given_answers() {
    let repo = project();
    repo.run("setup --codex --cursor --gemini").succeeds();
    let server = settings(&repo, ".cursor/mcp.json")["mcpServers"]["aracne"].take();
    assert_eq!(settings(&repo, ".gemini/settings.json")["mcpServers"]["aracne"], server);
    assert!(repo.read(".codex/config.toml").contains(&format!("args = {}\n", server["args"])));
    assert!(!repo.path(".claude").exists() && repo.read(".cursor/rules/aracne.mdc").contains("# Aracne"));

    let mut command = repo.program(server["command"].as_str().unwrap());
    command.args(server["args"].as_array().unwrap().iter().filter_map(Value::as_str));
    let list = b"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/list\"}\n";
    Run::fed(installed(&mut command), list).shows(r#""grep""#).shows(r#""edit""#).shows(r#""warnings_list""#);
}
