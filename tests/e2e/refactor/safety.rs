//! All or nothing: plans, checks, files that change meanwhile, and kills.

use super::{COOK, PAN, apply, kitchen, refuses, snapshot};
use crate::builds::arac;
use crate::harness::Repo;

#[test]
fn a_failed_or_malformed_step_changes_nothing() {
    let repo = kitchen();
    let first = r#"{"op": "rename", "id": "fry", "name": "sear"}"#;
    for (second, why) in [
        (r#"{"op": "move", "id": "fry", "file": "wok.py"}"#, "step 2 of 2: fry"),
        (r#"{"op": "rename", "id": "sear"}"#, "step 2 of 2: rename needs `name`"),
        (r#"{"op": "inline", "line": "pan.py:2", "id": "x"}"#, "inline takes no `id`"),
        (r#"{"op": "inline", "lnie": "pan.py:2"}"#, "unknown field `lnie`"),
        (r#"{"op": "signature", "id": "sear", "add": "a=1", "remove": "b"}"#, "exactly one of"),
        (r#"{"op": "fold"}"#, "not `fold`"),
        ("\n// later\n", "line 2 is a comment"),
    ] {
        std::fs::write(repo.beside("plan.json"), format!("[{first}, {second}]")).unwrap();
        refuses(&repo, &format!("plan '{}'", repo.beside("plan.json").display()), why);
    }
    repo.run_with_input("refactor plan - --apply", "[]").exits(1).complains("1 to 200 steps");
    repo.run("undo --list").prints("Nothing to undo.\n");
    repo.run_with_input("refactor plan - --apply", format!("\u{feff}[\r\n{first}\r\n]\r\n"))
        .shows("refactored cook.py, pan.py");
}

#[test]
fn a_file_that_changes_between_preview_and_apply_stops_it() {
    let repo = kitchen();
    repo.run("refactor extract pan.py:2-2 warm").shows("def warm(minutes)");
    repo.write("pan.py", PAN.replace("    heat =", "    print(food)\n    heat ="));
    refuses(&repo, "extract pan.py:2-2 warm", "pan.py changed after this was previewed");

    repo.run("refactor rename fry sear").succeeds();
    repo.write("other.py", "n = 1\n");
    apply(&repo, "rename fry sear");
    repo.write("cook.py", COOK.replace("fry", "sear") + "# later\n");
    repo.run("undo").exits(1).complains("cook.py changed after that refactor");
}

#[test]
fn check_rolls_back_unless_the_type_checker_passes() {
    let source = "package p\n\nfunc Fry(n int) int { return n }\n\nfunc Dine() int { return Fry(1) }\n";
    let repo = Repo::with([("go.mod", "module m\n\ngo 1.19\n"), ("a.go", source)]);
    let before = snapshot(&repo);
    let adding = |argument: &str, flags: &str| {
        arac(&repo, &format!("refactor signature Fry --add 'heat int={argument}' --check {flags}"))
    };
    adding("\"high\"", "--apply")
        .exits(1)
        .complains("all was rolled back, since typecheck failed")
        .complains("a.go:5");
    adding("2", "").succeeds().shows("typecheck passed");
    assert_eq!(snapshot(&repo), before);
    repo.run("undo --list").prints("Nothing to undo.\n");
    adding("2", "--apply").succeeds();
    assert!(repo.read("a.go").contains("Fry(1, 2)"));

    refuses(&kitchen(), "rename fry sear --check", "typecheck could not run");
}

#[cfg(unix)]
#[test]
fn a_kill_in_the_middle_leaves_all_or_nothing() {
    use std::process::{Command, Stdio};

    const FILES: usize = 150;
    let user = |index: usize| format!("users/u{index:03}.py");
    let repo = Repo::with((0..FILES).map(|index| (user(index), COOK)).chain([("pan.py".to_owned(), PAN)]));
    let (before, mut random, mut interrupted) = (snapshot(&repo), fastrand::Rng::with_seed(7), 0);
    // Until a few kills have come in time.
    for _ in 0..40 {
        repo.run("daemon start").succeeds();
        let script = format!("read -r _; kill -9 {}", repo.daemon_pid().unwrap());
        let mut killer = Command::new("sh").args(["-c", &script]).stdin(Stdio::piped()).spawn().unwrap();
        let (is_staging, count) = (random.bool(), random.usize(..FILES / 2));
        let mut client =
            repo.command("refactor rename fry sear --apply").stdout(Stdio::null()).spawn().unwrap();
        let has_come = || {
            is_staging && std::fs::read_dir(repo.path("users")).unwrap().count() > FILES + count
                || repo.read(user(count)) != COOK
        };
        while !has_come() && client.try_wait().unwrap().is_none() {}
        client.kill().unwrap();
        drop(killer.stdin.take());
        assert!(killer.wait().unwrap().success());
        client.wait().unwrap();

        if repo.run("undo --list").stdout().contains("refactor") {
            assert!(snapshot(&repo).values().all(|text| !String::from_utf8_lossy(text).contains("fry")));
            repo.run("undo").succeeds();
        } else {
            interrupted += 1;
        }
        assert_eq!(snapshot(&repo), before);
        if interrupted == 3 {
            break;
        }
    }
    assert!(interrupted > 0, "every kill came too late");
}
