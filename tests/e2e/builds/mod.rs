//! Build jobs, on real tools.

#[cfg(target_os = "linux")]
mod life;
mod tools;

use std::env;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::harness::{ARAC, Repo, Run};

/// Gives `command` the tools that `tests/needs/gates` installs, and the Rust that builds these tests.
pub fn equipped(mut command: Command) -> Command {
    let programs = Path::new(ARAC).parent().unwrap();
    let tools = programs.with_file_name("gates");
    let first =
        [programs.to_owned(), tools.join("bin"), Path::new(env!("CARGO")).parent().unwrap().to_owned()];
    let path = env::var_os("PATH").unwrap();
    command.env("PATH", env::join_paths(first.into_iter().chain(env::split_paths(&path))).unwrap());
    command.env("GOCACHE", tools.join("go-cache")).env("GOPROXY", "off").env("CARGO_NET_OFFLINE", "true");
    command
        .env("npm_config_update_notifier", "false")
        .env_remove("CARGO_TARGET_DIR")
        .env_remove("GITHUB_BASE_REF");
    command
}

pub fn arac(repo: &Repo, line: &str) -> Run {
    Run::of(&mut equipped(repo.command(line)))
}

/// The report of a job that does not succeed.
#[track_caller]
fn failed(repo: &Repo, start: &str) -> Value {
    arac(repo, &format!("--json build start --wait {start}")).exits(1).json()
}

/// `path:line in declaration`.
fn place(found: &Value) -> String {
    format!(
        "{}:{} in {}",
        found["path"].as_str().unwrap(),
        found["line"],
        found["declaration"].as_str().unwrap()
    )
}

/// Passed, failed and skipped.
fn counts(report: &Value) -> [u64; 3] {
    ["passed", "failed", "skipped"]
        .map(|key| report["tests"][key].as_u64().unwrap_or_else(|| panic!("{report:#}")))
}
