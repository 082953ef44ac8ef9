//! `arac grep` against `rg -n`, both printing every match in the same files.

use std::collections::HashSet;
use std::process::Command;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::project::Project;
use crate::table::Figure;
use crate::timing::{Samples, time};

const MAKING_FILTERS: Duration = Duration::from_secs(2);
pub const RG: &[&str] =
    &["-n", "--hidden", "--no-config", "--no-require-git", "--no-ignore-global", "--no-ignore-dot"];

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    let is_distinctive =
        |name: &&str| name.len() >= 10 && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let middle = &project.functions[project.functions.len() / 2..];
    let name = middle.iter().map(|function| function.name.as_str()).find(is_distinctive);
    let selective = if project.is_large() { 0.2 } else { 1.0 };
    let patterns = [
        ("a rare name", name.context("no function has a long name")?, selective),
        ("a selective regex", r"[Tt]ime_?[Oo]ut\w*\(", selective),
        ("a common word", "error", 1.0),
        ("a regex with no literal", r"\b[A-Z]{3}[0-9]{3}\b", 1.0),
    ];
    let first = Samples::by_turns(3, |_| {
        project.stop()?;
        project.run(&["scan"])?;
        let [mut ours, mut theirs] = commands(project, patterns[0].1);
        Ok((time(|| Ok(ours.output()?))?, time(|| Ok(theirs.output()?))?))
    })?;
    let first = Figure::ratio("A daemon's first `arac grep`, with no filters yet ÷ `rg -n`", &first, 1.0);
    thread::sleep(MAKING_FILTERS);
    let rest = patterns.into_iter().map(|(kind, pattern, at_most)| compare(project, kind, pattern, at_most));
    [Ok(first)].into_iter().chain(rest).collect()
}

fn commands(project: &Project, pattern: &str) -> [Command; 2] {
    let theirs = project.command("rg", &[RG, &["--glob=!.aracne", "--glob=!.git", pattern]].concat());
    [project.arac(&["grep", "--head-limit=-1", pattern]), theirs]
}

fn compare(project: &Project, kind: &str, pattern: &str, at_most: f64) -> Result<Figure> {
    let [mut ours, mut theirs] = commands(project, pattern);
    // Finding nothing is exit 1, and still an answer.
    let (found, expected) = (ours.output()?.stdout, theirs.output().context("starting rg")?.stdout);
    let found = places(&found);
    let missing = places(&expected).into_iter().find(|place| !found.contains(place));
    ensure!(missing.is_none(), "rg finds {pattern} at {missing:?}, and arac does not");

    let samples =
        Samples::by_turns(15, |_| Ok((time(|| Ok(ours.output()?))?, time(|| Ok(theirs.output()?))?)))?;
    let mut figure = Figure::ratio(&format!("`arac grep` of {kind} ÷ `rg -n`"), &samples, at_most);
    if kind.contains("rare") || kind.contains("selective") {
        figure.target = "at most 1; 0.2 above 5 MB".to_owned();
    }
    Ok(figure)
}

/// The path and line of each row.
fn places(output: &[u8]) -> HashSet<(String, u32)> {
    let place = |row: &str| {
        let mut fields = row.split(':');
        Some((fields.next()?.to_owned(), fields.next()?.parse().ok()?))
    };
    String::from_utf8_lossy(output).lines().filter_map(place).collect()
}
