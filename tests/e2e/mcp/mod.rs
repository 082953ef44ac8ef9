//! `arac serve`, as an MCP host uses it.

pub mod host;
#[cfg(unix)]
mod life;
mod profiles;
mod protocol;
mod reference;
mod sdk;
mod tools;

use crate::harness::Repo;

const GENERIC: &str = "serve --harness generic";

fn kitchen() -> Repo {
    Repo::with([
        ("pan.py", "def fry(egg):\n    \"\"\"Cooks in oil.\"\"\"\n    return 1\n"),
        ("meals/lunch.py", "from pan import fry\n\ndef lunch():\n    return fry(1)\n"),
    ])
}
