//! Jobs from start to end: slots, cancelling, time limits and floods of output.

use std::fs;

use serde_json::json;

use super::{arac, failed};
use crate::harness::{Repo, eventually};
use crate::mcp::host::Host;

/// Leaves one process that ignores a request to stop, and one in a session of its own.
const STUBBORN: &str = "all:\n\t@echo 'oven.c:1:2: warning: so far'\n\
    \t@sh -c 'trap \"\" TERM; echo $$$$ >deaf.pid; exec sleep 600' & \
    setsid sh -c 'echo $$$$ >apart.pid; exec sleep 600' & wait\n\
    quick:\n\t@echo baked\n";

fn start(repo: &Repo, flags: &str) -> String {
    arac(repo, &format!("build start {flags}")).stdout().trim().to_owned()
}

fn processes(repo: &Repo) -> [String; 2] {
    let pid = |name: &str| fs::read_to_string(repo.path(name)).unwrap_or_default().trim().to_owned();
    eventually("the job has started its processes", || {
        ["deaf.pid", "apart.pid"].iter().all(|it| !pid(it).is_empty())
    });
    ["deaf.pid", "apart.pid"].map(pid)
}

/// A zombie has no command line.
fn lives(pid: &String) -> bool {
    fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|line| !line.is_empty())
}

#[test]
fn a_job_waits_for_a_slot_and_a_cancelled_one_leaves_no_process() {
    let repo = Repo::with([("Makefile", STUBBORN)]);
    repo.configure(r#"{"build": {"slots": 1}}"#);
    let [first, second, third] = ["", "--target quick", "--target quick"].map(|flags| start(&repo, flags));
    let processes = processes(&repo);
    assert!(processes.iter().all(lives));
    eventually("the warning is read", || {
        repo.run(&format!("build status {first} --json")).json()["warnings"] == 1
    });
    repo.run(&format!("build status {first}"))
        .shows("has been running for")
        .shows("oven.c:1:2: warning: so far");
    repo.run(&format!("build status {second}")).shows("waits for a slot");
    repo.run(&format!("build cancel {third}")).shows("was cancelled").omits("baked");

    repo.run(&format!("build cancel {first}")).shows("was cancelled");
    assert!(!processes.iter().any(lives));
    repo.run(&format!("build result {first}")).exits(1).shows("was cancelled");
    repo.run(&format!("build result {second}")).shows("succeeded").shows("baked");
    repo.run(&format!("build cancel {second}")).shows("succeeded");
    repo.run("build result b0").exits(2).complains(&format!("no job `b0`; the latest are {third}"));
}

#[test]
fn a_job_that_runs_out_of_time_leaves_no_process() {
    let repo = Repo::with([("Makefile", STUBBORN)]);
    assert_eq!(failed(&repo, "--timeout 3")["state"], "timed_out");
    assert!(!processes(&repo).iter().any(lives));
}

#[test]
fn a_daemon_that_stops_takes_its_jobs_along() {
    let repo = Repo::with([("Makefile", STUBBORN)]);
    start(&repo, "");
    let processes = processes(&repo);
    repo.run("daemon stop").succeeds();
    assert!(!processes.iter().any(lives));
}

#[test]
fn a_flood_of_output_is_capped_and_counted() {
    let flood = "all:\n\t@seq -f 'oven.c:%g:1: error: ``` burnt' 700\n\t@head -c 3000000 /dev/zero | tr '\\0' x; echo\n\
                 \t@seq -f '%060g' 3000; printf '\\033[31mthe end\\033[0m\\377\\n'; exit 3\n";
    let repo = Repo::with([("Makefile", flood)]);
    let report = failed(&repo, "--output --max-diagnostics 9999");
    let output = report["output"].as_str().unwrap();
    assert!(output.len() <= 64 * 1024 && output.contains("\nthe end\u{fffd}\n"));
    assert!(report["omitted_output_bytes"].as_u64() > Some(100_000));
    assert_eq!((&report["errors"], report["diagnostics"].as_array().unwrap().len()), (&json!(700), 500));

    let run = repo.run("build result --max-diagnostics 2");
    run.exits(1)
        .shows("\n````\noven.c:1:1: error: ``` burnt\noven.c:2:1: error: ``` burnt\n````\n… 698 more\n");
    assert!(run.stdout().len() < 300);
}

#[test]
fn a_job_has_its_callers_variables_and_no_shell_sees_its_arguments() {
    let repo = Repo::with([
        ("setup.py", ""),
        ("show.py", "import os, sys\nprint(os.environ['FLOUR'], sys.argv[1:])\n"),
    ]);
    repo.run("scan").succeeds();
    for flag in ["--wait", "--no-daemon"] {
        let mut command = super::equipped(
            repo.command(&format!("build start run {flag} --target show.py -- '$(id); x' -json")),
        );
        crate::harness::Run::of(command.env("FLOUR", "rye")).shows("rye ['$(id); x', '-json']");
    }
}

#[test]
fn the_tools_over_mcp() {
    let repo = Repo::with([("Makefile", STUBBORN), ("oven.py", "def bake(): pass\n")]);
    repo.configure(r#"{"mode": "mcp", "llm": {"<any>": {"main_agent": {"mcp_tools": ["@build"]}}}}"#);
    let mut host = Host::start(&repo, "serve --harness claude_code");
    let id = host.answer("build_start", json!({})).lines().next().unwrap().to_owned();
    let processes = processes(&repo);
    assert!(host.answer("build_status", json!({ "id": id })).contains("has been running"));
    assert!(host.answer("build_cancel", json!({ "id": id })).contains("was cancelled"));
    assert!(!processes.iter().any(lives));
    host.answer("build_start", json!({ "target": "quick" }));
    assert!(host.answer("build_result", json!({})).contains("baked"));
    host.fails("build_start", json!({ "action": "bake" }), "unknown action `bake`");

    host.answer("ledger_log", json!({ "event": "edit", "file": "oven.py" }));
    assert!(host.answer("ledger_list", json!({})).contains("oven.py"));
    assert!(host.answer("verify", json!({ "only": ["tests"] })).starts_with("FAILED  tests"));
}
