//! `arac-hook` from process start to exit, against `cat` of its event.

use std::fs::{self, File};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::process_read::cat;
use crate::project::{Project, output};
use crate::table::Figure;
use crate::timing::{Samples, time};

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    project.run(&["scan"])?;
    let is_plain = |name: &str| name.len() >= 10 && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let functions = project.sample(100);
    let function = functions.iter().find(|it| is_plain(&it.name)).context("no function has a long name")?;
    let after = |arguments: &[&str]| -> Result<Value> {
        let printed = String::from_utf8(output(&mut project.command("grep", arguments))?)?;
        let input = json!({ "command": format!("grep '{}'", arguments.join("' '")) });
        Ok(
            json!({ "hook_event_name": "PostToolUse", "tool_input": input, "tool_response": { "stdout": printed } }),
        )
    };
    let ignored = json!({ "hook_event_name": "PreToolUse", "tool_input": { "command": "make test" } });
    let in_file = after(&["-n", &function.name, &function.path])?;
    let in_tree = after(&["-rnw", "--exclude-dir=.aracne", &function.name, "."])?;

    let folder = tempfile::tempdir()?;
    let (path, hook, cat) =
        (folder.path().join("event.json"), std::env::current_exe()?.with_file_name("arac-hook"), cat()?);
    let events = [
        ("an event that it ignores", ignored, false),
        ("annotating a search of one file", in_file, true),
        ("annotating a search of the whole project", in_tree, true),
    ];
    let compare = |(what, mut event, is_answered): (&str, Value, bool)| {
        (event["tool_name"], event["cwd"]) = (json!("Bash"), json!(project.root));
        fs::write(&path, event.to_string())?;
        let samples = Samples::by_turns(300, |_| {
            let (mut ours, mut theirs) = (project.command(&hook, &[]), project.command(&cat, &[]));
            // Giving up would look like speed.
            ours.env("ARACNE_HOOK_TIMEOUT_MS", "60000").stdin(File::open(&path)?);
            let mut answer = Vec::new();
            let taken = time(|| output(&mut ours).map(|printed| answer = printed))?;
            ensure!(answer.is_empty() != is_answered, "the hook's answer to {event} is {answer:?}");
            Ok((taken, time(|| output(theirs.arg(&path)))?))
        })?;
        Ok(Figure::ratio(&format!("`arac-hook`, {what}, ÷ `cat`"), &samples, 1.1))
    };
    events.into_iter().map(compare).collect()
}
