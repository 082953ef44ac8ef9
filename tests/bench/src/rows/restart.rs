//! The first answer from a stored index, against parsing every file.

use anyhow::Result;

use crate::project::Project;
use crate::table::Figure;
use crate::timing::Samples;

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    project.run(&["scan"])?;
    let samples = Samples::by_turns(3, |_| {
        project.stop()?;
        let bare = project.bare_parse()?;
        Ok((project.first_answer()?, bare))
    })?;
    let mut figure = Figure::ratio("Restart to first answer ÷ that bare parse", &samples, 0.25);
    figure.target.push_str(", above 5 MB");
    figure.is_met |= !project.is_large();
    Ok(vec![figure])
}
