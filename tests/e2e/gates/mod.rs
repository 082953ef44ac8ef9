//! `verify`, the ledger, the hook plugins, `ci` and the GitHub Action.

#[cfg(unix)]
mod action;
mod checks;
mod ci;
#[cfg(unix)]
mod in_claude_code;
mod plugins;
mod projects;

use crate::harness::{Repo, Run};

const STOCK: &str = "def hold(sku):\n    return bool(sku)\n\n\ndef count():\n    return 0\n";
const CART: &str = "from core.stock import hold\n\n\ndef add(item):\n    return hold(item)\n";
const LAYERS: &str = r#"{"verify": {"layers": [
    {"name": "core", "paths": ["core/**"], "canImport": []},
    {"name": "cli", "paths": ["cli/**"], "canImport": ["core"]}]}}"#;
/// Crosses the layers, and closes a cycle.
const UPWARD: &str = "from cli.cart import add\n\n\ndef refill():\n    add(1)\n";

fn shop() -> Repo {
    Repo::with([
        ("core/__init__.py", ""),
        ("core/stock.py", STOCK),
        ("cli/__init__.py", ""),
        ("cli/cart.py", CART),
        ("tests/test_cart.py", "from cli.cart import add\n\n\ndef test_add():\n    assert add(1)\n"),
    ])
}

#[track_caller]
fn git(repo: &Repo, line: &str) {
    let mut command = repo.program("git");
    command.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
    Run::of(command.args(shlex::split(line).unwrap())).succeeds();
}

/// The shop on `main`, with `topic` checked out.
fn branched() -> Repo {
    let repo = shop();
    repo.configure(LAYERS);
    for line in ["init -q -b main", "add -A", "commit -qm Open", "checkout -qb topic"] {
        git(&repo, line);
    }
    repo
}
