//! The `cli` provider.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::*;
use crate::harness::{ARAC, eventually};

const ECHO: &str = r#"sed -n "s/^ID: \(.*\)/\1 :: Said by $WHO./p""#;

pub fn script(repo: &Repo, name: &str, body: &str) {
    repo.write(name, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(repo.path(name), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn it_runs_with_the_callers_variables_and_no_shell() {
    let repo = shop();
    repo.run("scan").succeeds();
    script(&repo, "bin/claude", &format!("printf '%s|' \"$@\" > arguments\n{ECHO}"));
    let run = |flags: &str| {
        repo.run("descriptions clear").succeeds();
        let path = format!("{}:/usr/bin:/bin", repo.path("bin").display());
        Run::of(repo.command(&format!("{GENERATE} {flags}")).env("PATH", path).env("WHO", "me"))
    };
    run(r#"--cli 'claude "a b" $WHO; c\ d'"#).prints("Wrote 3 descriptions.\n");
    assert_eq!([repo.read("arguments"), description(&repo, "stock.hold")], ["a b|$WHO;|c d|", "Said by me."]);
    run("--cli").exits(1).complains("pass -y");
    assert_eq!(lacking(&repo), LACKING);
    run("--cli -y").succeeds();
    assert_eq!(repo.read("arguments"), "-p|");
    run("").exits(1).complains("no provider is set");
}

#[test]
fn one_that_fails_says_why_without_the_key() {
    let repo = shop();
    script(&repo, "fails", "echo \"bad key $SOME_API_KEY\" >&2; exit 3");
    script(&repo, "hangs", "sleep 600 & echo $! > pid; wait");
    let run = |flags: &str| Run::of(repo.command(&format!("{GENERATE} {flags}")).env("SOME_API_KEY", KEY));
    run("--cli ./fails").exits(1).complains("exit status: 3): bad key [redacted]");
    run("--cli ./absent").exits(1).complains("cannot run `./absent`");
    run("--cli '\"open'").exits(1).complains("never closed");
    run("--cli true").exits(1).complains("was empty");
    run("--cli cat").exits(1).complains("for what was asked");
    assert_eq!(lacking(&repo), LACKING);
    eventually("it has had the time to start", || {
        run("--cli ./hangs --timeout 1").exits(1).complains("did not answer within 1 s");
        repo.path("pid").exists()
    });
    eventually("what it started is gone", || {
        let state = repo.program("ps").args(["-o", "stat=", "-p", repo.read("pid").trim()]).output().unwrap();
        state.stdout.first().is_none_or(|&state| state == b'Z')
    });
}

#[test]
fn one_that_is_an_agent_sets_off_no_other_fill() {
    let repo = shop();
    let agent =
        format!("echo run >> runs\n'{ARAC}' read cart.drop >&2\n'{ARAC}' {GENERATE} 2> nested\n{ECHO}");
    script(&repo, "agent", &agent);
    let config =
        json!({"provider": "cli", "cli_provider_command": "./agent", "lazy": {"timeout_seconds": 0}});
    repo.configure(&json!({"descriptions": config}).to_string());
    repo.run("read cart.add").omits("Said by");
    repo.run(GENERATE).exits(1).complains("run the command ./agent");
    assert!(!repo.path("runs").exists());

    repo.run("trust -y").succeeds();
    repo.run("read cart.add").shows("stock.hold: Said by");
    assert_eq!(repo.read("runs"), "run\n");
    assert!(repo.read("nested").contains("cannot ask for more"));
}
