//! A `read` over gRPC, barrier included, against an empty call on the same connection.

use std::thread;
use std::time::Duration;

use anyhow::Result;

use crate::project::Project;
use crate::table::Figure;
use crate::timing::{Samples, time};

/// Long enough for every thread to fall asleep.
const PAUSE: Duration = Duration::from_millis(5);
/// Each with its pause and its number of rounds.
pub const MANNERS: [(&str, Duration, usize); 2] =
    [("back to back", Duration::ZERO, 4000), ("after a pause", PAUSE, 600)];

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    let mut service = project.service()?;
    let functions = project.sample(200);
    for function in &functions {
        service.read(&function.id)?;
    }
    let mut figures = Vec::new();
    for (manner, pause, rounds) in MANNERS {
        let samples = Samples::by_turns(rounds, |round| {
            thread::sleep(pause);
            let read = time(|| service.read(&functions[round % functions.len()].id))?;
            thread::sleep(pause);
            Ok((read, time(|| service.ping())?))
        })?;
        let measure = format!("Warm `read` over gRPC, {manner}");
        figures.push(Figure::ratio(&format!("{measure} ÷ an empty call"), &samples, 2.0));
        let p99 = samples[0].percentile(99);
        figures.push(Figure::duration(&format!("{measure}, p99"), p99, Duration::from_millis(1)));
    }
    Ok(figures)
}
