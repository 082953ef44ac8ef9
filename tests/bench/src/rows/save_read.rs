//! From the start of a save to an answer that shows it, against parsing that one file.

use anyhow::Result;

use crate::editable::Editable;
use crate::project::Project;
use crate::table::Figure;
use crate::timing::{Samples, time_infallible};

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    let (editable, mut service) = (Editable::of(project)?, project.service()?);
    let samples = Samples::by_turns(200, |round| {
        let (ours, edited) = (editable.save_and_read(project, &mut service, round)?, editable.version(round));
        Ok((ours, time_infallible(|| aracne_languages::bare_parse(editable.file.dialect, &edited))))
    })?;
    editable.restore(project)?;
    Ok(vec![Figure::ratio("Save a 500-line file, then read from it ÷ parsing it", &samples, 3.0)])
}
