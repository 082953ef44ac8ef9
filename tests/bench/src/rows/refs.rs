//! `arac refs` of a declaration against `rg -w` of its name, both as whole processes.

use anyhow::Result;

use crate::project::Project;
use crate::table::Figure;
use crate::timing::{Samples, time};

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    project.run(&["scan"])?;
    let functions = project.sample(60);
    let samples = Samples::by_turns(functions.len(), |round| {
        let function = functions[round];
        let mut theirs = project.command("rg", &["--no-config", "-n", "-w", "-F", "--", &function.name]);
        Ok((time(|| project.run(&["refs", &function.id]))?, time(|| Ok(theirs.output()?))?))
    })?;
    Ok(vec![Figure::ratio("`arac refs` ÷ `rg -w` of the name", &samples, 0.1)])
}
