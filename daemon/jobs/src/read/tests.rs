//! The formats that the end-to-end tests have no tool for. The JavaScript and Python samples are
//! shortened from real runs.

use std::fs;

use crate::{Report, TestCounts};

fn read(output: &str) -> Report {
    let folder = tempfile::tempdir().unwrap();
    let root = dunce::canonicalize(folder.path()).unwrap();
    for name in ["my oven.js", "oven.py", "Oven.java", "Oven.cs", "Oven.scala", "oven.rs"] {
        fs::write(root.join(name), "").unwrap();
    }
    Report::of_output(&root, &output.replace("ROOT", root.to_str().unwrap()))
}

#[test]
fn each_runner_gives_counts_and_a_placed_failure() {
    let jest = "  ● oven › burns\n\n    Received: 3\n\n      at Object.toBe (my oven.js:3:12)\n\n";
    let jest = format!(
        "FAIL ./my oven.js\n  ● Console\n    hi\n{jest}Summary of all failing tests\n{jest}Test Suites: 1 failed, 1 total\n\
         Tests:       1 failed, 1 skipped, 1 passed, 3 total"
    );
    let vitest = " FAIL  v.test.mjs > oven > burns\nAssertionError: expected 3 to be 4\n\n ❯ my oven.js:3:12\n\n⎯⎯⎯[1/1]⎯\n\n \
                  Test Files  1 failed (1)\n      Tests  1 failed | 1 passed | 1 skipped (3)";
    let mocha = "  oven\n  1) burns\n\n  1 passing (80ms)\n  1 pending\n  1 failing\n\n  1) oven\n       burns:\n\n3 !== 4\n      \
                 at Context.<anonymous> (my oven.js:3:20)\n      at process.processImmediate (node:internal/timers:483:21)";
    let unittest = "FAIL: test_burns (oven.T.test_burns)\n----------------------\n  File \"ROOT/oven.py\", line 3, in test_burns\n\
                    AssertionError: 3 != 4\n\n----------------------\nRan 3 tests in 0.001s\n\nFAILED (failures=1, skipped=1)";
    for (output, name) in [
        (&*jest, "oven › burns"),
        (vitest, "v.test.mjs > oven > burns"),
        (mocha, "oven burns"),
        (unittest, "test_burns (oven.T.test_burns)"),
    ] {
        let report = read(output);
        assert_eq!(report.tests, Some(TestCounts { passed: 1, failed: 1, skipped: 1 }), "{name}");
        let [failure] = &report.failures[..] else { panic!("{:#?}", report.failures) };
        assert_eq!((&*failure.name, failure.location.line, report.errors), (name, 3, 0));
        assert!(failure.location.is_ours() && !failure.context.contains("node:internal"), "{failure:#?}");
    }
}

#[test]
fn each_compiler_gives_a_diagnostic() {
    for (output, expected) in [
        (
            "ROOT/my oven.js\n  1:9  error    'b' is not defined      no-undef",
            "my oven.js:1:9: error[no-undef]: 'b' is not defined",
        ),
        (
            "[ERROR] ROOT/Oven.java:[3,16] cannot find symbol\r\n[ERROR] ROOT/Oven.java:[3,16] cannot find symbol",
            "Oven.java:3:16: error: cannot find symbol",
        ),
        ("ROOT/Oven.java:3: warning: [unchecked] cast", "Oven.java:3: warning: [unchecked] cast"),
        ("ROOT/Oven.cs(3,5): error CS0103: no x [ROOT/a.csproj]", "Oven.cs:3:5: error[CS0103]: no x"),
        ("[error] ROOT/Oven.scala:3:5: not found: value x", "Oven.scala:3:5: error: not found: value x"),
        ("  ROOT/oven.py:3:5 - error: no x", "oven.py:3:5: error: no x"),
        ("oven.py:1:8: F401 `os` imported but unused", "oven.py:1:8: error[F401]: `os` imported but unused"),
        ("\x1b[1merror[E0425]\x1b[0m: no x\n  --> oven.rs:3:5", "oven.rs:3:5: error[E0425]: no x"),
        (
            "*** Error compiling './oven.py'...\nSorry: IndentationError: bad (oven.py, line 3)",
            "oven.py:3: error[IndentationError]: bad",
        ),
    ] {
        let diagnostics: Vec<String> = read(output).diagnostics.iter().map(ToString::to_string).collect();
        assert_eq!(diagnostics, [expected]);
    }
}

#[test]
fn a_line_that_only_looks_like_a_diagnostic_is_none() {
    let report = read(
        "2024/01/01 main.go:12: listening\noven.py:3: note: see here\n12:30:01 error: timeout\nok 3 passed",
    );
    assert_eq!((report.errors, report.warnings, report.tests), (0, 0, None));
}
