//! `arac lsp`, message by message.

use serde_json::{Value, json};

use super::speaker::Speaker;
use super::{CART, TILL, broken_cart, shop};
use crate::harness::Repo;

fn places(editor: &mut Speaker, method: &str, path: &str, line: u32, character: u32) -> Vec<String> {
    let locations = editor.ask_at(method, path, line, character);
    editor.places(&locations)
}

/// Waits until `till.py` has a warning on this line, or with `None`, no warning.
fn warned_at(editor: &mut Speaker, line: Option<u64>) {
    let uri = editor.uri("till.py");
    editor.until(|message| {
        let first = &message["params"]["diagnostics"][0];
        let is_it = first.is_null() || first["code"] == "signature_changed";
        message["params"]["uri"] == uri && is_it && first["range"]["start"]["line"].as_u64() == line
    });
}

#[test]
fn columns_count_in_the_encoding_that_the_editor_prefers() {
    let repo = shop();
    for (offered, chosen, column) in [
        (json!(null), "utf-16", 26),
        (json!(["utf-8", "utf-16"]), "utf-8", 31),
        (json!(["utf-7", "utf-32"]), "utf-32", 25),
    ] {
        let mut editor = Speaker::spawn(&repo, "lsp --stdio", repo.root());
        assert_eq!(
            editor.initialize(json!({ "general": { "positionEncodings": offered } }))["positionEncoding"],
            chosen
        );
        assert_eq!(places(&mut editor, "definition", "till.py", 4, column), ["cart.py:6:8"]);
        assert_eq!(places(&mut editor, "definition", "till.py", 4, column - 1), ["till.py:3:4"]);
        assert_eq!(places(&mut editor, "references", "cart.py", 6, 8), [format!("till.py:4:{column}")]);
    }
}

#[test]
fn a_guess_is_marked_in_a_hover_and_elsewhere_given_only_if_asked_for() {
    let repo = shop();
    let mut editor = Speaker::start(&repo, "lsp");
    assert_eq!(editor.ask_at("definition", "till.py", 7, 10), json!([]));
    assert_eq!(
        editor.ask_at("hover", "till.py", 7, 10)["contents"]["value"],
        "possibly the method cart.Cart.add\n\ndef add(self, item, count=1):\n\nPuts an item in."
    );

    let mut editor = Speaker::start(&repo, "lsp --possible");
    assert_eq!(places(&mut editor, "definition", "till.py", 7, 10), ["cart.py:6:8"]);
    assert_eq!(places(&mut editor, "references", "cart.py", 6, 8), ["till.py:4:26", "till.py:7:10"]);
}

#[test]
fn symbols_calls_and_a_hover_that_keeps_markup_as_text() {
    let repo = shop();
    repo.write("tag.py", "def tag():\n    'See ![it](//x) or a[0] & co.'\n");
    let mut editor = Speaker::spawn(&repo, "lsp", repo.root());
    let (hover, outline) =
        (json!({ "contentFormat": ["markdown"] }), json!({ "hierarchicalDocumentSymbolSupport": true }));
    editor.initialize(json!({ "textDocument": { "hover": hover, "documentSymbol": outline } }));
    let names =
        |list: &Value| list.as_array().unwrap().iter().map(|it| it["name"].clone()).collect::<Value>();

    let hover = editor.ask_at("hover", "tag.py", 0, 4)["contents"]["value"].take();
    assert!(
        hover.as_str().unwrap().starts_with("function tag.tag\n\n```py\ndef tag():\n```\n\nSee "),
        "{hover}"
    );
    assert!(hover.as_str().unwrap().ends_with(r"a\[0] \& co."), "{hover}");

    let outline = editor.ask_at("documentSymbol", "cart.py", 0, 0);
    assert_eq!(
        (names(&outline), names(&outline[0]["children"])),
        (json!(["Cart"]), json!(["__init__", "items", "add"]))
    );
    assert_eq!(
        names(&editor.ask("workspace/symbol", json!({ "query": "S" }))),
        json!(["sell", "items", "guess"])
    );
    assert_eq!(names(&editor.ask("workspace/symbol", json!({ "query": "cart.ad" }))), json!(["add"]));

    let add = editor.ask_at("prepareCallHierarchy", "cart.py", 6, 8)[0].take();
    let callers = editor.ask("callHierarchy/incomingCalls", json!({ "item": add }));
    assert_eq!(callers.as_array().unwrap().len(), 1);
    assert_eq!(callers[0]["fromRanges"][0]["start"], json!({ "line": 4, "character": 26 }));
    let callees = editor.ask("callHierarchy/outgoingCalls", json!({ "item": callers[0]["from"] }));
    assert!(callees.as_array().unwrap().iter().any(|call| call["to"] == add), "{callees}");
}

#[test]
fn positions_follow_unsaved_lines_and_an_edited_line_has_no_answer() {
    let repo = shop();
    let mut editor = Speaker::start(&repo, "lsp");
    let document = json!({ "uri": editor.uri("till.py"), "text": TILL });
    editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
    assert_eq!(places(&mut editor, "definition", "till.py", 3, 11), ["cart.py:0:6"]);
    repo.write("cart.py", broken_cart());
    warned_at(&mut editor, Some(4));

    let text = format!("# one\n# two\n{}", TILL.replace("= Cart()", "= Other()"));
    editor.notify(
        "textDocument/didChange",
        json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
    );

    warned_at(&mut editor, Some(6));
    assert_eq!(places(&mut editor, "definition", "till.py", 6, 26), ["cart.py:6:8"]);
    assert_eq!(places(&mut editor, "references", "cart.py", 6, 8), ["till.py:6:26"]);
    assert_eq!(editor.ask_at("definition", "till.py", 5, 11), Value::Null);
}

#[test]
fn answers_and_warnings_outlive_the_daemon() {
    let repo = shop();
    let mut editor = Speaker::start(&repo, "lsp");
    editor.ask_at("hover", "cart.py", 0, 6);
    repo.write("cart.py", broken_cart());
    warned_at(&mut editor, Some(4));

    repo.run("daemon stop").succeeds();
    warned_at(&mut editor, None);
    assert_eq!(places(&mut editor, "definition", "till.py", 4, 26), ["cart.py:6:8"]);
    warned_at(&mut editor, Some(4));

    #[cfg(unix)]
    {
        let pid = repo.daemon_pid().unwrap().to_string();
        crate::harness::Run::of(repo.program("sh").args(["-c", "kill -9 $0", &pid])).succeeds();
        warned_at(&mut editor, None);
        warned_at(&mut editor, Some(4));
    }
    repo.write("cart.py", CART);
    warned_at(&mut editor, None);
}

#[cfg(unix)]
#[test]
fn uris_keep_the_editors_spelling_of_a_linked_root() {
    let repo = shop();
    std::os::unix::fs::symlink(repo.root(), repo.beside("my café")).unwrap();
    let mut editor = Speaker::spawn(&repo, "lsp --no-daemon", &repo.beside("my café"));
    editor.initialize(json!({}));
    assert_eq!(places(&mut editor, "definition", "till.py", 3, 11), ["cart.py:0:6"]);
    assert_eq!(repo.daemon_pid(), None);
}

#[test]
fn a_bad_message_costs_only_itself() {
    let repo = shop();
    let mut editor = Speaker::spawn(&repo, "lsp", repo.root());
    let code = |reply: Value| reply["error"]["code"].as_i64();
    assert_eq!(code(editor.request("workspace/symbol", json!({}))), Some(-32002));
    editor.initialize(json!({}));

    editor.send("{");
    editor.until(|message| message["error"]["code"] == -32700);
    assert_eq!(code(editor.request("textDocument/completion", json!({}))), Some(-32601));
    assert_eq!(
        code(editor.request("textDocument/hover", json!({ "position": { "line": -1 } }))),
        Some(-32602)
    );
    assert_eq!(editor.ask_at("hover", "../elsewhere.py", 0, 0), Value::Null);
    assert_eq!(editor.ask_at("hover", "till.py", u32::MAX, u32::MAX), Value::Null);
    repo.configure("{");
    let refusal = editor.request("workspace/symbol", json!({ "query": "" }));
    assert!(refusal["error"]["message"].as_str().unwrap().contains("config.json"), "{refusal}");

    editor.ask("shutdown", Value::Null);
    assert_eq!(code(editor.request("workspace/symbol", json!({}))), Some(-32600));
    editor.notify("exit", Value::Null);
    assert!(editor.process.wait().unwrap().success());

    repo.run_with_input("lsp", "{\"id\": 1}\n").exits(1).complains("Content-Length");
    repo.run_with_input("lsp", "Content-Length: 99999999999\r\n\r\n").exits(1).complains("64 MiB");
}

#[test]
fn outside_a_repository_it_says_so_and_indexes_nothing() {
    let repo = Repo::named("repo");
    let mut editor = Speaker::spawn(&repo, "lsp", &repo.beside("home"));
    assert_eq!(editor.initialize(json!({})), json!({}));
    let shown = editor.until(|message| message["method"] == "window/showMessage");
    assert!(shown["params"]["message"].as_str().unwrap().contains("not in a repository"));
    assert!(!repo.beside("home/.aracne").exists());
}
