//! The graph as a whole: `resource list`, `node count` and `export`.

use serde_json::{Value, json};

use crate::harness::Repo;
use crate::read::shop;

#[test]
fn resources_are_listed_by_a_part_of_their_id_and_by_kind() {
    let repo = shop();
    repo.run("resource list ITEM")
        .prints("Found 2 resources.\nex.io/shop/cart.(Item).Price\nex.io/shop/cart.Item\n");
    repo.run("resource list -k package,dep --kind var")
        .prints("Found 4 resources.\nex.io/shop/cart\nex.io/shop/cart.Limit\nex.io/shop/stock\nfmt\n");
    repo.run("resource list zeppelin").prints("No resources found.\n");
    repo.run("resource list -k cake").exits(1).complains("named_type");
    assert_eq!(
        repo.run("resource list hold --json").json()["resources"][0]["description"],
        "Reserves one unit."
    );
}

#[test]
fn only_kinds_that_get_described_can_lack_a_description() {
    let repo = shop();
    repo.run("node count").prints("13\n");
    repo.write("cart/cart_test.go", "package cart\n\nfunc helper() {}\n");
    repo.run("node count --no-description").prints("4\n");
    repo.run("resource list --no-description -k struct,variable")
        .prints("Found 1 resources.\nex.io/shop/cart.Cart\n");
    repo.configure(r#"{"descriptions": {"kinds": ["variable"]}}"#)
        .run("node count --no-description")
        .prints("1\n");
}

#[test]
fn export_has_every_node_and_edge_in_order() {
    let repo = shop();
    let records: Vec<Value> = repo.export().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let add = "ex.io/shop/cart.(Cart).Add";
    for expected in [
        json!({
            "record": "node", "id": add, "kind": "method", "name": "Add", "language": "go", "path": "cart/cart.go",
            "start_line": 20, "end_line": 23, "description": "", "test": false, "exported": true,
            "properties": {"input": [{"name": "it", "type": "Item"}], "output": "bool", "method_from": "ex.io/shop/cart.Cart"},
        }),
        json!({
            "record": "node", "id": "fmt", "kind": "dependency", "name": "fmt", "language": "go",
            "description": "", "test": false, "exported": true, "properties": {},
        }),
        json!({"record": "edge", "kind": "calls", "from": add, "to": "ex.io/shop/stock.Hold", "confidence": "resolved"}),
        json!({"record": "edge", "kind": "has_file", "from": "ex.io/shop/cart", "to": "cart/cart.go", "confidence": "resolved"}),
    ] {
        assert!(records.contains(&expected), "no {expected} in\n{}", repo.export());
    }
    let (nodes, edges) = records.split_at(13);
    let ids: Vec<_> = nodes.iter().map(|node| node["id"].as_str().unwrap()).collect();
    let ends: Vec<_> =
        edges.iter().map(|edge| ["from", "kind", "to"].map(|key| edge[key].as_str().unwrap())).collect();
    assert!(ids.is_sorted() && ends.is_sorted());
    assert!(ends.iter().all(|[from, _, to]| ids.contains(from) && ids.contains(to)));
}

#[test]
fn export_does_not_depend_on_the_order_in_which_files_came() {
    let repo = Repo::with([("z.py", "import os\nclass Pan:\n    def fry(self): os.sync()\n")]);
    repo.export();
    repo.write("a.py", "import os\ndef cook(thing):\n    thing.fry()\n");
    assert!(repo.export().contains(r#""from":"a.cook","to":"z.Pan.fry","confidence":"possible""#));
    repo.assert_graph_matches_fresh_scan();
}
