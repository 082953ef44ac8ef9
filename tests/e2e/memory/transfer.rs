//! Export, import, Arcane's database, and the formats of earlier releases.

use serde_json::json;

use super::{contents, home, save, shop, stored};
use crate::harness::{Repo, Run};
use crate::stored_state::unpacked;

/// Neither is ever made again. A later format gets files of its own.
const DATABASE: &[u8] = include_bytes!("../stored/memory-1.db.gz");
const EXPORT: &str = include_str!("../stored/memory-1.jsonl");

const ARCANE: &str = r#"
    CREATE TABLE memories (id, title, what, why, impact, tags, category, project, source, related_files, created_at, updated_at);
    CREATE TABLE memory_details (memory_id, body);
    INSERT INTO memories VALUES ('m-1', 'Use WAL', 'Readers never wait', NULL, NULL, '["sqlite"]', 'decision',
        'Acme/Shop', NULL, '[]', '2025-03-04T10:00:00.123456+02:00', '2025-03-04 08:00:01');
    INSERT INTO memory_details VALUES ('m-1', 'At length');"#;
const LATER_ARCANE: &str = r#"
    ALTER TABLE memories ADD metadata; ALTER TABLE memories ADD ttl_days; ALTER TABLE memories ADD confidence;
    UPDATE memories SET metadata = '{"ticket": 7}', confidence = 0.5, updated_at = '2025-03-05T00:00:00Z';
    CREATE TABLE journeys (id, title, project, status, summary, linear_issue_id, created_at, updated_at);
    INSERT INTO journeys VALUES ('j-1', 'Storage', 'shop', 'completed', 'Done', NULL, '2025-03-01', '2025-03-02');
    CREATE TABLE artifacts (id, artifact_type, external_id, title, url, raw_data, project, created_at);
    INSERT INTO artifacts VALUES ('a-1', 'pr', '7', 'Switch', NULL, '{"merged": true}', 'shop', '2025-03-02');
    CREATE TABLE relationships (id, source_type, source_id, target_type, target_id, relation, created_at);
    INSERT INTO relationships VALUES ('r-1', 'memory', 'm-1', 'artifact', 'a-1', 'led_to', '2025-03-02');
    CREATE TABLE insights (id, project, insight_type, title, body, severity, acknowledged, created_at);
    INSERT INTO insights VALUES ('i-1', 'shop', 'velocity', 'Quick', 'Very', 'info', 1, '2025-03-02');"#;

fn holds_the_fixture(repo: &Repo) {
    repo.run("memory export").prints(EXPORT);
    repo.run("memory search drifting sums").shows("Prices are cents");
    repo.run("read Cart.total").shows("(decision) Prices are cents");
    repo.run("read tax.tax").shows("[the code has changed since] Round down");
}

#[test]
fn the_first_versions_database_and_export_hold_the_same_store() {
    let repo = shop();
    let database = home(&repo).join("memory.db");
    repo.run("daemon stop").succeeds();
    repo.write(database, unpacked(DATABASE));
    holds_the_fixture(&repo);

    let repo = shop();
    repo.write("saved.jsonl", format!("\u{feff}{}", EXPORT.replace('\n', "\r\n\r\n")));
    repo.run("memory import saved.jsonl").shows("Unchanged: 0");
    repo.run_with_input("memory import -", EXPORT)
        .shows("memories 0, journeys 0, artifacts 0, links 0, insights 0");
    holds_the_fixture(&repo);
    assert!(contents(&home(&repo).join("vault")).contains("## Prices are cents"));
    for record_type in ["memory", "journey", "artifact", "link", "insight"] {
        assert!(!stored(&repo, record_type).is_empty(), "{record_type}");
    }
}

#[test]
fn any_text_survives_export_and_import() {
    let (repo, mut random) = (shop(), fastrand::Rng::with_seed(10));
    let pieces = [
        "token",
        "=",
        ":",
        "\"",
        "'",
        " ",
        "\n",
        "\r",
        "\u{1b}[1m",
        "\u{feff}",
        "abc123xyz",
        "://",
        "@",
        "é",
        "語",
        "password",
        "[",
        "sk-",
    ];
    let mut text = || {
        format!("x{}", (0..random.usize(..40)).map(|_| random.choice(pieces).unwrap()).collect::<String>())
    };
    super::import(&repo, (0..150).map(|_| json!({ "type": "memory", "title": text(), "what": text(), "details": text(), "tags": [text()] })));
    let export = repo.run("memory export");
    let elsewhere = |line: &str| {
        let mut command = repo.command(line);
        command.env("ARACNE_HOME", repo.beside("other"));
        command
    };
    Run::fed(&mut elsewhere("memory import -"), export.stdout_bytes()).succeeds();
    let again = Run::of(&mut elsewhere("memory export"));
    assert_eq!(again.stdout().lines().count(), export.stdout().lines().count());
    again.stdout().lines().zip(export.stdout().lines()).for_each(|(again, first)| assert_eq!(again, first));
}

#[test]
fn a_bad_import_names_the_line_and_changes_nothing() {
    let repo = shop();
    save(&repo, "Before", "");
    let before = (repo.run("memory export"), contents(&home(&repo).join("vault")));
    let bad_lines: [(&[u8], &str); 7] = [
        (b"{\"type\": \"memory\", \"title\": ", "not one JSON object"),
        (b"[1]", "`type` must be one of"),
        (br#"{"type": "memory", "title": "T"}"#, "`what` must not be empty"),
        (br#"{"type": "memory", "title": "T", "what": "W", "wyh": "x"}"#, "unknown field `wyh`"),
        (br#"{"type": "journey", "title": "T", "status": "paused"}"#, "`status` must be one of"),
        (br#"{"type": "header", "format": "aracne-memory", "version": 2}"#, "a later Aracne"),
        (b"caf\xe9", "not UTF-8"),
    ];
    for (line, why) in bad_lines {
        repo.write(
            "in.jsonl",
            [br#"{"type": "memory", "title": "Good", "what": "W"}"#, &b"\n\n"[..], line].concat(),
        );
        repo.run("memory import in.jsonl").exits(2).complains("in.jsonl: line 3: ").complains(why);
    }
    repo.run("memory export").prints(before.0.stdout());
    assert_eq!(contents(&home(&repo).join("vault")), before.1);
}

#[test]
fn arcanes_database_is_read_in_its_older_and_newer_forms() {
    let repo = shop();
    let arcane = rusqlite::Connection::open(repo.beside("arcane.db")).unwrap();
    arcane.execute_batch(ARCANE).unwrap();
    repo.run("memory import ../arcane.db").shows("memories 1, journeys 0");
    let fields = |keys: [&str; 3]| json!(keys.map(|key| stored(&repo, "memory")[0][key].clone()));
    assert_eq!(
        fields(["project", "tags", "created_at"]),
        json!(["shop", ["sqlite"], "2025-03-04T08:00:00.123Z"])
    );

    arcane.execute_batch(LATER_ARCANE).unwrap();
    repo.run("memory import ../arcane.db").shows("memories 1, journeys 1, artifacts 1, links 1, insights 1");
    assert_eq!(
        fields(["details", "confidence", "why"]),
        json!(["At length\n\nMetadata: {\"ticket\":7}", 0.5, ""])
    );
    repo.run("memory trace memory m-1").shows("led_to → artifact a-1 pr 7: Switch");
    repo.run("memory insights --all").shows("Quick [acknowledged]");

    arcane.execute_batch("UPDATE artifacts SET artifact_type = 'tweet'").unwrap();
    repo.run("memory import ../arcane.db").exits(2).complains("table artifacts, row 1: `artifact_type`");
}
