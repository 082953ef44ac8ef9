//! `arac read` from process start to exit, against `cat` of the file that holds the declaration.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::project::{Project, output};
use crate::table::Figure;
use crate::timing::{Samples, time};

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    project.run(&["scan"])?;
    let cat = cat()?;
    let functions = project.sample(100);
    let samples = Samples::by_turns(500, |round| {
        let function = functions[round % functions.len()];
        let (mut ours, mut theirs) =
            (project.arac(&["read", &function.id]), project.command(&cat, &[&function.path]));
        Ok((time(|| output(&mut ours))?, time(|| output(&mut theirs))?))
    })?;
    Ok(vec![Figure::ratio("`arac read` as a whole process ÷ `cat`", &samples, 1.25)])
}

/// By its full path, as our programs are, so that neither side pays for a search of PATH.
pub fn cat() -> Result<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    let cat = env::split_paths(&folders).map(|folder| folder.join("cat")).find(|cat| cat.is_file());
    cat.context("no `cat` in PATH")
}
