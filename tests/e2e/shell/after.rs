//! What the hook adds after a tool has run.

use serde_json::{Value, json};

use super::{Agent, CART, HOOK, STOCK, assert_says, printed, shop};
use crate::harness::Run;

#[test]
fn rows_get_headers_and_each_description_and_hint_comes_once() {
    let repo = shop("{}");
    let (agent, line) = (Agent::new(&repo, "one"), "grep -n hold stock.py NOTES.md cart.py");
    let expected = "\
# stock.hold — Reserves one unit of stock.
stock.py:4:def hold(sku):
# other matches
NOTES.md:1:hold before charging
cart.py:1:from stock import hold
# cart.Cart.add — Adds one item.
cart.py:10:        held = hold(sku)";
    let first = agent.runs(line);
    assert_eq!(first["updatedToolOutput"], json!({ "stdout": expected, "stderr": "", "interrupted": false }));
    assert_says(&first["additionalContext"], "arac read");

    let second = agent.runs(line);
    assert_says(&second["updatedToolOutput"]["stdout"], "# cart.Cart.add\ncart.py:10:");
    assert_eq!(second["additionalContext"], Value::Null);

    assert_eq!(Agent::new(&repo, "two").runs(line), first);
    let mut compacted = agent.event("SessionStart", "", json!({}));
    compacted["source"] = "compact".into();
    assert_eq!(agent.send(&compacted), Value::Null);
    assert_eq!(agent.runs(line), first);
}

#[test]
fn names_and_descriptions_are_found_where_the_real_search_finds_nothing() {
    let repo = shop("{}");
    let agent = Agent::new(&repo, "one");
    let found = "# Also by name or description:\n# stock.hold (stock.py:4-7) — Reserves one unit of stock.";
    assert_eq!(agent.annotated("grep -r 'unit of stock' sub"), None);
    assert_eq!(agent.annotated("grep -r --exclude=stock.py 'unit of stock' ."), None);
    assert_eq!(agent.annotated("grep 'unit of stock' ."), None);
    assert_eq!(agent.annotated("grep -r 'unit of stock' .").unwrap(), found);
    assert_eq!(agent.annotated("grep -r 'unit of stock' ."), None);
    assert!(agent.annotated("rg -F Cart.add").unwrap().contains("# cart.Cart.add (cart.py:7-12)"));
    repo.run("cmd -- grep -r --include=*.py 'unit of stock' .").exits(1).prints(&format!("{found}\n"));
}

#[test]
fn a_pattern_means_what_it_does_to_the_real_tool() {
    let repo = shop("{}");
    for (line, finds) in [
        ("grep 'unit of+ stock' stock.py", false),
        ("grep -E 'unit of+ stock' stock.py", true),
        ("grep 'zebra\\|unit of stock' stock.py", true),
        ("grep 'zebra|unit of stock' stock.py", false),
        ("grep -F 'unit.of stock' stock.py", false),
        ("grep -w 'nit of stock' stock.py", false),
        ("rg -i 'UNIT OF STOCK'", true),
        ("rg -r x 'unit of stock'", false),
        ("rg 'unit of stock' < NOTES.md", false),
    ] {
        assert_eq!(Agent::new(&repo, line).annotated(line).is_some(), finds, "{line}");
    }
}

#[test]
fn every_hit_of_the_real_tool_stays() {
    let repo = shop("{}");
    repo.write(".github/ci.yml", "run: deploy\n")
        .write(".gitignore", "built/\n")
        .write("built/a.py", "deploy()\n");
    repo.write("test_ship.py", "def test_it():\n    deploy()\n")
        .write("ship.py", "def deploy():\n    pass\n");
    repo.write("long.js", format!("{} deploy\n", "x".repeat(5000)));
    let (agent, line) = (Agent::new(&repo, ""), "grep -r --exclude-dir=.aracne deploy .");
    let real = printed(&agent.shell(line)).to_owned();
    assert_eq!(real.lines().count(), 5);
    for ours in [agent.annotated(line).unwrap(), repo.run(&format!("cmd -- {line}")).stdout().to_owned()] {
        assert!(ours.contains("# ship.deploy\n./ship.py:def deploy():"), "{ours}");
        assert!(ours.lines().filter(|it| !it.starts_with('#')).eq(real.lines()), "{ours}");
    }
}

#[test]
fn only_lines_that_reach_the_agent_as_they_are_get_additions() {
    let repo = shop(r#"{"mode": "intercept_id"}"#);
    for (line, is_annotated) in [
        ("grep hold stock.py | wc -l", false),
        ("grep 'unit of stock' stock.py > found", false),
        ("head -3 cart.py > top", false),
        ("x=$(grep hold stock.py); echo \"$x\"", false),
        ("grep -l hold *.py", false),
        ("grep -n hold *.py | head -2", true),
        ("grep -n hold stock.py 2>/dev/null", true),
        ("echo first; grep -n hold stock.py", true),
        ("echo first && sed -n 10p cart.py && echo last", true),
        ("cd sub && grep sum pay.py", true),
        ("cd \"$(echo sub)\" && grep sum pay.py", false),
    ] {
        assert_eq!(Agent::new(&repo, line).annotated(line).is_some(), is_annotated, "{line}");
    }
    // The file no longer has what was printed.
    assert_eq!(Agent::new(&repo, "").after("grep -n len stock.py", "7:    return len(old)"), Value::Null);
}

#[test]
fn a_command_is_read_from_the_folder_that_it_started_in() {
    let repo = shop("{}");
    let agent = Agent::new(&repo, "");
    let mut event = agent.event("PreToolUse", "Bash", json!({ "command": "cd sub && grep return pay.py" }));
    event["tool_use_id"] = "call".into();
    assert_eq!(agent.send(&event), Value::Null);
    event["hook_event_name"] = "PostToolUse".into();
    event["cwd"] = json!(repo.path("sub"));
    event["tool_response"] = json!({ "stdout": "    return sum" });
    assert_eq!(agent.send(&event)["updatedToolOutput"]["stdout"], "# sub/pay.charge\n    return sum");
}

#[test]
fn a_read_keeps_every_line_and_quotes_no_other_file() {
    let repo =
        shop(r#"{"mode": "intercept_id", "read": {"skeleton_threshold": 2, "context_filter": "full"}}"#);
    let agent = Agent::new(&repo, "");
    let context = "# CONTEXT:\n## stock.hold: Reserves one unit of stock.";
    let annotated = agent.annotated("cat cart.py").unwrap();
    assert!(
        annotated.starts_with(&format!("```cart.py\n{CART}```\n")) && annotated.contains(context),
        "{annotated}"
    );
    assert!(!annotated.contains("len(sku)"), "{annotated}");
    assert_eq!(agent.annotated("cat cart.py"), None);

    repo.write("keys.py", "KEY = 'hunter2'\n")
        .write("door.py", "from keys import KEY\nTRIES = 3\n\ndef unlock():\n    return KEY, TRIES\n");
    let annotated = agent.annotated("tail -1 door.py").unwrap();
    assert!(annotated.contains("TRIES = 3") && !annotated.contains("hunter2"), "{annotated}");

    repo.configure("{}");
    assert_eq!(Agent::new(&repo, "new").runs("cat cart.py"), Value::Null);
}

#[test]
fn a_native_read_of_indexed_code_gets_one_pointer() {
    let repo = shop("{}");
    let agent = Agent::new(&repo, "");
    let read =
        |path: &str| agent.send(&agent.event("PostToolUse", "Read", json!({ "file_path": repo.path(path) })));
    assert_eq!(read("NOTES.md"), Value::Null);
    assert_says(&read("cart.py")["additionalContext"], "arac read");
    assert_eq!(read("stock.py"), Value::Null);
}

#[test]
fn a_breaking_edit_is_told_once_and_only_when_it_was_printed() {
    let repo = shop("{}");
    let agent = Agent::new(&repo, "");
    let edit = agent.event("PostToolUse", "Edit", json!({ "file_path": repo.path("stock.py") }));
    repo.write("stock.py", STOCK.replace("hold(sku)", "hold(sku, count)"));

    assert_eq!(agent.runs("cat cart.py 2>/dev/null"), Value::Null);
    if cfg!(target_os = "linux") {
        let mut unheard = agent.program("sh");
        Run::fed(unheard.args(["-c", r#""$0" > /dev/full"#, HOOK]), edit.to_string().as_bytes())
            .succeeds()
            .is_quiet();
    }
    assert_says(&agent.send(&edit)["additionalContext"], "[signature_changed] cart.py:10");
    assert_eq!(agent.send(&edit), Value::Null);

    repo.write("stock.py", STOCK.replace("def hold", "def keep"));
    let failed = agent.event("PostToolUseFailure", "Bash", json!({ "command": "./rename && false" }));
    assert_says(&agent.send(&failed)["additionalContext"], "[node_removed]");
    assert_eq!(agent.runs("touch NOTES.md"), Value::Null);
}
