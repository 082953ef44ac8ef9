//! What would change a program's meaning changes nothing, and says where.

use super::{kitchen, refuses};
use crate::harness::Repo;

#[test]
fn a_name_must_be_a_name_and_free() {
    let repo = kitchen();
    repo.write("loud.py", "from pan import fry\n\n\ndef shout(text):\n    return print(fry(text, 1))\n");
    for (line, why) in [
        ("rename fry class", "`class` is a keyword in python"),
        ("rename fry 'a b'", "`a b` is not a name"),
        ("rename fry fry", "already called"),
        ("rename fry dinner", "`dinner` is taken, at cook.py:4"),
        ("rename fry text", "a name would mean the local `text`, and no longer pan.fry, at loud.py:5"),
        ("rename fry print", "loud.py:5"),
        ("rename fry.heat note", "`note` is taken, at pan.py:3"),
        ("rename boil simmer", "boil"),
        ("extract pan.py:2-3 fry", "`fry` is taken"),
        ("signature fry --add heat=1", "`heat` is taken"),
        ("move dinner pan.go", "not a python file"),
        ("move dinner ../out.py", "outside the repository"),
    ] {
        refuses(&repo, line, why);
    }
}

#[test]
fn a_range_must_be_whole_statements_with_one_way_out() {
    let repo = Repo::with([(
        "a.py",
        "LIMIT = 1\n\n\ndef f(xs):\n    total = sum(\n        xs\n    )\n    for x in xs:\n        if x:\n            break\n    if total:\n        return 1\n    return total\n",
    )]);
    for (lines, why) in [
        ("5-6", "the range cuts a statement, at a.py:"),
        ("6-7", "the range cuts a statement"),
        ("8-9", "the range cuts a statement"),
        ("9-10", "control leaves the lines"),
        ("11-12", "return on some paths and not on others, at a.py:12"),
        ("1-1", "cuts a statement"),
        ("2-3", "hold no code"),
        ("7-5", "ends before it starts"),
        ("5-99", "the file has lines 1 to 13"),
    ] {
        refuses(&repo, &format!("extract a.py:{lines} part"), why);
    }
}

#[test]
fn side_effects_keep_their_number_and_order() {
    let source = "\
class Pot:
    def __init__(self):
        self.level = 0

    def fill(self):
        self.level += 1
        return self.level


def twice(x):
    return x + x


def pair(a, b):
    return a


def run(pot: Pot):
    once = pot.fill()
    before = pot.level
    pot.fill()
    made = []
    made.append(once + once + before)
    return twice(pot.fill()) + pair(pot.level, pot.fill()) + len(made)
";
    let patching = "import a\n\n\ndef patch():\n    old = a.twice\n    a.twice = abs\n    a.twice = old\n";
    let repo = Repo::with([("a.py", source), ("b.py", patching)]);
    for (line, why) in [
        ("inline b.py:5", "a side effect may change the result, at b.py:7"),
        ("inline a.py:19", "may have a side effect, and would be evaluated a second time, at a.py:23"),
        ("inline a.py:20", "a side effect may change the result"),
        ("inline a.py:22", "is a new object"),
        ("inline a.py:10", "the argument `pot.fill()` may have a side effect"),
        ("signature pair --order 2,1", "would be evaluated before `pot.level`"),
        ("signature pair --remove b", "the argument `pot.fill()` may have a side effect, at a.py:24"),
        ("signature pair --remove a", "the parameter is used, at a.py:15"),
    ] {
        refuses(&repo, line, why);
    }
}

#[test]
fn what_is_called_unseen_or_would_close_a_cycle_stays() {
    let repo = Repo::with([
        ("go.mod", "module m\n"),
        (
            "low/low.go",
            "package low\n\nimport \"bytes\"\n\ntype Sizer interface{ Cap() int }\n\nfunc Use(s Sizer) int { return s.Cap() }\n\nfunc Base() int { return Use(&bytes.Buffer{}) }\n\nfunc Twice() int { return Base() * 2 }\n",
        ),
        (
            "top/top.go",
            "package top\n\nimport \"m/low\"\n\ntype T struct{}\n\nfunc (T) String() string { return \"\" }\n\nvar F = low.Twice\n",
        ),
        ("mid/mid.go", "package mid\n\nimport \"m/top\"\n\nfunc Far() top.T { return top.T{} }\n"),
        ("a.py", "class Base:\n    pass\n\n\nclass Heir(Base):\n    pass\n\n\nHEIR = Heir()\n"),
    ]);
    for (line, why) in [
        ("rename low.Twice twice", "would not be exported, and top/top.go uses it"),
        ("rename T.String Text", "calls m/top.(T).String by that name"),
        ("rename Sizer.Cap Room", "a type from outside the project implements Sizer, at low/low.go:9"),
        ("signature Twice --add 'n int=1'", "used as a value, whose calls we cannot follow, at top/top.go:9"),
        ("move low.Base top/top.go", "import cycle"),
        ("move mid.Far low/low.go", "import cycle"),
        ("move Heir b.py", "import cycle"),
    ] {
        refuses(&repo, line, why);
    }
}

#[test]
fn a_use_in_a_macro_or_through_a_prototype_is_not_passed_over() {
    let rust = "pub struct Pan;\nimpl Pan {\n    pub fn heat(&self) {}\n}\nmacro_rules! warm {\n    ($pan:expr) => { $pan.heat() };\n}\n";
    let script =
        "function Lid(size) {}\nfunction Pot() {}\nPot.prototype.Lid = Lid;\nmodule.exports = Pot;\n";
    let repo =
        Repo::with([("Cargo.toml", "[package]\nname = \"k\"\n"), ("src/lib.rs", rust), ("pot.js", script)]);
    refuses(&repo, "rename Pan::heat warm_up", "a macro's text may mean it, at src/lib.rs:6");
    refuses(&repo, "signature Pan::heat --add 'n: u8=1'", "a macro's text may call it, at src/lib.rs:6");
    refuses(
        &repo,
        "signature pot.js:1:10 --remove size",
        "used as a value, whose calls we cannot follow, at pot.js:3",
    );
    repo.write("hob.js", "function Hob() {}\nHob.prototype.Pot = require('./pot');\nmodule.exports = Hob;\n");
    refuses(&repo, "move pot.js:1:10 hob.js", "hob.js loads pot.js, which would have to import it back");
    repo.write("keys.ts", "export class Oven { heat = 1 }\nexport const KEYS: (keyof Oven)[] = ['heat'];\n");
    refuses(&repo, "rename Oven.heat warmth", "`keyof Oven`, at keys.ts:2");
    super::apply(&repo, "signature Pan::heat --add 'n: u8=1' --possible change");
    assert!(repo.read("src/lib.rs").contains("$pan.heat(1)"));
}

#[test]
fn a_type_that_is_narrowed_or_not_spelled_is_never_guessed() {
    let script = "export function size(text?: string) {\n  if (!text) {\n    throw new Error();\n  }\n  return text.length;\n}\n";
    let go = "package p\n\nimport \"far.example/lib\"\n\nfunc f() {\n\tn := lib.Count()\n\tprint(n)\n}\n";
    let repo = Repo::with([("a.ts", script), ("go.mod", "module m\n"), ("a.go", go)]);
    refuses(&repo, "extract a.ts:2-4 check", "later code may rely on the lines' test of `text`, at a.ts:5");
    refuses(&repo, "extract a.go:7-7 show", "give it with --type 'n=TYPE'");
    super::apply(&repo, "extract a.go:7-7 show --type n=lib.Size");
    assert!(repo.read("a.go").ends_with("\tshow(n)\n}\n\nfunc show(n lib.Size) {\n\tprint(n)\n}\n"));
}
