//! `arac search`: by names and words, with the real local model, and with services.

mod download;
mod freshness;
mod local_model;
pub mod server;
mod services;
mod words;

use std::path::Path;

use serde_json::Value;

use crate::harness::{Repo, Run};

const MODEL: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/../search/model");

const AUTH: &str = "\
def verify_password(user, attempt):
    return digest(attempt) == user.secret


def digest(text):
    return hash(text)
";
const CART: &str = r#"class Cart:
    def add_item(self, item):
        """Reserves stock for one article."""
        self.items.append(item)

    def total_price(self):
        return sum(item.price for item in self.items)
"#;
const MAIL: &str = "def send_email(address, body):\n    smtp.deliver(address, body)\n";

/// Shares no word with `send_email`.
const IN_OTHER_WORDS: &str = "mail a letter to a recipient";

fn shop() -> Repo {
    Repo::with([
        ("shop/auth.py", AUTH),
        ("shop/cart.py", CART),
        ("post/outbox.py", MAIL),
        ("tests/test_cart.py", "def test_total_price():\n    assert total_price() == 0\n"),
    ])
}

fn model() -> &'static Path {
    assert!(Path::new(MODEL).join("model.safetensors").exists(), "run tests/needs/search");
    Path::new(MODEL)
}

pub fn with_model(repo: &Repo, line: &str) -> Run {
    Run::of(repo.command(line).env("ARACNE_MODEL_DIR", model()))
}

/// Of a run with `--json`, the best first.
#[track_caller]
fn ids(run: &Run) -> Vec<String> {
    run.json()["hits"].as_array().unwrap().iter().map(|hit| hit["id"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn best(repo: &Repo, query: &str) -> String {
    ids(&repo.run(&format!("search --json {query}"))).remove(0)
}

fn status(repo: &Repo) -> Value {
    repo.run("status --json").json()["search"].take()
}
