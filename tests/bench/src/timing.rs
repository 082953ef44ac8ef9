//! Timings and their percentiles.

use std::time::{Duration, Instant};

use anyhow::Result;

pub fn time<T>(work: impl FnOnce() -> Result<T>) -> Result<Duration> {
    let start = Instant::now();
    work().map(|_| start.elapsed())
}

pub fn time_infallible(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

pub struct Samples(Vec<Duration>);

impl Samples {
    /// Runs `round` this many times. Each times our side and the baseline, so that both meet the same machine.
    pub fn by_turns(
        rounds: usize,
        round: impl FnMut(usize) -> Result<(Duration, Duration)>,
    ) -> Result<[Self; 2]> {
        let (ours, baseline) = (0..rounds).map(round).collect::<Result<(Vec<_>, Vec<_>)>>()?;
        Ok([ours, baseline].map(|mut samples| {
            samples.sort();
            Self(samples)
        }))
    }

    pub fn percentile(&self, percent: usize) -> Duration {
        self.0[(self.0.len() * percent).div_ceil(100) - 1]
    }

    pub fn median(&self) -> Duration {
        self.percentile(50)
    }
}
