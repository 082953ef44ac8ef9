use super::*;

fn parse(text: &str) -> Config {
    Config::parse(text.as_bytes()).unwrap()
}

#[test]
fn absent_null_and_unknown_keys_leave_the_defaults() {
    for text in
        ["", "// nothing\n", "{}", r#"{"features": [1], "viz": {"chat": {}}, "scan": {"ignore": null}}"#]
    {
        assert_eq!(parse(text), Config::default(), "{text}");
    }
    assert_eq!(parse(r#"{"descriptions": {"kinds": [], "provider": ""}}"#), Config::default());
}

#[test]
fn a_file_as_people_save_it_equals_a_clean_one() {
    let saved = "\u{feff}{\r\n  // why\r\n  \"mode\": \"mcp\", /* more */\r\n}";
    assert_eq!(parse(saved), parse(r#"{"mode": "mcp"}"#));
    assert_eq!(parse(saved).file_mode(), FileMode::Full);
}

#[test]
fn an_error_names_line_and_key() {
    let cases: [(&[u8], usize, &str); 10] = [
        (b"{\n\"mode\": \"fast\"}", 2, "mode"),
        (b"{\"read\": {\"kinds\": [\"file\",\n\n\"cake\"]}}", 3, "read.kinds[1]"),
        (b"{\"read\":\n{\"kinds\": []}}", 2, "read.kinds"),
        (b"{\"scan\": {\"pre_tool\": \"hard\"}}", 1, "scan.pre_tool"),
        (b"{\"scan\": {\"ignore\": [\"a\",\n\"!b\"]}}", 2, "scan.ignore[1]"),
        (b"{\"descriptions\": {\"provider\": \"cli\"}}", 1, "descriptions.provider"),
        (b"{\"descriptions\": {\"lazy\": {\n\"parallel\": -1}}}", 2, "descriptions.lazy.parallel"),
        (
            b"{\"llm\": {\"<any>\": {\"agents\": {\"a\": {\"mcp_tools\": [\"x\"]}}}}}",
            1,
            "llm.<any>.agents.a.mcp_tools[0]",
        ),
        (b"{\n\n\"mode\" \"cli\"}", 3, ""),
        (b"{\n// caf\xe9\n}", 2, ""),
    ];
    for (text, line, key) in cases {
        let error = Config::parse(text).unwrap_err();
        assert_eq!((error.line, error.key.as_str()), (line, key), "{error}");
    }
}

#[test]
fn lazy_is_a_switch_or_a_section() {
    assert!(!parse(r#"{"descriptions": {"lazy": false}}"#).descriptions.lazy.enabled);
    let lazy = parse(r#"{"descriptions": {"lazy": {"max_nodes": 3}}}"#).descriptions.lazy;
    assert_eq!(lazy, Lazy { max_nodes: 3, ..Lazy::default() });
}

#[test]
fn the_most_specific_path_rule_wins() {
    let config = parse(r#"{"paths": [{"path": "gen/keep"}, {"path": "./gen/", "hidden": true}]}"#);
    let hidden = ["gen/a.go", "gen/keep/a.go", "general/a.go"].map(|path| config.hides(path));
    assert_eq!(hidden, [true, false, false]);
}

#[test]
fn an_agent_inherits_from_any_and_from_the_main_agent() {
    let config = parse(
        r#"{"llm": {
            "<any>": {"main_agent": {"model": "big"}, "agents": {"a": {"model": "small", "mcp_tools": ["read"]}}},
            "opencode": {"agents": {"a": {"model": "<inherits>"}}}
        }}"#,
    );
    assert_eq!(config.llm.agent(Harness::ClaudeCode, Some("a")).model.as_deref(), Some("small"));
    let agent = config.llm.agent(Harness::Opencode, Some("a"));
    assert_eq!((agent.model.as_deref(), agent.mcp_tools), (Some("big"), Some(vec![McpTool::Read])));
}
