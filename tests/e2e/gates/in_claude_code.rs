//! The hook plugins in the real Claude Code.

use serde_json::json;

use super::shop;
use crate::hosts::{Agent, END_TURN, Host};

#[test]
fn a_stop_with_untested_edits_is_blocked_once_and_then_let_go() {
    Host::Claude.runs(edits_and_stops);
}

fn edits_and_stops(host: Host) {
    let agent = Agent::new(host, shop(), json!({ "allow": ["Edit", "Bash(make test)"] }));
    agent.repo.write("Makefile", "test:\n\t@true\n");
    agent.connect(
        r#"{"llm": {"<any>": {"main_agent": {"plugins": ["impact-before-edit", "verify-on-stop"]}}}}"#,
    );

    // The model edits, and from then on only tries to stop.
    let seen =
        agent.converse(&[agent.read("core/stock.py"), agent.edit("core/stock.py", "bool(sku)", "sku != 0")]);
    seen.shows(1, &["what depends on core/stock.hold", "cart.py"]);
    seen.shows(2, &["`arac verify` fails", "no test run since", "stock.py"]);
    assert_eq!(seen.turns(), 3, "{}", seen.printed());

    // It is sent back, runs the tests, and after that stops freely.
    let seen = agent.converse(&[END_TURN, agent.bash("make test")]);
    seen.shows(0, &["`arac verify` fails"]);
    assert_eq!(seen.turns(), 2, "{}", seen.printed());
    assert_eq!(agent.converse(&[]).turns(), 0);
}
