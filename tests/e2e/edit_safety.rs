//! Edits that race, and edits that are cut short.

use std::{fs, thread};

use crate::edit::replacing;
use crate::harness::Repo;

#[test]
fn edits_to_one_file_at_once_all_land() {
    let lines = |state: &str| (0..8).map(|line| format!("line{line} = '{state}'\n")).collect::<String>();
    let repo = Repo::with([("a.py", lines("old"))]);
    thread::scope(|scope| {
        for line in 0..8 {
            let request = replacing("a.py", &format!("line{line} = 'old'"), &format!("line{line} = 'new'"));
            let command = if line % 2 == 0 { "edit" } else { "edit --no-daemon" };
            let repo = &repo;
            scope.spawn(move || {
                repo.run_with_input(command, request.to_string()).succeeds();
            });
        }
    });
    assert_eq!(repo.read("a.py"), lines("new"));
    assert_eq!(repo.run("undo --list").stdout().lines().count(), 8);
}

#[cfg(unix)]
mod kills {
    use std::io::Write;
    use std::process::{Child, Command, Stdio};

    use serde_json::json;

    use super::*;

    const FILES: usize = 120;

    fn name(index: usize) -> String {
        format!("notes/{index:03}.txt")
    }

    fn project() -> Repo {
        Repo::with((0..FILES).map(|index| (name(index), "start;")))
    }

    /// The one text that all files hold. Nothing else may be left in their folder.
    #[track_caller]
    fn common_text(repo: &Repo) -> String {
        let first = repo.read(name(0));
        assert!((0..FILES).all(|index| repo.read(name(index)) == first), "only some files were changed");
        assert_eq!(fs::read_dir(repo.path("notes")).unwrap().count(), FILES);
        first
    }

    /// Would apply a second time if it were simply repeated.
    fn start(repo: &Repo, command: &str) -> Child {
        let edits: Vec<_> = (0..FILES).map(|index| replacing(&name(index), "start;", "start;x")).collect();
        let mut client = repo.command(command);
        let mut client =
            client.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let _ = client.stdin.take().unwrap().write_all(json!({"edits": edits}).to_string().as_bytes());
        client
    }

    /// Runs `command`, and kills the daemon once the disk shows a seeded point of its work.
    fn kill_during(repo: &Repo, command: &str, random: &mut fastrand::Rng, spare_client: bool) -> Child {
        repo.run("daemon start").succeeds();
        // Waiting on its input, so that the signal follows the moment closely.
        let script = format!("read -r _; kill -9 {}", repo.daemon_pid().unwrap());
        let mut killer = Command::new("sh").args(["-c", &script]).stdin(Stdio::piped()).spawn().unwrap();
        let (before, mark) = (common_text(repo), || fs::read(repo.path(".aracne/state.commit")).ok());
        let (first_mark, moment, count) = (mark(), random.u8(..4), random.usize(1..FILES));
        let mut client = start(repo, command);
        let has_come = || match moment {
            0 => mark() != first_mark,
            1 => fs::read_dir(repo.path("notes")).unwrap().count() > FILES + count,
            2 => repo.read(name(0)) != before,
            _ => repo.read(name(count)) != before,
        };
        while !has_come() && client.try_wait().unwrap().is_none() {}
        if !spare_client {
            client.kill().unwrap();
        }
        drop(killer.stdin.take());
        assert!(killer.wait().unwrap().success());
        client
    }

    #[test]
    fn a_kill_in_the_middle_leaves_all_or_nothing() {
        let (repo, mut random) = (project(), fastrand::Rng::with_seed(3));
        let mut interrupted = 0;
        for round in 0..16 {
            let before = common_text(&repo);
            let command = if round % 3 == 2 { "undo" } else { "edit" };
            if command == "undo" {
                assert!(start(&repo, "edit").wait().unwrap().success());
            }
            kill_during(&repo, command, &mut random, false).wait().unwrap();

            let changes = repo.run("undo --list").stdout().matches(" edit ").count();
            let after = common_text(&repo);
            assert!(after == before || after == format!("{before}x"), "{before} became {after}");
            assert_eq!(after.matches('x').count(), changes, "the journal and the files disagree");
            interrupted += usize::from(command == "edit" && after == before);
        }
        assert!(interrupted > 0, "every kill came too late");
        assert!(!repo.path(".aracne/state.damaged-1.redb").exists());
    }

    #[test]
    fn a_client_that_loses_its_daemon_makes_its_change_exactly_once() {
        let (repo, mut random) = (project(), fastrand::Rng::with_seed(4));
        for (command, expected) in
            ["edit", "edit", "edit", "undo", "edit", "undo"].into_iter().zip([1, 2, 3, 2, 3, 2])
        {
            assert!(kill_during(&repo, command, &mut random, true).wait().unwrap().success());
            assert_eq!(common_text(&repo).matches('x').count(), expected);
        }
    }
}
