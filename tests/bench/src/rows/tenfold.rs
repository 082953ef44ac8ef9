//! Ten copies of a large Go project against one. Each copy is a module of its own name that imports its
//! own packages, and a comment makes each file's bytes its own, so no copy shares facts with another.

use std::collections::HashSet;
use std::time::Duration;
use std::{fs, thread};

use anyhow::Result;
use regex::bytes::{Captures, Regex};

use super::memory::QUIET;
use crate::editable::Editable;
use crate::project::Project;
use crate::service::Service;
use crate::table::Figure;
use crate::timing::{Samples, time};

const COPIES: usize = 10;

pub fn measure(original: &Project) -> Result<Vec<Figure>> {
    if !original.is_large() || !original.root.join("go.mod").exists() {
        return Ok(Vec::new());
    }
    let (mut one, ten) = (copies(original, 1)?, copies(original, COPIES)?);
    let (cold_one, memory_one) = index(&one)?;
    one.learn()?;
    let (cold_ten, memory_ten) = index(&ten)?;

    let (mut of_one, mut of_ten) = (Service::connect(&one.root)?, Service::connect(&ten.root)?);
    let (functions, editable) = (one.sample(200), Editable::of(&one)?);
    let reads = Samples::by_turns(4000, |round| {
        let id = &functions[round % functions.len()].id;
        Ok((time(|| of_ten.read(id))?, time(|| of_one.read(id))?))
    })?;
    let edits = Samples::by_turns(100, |round| {
        Ok((
            editable.save_and_read(&ten, &mut of_ten, round)?,
            editable.save_and_read(&one, &mut of_one, round)?,
        ))
    })?;
    let cold = Samples::by_turns(1, |_| Ok((cold_ten, cold_one)))?;
    Ok(vec![
        Figure::ratio("Ten times the size: cold index, one run", &cold, 12.0),
        Figure {
            measure: "Ten times the size: memory".to_owned(),
            target: "at most 12".to_owned(),
            value: format!("{:.2} ({memory_ten:.0} MB ÷ {memory_one:.0} MB)", memory_ten / memory_one),
            is_met: memory_ten <= 12.0 * memory_one,
        },
        Figure::ratio("Ten times the size: `read`", &reads, 1.5),
        Figure::ratio("Ten times the size: save a file, then read from it", &edits, 1.5),
    ])
}

/// The time to the first answer, and the megabytes once the index is saved and the daemon is quiet.
fn index(project: &Project) -> Result<(Duration, f64)> {
    let cold = time(|| project.run(&["node", "count"]))?;
    let service = project.service()?;
    thread::sleep(QUIET);
    Ok((cold, service.resident_megabytes()?))
}

fn copies(original: &Project, count: usize) -> Result<Project> {
    let project = Project::empty()?;
    let packages: HashSet<&[u8]> =
        original.files.iter().filter_map(|file| Some(file.path.rsplit_once('/')?.0.as_bytes())).collect();
    let imports = Regex::new(r#"(?m-u)^import (\([^)]*\)|.*)"#)?;
    let quoted = Regex::new(r#"(?-u)"([^"\n]+)""#)?;
    for module in (0..count).map(|number| format!("copy{number}")) {
        let own = |it: &Captures| match packages.contains(&it[1]) {
            true => [b"\"", module.as_bytes(), b"/", &it[1], b"\""].concat(),
            false => it[0].to_vec(),
        };
        for file in &original.files {
            let path = format!("{module}/{}", file.path);
            let bytes = imports
                .replace_all(&file.bytes, |it: &Captures| quoted.replace_all(&it[0], own).into_owned());
            project.write(&path, &[&bytes, format!("\n{} {path}\n", file.comment()).as_bytes()].concat())?;
        }
        fs::write(project.root.join(&module).join("go.mod"), format!("module {module}\n"))?;
    }
    Ok(project)
}
