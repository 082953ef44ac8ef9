//! `arac doctor`.

use super::*;

/// The named check, from a run that exits with `code`.
#[track_caller]
fn check(command: &mut Command, code: i32, name: &str) -> Value {
    let report = Run::of(command).exits(code).json();
    assert_eq!(report["ok"], code == 0);
    let found = report["checks"].as_array().unwrap().iter().find(|check| check["name"] == name);
    found.unwrap_or_else(|| panic!("no {name} in {report:#}")).clone()
}

fn doctor(repo: &Repo, code: i32, name: &str) -> Value {
    check(installed(&mut repo.command("doctor --json")), code, name)
}

#[track_caller]
fn assert_says(check: &Value, status: &str, text: &str) {
    assert!(
        check["status"] == status && check.to_string().contains(text) && check["fix"].is_string(),
        "{check:#}"
    );
}

#[test]
fn doctor_finds_stale_wiring_and_its_advice_mends_it() {
    let repo = project();
    assert_says(&doctor(&repo, 0, "agents"), "warn", "arac init");
    repo.run("setup").succeeds();
    Run::of(installed(&mut repo.command("doctor"))).shows("ok    opencode").omits("warn").omits("fix:");

    repo.configure(r#"{"mode": "mcp"}"#).remove(".opencode/plugins");
    let before = snapshot(&repo);
    assert_says(&doctor(&repo, 1, "claude"), "fail", ".mcp.json");
    assert_says(&doctor(&repo, 1, "opencode"), "fail", "arac-pre-tool-scan.js");
    assert_eq!(snapshot(&repo), before);

    repo.run("setup").succeeds();
    assert_eq!(doctor(&repo, 0, "claude")["status"], "ok");
    repo.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    assert_says(&doctor(&repo, 0, "claude"), "warn", "disableAllHooks");
    repo.write(LOCAL_SETTINGS, "{\n,");
    assert_says(&doctor(&repo, 1, "claude"), "fail", "line 2");
}

#[test]
fn doctor_names_a_bad_config_a_degraded_watcher_and_a_missing_path() {
    let repo = Repo::with([("a/b/pan.py", "def fry(): pass\n")]);
    repo.configure(r#"{"daemon": {"max_watches": 1}}"#);
    assert_says(&doctor(&repo, 0, "watcher"), "warn", "max_watches");
    assert_says(&check(repo.command("doctor --json").env("PATH", ""), 1, "path"), "fail", "not on the PATH");

    repo.configure("{\n\"mode\": 3}");
    assert_says(&doctor(&repo, 1, "config"), "fail", "line 2: mode");
    assert_eq!(doctor(&repo, 1, "socket")["status"], "ok");
}

#[cfg(unix)]
#[test]
fn doctor_names_missing_programs() {
    let repo = project();
    let alone = repo.beside("arac");
    Run::of(repo.program("cp").arg(ARAC).arg(&alone)).succeeds();
    for name in ["aracd", "arac-hook", "socket"] {
        assert_says(&check(repo.program(&alone).args(["doctor", "--json"]), 1, name), "fail", "arac");
    }
    Run::of(repo.program(&alone).arg("setup")).exits(1).complains("arac-hook is missing");
}
