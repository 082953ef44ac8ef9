//! Written descriptions: asking for them, keeping them, and consent.

#[cfg(unix)]
pub mod command;
mod following;
mod lazy;
mod model;
mod providers;
mod sidecar;
mod sweep;
mod trust;

use std::process::Command;

use serde_json::{Value, json};

use self::model::{Cue, Model};
use crate::harness::{Repo, Run};

const KEY_VARIABLE: &str = "MODEL_KEY";
const KEY: &str = "sk-test-0123456789abcdef";
const GENERATE: &str = "descriptions generate";

const HOLD: &str = "def hold(sku):\n    count = len(sku)\n    return count < 50\n";
const RELEASE: &str = "def release(sku):\n    return sku\n";
const CART: &str = r#"from stock import hold, release


def add(sku):
    """Adds one item."""
    return hold(sku)


def drop(sku):
    return release(sku)
"#;
/// All that lacks a description there.
const LACKING: [&str; 3] = ["cart.drop", "stock.hold", "stock.release"];

fn shop() -> Repo {
    let test = "def test_add():\n    assert True\n";
    Repo::with([("stock.py", &*[HOLD, RELEASE].join("\n\n")), ("cart.py", CART), ("test_cart.py", test)])
}

fn settings(model: &Model, provider: &str, lazy: Value) -> Value {
    let (base_url, api_key_env) = (&model.url, KEY_VARIABLE);
    json!({"descriptions": {"provider": provider, "base_url": base_url, "api_key_env": api_key_env, "lazy": lazy}})
}

/// A trusted shop, whose daemon was started with no key.
fn served(provider: &str, lazy: Value) -> (Repo, Model) {
    let (repo, model) = (shop(), Model::start());
    repo.configure(&settings(&model, provider, lazy).to_string()).run("trust -y").succeeds();
    (repo, model)
}

fn keyed(repo: &Repo, line: &str) -> Command {
    let mut command = repo.command(line);
    command.env(KEY_VARIABLE, KEY);
    command
}

fn with_key(repo: &Repo, line: &str) -> Run {
    Run::of(&mut keyed(repo, line))
}

#[track_caller]
fn description(repo: &Repo, id: &str) -> String {
    let listing = repo.run("resource list --json").json();
    let found = listing["resources"].as_array().unwrap().iter().find(|it| it["id"] == id);
    found.unwrap_or_else(|| panic!("no {id} in {listing}"))["description"].as_str().unwrap().to_owned()
}

fn lacking(repo: &Repo) -> Vec<String> {
    repo.run("resource list --no-description").stdout().lines().skip(1).map(str::to_owned).collect()
}

#[track_caller]
fn describe(repo: &Repo, id: &str, text: &str) {
    repo.run(&format!("update-description {id} function '{text}'")).prints("description updated\n");
}

/// What the hook prints after an agent has run a search.
fn hook_after_grep(repo: &Repo, variables: &[(&str, &str)]) -> Run {
    let event = json!({
        "hook_event_name": "PostToolUse", "session_id": fastrand::u64(..).to_string(), "cwd": repo.root(),
        "tool_name": "Bash", "tool_input": {"command": "grep -rn count ."},
        "tool_response": {"stdout": "./stock.py:2:    count = len(sku)\n./stock.py:3:    return count < 50", "stderr": ""},
    });
    let mut hook = repo.program(env!("CARGO_BIN_EXE_arac-hook"));
    hook.env("ARACNE_HOOK_TIMEOUT_MS", "120000")
        .env_remove("CLAUDE_PROJECT_DIR")
        .envs(variables.iter().copied());
    Run::fed(&mut hook, event.to_string().as_bytes())
}
