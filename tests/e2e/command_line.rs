//! Flags, exit codes and what goes to which stream.

use std::fs;
use std::io::Read;
use std::process::Stdio;

use serde_json::json;

use crate::harness::{Repo, Run};

fn kitchen() -> Repo {
    Repo::with([
        ("pan.py", "class Pan:\n    def fry(self):\n        \"\"\"Cooks in oil.\"\"\"\n"),
        ("shelf/pot.py", "def boil():\n    return '--hot'\n"),
    ])
}

#[test]
fn help_and_version_need_no_repository_and_start_nothing() {
    let repo = kitchen();
    for line in ["", "help", "-h", "--help"] {
        repo.run(line).shows("Usage: arac").shows("check-updates").shows("arac read Cart.add").is_quiet();
    }
    for line in ["help grep", "grep --help", "read -help", "resource list -h", "scan -h"] {
        repo.run(line).shows("Examples:");
    }
    for line in ["version", "-v", "--version"] {
        repo.run(line).prints(concat!("arac ", env!("CARGO_PKG_VERSION"), "\n"));
    }
    assert!(!repo.path(".aracne").exists());
}

#[test]
fn a_misused_command_says_why_on_stderr() {
    let repo = kitchen();
    repo.run("raed fry").exits(1).prints("").complains("'read'").complains("check-updates");
    let cases = [
        ("read", 1, "<ID>"),
        ("read fry --loud", 1, "--loud"),
        ("read fry --kind cake", 1, "cake"),
        ("resource list -k cake", 1, "cake"),
        ("export --format xml", 1, "jsonl"),
        ("read fry --root nowhere", 1, "nowhere"),
        ("update-file ../outside.py", 1, "outside.py"),
        ("scan --loud", 2, "--loud"),
        ("scan --progress sometimes", 2, "never"),
        ("grep", 2, "PATTERN"),
        ("grep fry -A many", 2, "many"),
        ("grep 'fry('", 2, "fry("),
        ("grep fry --root nowhere", 2, "nowhere"),
    ];
    for (line, code, cause) in cases {
        repo.run(line).exits(code).prints("").complains(cause);
    }
}

#[test]
fn exit_codes_say_whether_anything_was_found() {
    let repo = kitchen();
    repo.run("read boil nothing").shows("def boil").shows("nothing");
    repo.run("read nothing").exits(1);
    repo.run("grep boil").shows("shelf/pot.py:1:");
    repo.run("grep nothing").exits(1).prints("");
    repo.run("resource list nothing").prints("No resources found.\n");
}

#[test]
fn flags_go_anywhere_with_one_dash_or_two() {
    let repo = kitchen();
    let expected = repo.run("grep -i --type py --output-mode count BOIL");
    expected.prints("shelf/pot.py:1\n");
    for line in
        ["grep BOIL -type=py -output-mode count -i", "-root . grep -rnic BOIL -t py", "grep -ice BOIL shelf"]
    {
        repo.run(line).prints(expected.stdout());
    }
    for line in ["grep -- --hot", "grep -e --hot"] {
        repo.run(line).shows("return '--hot'");
    }
}

#[test]
fn only_the_first_question_announces_a_scan() {
    let repo = kitchen();
    repo.run("node count").succeeds().complains("no index yet");
    repo.run("node count").succeeds().is_quiet();
    repo.run("daemon stop").succeeds();
    repo.run("node count").succeeds().is_quiet();
}

#[test]
fn paths_start_at_the_working_folder() {
    let repo = kitchen();
    repo.run_in("shelf", "read pot.py ../pan.py").shows("def boil").shows("class Pan");
    repo.run_in("shelf", "grep def").shows("def boil").omits("def fry");
    repo.run_in("shelf", "update-file pot.py").prints("Warning number 0\n");
    repo.remove("shelf").run("update-file shelf/pot.py").succeeds().complains("does not exist");
}

#[test]
fn every_query_speaks_json() {
    let repo = kitchen();
    for line in ["read fry", "grep oil", "resource list fry"] {
        let run = repo.run(&format!("{line} --json"));
        assert!(run.json().to_string().contains("\"pan.Pan.fry\""), "{run}");
    }
    let count: u64 = repo.run("node count").stdout().trim().parse().unwrap();
    assert_eq!(repo.run("--json node count").json(), json!({ "count": count }));
    assert_eq!(repo.run("scan --json").json()["counts"]["functions"], 2);
    let status = repo.run("status --json").json();
    assert_eq!((status["pid"].as_u64(), &status["files"]), (repo.daemon_pid(), &json!(2)));
    let drift = json!({
        "db": repo.path(".aracne/index.redb"), "root": repo.root(),
        "stale": false, "drifted": 0, "added": [], "modified": [], "deleted": [],
    });
    assert_eq!(repo.run("check-updates --json").json(), drift);
}

#[test]
fn colour_is_for_terminals_or_on_request() {
    let repo = kitchen();
    repo.run("grep boil").omits("\x1b");
    repo.run("grep boil --color always").shows("\x1b[");
    repo.run("grep boil --color always --json").omits("\x1b");
}

#[test]
fn scan_reports_its_counts_and_survives_broken_files() {
    let repo = kitchen();
    repo.run("scan -v").shows("+ shelf/pot.py\n").shows(
        "-0 packages\n-2 files\n-2 functions\n-1 structs\n-0 named types\n-0 interfaces\n-0 variables\n\
         -0 dependencies\n-0 errors\n",
    );
    let graph = repo.export();
    for line in ["scan -default", "scan --all --workers 1", "scan -hard -all --debug --progress never"] {
        repo.run(line).shows("-2 functions\n").is_quiet();
        assert_eq!(repo.export(), graph);
    }

    for number in 0..7 {
        repo.write(format!("broken{number}.py"), "def (((\n");
    }
    let run = repo.run("scan");
    run.shows("-7 errors\n").complains("broken4.py").complains("2 more");
    assert!(!run.stderr().contains("broken5.py"), "{run}");
}

#[test]
fn a_folder_that_is_no_repository_is_left_alone_until_it_is_scanned() {
    let repo = kitchen();
    repo.remove(".git");
    repo.run("read boil").exits(1).complains("arac scan");
    assert!(!repo.path(".aracne").exists());

    repo.run("scan").shows("-2 files");
    repo.run_in("shelf", "read fry").shows("def fry");
}

#[test]
fn a_home_folder_under_git_is_not_taken_for_a_project() {
    let repo = kitchen();
    Run::of(repo.command("read boil").current_dir(repo.path("shelf")).env("HOME", repo.root())).exits(1);
    assert!(!repo.path(".aracne").exists());
}

#[test]
fn the_root_can_be_named_from_elsewhere() {
    let repo = kitchen();
    repo.run_in("../home", "read boil --root ../repo").shows("def boil");
    repo.run_in("../home", "read boil --db ../repo/.aracne/topology.db").shows("def boil");
    Run::of(repo.command("read boil").current_dir(repo.beside("home")).env("ARACNE_ROOT", repo.root()))
        .shows("def boil");
    assert_eq!(fs::read_dir(repo.beside("home")).unwrap().count(), 0);
}

#[test]
fn the_index_can_live_outside_the_repository() {
    let repo = kitchen();
    repo.run("scan -output ../cache/topology.db").shows("-2 files");
    repo.run_in("../home", "read boil --db ../cache/topology.db").shows("def boil").is_quiet();
    repo.run("daemon stop --db ../cache").shows("stopped");

    assert!(repo.beside("cache/index.redb").exists());
    assert!(!repo.beside("cache/.gitignore").exists() && !repo.path(".aracne").exists());
}

#[test]
fn git_sees_nothing_of_ours_but_the_config() {
    let repo = kitchen();
    let git = |args: &[&str]| Run::of(repo.program("git").args(args));
    git(&["init", "--quiet"]).succeeds();
    repo.run("scan").succeeds();
    let status = ["status", "--porcelain", "--untracked-files=all"];
    git(&status).prints("?? pan.py\n?? shelf/pot.py\n");

    repo.configure("{}");
    git(&status).prints("?? .aracne/config.json\n?? pan.py\n?? shelf/pot.py\n");
}

#[test]
fn a_large_answer_arrives_whole_and_a_closed_pipe_ends_quietly() {
    let line = format!("needle {}\n", "hay ".repeat(25));
    let repo = Repo::with((0..12).map(|number| (format!("{number}.txt"), line.repeat(4000))));
    let run = repo.run("grep needle --head-limit -1");
    assert_eq!(run.stdout().matches("needle").count(), 48_000);
    assert!(run.stdout().len() > 4 << 20);

    let mut command = repo.command("grep needle --head-limit -1");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
