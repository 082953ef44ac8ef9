//! `arac impact` of a diff in one function against `git diff`. Each round changes another function.

use std::fs;

use anyhow::{Result, ensure};
use aracne_proto::v1::Resource;

use crate::project::{Project, output};
use crate::table::Figure;
use crate::timing::{Samples, time};

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    // The repository is kept beside the project, so that the other rows do not meet it.
    let store = tempfile::tempdir()?;
    let git = |arguments: &[&str]| output(&mut project.command("git", arguments));
    git(&["init", "-q", &format!("--separate-git-dir={}", store.path().display())])?;
    git(&["add", "-A"])?;
    git(&[
        "-c",
        "user.name=bench",
        "-c",
        "user.email=bench@localhost",
        "-c",
        "gc.auto=0",
        "commit",
        "-qm",
        "Start",
    ])?;
    project.run(&["scan"])?;

    let mut edits: Vec<_> =
        project.sample(120).into_iter().filter_map(|it| Some((it, edited(project, it)?))).collect();
    edits.retain(|(function, _)| !function.path.contains("test"));
    ensure!(!edits.is_empty(), "no function has a body of several lines");
    let samples = Samples::by_turns(edits.len(), |round| {
        let (function, (before, after)) = &edits[round];
        let path = project.root.join(&function.path);
        fs::write(&path, after)?;
        // Indexing the save is the row `save-read`.
        project.run(&["outline", &function.path])?;
        let mut answer = Vec::new();
        let taken = (time(|| project.run(&["impact"]).map(|it| answer = it))?, time(|| git(&["diff"]))?);
        fs::write(&path, before)?;
        git(&["update-index", "-q", "--refresh"])?;
        ensure!(String::from_utf8_lossy(&answer).contains("(modified"), "impact missed {}", function.id);
        Ok(taken)
    });
    fs::remove_file(project.root.join(".git"))?;
    Ok(vec![Figure::ratio("`arac impact` of a one-function diff ÷ `git diff`", &samples?, 2.0)])
}

/// The function's file as it is, and with a space doubled in the function's last line but one.
fn edited<'p>(project: &'p Project, function: &Resource) -> Option<(&'p [u8], Vec<u8>)> {
    let file = project.files.iter().find(|file| file.path == function.path)?;
    let lines: Vec<&[u8]> = file.bytes.split_inclusive(|&byte| byte == b'\n').collect();
    let index =
        Some(function.end_line as usize - 1).filter(|_| function.end_line - function.start_line > 3)? - 1;
    let line = lines[index];
    let space = line.trim_ascii_end().iter().rposition(|&byte| byte == b' ')?;
    let is_inside_code = !line[..space].trim_ascii().is_empty();
    let after =
        [&lines[..index].concat(), &line[..space], b" ", &line[space..], &lines[index + 1..].concat()]
            .concat();
    is_inside_code.then_some((&file.bytes, after))
}
