//! `arac memory`: the store, anchors, search, ingestion, transfer, and the agents that use them.

mod agents;
mod anchors;
mod commands;
mod commits;
#[cfg(unix)]
mod plugins;
mod recall;
mod safety;
mod services;
mod transfer;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::harness::{Repo, Run};

const CART: &str = "\
class Cart:
    def total(self):
        cents = sum(item.cents for item in self.items)
        return cents - self.discount

    def clear(self):
        self.items = []
";
const TAX: &str = "\
def tax(cents):
    rate = lookup_rate()
    return cents * rate // 100
";

fn shop() -> Repo {
    let repo = Repo::named("shop");
    repo.write("cart.py", CART).write("tax.py", TAX);
    repo
}

fn home(repo: &Repo) -> PathBuf {
    repo.run("memory config --json").json()["home"].as_str().unwrap().into()
}

fn configure(repo: &Repo, settings: Value) {
    repo.write(home(repo).join("config.json"), settings.to_string());
}

/// Gives its ID.
#[track_caller]
fn save(repo: &Repo, title: &str, flags: &str) -> String {
    let what = if flags.contains("--what") { "" } else { "--what 'It is so.'" };
    id_of(&repo.run(&format!("memory save --json --title '{title}' {what} {flags}")), "memory")
}

#[track_caller]
fn id_of(run: &Run, key: &str) -> String {
    run.json()[key]["id"].as_str().unwrap().to_owned()
}

/// Of a search or context with `--json`, the best first.
#[track_caller]
fn titles(run: &Run) -> Vec<String> {
    let hits = run.json()["hits"].as_array().unwrap().clone();
    hits.iter().map(|hit| hit["memory"]["title"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn import(repo: &Repo, records: impl IntoIterator<Item = Value>) {
    let lines: String = records.into_iter().map(|record| format!("{record}\n")).collect();
    repo.run_with_input("memory import -", lines).succeeds();
}

/// The exported records of one type.
fn stored(repo: &Repo, record_type: &str) -> Vec<Value> {
    let run = repo.run("memory export");
    let records = run.stdout().lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    records.filter(|record| record["type"] == record_type).collect()
}

/// Every file below a folder, as text.
fn contents(folder: &Path) -> String {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let text = |path: PathBuf| match fs::read(&path) {
        Ok(bytes) => format!("{}\n{}", path.display(), String::from_utf8_lossy(&bytes)),
        Err(_) => contents(&path),
    };
    entries.map(text).collect()
}
