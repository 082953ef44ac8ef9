//! The shim itself, `arac guard`, and OpenCode's events.

use std::fs;

use serde_json::{Value, json};

use super::{Agent, CART, HOOK, REWRITING, STOCK, assert_says, shop};
use crate::harness::{Repo, Run, eventually};

#[test]
fn malformed_or_foreign_input_is_met_with_silence() {
    let repo = shop(REWRITING);
    let agent = Agent::new(&repo, "");
    let served = agent.event("PreToolUse", "Bash", json!({ "command": "cat cart.py" })).to_string();
    Run::fed(&mut agent.program(HOOK), served.as_bytes()).shows("arac cmd");
    let deep = |open: &str| json!({ "command": open.repeat(20_000) });
    for input in [
        Vec::new(),
        b"\xff\xfe".to_vec(),
        b"[1]".to_vec(),
        "[".repeat(100_000).into_bytes(),
        served.as_bytes()[..served.len() - 1].to_vec(),
        served.replace("PreToolUse", "Notification").into_bytes(),
        served.replace("Bash", "WebFetch").into_bytes(),
        agent.event("PreToolUse", "Bash", json!({ "command": 7 })).to_string().into_bytes(),
        agent.event("PostToolUse", "Bash", json!("text")).to_string().into_bytes(),
        agent.event("PreToolUse", "Bash", deep("$(")).to_string().into_bytes(),
        agent.event("PreToolUse", "Bash", deep("a&&")).to_string().into_bytes(),
    ] {
        Run::fed(&mut agent.program(HOOK), &input).prints("").is_quiet();
        repo.run_with_input("guard --claude-hook", &input).prints("").is_quiet();
    }
    Run::fed(agent.program(HOOK).arg("--unknown"), served.as_bytes()).prints("").is_quiet();
    repo.configure("{ nope");
    Run::fed(&mut agent.program(HOOK), served.as_bytes()).prints("").is_quiet();
}

#[test]
fn at_home_or_in_a_project_never_set_up_nothing_happens() {
    let repo = Repo::with([
        ("cart.py", CART),
        ("../home/cart.py", CART),
        ("../home/.aracne/config.json", REWRITING),
    ]);
    let agent = Agent::new(&repo, "");
    for folder in [repo.root(), &repo.beside("home")] {
        let mut event = agent.event("PreToolUse", "Bash", json!({ "command": "cat cart.py" }));
        event["cwd"] = json!(folder);
        assert_eq!(agent.send(&event), Value::Null);
        // Unlike the shim, this would wait for a daemon that it started.
        repo.run_with_input("guard --claude-hook", event.to_string()).prints("");
    }
    assert!(!repo.path(".aracne").exists());
    assert_eq!(fs::read_dir(repo.beside("home/.aracne")).unwrap().count(), 1);
    assert_eq!(fs::read_dir(repo.beside("run")).unwrap().count(), 0);
}

#[test]
fn a_cold_daemon_is_started_and_not_waited_for() {
    let repo = Repo::with([("cart.py", CART)]);
    let agent = Agent::new(repo.configure(REWRITING), "");
    assert_eq!(agent.before("cat cart.py"), Value::Null);
    eventually("the daemon answers", || agent.rewritten("cat cart.py").is_some());
}

#[cfg(unix)]
#[test]
fn a_daemon_that_hangs_changes_nothing() {
    let repo = shop(REWRITING);
    let (agent, pid) = (Agent::new(&repo, ""), repo.daemon_pid().unwrap());
    let event = agent.event("PreToolUse", "Bash", json!({ "command": "cat cart.py" })).to_string();
    agent.shell(&format!("kill -STOP {pid}")).succeeds();
    let run = Run::fed(agent.program(HOOK).env_remove("ARACNE_HOOK_TIMEOUT_MS"), event.as_bytes());
    agent.shell(&format!("kill -CONT {pid}")).succeeds();
    run.prints("").is_quiet();
}

#[test]
fn opencode_gets_the_same_answers_in_its_own_shape() {
    let repo = shop(r#"{"mode": "intercept_id"}"#);
    let agent = Agent::new(&repo, "");
    let send = |name: &str, input: Value, response: Value| {
        let mut event = agent.event(name, "bash", input);
        event["tool_response"] = response;
        Run::fed(agent.program(HOOK).arg("opencode"), event.to_string().as_bytes())
    };
    let before = send("tool.execute.before", json!({ "command": "cat hold" }), Value::Null);
    assert_eq!(before.json(), json!({ "command": "arac cmd -- cat hold" }));
    let input = json!({ "command": "grep return pay.py", "workdir": "sub" });
    let after = send("tool.execute.after", input, json!({ "output": "    return sum\n", "exit": 0 }));
    assert_eq!(after.json()["output"], "# sub/pay.charge\n    return sum\n");
    let input = json!({ "command": "grep -r 'unit of stock' ." });
    send("tool.execute.after", input.clone(), json!({ "output": "grep: broken\n", "exit": 2 })).prints("");
    send("tool.execute.after", input, json!({ "output": "(no output)", "exit": 1 }))
        .shows("stock.hold")
        .omits("no output");
}

#[test]
fn guard_answers_its_flags_and_logs_each_decision() {
    let repo = Repo::with([("stock.py", STOCK), ("cart.py", CART)]);
    let agent = Agent::new(repo.configure(REWRITING), "");
    let guard = |flags: &str| agent.shell(&format!("ARACNE_GUARD_LOG=../log arac guard {flags}"));
    repo.run("guard --pre-scan").prints("").is_quiet();
    assert_eq!(guard("--rewrite 'cat hold'").json(), json!({ "command": "arac cmd -- cat hold" }));
    guard("--rewrite ls").prints("{}\n");
    repo.write("stock.py", "");
    guard("--post-tool bash 'cat cart.py'").prints("{}\n");
    assert_says(&guard("--post-tool edit").json()["message"], "[node_removed]");
    guard("--post-tool edit").prints("{}\n");
    assert_says(&guard("--post-tool grep").json()["message"], "arac grep");

    repo.write("stock.py", STOCK.replace("hold(sku)", "hold(sku, count)"));
    let edit = agent.event("PostToolUse", "Edit", json!({ "file_path": repo.path("stock.py") }));
    repo.run_with_input("update-file --claude-hook", edit.to_string()).shows("[signature_changed]");
    repo.run_in("../home", "update-file --claude-hook").prints("").is_quiet();

    let log: Vec<Value> = repo.read("../log").lines().map(|line| line.parse().unwrap()).collect();
    let decisions: Vec<_> = log.iter().map(|entry| entry["decision"].as_str().unwrap()).collect();
    assert_eq!(decisions, ["rewrite", "passthrough", "drift", "nudge"]);
    assert_eq!(
        [&log[0]["tool"], &log[0]["command"], &log[2]["warning_kinds"][0]],
        ["bash", "cat hold", "node_removed"]
    );
}
