//! The user's files: kept by `setup`, and given back by `disable`.

use std::fs;

use super::*;

const BUSY_SETTINGS: &str = "\u{feff}{\r\n\t// Mine.\r\n\t\"zeta\": 1.50,\r\n\t\"hooks\": {\"PreToolUse\": [\
    {\"matcher\": \"Bash\", \"hooks\": [{\"type\": \"command\", \"command\": \"lint\"}]}]},\r\n\t\"alpha\": [],\r\n}";

fn lived_in() -> Repo {
    let repo = checkout([
        ("CLAUDE.md", b"# Aracne\r\n\r\nOur se\xf1al.\r\nGood Luck".as_slice()),
        ("AGENTS.md", b""),
        (".mcp.json", br#"{"mcpServers":{"other":{"command":"x","env":{"TOKEN":"hunter2"}}}}"#),
        (".opencode/opencode.jsonc", b"// Shared.\n{ \"permission\": \"ask\" /* always */ }\n"),
        (".codex/config.toml", b"# Mine.\r\n[mcp_servers.other]\r\ncommand = 'x'"),
        (".cursor/mcp.json", b""),
        (".gemini/settings.json", b"{\n    \"mcpServers\": null\n}\n"),
    ]);
    repo.write(LOCAL_SETTINGS, BUSY_SETTINGS).configure(r#"{"mode": "mcp"}"#);
    repo
}

#[test]
fn setup_keeps_what_is_there_twice_changes_nothing_and_disable_restores_the_bytes() {
    let repo = lived_in();
    let before = snapshot(&repo);

    repo.run(&format!("setup {EVERY_HOST}")).shows("update  CLAUDE.md");

    let local = repo.read(LOCAL_SETTINGS);
    assert!(local.starts_with("\u{feff}{\r\n\t// Mine.\r\n\t\"zeta\": 1.50,"), "{local}");
    assert!(local.find("\"lint\"").unwrap() < local.find("arac-hook").unwrap());
    assert_eq!(local.matches('\n').count(), local.matches("\r\n").count());
    assert!(
        fs::read(repo.path("CLAUDE.md"))
            .unwrap()
            .starts_with(b"# Aracne\r\n\r\nOur se\xf1al.\r\nGood Luck\r\n")
    );
    assert!(!repo.read(".claude/aracne-setup.json").contains("hunter2"));
    assert!(!repo.path(OPENCODE_SETTINGS).exists());

    let once = snapshot(&repo);
    repo.run(&format!("setup {EVERY_HOST}")).prints("Nothing to change.\n");
    assert_eq!(snapshot(&repo), once);

    for mode in ["intercept_id", "cli", "mcp"] {
        repo.configure(&format!(r#"{{"mode": "{mode}"}}"#)).run(&format!("setup {EVERY_HOST}")).succeeds();
    }
    assert_eq!(snapshot(&repo), once);

    repo.run("disable --all").succeeds();
    assert_eq!(snapshot(&repo), before);
    repo.run("disable --all").prints("Nothing to change.\n");
}

#[test]
fn disable_removes_all_that_setup_created_here_or_globally() {
    let repo = project();
    repo.configure(r#"{"mode": "mcp"}"#);
    let before = snapshot(&repo);
    for scope in ["", "--global"] {
        repo.run(&format!("setup {EVERY_HOST} {scope}")).shows("create");
        repo.run(&format!("disable --all {scope}")).shows("remove");
        assert_eq!(snapshot(&repo), before, "{scope}");
    }
}

#[test]
fn edits_made_after_setup_survive_another_setup_and_disable() {
    let repo = checkout([("CLAUDE.md", "Above.\n")]);
    repo.run("setup --claude").succeeds();
    let mut local = settings(&repo, LOCAL_SETTINGS);
    local["permissions"]["allow"].as_array_mut().unwrap().push("Bash(make *)".into());
    repo.write(LOCAL_SETTINGS, local.to_string()).write("CLAUDE.md", repo.read("CLAUDE.md") + "Below.\n");
    repo.write(".claude/commands/descriptions_clear.md", "My own.\n");

    repo.run("setup --claude").prints("Nothing to change.\n").complains("descriptions_clear.md has your own");
    repo.configure(r#"{"mode": "intercept_id"}"#).run("setup --claude").succeeds();
    assert!(repo.read("CLAUDE.md").ends_with("-->\nBelow.\n"));
    repo.configure("{ broken").run("disable --claude").succeeds();

    assert_eq!(
        settings(&repo, LOCAL_SETTINGS),
        serde_json::json!({ "permissions": { "allow": ["Bash(make *)"] } })
    );
    assert_eq!(repo.read("CLAUDE.md"), "Above.\nBelow.\n");
    assert_eq!(repo.read(".claude/commands/descriptions_clear.md"), "My own.\n");
}

#[test]
fn a_file_that_does_not_parse_is_named_and_nothing_is_written() {
    let cases: [(&str, &[u8], &str); 9] = [
        (LOCAL_SETTINGS, b"{\n\"a\": 1\n\"b\": 2}", "settings.local.json: line 2: "),
        (LOCAL_SETTINGS, b"{\"hooks\": {\"PreToolUse\": 3}}", "hooks.PreToolUse: expected a list"),
        (".claude/settings.json", b"[]", "settings.json: line 1: expected an object"),
        (OPENCODE_SETTINGS, b"{\n\"a\": \"\xf1\"}", "opencode.json: line 2: the file is not UTF-8"),
        (".gemini/settings.json", b"{\n\n'a': 1}", "settings.json: line 3: "),
        (".codex/config.toml", b"a = 1\n[oops\n", "config.toml: line 2: "),
        (
            "GEMINI.md",
            b"\n<!-- arac setup: begin -->\nMine.\n",
            "GEMINI.md: line 2: no `<!-- arac setup: end -->`",
        ),
        ("AGENTS.md", b"\xff\xfeH\0i\0", "AGENTS.md: the file is binary or UTF-16"),
        (".aracne/config.json", b"{\n\"mode\": \"loud\"}", "Invalid .aracne/config.json: line 2: mode"),
    ];
    for (path, content, complaint) in cases {
        let repo = Repo::with([(path, content)]);
        let before = snapshot(&repo);
        repo.run(&format!("setup {EVERY_HOST}")).exits(1).complains(complaint);
        assert_eq!(snapshot(&repo), before, "{path}");
    }
}

#[test]
fn a_write_that_fails_takes_back_the_earlier_ones() {
    let repo = lived_in();
    let mut permissions = repo.path("AGENTS.md").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(repo.path("AGENTS.md"), permissions).unwrap();
    let before = snapshot(&repo);

    repo.run("setup").exits(1).complains("AGENTS.md: the file is read-only");

    assert_eq!(snapshot(&repo), before);
}

#[cfg(unix)]
#[test]
fn links_and_modes_are_kept_but_a_committed_link_may_not_lead_outside() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let repo = checkout([("AGENTS.md", "Shared.\n"), (".claude/settings.json", "{}")]);
    let dotfile = repo.beside("dotfiles/claude.json");
    repo.write(&dotfile, "{ /* mine */ }\n");
    fs::set_permissions(&dotfile, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&dotfile, repo.path(LOCAL_SETTINGS)).unwrap();
    symlink("AGENTS.md", repo.path("CLAUDE.md")).unwrap();
    let before = snapshot(&repo);

    repo.run("setup").succeeds();
    assert!(repo.read(&dotfile).contains("arac-hook") && repo.path(LOCAL_SETTINGS).is_symlink());
    assert_eq!(dotfile.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(repo.read("AGENTS.md").matches("# Aracne").count(), 1);
    repo.run("disable --claude").succeeds();
    assert_eq!(repo.read("AGENTS.md").matches("# Aracne").count(), 1);
    repo.run("disable --opencode").succeeds();
    assert_eq!(snapshot(&repo), before);

    commit(&repo);
    repo.run("setup").exits(1).complains("settings.local.json: a committed link that leads out");
    assert_eq!(snapshot(&repo), before);
}

#[test]
fn a_dry_run_shows_the_diff_and_writes_nothing() {
    let repo = checkout([("CLAUDE.md", "Mine.\n")]);
    let before = snapshot(&repo);

    repo.run("setup --dry-run")
        .shows("--- CLAUDE.md\n+++ CLAUDE.md\n")
        .shows(" Mine.\n+\n")
        .shows("+# Aracne\n");
    let planned = repo.run("setup -dry-run --json").json();

    assert_eq!(snapshot(&repo), before);
    assert!(!repo.path(".aracne").exists());
    let made = repo.run("setup --json").json();
    let paths = |it: &Value| {
        it["changes"].as_array().unwrap().iter().map(|it| it["path"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(paths(&planned), paths(&made));
    repo.run("disable --dry-run").shows("-# Aracne\n");
    assert!(repo.path(".aracne").is_dir() && repo.path(LOCAL_SETTINGS).exists());
}

#[test]
fn what_git_would_commit_is_the_same_on_every_machine_and_a_clone_can_disable_it() {
    let repo = checkout([(".gitignore", "*.pyc\n")]);
    repo.configure(r#"{"mode": "mcp"}"#).run(&format!("setup {EVERY_HOST}")).succeeds();
    assert_eq!(git(&repo, "diff --name-only"), "");
    commit(&repo);
    let programs = Path::new(ARAC).parent().unwrap().to_str().unwrap();
    for path in git(&repo, "ls-files").lines() {
        assert!(
            !repo.read(path).contains(programs) && !path.contains("local") && !path.contains("-setup"),
            "{path}"
        );
    }

    git(&repo, "clone -q . ../clone");
    git(&repo, "clone -q . ../other");
    repo.run_in("../clone", &format!("setup {EVERY_HOST}")).shows("settings.local.json");
    assert_eq!(git(&repo, "-C ../clone status --porcelain"), "");

    repo.run_in("../other", "disable --all").succeeds();
    git(&repo, "-C ../other add -A");
    assert_eq!(git(&repo, "-C ../other ls-files"), ".aracne/config.json\n.gitignore\npan.py\n");
}

#[test]
fn the_home_folder_is_no_project_and_a_bad_flag_exits_2() {
    let repo = project();
    repo.run_in("../home", "setup").exits(1).complains("--global");
    repo.run_in("../home", "setup --global").shows("~/.claude/settings.json");
    assert!(!repo.beside("home/.aracne").exists());
    repo.run("setup --emacs").exits(2);
    repo.run("disable --emacs").exits(2);
}
