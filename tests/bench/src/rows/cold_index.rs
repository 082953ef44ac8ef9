//! The first answer in a repository with no daemon and no index, against parsing its files.

use anyhow::Result;

use crate::project::Project;
use crate::table::Figure;
use crate::timing::Samples;

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    let samples = Samples::by_turns(3, |_| {
        project.stop_and_delete_index()?;
        let bare = project.bare_parse()?;
        Ok((project.first_answer()?, bare))
    })?;
    Ok(vec![Figure::ratio("Cold index ÷ a bare parse, on all cores", &samples, 1.5)])
}
