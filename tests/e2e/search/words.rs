//! With no model.

use serde_json::json;

use super::*;

#[test]
fn a_declaration_is_found_by_its_name_words_description_path_or_body() {
    let repo = shop();
    for (query, id) in [
        ("addItem", "shop/cart.Cart.add_item"),
        ("Cart.total_price", "shop/cart.Cart.total_price"),
        ("verfiy_pasword", "shop/auth.verify_password"),
        ("vrfypass", "shop/auth.verify_password"),
        ("where are passwords verified", "shop/auth.verify_password"),
        ("reserving articles", "shop/cart.Cart.add_item"),
        ("-k function outbox", "post/outbox.send_email"),
        ("smtp", "post/outbox.send_email"),
    ] {
        assert_eq!(best(&repo, query), id, "for {query}");
    }
    repo.run("search reserve stock")
        .prints("shop/cart.Cart.add_item (shop/cart.py:2-4): Reserves stock for one article.\n");
    repo.run("search zebra").exits(1).prints("").complains("Nothing found");
}

#[test]
fn used_code_comes_before_unused_code_and_tests() {
    let parse = "def parse_row(row):\n    return row\n";
    let repo = Repo::with([
        ("a_test.py", parse),
        ("old.py", parse),
        ("rows.py", parse),
        ("use.py", "import rows\n\ndef main():\n    rows.parse_row(1)\n"),
    ]);
    assert_eq!(
        ids(&repo.run("search --json parse_row"))[..3],
        ["rows.parse_row", "old.parse_row", "a_test.parse_row"]
    );
    assert_eq!(best(&shop(), "test of the total price"), "tests/test_cart.test_total_price");
}

#[test]
fn a_sentence_is_read_as_programmers_write() {
    let source = "\
class Header: ...
def header(): ...
def get_locked(): ...
def is_locked(): ...
def send_msg(): ...
class Brick(Shape):
    def area(self): ...
";
    let shape = "class Shape:\n    def area(self): ...\n";
    let repo = Repo::with([("a.py", &*format!("from b import Shape\n{source}")), ("b.py", shape)]);
    for (query, id) in [
        ("a header of some sort", "a.Header"),
        ("where do we write the header", "a.header"),
        ("whether it is locked", "a.is_locked"),
        ("returns the locked one", "a.get_locked"),
        ("message", "a.send_msg"),
        ("-k method compute the area", "b.Shape.area"),
        ("Brick.area", "a.Brick.area"),
    ] {
        assert_eq!(best(&repo, query), id, "for {query}");
    }
}

#[test]
fn kinds_paths_and_a_limit_narrow_the_list() {
    let repo = shop();
    assert_eq!(
        ids(&repo.run("search --json -k class,file -p shop cart")),
        ["shop/cart.Cart", "shop/cart.py"]
    );
    assert_eq!(ids(&repo.run_in("shop", "search --json -p ../tests -k function price")).len(), 1);
    let all = ids(&repo.run("search --json -n 0 cart")).len();
    repo.run("search -n 2 cart").shows(&format!("… {} more", all - 2));
}

#[test]
fn bad_requests_are_refused_and_signs_are_no_operators() {
    let repo = shop();
    repo.run("search").exits(2);
    repo.run("search '*+('").exits(2).complains("no word");
    repo.run("search -k widget cart").exits(2).complains("unknown kind `widget`");
    repo.run("search -k package cart").exits(2).complains("resource list");
    repo.run("search -p sho cart").exits(2).complains("nothing is indexed at `sho`");
    repo.run(&format!("search {}", "a".repeat(2001))).exits(2).complains("2000 bytes");
    repo.run("search --by meaning cart").exits(2).complains("--prepare");
    assert_eq!(best(&repo, r#"-- '-"smtp AND (é'"#), "post/outbox.send_email");
}

#[test]
fn nothing_is_built_before_a_search_and_the_lack_of_a_model_is_said_once() {
    let repo = shop();
    repo.run("read Cart").succeeds();
    assert_eq!(status(&repo)["word_index_bytes"], 0);
    repo.run("search cart").succeeds().complains("arac search --prepare");
    repo.run("search cart").succeeds().is_quiet();
    let found = repo.run("search cart --json").json();
    assert!(found["by_meaning"] == false && found["why_words_only"].is_string());
    assert_ne!(status(&repo)["word_index_bytes"], 0);
    assert!(!repo.beside("home/.cache").exists() && !repo.path(".aracne/vectors.redb").exists());

    let repo = shop();
    repo.configure(r#"{"embeddings": {"provider": "none"}}"#);
    repo.run("scan").succeeds();
    with_model(&repo, "search cart").succeeds().is_quiet();
    repo.run("search --prepare").exits(2).complains("`embeddings.provider` is `none`");
}

#[test]
fn the_tool_gives_what_the_command_prints() {
    let repo = shop();
    repo.run("search cart").succeeds();
    let params =
        json!({ "name": "search", "arguments": { "query": "total price", "path": "shop", "limit": 1 } });
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    let reply = repo.run_with_input("serve --tool-profile all", format!("{call}\n")).json();
    assert_eq!(reply["result"]["content"][0]["text"], repo.run("search -p shop -n 1 total price").stdout());
}
