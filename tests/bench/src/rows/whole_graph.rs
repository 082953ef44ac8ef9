//! `cycles`, `metrics` and `findings` on a revision that has nothing cached, against a cold index; and
//! what each does to a `read` that is asked meanwhile.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::project::Project;
use crate::table::Figure;
use crate::timing::{Samples, time};

const COMMANDS: [&str; 3] = ["cycles", "metrics", "findings"];
const ROUNDS: usize = 5;

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    project.stop_and_delete_index()?;
    let cold = project.first_answer()?;
    let (mut service, id) = (project.service()?, &project.functions[0].id);
    let file = &project.files[0];
    let new_revision = || -> Result<()> {
        for bytes in [&[&file.bytes[..], b"\n"].concat(), &file.bytes] {
            fs::write(project.root.join(&file.path), bytes)?;
            project.run(&["read", id])?;
        }
        Ok(())
    };
    let (mut figures, mut reads) = (Vec::new(), Vec::new());
    for command in COMMANDS {
        let samples = Samples::by_turns(ROUNDS, |_| {
            new_revision()?;
            Ok((time(|| project.run(&[command]))?, cold))
        })?;
        figures.push(Figure::ratio(&format!("`arac {command}` after a save ÷ a cold index"), &samples, 0.05));

        new_revision()?;
        let mut running = project.arac(&[command]).stdout(Stdio::null()).spawn()?;
        while running.try_wait()?.is_none() {
            reads.push(time(|| service.read(id))?);
        }
        ensure!(running.wait()?.success(), "arac {command} failed");
    }
    let [reads, _] = Samples::by_turns(reads.len(), |round| Ok((reads[round], Duration::ZERO)))?;
    figures.push(Figure::duration(
        "A `read` while one of those runs, p99",
        reads.percentile(99),
        Duration::from_millis(1),
    ));
    Ok(figures)
}
