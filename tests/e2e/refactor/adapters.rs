//! Refactoring from an MCP host and from an editor.

use serde_json::{Value, json};

use super::{COOK, PAN, assert_has, kitchen, snapshot};
use crate::editors::speaker::Speaker;
use crate::harness::Repo;
use crate::mcp::host::Host;

#[test]
fn the_tool_previews_applies_and_says_why_not() {
    let repo = kitchen();
    let mut host = Host::start(&repo, "serve --tool-profile all --harness generic");
    assert!(
        host.answer("refactor", json!({"op": "rename", "id": "fry", "name": "sear"})).contains("+def sear(")
    );
    assert_eq!(repo.read("pan.py"), PAN);
    host.fails("refactor", json!({"op": "rename", "id": "fry", "name": "for"}), "is a keyword");
    host.fails("refactor", json!({"op": "inline", "steps": [{"op": "inline"}]}), "either op, or steps");
    host.fails("refactor", json!({"steps": [{"op": "inline", "at": 1}]}), "unknown field `at`");

    let steps = json!([{"op": "rename", "id": "fry", "name": "sear"}, {"op": "signature", "id": "sear", "order": [2, 1]}]);
    assert!(
        host.answer("refactor", json!({"steps": steps, "apply": true}))
            .contains("refactored cook.py, pan.py")
    );
    host.answer("edit", json!({"id": "dinner", "insert_after": "def lunch():\n    pass"}));
    assert_has(&repo, "cook.py", &["sear(3, 'egg')\n\n\ndef lunch():"]);
}

fn rename(editor: &mut Speaker, path: &str, line: u32, character: u32, name: &str) -> Value {
    let (document, position) =
        (json!({ "uri": editor.uri(path) }), json!({ "line": line, "character": character }));
    editor.request(
        "textDocument/rename",
        json!({ "textDocument": document, "position": position, "newName": name }),
    )
}

#[test]
fn an_editor_gets_the_edits_in_its_own_columns_and_nothing_is_written() {
    let repo = kitchen();
    let cook = COOK.replace("return fry", "return '🍳' + fry");
    repo.write("cook.py", &cook).write("odd.py", "def serve(any):\n    any.fry()\n");
    let (before, mut editor) = (snapshot(&repo), Speaker::start(&repo, "lsp"));
    let range = |line: u32, start: u32| json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": start + 3 } });
    let edit = |line, start| json!({ "range": range(line, start), "newText": "sear" });
    assert_eq!(editor.ask_at("prepareRename", "cook.py", 4, 19), range(4, 18));
    assert_eq!(editor.ask_at("prepareRename", "cook.py", 4, 6), Value::Null);

    let changes =
        json!({ editor.uri("cook.py"): [edit(0, 16), edit(4, 18)], editor.uri("pan.py"): [edit(0, 4)] });
    assert_eq!(rename(&mut editor, "cook.py", 4, 18, "sear")["result"]["changes"], changes);
    editor.until(|it| {
        it["params"]["message"].as_str().is_some_and(|it| it.ends_with("were not renamed: odd.py:2"))
    });
    assert!(
        rename(&mut editor, "cook.py", 4, 18, "dinner")["error"]["message"]
            .as_str()
            .unwrap()
            .contains("is taken")
    );
    assert_eq!(snapshot(&repo), before);

    let document = json!({ "uri": editor.uri("cook.py"), "text": cook + "fry('ham', 1)\n" });
    editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
    assert!(
        rename(&mut editor, "pan.py", 0, 4, "sear")["error"]["message"]
            .as_str()
            .unwrap()
            .contains("save cook.py first")
    );
}

#[test]
fn a_file_is_renamed_only_by_an_editor_that_can() {
    let repo = Repo::with([("Pan.java", "public class Pan {}\n")]);
    let mut editor = Speaker::start(&repo, "lsp");
    assert!(
        rename(&mut editor, "Pan.java", 0, 13, "Wok")["error"]["message"]
            .as_str()
            .unwrap()
            .contains("must be renamed too")
    );

    let mut editor = Speaker::spawn(&repo, "lsp", repo.root());
    editor.initialize(json!({ "workspace": { "workspaceEdit": { "resourceOperations": ["rename"] } } }));
    let changes = &rename(&mut editor, "Pan.java", 0, 13, "Wok")["result"]["documentChanges"];
    assert_eq!(changes[0]["edits"][0]["newText"], "Wok");
    assert_eq!(
        changes[1],
        json!({ "kind": "rename", "oldUri": editor.uri("Pan.java"), "newUri": editor.uri("Wok.java") })
    );
}
