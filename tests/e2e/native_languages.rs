//! C, C++ and Swift through the daemon: what needs history, or a file that git ignores.

use crate::harness::Repo;

const HEADER: &str = "/* Adds to the cart. */\nint cart_add(int price);\n";
const SOURCE: &str = "#include \"cart.h\"\nint cart_add(int price) {\n    return price + 1;\n}\n";
const CALLER: &str = "#include \"cart.h\"\nint buy(void) { return cart_add(1); }\n";

fn shop() -> Repo {
    let repo = Repo::with([("cart.h", HEADER), ("cart.c", SOURCE), ("buy.c", CALLER)]);
    repo.run("warnings list").omits("buy");
    repo
}

#[test]
fn a_read_shows_the_definition_and_its_callers_get_the_prototypes_comment() {
    let repo = shop();
    repo.run("read cart_add").shows("return price + 1;");
    repo.run("read buy").shows("Adds to the cart.");
    repo.write("cart.h", HEADER.replace("Adds to", "Fills"));
    repo.run("read buy").shows("Fills the cart.");
}

#[test]
fn a_changed_signature_warns_the_callers() {
    let repo = shop();
    repo.write("cart.c", SOURCE.replace("int price", "int price, int count"));
    repo.write("cart.h", HEADER.replace("int price", "int price, int count"));
    repo.run("warnings list").shows("buy calls cart_add without its parameter `count`");
}

#[test]
fn a_removed_definition_warns_the_callers_though_its_prototype_stays() {
    let repo = shop();
    repo.remove("cart.c");
    repo.run("warnings list").shows("buy refers to cart_add, which was removed");
}

#[test]
fn a_removed_header_warns_those_that_include_it() {
    let repo = shop();
    repo.remove("cart.h");
    repo.run("warnings list").shows("buy.c refers to cart.h, which was removed");
}

#[test]
fn a_new_default_argument_breaks_no_call_and_a_new_required_one_does() {
    let write = |repo: &Repo, declared: &str, defined: &str| {
        repo.write("cart.hpp", format!("struct Cart {{ void add(int price{declared}); }};\n"));
        repo.write("cart.cc", format!("#include \"cart.hpp\"\nvoid Cart::add(int price{defined}) {{}}\n"));
    };
    let repo = Repo::with([("buy.cc", "#include \"cart.hpp\"\nvoid buy(Cart& cart) { cart.add(1); }\n")]);
    write(&repo, "", "");
    repo.run("refs Cart::add").shows("buy");
    write(&repo, ", int count = 1", ", int count");
    repo.run("warnings list").omits("buy");
    write(&repo, ", int count", ", int count");
    repo.run("warnings list").shows("buy(Cart&)").shows("Cart::add(int");
}

#[test]
fn an_ignored_build_folder_gives_the_include_path_and_stays_out_of_searches() {
    let commands =
        |colour| format!(r#"[{{"directory": "/w/build", "file": "../a.c", "command": "cc -I../{colour}"}}]"#);
    let repo = Repo::with([
        (".gitignore", "build/\n"),
        ("red/paint.h", "static void red(void) {}\n"),
        ("blue/paint.h", "static void blue(void) {}\n"),
        ("a.c", "#include <paint.h>\nvoid draw(void) { red(); blue(); }\n"),
    ]);
    repo.run("refs red").omits("draw");
    repo.write("build/compile_commands.json", commands("red"));
    repo.run("refs red").shows("draw");
    repo.write("build/compile_commands.json", commands("blue"));
    repo.run("refs red").omits("draw");
    repo.run("refs blue").shows("draw");
    repo.run("grep directory").exits(1);
    repo.assert_graph_matches_fresh_scan();
}

#[test]
fn a_swift_caller_is_warned_of_a_new_label_and_of_a_removed_function() {
    let pan = "class Pan: NSObject { func fry(times: Int) {} }\nfunc wash() {}\n";
    let repo = Repo::with([
        ("Pan.swift", pan),
        ("Cook.swift", "func cook(pan: Pan) { pan.fry(times: 1); wash() }\n"),
    ]);
    repo.run("warnings list").omits("cook");
    repo.write("Pan.swift", "class Pan: NSObject { func fry(count: Int) {} }\n");
    repo.run("warnings list").shows("Pan.fry(").shows("cook(pan:) refers to wash(), which was removed");
}

#[test]
fn a_method_defined_outside_its_class_affects_its_callers_and_not_every_user_of_the_class() {
    let repo = Repo::with([
        ("cart.hpp", "struct Cart { void add(); void pay(); };\n"),
        ("cart.cc", "#include \"cart.hpp\"\nvoid Cart::add() {}\nvoid Cart::pay() {}\n"),
        ("buy.cc", "#include \"cart.hpp\"\nvoid buy(Cart& cart) { cart.add(); }\n"),
        ("till.cc", "#include \"cart.hpp\"\nvoid ring(Cart& cart) { cart.pay(); }\n"),
    ]);
    repo.run("impact Cart::add").shows("buy.cc").omits("till.cc");
}
