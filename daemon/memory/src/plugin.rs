//! Programs on `PATH` named `arac-KIND-NAME`, which take a JSON request and answer in JSON.
//!
//! Invariant: a name cannot lead to a program outside `PATH`'s absolute folders, so a clone brings none.

use std::process::Command;
use std::time::Duration;
use std::{env, io};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::clean::brief;
use crate::commands::Call;
use crate::{Result, failed, home, invalid};

const VERSION: u32 = 1;
const TIMEOUT: Duration = Duration::from_secs(600);
const BUILT_IN: [(&str, &str); 3] = [
    ("ingest", "git, gha or linear"),
    ("analyze", "velocity, health or ci_flakes"),
    ("draft", "blog or adr"),
];

impl Call<'_> {
    pub fn ask_plugin(&self, kind: &str, name: &str, arguments: &[String]) -> Result<Value> {
        let (program, environment) = (format!("arac-{kind}-{}", brief(name, 80)), &self.asker.environment);
        let is_plain = name.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '-' | '_'));
        let folders =
            env::split_paths(environment.get("PATH").unwrap_or_default()).filter(|it| it.is_absolute());
        let found =
            is_plain.then(|| which::which_in_global(&program, env::join_paths(folders).ok()).ok()?.next());
        let Some(path) = found.flatten() else {
            let built_in = BUILT_IN.iter().find(|it| it.0 == kind).map_or("", |it| it.1);
            return invalid(format!(
                "`{}` is not {built_in}, and there is no `{program}` on PATH",
                brief(name, 80)
            ));
        };
        let root = self.site.repository.map(|(root, _)| root.to_string_lossy());
        let request = json!({
            "version": VERSION, "kind": kind, "name": name, "project": self.project()?, "root": root, "arguments": arguments,
        });
        let mut command = Command::new(path);
        command.current_dir(&self.asker.working_folder).env_clear().envs(environment.variables());
        command.env(home::VARIABLE, &self.home.folder);
        let is_over = || self.report("", 0, 0).is_err();
        let output = aracne_jobs::converse(command, request.to_string().as_bytes(), TIMEOUT, &is_over);
        let output = output.map_err(|error| match error.kind() {
            io::ErrorKind::TimedOut => failed(format!("`{program}` {error}")),
            _ => failed(format!("cannot run `{program}`: {error}")),
        })?;
        if !output.status.success() {
            let said = self.cleaner.redact(&String::from_utf8_lossy(&output.stderr));
            let last = said.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it said nothing");
            return Err(failed(format!("`{program}` failed ({}): {}", output.status, brief(last, 300))));
        }
        let text = String::from_utf8_lossy(&output.stdout);
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| failed(format!("`{program}` did not answer in JSON: {error}")))
    }
}

/// The list under one key of an answer.
pub fn items<T: DeserializeOwned>(mut answer: Value, key: &str) -> Result<Vec<T>> {
    let Some(Value::Array(items)) = answer.get_mut(key).map(Value::take) else {
        return Err(failed(format!("the plug-in's answer has no list `{key}`")));
    };
    let read = |(place, item)| {
        crate::transfer::typed(item).map_err(|why| failed(format!("the plug-in's `{key}[{place}]`: {why}")))
    };
    items.into_iter().enumerate().map(read).collect()
}
