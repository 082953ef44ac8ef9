//! `arac grep` against `rg -n`, both printing every match in the same files.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};

use crate::project::Project;
use crate::table::Figure;
use crate::timing::{Samples, time};

const RG: &[&str] =
    &["-n", "--hidden", "--no-config", "--no-require-git", "--no-ignore-global", "--no-ignore-dot"];

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    let is_distinctive =
        |name: &&str| name.len() >= 10 && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let middle = &project.functions[project.functions.len() / 2..];
    let name = middle.iter().map(|function| function.name.as_str()).find(is_distinctive);
    let patterns = [
        ("a rare name", name.context("no function has a long name")?),
        ("a regex", r"[Tt]ime_?[Oo]ut\w*\("),
        ("a common word", "error"),
    ];
    project.run(&["scan"])?;
    patterns.into_iter().map(|(kind, pattern)| compare(project, kind, pattern)).collect()
}

fn compare(project: &Project, kind: &str, pattern: &str) -> Result<Figure> {
    let mut ours = project.arac(&["grep", "--head-limit=-1", pattern]);
    let mut theirs = project.command("rg", &[RG, &["--glob=!.aracne", "--glob=!.git", pattern]].concat());
    // Finding nothing is exit 1, and still an answer.
    let (found, expected) = (ours.output()?.stdout, theirs.output().context("starting rg")?.stdout);
    let found = places(&found);
    let missing = places(&expected).into_iter().find(|place| !found.contains(place));
    ensure!(missing.is_none(), "rg finds {pattern} at {missing:?}, and arac does not");

    let samples =
        Samples::by_turns(15, |_| Ok((time(|| Ok(ours.output()?))?, time(|| Ok(theirs.output()?))?)))?;
    Ok(Figure::ratio(&format!("`arac grep` of {kind} ÷ `rg -n`"), &samples, 1.0))
}

/// The path and line of each row.
fn places(output: &[u8]) -> HashSet<(String, u32)> {
    let place = |row: &str| {
        let mut fields = row.split(':');
        Some((fields.next()?.to_owned(), fields.next()?.parse().ok()?))
    };
    String::from_utf8_lossy(output).lines().filter_map(place).collect()
}
