//! `state.redb` as earlier releases wrote it.

use std::fs;
use std::io::Read;

use crate::edit::edit;
use crate::harness::Repo;

const STATE: &str = ".aracne/state.redb";

const BEFORE: &str = "def bake(n: int): pass\ndef grill(): pass\n";
const AFTER: &str = "def bake(n: str): pass\n";
const COOK: &str = "import oven\ndef cook():\n    oven.bake(1)\n    oven.grill()\n";
const SIDECAR: &str = r#"{"id": "cook.cook", "kind": "function", "description": "Was cleared."}"#;

/// A file of a released format is never made again. To add one of a new format:
/// `cargo test --test e2e -- --ignored make_the_fixture`, and rename what it leaves in `stored/`.
#[test]
#[ignore = "writes into the source tree"]
fn make_the_fixture() {
    let repo = Repo::with([("oven.py", BEFORE), ("cook.py", COOK)]);
    edit(&repo, "oven.py", BEFORE, AFTER).succeeds();
    repo.write(".aracne/descriptions.jsonl", SIDECAR).run("descriptions clear").succeeds();
    repo.run("update-description bake function Heats it.").succeeds();
    repo.run(r#"ledger log edit '{"file": "oven.py"}'"#).succeeds();
    repo.run(r#"ledger log test '{"command": "pytest", "passed": false}'"#).succeeds();
    repo.run("daemon stop").succeeds();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e/stored/state-new.redb.gz");
    let mut packed =
        flate2::write::GzEncoder::new(fs::File::create(path).unwrap(), flate2::Compression::best());
    std::io::copy(&mut fs::File::open(repo.path(STATE)).unwrap(), &mut packed).unwrap();
    packed.finish().unwrap();
}

pub fn unpacked(packed: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(packed).read_to_end(&mut bytes).unwrap();
    bytes
}

fn with_state(packed: &[u8]) -> Repo {
    let repo = Repo::with([("oven.py", AFTER), ("cook.py", COOK)]);
    repo.write(STATE, unpacked(packed));
    repo
}

#[test]
fn format_1_still_gives_its_descriptions_and_remembers_what_was_cleared() {
    let repo = with_state(include_bytes!("stored/state-1-described.redb.gz"));
    repo.write(".aracne/descriptions.jsonl", SIDECAR);
    repo.run("read cook.cook").shows("oven.bake: Heats it.");
    repo.run("resource list --no-description").shows("cook.cook");
    repo.write("oven.py", AFTER.replace("bake", "roast")).run("grep Heats").shows("oven.roast — Heats it.");
}

#[test]
fn format_1_still_gives_its_warnings_and_its_undo() {
    let repo = with_state(include_bytes!("stored/state-1.redb.gz"));

    repo.run("warnings list")
        .shows("oven.grill, which was removed")
        .shows("now takes `str` for `n`, not `int`");
    repo.run("undo").prints("undid edit of oven.py\n");
    assert_eq!(repo.read("oven.py"), BEFORE);
}

#[test]
fn format_1_still_gives_its_ledger() {
    let repo = with_state(include_bytes!("stored/state-1-ledger.redb.gz"));
    repo.run("ledger list").shows(r#"test {"command":"pytest","passed":false}"#);
    repo.run("verify --only tests").exits(1).shows("the tests that ran since then failed\n  oven.py");
}
