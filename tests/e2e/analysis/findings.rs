//! `findings`, and its SARIF.

use std::path::Path;

use super::rows;
use crate::harness::{Repo, Run};

fn messy() -> Repo {
    let helpers: String = (0..26).map(|n| format!("def help{n}(): pass\n")).collect();
    let body: String =
        (0..31).map(|n| format!("    if choice == {n}:  # if or if\n        help{}()\n", n % 26)).collect();
    Repo::with([
        ("my pan #1.py", "def broken(:\n"),
        ("a.py", "import b\n\ndef _forgotten():\n    return b.missing()\n"),
        ("b.py", "import a\n"),
        ("busy.py", &format!("{helpers}def choose(choice):\n{body}")),
    ])
}

#[test]
fn they_are_ranked_and_filtered() {
    let repo = messy();
    assert_eq!(
        rows(&repo.run("findings --json").json()["findings"], &["/severity", "/rule", "/path", "/line"]),
        [
            "error syntax_error my pan #1.py 1",
            "warning topology a.py 4",
            "info cycle a.py 1",
            "info dead_code a.py 3",
            "hint fan_out busy.py 27",
            "hint complexity busy.py 27",
        ]
    );
    repo.run("findings --path busy.py")
        .shows("2 findings")
        .shows("calls 26 different")
        .shows("about 31 branches");
    repo.run("findings --severity warning --limit 1").shows("2 findings").shows("… 1 more");
    repo.run("findings --rule dead").exits(1).complains("dead_code");
}

#[test]
fn only_what_nothing_can_reach_is_dead() {
    let python = "\
import framework

def _dead(): _dead()
def public(): pass
def _in_a_string(): pass
@framework.route
def _registered(): pass

class Pan:
    def __len__(self): pass
    def _maybe(self): pass
    def _visit_lid(self): pass
    def _hook(self): pass
    def _idle(self): pass
    def visit(self, kind): getattr(self, '_visit_' + kind)

class Wok(Pan):
    def _hook(self): pass

class View(framework.View):
    def _called_by_the_base(self): pass

HANDLERS = ['_in_a_string']
";
    let go = "package main\n\nfunc main() {}\nfunc init() {}\n\n// unused is unused.\nfunc unused() {}\nfunc inAssembly()\nfunc byName() {}\nconst (\n\tfirst = iota\n\tsecond\n\tThird\n)\n";
    let repo = Repo::with([
        ("py/pan.py", python),
        ("other/cook.py", "def cook(thing):\n    thing._maybe('pan.byName')\n"),
        ("Pan.java", "public class Pan {\n  static { System.gc(); }\n  private void readObject() {}\n}\n"),
        ("go/go.mod", "module pan\n"),
        ("go/main.go", go),
        ("go/main.s", "TEXT ·inAssembly(SB)\n"),
    ]);
    let dead = rows(&repo.run("findings --rule dead_code --json").json()["findings"], &["/id"]);
    assert_eq!(dead, ["pan.unused", "py/pan._dead", "py/pan.Pan._idle"]);
}

#[test]
fn sarif_fits_its_schema() {
    const VALIDATE: &str = "const ajv = new (require('ajv'))({ schemaId: 'auto', format: 'full' });
        ajv.addMetaSchema(require('ajv/lib/refs/json-schema-draft-04.json'));
        const log = JSON.parse(require('fs').readFileSync(0));
        console.log(ajv.validate(require('./sarif-schema.json'), log) ? 'valid' : ajv.errorsText());";
    let repo = messy();
    let tools = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("analysis");
    assert!(tools.exists(), "run tests/needs/analysis first");
    let validate =
        |log: &str| Run::fed(repo.program("node").args(["-e", VALIDATE]).current_dir(&tools), log.as_bytes());

    let run = repo.run("findings --format sarif");
    validate(run.stdout()).prints("valid\n");
    validate(repo.run("findings --format sarif --limit 1").shows("5 more findings").stdout())
        .prints("valid\n");
    validate(&run.stdout().replace("\"note\"", "\"hint\"")).shows("level");
    let results = rows(
        &run.json()["runs"][0]["results"],
        &["/level", "/locations/0/physicalLocation/artifactLocation/uri"],
    );
    assert_eq!((results.len(), &*results[0]), (6, "error my%20pan%20%231.py"));
}
