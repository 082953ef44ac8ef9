//! What is indexed, how little is redone, and what survives a restart.

use std::fs;

use crate::freshness::{counter, rewrite_unnoticeably, status};
use crate::harness::{Repo, eventually};

const INDEX: &str = ".aracne/index.redb";

fn kitchen() -> Repo {
    let repo = Repo::with([
        ("pan.py", "def fry(): return 1\n"),
        ("cook.py", "from pan import fry\ndef cook(): fry()\n"),
        ("pot.py", "def boil(): pass\n"),
    ]);
    repo.run("scan").shows("-3 files");
    repo
}

fn stop(repo: &Repo) -> &Repo {
    repo.run("daemon stop").shows("stopped");
    repo
}

fn work(repo: &Repo) -> (u64, u64) {
    (counter(repo, "files_parsed"), counter(repo, "files_resolved"))
}

/// Replaces a file in one step, so that the daemon cannot also index it half written.
fn save(repo: &Repo, path: &str, text: &str) {
    repo.write("../draft", text).rename("../draft", path);
}

#[test]
fn an_edit_inside_a_body_redoes_that_file_alone() {
    let repo = kitchen();
    save(&repo, "pan.py", "# Hot.\ndef fry(): return 2\n");
    assert_eq!(work(&repo), (4, 4));

    save(&repo, "pan.py", "# Hot.\ndef fry(): return 2\n");
    assert_eq!(work(&repo), (4, 4), "the same bytes are not parsed again");

    save(&repo, "pan.py", "def sear(): return 2\n");
    assert_eq!(work(&repo), (5, 6), "the importer is resolved again, and not parsed");
}

#[test]
fn a_restart_parses_only_what_changed() {
    let repo = kitchen();
    let graph = repo.export();
    assert_eq!(stop(&repo).export(), graph);
    assert_eq!(work(&repo), (0, 0));
    repo.run("read cook").shows("def cook(): fry()");

    stop(&repo).write("pan.py", "def sear(): pass\n").remove("pot.py").write("wok.py", "def toss(): pass\n");
    repo.run("check-updates").exits(1).shows("~ pan.py").shows("- pot.py").shows("+ wok.py").omits("cook.py");
    assert_eq!(counter(&repo, "files_parsed"), 2);
    repo.assert_graph_matches_fresh_scan();

    stop(&repo).assert_graph_matches_fresh_scan();
    assert_eq!(work(&repo), (0, 0));
}

#[test]
fn a_restart_sees_new_bytes_of_the_same_size_and_time() {
    let repo = kitchen();
    rewrite_unnoticeably(stop(&repo), 2);
    repo.run("read fry").shows("return 2");

    // Again, now that the stored stamp is old enough to be trusted.
    let written = std::time::Instant::now();
    eventually("the file is old", || written.elapsed().as_secs() >= 3);
    repo.run("scan").succeeds();
    stop(&repo).run("read cook").shows("def cook");
    rewrite_unnoticeably(stop(&repo), 3);
    repo.run("read fry").shows("return 3");
}

#[test]
#[cfg(target_os = "linux")]
fn text_loaded_after_a_restart_is_checked_against_its_facts() {
    let repo = kitchen();
    let written = std::time::Instant::now();
    eventually("the files are old", || written.elapsed().as_secs() >= 3);
    repo.run("scan").succeeds();
    stop(&repo).run("node count").succeeds();

    // No event tells of this write.
    fs::hard_link(repo.path("pan.py"), repo.beside("outside.py")).unwrap();
    repo.write("../outside.py", "\ndef fry():return 2\n");

    repo.run("read fry").shows("def fry():return 2");
}

#[test]
fn a_missing_or_damaged_index_is_rebuilt_without_a_word() {
    let repo = kitchen();
    let graph = repo.export();
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes.clear(),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.fill(b'x'),
        |bytes| bytes[4096..].iter_mut().step_by(7).for_each(|byte| *byte ^= 1),
    ];
    for damage in damages {
        let mut bytes = fs::read(stop(&repo).path(INDEX)).unwrap();
        damage(&mut bytes);
        repo.write(INDEX, bytes).run("read fry").shows("def fry").is_quiet();
        assert_eq!((repo.export(), counter(&repo, "files_parsed")), (graph.clone(), 3));
        assert_eq!(work(stop(&repo)), (0, 0), "the index was written anew");
    }
    assert_eq!(stop(&repo).remove(INDEX).export(), graph);
}

#[test]
fn an_index_deleted_or_replaced_under_the_daemon_is_written_whole() {
    let repo = kitchen();
    repo.remove(INDEX).write("pot.py", "def simmer(): pass\n").run("read simmer").succeeds();
    assert_eq!(work(stop(&repo)), (0, 0));

    repo.write("wok.py", "from pot import simmer\ndef toss(): simmer()\n")
        .run("scan --hard --no-daemon")
        .succeeds();
    repo.write("pan.py", "def sear(): pass\n").run("read sear").succeeds();
    assert_eq!(work(stop(&repo)), (0, 0));
    repo.assert_graph_matches_fresh_scan();
}

#[test]
fn an_index_that_cannot_be_written_costs_no_answer() {
    let repo = kitchen();
    // Permissions would not stop a test run by the superuser.
    stop(&repo).remove(INDEX).write(format!("{INDEX}/in the way"), "");

    repo.run("scan").shows("-3 files");
    repo.write("pan.py", "def fry(): return 2\n").run("read fry").shows("return 2");
    eventually("status gives the cause", || status(&repo)["store_error"].is_string());
}

#[test]
fn scans_of_every_file_parse_every_file() {
    let repo = kitchen();
    let graph = repo.export();
    for (line, parsed) in [("scan", 3), ("scan --all", 6), ("scan --hard --workers 1", 9)] {
        repo.run(line).succeeds();
        assert_eq!((repo.export(), counter(&repo, "files_parsed")), (graph.clone(), parsed));
    }
    assert_eq!(stop(&repo).export(), graph);
}

#[test]
fn foreign_code_is_searched_but_not_indexed() {
    let indexed = ["tests/test_pan.py", "build/pan.py", "gen/keep/pan.py"];
    let searched = [".github/pan.py", "a/node_modules/pan.py", "vendor/pan.py", "gen/pan.py", "old/pan.py"];
    let repo = Repo::with(indexed.iter().chain(&searched).map(|path| (path, "def fry(): pass\n")));
    let paths = r#"[{"path": "gen", "hidden": true}, {"path": "gen/keep", "hidden": false}]"#;
    repo.configure(&format!(r#"{{"scan": {{"ignore": ["old/"]}}, "paths": {paths}}}"#));

    repo.run("resource list -k file")
        .prints("Found 3 resources.\nbuild/pan.py\ngen/keep/pan.py\ntests/test_pan.py\n");
    let found = repo.run("grep fry --output-mode files_with_matches");
    indexed.iter().chain(&searched).for_each(|path| _ = found.shows(path));
}

#[test]
fn a_file_is_indexed_only_while_it_is_under_the_size_limit() {
    let repo = kitchen();
    repo.configure(r#"{"read": {"max_file_size": 50}}"#);
    repo.write("pan.py", format!("def fry(): return '{}'\n", "x".repeat(50)));
    repo.run("status").shows("pan.py").shows("read.max_file_size");
    repo.run("resource list fry").shows("No resources");

    stop(&repo).assert_graph_matches_fresh_scan();
    assert_eq!(work(&repo), (0, 0), "a skip is stored like any file");

    repo.configure("{}").run("read fry").shows("xxx");
    repo.run("status").omits("pan.py");
}

#[test]
#[cfg(target_os = "linux")]
fn hostile_files_cost_only_themselves() {
    use std::os::unix::ffi::OsStrExt;

    let repo = kitchen();
    repo.write("deep.js", format!("let x = {}{};\n", "[".repeat(50_000), "]".repeat(50_000)));
    repo.write("line.js", format!("{}function last() {{}}", "a.b(1,2);\t".repeat(40_000)));
    repo.write("broken.py", "def (((\n")
        .write("mac.py", "# old\rdef stir(): pass\r")
        .write(std::ffi::OsStr::from_bytes(b"caf\xe9.py"), "def sip(): pass\n");
    crate::harness::Run::of(repo.program("mkfifo").arg("x.py")).succeeds();
    std::os::unix::fs::symlink("loop", repo.path("loop")).unwrap();
    std::os::unix::fs::symlink(repo.write("../secret.py", "def hide(): pass\n").beside(""), repo.path("up"))
        .unwrap();

    for _ in ["cold", "restarted"] {
        repo.run("read fry").shows("def fry");
        repo.run("grep hide").exits(1);
        let skipped = status(&repo)["skipped"].clone();
        let reason = |path: &str| {
            let skip = skipped.as_array().unwrap().iter().find(|skip| skip["path"] == path);
            skip.map_or("", |skip| skip["reason"].as_str().unwrap())
        };
        let causes = [
            ("deep.js", "nest"),
            ("x.py", "regular"),
            ("loop", "link"),
            ("mac.py", "CR alone"),
            ("caf\u{fffd}.py", "UTF-8"),
        ];
        assert!(causes.iter().all(|(path, cause)| reason(path).contains(cause)), "{skipped}");
        assert!(repo.export().contains("line.last") == reason("line.js").is_empty(), "{skipped}");
        repo.run("check-updates").succeeds();
        stop(&repo);
    }
    repo.run("check-updates").succeeds();
    assert_eq!(work(&repo), (0, 0));
}

#[test]
#[cfg(target_os = "linux")]
fn memory_and_the_store_level_off_under_endless_new_names() {
    use std::io::Write;

    let repo = kitchen();
    let pid = repo.daemon_pid().unwrap();
    let sizes_after = |rounds: std::ops::Range<usize>| {
        for round in rounds {
            let mut text = Vec::new();
            for name in 0..20 {
                writeln!(text, "def {}{round}_{name}(): fry{round}()", "long_".repeat(40)).unwrap();
            }
            // Of five writes, one is asked for; the daemon indexes as many of the others as it likes.
            repo.write("pan.py", text);
            match round % 100 {
                99 => repo.run("scan").succeeds(),
                step if step % 5 == 0 => repo.run("node count").succeeds(),
                _ => continue,
            };
        }
        let memory = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
        let resident =
            memory.lines().find_map(|line| line.strip_prefix("RssAnon:")?.trim().strip_suffix(" kB"));
        (resident.unwrap().parse::<u64>().unwrap() << 10, fs::metadata(repo.path(INDEX)).unwrap().len())
    };
    let (early, late) = (sizes_after(0..1500), sizes_after(1500..5000));

    // Keeping each indexed version would take 700 times its 5 KB of text, and as much again in facts.
    assert!(late.0 < early.0 + (4 << 20), "memory: {early:?} then {late:?}");
    assert!(late.1 <= early.1 + (64 << 10), "store: {early:?} then {late:?}");
}

#[test]
fn a_second_worktree_parses_only_what_differs_and_inherits_no_history() {
    let repo = Repo::with([
        ("bell.py", "class Bell:\n    def ring(self): pass\n"),
        ("door.py", "from bell import Bell\ndef knock(): Bell().ring(1)\n"),
        ("mat.py", "def wipe(): pass\n"),
    ]);
    let git = |line: &str| {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"];
        crate::harness::Run::of(repo.program("git").args(identity).args(line.split(' '))).exits(0);
    };
    ["init -q", "add -A", "commit -qm start", "worktree add -q ../second"].into_iter().for_each(git);
    repo.write("bell.py", "class Bell:\n    def ring(self, times): pass\n")
        .write("extra.py", "def only_here(): pass\n");
    repo.run("scan").exits(0);

    let second = |line: &str| repo.run_in("../second", line);
    second("read Bell.ring").shows("def ring(self): pass");
    assert_eq!(second("status --json").json()["files_parsed"], 1);
    second("read only_here").exits(1);
    let fresh =
        Repo::with(["bell.py", "door.py", "mat.py"].map(|it| (it, repo.read(format!("../second/{it}")))));
    assert_eq!(second("export --format jsonl").stdout(), fresh.export());
    assert_eq!(second("warnings list").stdout(), fresh.run("warnings list").stdout());

    second("daemon stop").exits(0);
    repo.run("daemon stop").exits(0);
    repo.remove(".aracne");
    assert_eq!(second("status --json").json()["files_parsed"], 0);
    second("daemon stop").exits(0);
}

#[test]
fn a_long_scan_reports_its_progress_only_where_it_is_wanted() {
    let module = |file| (0..100).map(|name| format!("def f{file}_{name}(a): return a\n")).collect::<String>();
    let repo = Repo::with((0..200).map(|file| (format!("m{file}.py"), module(file))));
    // Progress is sampled, so one scan may end unseen.
    eventually("a scan shows its progress", || {
        let run = repo.run("scan --all --progress always");
        let mut lines = run.succeeds().stderr().lines();
        lines.any(|line| line.starts_with("Indexing ") && line.ends_with("/200 files"))
    });
    repo.run("scan --all").succeeds().is_quiet();
}
