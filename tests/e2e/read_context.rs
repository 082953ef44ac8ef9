//! What `read` says around the code.

use crate::harness::Repo;
use crate::read::shop;

const ALL_KINDS: &str = r#"{"read": {"kinds": ["file", "function", "struct", "interface", "named_type", "variable", "package", "dependency"]}}"#;

fn kitchen() -> Repo {
    Repo::with([
        (
            "oil.py",
            "def pour():\n    \"\"\"Adds oil.\"\"\"\n    return 'poured'\n\ndef wipe():\n    return 'wiped'\n\nHEAT = 180\n",
        ),
        ("pan.py", "from oil import pour, wipe, HEAT\n\ndef fry():\n    return pour(), wipe(), HEAT\n"),
        ("meal.py", "from pan import fry\n\ndef cook():\n    \"\"\"Makes dinner.\"\"\"\n    fry()\n"),
        ("test_pan.py", "from pan import fry\n\ndef test_fry():\n    \"\"\"Checks it.\"\"\"\n    fry()\n"),
    ])
}

#[test]
fn the_filter_decides_how_much_is_said() {
    let repo = kitchen();
    repo.run("read fry")
        .shows("# CONTEXT:\n## oil.pour: Adds oil.\n## oil.HEAT = 180\n")
        .omits("oil.wipe")
        .omits("USED BY");

    repo.configure(r#"{"read": {"context_filter": "off"}}"#).run("read fry").shows("def fry").omits("#");

    repo.configure(r#"{"read": {"context_filter": "full"}}"#)
        .run("read fry")
        .shows("## oil.wipe\n```oil.py\ndef wipe():\n    return 'wiped'\n```\n")
        .shows("poured")
        .shows("# USED BY:\n## meal.cook (function): Makes dinner.\n")
        .omits("test_fry");
}

#[test]
fn a_whole_file_names_its_neighbours_with_their_kinds() {
    kitchen()
        .run("read pan.py")
        .shows("## oil.pour (function): Adds oil.\n")
        .shows("## oil.HEAT (variable) = 180\n");
}

#[test]
fn a_guess_is_marked_as_one() {
    let repo = Repo::with([
        ("pan.py", "class Pan:\n    def sizzle(self):\n        \"\"\"Makes noise.\"\"\"\n"),
        (
            "cook.py",
            "from pan import Pan\n\ndef guess(thing):\n    thing.sizzle()\n\ndef know(thing, pan: Pan):\n    thing.sizzle()\n    pan.sizzle()\n",
        ),
    ]);
    repo.run("read guess").shows("## pan.Pan.sizzle (possible): Makes noise.");
    assert_eq!(repo.run("read guess --json").json()["context"]["entries"][0]["confidence"], "possible");
    repo.run("read know").shows("## pan.Pan.sizzle: Makes noise.").omits("possible");

    repo.configure(r#"{"read": {"context_filter": "full"}}"#);
    repo.run("read sizzle").shows("## cook.know (function)\n## cook.guess (function, possible)\n");
}

#[test]
fn types_say_what_they_build_on_and_what_they_lack() {
    let repo = Repo::with([
        (
            "Hot.java",
            "package k;\n/** Gives heat. */\npublic interface Hot {\n  void heat();\n  /** Lets go. */\n  void cool();\n}\n",
        ),
        ("Tool.java", "package k;\n/** Hangs on a hook. */\npublic class Tool {}\n"),
        (
            "Pan.java",
            "package k;\npublic class Pan extends Tool implements Hot {\n  public void heat() {}\n}\n",
        ),
        (
            "Pot.java",
            "package k;\n/** Is deep. */\nclass Pot implements Hot {\n  public void heat() {}\n  public void cool() {}\n}\n",
        ),
        ("src/test/java/k/FakeTest.java", "package k;\nabstract class FakeTest implements Hot {}\n"),
    ]);
    repo.run("read Pan")
        .shows("## k.Tool (base class): Hangs on a hook.\n")
        .shows("## k.Hot (interface): Gives heat.\n\tk.Hot.cool(): Lets go. [NEED TO IMPLEMENT]\n");
    repo.run("read Pot").omits("NEED TO IMPLEMENT");
    repo.run("read Hot")
        .shows("## Implemented By\n\tk.Pan [NEED TO IMPLEMENT]\n\tk.Pot: Is deep.\n")
        .omits("Fake");
    repo.run("read Hot.heat").shows("## Implemented By\n\tk.Pan.heat()\n\tk.Pot.heat()\n");
    repo.run("read Tool Hot").shows("## Inherited By (k.Tool)\n\tk.Pan\n");
}

#[test]
fn a_rust_type_names_its_traits() {
    let source = "/// Gives heat.\npub trait Hot { fn heat(&self); }\npub struct Pan;\nimpl Hot for Pan {}\n";
    let repo = Repo::with([("src/lib.rs", source)]);
    repo.run("read Pan")
        .shows("## crate::Hot (trait): Gives heat.\n\tcrate::Hot::heat [NEED TO IMPLEMENT]\n");
}

#[test]
fn named_types_and_dependencies_list_their_users() {
    let repo = shop();
    repo.write("cart/money.go", "package cart\n\ntype Cents int\n\n// Adds tax.\nfunc Tax(c Cents) {}\n")
        .configure(ALL_KINDS);
    repo.run("read Cents").shows("type Cents int").shows("## Used By\n\tex.io/shop/cart.Tax: Adds tax.\n");
    repo.run("read fmt").shows("## fmt (dependency)\n## Used By\n").shows("\tex.io/shop/cart.Show\n");
}

#[test]
fn a_package_lists_what_it_exports_and_its_files() {
    let repo = shop();
    repo.write("stock/doc.go", "// Package stock counts goods.\npackage stock\n\nfunc hidden() {}\n")
        .configure(ALL_KINDS);
    repo.run("read shop/stock")
        .shows("## ex.io/shop/stock (package): Package stock counts goods.\n")
        .shows("\tex.io/shop/stock.Hold (function): Reserves one unit.\n")
        .shows("\tstock/stock.go (file)")
        .omits("hidden");
}

#[test]
fn a_value_is_shown_only_when_it_is_the_variables_own() {
    let long = "1, ".repeat(60);
    let values = format!(
        "export const {{ a, b }} = load();\nexport const size: Map<string, () => void> = make(\n  2,\n);\nexport const long = [{long}];\n"
    );
    let user =
        "import { a, size, long } from './values';\nexport function use() { return [a, size, long]; }\n";
    let repo = Repo::with([("values.ts", values.as_str()), ("user.ts", user)]);
    repo.run("read use").shows("## values.a\n").shows("## values.size = make( 2, )\n").shows("1, 1…\n");
}

#[test]
fn a_section_stops_at_forty_entries() {
    let helpers: String =
        (0..45).map(|n| format!("def step{n}():\n    \"\"\"Does a step.\"\"\"\n")).collect();
    let calls: String = (0..45).map(|n| format!("    step{n}()\n")).collect();
    let repo = Repo::with([("a.py", format!("{helpers}def cook():\n{calls}"))]);
    repo.run("read cook").shows("## a.step39: Does a step.\n… 5 more\n").omits("a.step40");
}

#[test]
fn annotations_stay_within_the_size_budget() {
    let filler = format!("    x = '{}'\n", "x".repeat(900));
    let helpers: String =
        (0..30).map(|n| format!("def step{n}():\n    \"\"\"Does a step.\"\"\"\n{filler}")).collect();
    let calls: String = (0..30).map(|n| format!("    step{n}()\n")).collect();
    let repo = Repo::with([(
        "a.py",
        format!("{helpers}def cook():\n{calls}def feast():\n{calls}{}", filler.repeat(40)),
    )]);
    repo.run("read feast").shows("step29()").shows("… context left out").omits("## ");

    repo.configure(r#"{"read": {"context_filter": "full"}}"#);
    assert!((10_000..=12 * 1024).contains(&repo.run("read cook").stdout().len()));

    repo.configure(r#"{"read": {"context_filter": "full"}, "terminal": {"max_overserve": 0}}"#);
    assert!((20_000..=25 * 1024).contains(&repo.run("read cook").stdout().len()));
    repo.run("read feast").shows("## a.step0");
}
