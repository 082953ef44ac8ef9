//! The code that `read` prints.

use crate::harness::Repo;

const CART: &str = r#"package cart

import (
	"fmt"
	"ex.io/shop/stock"
)

const Limit = 50

// One line of an order.
type Item struct{ SKU string }

// Cost in cents.
func (it Item) Price() int { return 1 }

type Cart struct{ items []Item }

func NewCart() *Cart { return &Cart{} }

func (c *Cart) Add(it Item) bool {
	c.items = append(c.items, it)
	return it.Price() <= Limit && stock.Hold(it.SKU)
}

func Show(c *Cart) { fmt.Println(c) }
"#;

pub fn shop() -> Repo {
    Repo::with([
        ("go.mod", "module ex.io/shop\n"),
        ("cart/cart.go", CART),
        (
            "stock/stock.go",
            "package stock\n\n// Reserves one unit.\nfunc Hold(sku string) bool { return true }\n",
        ),
    ])
}

/// A Python function of this many lines.
fn function(name: &str, lines: usize, indent: &str) -> String {
    let body: String = (1..lines).map(|n| format!("{indent}    {name}_{n} = {n}\n")).collect();
    format!("{indent}def {name}(self):\n{body}")
}

#[test]
fn a_method_comes_with_its_imports_its_small_type_and_its_context() {
    shop().run("read Cart.Add Zeppelin").prints(
        r#"```cart/cart.go
import (
	"ex.io/shop/stock"
)

type Cart struct{ items []Item }

func (c *Cart) Add(it Item) bool {
	c.items = append(c.items, it)
	return it.Price() <= Limit && stock.Hold(it.SKU)
}
```

# CONTEXT:
## ex.io/shop/cart.Item: One line of an order.
	ex.io/shop/cart.(Item).Price: Cost in cents.
## ex.io/shop/stock.Hold: Reserves one unit.
## ex.io/shop/cart.Limit = 50

# UNRESOLVED:
- Zeppelin: not found
"#,
    );
}

#[test]
fn files_come_as_asked_declarations_in_line_order_and_nothing_twice() {
    let repo = shop();
    let run = repo.run("read Hold Show Cart.Add Cart Show");
    let at = |text| {
        assert_eq!(run.stdout().matches(text).count(), 1, "{text}\n{run}");
        run.stdout().find(text)
    };
    let order = [
        "```stock/stock.go",
        "```cart/cart.go",
        "\"fmt\"",
        "type Cart",
        "func NewCart",
        ") Add(",
        "func Show",
    ];
    assert!(order.map(at).is_sorted(), "{run}");
    run.omits("stock.Hold:");
}

#[test]
fn a_go_struct_brings_its_constructor_and_lists_its_methods() {
    shop().run("read Cart").shows("func NewCart()").shows("## ex.io/shop/cart.(Cart).Add\n").omits("append");
}

#[test]
fn a_large_type_is_named_and_not_shown() {
    let source = format!(
        "class Pan:\n    \"\"\"Holds oil.\"\"\"\n{}{}",
        function("fry", 2, "    "),
        function("soak", 12, "    ")
    );
    Repo::with([("pan.py", source)]).run("read Pan.fry").prints(
        "```pan.py\n    def fry(self):\n        fry_1 = 1\n```\n\n# CONTEXT:\n## pan.Pan (enclosing type): Holds oil.\n",
    );
}

#[test]
fn a_rust_method_stands_in_its_impl_block() {
    let source = "use std::fmt::Debug;\nuse std::io;\n\npub struct Pan<T>(T);\n\nimpl<T: Debug> Pan<T> {\n    fn soak() {}\n\n    fn fry(&self) {}\n}\n";
    Repo::with([("src/lib.rs", source)]).run("read fry").prints(
        "```src/lib.rs\nuse std::fmt::Debug;\n\npub struct Pan<T>(T);\n\nimpl<T: Debug> Pan<T> {\n    fn fry(&self) {}\n}\n```\n",
    );
}

#[test]
fn only_the_imports_that_the_code_uses_are_shown() {
    let repo = Repo::with([
        (
            "pan.py",
            "import os\nimport json\nfrom oil import (\n    olive,\n    palm,\n    rape,\n)\nfrom salt import *\n\n\
                    def fry(os):\n    # json\n    return palm(os.json)\n\ndef season():\n    return pinch()\n",
        ),
        ("oil.py", "def olive(): pass\ndef palm(x): pass\ndef rape(): pass\n"),
        ("salt.py", "def pinch(): pass\n"),
    ]);
    repo.run("read fry").shows("```pan.py\nfrom oil import (\n    palm,\n)\n\ndef fry");
    repo.run("read season").shows("```pan.py\nfrom salt import *\n\ndef season");
}

#[test]
fn a_guarded_import_is_unindented_and_a_later_repeat_is_left_out() {
    let source = "if TYPE_CHECKING:\n    from oil import (\n        Palm,\n    )\n\ndef fry(oil: Palm): pass\n\n\
                  if __name__ == '__main__':\n    from demo import Palm\n";
    Repo::with([("pan.py", source)])
        .run("read fry")
        .shows("```pan.py\nfrom oil import (\n    Palm,\n)\n\ndef fry");
}

#[test]
fn a_skeleton_folds_long_declarations_and_keeps_all_else() {
    let (short, long) = (function("stir", 12, ""), function("stew", 13, ""));
    let source = format!("# Recipes\nimport os\n\n{long}\n\n{short}print(1)\n");
    let repo = Repo::with([("pot.py", &source)]);
    let folded = format!(
        "```pot.py\n# Recipes\nimport os\n\ndef stew(self):\n    ⋯ +12 lines of stew ⋯\n\n\n{short}print(1)\n```\n"
    );
    repo.run("read pot.py").prints(&folded);

    let whole = format!("```pot.py\n{source}```\n");
    repo.run("read pot.py --full").prints(&whole);
    repo.run("read pot.py stew").prints(&whole);
    for config in [
        r#"{"read": {"file_mode": "full"}}"#,
        r#"{"mode": "mcp"}"#,
        r#"{"read": {"skeleton_threshold": 13}}"#,
    ] {
        repo.configure(config).run("read pot.py").prints(&whole);
    }
}

#[test]
fn a_skeleton_names_the_members_of_a_folded_type() {
    let source = format!("class Pot:\n{}{}", function("stew", 9, "    "), function("stir", 9, "    "));
    let repo = Repo::with([("pot.py", source)]);
    repo.run("read pot.py")
        .shows("class Pot:\n    ⋯ +18 lines of Pot ⋯\n```")
        .shows("## pot.Pot (struct)\n\tpot.Pot.stew (method)\n\tpot.Pot.stir (method)\n");
    repo.run("read pot.py stir").shows("stir_8").shows("⋯ +9 lines of Pot ⋯").omits("stew_1");
}

#[test]
fn a_very_long_declaration_is_cut_until_asked_for_in_full() {
    let class =
        format!("class Pot:\n    size = 3\n{}{}", function("boil", 90, "    "), function("stir", 90, "    "));
    let repo = Repo::with([("pot.py", function("stew", 161, "") + &function("soak", 160, "") + &class)]);
    repo.run("read soak").shows("soak_159");
    repo.run("read stew")
        .prints("```pot.py\ndef stew(self):\n    ⋯ +160 lines of stew ⋯ (--full shows them)\n```\n");
    repo.run("read Pot").shows(
        "class Pot:\n    size = 3\n    def boil(self):\n    def stir(self):\n    ⋯ +178 lines of Pot ⋯",
    );
    repo.run("read stew --full").shows("stew_160");
    repo.configure(r#"{"read": {"max_symbol_lines": 0}}"#).run("read stew").shows("stew_160");
}

#[test]
fn line_ranges_mode_gives_spans() {
    let repo = shop();
    repo.write("pot.py", function("stew", 20, "")).configure(r#"{"mode": "intercept_line_ranges"}"#);
    repo.run("read Cart.Add").shows("## ex.io/shop/stock.Hold (stock/stock.go:4-4): Reserves one unit.");
    repo.run("read pot.py").shows("⋯ +19 lines of stew (pot.py:1-20) ⋯");
}

#[test]
fn only_the_configured_kinds_are_read() {
    let repo = shop();
    repo.write("NOTES.md", "tea\n");
    repo.run("read Limit").exits(1).complains("variable").complains("file, function, struct, interface");
    repo.configure(r#"{"read": {"kinds": ["function", "variable"]}}"#);
    repo.run("read Limit").shows("const Limit = 50");
    repo.run("read Cart.Add").shows(") Add(").omits("type Cart");
    for id in ["Cart", "cart/cart.go", "NOTES.md"] {
        repo.run(&format!("read {id}")).exits(1).complains("function, variable");
    }
}

#[test]
fn other_files_are_printed_raw_or_refused() {
    let repo = shop();
    repo.write("NOTES.md", "tea\r\nmilk")
        .write("logo.png", b"\x89PNG\0\0")
        .write("big.txt", "x".repeat(600_000));
    repo.write(".gitignore", "*.log\n").write("run.log", "ran\n").write("wide.txt", b"\xFF\xFEh\0i\0");
    repo.run("read NOTES.md").prints("tea\r\nmilk");
    repo.run("read run.log go.mod").prints("```run.log\nran\n```\n\n```go.mod\nmodule ex.io/shop\n```\n");
    repo.run("read wide.txt").prints("hi");
    repo.run("read logo.png").exits(1).complains("binary");
    repo.run("read big.txt").exits(1).complains("read.max_file_size");
}

#[test]
fn backticks_in_the_source_do_not_end_the_fence() {
    let source = "def doc():\n    return '''\n````py\n```\n'''\n";
    Repo::with([("a.py", source)]).run("read doc").prints(&format!("`````a.py\n{source}`````\n"));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = "import os\ndef fry():\n    return os.sep\ndef boil():\n    \"\"\"Heats water.\"\"\"\n    return fry()\n";
    let path = "厨房/año nuevo.py";
    let repo = Repo::with([(path, clean)]);
    let lines = [
        "read fry",
        "read boil",
        "read '厨房/año nuevo.py'",
        "read 'año nuevo.py:4'",
        "grep 'fry\\(\\)$'",
        "grep -x 'import os'",
    ];
    let answers = || lines.map(|line| repo.run(line).stdout().to_owned());
    let expected = answers();
    assert!(expected[0].starts_with("```厨房/año nuevo.py\nimport os\n\ndef fry():"), "{expected:?}");
    assert!(
        expected[4].contains("# 厨房/año nuevo.boil — Heats water.\n厨房/año nuevo.py:6:"),
        "{expected:?}"
    );
    for saved in [format!("\u{FEFF}{clean}"), clean.replace('\n', "\r\n"), clean.trim_end().to_owned()] {
        repo.write(path, saved);
        assert_eq!(answers(), expected);
    }

    repo.write(path, b"# caf\xE9\ndef fry():\n    return 'cr\xE8me'\n");
    assert!(repo.run("read fry").stdout_bytes().ends_with(b"\ndef fry():\n    return 'cr\xE8me'\n```\n"));
    assert!(repo.run("grep return").stdout_bytes().ends_with(b".py:3:    return 'cr\xE8me'\n"));
    assert_eq!(
        repo.run("read fry --json").json()["files"][0]["source"],
        "def fry():\n    return 'cr\u{FFFD}me'\n"
    );
}

#[test]
fn a_declaration_in_a_minified_line_comes_alone() {
    let source: String = (0..200).map(|n| format!("function f{n}(){{return {n}}}")).collect();
    Repo::with([("a.js", source)]).run("read f100").prints("```a.js\nfunction f100(){return 100}\n```\n");
}

#[test]
fn json_has_what_the_text_has() {
    let reading = shop().run("read Cart.Add Hodl --json").json();
    assert_eq!(reading["resources"][0]["id"], "ex.io/shop/cart.(Cart).Add");
    assert_eq!(reading["resources"][0]["start_line"], 20);
    assert_eq!(reading["files"][0]["path"], "cart/cart.go");
    assert_eq!(reading["context"]["entries"][0]["members"][0]["description"], "Cost in cents.");
    assert_eq!(reading["context"]["entries"][2]["value"], "50");
    assert_eq!(reading["unresolved"][0]["cause"], "not_found");
    assert_eq!(reading["unresolved"][0]["candidates"][0]["name"], "Hold");
}

#[test]
fn colour_only_adds_escapes() {
    let repo = shop();
    for line in ["read Cart.Add Hodl cart.go:20", "grep -i -C 1 'it|hold'"] {
        let run = repo.run(&format!("{line} --color always"));
        let mut pieces = run.shows("\x1b[").stdout().split("\x1b[");
        let first = pieces.next().into_iter();
        let plain: String = first.chain(pieces.map(|piece| piece.split_once('m').unwrap().1)).collect();
        repo.run(line).prints(&plain);
    }
}
