//! What a model gets from us, and what it does not, in each real agent.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::{Agent, END_TURN, Host, in_each_host};
use crate::harness::{ARAC, Repo, Run};

const STOCK: &str = "def hold(sku):\n    \"\"\"Reserves one unit.\"\"\"\n    return bool(sku)\n";
const CART: &str = "from stock import hold\n\n\ndef add(item):\n    \"\"\"Puts an item in the cart.\"\"\"\n    return hold(item)\n";
/// Each comment breaks in the middle of a phrase, which only the description has whole.
const DEPOT: &str = "package depot\n\n// Ship sends a parcel from the\n// warehouse.\nfunc Ship() {}\n\n\
                     // Lose gives a parcel up\n// for good.\nfunc Lose() {}\n";
const CONTEXT: [&str; 3] = ["return hold(item)", "# CONTEXT:", "Reserves one unit."];

fn shop() -> Repo {
    Repo::with([
        ("stock.py", STOCK),
        ("cart.py", CART),
        ("go.mod", "module depot\n"),
        ("depot.go", DEPOT),
        ("notes.md", "Orders leave from the warehouse.\n"),
        ("private.py", "def key():\n    return 'hunter2'\n"),
    ])
}

in_each_host! {
    a_search_is_annotated_and_a_breaking_edit_is_told_once,
    cat_takes_an_id,
    a_window_names_line_ranges,
    the_agent_and_its_sub_agent_call_our_tools,
    deny_and_ask_rules_still_hold,
    a_frozen_or_dead_daemon_changes_nothing,
    a_teammate_without_arac_sees_no_error,
}

fn a_search_is_annotated_and_a_breaking_edit_is_told_once(host: Host) {
    let rules =
        if host == Host::Claude { json!({ "allow": ["Edit", "Bash(sh break.sh)"] }) } else { json!({}) };
    let agent = Agent::new(host, shop(), rules);
    // The file that the agent reads only for want of the one that setup creates.
    agent.repo.write(agent.pick("AGENTS.md", "CLAUDE.md"), "Always bake with butter.\n");
    agent.repo.write("break.sh", "echo > stock.py; exit 3\n");
    agent.connect("{}");

    let seen = agent.converse(&[
        agent.bash("grep -rn 'from the warehouse' ."),
        agent.bash("grep -rn 'return hold' ."),
        agent.read("stock.py"),
        agent.edit("stock.py", "def hold(sku)", "def hold(sku, count)"),
        agent.edit("stock.py", "bool(sku)", "bool(sku and count)"),
        agent.bash("sh break.sh"),
        agent.bash("grep 'up for good' depot.go"),
    ]);

    assert_eq!(seen.instructions().matches("`arac read Cart.add total`").count(), 1);
    assert!(seen.instructions().contains("Always bake with butter."));
    assert_eq!(seen.our_tools("main"), [""; 0]);
    seen.shows(0, &["notes.md:1:Orders leave", "depot.Ship", "sends a parcel from the warehouse"]);
    seen.shows(1, &["cart.py:6:    return hold(item)", "cart.add", "Puts an item in the cart."]);
    seen.shows(3, &["signature_changed", "cart.add"]);
    assert!(!seen.failed(3) && !seen.failed(4));
    seen.omits(4, "signature_changed").omits(5, "signature_changed");
    // A command that fails, and a search that finds nothing, each come to the hook in a shape of their own.
    seen.shows(5, &["node_removed"]).shows(6, &["depot.Lose", "gives a parcel up for good"]);
}

fn cat_takes_an_id(host: Host) {
    let agent = Agent::new(host, shop(), json!({}));
    agent.connect(r#"{"mode": "intercept_id"}"#);

    let seen = agent.converse(&[agent.bash("cat cart.add"), agent.bash("cat cart.py")]);

    seen.shows(0, &CONTEXT).shows(1, &CONTEXT);
    assert!(!seen.failed(0));
}

fn a_window_names_line_ranges(host: Host) {
    let agent = Agent::new(host, shop(), json!({}));
    agent.connect(r#"{"mode": "intercept_line_ranges"}"#);

    let seen = agent.converse(&[agent.bash("sed -n 4,6p cart.py")]);

    seen.shows(0, &CONTEXT).shows(0, &["stock.py:1-3"]);
}

fn the_agent_and_its_sub_agent_call_our_tools(host: Host) {
    let mut agent = Agent::new(host, shop(), json!({}));
    let llm = json!({ "<any>": { "main_agent": { "blocked_tools": ["grep"] } } });
    agent.connect(&json!({ "mode": "mcp", "preload_mcp_tools": true, "llm": llm }).to_string());
    let [read, warnings] = ["read", "warnings_list"].map(|tool| agent.tool_name(tool));
    agent.delegated = vec![agent.mcp("read", json!({ "ids": ["private.key"] }))];
    let task = json!({
        "subagent_type": "descriptions-generation-executor",
        "description": "Describe",
        "prompt": "private.key",
    });

    let seen = agent.converse(&[
        agent.mcp("read", json!({ "ids": ["cart.add"] })),
        json!({ "name": agent.pick("Agent", "task"), "input": task }),
        agent.bash("grep -n hold cart.py"),
    ]);

    seen.shows(0, &CONTEXT).shows(2, &["arac grep"]).omits(2, "return hold");
    assert_eq!(seen.our_tools("main"), [&read, &warnings]);
    assert!(
        seen.our_tools("sub_agent").contains(&&*read) && !seen.our_tools("sub_agent").contains(&&*warnings)
    );
    let answer = &seen.0["sub_agent"]["results"][0]["text"];
    assert!(answer.as_str().is_some_and(|it| it.contains("hunter2")), "{answer}");
}

/// Under `rewrite`, where a command could slip past the rules that name it.
fn deny_and_ask_rules_still_hold(host: Host) {
    let agent = Agent::new(
        host,
        shop(),
        match host {
            Host::Claude => json!({ "deny": ["Bash(cat private.py)"], "ask": ["Bash(grep *)"] }),
            Host::Opencode => json!({ "bash": { "cat private.py": "deny", "grep *": "ask" } }),
        },
    );
    agent.connect(r#"{"mode": "intercept_id", "terminal": {"delivery": "rewrite"}}"#);

    let calls = ["head -n 6 cart.py", "cat private.py", "cat private.key", "grep -n hunter private.py"];
    let seen = agent.converse(&calls.map(|it| agent.bash(it)));

    seen.shows(0, &CONTEXT);
    assert!(seen.failed(1), "{}", seen.after(1));
    seen.shows(2, &["No such file"]);
    // With nobody to ask, Claude Code tells the model so and OpenCode ends the conversation.
    assert!(agent.pick(seen.failed(3), seen.printed().contains("rejected permission")), "{}", seen.printed());
    assert!(!seen.0.to_string().contains("hunter2"));
}

fn a_frozen_or_dead_daemon_changes_nothing(host: Host) {
    let mut agent = Agent::new(host, shop(), json!({}));
    // With no `aracd` beside the hook, a dead daemon stays dead.
    agent.programs = agent.repo.beside("bin");
    fs::create_dir(&agent.programs).unwrap();
    for name in ["arac", "arac-hook"] {
        // By `cp`, since a file that this process has open for writing cannot be run by its children.
        Run::of(agent.repo.program("cp").arg(Path::new(ARAC).with_file_name(name)).arg(&agent.programs))
            .succeeds();
    }
    agent.connect(r#"{"mode": "intercept_id", "terminal": {"delivery": "rewrite"}}"#);
    agent.patient = false;
    let pid = agent.repo.daemon_pid().unwrap();
    let signal = |name: &str| Run::of(agent.repo.program("sh").args(["-c", &format!("kill -{name} {pid}")]));
    let calls = [agent.bash("grep -n 'return hold' cart.py"), agent.bash("cat stock.py")];

    signal("STOP").succeeds();
    let frozen = std::panic::catch_unwind(|| agent.converse(&calls));
    signal("KILL").succeeds();
    let dead = agent.converse(&calls);

    for seen in [frozen.unwrap(), dead] {
        assert_eq!(seen.after(0).lines().next(), Some("6:    return hold(item)"));
        seen.shows(1, &[STOCK.trim_end()]).omits(0, "cart.add").omits(1, "```");
        assert!(!seen.failed(0) && !seen.failed(1));
    }
}

fn a_teammate_without_arac_sees_no_error(host: Host) {
    let mut agent = Agent::new(host, shop(), json!({}));
    agent.connect(r#"{"mode": "mcp"}"#);
    agent.repo.run("daemon stop").succeeds();
    // What is left is what a clone would have.
    Run::of(agent.repo.program("git").args(["clean", "-Xdfq"])).succeeds();
    agent.programs = agent.repo.beside("nowhere");

    let seen = agent.converse(&[agent.bash("cat stock.py"), agent.read("cart.py")]);

    assert!(seen.instructions().contains("Where `arac` is not installed, ignore this section."));
    assert_eq!(seen.after(0).trim_end(), STOCK.trim_end());
    assert!(!seen.failed(1) && !seen.printed().contains("arac-hook"), "{}", seen.printed());
}

#[test]
fn the_users_own_start_and_stop_hooks_run_beside_ours() {
    Host::Claude.runs(|host| {
        let agent = Agent::new(host, shop(), json!({}));
        let hook = |command: &str| json!([{ "hooks": [{ "type": "command", "command": command }] }]);
        let hooks = json!({
            "SessionStart": hook("echo Preheat the oven."),
            "Stop": hook("test -e washed || { touch washed; echo Wash up first. >&2; exit 2; }"),
        });
        agent.repo.write(".claude/settings.local.json", json!({ "hooks": hooks }).to_string());
        agent.connect("{}");

        let seen = agent.converse(&[END_TURN, agent.bash("grep -n 'return hold' cart.py")]);

        assert!(seen.instructions().contains("Preheat the oven."));
        seen.shows(0, &["Wash up first."]).shows(1, &["# cart.add"]);
        assert_eq!(seen.turns(), 2);
    });
}
