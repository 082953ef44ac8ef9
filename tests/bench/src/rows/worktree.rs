//! The first answer in a second worktree of an indexed repository: beside that one's index, and without it.

use std::fs;

use anyhow::Result;

use crate::project::Project;
use crate::table::Figure;
use crate::timing::{Samples, time};

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    let second = tempfile::tempdir()?;
    let root = second.path().join("second").display().to_string();
    project.stop()?;
    project.commit_all()?;
    project.git(&["worktree", "add", "-q", &root])?;
    let first_answer = || -> Result<_> {
        let taken = time(|| project.run(&["read", &project.functions[0].id, "--root", &root]));
        project.run(&["daemon", "stop", "--root", &root])?;
        fs::remove_dir_all(format!("{root}/.aracne"))?;
        taken
    };
    let (index, hidden) = (project.root.join(".aracne/index.redb"), project.root.join(".aracne/hidden"));
    let samples = Samples::by_turns(1, |_| {
        let beside = first_answer()?;
        fs::rename(&index, &hidden)?;
        let alone = first_answer();
        fs::rename(&hidden, &index)?;
        Ok((beside, alone?))
    });
    fs::remove_dir_all(project.root.join(".git"))?;
    Ok(vec![Figure::ratio("A second worktree's first answer ÷ a cold index, one run", &samples?, 0.3)])
}
