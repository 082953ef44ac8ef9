//! What a rename changes, and what it leaves.

use std::fs;

use super::{COOK, PAN, apply, assert_has, kitchen, refuses, snapshot};
use crate::harness::{Repo, Run};

#[test]
fn a_preview_writes_nothing_and_git_can_apply_it() {
    let repo = kitchen();
    repo.write("notes.md", "Call fry twice.\n")
        .write("odd.py", "def serve(any):\n    any.fry()  # fry it\n    return 'fry'\n");
    let before = snapshot(&repo);
    let run = repo.run("refactor rename fry sear");
    run.shows("-from pan import fry\n+from pan import sear\n").complains("2 file(s) would change");
    run.shows("possible uses (1):\n  odd.py:2:").shows("in strings (1):\n  odd.py:3:").shows("notes.md:1:");
    assert_eq!(snapshot(&repo), before);

    Run::fed(repo.program("git").arg("apply"), run.stdout_bytes()).succeeds();
    assert_eq!([repo.read("pan.py"), repo.read("cook.py")], [PAN, COOK].map(|it| it.replace("fry", "sear")));
    repo.write("odd.py", "def serve(any):\n    any.sear()\n");
    refuses(&repo, "rename sear char --possible refuse", "odd.py:2");
    apply(&repo, "rename sear char --possible change");
    assert_has(&repo, "odd.py", &["any.char()"]);

    repo.write(
        "odd.py",
        "def serve(any):\n    any.stir(1, 2)\n\n\nclass Pot:\n    def stir(self, a, b):\n        pass\n",
    );
    repo.run("refactor signature stir --order 2,1").shows("possible uses (1):\n  odd.py:2:");
    refuses(&repo, "signature stir --order 2,1 --possible refuse", "odd.py:2");
    apply(&repo, "signature stir --order 2,1 --possible change");
    assert_has(&repo, "odd.py", &["any.stir(2, 1)"]);
}

#[test]
fn python_keywords_exports_aliases_and_overrides() {
    let repo = Repo::with([
        (
            "pan.py",
            "__all__ = ['fry', 'Pan']\n\n\ndef fry(food, minutes=1):\n    return food * minutes\n\n\nclass Pan:\n    def heat(self):\n        return 1\n",
        ),
        (
            "cook.py",
            "import pan\nfrom pan import Pan, fry as cook\n\n\nclass Wok(Pan):\n    def heat(self):\n        return super().heat()\n\n\ndef heat():\n    return cook('a', minutes=2) + pan.fry('b') + dict(minutes=3)\n",
        ),
    ]);
    for line in ["fry sear", "sear.minutes time", "Wok.heat warm"] {
        apply(&repo, &format!("rename {line}"));
    }
    assert_has(
        &repo,
        "pan.py",
        &["['sear', 'Pan']", "def sear(food, time=1):\n    return food * time", "def warm(self)"],
    );
    assert_has(
        &repo,
        "cook.py",
        &[
            "sear as cook",
            "super().warm()",
            "def heat():",
            "cook('a', time=2) + pan.sear('b') + dict(minutes=3)",
        ],
    );
}

#[test]
fn shorthands_are_spelled_out_and_format_arguments_follow() {
    let repo = Repo::with([
        (
            "pan.ts",
            "export interface Pan { size: number }\nexport function make(size: number): Pan {\n  return { size };\n}\nexport function area({ size }: Pan) {\n  return size * size;\n}\n",
        ),
        ("index.ts", "export { make, area as surface } from './pan';\n"),
        ("Cargo.toml", "[package]\nname = \"k\"\n"),
        (
            "src/lib.rs",
            "pub struct Pot { pub depth: u8 }\npub fn fill(depth: u8) -> Pot {\n    println!(\"{depth} {depth:?} {{depth}}\");\n    Pot { depth }\n}\n",
        ),
    ]);
    for line in ["Pan.size width", "make forge", "pan.area extent", "fill.depth level"] {
        apply(&repo, &format!("rename {line}"));
    }
    assert_has(&repo, "pan.ts", &["return { width: size };", "extent({ width: size }: Pan)", "size * size"]);
    assert_eq!(repo.read("index.ts"), "export { forge, extent as surface } from './pan';\n");
    assert_has(&repo, "src/lib.rs", &["\"{level} {level:?} {{depth}}\"", "Pot { depth: level }"]);
}

#[test]
fn of_two_locals_with_one_name_only_the_one_meant_changes() {
    let go = |second: &str| {
        format!(
            "package p\n\nfunc f() {{\n\t{{\n\t\tn := 1\n\t\tprint(n)\n\t}}\n\t{{\n\t\t{second} := 2\n\t\tprint({second})\n\t}}\n}}\n"
        )
    };
    let repo = Repo::with([("go.mod", "module m\n"), ("a.go", &*go("n"))]);
    refuses(&repo, "rename f.n m", "several have that name");
    apply(&repo, "rename a.go:10:9 m");
    assert_eq!(repo.read("a.go"), go("m"));
}

#[test]
fn a_java_file_is_renamed_with_its_class_and_comes_back_on_undo() {
    let repo = Repo::with([
        ("k/Pan.java", "package k;\n\npublic class Pan {\n    public Pan() {}\n}\n"),
        (
            "app/Cook.java",
            "package app;\n\nimport k.Pan;\n\n/** Uses a {@link Pan}. */\nclass Cook {\n    Pan pan = new Pan();\n}\n",
        ),
    ]);
    let before = snapshot(&repo);
    repo.run("refactor rename k.Pan Wok").shows("rename from k/Pan.java\nrename to k/Wok.java");
    apply(&repo, "rename k.Pan Wok");
    assert!(!repo.path("k/Pan.java").exists());
    assert_has(&repo, "k/Wok.java", &["class Wok {\n    public Wok() {}"]);
    assert_has(&repo, "app/Cook.java", &["import k.Wok;", "{@link Pan}", "Wok pan = new Wok();"]);
    repo.run("undo").shows("undid refactor");
    assert_eq!(snapshot(&repo), before);
}

#[test]
fn every_other_language_can_rename_and_nothing_more() {
    let pairs = [
        [
            ("pan.c", "int fry_c(int n) { return n; }\n"),
            ("cook.c", "int fry_c(int n);\nint dine(void) { return fry_c(1); }\n"),
        ],
        [
            ("pan.hpp", "struct Pan { int fry_cpp(); };\n"),
            (
                "cook.cpp",
                "#include \"pan.hpp\"\nint Pan::fry_cpp() { return 1; }\nint sup(Pan p) { return p.fry_cpp(); }\n",
            ),
        ],
        [
            ("Pan.cs", "class Pan { public int fry_cs() => 1; }\n"),
            ("Cook.cs", "class Cook { int Dine(Pan p) => p.fry_cs(); }\n"),
        ],
        [
            ("Pan.kt", "package a\nfun fry_kt() = 1\n"),
            ("Cook.kt", "package b\nimport a.fry_kt\nfun dine() = fry_kt()\n"),
        ],
        [
            ("Pan.scala", "package s\nobject Pan { def fry_scala(): Int = 1 }\n"),
            ("Cook.scala", "package s\nobject Cook { def dine(): Int = Pan.fry_scala() }\n"),
        ],
        [
            ("Pan.swift", "func fry_swift() -> Int { return 1 }\n"),
            ("Cook.swift", "func dine() -> Int { return fry_swift() }\n"),
        ],
        [
            ("pan.rb", "class Pan\n  def fry_rb\n    1\n  end\nend\n"),
            ("cook.rb", "require_relative 'pan'\ndef dine\n  Pan.new.fry_rb\nend\n"),
        ],
        [
            ("Pan.php", "<?php\nclass Pan { function fry_php() { return 1; } }\n"),
            ("Cook.php", "<?php\nfunction dine(Pan $p) { return $p->fry_php(); }\n"),
        ],
        [
            ("a.js", "export function fry_vue() {}\n"),
            (
                "Cook.vue",
                "<script setup>\nimport { fry_vue } from './a.js'\n</script>\n<template><p @click=\"fry_vue()\" /></template>\n",
            ),
        ],
        [
            ("b.js", "export function fry_svelte() {}\n"),
            (
                "Cook.svelte",
                "<script>\nimport { fry_svelte } from './b.js'\n</script>\n<p>{fry_svelte()}</p>\n",
            ),
        ],
    ];
    let repo = Repo::with(pairs.concat());
    refuses(&repo, "signature fry_rb --add n=1", "only `rename` is supported");
    for pair in pairs {
        let suffix = pair[1].0.split('.').nth(1).unwrap();
        apply(&repo, &format!("rename fry_{suffix} sear_{suffix}"));
        pair.iter().for_each(|(path, text)| assert_eq!(repo.read(path), text.replace("fry_", "sear_")));
    }
}

#[test]
fn line_ends_marks_encodings_and_modes_stay() {
    let pan =
        |name: &str| [b"\xEF\xBB\xBF", PAN.replace("fry", name).replace('\n', "\r\n").as_bytes()].concat();
    let cook = |name: &str| {
        [&b"# coding: latin-1\n# caf\xE9\t \n"[..], COOK.replace("fry", name).trim_end().as_bytes()].concat()
    };
    let repo = Repo::with([("pan.py", pan("fry")), ("cook.py", cook("fry"))]);
    #[cfg(unix)]
    fs::set_permissions(repo.path("cook.py"), std::os::unix::fs::PermissionsExt::from_mode(0o751)).unwrap();
    let mode = || fs::metadata(repo.path("cook.py")).unwrap().permissions();
    let first_mode = mode();

    refuses(&repo, "rename fry sauté", "cook.py is not UTF-8");
    apply(&repo, "rename fry sear");
    assert_eq!(["pan.py", "cook.py"].map(|it| fs::read(repo.path(it)).unwrap()), [pan("sear"), cook("sear")]);
    assert_eq!(mode(), first_mode);

    apply(&repo, "extract pan.py:2-3 prepare");
    apply(&repo, "move prepare prep.py");
    for text in ["pan.py", "prep.py"].map(|it| repo.read(it)) {
        assert_eq!(text.matches('\n').count(), text.matches("\r\n").count(), "{text:?}");
    }
    assert!(repo.read("pan.py").starts_with("\u{feff}from prep import prepare\r\n"));
}

#[test]
fn descriptions_and_memories_follow_a_plan_and_its_undo() {
    let repo = kitchen();
    repo.run("update-description fry function Makes it crisp.").succeeds();
    repo.run("memory save --title 'Mind the oil' --what 'It spits.' --resource pan.fry").succeeds();
    // Name, file and body all change, so that only the refactoring knows who is who.
    let plan = r#"[{"op": "inline", "line": "pan.py:2"}, {"op": "signature", "id": "fry", "order": [2, 1]},
        {"op": "rename", "id": "fry", "name": "sear"}, {"op": "move", "id": "sear", "file": "wok.py"}]"#;
    repo.run_with_input("refactor plan - --apply", plan).succeeds();
    repo.run("read wok.sear").shows("Mind the oil");
    repo.run("read dinner").shows("Makes it crisp.");
    repo.run("undo").succeeds();
    repo.run("read pan.fry").shows("Mind the oil");
    repo.run("read dinner").shows("Makes it crisp.");
}
