//! Each tool, on a project that fails to compile and on one that fails a test.

use serde_json::{Value, json};

use super::{arac, counts, failed, place};
use crate::harness::{Repo, Run};

#[track_caller]
fn assert_one_error(report: &Value, at: &str, saying: &str) {
    assert_eq!(report["errors"], 1, "{report:#}");
    assert_eq!(place(&report["diagnostics"][0]), at, "{report:#}");
    assert!(report["diagnostics"][0]["message"].as_str().unwrap().contains(saying), "{report:#}");
}

#[track_caller]
fn assert_one_failure(report: &Value, at: &str, showing: &str) {
    assert_eq!(counts(report), [1, 1, 1], "{report:#}");
    assert_eq!(report["failures"].as_array().unwrap().len(), 1, "{report:#}");
    assert_eq!(place(&report["failures"][0]), at, "{report:#}");
    assert!(report["failures"][0]["context"].as_str().unwrap().contains(showing), "{report:#}");
}

#[test]
fn cargo_in_a_workspace_member() {
    const LIB: &str = "pub fn bake() -> u32 {\n    let idle = 1;\n    3\n}\n\
        #[cfg(feature = \"gas\")]\npub fn light() -> u32 {\n    \"flame\"\n}\n\
        #[test]\nfn burns() {\n    assert_eq!(bake(), 4);\n}\n#[test]\nfn rises() {}\n#[test]\n#[ignore]\nfn slow() {}\n";
    let repo = Repo::with([
        ("Cargo.toml", "[workspace]\nmembers = [\"my oven\"]\nresolver = \"2\"\n"),
        (
            "my oven/Cargo.toml",
            "[package]\nname = \"oven\"\nedition = \"2021\"\n[lib]\ndoctest = false\n[features]\ngas = []\n",
        ),
        ("my oven/src/lib.rs", LIB),
    ]);

    let report = failed(&repo, "check --path 'my oven/src' --features gas --profile release");
    assert_one_error(&report, "my oven/src/lib.rs:7 in oven::light", "expected `u32`, found `&str`");
    assert_eq!(
        [&report["diagnostics"][0]["code"], &report["diagnostics"][0]["column"]],
        [&json!("E0308"), &json!(5)]
    );
    repo.run("findings --severity error").shows("my oven/src/lib.rs:7").shows("mismatched types");

    let report = failed(&repo, "test");
    assert_one_failure(&report, "my oven/src/lib.rs:11 in oven::burns", "right: 4");
    assert_eq!([&report["warnings"], &report["diagnostics"][0]["line"]], [1, 2]);
}

#[test]
fn go() {
    const TESTS: &str = "package oven\n\nimport \"testing\"\n\nfunc TestBake(t *testing.T) {\n\tt.Run(\"rye\", func(t *testing.T) {\n\
        \t\tt.Errorf(\"got %d\", Bake())\n\t})\n}\nfunc TestRise(t *testing.T) {}\nfunc TestSlow(t *testing.T) { t.Skip() }\n";
    let repo = Repo::with([
        ("go.mod", "module example.com/shop\n\ngo 1.19\n"),
        ("oven/oven.go", "package oven\n\nfunc Bake() int {\n\treturn flour\n}\n"),
        ("oven/oven_test.go", TESTS),
    ]);
    for action in ["build", "check", "test"] {
        assert_one_error(&failed(&repo, action), "oven/oven.go:4 in example.com/shop/oven.Bake", "flour");
    }

    repo.write("oven/oven.go", "package oven\n\nfunc Bake() int {\n\treturn 3\n}\n");
    let report = failed(&repo, "test");
    assert_one_failure(&report, "oven/oven_test.go:7 in example.com/shop/oven.TestBake", "got 3");
    assert_eq!(report["failures"][0]["name"], "example.com/shop/oven.TestBake/rye");
    arac(&repo, "build start test --wait -- -run Rise").shows("1 passed, 0 failed");
}

#[test]
fn npm() {
    const TESTS: &str = "const test = require('node:test');\nconst assert = require('node:assert');\nfunction burns() {\n  \
        assert.strictEqual(3, 4);\n}\ntest('burns', () => burns());\ntest('rises', () => {});\ntest('slow', { skip: true }, () => {});\n";
    let repo = Repo::with([
        (
            "package.json",
            "\u{feff}{\"scripts\": {\"build\": \"tsc --noEmit\", \"test\": \"node --test\"}}\r\n",
        ),
        (
            "tsconfig.json",
            r#"{"compilerOptions": {"lib": ["es5"], "skipLibCheck": true}, "include": ["src"]}"#,
        ),
        ("src/oven.ts", "export function bake(): number {\n  return 'rye';\n}\n"),
        ("oven.test.js", TESTS),
    ]);
    let report = failed(&repo, "build");
    assert_one_error(&report, "src/oven.ts:2 in src/oven.bake", "not assignable");
    assert_eq!(report["diagnostics"][0]["code"], "TS2322");

    let report = failed(&repo, "test");
    assert_eq!(counts(&report), [1, 1, 1], "{report:#}");
    assert_eq!([&report["failures"][0]["name"], &report["failures"][0]["path"]], ["burns", "oven.test.js"]);
    assert!(report["failures"][0]["context"].as_str().unwrap().contains("3 !== 4"), "{report:#}");

    arac(&repo, "build start lint")
        .exits(2)
        .complains("no script `lint`; name one as the target: build, test");
}

#[test]
fn make_with_a_compiler_in_another_folder_and_with_pytest() {
    let repo = Repo::with([
        ("Makefile", "all:\n\t$(MAKE) -C src\ntest:\n\tpytest -q\n"),
        ("src/Makefile", "all:\n\tcc -c oven.c\n"),
        ("src/oven.c", "int bake(void) {\n  return flour;\n}\n"),
        ("test_oven.py", PYTEST),
        ("oven.py", "def bake():\n    return 3\n"),
    ]);
    assert_one_error(&failed(&repo, "build"), "src/oven.c:2 in bake", "flour");
    assert_one_failure(&failed(&repo, "test"), "test_oven.py:5 in test_oven.test_burns", "assert 3 == 4");
    // With no diagnostic to explain a failure, the output does.
    arac(&repo, "build start lint --wait").exits(1).shows("No rule to make target 'lint'");
}

const PYTEST: &str = "import pytest\nfrom oven import bake\n\ndef test_burns():\n    assert bake() == 4\n\n\
    def test_rises(): pass\n\n@pytest.mark.skip\ndef test_slow(): pass\n";

#[test]
fn python() {
    let repo = Repo::with([
        ("pyproject.toml", ""),
        ("oven.py", "def bake(:\n    return 3\n"),
        ("tests/test_oven.py", PYTEST),
    ]);
    for action in ["build", "test"] {
        let report = failed(&repo, action);
        let first = &report["diagnostics"][0];
        assert_eq!(
            [&first["path"], &first["line"], &first["code"]],
            [&json!("oven.py"), &json!(1), &json!("SyntaxError")],
            "{report:#}"
        );
    }

    repo.write("oven.py", "def bake():\n    return 3\n");
    assert_one_failure(
        &failed(&repo, "test"),
        "tests/test_oven.py:5 in tests/test_oven.test_burns",
        "assert 3 == 4",
    );
    repo.run("build result")
        .exits(1)
        .shows("Tests: 1 passed, 1 failed, 1 skipped")
        .shows("`tests.test_oven.test_burns` at");
    repo.run("ledger list").shows(r#"test {"command":"pytest --tb=short","passed":false}"#);

    // A line number is not applied to bytes that it did not come from.
    repo.write("tests/test_oven.py", format!("def other():\n\n\n\n    pass\n{PYTEST}"));
    repo.run("build status").shows("the file has changed since").omits("other");
}

#[test]
fn maven_is_detected() {
    let repo = Repo::with([("shop/pom.xml", "<project>\n")]);
    let report = failed(&repo, "test --path shop --profile fast -- --offline");
    assert_eq!(report["command"], "mvn --batch-mode test --activate-profiles=fast --offline");
    assert!(report["output"].as_str().unwrap().contains("POM"), "{report:#}");
}

#[test]
fn a_bad_request_names_its_cause_and_starts_nothing() {
    let repo = Repo::with([("a/Makefile", "all:\n"), ("b/package.json", "{"), ("c/notes.txt", "")]);
    for (line, cause) in [
        ("--path c", "no project in"),
        ("--path d", "d: no such folder"),
        ("--path ..", "outside the repository"),
        ("--path a --features x", "make takes no features"),
        ("--path b", "package.json: EOF while parsing"),
        ("bake", "invalid value 'bake'"),
    ] {
        arac(&repo, &format!("build start {line}")).exits(2).complains(cause);
    }
    Run::of(repo.command("build start --path a").env("PATH", "")).exits(2).complains("make is not installed");
    repo.run("build status").exits(2).complains("no job has run");
}
