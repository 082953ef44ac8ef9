//! `impact-before-edit` and `verify-on-stop`, through `arac-hook`.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::{STOCK, shop};
use crate::builds::equipped;
use crate::harness::{Repo, Run, eventually};

fn with_plugin(name: &str) -> Repo {
    let repo = shop();
    repo.configure(&json!({ "llm": { "<any>": { "main_agent": { "plugins": [name] } } } }).to_string());
    repo.run("scan").succeeds();
    repo
}

fn hook_command(repo: &Repo) -> Command {
    let mut command = equipped(repo.program(env!("CARGO_BIN_EXE_arac-hook")));
    command.env("ARACNE_HOOK_TIMEOUT_MS", "120000");
    command
}

/// What the hook prints.
fn hook(repo: &Repo, name: &str, mut event: Value) -> String {
    event["hook_event_name"] = name.into();
    event["session_id"] = "one".into();
    Run::fed(&mut hook_command(repo), event.to_string().as_bytes()).stdout().to_owned()
}

fn edit(repo: &Repo, path: &str, old: &str) -> Value {
    json!({ "tool_name": "Edit", "tool_input": { "file_path": repo.path(path), "old_string": old } })
}

/// A shell command, in which `happens` and which then prints `output`.
fn shell(repo: &Repo, command: &str, after: &str, output: &str, happens: impl FnOnce()) {
    let mut event = json!({ "tool_name": "Bash", "tool_use_id": "t", "tool_input": { "command": command } });
    hook(repo, "PreToolUse", event.clone());
    happens();
    event["tool_response"] = json!({ "stdout": output });
    hook(repo, after, event);
}

/// The reason, if the hook objects.
fn stop(repo: &Repo) -> Option<String> {
    let printed = hook(repo, "Stop", json!({ "stop_hook_active": false }));
    let answer: Value = serde_json::from_str(Some(&printed).filter(|it| !it.is_empty())?).unwrap();
    assert_eq!(answer["decision"], "block");
    Some(answer["reason"].as_str().unwrap().to_owned())
}

#[test]
fn an_edit_of_used_code_hears_its_blast_radius_once() {
    let repo = with_plugin("impact-before-edit");
    repo.write("notes.md", "hold");
    let told = hook(&repo, "PreToolUse", edit(&repo, "core/stock.py", "bool(sku)"));
    assert!(told.contains("additionalContext") && told.contains("cli/cart.py") && told.len() < 800, "{told}");
    assert!(!told.contains("permissionDecision"), "{told}");
    for (path, old) in [
        ("core/stock.py", "bool(sku)"),
        ("core/stock.py", "return 0"),
        ("tests/test_cart.py", "add"),
        ("notes.md", "hold"),
        ("new.py", ""),
    ] {
        assert_eq!(hook(&repo, "PreToolUse", edit(&repo, path, old)), "", "{path}: {old}");
    }
    assert_eq!(stop(&repo), None);

    repo.configure("{}");
    assert_eq!(hook(&repo, "PreToolUse", edit(&repo, "cli/cart.py", "hold(item)")), "");
    hook(&repo, "PostToolUse", edit(&repo, "cli/cart.py", "hold(item)"));
    repo.run("ledger list").prints("The ledger is empty.\n");
}

#[test]
fn a_stop_is_blocked_until_tests_pass_after_the_last_edit() {
    let repo = with_plugin("verify-on-stop");
    assert_eq!(stop(&repo), None);
    hook(&repo, "PostToolUse", edit(&repo, "core/stock.py", "0"));
    assert!(stop(&repo).unwrap().contains("no test run since\n  core/stock.py"));
    assert_eq!(hook(&repo, "Stop", json!({ "stop_hook_active": true })), "");

    shell(&repo, "echo pytest", "PostToolUse", "", || {});
    shell(&repo, "pytest", "PostToolUseFailure", "", || {});
    shell(&repo, "pytest -q | tail -1", "PostToolUse", "1 failed, 2 passed in 0.02s", || {});
    // The hook waits for a daemon to start, and the ledger has outlived the last one.
    repo.run("daemon stop").succeeds();
    assert!(stop(&repo).unwrap().contains("the tests that ran since then failed"));
    shell(&repo, "python -m pytest -q | tail -1", "PostToolUse", "3 passed in 0.02s", || {});
    assert_eq!(stop(&repo), None);

    let change =
        |to: &str| assert!(repo.write("core/stock.py", STOCK.replace('0', to)).path("core").exists());
    shell(&repo, "sed -i s/0/1/ core/stock.py", "PostToolUse", "", || change("1"));
    assert!(stop(&repo).unwrap().contains("core/stock.py"));
    shell(&repo, "sed -i s/1/2/ core/stock.py && pytest", "PostToolUse", "", || change("2"));
    assert_eq!(stop(&repo), None);
}

#[test]
#[cfg(unix)]
fn a_stop_runs_the_projects_code_only_when_trusted_and_never_twice_at_once() {
    let repo = with_plugin("verify-on-stop");
    let checker = "#!/bin/sh\necho $$ >>runs\nwhile [ -e hold ]; do sleep 0.05; done\necho 'cli/cart.py:5: error: burnt'\nexit 1\n";
    repo.write("mypy.ini", "[mypy]\n").write("checker", checker).write(".venv/bin/.keep", "");
    // By `install`, since a file that this process has open for writing cannot be run by its children.
    Run::of(repo.program("install").args(["checker", ".venv/bin/mypy"])).succeeds();
    let runs = || fs::read_to_string(repo.path("runs")).unwrap_or_default().lines().count();
    assert_eq!((stop(&repo), runs()), (None, 0));

    repo.run("trust --yes").shows("verify-on-stop");
    repo.write("hold", "");
    std::thread::scope(|scope| {
        let first = scope.spawn(|| stop(&repo));
        eventually("the checker runs", || runs() == 1);
        let second = stop(&repo);
        repo.remove("hold");
        assert_eq!((second, runs()), (None, 1));
        assert!(first.join().unwrap().unwrap().contains("cli/cart.py:5: error: burnt (in cli/cart.add)"));
    });

    // A hook that its harness gives up on takes its checker along.
    repo.write("hold", "").write("stop.json", r#"{"hook_event_name": "Stop"}"#);
    let mut waiting =
        hook_command(&repo).stdin(fs::File::open(repo.path("stop.json")).unwrap()).spawn().unwrap();
    eventually("the checker runs again", || runs() == 2);
    waiting.kill().unwrap();
    waiting.wait().unwrap();
    repo.run("build result").exits(1).shows("was cancelled");
}

#[test]
fn setup_wires_the_stop_hook_only_for_the_plugin() {
    let repo = with_plugin("verify-on-stop");
    let stop_hooks = || {
        serde_json::from_str::<Value>(&repo.read(".claude/settings.local.json")).unwrap()["hooks"]["Stop"]
            .clone()
    };
    repo.run("setup --claude").succeeds().complains("arac trust");
    assert_eq!(stop_hooks()[0]["hooks"][0]["timeout"], 600);
    repo.configure("{}").run("setup --claude").succeeds();
    assert_eq!(stop_hooks(), Value::Null);
}
