//! From what is typed to the resource that it means.

use crate::harness::Repo;

fn shop() -> Repo {
    Repo::with([
        (
            "shop/cart.py",
            "class Cart:\n    def add(self, item):\n        return 'to cart'\n\ndef total():\n    return 'of cart'\n",
        ),
        ("shop/list.py", "def add(item):\n    return 'to list'\n\ndef reserve_stock():\n    return 'held'\n"),
        ("go.mod", "module ex.io/shop\n"),
        (
            "oven/oven.go",
            "package oven\n\ntype Oven[T any] struct{}\n\nfunc (o *Oven[T]) Start() { println(\"hot\") }\n",
        ),
        ("Cargo.toml", "[package]\nname = \"my-shop\"\n"),
        ("src/lib.rs", "pub mod till {\n    pub fn ring() -> u8 { 41 }\n}\n"),
    ])
}

#[test]
fn an_id_is_found_whole_by_its_end_or_by_its_name() {
    let repo = shop();
    for id in [
        "shop/cart.Cart.add",
        "shop.cart.Cart.add",
        "Cart.add",
        "Cart::add",
        "Cart#add",
        r"shop\cart.Cart.add",
        "Cart.add(item)",
    ] {
        repo.run(&format!("read '{id}'")).shows("to cart").omits("to list");
    }
    for id in [
        "ex.io/shop/oven.(Oven).Start",
        "Oven.Start",
        "(*Oven).Start",
        "(*Oven[T]).Start",
        "oven.Oven.Start()",
        "Start",
    ] {
        repo.run(&format!("read '{id}'")).shows("hot");
    }
    for id in ["my_shop::till::ring", "till.ring", "crate::till::ring::<u8>", "ring"] {
        repo.run(&format!("read {id}")).shows("41");
    }
    repo.run("read list.add").shows("to list");
    repo.run("read art.add").exits(1);
}

#[test]
fn a_folder_stands_for_the_module_that_an_import_of_it_means() {
    let repo = Repo::with([
        ("shop/__init__.py", "def pay(): return 'paid'\nclass Till:\n    def ring(self): return 'rung'\n"),
        ("shop/bank.py", "def pay(): pass\nclass Till:\n    def ring(self): pass\n"),
        ("web/cart/index.ts", "export function pay() { return 'online' }\n"),
    ]);
    repo.run("read shop.pay").shows("paid");
    repo.run("read shop.Till.ring").shows("rung");
    repo.run("read web/cart.pay").shows("online");
    repo.run("read web.pay").exits(1);
}

#[test]
fn a_module_and_a_type_of_one_name_are_both_candidates() {
    let repo =
        Repo::with([("a/pan.py", "def fry(): pass\n"), ("b.py", "class pan:\n    def fry(self): pass\n")]);
    repo.run("read pan.fry").exits(1).complains("- a/pan.fry (function)").complains("- b.pan.fry (method)");
}

#[test]
fn the_shortest_id_wins_only_if_all_others_end_with_it() {
    let repo = Repo::with([
        ("a/pan.py", "def fry(): return 'near'\n"),
        ("old/a/pan.py", "def fry(): return 'far'\n"),
    ]);
    repo.run("read fry").shows("near").omits("far");

    repo.write("b/pan.py", "def fry(): pass\n");
    repo.run("read fry").exits(1).prints("").complains("ambiguous").complains("- b/pan.fry (function)");
}

#[test]
fn an_ambiguous_id_lists_five_candidates_and_counts_all() {
    let repo = Repo::with((0..8).map(|n| (format!("pan{n}.py"), "def fry(): pass\n")));
    let run = repo.run("read fry");
    run.exits(1).complains("matches 8").complains("- pan0.fry (function)").complains("- pan4.fry (function)");
    assert_eq!(run.stderr().matches("(function)").count(), 5);
}

#[test]
fn tests_are_left_out_of_an_ambiguous_id_but_can_be_read() {
    let repo = Repo::with([
        ("pan.py", "def fry(): return 'real'\n"),
        ("test_pan.py", "def fry(): return 'fake'\ndef test_heat(): return 'checked'\n"),
    ]);
    repo.run("read fry").shows("real").omits("fake");
    repo.run("read test_pan.fry test_heat").shows("fake").shows("checked");
}

#[test]
fn a_parameter_list_selects_among_overloads() {
    let source = "package io.shop;\npublic class Cart {\n  public Cart(int size) { /* made */ }\n  void add(Item item) { /* one */ }\n  \
                  void add(java.util.List<Item> items, int... counts) { /* many */ }\n}\n";
    let repo = Repo::with([("Cart.java", source)]);
    repo.configure(r#"{"read": {"skeleton_threshold": 1}}"#);
    repo.run("read 'add(Item)'").shows("one").omits("many");
    for id in ["Cart.add(List,int[])", "add(java.util.List<Item> items, int... counts)"] {
        repo.run(&format!("read '{id}'")).shows("many").omits("one");
    }
    repo.run("read Cart.add").exits(1).complains("- io.shop.Cart.add(Item) (method)");
    repo.run("read 'Cart.<init>'").shows("made");
    repo.run("read Cart --full").shows("public class Cart");
}

#[test]
fn repeats_of_an_id_are_numbered_and_named_beside_the_first() {
    let repo = Repo::with([
        ("go.mod", "module ex.io/m\n"),
        ("a.go", "package m\n\nfunc init() { println(\"first\") }\n\nfunc init() { println(\"second\") }\n"),
    ]);
    repo.run("read init").shows("first").omits("second").shows("## ex.io/m.init#2 (same name)");
    repo.run("read 'init#2'").shows("second").omits("first");
}

#[test]
fn an_unknown_id_gets_near_misses() {
    let repo = shop();
    repo.write("shop/bag.ts", "export class Bag {\n  weight = 0;\n}\n");
    for (typed, meant) in [
        ("totla", "- shop/cart.total (function)"),
        ("cart", "- shop/cart.Cart (struct)"),
        ("ReserveStock", "- shop/list.reserve_stock (function)"),
        ("reserve", "- shop/list.reserve_stock (function)"),
        ("Crat.add", "did you mean:\n  - shop/cart.Cart.add (method)"),
        ("shop/crat.py", "- shop/cart.py (file)"),
        ("shop/list", "- shop/list.py (file)"),
        ("Bag.weight", "- shop/bag.Bag (struct)"),
        ("shop/cart.py:totl", "- shop/cart.total (function)"),
    ] {
        repo.run(&format!("read {typed}")).exits(1).complains(meant);
    }
    assert_eq!(repo.run("read zeppelin").stderr(), "zeppelin: not found\n");
}

#[test]
fn an_inherited_member_is_the_first_near_miss() {
    let source = "class Oven:\n    def clean(self): pass\nclass Tool:\n    def clean(self): pass\nclass Pan(Tool): pass\nclass Wok(Pan): pass\n";
    let run = Repo::with([("a.py", source)]).run("read Wok.clean");
    run.exits(1).complains("did you mean:\n  - a.Tool.clean (method)\n");
}

#[test]
fn a_path_limits_a_name_to_one_file() {
    let repo = shop();
    repo.run("read shop/cart.py:add").shows("to cart").omits("to list");
    repo.run("read list.py:add").shows("to list");
    repo.run("read src/lib.rs:till::ring").shows("41");
    repo.run("read shop/list.py:total").exits(1).complains("not found in shop/list.py");
}

#[test]
fn lines_are_answered_with_the_ids_that_cover_them() {
    let repo = shop();
    repo.run("read shop/cart.py:3")
        .prints("# COVERING shop/cart.py:3:\n- shop/cart.Cart.add (method) shop/cart.py:2-3\n");
    repo.run("read shop/cart.py:1-6")
        .shows("- shop/cart.Cart (struct)")
        .shows("- shop/cart.total")
        .omits("return");
    repo.run("read shop/cart.py:4-4").shows("- shop/cart.py (file)");
    for lines in ["0", "7-9", "3-2"] {
        repo.run(&format!("read shop/cart.py:{lines}")).exits(1).complains("has lines 1-6");
    }
}

#[test]
fn a_path_starts_at_the_working_folder_the_root_or_the_top() {
    let repo = shop();
    repo.write("cart.py", "def stray(): pass\n");
    repo.run_in("shop", "read cart.py").shows("```shop/cart.py").omits("stray");
    for path in ["../cart.py", repo.path("cart.py").to_str().unwrap(), "../../repo/cart.py"] {
        repo.run_in("shop", &format!("read {path}")).shows("```cart.py").shows("stray");
    }
    repo.run_in("oven", "read shop/list.py ./oven.go:Start").shows("to list").shows("hot");
    repo.run("read shop").exits(1).complains("a folder").complains("- shop/cart.py (file)");
}

#[test]
fn a_file_is_meant_before_an_id_that_ends_like_its_name() {
    let repo = Repo::with([
        ("app/config.py", "def json(): pass\ndef build(): pass\n"),
        ("config.json", "{}\n"),
        ("build", "make\n"),
    ]);
    repo.run("read config.json").prints("{}\n");
    repo.run("read build").shows("def build");
    repo.run("read ./build").prints("make\n");
}

#[cfg(unix)]
#[test]
fn nothing_outside_the_root_is_read() {
    use std::os::unix::fs::symlink;

    let repo = shop();
    std::fs::write(repo.beside("diary.txt"), "private\n").unwrap();
    symlink(repo.beside("diary.txt"), repo.path("link.txt")).unwrap();
    for path in ["../diary.txt", "shop/../../diary.txt", repo.beside("diary.txt").to_str().unwrap()] {
        repo.run(&format!("read {path}")).exits(1).prints("").complains("outside the repository");
        repo.run(&format!("grep private {path}")).exits(2).prints("").complains("outside the repository");
    }
    repo.run("read link.txt").exits(1).prints("");
    repo.run("grep private link.txt").exits(2).prints("");
    repo.run("grep private").exits(1);

    symlink(repo.root(), repo.beside("alias")).unwrap();
    repo.run(&format!("read {}:total", repo.beside("alias/shop/cart.py").display())).shows("of cart");
}

#[test]
fn a_kind_narrows_the_look_up() {
    let repo = Repo::with([("a.py", "class Pan: pass\n"), ("b.py", "def Pan(): pass\n")]);
    repo.run("read Pan").exits(1);
    repo.run("read Pan --kind CLASS").shows("class Pan").omits("def Pan");
    repo.run("read Pan --kind function").shows("def Pan");
    repo.run("read Pan --kind interface").exits(1).complains("no interface").complains("- a.Pan (struct)");
}

#[test]
fn odd_ids_are_misses() {
    let repo = shop();
    for id in [
        "",
        ":",
        "::",
        "()",
        ")(",
        "#",
        "#2",
        "a(b)#",
        "shop/cart.py:",
        "é(",
        "shop/cart.py:99999999999",
        &"a.".repeat(5000),
    ] {
        repo.run(&format!("read '{id}' total")).shows("of cart").shows("# UNRESOLVED:");
    }
}
