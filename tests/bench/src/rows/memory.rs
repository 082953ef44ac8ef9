//! Resident memory of a daemon that has indexed from cold, saved, answered, and gone quiet.

use std::thread;
use std::time::Duration;

use anyhow::Result;

use crate::project::Project;
use crate::table::Figure;

pub const QUIET: Duration = Duration::from_secs(3);

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    project.stop_and_delete_index()?;
    let mut service = project.service()?;
    for function in project.sample(200) {
        service.read(&function.id)?;
    }
    project.arac(&["grep", "error"]).output()?;
    thread::sleep(QUIET);

    let resident = service.resident_megabytes()?;
    let allowed = 40.0 + 5.0 * project.bytes() as f64 / 1e6;
    Ok(vec![Figure {
        measure: "Resident memory when idle".to_owned(),
        target: "at most 40 MB + 5× the bytes parsed".to_owned(),
        value: format!("{resident:.0} MB of {allowed:.0}"),
        is_met: resident <= allowed,
    }])
}
