//! A rename with at least 500 uses, written and indexed, against a cold index.

use anyhow::Result;

use super::signature_warnings::by_callers;
use crate::project::Project;
use crate::table::Figure;
use crate::timing::{Samples, time};

const MEASURE: &str = "`arac refactor rename --apply` with 500 uses ÷ a cold index";
const SUBJECT: &str = "What is renamed";
const USES: usize = 500;
const TARGET: f64 = 0.1;

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    // The least called of those with enough callers, unless its name is not ours to change.
    let called = by_callers(project)?.into_iter().rev().filter(|(_, callers)| *callers >= USES);
    for (function, _) in called {
        let name = format!("{}Again", function.name);
        let rename = ["refactor", "rename", &function.id, &name];
        let Ok(diff) = project.run(&rename) else { continue };
        let lines = || diff.split(|&byte| byte == b'\n');
        let files = lines().filter(|it| it.starts_with(b"+++ ")).count();
        let changed = lines().filter(|it| it.starts_with(b"+")).count() - files;
        let samples = Samples::by_turns(3, |_| {
            project.stop_and_delete_index()?;
            let cold = project.first_answer()?;
            // The first snapshot is no part of either side.
            project.run(&["scan"])?;
            let taken = time(|| project.run(&[&rename[..], &["--apply"]].concat()))?;
            project.run(&["undo"])?;
            Ok((taken, cold))
        })?;
        let subject = format!("`{}`, on {changed} lines of {files} files", function.id);
        return Ok(vec![Figure::ratio(MEASURE, &samples, TARGET), Figure::fact(SUBJECT, subject)]);
    }
    Ok([MEASURE, SUBJECT].map(|measure| Figure::fact(measure, "nothing has so many uses".to_owned())).into())
}
