//! `descriptions.jsonl`: export, import, and a fresh clone.

use super::*;

const SIDECAR: &str = ".aracne/descriptions.jsonl";
/// As released. Its hashes are those of `sha256sum` on each function's lines.
const STORED: &str = include_str!("../stored/descriptions-1.jsonl");

#[test]
fn an_export_is_the_released_format() {
    let repo = shop();
    describe(&repo, "release", "Gives a unit back.");
    describe(&repo, "hold", "Reserves one unit.");
    repo.run("descriptions export").prints("Exported 2 descriptions to .aracne/descriptions.jsonl.\n");
    repo.run("descriptions export --out copy.jsonl").succeeds();
    assert_eq!([repo.read(SIDECAR), repo.read("copy.jsonl")], [STORED, STORED]);
}

#[test]
fn a_fresh_clone_needs_no_model_and_a_pull_is_noticed() {
    let (repo, model) = served("openai", json!({"timeout_seconds": 0}));
    repo.run("daemon stop").succeeds();
    repo.write(SIDECAR, format!("\u{feff}\n{}", STORED.replace('\n', "\r\n\r\n")));
    with_key(&repo, "read cart.add").shows("stock.hold: Reserves one unit.");
    assert_eq!(model.calls().len(), 0);

    describe(&repo, "release", "Mine.");
    repo.write(SIDECAR, STORED.replace("Reserves one", "Books a").replace("Gives", "Hands"));
    assert_eq!(
        [description(&repo, "stock.hold"), description(&repo, "stock.release")],
        ["Books a unit.", "Mine."]
    );

    repo.run("descriptions clear").succeeds();
    repo.run("daemon stop").succeeds();
    assert_eq!(lacking(&repo), LACKING);
    repo.run("descriptions import").shows("Restored 2 of 2").shows("exact_id: 2");
    repo.run("descriptions import").shows("Restored 0 of 2").shows("2 already described");
}

#[test]
fn a_record_of_other_code_is_stale_and_stays_so_through_an_export() {
    let repo = shop();
    repo.write(SIDECAR, STORED).write("stock.py", [&HOLD.replace("50", "60"), RELEASE].join("\n\n"));
    assert_eq!(description(&repo, "stock.hold"), "[stale] Reserves one unit.");
    repo.run("descriptions export").succeeds();
    assert_eq!(repo.read(SIDECAR), STORED);
}

#[test]
fn import_takes_the_first_tier_with_one_hit() {
    let import = |files: &[(&str, &str)], records: &str, flags: &str| {
        let repo = Repo::with(files.iter().copied());
        let run =
            repo.write("in.jsonl", records).run(&format!("descriptions import --in in.jsonl --json {flags}"));
        (repo, run)
    };
    let both = [HOLD, RELEASE].join("\n");
    let (_, run) = import(&[("stock.py", &both)], &STORED.replace("\"stock.hold\"", "\"old\""), "");
    assert_eq!(
        run.json()["tiers"],
        json!({"exact_id": 1, "path_identity": 1, "moved_source": 0, "name_source": 0})
    );
    let (repo, run) = import(&[("lib/stock.py", &both)], STORED, "--dry-run");
    assert_eq!((&run.json()["tiers"]["moved_source"], lacking(&repo).len()), (&json!(2), 2));
    let (_, run) = import(&[("a.py", HOLD), ("b.py", HOLD)], STORED, "");
    assert_eq!(run.json()["unmatched"], 2);

    // `release` is too short to be known by its text.
    let (repo, run) = import(&[("other.py", &both)], STORED, "--min-rate 0.6 --report left.jsonl");
    assert_eq!(
        (&run.exits(2).json()["tiers"]["name_source"], &run.json()["match_rate"]),
        (&json!(1), &json!(0.5))
    );
    assert_eq!(description(&repo, "other.hold"), "Reserves one unit.");
    assert_eq!(repo.read("left.jsonl").trim(), STORED.lines().nth(1).unwrap());
}

#[test]
fn a_malformed_line_aborts_with_its_number_and_the_file_is_kept() {
    let repo = shop();
    let broken = format!("{STORED}\n<<<<<<< HEAD\n");
    repo.write(SIDECAR, &broken).write("bad.jsonl", format!("{STORED}{{\"id\": 3}}"));
    repo.run("descriptions import").exits(1).complains("line 4: a merge conflict");
    repo.run("descriptions import --in bad.jsonl").exits(1).complains("bad.jsonl: line 3");
    repo.run("descriptions import --in absent.jsonl").exits(1).complains("cannot read absent.jsonl");
    repo.run("descriptions export").exits(1).complains("would be lost");
    repo.run(&format!("{GENERATE} --cli cat --dry-run")).complains("line 4");
    assert_eq!(lacking(&repo), LACKING);
    assert_eq!(repo.read(SIDECAR), broken);
}

#[test]
#[cfg(unix)]
fn a_link_in_its_place_is_neither_read_nor_written_through() {
    let repo = shop();
    std::fs::write(repo.beside("outside"), STORED).unwrap();
    repo.configure("{}");
    std::os::unix::fs::symlink(repo.beside("outside"), repo.path(SIDECAR)).unwrap();
    assert_eq!(lacking(&repo), LACKING);
    repo.run("descriptions export").exits(1).complains("outside the repository");
    assert_eq!(std::fs::read_to_string(repo.beside("outside")).unwrap(), STORED);
}
