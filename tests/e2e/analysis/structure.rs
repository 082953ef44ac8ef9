//! `graph`, `cycles`, `metrics` and layers.

use super::{replace, rows, shop};
use crate::harness::Repo;

#[test]
fn each_mode_of_the_file_graph_has_its_own_edges() {
    let repo = Repo::with([
        ("a.py", "import b\nimport unused\n\nb.make().fry()\nb.make()\n"),
        ("b.py", "from c import Pan\n\ndef make():\n    return Pan()\n"),
        ("c.py", "class Pan:\n    def fry(self): pass\n"),
        ("unused.py", ""),
    ]);
    let from_a = |mode: &str| {
        let mut edges = rows(
            &repo.run(&format!("graph --format json {mode}")).json()["edges"],
            &["/from", "/to", "/kind", "/weight"],
        );
        edges.retain(|edge| edge.starts_with("a.py"));
        edges
    };
    assert_eq!(from_a(""), ["a.py b.py imports 1", "a.py unused.py imports 1"]);
    assert_eq!(from_a("--mode semantic"), ["a.py b.py semantic 2", "a.py c.py semantic 1"]);
    assert_eq!(
        from_a("--mode hybrid"),
        ["a.py b.py both 2", "a.py c.py semantic 1", "a.py unused.py imports 1"]
    );
    assert_eq!(
        rows(&repo.run("graph c.py --depth 2 --json").json()["nodes"], &["/id", "/depth"]),
        ["c.py 0", "b.py 1", "a.py 2"]
    );
    repo.run("graph make").shows("a.py\n  calls ×2 b.make\n");
    repo.run("graph --limit 1 --format dot").shows("3 more nodes not shown");
}

#[test]
fn a_cycle_comes_with_its_shortest_round_of_imports() {
    let repo = Repo::with([
        ("one/a.py", "import two.b\n"),
        ("two/b.py", "import two.c\n"),
        ("two/c.py", "import one.a\nimport two.b\n"),
        ("two/test_d.py", "import two.b\n"),
    ]);
    repo.run("cycles").prints(
        "1 group of files that import each other:\n\n3 files: one/a.py, two/b.py, two/c.py\n  \
         two/b.py:1 imports two/c.py\n  two/c.py:2 imports two/b.py\n",
    );
    repo.run("cycles --level package")
        .shows("2 packages: one, two\n  one/a.py:1 imports two\n  two/c.py:1 imports one\n");
    repo.write("two/c.py", "");
    repo.run("cycles").prints("No import cycles between files.\n");
}

#[test]
fn a_module_is_in_no_cycle_with_the_one_that_declares_it() {
    let repo = Repo::with([
        ("Cargo.toml", "[package]\nname = \"pan\"\n"),
        ("src/lib.rs", "mod lid;\npub struct Pan;\n"),
        ("src/lid.rs", "use crate::Pan;\npub fn cover(_: Pan) {}\n"),
    ]);
    repo.run("cycles").shows("No import cycles");
    repo.write("src/lib.rs", "mod lid;\nuse lid::cover;\npub struct Pan;\n");
    repo.run("cycles").shows("src/lib.rs:2 imports src/lid.rs");
}

#[test]
fn metrics_are_compared_with_a_saved_baseline() {
    let repo = shop();
    let packages = rows(
        &repo.run("metrics --json").json()["packages"],
        &["/name", "/afferent", "/efferent", "/instability", "/public_api"],
    );
    assert_eq!(packages, ["shop 1 0 0.0 8", "web 0 1 1.0 2"]);
    repo.run("metrics --diff").exits(1).complains("--snapshot");
    repo.run("metrics --snapshot").prints("Saved 2 packages to .aracne/baseline.json.\n");
    let baseline = repo.read(".aracne/baseline.json");
    repo.write(".aracne/baseline.json", format!("\u{feff}{}", baseline.replace('\n', "\r\n")));
    repo.run("metrics --diff").prints("No change since the baseline.\n");

    replace(&repo, "shop/cart.py", "\n\n", "\nimport web.views\ndef more(): pass\n");
    repo.run("metrics --diff").prints(
        "shop: Ce +1, public +1\nweb: Ca +1\nNew cycle: shop, web\nNew cycle: shop/cart.py, web/views.py\n",
    );
    for (text, cause) in [("{", "line 1"), (r#"{"version": 9}"#, "version 9")] {
        repo.write(".aracne/baseline.json", text);
        repo.run("metrics --diff").exits(1).complains("invalid .aracne/baseline.json").complains(cause);
    }
}

#[test]
fn an_import_of_a_package_breaks_a_layer_once() {
    let repo = Repo::with([
        ("go.mod", "module pan\n"),
        ("cli/one.go", "package cli\n\nfunc One() {}\n"),
        ("cli/two.go", "package cli\n\nfunc Two() {}\n"),
        ("core/core.go", "package core\n\nimport \"pan/cli\"\n\nfunc Run() { cli.One(); cli.Two() }\n"),
        ("core/core_test.go", "package core\n\nimport _ \"pan/cli\"\n"),
    ]);
    let layers = |allowed: &str| {
        let core = format!(r#"{{ "name": "core", "paths": ["core/**"], "canImport": [{allowed}] }}"#);
        repo.configure(&format!(
            r#"{{ "verify": {{ "layers": [{core}, {{ "name": "cli", "paths": ["cli"] }}] }} }}"#
        ));
        repo.run("findings --severity error")
    };
    layers("").prints("1 finding: layer 1\nerror core/core.go:3 [layer] imports cli/one.go, but layer core may not import layer cli\n");
    layers(r#""cli""#).prints("No findings.\n");
    layers(r#""clj""#).exits(1).complains("verify.layers[0]").complains("`clj`, which is no layer");
}
