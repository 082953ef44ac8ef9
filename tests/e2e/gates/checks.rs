//! Each check of `verify`, failing and then passing.

use std::fs;

use super::{LAYERS, STOCK, UPWARD, shop};
use crate::builds::arac;
use crate::harness::{Repo, Run};

#[test]
fn a_check_with_nothing_to_look_at_is_skipped_and_not_passed() {
    let repo = shop();
    let verdict = repo.run("verify --json").json();
    let checks = verdict["checks"].as_array().unwrap().iter();
    let statuses: Vec<String> =
        checks.map(|it| format!("{} {}", it["name"], it["status"]).replace('"', "")).collect();
    let expected =
        "index passed, warnings passed, tests skipped, typecheck skipped, layers skipped, policies skipped";
    assert_eq!(statuses.join(", "), expected);

    repo.run("verify --only index,layers --skip layers").prints("passed  index: 5 file(s) match the disk\n");
    repo.run("verify --only index --skip index").exits(1).complains("every check is skipped");
    repo.run("verify --only lint").exits(1).complains("possible values: index, warnings");
}

#[test]
fn index_fails_when_it_is_empty() {
    Repo::with([("notes.txt", "")])
        .run("verify")
        .exits(1)
        .shows("FAILED  index: nothing is indexed")
        .shows("To do:");
}

#[test]
#[cfg(target_os = "linux")]
fn index_fails_once_after_a_write_that_no_event_told_of() {
    let repo = shop();
    repo.run("verify --only index").succeeds();
    // A folder's watch hears nothing of a link made elsewhere, nor of a write through it.
    fs::hard_link(repo.path("core/stock.py"), repo.beside("link.py")).unwrap();
    fs::write(repo.beside("link.py"), format!("{STOCK}# more\n")).unwrap();
    repo.run("verify --only index").exits(1).shows("1 file(s) differed").shows("core/stock.py");
    repo.run("verify --only index").succeeds();

    // What changed while no daemon ran is caught up with before anything is answered.
    repo.run("daemon stop").succeeds();
    repo.write("core/stock.py", STOCK).run("verify --only index").succeeds();
}

#[test]
fn warnings_fails_on_what_a_change_left_whether_or_not_it_was_told() {
    let repo = shop();
    repo.write("old.py", "from core import stock\nstock.missing()\n");
    repo.run("warnings list").shows("old.py");
    repo.run("verify --only warnings").succeeds();

    crate::edit::edit(&repo, "core/stock.py", "hold(sku)", "hold(sku, count)").shows("signature_changed");
    repo.run("verify --only warnings").exits(1).shows("cli/cart.py:5: [signature_changed]").omits("old.py");
    repo.write("core/stock.py", STOCK).run("verify --only warnings").succeeds();
}

#[test]
fn tests_fails_until_a_run_that_did_not_fail_follows_the_edit() {
    let repo = shop();
    let verify = || repo.run("verify --only tests");
    repo.run(r#"ledger log edit '{"file": "README.md"}'"#).succeeds();
    verify().shows("passed");
    repo.run_in("core", r#"ledger log edit '{"file": "stock.py"}'"#).succeeds();
    verify().exits(1).shows("with no test run since\n  core/stock.py\n");
    repo.run(r#"ledger log test '{"passed": false}'"#).succeeds();
    repo.run("ledger log tset").succeeds().complains("Only `edit` and `test` count");
    repo.run("daemon stop").succeeds();
    verify().exits(1).shows("the tests that ran since then failed");
    repo.run("ledger log test").succeeds();
    verify().shows("passed");

    for (line, cause) in [
        ("edit", r#"needs {"file""#),
        ("edit [1]", "not a JSON object"),
        (r#"edit '{"file": "../x.py"}'"#, "outside the repository"),
        (r#"test '{"passed": "no"}'"#, "true or false"),
        ("'a b'", "one word"),
    ] {
        repo.run(&format!("ledger log {line}")).exits(1).complains(cause);
    }
    let listed = repo.run("ledger list --limit 2 --json").json();
    assert_eq!((&listed["left_out"], &listed["entries"][1]["event"]), (&3.into(), &"test".into()));
}

#[test]
fn typecheck_fails_in_each_sub_project_and_says_what_it_could_not_run() {
    let sources = |value: &str| {
        [
            ("api/oven.go", format!("package api\n\nfunc Bake() int {{\n\treturn {value}\n}}\n")),
            ("engine/src/lib.rs", format!("pub fn bake() -> u32 {{\n    {value}\n}}\n")),
            ("web/oven.ts", format!("export function bake(): number {{\n  return {value};\n}}\n")),
            ("my tools/oven.py", format!("def bake() -> int:\n    return {value}\n")),
        ]
    };
    let repo = Repo::with(sources("\"rye\""));
    repo.write("api/go.mod", "module api\n\ngo 1.19\n")
        .write("engine/Cargo.toml", "[package]\nname = \"engine\"\nedition = \"2021\"\n")
        .write("web/tsconfig.json", r#"{"compilerOptions": {"lib": ["es5"], "skipLibCheck": true}}"#)
        .write("my tools/pyproject.toml", "[tool.mypy]\nstrict = true\n");

    let run = arac(&repo, "verify --only typecheck");
    run.exits(1).shows("4 of 4 checker run(s) failed");
    for place in
        ["api/oven.go:4:9: error", "engine/src/lib.rs:2:5: error[E0308]", "web/oven.ts:2:3: error[TS2322]"]
    {
        run.shows(place);
    }
    run.shows("my tools/oven.py:2:12: error[return-value]").shows("(in engine::bake)");

    let bare = Run::of(repo.command("verify --only typecheck").env("PATH", ""));
    bare.shows("skipped typecheck: no checker is installed").shows("Not checked: api: go is not installed");

    for (path, source) in sources("3") {
        repo.write(path, source);
    }
    arac(&repo, "verify --only typecheck").shows("4 checker run(s) succeeded: cargo, go, mypy, tsc");
}

#[test]
fn layers_fails_on_an_import_that_is_not_allowed() {
    let repo = shop();
    repo.configure(LAYERS).run("verify --only layers").shows("passed  layers").omits("Not checked");
    repo.write("core/refill.py", UPWARD);
    repo.run("verify")
        .exits(1)
        .shows("core/refill.py:1 imports cli/cart.py, but layer core may not import layer cli");

    repo.configure(&LAYERS.replace("core/**", "kore/**"))
        .run("verify")
        .shows("layer `core` holds no indexed file");
}

#[test]
fn policies_fails_on_each_breach_of_the_baseline() {
    let repo = shop();
    let with = |policy: &str| {
        repo.configure(&format!(r#"{{"verify": {{"policies": {{{policy}}}}}}}"#))
            .run("verify --only policies")
    };
    with(r#""deny_new_cycles": true"#).shows("skipped policies: there is no baseline");
    repo.run("metrics --snapshot").succeeds();
    with(r#""deny_new_cycles": true"#).shows("passed");

    repo.write("core/refill.py", UPWARD);
    with(r#""deny_new_cycles": true"#).exits(1).shows("cycle");
    for policy in ["max_public_api_growth", "max_coupling_increase"] {
        with(&format!(r#""{policy}": 0"#)).exits(1).shows("core");
        with(&format!(r#""{policy}": 5"#)).shows("passed");
    }
    repo.run("metrics --snapshot").succeeds();
    with(r#""deny_new_cycles": true, "max_public_api_growth": 0"#).shows("passed");
}
