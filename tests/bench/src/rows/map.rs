//! The map in headless Chromium: its first picture, how long its largest view blocks the page, and its weight.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::project::{Project, output};
use crate::table::Figure;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const RUNS: usize = 3;
const MOST_BYTES: f64 = 400_000.0;

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    output(&mut Command::new(format!("{REPOSITORY}/tests/needs/map")))?;
    let runs: Vec<Value> = (0..RUNS).map(|_| visit(project)).collect::<Result<_>>()?;
    let sorted = |key: &str| -> Result<Vec<f64>> {
        let values: Option<Vec<f64>> = runs.iter().map(|run| run[key].as_f64()).collect();
        let mut values = values.with_context(|| format!("measure.js gave no {key}"))?;
        values.sort_by(f64::total_cmp);
        Ok(values)
    };
    let median = |key: &str| sorted(key).map(|all| Duration::from_secs_f64(all[RUNS / 2] / 1000.0));
    let (bytes, outside) = (sorted("gzipped_bytes")?[RUNS - 1], sorted("outside")?[RUNS - 1]);
    Ok(vec![
        Figure::duration(
            "Map: request to first picture",
            median("first_picture_ms")?,
            Duration::from_secs(2),
        ),
        Figure::duration(
            "Map: longest block, up to 3,000 nodes",
            median("longest_block_ms")?,
            Duration::from_millis(100),
        ),
        Figure {
            measure: "Map: page gzipped; outside requests".to_owned(),
            target: "under 400 KB; 0".to_owned(),
            value: format!("{:.0} KB; {outside}", bytes / 1000.0),
            is_met: bytes < MOST_BYTES && outside == 0.0,
        },
    ])
}

/// A new browser, and a new daemon that has loaded its index and worked out nothing for the map.
fn visit(project: &Project) -> Result<Value> {
    project.stop()?;
    project.run(&["scan"])?;
    let mut serve = project.arac(&["viz", "serve", "--json", "--addr", "127.0.0.1:0"]);
    let mut server = serve.stdout(Stdio::piped()).spawn()?;
    let measured = (|| -> Result<Value> {
        let mut line = String::new();
        BufReader::new(server.stdout.take().context("no stdout")?).read_line(&mut line)?;
        let served: Value = serde_json::from_str(&line).context("the map is not served")?;
        let script = format!("{REPOSITORY}/web/tests/measure.js");
        let url = served["url"].as_str().context("no URL")?;
        Ok(serde_json::from_slice(&output(Command::new("node").args([script.as_str(), url]))?)?)
    })();
    server.kill()?;
    server.wait()?;
    measured
}
