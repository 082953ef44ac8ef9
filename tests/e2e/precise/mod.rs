//! `scan --scip` and `scan --precise`, with real indexes of `projects/`; `remake-indexes` makes those.
//!
//! In each project `cook` calls `Pan.fry` after an emoji, and `stir` calls `Wok.fry` after a byte order mark.
//! Only a compiler can tell which.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, iter};

use serde_json::Value;

use crate::harness::{Repo, Run};

fn projects() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/e2e/precise/projects")
}

fn copy(repo: &Repo, from: &Path, to: &Path) {
    for path in fs::read_dir(from).unwrap().map(|entry| entry.unwrap().path()) {
        match fs::read(&path) {
            Ok(bytes) => _ = repo.write(to.join(path.file_stem().unwrap()), bytes),
            Err(_) => copy(repo, &path, &to.join(path.file_name().unwrap())),
        }
    }
}

/// A project in `folder`, with an `index.scip` that is newer than its files.
fn kitchen(language: &str, folder: &str) -> Repo {
    let repo = Repo::named("repo");
    copy(&repo, &projects().join(language), Path::new(folder));
    repo.write(
        Path::new(folder).join("index.scip"),
        fs::read(projects().join(format!("{language}.scip"))).unwrap(),
    );
    repo
}

fn set_age(repo: &Repo, path: &str, seconds: u64) {
    let file = File::options().write(true).open(repo.path(path)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(seconds)).unwrap();
}

/// The types whose `fry` is surely called from something with this in its ID.
fn fried_by(repo: &Repo, caller: &str) -> Vec<&'static str> {
    let records: Vec<Value> = repo.export().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let is_called = |ty: &&str| {
        let has =
            |edge: &Value, end: &str, text: &str| edge[end].as_str().is_some_and(|id| id.contains(text));
        let mut calls = records.iter().filter(|it| it["kind"] == "calls" && it["confidence"] == "resolved");
        calls.any(|it| has(it, "from", caller) && has(it, "to", ty) && has(it, "to", "fry"))
    };
    ["Pan", "Wok"].into_iter().filter(is_called).collect()
}

#[test]
fn each_indexer_settles_what_only_a_compiler_can() {
    for (language, folder) in [("typescript", "."), ("python", "services/kitchen"), ("rust", ".")] {
        let repo = kitchen(language, folder);
        assert!(fried_by(&repo, "cook").is_empty() && fried_by(&repo, "stir").is_empty(), "{language}");
        let index =
            repo.run_in(folder, "scan --scip index.scip --json").succeeds().json()["indexes"][0].clone();
        assert!(index["state"] == "taken" && index["refused"] == Value::Array(Vec::new()), "{index}");
        assert_eq!([fried_by(&repo, "cook"), fried_by(&repo, "stir")], [["Pan"], ["Wok"]], "{language}");
        assert!(!repo.export().contains("\"possible\""), "{language}");
    }
}

#[test]
fn an_index_that_blurs_a_getter_with_its_setter_or_a_method_with_a_builtin_changes_neither_call() {
    let repo = kitchen("python", ".");
    let called = || {
        let records: Vec<Value> =
            repo.export().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let calls = records.into_iter().filter(|it| it["kind"] == "calls" && it["from"] == "cook.wind");
        calls.map(|it| it["to"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(called(), ["tools.Timer.minutes", "tools.Timer.set"]);
    repo.run("scan --scip index.scip").shows("3 files");
    assert_eq!(called(), ["tools.Timer.minutes", "tools.Timer.set"]);
}

#[test]
fn an_answer_outlives_a_restart_and_edits_elsewhere_but_not_its_own_file() {
    let repo = kitchen("typescript", ".");
    repo.run("scan --scip index.scip").shows("index.scip: 3 files");
    repo.run("daemon stop").succeeds();
    repo.write("tools.ts", format!("export class Pot {{ fry(): void {{}} }}\n{}", repo.read("tools.ts")));
    assert_eq!(fried_by(&repo, "cook"), ["Pan"]);
    Run::of(repo.command("doctor").env("PATH", "")).exits(1).shows("precise files: 2");

    repo.write("cook.ts", repo.read("cook.ts").replace("pan", "wok"));
    assert_eq!([fried_by(&repo, "cook").len(), fried_by(&repo, "stir").len()], [0, 1]);
    repo.run("scan --all").succeeds();
    repo.assert_graph_matches_fresh_scan();
}

#[test]
fn an_answer_gives_way_when_its_target_goes_or_the_types_around_it_change() {
    let repo = kitchen("typescript", ".");
    let tools = repo.read("tools.ts");
    repo.run("scan --scip index.scip").succeeds();

    repo.write("tools.ts", tools.replace("Tools[K]", "Wok"));
    assert_eq!(fried_by(&repo, "cook"), ["Wok"]);

    // The method moves up into a base in another file, where the call still finds it.
    let moved = tools.replacen("Pan {\n  /* 🍳 é */ fry(): void {}\n", "Pan extends Base {\n", 1);
    repo.write("tools.ts", &tools).run("warnings list").succeeds();
    repo.write("base.ts", "export class Base { fry(): void {} }\n");
    repo.write("tools.ts", format!("import {{ Base }} from \"./base\";\n{moved}"));
    assert!(fried_by(&repo, "cook").is_empty());
    repo.run("warnings list").omits("cook");

    repo.write("tools.ts", &tools);
    assert_eq!(fried_by(&repo, "cook"), ["Pan"]);
    repo.rename("tools.ts", "kit.ts");
    repo.assert_graph_matches_fresh_scan();
}

#[test]
fn an_index_is_refused_for_a_file_that_is_newer_or_different() {
    let repo = kitchen("python", ".");
    repo.write("stir.py", format!("\n{}", repo.read("stir.py").trim_start_matches('\u{feff}')));
    for (path, seconds) in [("tools.py", 90), ("stir.py", 90), ("index.scip", 60)] {
        set_age(&repo, path, seconds);
    }
    let run = repo.run("scan --scip index.scip");
    run.shows("index.scip: 1 files").complains("cook.py: refused: the index is older than it");
    run.complains("stir.py: refused: the index was made from another version of it");
    repo.assert_graph_matches_fresh_scan();
}

#[test]
fn a_truncated_index_gives_the_files_before_the_cut_and_any_other_file_gives_nothing() {
    let repo = kitchen("typescript", ".");
    let whole = fs::read(repo.path("index.scip")).unwrap();
    repo.write("cut.scip", &whole[..whole.len() - 20]).write("empty.scip", "");
    for (path, message) in
        [("empty.scip", "not a SCIP"), ("cook.ts", "not a SCIP"), ("none", "cannot be read")]
    {
        repo.run(&format!("scan --scip {path}")).exits(1).complains(message);
    }
    repo.assert_graph_matches_fresh_scan();

    let run = repo.run("scan --scip cut.scip");
    run.exits(1).shows("2 files").complains("stir.ts: refused: the index is truncated");
    assert_eq!([fried_by(&repo, "cook").len(), fried_by(&repo, "stir").len()], [1, 0]);
}

#[test]
#[cfg(unix)]
fn a_missing_or_failing_indexer_leaves_our_own_edges() {
    use std::os::unix::fs::PermissionsExt;

    let repo = kitchen("python", ".");
    let run = |line: &str| Run::of(repo.command(line).env("PATH", repo.beside("bin")));
    run("doctor").exits(1).shows("scip-python is missing").shows("npm install -g @sourcegraph/scip-python");
    run("scan --precise").exits(1).complains("scip-python is not installed");

    repo.write("../bin/scip-python", "#!/bin/sh\necho ran >ran\necho out of memory >&2\nexit 3\n");
    fs::set_permissions(repo.beside("bin/scip-python"), fs::Permissions::from_mode(0o755)).unwrap();
    run("doctor").exits(1).shows("scip-python is installed");
    assert!(run("scan").code() == Some(0) && !repo.path("ran").exists());
    run("scan --precise").exits(1).complains("exit code 3").complains("out of memory");
    repo.assert_graph_matches_fresh_scan();
}

#[test]
#[cfg(unix)]
fn the_real_scip_typescript_runs_from_the_callers_path() {
    let repo = kitchen("typescript", "web");
    repo.remove("web/index.scip").run("scan").succeeds();
    let installed = Path::new(env!("CARGO_BIN_EXE_arac")).ancestors().nth(2).unwrap().join("precise/bin");
    let path = env::var_os("PATH").unwrap();
    let path = env::join_paths(iter::once(installed).chain(env::split_paths(&path))).unwrap();
    Run::of(repo.command("scan --precise").env("PATH", path))
        .succeeds()
        .shows("scip-typescript in web: 3 files");
    assert_eq!([fried_by(&repo, "cook"), fried_by(&repo, "stir")], [["Pan"], ["Wok"]]);
    assert!(!repo.path("web/index.scip").exists());
}
