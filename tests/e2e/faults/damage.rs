//! Each file that we keep, truncated and scrambled.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use fastrand::Rng;
use serde_json::json;

use super::{EARLIER_WORDS, STATE, advance, step_of, used_kitchen};
use crate::harness::Repo;
use crate::mcp::host::Host;

const TOLD: &str = "state.redb was damaged";

/// Gives the bytes that it left.
fn damage(repo: &Repo, path: &str, way: usize) -> Vec<u8> {
    // Not in the middle of a commit that the daemon makes behind an answer.
    let turn = File::create(repo.path(".aracne/state.lock")).unwrap();
    turn.lock().unwrap();
    let (mut bytes, mut random) = (fs::read(repo.path(path)).unwrap(), Rng::with_seed(way as u64));
    match way {
        0 => bytes.clear(),
        1 => bytes.truncate(bytes.len() / 2),
        2 => random.fill(&mut bytes),
        _ => bytes.iter_mut().skip(4096).step_by(97).for_each(|byte| *byte ^= random.u8(1..)),
    }
    // Nor within the same tick of the clock.
    let file = File::options().write(true).open(repo.write(path, &bytes).path(path)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    turn.unlock().unwrap();
    bytes
}

#[test]
fn damaged_state_is_kept_and_the_next_command_of_any_kind_says_so_once() {
    for (way, line) in ["read fry", "grep fry --no-daemon", "status --json", "scan"].into_iter().enumerate() {
        let repo = used_kitchen();
        repo.run("daemon stop").succeeds();
        let damaged = damage(&repo, STATE, way);
        if way == 0 {
            // As a hook does, with nobody to see what it prints.
            ["daemon start", "daemon stop"].into_iter().for_each(|line| _ = repo.run(line).succeeds());
        }

        repo.run(line).succeeds().complains(TOLD).complains("state.damaged-1.redb");
        assert!(fs::read(repo.path(".aracne/state.damaged-1.redb")).unwrap() == damaged);
        advance(&repo, 1).succeeds().is_quiet();
        repo.run("undo").succeeds().is_quiet();
        assert_eq!(step_of(&repo), 1);
    }
}

#[test]
fn state_damaged_under_the_daemon_is_kept_and_its_descriptions_are_saved_again() {
    let repo = used_kitchen();
    for way in 0..4 {
        repo.run("daemon stop").succeeds();
        repo.run("update-description serve function Serves.").succeeds().is_quiet();
        let damaged = damage(&repo, STATE, way);

        repo.run("update-description fry function Fries.").succeeds().complains(TOLD);
        assert!(fs::read(repo.path(format!(".aracne/state.damaged-{}.redb", way + 1))).unwrap() == damaged);
    }
    repo.run("daemon stop").succeeds();
    repo.run("resource list --json").shows(EARLIER_WORDS).shows("Serves.").shows("Fries.");
    let checks = repo.run("doctor --json");
    checks.exits(checks.code().unwrap()).shows("state.damaged-4.redb");
}

#[test]
fn an_agent_hears_of_damaged_state_in_its_next_tool_result() {
    let repo = used_kitchen();
    repo.run("daemon stop").succeeds();
    damage(&repo, STATE, 2);
    let mut host = Host::start(&repo, "serve --harness generic");
    let told = [(); 2].map(|()| host.answer("grep", json!({"pattern": "fry"})).contains(TOLD));
    assert_eq!(told, [true, false]);
}

#[test]
fn state_of_a_newer_version_is_refused_untouched_and_questions_are_answered() {
    let repo = used_kitchen();
    repo.run("daemon stop").succeeds();
    let mut newer = fs::read(repo.path(STATE)).unwrap();
    // Where redb's header gives its file format, twice. A newer format of our own is tested in the store.
    [64, 192].into_iter().for_each(|offset| newer[offset] += 1);
    repo.write(STATE, &newer);

    repo.run("read fry").shows("step 1");
    repo.run("status").shows("newer Aracne");
    advance(&repo, 1).exits(1).complains("newer Aracne");
    for line in ["undo", "update-description fry function Fries.", "descriptions clear", "ledger list"] {
        repo.run(line).exits(1).complains("newer Aracne");
    }
    repo.run("daemon stop").succeeds();
    assert!(fs::read(repo.path(STATE)).unwrap() == newer);
    assert_eq!(step_of(&repo), 1);
}

#[test]
fn damage_to_any_other_file_of_ours_costs_nothing() {
    let repo = used_kitchen();
    let graph = repo.export();
    for way in 0..4 {
        repo.run("daemon stop").succeeds();
        for name in fs::read_dir(repo.path(".aracne")).unwrap().map(|it| it.unwrap().file_name()) {
            if name != "state.redb" && name != ".gitignore" {
                damage(&repo, &format!(".aracne/{}", name.display()), way);
            }
        }
        repo.run("resource list --json").shows(EARLIER_WORDS).is_quiet();
        repo.run("undo --list").shows("pan.py");
        assert_eq!(repo.export(), graph);
    }
}

#[test]
fn a_damaged_file_that_git_shares_is_named_and_never_overwritten_unasked() {
    let repo = used_kitchen();
    ["descriptions export", "metrics --snapshot"].into_iter().for_each(|line| _ = repo.run(line).succeeds());
    for way in [1, 2] {
        for (name, line) in
            [("descriptions.jsonl", "descriptions export"), ("baseline.json", "metrics --diff")]
        {
            let path = format!(".aracne/{name}");
            let damaged = damage(&repo, &path, way);
            repo.run(line).exits(1).complains(name);
            assert_eq!(fs::read(repo.path(path)).unwrap(), damaged);
        }
        repo.run("resource list --json").shows(EARLIER_WORDS);
    }
}
