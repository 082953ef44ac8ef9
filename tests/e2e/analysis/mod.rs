//! The queries about uses, impact and structure.

mod findings;
mod git;
mod impact;
mod names;
mod structure;
mod surfaces;
mod uses;

use serde_json::Value;

use crate::harness::{Repo, Run};

const PRICES: &str = "\
def round_up(amount):
    amount = amount + 1
    return amount


def total(items):
    return round_up(len(items))


def unrelated():
    return 0
";

const CART: &str = "\
from shop.prices import total


class Cart:
    def __init__(self):
        self.items = []

    def check_out(self):
        return total(self.items)


class GiftCart(Cart):
    def check_out(self):
        return super().check_out()
";

const VIEWS: &str = "\
from shop.cart import Cart


def pay(cart: Cart):
    return cart.check_out()


def pay_any(thing):
    return thing.check_out()
";

fn shop() -> Repo {
    Repo::with([
        ("shop/__init__.py", ""),
        ("shop/prices.py", PRICES),
        ("shop/cart.py", CART),
        ("web/views.py", VIEWS),
        (
            "tests/test_prices.py",
            "from shop.prices import round_up\n\ndef test_rounds():\n    assert round_up(1)\n",
        ),
        ("tests/test_views.py", "from web.views import pay\n\ndef test_pays():\n    assert pay(None)\n"),
        ("tests/test_other.py", "from shop.prices import unrelated\n\ndef test_other():\n    unrelated()\n"),
    ])
}

pub fn git(repo: &Repo, line: &str) {
    let mut command = repo.program("git");
    command.args([
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@localhost",
        "-c",
        "init.defaultBranch=main",
    ]);
    Run::of(command.args(shlex::split(line).unwrap())).succeeds();
}

fn commit(repo: &Repo) {
    git(repo, "add -A");
    git(repo, "commit -qm step");
}

pub fn committed(repo: Repo) -> Repo {
    git(&repo, "init -q");
    commit(&repo);
    repo
}

fn replace(repo: &Repo, path: &str, old: &str, new: &str) {
    let text = repo.read(path);
    assert!(text.contains(old), "{path} lacks {old}");
    repo.write(path, text.replacen(old, new, 1));
}

/// Each row of a page, as the values at these JSON pointers between spaces.
fn rows(page: &Value, pointers: &[&str]) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let row =
        |row: &Value| pointers.iter().map(|it| text(row.pointer(it).unwrap())).collect::<Vec<_>>().join(" ");
    page.get("rows").unwrap_or(page).as_array().unwrap().iter().map(row).collect()
}
