//! What the tools answer.

use serde_json::{Value, json};

use super::host::Host;
use super::{GENERIC, kitchen};

#[test]
fn a_tool_answers_as_its_command_does() {
    let repo = kitchen();
    repo.write("broken.py", "from pan import fry\n\ndef supper():\n    fry()\n");
    let mut host = Host::start(&repo, GENERIC);
    let cases = [
        ("read", json!({ "ids": ["lunch", "fry"], "kind": "function" }), "read lunch fry --kind function"),
        ("read", json!({ "ids": "pan.py", "full": true, "kind": null }), "read pan.py --full"),
        ("grep", json!({ "pattern": "OIL", "ignore_case": true, "context": 1 }), "grep -i -C1 OIL"),
        (
            "grep",
            json!({ "pattern": "fry(", "fixed_strings": true, "paths": "meals" }),
            "grep -F 'fry(' meals",
        ),
        ("grep", json!({ "pattern": "fry", "output_mode": "count", "glob": "p*" }), "grep -c -g 'p*' fry"),
        ("grep", json!({ "pattern": "def", "type": "py", "head_limit": 1 }), "grep -t py --head-limit 1 def"),
        ("warnings_list", Value::Null, "warnings list"),
    ];
    for (tool, arguments, line) in cases {
        let run = repo.run(line);
        assert_eq!(host.answer(tool, arguments), [run.stdout(), run.stderr()].concat(), "{line}");
    }
}

#[test]
fn a_miss_is_no_error() {
    let repo = kitchen();
    let mut host = Host::start(&repo, GENERIC);
    assert!(host.answer("read", json!({ "ids": ["lunhc"] })).contains("lunch"));
    assert_eq!(host.answer("grep", json!({ "pattern": "zebra" })), "Nothing found.");
}

#[test]
fn bad_arguments_are_explained_to_the_model() {
    let repo = kitchen();
    let mut host = Host::start(&repo, GENERIC);
    host.fails("read", Value::Null, "missing field `ids`");
    host.fails("read", json!({ "ids": [] }), "`ids` is empty");
    host.fails("read", json!({ "id": "fry" }), "unknown parameter `id`. Parameters: ids, kind, full");
    host.fails("read", json!({ "ids": "fry", "full": "yes" }), "full: invalid type");
    host.fails("grep", json!({ "pattern": "(" }), "unclosed group");
    host.fails("edit", json!({ "file_path": "pan.py", "old_string": "1" }), "new_string");
    host.fails("edit", json!({ "edits": [{ "old_string": "1" }] }), "edits[0]: missing field `new_string`");
    host.fails("write", json!({ "file_path": "../out.py", "content": "" }), "nothing was written");
    assert!(!repo.beside("out.py").exists());
}

#[test]
fn a_breaking_edit_warns_once_and_stays_listed() {
    let repo = kitchen();
    let mut host = Host::start(&repo, GENERIC);
    let edit = |old, new| json!({ "file_path": "pan.py", "old_string": old, "new_string": new });

    assert!(host.answer("edit", edit("(egg)", "(egg, oil)")).contains("[signature_changed]"));
    assert!(!host.answer("edit", edit("return 1", "return 2")).contains("[signature_changed]"));
    assert!(host.answer("read", json!({ "ids": "fry" })).contains("return 2"));

    assert!(host.answer("warnings_list", json!({ "source_id": "fry" })).contains("[signature_changed]"));
    for other in [json!({ "target_id": "fry" }), json!({ "kind": "node_removed" })] {
        assert!(host.answer("warnings_list", other).contains("No warnings found."));
    }
}

#[test]
fn a_batch_of_edits_is_all_or_nothing_and_paths_start_at_the_root() {
    let repo = kitchen();
    let mut host = Host::of(repo.command(GENERIC).current_dir(repo.path("meals")));
    host.answer("write", json!({ "file_path": "厨房/año.py", "content": "a = 1\nb = 1\n" }));
    let batch = |old| {
        let edits = json!([
            { "old_string": "1", "new_string": "2", "replace_all": true },
            { "file_path": "pan.py", "old_string": old, "new_string": "butter" },
        ]);
        json!({ "file_path": "厨房/año.py", "edits": edits })
    };
    host.fails("edit", batch("lard"), "edit 2 of 2");
    assert_eq!(repo.read("厨房/año.py"), "a = 1\nb = 1\n");
    assert!(host.answer("edit", batch("oil")).contains("2 edits applied across 2 file(s)"));
    assert_eq!(repo.read("厨房/año.py"), "a = 2\nb = 2\n");
}

#[test]
fn source_that_is_not_utf8_is_still_text() {
    let repo = kitchen();
    repo.write("old.py", b"def brew():\n    return 'caf\xe9'\n");
    assert!(Host::start(&repo, GENERIC).answer("read", json!({ "ids": "brew" })).contains("'caf\u{fffd}'"));
}

/// Holds for every tool, present and future.
#[test]
fn every_tool_is_described_in_terms_that_any_host_takes() {
    let repo = kitchen();
    let listed =
        Host::start(&repo, "serve --harness generic --tool-profile all").ask("tools/list", json!({}));
    let tools = listed["result"]["tools"].as_array().unwrap();
    for tool in tools {
        let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
        assert!(name.bytes().all(|it| it.is_ascii_lowercase() || it == b'_'), "{name}");
        assert!((1..2000).contains(&tool["description"].as_str().unwrap().len()), "{name}");
        assert_eq!(schema["type"], "object");
        for (parameter, it) in schema["properties"].as_object().unwrap() {
            assert!(it["type"].is_string() && it["description"].is_string(), "{name}.{parameter}: {it}");
        }
        for keyword in ["\"$ref\":", "\"anyOf\":", "\"oneOf\":", "\"type\":["] {
            assert!(!schema.to_string().contains(keyword), "{name} has {keyword}");
        }
    }
    let hints = |name: &str| {
        let it = &tools.iter().find(|tool| tool["name"] == name).unwrap()["annotations"];
        ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"]
            .map(|hint| it[hint].as_bool().unwrap())
    };
    assert_eq!(hints("read"), [true, false, true, false]);
    assert_eq!(hints("edit"), [false, true, false, false]);
    assert_eq!(hints("write"), [false, true, true, false]);
}
