//! A rename with at least 500 uses, written and indexed, against a cold index.

use anyhow::Result;

use super::signature_warnings::by_callers;
use crate::project::Project;
use crate::table::Figure;
use crate::timing::{Samples, time};

const MEASURE: &str = "`arac refactor rename --apply` with 500 uses ÷ a cold index";
const SUBJECT: &str = "What is renamed";
const NAME: &str = "Renamed";
const USES: usize = 500;
const TARGET: f64 = 0.1;
/// How many of the most called functions are tried.
const CANDIDATES: usize = 40;

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    let previewed = |id: &str| {
        let diff = project.run(&["refactor", "rename", id, NAME]).ok()?;
        let starting =
            |mark: &[u8]| diff.split(|&byte| byte == b'\n').filter(|it| it.starts_with(mark)).count();
        Some((starting(b"+") - starting(b"+++ "), starting(b"+++ "), id.to_owned()))
    };
    let called = by_callers(project)?.into_iter().take(CANDIDATES).filter_map(|it| previewed(&it.id));
    // The one that is nearest above the number.
    let Some((lines, files, id)) = called.filter(|it| it.0 >= USES).min() else {
        return Ok([MEASURE, SUBJECT]
            .map(|it| Figure::fact(it, "nothing has so many uses".to_owned()))
            .into());
    };
    let samples = Samples::by_turns(3, |_| {
        project.stop_and_delete_index()?;
        let cold = project.first_answer()?;
        // The first snapshot is no part of either side.
        project.run(&["scan"])?;
        let taken = time(|| project.run(&["refactor", "rename", &id, NAME, "--apply"]))?;
        project.run(&["undo"])?;
        Ok((taken, cold))
    })?;
    let subject = format!("`{id}`, on {lines} lines of {files} files");
    Ok(vec![Figure::ratio(MEASURE, &samples, TARGET), Figure::fact(SUBJECT, subject)])
}
