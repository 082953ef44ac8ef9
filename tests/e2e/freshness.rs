//! An answer includes every write that finished before the question, under every watcher.

use std::fs::{self, File};
use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;

use serde_json::Value;

use crate::harness::{Repo, Run, eventually};

/// Runs each case under each watcher, in a repository whose daemon has indexed `pan.py`.
macro_rules! under_each_watcher {
    ($($(#[$only:meta])* $case:ident,)*) => {
        under_each_watcher!(@one inotify: $($(#[$only])* $case,)*);
        under_each_watcher!(@one notify: $($(#[$only])* $case,)*);
        under_each_watcher!(@one poll: $($(#[$only])* $case,)*);
    };
    (@one $watcher:ident: $($(#[$only:meta])* $case:ident,)*) => {
        mod $watcher {
            $($(#[$only])* #[test] fn $case() {
                super::$case(&super::kitchen(stringify!($watcher)));
            })*
        }
    };
}

under_each_watcher! {
    an_edge_appears_stays_and_goes_with_its_target,
    read_follows_a_declaration_that_moved,
    new_bytes_of_the_same_size_and_time_are_seen,
    a_file_saved_during_a_scan_is_seen,
    a_write_through_an_open_descriptor_is_seen,
    new_folders_are_seen_and_then_watched,
    a_renamed_folder_is_seen_and_then_watched,
    a_save_by_rename_is_seen,
    a_branch_switch_is_seen,
    ignore_rules_take_effect_at_once,
    a_build_folder_leaves_the_index_when_its_manifest_appears,
    reading_and_saving_cause_no_work,
    a_write_is_read_back_at_once_hundreds_of_times,
    readers_never_see_a_finished_write_undone,
    #[cfg(target_os = "linux")]
    a_write_through_a_hard_link_is_seen,
}

fn kitchen(watcher: &str) -> Repo {
    let repo = Repo::with([("pan.py", "def fry(): return 1\n")]);
    repo.configure(&format!(r#"{{"daemon": {{"watcher": "{watcher}"}}}}"#));
    repo.run("read fry").shows("return 1");
    let status = status(&repo);
    assert_eq!(status["degraded"].is_null(), watcher != "poll", "{status}");
    assert!(status["watcher"] == watcher || cfg!(not(target_os = "linux")), "{status}");
    repo
}

pub fn status(repo: &Repo) -> Value {
    repo.run("status --json").json()
}

pub fn counter(repo: &Repo, name: &str) -> u64 {
    status(repo)[name].as_u64().unwrap()
}

fn calls(repo: &Repo, from: &str, to: &str) -> bool {
    let is_the_call = |edge: Value| edge["kind"] == "calls" && edge["from"] == from && edge["to"] == to;
    repo.export().lines().any(|line| is_the_call(serde_json::from_str(line).unwrap()))
}

fn an_edge_appears_stays_and_goes_with_its_target(repo: &Repo) {
    repo.write("a.py", "from b import hum\ndef sing(): hum()\n").write("b.py", "");
    assert!(!calls(repo, "a.sing", "b.hum"));
    repo.write("b.py", "def hum(): pass\n");
    assert!(calls(repo, "a.sing", "b.hum"));
    repo.write("b.py", "# Softly.\ndef hum(): pass\n");
    assert!(calls(repo, "a.sing", "b.hum"));
    repo.write("b.py", "# Softly.\n");
    assert!(!calls(repo, "a.sing", "b.hum"));
}

fn read_follows_a_declaration_that_moved(repo: &Repo) {
    repo.write("pan.py", "def boil(): pass\n\n\ndef fry(): return 1\n");
    repo.run("read fry").shows("def fry(): return 1").omits("boil");
    repo.run("grep return").shows("pan.py:4:");
}

/// Rewrites `pan.py` in place, leaving its size and modification time as they were.
pub fn rewrite_unnoticeably(repo: &Repo, digit: u8) {
    let mut file = File::options().write(true).open(repo.path("pan.py")).unwrap();
    let before = file.metadata().unwrap();
    file.write_all(format!("def fry(): return {digit}\n").as_bytes()).unwrap();
    file.set_modified(before.modified().unwrap()).unwrap();
    assert_eq!(file.metadata().unwrap().len(), before.len());
}

fn new_bytes_of_the_same_size_and_time_are_seen(repo: &Repo) {
    for digit in 2..6 {
        rewrite_unnoticeably(repo, digit);
        repo.run("read fry").shows(&format!("return {digit}"));
    }
}

fn a_file_saved_during_a_scan_is_seen(repo: &Repo) {
    for number in 0..100 {
        repo.write(format!("shelf/{number}.py"), format!("def jar{number}(): pass\n").repeat(20));
    }
    thread::scope(|scope| {
        let scans = scope.spawn(|| (0..3).for_each(|_| _ = repo.run("scan --all").succeeds()));
        for round in (0..).take_while(|&round| round < 3 || !scans.is_finished()) {
            repo.write("pan.py", format!("def fry(): return {round};\n"));
            repo.run("read fry").shows(&format!("return {round};"));
        }
    });
    repo.assert_graph_matches_fresh_scan();
}

fn a_write_through_an_open_descriptor_is_seen(repo: &Repo) {
    let mut file = File::options().append(true).open(repo.path("pan.py")).unwrap();
    for name in ["boil", "bake"] {
        file.write_all(format!("def {name}(): pass\n").as_bytes()).unwrap();
        repo.run(&format!("read {name}")).shows(&format!("def {name}"));
    }
}

#[cfg(target_os = "linux")]
fn a_write_through_a_hard_link_is_seen(repo: &Repo) {
    repo.write("../outside.py", "def boil(): return 1\n");
    fs::hard_link(repo.beside("outside.py"), repo.path("pot.py")).unwrap();
    repo.run("read boil").shows("return 1");
    repo.write("../outside.py", "def boil(): return 2\n").run("read boil").shows("return 2");
}

fn new_folders_are_seen_and_then_watched(repo: &Repo) {
    repo.write("p/q/r/pot.py", "def boil(): return 1\n").run("read boil").shows("return 1");
    repo.write("p/q/r/pot.py", "def boil(): return 2\n").run("read boil").shows("return 2");
    repo.remove("p").write("p/q/r/pot.py", "def boil(): return 3\n").run("read boil").shows("return 3");
    repo.write("p/q/r/notes.txt", "simmer\n").run("grep simmer").shows("p/q/r/notes.txt:1:");
}

fn a_renamed_folder_is_seen_and_then_watched(repo: &Repo) {
    repo.write("p/q/pot.py", "def boil(): return 1\n").run("read boil").succeeds();
    let parsed = counter(repo, "files_parsed");

    repo.rename("p", "s").run("resource list boil").shows("s/q/pot.boil").omits("p/q/pot");
    assert_eq!(counter(repo, "files_parsed"), parsed, "facts are found by content");
    repo.write("s/q/pot.py", "def boil(): return 2\n").run("read boil").shows("return 2");

    repo.rename("s", "../away").run("read boil").exits(1);
    repo.rename("../away", "p")
        .write("p/q/pot.py", "def boil(): return 3\n")
        .run("read boil")
        .shows("return 3");
}

fn a_save_by_rename_is_seen(repo: &Repo) {
    for round in 2..5 {
        repo.write("pan.py~", format!("def fry(): return {round}\n")).rename("pan.py~", "pan.py");
        repo.run("read fry").shows(&format!("return {round}"));
    }
    repo.run("grep fry").omits("pan.py~");
}

fn a_branch_switch_is_seen(repo: &Repo) {
    let git = |line: &str| {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
        Run::of(repo.program("git").args(identity).args(line.split(' '))).succeeds();
    };
    ["init -q -b first", "add .", "commit -qm first", "switch -qc second"].into_iter().for_each(git);
    repo.remove("pan.py").write("shelf/pan.py", "def fry(): return 2\n");
    ["add .", "commit -qm second"].into_iter().for_each(git);

    for _ in 0..2 {
        git("switch -q first");
        repo.run("read fry").shows("return 1").omits("shelf");
        git("switch -q second");
        repo.run("read fry").shows("return 2");
    }
    repo.write("shelf/pan.py", "def fry(): return 3\n").run("read fry").shows("return 3");
}

fn ignore_rules_take_effect_at_once(repo: &Repo) {
    repo.write("gen/deep/pot.py", "def boil(): return 1\n").run("read boil").succeeds();
    for rules in [".gitignore", "gen/.gitignore", ".git/info/exclude"] {
        repo.write(rules, "deep/\n");
        repo.run("resource list boil").shows("No resources");
        repo.run("grep boil").exits(1);
        repo.run("grep boil gen/deep").shows("gen/deep/pot.py:1:");

        repo.write(rules, "").run("read boil").succeeds();
        repo.write("gen/deep/pot.py", format!("def boil(): return '{rules}'\n"))
            .run("read boil")
            .shows(rules);
    }
}

fn a_build_folder_leaves_the_index_when_its_manifest_appears(repo: &Repo) {
    repo.write("target/pot.py", "def boil(): pass\n").run("resource list boil").shows("target/pot.boil");
    repo.write("Cargo.toml", "").run("resource list boil").shows("No resources");
    repo.run("grep boil").shows("target/pot.py:1:");
    repo.remove("Cargo.toml").run("resource list boil").shows("target/pot.boil");
}

fn reading_and_saving_cause_no_work(repo: &Repo) {
    // Until a file is some seconds old each scan reads it again, and its stamp is saved once it settles.
    let age = || fs::metadata(repo.path("pan.py")).unwrap().modified().unwrap().elapsed().unwrap();
    eventually("the file is old", || age().as_secs() >= 3);
    repo.run("scan").succeeds();
    let index = || fs::read(repo.path(".aracne/index.redb")).unwrap();
    let (before, saved) = (status(repo), index());

    Run::of(repo.program("cat").args(["pan.py", ".aracne/config.json"])).shows("def fry");
    repo.run("grep fry").succeeds();
    let after = status(repo);
    repo.run("daemon stop").succeeds();

    for name in ["files_parsed", "files_resolved", "snapshots_written"] {
        assert!(before[name].as_u64() > Some(0) && before[name] == after[name], "{name}: {before} {after}");
    }
    assert!(index() == saved, "stopping would have written any pending snapshot");
}

fn a_write_is_read_back_at_once_hundreds_of_times(repo: &Repo) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut path = "pan.py".to_owned();
    for round in 0..250 {
        let text = format!("{}def fry(): return {round:03}\n", "# Hot.\n".repeat(random.usize(..3)));
        match random.u8(..5) {
            0 => repo.write("draft", text).rename("draft", &path),
            1 => repo.remove(&path).write(&path, text),
            2 => {
                let old = std::mem::replace(&mut path, format!("{round}/inner/pan.py"));
                repo.rename(old, &path).write(&path, text)
            }
            _ => repo.write(&path, text),
        };
        let question = if random.bool() { "read fry" } else { "grep return" };
        repo.run(question).shows(&format!("return {round:03}")).shows(&path);
    }
}

/// One reader's barrier takes the events; the others must wait for its view, not take the old one.
fn readers_never_see_a_finished_write_undone(repo: &Repo) {
    let (written, done) = (AtomicUsize::new(1), AtomicBool::new(false));
    let padding = "def stir(spoon): return [spoon, spoon]\n".repeat(200);
    let read = || {
        let least = written.load(SeqCst);
        let run = repo.run("read fry");
        let seen =
            run.stdout().split_once("fry(): return ").and_then(|(_, rest)| rest.lines().next()?.parse().ok());
        assert!(seen >= Some(least), "write {least} had finished\n{run}");
    };
    thread::scope(|scope| {
        let readers = [(); 3].map(|()| scope.spawn(|| (0..50).for_each(|_| read())));
        scope.spawn(|| {
            for round in (2..).take_while(|_| !done.load(SeqCst)) {
                repo.write("../draft", format!("def fry(): return {round}\n{padding}"))
                    .rename("../draft", "pan.py");
                written.store(round, SeqCst);
                read();
            }
        });
        let outcomes = readers.map(|reader| reader.join().is_ok());
        done.store(true, SeqCst);
        assert_eq!(outcomes, [true; 3]);
    });
}

#[test]
fn editing_only_a_tsconfig_resolves_its_projects_imports_again() {
    let mapping =
        |folder| format!("// Ours.\n{{\"compilerOptions\": {{\"paths\": {{\"~/*\": [\"./{folder}/*\"]}}}}}}");
    let repo = Repo::named("repo");
    for project in ["web", "api"] {
        repo.write(format!("{project}/tsconfig.json"), mapping("src")).write(
            format!("{project}/main.ts"),
            "import { hum } from '~/bee';\nexport function sing() { hum(); }",
        );
        ["src", "lib"]
            .iter()
            .for_each(|it| _ = repo.write(format!("{project}/{it}/bee.ts"), "export function hum() {}"));
    }
    assert!(calls(&repo, "web/main.sing", "web/src/bee.hum"));

    repo.write("web/tsconfig.json", mapping("lib"));
    assert!(
        calls(&repo, "web/main.sing", "web/lib/bee.hum") && !calls(&repo, "web/main.sing", "web/src/bee.hum")
    );
    assert!(calls(&repo, "api/main.sing", "api/src/bee.hum"));
}

#[cfg(target_os = "linux")]
mod degraded {
    use super::*;

    const WATCHERS: [&str; 2] = ["inotify", "notify"];

    #[test]
    fn when_watches_run_out_the_disk_is_asked_and_ignored_folders_take_none() {
        for watcher in WATCHERS {
            let repo = Repo::with([(".gitignore", "cache/\n")]);
            repo.configure(&format!(r#"{{"daemon": {{"watcher": "{watcher}", "max_watches": 10}}}}"#));
            (0..20).for_each(|number| _ = repo.write(format!("cache/{number}/junk"), ""));
            assert!(status(&repo)["degraded"].is_null());

            (0..20).for_each(|number| _ = repo.write(format!("{number}/pot.py"), "def boil(): return 1\n"));
            repo.run("status").shows("degraded").shows("watches ran out");
            assert_eq!(counter(&repo, "watches"), 0);

            for number in 0..20 {
                repo.write(format!("{number}/pot.py"), "def boil(): return 2\n");
                repo.run(&format!("read {number}/pot.boil")).shows("return 2");
            }
        }
    }

    #[test]
    fn when_the_kernel_itself_refuses_a_watch_the_disk_is_asked() {
        for watcher in WATCHERS {
            let repo =
                Repo::with((0..8).map(|number| (format!("{number}/pot.py"), "def boil(): return 1\n")));
            // strace counts for each thread.
            repo.configure(&format!(r#"{{"scan": {{"workers": 1}}, "daemon": {{"watcher": "{watcher}"}}}}"#));
            let mut strace = repo.program("strace");
            strace.args(["-f", "-o", "/dev/null", "-e", "inject=inotify_add_watch:error=ENOSPC:when=6+"]);
            let mut daemon = strace.arg(crate::harness::ARACD).spawn().unwrap();
            eventually("the daemon listens", || repo.daemon_pid().is_some());

            repo.run("status").shows("degraded").shows("watches ran out");
            repo.write("5/pot.py", "def boil(): return 2\n").run("read 5/pot.boil").shows("return 2");
            repo.run("daemon stop").succeeds();
            daemon.wait().unwrap();
        }
    }

    #[test]
    fn when_the_queue_overflows_the_disk_is_asked() {
        let capacity = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap();
        for watcher in WATCHERS {
            let repo = kitchen(watcher);
            let pid = repo.daemon_pid().unwrap();
            let signal = |name| {
                _ = Run::of(repo.program("sh").args(["-c", &format!("kill -{name} {pid}")])).succeeds()
            };
            // By turns, because the kernel merges an event with an equal one before it.
            let mut logs = ["a.log", "b.log"].map(|name| File::create(repo.path(name)).unwrap());

            signal("STOP");
            for _ in 0..capacity.trim().parse().unwrap() {
                logs.iter_mut().for_each(|log| log.write_all(b".").unwrap());
            }
            repo.write("pan.py", "def fry(): return 2\n").write("new/pot.py", "def boil(): return 1\n");
            signal("CONT");

            repo.run("read fry boil").shows("return 2").shows("def boil");
            repo.run("status").shows("degraded").shows("overflowed");
            repo.write("new/pot.py", "def boil(): return 3\n").run("read boil").shows("return 3");
            assert_eq!(status(&repo)["watcher"], watcher);
        }
    }

    /// A link made from outside to a file already indexed is the one write that no watch of ours hears.
    #[test]
    fn check_updates_lists_and_mends_what_no_event_told() {
        let repo = kitchen("inotify");
        fs::hard_link(repo.path("pan.py"), repo.beside("outside.py")).unwrap();
        repo.write("../outside.py", "def fry(): return 2\n");

        repo.run("check-updates").exits(1).shows("~ pan.py");
        repo.run("check-updates").succeeds();
        repo.write("../outside.py", "def fry(): return 3\n").run("read fry").shows("return 3");
    }
}
