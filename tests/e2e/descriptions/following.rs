//! A description stays with its declaration, and knows when that has changed.

use super::*;

const TEXT: &str = "Reserves one unit.";
const STALE: &str = "[stale] Reserves one unit.";

fn described() -> Repo {
    let repo = shop();
    describe(&repo, "hold", TEXT);
    repo
}

#[test]
fn a_change_of_code_makes_it_stale_and_an_undo_fresh() {
    let repo = described();
    let commented = HOLD.replace("(sku):\n", "(sku):  # Why?\n\n").replace('\n', "\r\n");
    repo.write("stock.py", format!("\u{feff}{commented}"));
    assert_eq!(description(&repo, "stock.hold"), TEXT);

    repo.write("stock.py", HOLD.replace("50", "60"));
    repo.run("read cart.add").shows(&format!("stock.hold: {STALE}"));
    assert!(lacking(&repo).contains(&"stock.hold".to_owned()));
    describe(&repo, "hold", "Allows sixty.");
    repo.run("daemon stop").succeeds();
    repo.write("stock.py", HOLD);
    assert_eq!(description(&repo, "stock.hold"), TEXT);
    repo.write("stock.py", HOLD.replace("50", "60"));
    assert_eq!(description(&repo, "stock.hold"), "Allows sixty.");
}

#[test]
fn a_move_in_two_saves_is_followed_in_either_order() {
    let repo = shop();
    describe(&repo, "release", TEXT);
    repo.write("a.py", RELEASE);
    assert_eq!([description(&repo, "stock.release"), description(&repo, "a.release")], [TEXT, ""]);
    repo.write("stock.py", HOLD);
    assert_eq!(description(&repo, "a.release"), TEXT);
    repo.remove("a.py").run("scan --all").succeeds();
    repo.write("b.py", RELEASE);
    assert_eq!(description(&repo, "b.release"), TEXT);
}

#[test]
fn where_two_would_do_neither_gets_it() {
    let repo = described();
    // A twin that the daemon had not seen would be new, and so the one place where `hold` can have gone.
    repo.write("twin.py", HOLD).run("read twin.hold").succeeds();
    repo.run("daemon stop").succeeds();
    repo.write("stock.py", [HOLD.replace("hold", "one"), HOLD.replace("hold", "two")].join("\n"));
    repo.run("resource list --json").omits(TEXT);
    repo.write("stock.py", HOLD);
    assert_eq!(description(&repo, "stock.hold"), TEXT);
}

#[test]
fn while_the_daemon_is_down_it_follows_too() {
    let repo = described();
    let down = |without_index: bool| {
        repo.run("daemon stop").succeeds();
        if without_index { repo.remove(".aracne/index.redb") } else { &repo }
    };
    down(true).rename("stock.py", "store/shelf.py");
    assert_eq!(description(&repo, "store/shelf.hold"), TEXT);
    down(true).write("store/shelf.py", HOLD.replace("hold", "keep"));
    assert_eq!(description(&repo, "store/shelf.keep"), TEXT);
    down(false).remove("store").write("far.py", HOLD.replace("hold", "book"));
    assert_eq!(description(&repo, "far.book"), TEXT);
    down(false).remove("far.py").write("near.py", HOLD.replace("hold", "book").replace("50", "9"));
    assert_eq!(description(&repo, "near.book"), STALE);
}

#[test]
fn a_renamed_type_takes_its_methods_along() {
    let go = |name: &str| {
        format!("package p\n\ntype {name} struct {{\n\tn int\n}}\n\nfunc (c *{name}) Add() {{\n\tc.n++\n}}\n")
    };
    let repo = Repo::with([("go.mod", "module m\n"), ("a.go", &*go("Cart"))]);
    for line in ["Cart struct A type.", "Cart.Add method A method.", "m package A package."] {
        repo.run(&format!("update-description {line}")).succeeds();
    }
    repo.write("a.go", go("Basket")).rename("a.go", "b.go");
    repo.run("read Basket").shows("Add: A method.");
    assert_eq!([description(&repo, "m.Basket"), description(&repo, "m")], ["A type.", "A package."]);
}

#[test]
fn through_random_moves_renames_and_edits_each_keeps_its_own() {
    let (repo, mut random) = (Repo::named("repo"), fastrand::Rng::with_seed(5));
    // Each function's file, name and version of its body.
    let mut functions: Vec<_> = (0..6).map(|number| (number % 3, number, 0)).collect();
    let save = |functions: &[(usize, usize, usize)]| {
        for file in 0..3 {
            let here = functions.iter().enumerate().filter(|(_, it)| it.0 == file);
            let texts = here
                .map(|(own, (_, name, body))| format!("def f{name}(x):\n    return x * {own} + {body}\n"));
            let text: String = texts.collect();
            // Whole, as editors save: a file seen half written is another story.
            repo.write("staged", text).rename("staged", format!("m{file}.py"));
        }
    };
    save(&functions);
    (0..6).for_each(|own| describe(&repo, &format!("f{own}"), &format!("Number {own}.")));
    for step in 0..40 {
        let function = &mut functions[random.usize(..6)];
        match random.usize(..3) {
            0 => function.0 = random.usize(..3),
            1 => function.1 = 100 + step,
            _ => function.2 = random.usize(..2),
        }
        if step % 8 == 7 {
            repo.run("daemon stop").succeeds();
        }
        save(&functions);
        let listing = repo.run("resource list -k function --json").json();
        for (own, (file, name, body)) in functions.iter().enumerate() {
            let found = listing["resources"]
                .as_array()
                .unwrap()
                .iter()
                .find(|it| it["id"] == format!("m{file}.f{name}"));
            let expected = format!("{}Number {own}.", if *body == 0 { "" } else { "[stale] " });
            assert_eq!(found.unwrap()["description"], expected, "step {step}");
        }
    }
}
