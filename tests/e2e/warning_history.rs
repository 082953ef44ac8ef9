//! What warnings remember, and what they push, whatever the language.

use crate::edit::{batch, edit, replacing, write};
use crate::harness::Repo;
use crate::warnings::NONE;

const OVEN: &str = "def bake(n): return 1\n";
const COOK: &str = "from oven import bake\ndef cook():\n    bake(1)\n    bake(2)\n";

fn kitchen() -> Repo {
    let repo = Repo::with([("oven.py", OVEN), ("cook.py", COOK)]);
    repo.run("warnings list").prints(NONE);
    repo
}

#[test]
fn a_list_names_every_site_and_can_be_narrowed() {
    let repo = kitchen();
    repo.write("oven.py", "\n");
    repo.run("warnings list --source cook.cook --target bake").prints(
        "Found 1 warning(s):\n  node_removed: 1\n\n\
         [node_removed] cook.py:3, cook.py:4: cook.cook refers to oven.bake, which was removed\n  \
         source: cook.cook\n  target: oven.bake\n",
    );
    let listed = repo.run("warnings list --json").json();
    assert_eq!((&listed["count"], &listed["warnings"][0]["lines"]), (&2.into(), &[1].into()));
    repo.run("warnings list --kind use_missing_node").prints(NONE);
    repo.run("warnings list --kind typo").exits(1).complains("node_removed");
    // A list is no push.
    write(&repo, "notes.txt", "").shows("[node_removed]");
}

#[test]
fn a_deleted_or_moved_file_warns_until_its_imports_are_mended() {
    let repo = kitchen();
    repo.rename("oven.py", "stove.py");
    repo.run("scan --all").succeeds();
    repo.run("warnings list")
        .shows("cook.py:3, cook.py:4: cook.cook refers to oven.bake")
        .omits("use_missing_node");

    edit(&repo, "cook.py", "def cook", "def roast").shows("cook.roast refers to oven.bake");
    edit(&repo, "cook.py", "from oven", "from stove").prints("edit succeeded\n");
    repo.run("warnings list").prints(NONE);
}

#[test]
fn what_has_another_meaning_now_is_no_warning() {
    let repo = kitchen();
    batch(&repo, &[replacing("oven.py", OVEN, ""), replacing("cook.py", "from oven", "from bakery")])
        .prints("2 edits applied across 2 file(s)\n");

    write(&repo, "a.py", "class A:\n    def go(self): pass\nclass B(A):\n    def go(self): pass\n    x = 1\ndef len(x): pass\nB().go(len(''))\n").succeeds();
    repo.write("a.py", "class A:\n    def go(self, n): pass\nclass B(A):\n    x = 1\nB().go(len(''))\n");
    repo.run("warnings list").prints(NONE);
}

#[test]
fn an_ignored_file_was_not_removed() {
    let repo = Repo::with([
        ("a.js", "export class A { go() {} }\n"),
        ("b.js", "import {A} from './a.js';\nnew A().go();\n"),
    ]);
    repo.run("warnings list").prints(NONE);
    repo.write(".gitignore", "a.js\n");
    repo.run("warnings list --kind node_removed").prints(NONE);
}

#[test]
fn a_spread_is_judged_against_the_earlier_signature() {
    let repo = kitchen();
    write(&repo, "cook.py", "from oven import bake\ndef cook(a):\n    bake(*a)\n    bake(*a)\n").succeeds();
    edit(&repo, "oven.py", "(n)", "(k, heat=1)").prints("edit succeeded\n");
    edit(&repo, "oven.py", "heat=1", "heat").prints(
        "edit succeeded\n  - [signature_changed] cook.py:3, cook.py:4: cook.cook calls oven.bake, which now \
         also needs `heat` (source: oven.bake, target: cook.cook)\n",
    );
    edit(&repo, "cook.py", "def cook", "# Dinner.\ndef cook").prints("edit succeeded\n");
    repo.run("warnings list").shows("cook.py:4, cook.py:5");
    write(&repo, "oven.py", OVEN).prints("write succeeded\n");
    repo.run("warnings list").prints(NONE);
}

#[test]
fn a_result_counts_only_where_it_is_used_and_a_renamed_type_is_the_same() {
    let user = "from oven import bake\ndef drops():\n    bake()\ndef tests():\n    if bake(): pass\n";
    let repo = Repo::with([("oven.py", "class Loaf: pass\ndef bake() -> Loaf: ...\n"), ("cook.py", user)]);
    write(&repo, "oven.py", "class Bread: pass\ndef bake() -> Bread: ...\n").prints("write succeeded\n");
    repo.run("daemon stop").succeeds();
    edit(&repo, "oven.py", "-> Bread", "-> int")
        .shows("cook.tests calls oven.bake, which now returns `int`, not `Bread`")
        .omits("drops");
}

#[test]
fn possible_callers_are_counted_once_and_listed_on_request() {
    let oven = "class Oven:\n    def preheat(self): pass\n    x = 1\n";
    let repo = Repo::with([("oven.py", oven), ("cook.py", "def cook(it):\n    it.preheat()\n")]);
    for (old, new, words) in [
        ("(self)", "(self, heat)", "takes other arguments"),
        ("    def preheat(self): pass\n", "", "was removed"),
    ] {
        edit(&repo, "oven.py", old, new)
            .shows("1 possible caller(s)")
            .shows("`arac warnings list --possible`")
            .omits("  - ");
        repo.run("daemon stop").succeeds();
        write(&repo, "notes.txt", words).prints("write succeeded\n");
        repo.run("warnings list").prints(NONE);
        repo.run("warnings list --possible")
            .shows("cook.py:2: cook.cook may call oven.Oven.preheat")
            .shows(words);
        write(&repo, "oven.py", oven).prints("write succeeded\n");
        repo.run("warnings list --possible").prints(NONE);
    }
}

#[test]
fn a_call_that_fitted_only_for_a_while_is_no_possible_caller_after_a_revert() {
    let oven = "class Oven:\n    def preheat(self): pass\ndef warm(it):\n    it.preheat(100)\n";
    let repo = Repo::with([("oven.py", oven), ("cook.py", "def cook(it):\n    it.preheat(200)\n")]);
    edit(&repo, "oven.py", "(self)", "(self, heat)").prints("edit succeeded\n");
    write(&repo, "oven.py", oven).prints("write succeeded\n");
    repo.run("warnings list --possible").prints(NONE);
}

#[test]
fn a_parameter_put_before_another_takes_its_argument() {
    let repo = kitchen();
    edit(&repo, "oven.py", "(n)", "(heat=0, n=1)").shows("now takes `heat` in the place of `n`");
    edit(&repo, "oven.py", "(heat=0, n=1)", "(n, heat=0)").prints("edit succeeded\n");
    repo.run("warnings list").prints(NONE);
}

#[test]
fn a_base_from_outside_hides_no_breakage_and_takes_over_from_an_override() {
    let pans = "class Pans extends outside.Row {\n  void first() {}\n  void clear() { super.clear(); }\n}\n";
    let cook = "class Cook {\n  void cook(Pans pans) {\n    pans.first();\n    pans.clear();\n  }\n}\n";
    let repo = Repo::with([("Pans.java", pans), ("Cook.java", cook)]);
    edit(&repo, "Pans.java", "first()", "first(int n)").shows("[signature_changed] Cook.java:3");
    write(&repo, "Pans.java", pans).prints("write succeeded\n");
    edit(&repo, "Pans.java", "void clear() { super.clear(); }", "").prints("edit succeeded\n");
    repo.run("warnings list").prints(NONE);
}

#[test]
fn a_removed_method_is_missed_though_a_standard_type_has_its_name() {
    let code =
        "#[derive(Clone)]\nstruct Jar;\nimpl Jar { fn iter(&self) {} }\nfn each(jar: Jar) { jar.iter() }\n";
    let repo = Repo::with([("src/lib.rs", code)]);
    edit(&repo, "src/lib.rs", "fn iter(&self) {}", "").shows("[node_removed] src/lib.rs:4");
}

#[test]
fn warnings_from_before_the_first_index_are_listed_but_never_pushed() {
    let repo = Repo::with([("oven.py", "def bake(): pass\n"), ("cook.py", COOK)]);
    repo.run("warnings list").shows("signature_changed: 1");
    repo.write("cook.py", format!("# Dinner.\n{COOK}"));
    repo.run("scan --debug").omits("[");
    assert!(!repo.path(".aracne/state.redb").exists());
    repo.run("daemon stop").succeeds();
    edit(&repo, "oven.py", "pass", "return 1").prints("edit succeeded\n");
}

#[test]
fn a_harmless_save_writes_nothing() {
    let repo = kitchen();
    repo.write("oven.py", "def bake(n, heat=1): return n + 1\ndef unused(): pass\n");
    repo.run("warnings list").prints(NONE);
    repo.write("oven.py", OVEN);
    repo.run("scan").succeeds();
    assert!(!repo.path(".aracne/state.redb").exists());
}

#[test]
fn update_file_and_scan_tell_what_another_program_broke() {
    let repo = kitchen();
    repo.write("oven.py", "def bake(): pass\n");
    repo.run("update-file oven.py").shows("Warning number 1\n  - [signature_changed] cook.py:3, cook.py:4: ");
    write(&repo, "notes.txt", "").prints("write succeeded\n");
    repo.run("scan --debug").shows("+ [signature_changed] cook.py:3");
    repo.write("oven.py", OVEN);
    repo.run("scan --debug").shows("- [signature_changed] cook.py: ").omits("+ [");
}

#[test]
fn what_a_child_process_told_the_daemon_does_not_tell_again() {
    let repo = kitchen();
    repo.run("scan").succeeds();
    repo.run_with_input("edit --no-daemon", replacing("oven.py", "(n)", "(n, m)").to_string())
        .shows("[signature_changed]");
    write(&repo, "notes.txt", "").prints("write succeeded\n");
}

#[test]
fn a_flood_is_cut_with_a_count() {
    let repo = kitchen();
    let callers: String = (0..30).map(|index| format!("def cook{index}(): bake(1)\n")).collect();
    repo.write("cook.py", format!("from oven import bake\n{callers}"));
    edit(&repo, "oven.py", "(n)", "(n, m)").shows("cook19").omits("cook20").shows("… 10 more");
    repo.run("warnings list --head-limit 2").shows("Found 30 warning(s)").shows("… 28 more");
}

#[test]
fn callers_that_share_a_name_do_not_multiply_what_is_remembered() {
    let users = "use crate::oven::bake;\npub struct Pie;\nimpl From<u8> for Pie {\n    fn from(_: u8) -> Pie { bake(1, true); Pie }\n}\nimpl From<u16> for Pie {\n    fn from(_: u16) -> Pie { bake(2, true); Pie }\n}\n";
    let repo = Repo::with([
        ("Cargo.toml", "[package]\nname = \"k\"\n"),
        ("src/lib.rs", "mod oven;\nmod pie;\n"),
        ("src/pie.rs", users),
        ("src/oven.rs", "pub fn bake(heat: u8, fan: bool) {}\n"),
    ]);
    repo.run("scan").succeeds();
    for round in 0..16 {
        let oven = format!("pub fn bake(fan: bool, heat: u8) -> [u8; {round}] {{ todo!() }}\n");
        crate::edit::write(&repo, "src/oven.rs", &oven).succeeds();
    }
    repo.run("warnings list").shows("src/pie.rs:4").shows("src/pie.rs:7");
    repo.run("daemon stop").succeeds();
    let stored = std::fs::metadata(repo.path(".aracne/state.redb")).unwrap().len();
    assert!(stored < 2 << 20, "{stored} bytes");
}
