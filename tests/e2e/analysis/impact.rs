//! What `impact` finds changed, and what it finds reached.

use super::{committed, replace, rows, shop};
use crate::harness::Repo;

fn changed(repo: &Repo) -> Vec<String> {
    rows(&repo.run("impact --limit 0 --json").json()["changed"], &["/resource/id", "/change"])
}

#[test]
fn it_starts_from_the_changed_declaration_and_explains_each_file() {
    let repo = committed(shop());
    repo.run("impact").prints("No declaration has changed.\n");
    replace(&repo, "shop/prices.py", "    return amount\n", "    return amount + 0\n");
    assert_eq!(changed(&repo), ["shop/prices.round_up modified"]);

    let impact = repo.run("impact --json").json();
    assert_eq!(
        rows(&impact["files"], &["/path", "/depth", "/chain/1", "/chain/2"]),
        [
            "shop/cart.py 2 shop/prices.total shop/cart.Cart.check_out",
            "web/views.py 3 shop/prices.total shop/cart.Cart.check_out"
        ]
    );
    assert_eq!(
        rows(&impact["tests"], &["/path", "/depth"]),
        ["tests/test_prices.py 1", "tests/test_views.py 4"]
    );
    assert_eq!(rows(&impact["packages"], &["/name"]), ["shop", "web"]);
    repo.run("impact").shows("Risk: low (20/100: files 4, packages 6, public 10)");
    repo.run("impact --max-depth 2").omits("web/views.py").shows("users beyond depth 2");
    repo.run("impact --details").shows("    amount = amount + 1").shows("used at shop/prices.py:7:12");
    repo.run("impact --call-graph").shows("\n    shop/prices.total\n      shop/cart.Cart.check_out\n");
    repo.run("impact --tests").prints("tests/test_prices.py\ntests/test_views.py\n").is_quiet();
}

#[test]
fn remarks_line_ends_and_new_imports_change_nothing() {
    let repo = committed(shop());
    replace(&repo, "shop/prices.py", "def total", "# Adds up.\n\ndef total");
    replace(&repo, "shop/cart.py", "import total", "import round_up, total");
    repo.write("web/views.py", repo.read("web/views.py").replace('\n', "\r\n"));
    assert_eq!(changed(&repo), [""; 0]);
    replace(&repo, "shop/cart.py", "\n\nclass Cart", "\nprint(1)\n\nclass Cart");
    assert_eq!(changed(&repo), ["shop/cart.py modified"]);
    repo.run("impact --tests").prints("tests/test_views.py\n");
}

#[test]
fn a_break_of_the_public_api_names_its_consumers() {
    let repo = committed(shop());
    let breaks = || rows(&repo.run("impact --json").json()["api_breaks"], &["/id", "/kind"]);
    replace(&repo, "shop/prices.py", "total(items)", "total(items, tax=0)");
    assert_eq!(breaks(), [""; 0]);
    replace(&repo, "shop/prices.py", "tax=0", "tax");
    assert_eq!(breaks(), ["shop/prices.total signature_changed"]);
    repo.run("impact").shows("shop/cart.py:8-9 check_out").shows("api_break 25");

    replace(&repo, "shop/prices.py", "total(items, tax)", "sum_up(items)");
    assert_eq!(changed(&repo), ["shop/prices.total removed", "shop/prices.sum_up added"]);
    repo.run("impact").shows("shop/prices.total: removed, 2 consumers").shows("tests/test_views.py");
    repo.write("shop/cart.py", repo.read("shop/cart.py").replace("total", "sum_up"));
    repo.run("impact").shows("shop/prices.total: removed, 0 consumers").omits("api_break");
}

#[test]
fn a_deletion_that_ends_like_its_neighbour_is_still_seen() {
    let source = "package pan\n\nfunc Fry() {\n\theat()\n\theat()\n}\n\nfunc Boil() {\n\theat()\n}\n\nfunc heat() {}\n";
    let repo = committed(Repo::with([("go.mod", "module pan\n"), ("pan.go", source)]));
    replace(&repo, "pan.go", "\theat()\n}\n\nfunc Boil() {\n", "");
    assert!(changed(&repo).contains(&"pan.Boil removed".to_owned()));
}

#[test]
fn a_new_signature_is_no_removal_where_ids_hold_types() {
    let pan = "public class Pan {\n  public void fry(int eggs) {}\n}\n";
    let repo = committed(Repo::with([
        ("Pan.java", pan),
        ("Cook.java", "class Cook {\n  void cook(Pan pan) { pan.fry(1); }\n}\n"),
    ]));
    replace(&repo, "Pan.java", "int eggs", "int eggs, int minutes");
    repo.run("impact").shows("signature_changed, 1 consumer").omits("removed");
}

#[test]
fn test_selection_has_no_depth_limit_and_follows_what_is_implied() {
    let chain: String = (1..30).map(|n| format!("def step{n}():\n    step{}()\n", n - 1)).collect();
    let repo = Repo::with([
        (
            "pan.py",
            &*format!("def step0(): pass\n{chain}class Lid:\n    def __len__(self):\n        step0()\n"),
        ),
        ("tests/conftest.py", "import pytest, pan\n\n@pytest.fixture\ndef hot():\n    pan.step0()\n"),
        ("tests/test_deep.py", "import pan\n\ndef test_deep():\n    pan.step29()\n"),
        ("tests/test_fixture.py", "def test_hot(hot): pass\n"),
        ("tests/test_operator.py", "import pan\n\ndef test_len():\n    len(pan.Lid())\n"),
        ("tests/test_apart.py", "import pan\n\ndef test_apart(): pass\n"),
    ]);
    let run = repo.run("impact step0 --tests");
    let mut selected: Vec<&str> = run.stdout().lines().collect();
    selected.sort_unstable();
    assert_eq!(selected, ["tests/test_deep.py", "tests/test_fixture.py", "tests/test_operator.py"]);
}

#[test]
fn a_change_that_the_graph_cannot_follow_is_named() {
    let repo = shop();
    repo.write("web/page.html", "<p>");
    let repo = committed(repo);
    repo.write("web/page.html", "<b>");
    repo.run("impact").shows("Changed but not indexed, so of unknown effect: web/page.html");
    repo.run("impact --tests").prints("").complains("web/page.html");
}

#[test]
fn test_selection_follows_what_runs_at_load_and_what_is_kept_in_a_variable() {
    let pan = "package pan\n\nvar hot = heat()\nvar lids map[int]func()\n\nfunc heat() int { return 1 }\nfunc cover() {}\n\
               func init() { lids = map[int]func(){1: cover} }\nfunc Close() { lids[1]() }\n";
    let repo = Repo::with([
        ("go.mod", "module pan\n"),
        ("pan.go", pan),
        ("cook/a_test.go", "package cook_test\n\nimport \"pan\"\n\nfunc TestA() { pan.Close() }\n"),
        ("cook/b_test.go", "package cook\n\nfunc TestB() {}\n"),
        ("apart/c_test.go", "package apart\n\nfunc TestC() {}\n"),
    ]);
    repo.run("impact heat --tests").prints("cook/a_test.go\ncook/b_test.go\n");
    repo.run("impact cover --tests").prints("cook/a_test.go\n");
}
