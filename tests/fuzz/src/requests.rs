//! What users and their agents send. Nothing here runs a command.

use std::sync::LazyLock;

use aracne_guard::{Event, Guard, Untold};
use aracne_model::config::Config;
use aracne_proto::v1::HookRequest;
use aracne_proto::v1::hook_request::Harness;
use aracne_query::{Answer, ReadRequest, Style};
use aracne_shell::{Invocation, Line, Told};

use crate::project::SHOP;

/// What a command is taken to have printed, where the input does not say.
const OUTPUT: &str = "cart.py:5:        return hold(sku)\nstock.py:3:def hold(sku):\n";

static CONFIGS: LazyLock<[Config; 4]> = LazyLock::new(|| {
    [
        "{}",
        r#"{"mode": "intercept_id", "terminal": {"delivery": "rewrite"}}"#,
        r#"{"mode": "intercept_line_ranges"}"#,
        r#"{"mode": "mcp", "llm": {"<any>": {"main_agent": {"blocked_tools": ["read", "grep", "edit"]}}}}"#,
    ]
    .map(|text| Config::parse(text.as_bytes()).expect("a valid configuration"))
});

/// Each line is an ID. Any of them is found or missed, and none fails the request.
pub fn ids(input: &[u8]) {
    let ids = String::from_utf8_lossy(input).split('\n').take(4).map(str::to_owned).collect();
    let request = ReadRequest { ids, ..ReadRequest::default() };
    let reading = SHOP.query(&CONFIGS[input.len() % CONFIGS.len()]).read(&request);
    reading.expect("an unknown ID is no error").render(Style::Plain);
}

/// A command line and, after a NUL, what it printed. An annotation keeps every line of that.
pub fn command_lines(input: &[u8]) {
    let input = String::from_utf8_lossy(input);
    let (typed, output) = input.split_once('\0').unwrap_or((&input, OUTPUT));
    let line = Line::parse(typed, &SHOP.root);
    line.may_write();
    for query in CONFIGS[..3].iter().map(|config| SHOP.query(config)) {
        for stage in line.stages() {
            assert!(typed.get(stage.span.clone()).is_some(), "a rewrite would cut at {:?}", stage.span);
            let invocation = Invocation { words: &stage.words, is_piped: false, has_input: false };
            aracne_shell::plan(&query, &invocation).expect("no file changes");
        }
        let annotated = aracne_shell::annotate_line(&query, &line, output, &mut Told::default());
        if let Some(annotated) = annotated.expect("no file changes") {
            let mut kept = annotated.lines();
            let mut printed = output.lines().map(str::trim_end).filter(|line| !line.is_empty());
            let lost = printed.find(|line| !kept.any(|it| it.trim_end().ends_with(line)));
            assert_eq!(lost, None, "in:\n{annotated}");
        }
    }
}

/// An event of either harness gets no answer, or JSON that grants nothing.
pub fn hook_events(input: &[u8]) {
    let home = SHOP.root.to_string_lossy().into_owned();
    for harness in [Harness::ClaudeCode, Harness::Opencode] {
        let environment = [("HOME".to_owned(), home.clone())].into();
        let request =
            HookRequest { harness: harness.into(), event: input.into(), environment, patience_ms: 0 };
        let Some(event) = Event::parse(request, &SHOP.root) else { continue };
        for config in &*CONFIGS {
            let reply =
                Guard::default().answer(&SHOP.query(config), &event, String::new(), || Ok(Untold::default()));
            let stdout = reply.expect("no file changes").stdout;
            if !stdout.is_empty() {
                let answer: serde_json::Value = serde_json::from_str(&stdout).expect("an answer is JSON");
                assert_ne!(answer["hookSpecificOutput"]["permissionDecision"], "allow");
            }
        }
    }
}
