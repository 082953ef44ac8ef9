//! What a daemon does while nobody asks and nothing changes, as Linux counts it.

use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result};

use super::memory::QUIET;
use crate::project::Project;
use crate::table::Figure;

const WATCHED: Duration = Duration::from_secs(10);

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    let mut service = project.service()?;
    service.read(&project.functions[0].id)?;
    thread::sleep(QUIET);
    let before = counters(service.pid)?;
    thread::sleep(WATCHED);
    let after = counters(service.pid)?;
    let [ticks, writes] = [0, 1].map(|at| after[at] - before[at]);
    Ok(vec![Figure {
        measure: format!("An idle daemon, in {} seconds", WATCHED.as_secs()),
        target: "no CPU, no writes".to_owned(),
        value: format!("{ticks} clock ticks, {writes} writes"),
        is_met: ticks + writes == 0,
    }])
}

/// Ticks of CPU time, and calls that wrote.
fn counters(pid: u32) -> Result<[u64; 2]> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat"))?;
    let after_name = stat.rsplit_once(") ").context("no name in stat")?.1;
    let ticks = after_name.split(' ').skip(11).take(2).map(str::parse::<u64>).sum::<Result<_, _>>()?;
    let io = fs::read_to_string(format!("/proc/{pid}/io"))?;
    Ok([ticks, io.lines().find_map(|line| line.strip_prefix("syscw: ")).context("no syscw")?.parse()?])
}
