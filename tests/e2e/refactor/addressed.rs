//! `arac edit` with a declaration's ID.

use serde_json::json;

use super::snapshot;
use crate::edit::batch;
use crate::harness::Repo;

const CART: &str = "\
class Cart:
    # Puts it in.
    def add(self, item):
        pass

    # Empties it.
    @logged
    def clear(self):
        pass

    def size(self):
        return 0
";

#[test]
fn a_batch_replaces_inserts_and_deletes_indented_to_fit() {
    let after = "\
class Cart:
    def first(self):
        return '''a
b'''

    # Puts it in.
    def add(self, item):
        if item:
            self.items.append(item)

    def size(self):
        return 1

    def last(self):
        pass
";
    for line_end in ["\n", "\r\n"] {
        let repo = Repo::with([("cart.py", CART.replace('\n', line_end))]);
        let edits = [
            json!({"id": "Cart.add", "insert_before": "def first(self):\n    return '''a\nb'''"}),
            json!({"id": "Cart.add", "replace": "def add(self, item):\n    if item:\n        self.items.append(item)\n"}),
            json!({"id": "Cart.clear", "delete": true}),
            json!({"file_path": "cart.py", "old_string": "return 0", "new_string": "return 1"}),
            json!({"id": "Cart.size", "insert_after": "        def last(self):\n            pass"}),
        ];
        batch(&repo, &edits).prints("5 edits applied across 1 file(s)\n");
        assert_eq!(repo.read("cart.py"), after.replace('\n', line_end));
    }
}

#[test]
fn it_tells_whom_it_breaks_and_a_bad_one_writes_nothing() {
    let repo = Repo::with([
        ("cart.py", CART),
        ("till.py", "from cart import Cart\n\n\ndef ring():\n    Cart().add(1)\n"),
    ]);
    let (before, gone) = (snapshot(&repo), json!({"id": "Cart.size", "delete": true}));
    for (edit, why) in [
        (json!({"id": "Cart.weigh", "delete": true}), "edit 2 of 2: Cart.weigh"),
        (json!({"id": "Cart.size", "replace": "pass"}), "no longer in cart.py"),
        (json!({"id": "Cart.add"}), "exactly one of"),
        (json!({"id": "Cart.add", "replace": "pass", "delete": true}), "exactly one of"),
        (json!({"id": "Cart.add", "replace": " "}), "set delete"),
        (json!({"id": "Cart.add", "old_string": "a"}), "unknown key `old_string`"),
        (json!({"id": "cart.py", "delete": true}), "not a declaration"),
    ] {
        batch(&repo, &[gone.clone(), edit]).exits(1).complains(why);
    }
    assert_eq!(snapshot(&repo), before);
    let edit = json!({"id": "Cart.add", "replace": "# Puts some in.\ndef add(self, item, count):\n    pass"});
    repo.run_with_input("edit", edit.to_string()).shows("till.py:5");
    assert!(
        repo.read("cart.py").starts_with("class Cart:\n    # Puts some in.\n    def add(self, item, count):")
    );
}
