//! A full disk, and folders that may not be written.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use serde_json::json;

use super::{EARLIER_WORDS, advance, edits_after, kitchen, kitchen_at, step_of, under, used_kitchen};
use crate::harness::{Repo, Run};

/// A repository whose room can be taken away.
struct Disk {
    repo: Repo,
    /// On a small file system of its own. Where mounting is not allowed, a limit on file size stands in.
    is_mounted: bool,
}

const BALLAST: &str = ".git/ballast";

impl Disk {
    fn new() -> Disk {
        let repo = Repo::named("repo");
        let mount =
            repo.program("mount").args(["-t", "tmpfs", "-o", "size=8m", "tmpfs"]).arg(repo.root()).output();
        kitchen_at(0).iter().for_each(|(path, text)| _ = repo.write(path, text));
        repo.write("pot.py", "def boil(): pass\n").write(BALLAST, "");
        Disk { is_mounted: mount.is_ok_and(|it| it.status.success()), repo }
    }

    /// Starts a daemon if none runs. `None` is all the room that there is.
    fn leave(&self, bytes: Option<u64>) {
        let mut ballast = File::create(self.repo.path(BALLAST)).unwrap();
        if let Some(bytes) = bytes.filter(|_| self.is_mounted) {
            while ballast.write_all(&[0; 1 << 16]).is_ok() {}
            ballast.set_len(ballast.metadata().unwrap().len().saturating_sub(bytes)).unwrap();
        } else if !self.is_mounted {
            Run::of(&mut self.command(None, "daemon start")).succeeds();
            let pid = self.repo.daemon_pid().unwrap();
            Run::of(self.repo.program("prlimit").args([format!("--pid={pid}"), file_size(bytes)])).succeeds();
        }
    }

    /// With its signal ignored, a write past the limit fails as on a full disk.
    fn command(&self, room: Option<u64>, line: &str) -> Command {
        let limit = file_size(room.filter(|_| !self.is_mounted));
        under(&self.repo, &["sh", "-c", r#"trap '' XFSZ; exec prlimit "$@""#, "sh", &limit], line)
    }

    #[track_caller]
    fn refused(&self, run: &Run) {
        run.exits(1).complains(if self.is_mounted { "No space left" } else { "File too large" });
    }
}

fn file_size(bytes: Option<u64>) -> String {
    format!("--fsize={}:", bytes.map_or("unlimited".to_owned(), |bytes| bytes.to_string()))
}

impl Drop for Disk {
    fn drop(&mut self) {
        let _ = self.repo.command("daemon stop").output();
        if self.is_mounted {
            let _ = Command::new("umount").arg("--lazy").arg(self.repo.root()).output();
        }
    }
}

#[test]
fn on_a_filling_disk_a_change_is_made_or_refused_whole_and_questions_are_answered() {
    let disk = Disk::new();
    let (repo, mut step, mut refusals) = (&disk.repo, 0, 0);
    // First with no store yet, and then with one.
    for kibibytes in [0, 8, 40, 4096, 0, 4, 12, 24, 48, 96] {
        disk.leave(Some(kibibytes << 10));
        let edit = advance(repo, step);
        if edit.code() == Some(0) {
            step += 1;
        } else if edit.stderr().contains("will be taken back") {
            disk.leave(None);
            ["daemon stop", "scan"]
                .into_iter()
                .for_each(|line| _ = Run::of(&mut disk.command(None, line)).succeeds());
        } else {
            disk.refused(edit.complains("nothing was written"));
            refusals += 1;
        }
        assert_eq!(step_of(repo), step, "with {kibibytes} KiB free");
        repo.run("read fry").shows(&kitchen_at(step)[0].1);

        let words = format!("Boils at step {step} with {kibibytes} free.");
        let description = repo.run(&format!("update-description boil function {words}"));
        if description.code() == Some(0) {
            disk.leave(None);
            repo.run("resource list boil --json --no-daemon").is_quiet().shows(&words);
        } else {
            disk.refused(&description);
        }
    }
    assert!(step > 0 && refusals > 0, "{step} edits were made, and {refusals} refused");

    disk.leave(None);
    advance(repo, step).succeeds();
    repo.run("daemon stop").succeeds();
    for earlier in (0..=step).rev() {
        repo.run("undo").succeeds().is_quiet();
        assert_eq!(step_of(repo), earlier);
    }
    repo.assert_graph_matches_fresh_scan();
}

#[test]
fn a_first_command_on_a_full_disk_answers_and_leaves_nothing_wrong_behind() {
    let disk = Disk::new();
    let repo = &disk.repo;
    if disk.is_mounted {
        disk.leave(Some(0));
    }
    Run::of(&mut disk.command(Some(0), "read fry")).shows("step 0");
    Run::of(&mut disk.command(Some(0), "scan")).shows("-4 files");

    repo.write(BALLAST, "").run("read fry").shows("step 0");
    assert!(repo.read(".aracne/.gitignore").starts_with("*\n"));
    repo.assert_graph_matches_fresh_scan();
}

#[test]
fn a_full_disk_leaves_the_files_that_we_would_replace_as_they_were() {
    let disk = Disk::new();
    let repo = &disk.repo;
    disk.leave(None);
    repo.write("CLAUDE.md", "# Ours\n")
        .run(&format!("update-description boil function {EARLIER_WORDS}"))
        .succeeds();
    let writers = [
        ("descriptions export", ".aracne/descriptions.jsonl"),
        ("descriptions export --out backup.jsonl", "backup.jsonl"),
        ("metrics --snapshot", ".aracne/baseline.json"),
    ];
    let before = writers.map(|(line, path)| (repo.run(line).succeeds(), repo.read(path)).1);

    repo.run(&format!("update-description serve function {}", "Long. ".repeat(19))).succeeds();
    // An index that cannot be amended is removed, which would make room again.
    repo.run("daemon stop").succeeds();
    repo.remove(".aracne/index.redb");
    disk.leave(Some(0));
    for ((line, path), before) in writers.into_iter().zip(before) {
        disk.refused(&Run::of(&mut disk.command(Some(0), line)));
        assert_eq!(repo.read(path), before);
    }
    disk.refused(&Run::of(&mut disk.command(Some(0), "setup --claude")));
    assert_eq!(repo.read("CLAUDE.md"), "# Ours\n");
}

/// Runs `arac` bound by permissions, as the superuser otherwise is not.
fn as_mortal(repo: &Repo, line: &str, input: &str) -> Run {
    let is_superuser = fs::metadata(repo.root()).unwrap().uid() == 0;
    let dropping = ["setpriv", "--inh-caps=-all", "--bounding-set=-dac_override,-dac_read_search,-fowner"];
    Run::fed(&mut under(repo, if is_superuser { &dropping } else { &["env"] }, line), input.as_bytes())
}

/// Until it is dropped.
struct ReadOnly<'a>(&'a Repo, &'a str);

impl<'a> ReadOnly<'a> {
    fn make(repo: &'a Repo, path: &'a str) -> ReadOnly<'a> {
        Run::of(repo.program("chmod").args(["-R", "a-w", path])).succeeds();
        ReadOnly(repo, path)
    }
}

impl Drop for ReadOnly<'_> {
    fn drop(&mut self) {
        let _ = self.0.program("chmod").args(["-R", "u+w", self.1]).output();
    }
}

#[test]
fn with_our_folder_read_only_questions_are_answered_and_changes_refused() {
    let edits = json!({"edits": edits_after(1)}).to_string();
    for has_daemon in [false, true] {
        let repo = used_kitchen();
        repo.run("daemon stop").succeeds();
        if has_daemon {
            as_mortal(&repo, "scan", "").succeeds();
        }
        let read_only = ReadOnly::make(&repo, ".aracne");

        repo.write("wok.py", "from pot import boil\ndef toss(): boil()\n");
        as_mortal(&repo, "read toss", "").shows(EARLIER_WORDS);
        as_mortal(&repo, "undo --list", "").shows("pan.py");
        for line in ["edit", "undo", "update-description toss function Tosses.", "descriptions export"] {
            as_mortal(&repo, line, &edits).exits(1).complains("Permission denied").complains(".aracne/");
        }
        assert_eq!(step_of(&repo), 1);

        drop(read_only);
        as_mortal(&repo, "edit", &edits).succeeds().is_quiet();
        repo.run("daemon stop").succeeds();
        repo.run("read toss").shows(EARLIER_WORDS).is_quiet();
        repo.assert_graph_matches_fresh_scan();
    }
}

#[test]
fn a_repository_that_is_all_read_only_is_answered_from_memory() {
    let repo = kitchen(0);
    let _read_only = ReadOnly::make(&repo, ".");
    as_mortal(&repo, "read cook.cook", "").shows("step 0");
    as_mortal(&repo, "grep boil", "").shows("pot.py");
    assert!(!repo.path(".aracne").exists());
}

#[test]
fn a_folder_that_cannot_be_written_leaves_every_file_as_it_was() {
    let (repo, edits) = (kitchen(0), json!({"edits": edits_after(0)}).to_string());
    let read_only = ReadOnly::make(&repo, "hall");
    as_mortal(&repo, "edit", &edits)
        .exits(1)
        .complains("nothing was written: hall/serve.py: Permission denied");
    assert_eq!(step_of(&repo), 0);

    drop(read_only);
    as_mortal(&repo, "edit", &edits).succeeds();
}
