//! `ingest git`, and the links from commits to declarations.

use serde_json::{Value, json};

use super::{CART, TAX, shop, stored};
use crate::analysis::git;
use crate::harness::{Repo, eventually};

fn commit(repo: &Repo, subject: &str) {
    git(repo, "add -A :!.aracne");
    git(repo, &format!("commit -qm '{subject}'"));
}

/// The subjects of the commits that touched a declaration, sorted.
fn history(repo: &Repo, id: &str) -> Vec<String> {
    let trace = repo.run(&format!("memory trace resource {id} --max-depth 1 --json")).json();
    let subject =
        |step: &Value| step["entity"]["title"].as_str().unwrap().split_once(": ").unwrap().1.to_owned();
    let mut subjects: Vec<_> = trace["steps"].as_array().unwrap().iter().map(subject).collect();
    subjects.sort();
    subjects
}

fn shop_with_history() -> Repo {
    let repo = shop();
    git(&repo, "init -q");
    repo.run("memory ingest git").shows("0 added");
    commit(repo.write("logo.bin", [0, 1, 2]).write("a b\u{e9}.txt", "x\n"), "1 Start");
    commit(repo.write("cart.py", CART.replace("= []", "= list()")), "2 Clear");
    commit(repo.write("tax.py", TAX.replace("    rate = lookup_rate()\n", "")), "3 Only delete a line");
    commit(repo.rename("tax.py", "duty.py"), "4 Move");
    commit(
        repo.write("cart.py", format!("def first():\n    pass\n\n\n{}", repo.read("cart.py"))),
        "5 Shift lines",
    );
    repo
}

#[test]
fn commits_are_ingested_once_and_linked_to_what_they_touched() {
    let repo = shop_with_history();
    repo.run("memory ingest git --max-count 2").shows("2 added");
    repo.run("memory ingest git").shows("3 added, 0 updated, 2 unchanged");
    eventually("they are linked", || repo.run("memory trace resource total --json").json()["unlinked"] == 0);
    let before = repo.run("memory export");
    repo.run("memory ingest git --wait").shows("0 added");
    repo.run("memory export").prints(before.stdout());

    assert_eq!(history(&repo, "Cart.total"), ["1 Start"]);
    assert_eq!(history(&repo, "Cart.clear"), ["1 Start", "2 Clear"]);
    assert_eq!(history(&repo, "duty.tax"), ["1 Start", "3 Only delete a line"]);
    assert_eq!(history(&repo, "cart.first"), ["5 Shift lines"]);
    assert_eq!(history(&repo, "cart.py"), ["1 Start", "2 Clear", "5 Shift lines"]);

    let commits = stored(&repo, "artifact");
    let files =
        |subject: &str| &commits.iter().find(|it| it["title"] == subject).unwrap()["raw_data"]["files"];
    assert_eq!(
        files("4 Move"),
        &json!([{ "path": "duty.py", "added": 0, "deleted": 0, "old_path": "tax.py" }])
    );
    assert_eq!(
        [&files("1 Start")[0]["path"], &files("1 Start")[2]["added"]],
        [&json!("a b\u{e9}.txt"), &Value::Null]
    );
    repo.run("memory analyze velocity")
        .shows("last 28 days: 5")
        .shows("0, 0, 0, 5")
        .shows("Lines: +16 -2")
        .shows("test 5");
}

#[test]
fn the_end_of_a_shallow_clone_is_linked_to_nothing() {
    let repo = shop_with_history();
    git(&repo, &format!("clone -q --depth 2 'file://{}' ../clone", repo.root().display()));
    let in_clone = |line: &str| repo.run_in("../clone", &format!("memory {line} --no-daemon"));
    in_clone("ingest git").prints("From git into shop: 2 added, 0 updated, 0 unchanged.\n");
    in_clone("trace resource cart.first").shows("5 Shift lines");
    in_clone("trace resource Cart.total").omits("commit");
    repo.run("memory ingest git --repo-path ../run").exits(2).complains("not in a git repository");
}
