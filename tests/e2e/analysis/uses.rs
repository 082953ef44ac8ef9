//! `outline`, `refs`, `calls`, `context` and `preflight`.

use super::{CART, rows, shop};
use crate::harness::Repo;

#[test]
fn an_outline_nests_and_is_the_same_however_the_file_was_saved() {
    let repo = shop();
    let expected = "shop/cart.py\n4-9 class Cart\n  5-6 def __init__(self)\n  8-9 def check_out(self)\n\
                    12-14 class GiftCart(Cart)\n  13-14 def check_out(self)\n";
    repo.run("outline shop/cart.py").prints(expected);
    let refs = repo.run("refs shop/prices.py").shows("shop/cart.py:1:").stdout().to_owned();
    repo.write("shop/cart.py", format!("\u{feff}{}", CART.replace('\n', "\r\n")));
    repo.run("outline shop/cart.py").prints(expected);
    repo.run("refs shop/prices.py").prints(&refs);
    repo.run("outline shop/cart.py --limit 2").shows("GiftCart").omits("def").shows("… 3 more");
    repo.run("outline nothing.py").exits(1).complains("not found");
}

#[test]
fn references_come_resolved_first_and_the_rest_are_marked() {
    let repo = shop();
    let refs = repo.run("refs cart.Cart.check_out --json").json();
    assert_eq!(
        rows(&refs["sites"], &["/path", "/line", "/column", "/enclosing", "/kind", "/possible"]),
        [
            "shop/cart.py 14 24 shop/cart.GiftCart.check_out calls false",
            "web/views.py 5 17 web/views.pay calls false",
            "web/views.py 9 18 web/views.pay_any calls true",
        ]
    );
    // A call through the base may run the override, but the override's own `super()` does not.
    let refs = repo.run("refs GiftCart.check_out --json").json();
    assert_eq!(
        rows(&refs["sites"], &["/line", "/possible", "/through"]),
        ["5 true shop/cart.Cart.check_out", "9 true "]
    );

    repo.run("refs cart.Cart.check_out --path web --limit 1")
        .shows("web/views.py:5:17")
        .omits("shop/cart.py")
        .shows("… 1 more");
    repo.run("refs Cart.items").shows("shop/cart.py:9:27 uses_field");
    repo.run("refs total --path nowhere").exits(1).complains("no indexed file");
    repo.run("refs check_out").exits(1).complains("ambiguous");
}

#[test]
fn no_callers_is_said_only_when_nothing_could_be_one() {
    let namesakes: String = (0..7)
        .map(|n| format!("class Pan{n}:\n    def fry(self): pass\n    def rest(self): pass\n"))
        .collect();
    let repo = Repo::with([("pans.py", &*namesakes), ("cook.py", "def cook(pan):\n    pan.fry()\n")]);
    repo.run("calls Pan1.rest").shows("No callers.");
    repo.run("refs Pan1.rest").shows("no references");
    for line in ["calls", "refs", "preflight", "impact"] {
        repo.run(&format!("{line} Pan1.fry"))
            .omits("No callers")
            .omits("no references")
            .shows("could not be traced");
    }
    repo.run("refs Pan1.fry --unlinked").shows("cook.py:2:9");
}

#[test]
fn calls_go_through_interfaces() {
    let source = "package pan\n\ntype Heater interface{ Heat() }\n\ntype Gas struct{}\n\nfunc (Gas) Heat() { light() }\n\n\
                  func light() {}\n\nfunc Fry(with Heater) { with.Heat() }\n\nfunc Cook() { Fry(Gas{}); Cook() }\n";
    let repo = Repo::with([("go.mod", "module pan\n"), ("pan.go", source)]);
    let row = ["/depth", "/resource/name", "/line", "/possible"];
    let path = repo.run("calls Cook --to light --json").json();
    assert_eq!(
        rows(&path["path"], &row),
        ["0 Cook 13 false", "1 Fry 13 false", "2 Heat 11 true", "3 light 7 false"]
    );
    let up = repo.run("calls light --callers --depth 9 --json").json();
    assert_eq!(
        rows(&up["callers"], &row),
        ["1 Heat 7 false", "2 Fry 11 true", "3 Cook 13 false", "4 Cook 13 false"]
    );
    assert!(up["callees"].is_null());
    repo.run("calls light --to Cook").prints("No call path is known.\n");
}

#[test]
fn a_function_that_is_handed_on_is_a_possible_call() {
    let repo = Repo::with([("jobs.py", "def work(): pass\n\ndef start(pool):\n    pool.submit(work)\n")]);
    repo.run("calls start --to work").shows("jobs.work at jobs.py:4 as a value [possible]");
    repo.run("calls start --callees").shows("1 call in it could not be traced: submit");
}

#[test]
fn a_context_is_never_over_its_budget() {
    let repo = shop();
    let many: String =
        (0..200).map(|n| format!("def step_{n}(amount):\n    return round_up(amount)\n")).collect();
    repo.write("shop/steps.py", format!("from shop.prices import round_up\n{many}"));
    for budget in [100, 101, 170, 400, 2000] {
        for rest in ["", "shop/prices.py --depth 3", "shop --mode full", "shop/steps.py --mode symbols-only"]
        {
            let run = repo.run(&format!("context {rest} --budget {budget}"));
            assert!(run.succeeds().stdout().len() <= 3 * budget, "{rest} {budget}");
        }
    }
    repo.run("context --budget 100")
        .shows("# map\nshop/prices.py:1-3 def round_up(amount)\n")
        .shows("more (--budget)");
    repo.run("context shop/cart.py")
        .shows("# imports\nshop/prices.py\n# importers\nweb/views.py\n")
        .shows("views.pay uses");
    repo.run("context total --mode full").shows("return round_up(len(items))");
    repo.run("context --budget 5").exits(1).complains("at least 100");
}

#[test]
fn a_preflight_has_sites_rules_and_risk() {
    let repo = shop();
    repo.configure(r#"{ "verify": { "layers": [{ "name": "shop", "paths": ["shop"] }, { "name": "web", "paths": ["web/**"], "canImport": ["shop"] }] } }"#);
    let run = repo.run("preflight total");
    run.shows("def total(items)")
        .shows("shop/cart.py:9:16 calls in Cart.check_out: return total(self.items)");
    run.shows("Layer shop: may import no other layer; may be imported by web").shows("Risk: ");
}

#[test]
fn an_interface_that_embeds_a_foreign_one_still_leads_to_its_implementations() {
    let source = "package pan\n\nimport \"example.com/heat\"\n\ntype Lidded interface {\n\theat.Source\n\tCover()\n}\n\n\
                  type Wok struct{}\n\nfunc (Wok) Cover() {}\n\nfunc Steam(pan Lidded) { pan.Cover() }\n";
    let repo = Repo::with([("go.mod", "module pan\n"), ("pan.go", source)]);
    repo.run("refs Wok.Cover").shows("pan.go:14:30 calls in Steam through pan.(Lidded).Cover [possible]");
    repo.run("calls Steam --callees").shows("pan.(Wok).Cover");
}
