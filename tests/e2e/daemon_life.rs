//! Starting, finding, replacing and stopping the daemon.
#![cfg(unix)]

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::thread;

use crate::harness::{ARAC, ARACD, Repo, Run, copy_tree, eventually};

fn kitchen() -> Repo {
    Repo::with([("pan.py", "def fry(): pass\n")])
}

fn warm_kitchen() -> Repo {
    let repo = kitchen();
    repo.run("read fry").shows("def fry");
    repo
}

fn socket(repo: &Repo) -> PathBuf {
    repo.run("daemon status --json").json()["socket"].as_str().unwrap().into()
}

fn starts(repo: &Repo) -> usize {
    repo.run("daemon logs").stdout().matches(" serves ").count()
}

/// Watches the lock itself, since a question would count as activity.
fn await_exit(lock: &File) {
    eventually("the daemon exits", || lock.try_lock_shared().is_ok());
    lock.unlock().unwrap();
}

fn lock_of(repo: &Repo) -> File {
    File::open(repo.path(".aracne/daemon.lock")).unwrap()
}

fn signal_daemon(repo: &Repo, signal: &str) {
    let script = format!("kill -{signal} {}", repo.daemon_pid().unwrap());
    Run::of(repo.program("sh").args(["-c", &script])).succeeds();
    await_exit(&lock_of(repo));
}

#[test]
fn start_status_stop_and_logs() {
    let repo = kitchen();
    repo.run("daemon status").shows("not running");
    repo.run("daemon stop").shows("not running");
    assert!(!repo.path(".aracne").exists());

    let pid = repo.run("daemon start --json").json()["pid"].as_u64().unwrap();
    repo.run("daemon start").shows(&format!(" {pid}\n"));
    let socket = socket(&repo);
    assert_eq!(fs::metadata(socket.parent().unwrap()).unwrap().permissions().mode() & 0o777, 0o700);
    repo.run("read fry").shows("def fry");

    repo.run("daemon stop").shows("stopped");
    assert!(
        lock_of(&repo).try_lock().is_ok() && !socket.exists() && repo.path(".aracne/index.redb").exists()
    );
    repo.run("daemon logs -n 1").shows("asked to stop").omits("serves");
}

#[test]
fn eight_clients_at_once_start_one_daemon() {
    let repo = kitchen();
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| _ = repo.run("read fry").shows("def fry"));
        }
    });
    assert_eq!(starts(&repo), 1);
}

#[test]
fn questions_are_answered_while_the_daemon_is_stopped_under_them() {
    let repo = warm_kitchen();
    thread::scope(|scope| {
        let asker = scope.spawn(|| (0..40).for_each(|_| _ = repo.run("read fry").shows("def fry")));
        for _ in 0..3 {
            eventually("a daemon runs", || {
                asker.is_finished() || repo.run("daemon stop").stdout().contains("stopped")
            });
        }
    });
}

#[test]
fn a_dead_socket_and_a_reused_pid_give_a_new_daemon_and_no_signal() {
    let repo = warm_kitchen();
    let (dead_socket, dead_pid) = (socket(&repo), repo.daemon_pid().unwrap());
    signal_daemon(&repo, "KILL");
    assert!(dead_socket.exists());
    let mut bystander = repo.program("cat").stdin(Stdio::piped()).spawn().unwrap();
    let record = repo
        .read(".aracne/daemon.lock")
        .replace(&format!("pid {dead_pid}"), &format!("pid {}", bystander.id()));
    repo.write(".aracne/daemon.lock", record);

    repo.run("daemon stop").shows("not running");
    repo.run("read fry").shows("def fry");

    assert_eq!(starts(&repo), 2);
    assert!(bystander.wait().unwrap().success());
}

/// Installs copies of the binaries in which the version reads as zeros, and returns their `arac`.
pub fn install_old_release(repo: &Repo) -> PathBuf {
    let current = concat!("aracne/", env!("CARGO_PKG_VERSION"));
    let old =
        format!("{:a<1$}", if current.len() > 12 { "aracne/0.0.0+" } else { "aracne/0.0.0" }, current.len());
    fs::create_dir(repo.beside("old")).unwrap();
    for program in [ARAC, ARACD] {
        let mut bytes = fs::read(program).unwrap();
        for start in memchr::memmem::find_iter(&bytes, current).collect::<Vec<_>>() {
            bytes[start..][..old.len()].copy_from_slice(old.as_bytes());
        }
        // Another process writes the program: a file that this one has open for writing cannot be run.
        fs::write(repo.beside("patched"), bytes).unwrap();
        let target = repo.beside("old").join(Path::new(program).file_name().unwrap());
        Run::of(repo.program("install").arg(repo.beside("patched")).arg(target)).succeeds();
    }
    repo.beside("old/arac")
}

#[test]
fn old_and_new_clients_by_turns_replace_the_daemon_once() {
    let repo = kitchen();
    let old = install_old_release(&repo);
    let ask_old = || _ = Run::of(repo.program(&old).args(["read", "fry"])).shows("def fry");
    ask_old();
    repo.run("daemon status").shows("version: 0.0.0");

    for _ in 0..3 {
        repo.run("read fry").shows("def fry");
        ask_old();
    }

    repo.run("daemon status").shows(concat!("version: ", env!("CARGO_PKG_VERSION")));
    repo.run("daemon logs").shows("a newer client called");
    assert_eq!(starts(&repo), 2);
}

#[test]
fn a_daemon_whose_program_was_reinstalled_makes_way() {
    let repo = kitchen();
    let old = install_old_release(&repo);
    Run::of(repo.program(&old).args(["read", "fry"])).shows("def fry");

    Run::of(repo.program("install").arg(ARACD).arg(repo.beside("old/aracd"))).succeeds();

    await_exit(&lock_of(&repo));
    let log = repo.run("daemon logs -n 1 --json").json();
    assert!(log["lines"][0].as_str().unwrap().ends_with("aracd was replaced on disk"), "{log}");
}

#[test]
fn a_long_root_a_symlink_and_a_subfolder_share_one_daemon() {
    let repo = Repo::named(&"a long name ".repeat(17));
    repo.write("shelf/pan.py", "def fry(): pass\n");
    let link = repo.beside("link");
    symlink(repo.root(), &link).unwrap();

    repo.run_in(link.join("shelf"), "read fry").shows("def fry");
    repo.run_in("../home", "read fry --root ../link/").shows("def fry");
    repo.run_in("shelf", "scan").shows("-1 files");

    assert_eq!(starts(&repo), 1);
    assert!(!repo.path("shelf/.aracne").exists());
}

#[test]
fn a_host_that_drops_the_environment_finds_the_same_daemon() {
    let repo = warm_kitchen();
    let status = Run::of(repo.command("status --json").env_clear()).json();
    assert_eq!(status["pid"].as_u64(), repo.daemon_pid());
}

#[test]
fn a_socket_is_never_put_in_a_folder_that_others_can_write() {
    let repo = kitchen();
    let open = repo.beside("run/aracne");
    fs::create_dir(&open).unwrap();
    fs::set_permissions(&open, fs::Permissions::from_mode(0o777)).unwrap();

    repo.run("read fry").shows("def fry");

    assert!(!socket(&repo).starts_with(open));
}

#[test]
fn links_in_place_of_our_files_are_not_followed() {
    for name in ["daemon.lock", "daemon.log", "startup.lock", ".gitignore"] {
        let repo = kitchen();
        repo.configure("{}").write("../diary", "mine\n");
        symlink(repo.beside("diary"), repo.path(".aracne").join(name)).unwrap();

        repo.run("read fry").shows("def fry");

        assert_eq!(repo.read("../diary"), "mine\n", "{name}");
    }
}

#[test]
fn a_nested_worktree_is_a_root_of_its_own() {
    let repo = kitchen();
    repo.write("tree/.git", "gitdir: ../.git/worktrees/tree\n").write("tree/pan.py", "def fry(): return 2\n");

    repo.run("resource list fry").prints("Found 1 resources.\npan.fry\n");
    repo.run("read fry").shows("pass").omits("return 2");
    repo.run_in("tree", "read fry").shows("return 2").omits("pass");

    repo.run_in("tree", "daemon stop").shows("stopped");
    assert!(repo.daemon_pid().is_some());
}

#[test]
fn a_project_copied_with_its_index_gets_its_own_daemon() {
    let repo = kitchen();
    repo.run("scan").succeeds();
    copy_tree(repo.root(), &repo.beside("copy"), &|_| true);
    repo.write("../copy/pan.py", "def fry(): return 2\n");

    repo.run_in("../copy", "daemon stop").shows("not running");
    repo.run_in("../copy", "read fry").shows("return 2");
    repo.run("read fry").shows("pass");

    repo.run_in("../copy", "daemon stop").shows("stopped");
    assert_eq!(starts(&repo), 1);
}

#[test]
fn a_moved_project_is_served_under_its_new_root() {
    let repo = warm_kitchen();
    fs::rename(repo.root(), repo.beside("moved")).unwrap();
    fs::write(repo.beside("moved/pan.py"), "def fry(): return 2\n").unwrap();

    repo.run_in(repo.beside("moved"), "read fry").shows("return 2");

    repo.run_in(repo.beside("moved"), "daemon stop").shows("stopped");
    assert!(!repo.root().exists());
}

#[test]
fn a_root_made_anew_is_not_answered_from_the_old_one() {
    let repo = kitchen();
    repo.run("scan").succeeds();
    let (old_lock, old_socket) = (lock_of(&repo), socket(&repo));
    fs::rename(repo.root(), repo.beside("trash")).unwrap();
    repo.write(".git/HEAD", "").write("pan.py", "def fry(): return 2\n");

    repo.run("read fry").shows("return 2");

    await_exit(&old_lock);
    assert!(old_socket.exists(), "the old daemon must leave its successor's socket");
}

/// Runs `line` under strace, which fails every `connect` of it and its children with `errno`.
#[cfg(target_os = "linux")]
fn run_sandboxed(repo: &Repo, errno: &str, line: &str) -> Run {
    let mut strace = repo.program("strace");
    strace.args([
        "-f",
        "-o",
        "/dev/null",
        "-e",
        "trace=connect",
        "-e",
        &format!("inject=connect:error={errno}"),
    ]);
    Run::of(strace.arg(ARAC).args(line.split(' ')))
}

#[test]
#[cfg(target_os = "linux")]
fn a_sandbox_that_forbids_or_hides_the_socket_still_gets_right_answers() {
    let repo = warm_kitchen();
    let (pid, socket) = (repo.daemon_pid(), socket(&repo));
    for errno in ["EPERM", "ENOENT"] {
        repo.write("pan.py", format!("def fry(): return '{errno}'\n"));

        run_sandboxed(&repo, errno, "read fry").shows(errno).is_quiet();

        repo.run("read fry").shows(errno);
    }
    assert!(fs::metadata(socket).unwrap().file_type().is_socket());
    assert_eq!(repo.daemon_pid(), pid);
}

#[test]
fn where_no_daemon_can_start_a_child_answers_and_start_says_why() {
    let repo = kitchen();
    repo.write(".aracne", "a file in the way\n");

    repo.run("read fry").shows("def fry");
    repo.run("daemon start").exits(1).complains("cannot write to");

    assert_eq!(repo.read(".aracne"), "a file in the way\n");
}

#[test]
fn no_daemon_leaves_an_index_and_nothing_running() {
    let repo = kitchen();
    repo.run("read fry --no-daemon").shows("def fry");
    repo.write("pan.py", "def fry(): return 2\n");
    repo.run("--no-daemon read fry").shows("return 2").is_quiet();
    repo.run("export --no-daemon").shows("pan.fry");

    assert!(repo.path(".aracne/index.redb").exists());
    assert_eq!((repo.daemon_pid(), fs::read_dir(repo.beside("run")).unwrap().count()), (None, 0));
}

#[test]
fn an_idle_daemon_exits() {
    let repo = kitchen();
    repo.configure(r#"{"daemon": {"idle_minutes": 0.001}}"#).run("read fry").succeeds();
    await_exit(&lock_of(&repo));
    repo.run("daemon logs").shows("stopping: idle");
}

#[test]
fn a_daemon_whose_root_is_deleted_exits_and_does_not_bring_it_back() {
    let repo = kitchen();
    repo.run("scan").succeeds();
    let (lock, socket) = (lock_of(&repo), socket(&repo));
    repo.remove("");
    await_exit(&lock);
    assert!(!repo.root().exists() && !socket.exists());
}

#[test]
fn a_daemon_whose_socket_was_cleaned_away_makes_room() {
    let repo = warm_kitchen();
    fs::remove_file(socket(&repo)).unwrap();
    repo.run("read fry").shows("def fry");
    eventually("a new daemon starts", || repo.run("daemon start").code() == Some(0));
    repo.run("daemon logs").shows("the socket was removed");
}

#[test]
fn the_daemon_holds_none_of_its_starters_pipes() {
    let repo = kitchen();
    // Collecting the output would never end if the daemon kept descriptor 3.
    Run::of(repo.program("sh").args(["-c", "\"$0\" read fry 3>&1", ARAC])).shows("def fry");
    assert!(repo.daemon_pid().is_some());
}

#[test]
fn scanner_run_is_the_daemon_in_the_foreground() {
    let repo = warm_kitchen();
    let mut scanner = repo.command("scanner run").stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(scanner.stderr.take().unwrap()).lines();
    assert!(log.next().unwrap().unwrap().contains("serves"));

    repo.write("pan.py", "def fry(): return 2\n").run("read fry").shows("return 2");
    assert_eq!(repo.daemon_pid(), Some(scanner.id().into()));

    signal_daemon(&repo, "TERM");
    assert!(scanner.wait().unwrap().success());
}

#[test]
fn stop_waits_for_the_lock_even_while_the_record_is_blank() {
    let repo = Repo::with([("pan.py", "def fry(): pass\n")]);
    for _ in 0..10 {
        repo.run("read fry").exits(0);
        let mut stop = repo.command("daemon stop").stdout(std::process::Stdio::null()).spawn().unwrap();
        let record = std::fs::File::options().write(true).open(repo.path(".aracne/daemon.lock")).unwrap();
        let is_withdrawn = || repo.read(".aracne/daemon.lock").contains("socket \n");
        while !is_withdrawn() && stop.try_wait().unwrap().is_none() {}
        record.set_len(0).unwrap();
        assert!(stop.wait().unwrap().success());
        assert!(record.try_lock().is_ok(), "the daemon still runs");
        repo.remove(".aracne/index.redb");
    }
}
