//! Files as people save them: each gives what a clean one does, or a message that names the cause.
//! `tests/languages` does the same for every language's sources and manifests.

use super::{EARLIER_WORDS, kitchen, used_kitchen};
use crate::edit::replacing;
use crate::harness::{Repo, Run};

fn utf16(text: &str, spell: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(spell).collect()
}

/// Those that change nothing.
fn harmless(text: &str) -> [Vec<u8>; 4] {
    let spaced = format!("\n{}\n \n", text.replace('\n', "\n\n"));
    [format!("\u{feff}{text}"), text.replace('\n', "\r\n"), spaced, text.trim_end().to_owned()].map(Vec::from)
}

/// Those that may be refused, each with the word that its refusal must have.
fn doubtful(json: &str) -> [(Vec<u8>, &'static str); 4] {
    let (body, end) = json.split_at(json.rfind('}').unwrap());
    [
        (utf16(json, u16::to_le_bytes), "UTF-8"),
        (utf16(json, u16::to_be_bytes), "UTF-8"),
        (format!("// Ours.\n{json}").into(), "comment"),
        (format!("{},{end}", body.trim_end()).into(), "comma"),
    ]
}

/// `ask` saves some bytes, and puts a question whose answer shows `sign` only if they were understood.
#[track_caller]
fn holds_for(json: &str, sign: &str, ask: impl Fn(&[u8]) -> Run) {
    for saved in harmless(json) {
        ask(&saved).shows(sign);
    }
    for (saved, cause) in doubtful(json) {
        match ask(&saved) {
            run if run.code() == Some(0) => _ = run.shows(sign),
            run => _ = run.complains(cause),
        }
    }
}

#[test]
fn the_configuration() {
    let repo = kitchen(0);
    let ask = |saved: &[u8]| repo.write(".aracne/config.json", saved).run("resource list -k file");
    holds_for("{\n  \"scan\": {\"ignore\": [\"hall/\"]}\n}\n", "Found 3 ", ask);
}

#[test]
fn exported_descriptions() {
    let repo = used_kitchen();
    repo.run("descriptions export --out ../shared.jsonl").succeeds();
    holds_for(&repo.read("../shared.jsonl"), EARLIER_WORDS, |saved| {
        repo.run("descriptions clear").succeeds();
        let import = repo.write(".aracne/descriptions.jsonl", saved).run("descriptions import");
        if import.code() == Some(0) { repo.run("resource list --json") } else { import }
    });
}

#[test]
fn the_baseline() {
    let repo = kitchen(0);
    repo.run("metrics --snapshot").succeeds();
    let clean = repo.write("yard/hen.py", "def lay(): pass\n").read(".aracne/baseline.json");
    holds_for(&clean, "yard", |saved| repo.write(".aracne/baseline.json", saved).run("metrics --diff"));
}

#[test]
fn an_agents_settings() {
    let repo = kitchen(0);
    let ask = |saved: &[u8]| repo.write(".claude/settings.local.json", saved).run("setup --claude --dry-run");
    holds_for("{\n  \"model\": \"opus\"\n}\n", "PostToolUse", ask);
}

#[test]
fn an_edit_on_stdin() {
    let repo = kitchen(0);
    let ask = |saved: &[u8]| repo.write("pot.py", "def boil(): pass\n").run_with_input("edit", saved);
    holds_for(&format!("{:#}\n", replacing("pot.py", "boil", "simmer")), "edit succeeded", ask);
}

#[test]
fn ignore_rules() {
    let repo = kitchen(0);
    let rules = "hall/\npot.py\n";
    let foreign =
        [rules.replace('\n', "\r").into(), utf16(rules, u16::to_le_bytes), utf16(rules, u16::to_be_bytes)];
    for saved in harmless(rules).into_iter().chain(foreign) {
        repo.write(".gitignore", saved).run("resource list -k file").shows("Found 2 ");
    }
    repo.write(".gitignore", "hall/\nIcon\rpot.py\n").run("resource list -k file").shows("Found 3 ");
}

#[test]
fn a_source_in_utf16_is_listed_as_skipped_and_can_still_be_read_and_searched() {
    for spell in [u16::to_le_bytes, u16::to_be_bytes] {
        let repo = Repo::with([("pan.py", utf16("def freír(): pass\r\n", spell))]);
        repo.run("status").shows("pan.py: saved as UTF-16");
        repo.run("read pan.py").shows("def freír");
        repo.run("grep freír").shows("def freír");
    }
}
