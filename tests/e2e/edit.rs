//! `arac edit`, `write` and `undo`, as one user at a time meets them.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Repo, Run};

pub fn replacing(path: &str, old: &str, new: &str) -> Value {
    json!({"file_path": path, "old_string": old, "new_string": new})
}

pub fn edit(repo: &Repo, path: &str, old: &str, new: &str) -> Run {
    repo.run_with_input("edit", replacing(path, old, new).to_string())
}

pub fn batch(repo: &Repo, edits: &[Value]) -> Run {
    repo.run_with_input("edit", json!({"edits": edits}).to_string())
}

pub fn write(repo: &Repo, path: &str, content: &str) -> Run {
    repo.run_with_input("write", json!({"file_path": path, "content": content}).to_string())
}

#[test]
fn an_edit_is_read_back_at_once() {
    let repo = Repo::with([("shelf/pan.py", "def fry():\n    return 1\n")]);
    edit(&repo, "shelf/pan.py", "return 1", "return 2").prints("edit succeeded\n");
    repo.run("read fry").shows("return 2");

    let request = replacing("pan.py", "    return 2\n", "    return 3\n").to_string();
    let reply =
        Run::fed(repo.command("edit --json").current_dir(repo.path("shelf")), request.as_bytes()).json();
    assert_eq!((&reply["paths"], &reply["warnings"]), (&json!(["shelf/pan.py"]), &json!([])));

    edit(&repo, "shelf/pan.py", "fry():", "fry(:").succeeds().complains("shelf/pan.py: syntax error");
}

#[test]
fn a_batch_applies_in_order_across_files() {
    let repo = Repo::with([("a.txt", "one one\n"), ("b.txt", "keep drop\n")]);
    let everywhere =
        json!({"file_path": "a.txt", "old_string": "one", "new_string": "two", "replace_all": true});
    batch(&repo, &[everywhere, replacing("./a.txt", "two two", "three"), replacing("b.txt", " drop", "")])
        .prints("3 edits applied across 2 file(s)\n");
    assert_eq!([repo.read("a.txt"), repo.read("b.txt")], ["three\n", "keep\n"]);
}

#[test]
fn a_bad_edit_writes_nothing_and_says_which_and_why() {
    let text = "def total(items):\n    n = 0\n    n = 0\n    return 'aaa'\n";
    let repo = Repo::with([("a.py", text), ("b.py", "x = 1\n"), (".git/config", "x")]);
    fs::write(repo.beside("outside.py"), "x").unwrap();
    let cases = [
        (
            replacing("a.py", "def total(item):", ""),
            "a.py: old_string was not found; the nearest text is:\n1:def total(items):",
        ),
        (replacing("a.py", "n = 0", ""), "a.py: old_string occurs 2 times (line 2, 3)"),
        (replacing("a.py", "aa", ""), "a.py: old_string occurs 2 times"),
        (replacing("a.py", "", "x"), "a.py: old_string is empty"),
        (replacing("c.py", "x", "y"), "c.py: does not exist"),
        (replacing(".", "x", "y"), ".: is a folder"),
        (replacing("../outside.py", "x", "y"), "../outside.py: is outside the repository"),
        (replacing("new/../../outside.py", "x", "y"), "new/../../outside.py: is outside the repository"),
        (replacing("~/a.py", "x", "y"), "~/a.py: `~` is not expanded"),
        (replacing(".git/config", "x", "y"), ".git/config: is inside .git"),
        (replacing(".aracne/state.redb", "x", "y"), ".aracne/state.redb: is one of Aracne's own stores"),
        (json!({"file_path": "a.py", "old_string": "total"}), "a.py: new_string is required"),
    ];
    for (bad, why) in cases {
        batch(&repo, &[replacing("b.py", "1", "2"), bad]).exits(1).complains(&format!("edit 2 of 2: {why}"));
    }
    repo.run_with_input("edit", "{\"file_path\": ").exits(1).complains("stdin is not JSON");
    repo.run_with_input("write", r#"{"file_path": "b.py"}"#).exits(1).complains("content is required");
    for (command, input, key) in [
        ("write", json!({"file_path": "b.py", "content": "y = 2\n", "append": true}), "append"),
        (
            "edit",
            json!({"file_path": "b.py", "old_string": "1", "new_string": "2", "dry_run": true}),
            "dry_run",
        ),
        ("edit", json!({"edits": [replacing("b.py", "1", "2")], "dry_run": true}), "dry_run"),
    ] {
        repo.run_with_input(command, input.to_string()).exits(1).complains(&format!("unknown key `{key}`"));
    }
    batch(&repo, &[]).exits(1).complains("a batch holds 1 to");

    assert_eq!([repo.read("a.py"), repo.read("b.py")], [text, "x = 1\n"]);
    assert!(!repo.path(".aracne/state.redb").exists());
}

#[test]
fn an_edit_keeps_every_other_byte() {
    let repo = Repo::named("repo");
    let cases: [(&[u8], &str, &str, &[u8]); 6] = [
        (b"\xEF\xBB\xBFa = 1\nb = 1", "a = 1", "a = 2", b"\xEF\xBB\xBFa = 2\nb = 1"),
        (b"# caf\xE9\na = 1\n", "a = 1", "a = 2", b"# caf\xE9\na = 2\n"),
        (b"a = 1\r\nb = 1\r\n", "1\nb", "2\nc", b"a = 2\r\nc = 1\r\n"),
        (b"a = 1\r\nb = 1\r\n", "a = 1", "a = 1\nc = 1", b"a = 1\r\nc = 1\r\nb = 1\r\n"),
        (b"a = 1\nb = 1\n", "1\r\nb", "2\r\nc", b"a = 2\nc = 1\n"),
        (b"a = 1\r\nb = 1\nc = 1\n", "1\nb", "2\nb", b"a = 2\r\nb = 1\nc = 1\n"),
    ];
    let path = "厨房/año nuevo.py";
    for (before, old, new, after) in cases {
        repo.write(path, before);
        edit(&repo, path, old, new).succeeds();
        assert_eq!(fs::read(repo.path(path)).unwrap(), after);
        repo.run("undo").succeeds();
        assert_eq!(fs::read(repo.path(path)).unwrap(), before);
    }
    repo.write(path, b"# caf\xE9\n");
    edit(&repo, path, "café", "thé").exits(1).complains("not UTF-8");
}

#[cfg(unix)]
#[test]
fn the_mode_and_links_are_kept_and_no_link_leads_out() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let repo = Repo::with([("real/run.py", "a = 1\nb = 1\n")]);
    fs::set_permissions(repo.path("real/run.py"), fs::Permissions::from_mode(0o775)).unwrap();
    symlink("real/run.py", repo.path("link.py")).unwrap();
    batch(&repo, &[replacing("link.py", "a = 1", "a = 2"), replacing("real/run.py", "b = 1", "b = 2")])
        .shows("across 1 file(s)");
    assert_eq!(repo.read("real/run.py"), "a = 2\nb = 2\n");
    assert!(repo.path("link.py").is_symlink());
    assert_eq!(fs::metadata(repo.path("link.py")).unwrap().permissions().mode() & 0o777, 0o775);

    symlink(repo.beside("home"), repo.path("away")).unwrap();
    symlink(repo.beside("home/absent.py"), repo.path("dangling.py")).unwrap();
    symlink(".git", repo.path("history")).unwrap();
    symlink("loop", repo.path("loop")).unwrap();
    for path in ["away/new/x.py", "dangling.py", "absent/../away/x.py", "history/hooks/x", "loop"] {
        write(&repo, path, "x").exits(1).complains("nothing was written");
    }
    assert_eq!(fs::read_dir(repo.beside("home")).unwrap().count(), 0);
}

#[test]
fn undo_goes_back_step_by_step_and_removes_what_a_write_made() {
    let repo = Repo::with([("a.py", "x = 1\n")]);
    repo.run("undo --list").prints("Nothing to undo.\n");
    edit(&repo, "a.py", "1", "2").succeeds();
    write(&repo, "p/q/b.py", "y = 1\n").prints("write succeeded\n");
    write(&repo, "a.py", "x = 3\n").succeeds();
    repo.run("daemon stop").succeeds();
    repo.run("undo --list").shows("write p/q/b.py").shows("edit a.py");

    repo.run("undo").prints("undid write of a.py\n");
    repo.run("undo --no-daemon").prints("undid write of p/q/b.py\n");
    assert!(!repo.path("p").exists());
    assert_eq!(repo.run("undo --list --json").json()["changes"].as_array().unwrap().len(), 1);

    repo.write("a.py", "x = 2  # mine\n");
    repo.run("undo").exits(1).complains("a.py changed after that edit");
    repo.write("a.py", "x = 2\n");
    repo.run("undo").succeeds();
    assert_eq!(repo.read("a.py"), "x = 1\n");
    repo.run("undo").exits(1).complains("nothing to undo");
}

#[test]
fn the_journal_forgets_its_oldest_changes() {
    let repo = Repo::named("repo");
    for round in 1..=102 {
        write(&repo, "n.txt", &round.to_string()).succeeds();
    }
    let listed = repo.run("undo --list --json").json();
    let numbers: Vec<_> =
        listed["changes"].as_array().unwrap().iter().map(|it| it["number"].as_u64().unwrap()).collect();
    assert_eq!(numbers, (3..=102).rev().collect::<Vec<_>>());
}

#[test]
fn an_edit_can_mend_a_bad_config() {
    let repo = Repo::with([("a.py", "x = 1\n")]);
    repo.configure("{\"scan\": 5}");
    edit(&repo, "a.py", "1", "2").shows("edit succeeded").complains("a.py: not checked");
    edit(&repo, ".aracne/config.json", "5", "{}").succeeds().is_quiet();
}
