//! The bytes that a model must read for 200 seeded functions: with us, and in three ways without.

use std::collections::HashMap;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::project::Project;
use crate::table::Figure;

const DECLARATIONS: usize = 200;
const SEED: u64 = 1;

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    let mut service = project.service()?;
    let files: HashMap<&str, &[u8]> = project.files.iter().map(|it| (&*it.path, &*it.bytes)).collect();
    let lines_of = |resource: &Value| {
        let line = |key: &str| resource[key].as_u64().unwrap_or(0) as usize;
        let source = resource["path"].as_str().and_then(|path| files.get(path)).copied().unwrap_or_default();
        let lines = source.split_inclusive(|&byte| byte == b'\n').take(line("end_line"));
        lines.skip(line("start_line").saturating_sub(1)).map(<[u8]>::len).sum::<usize>()
    };
    let mut pairs: [Vec<(usize, usize)>; 4] = Default::default();
    for function in fastrand::Rng::with_seed(SEED).choose_multiple(&project.functions, DECLARATIONS) {
        let ours = service.read(&function.id)?.len();
        let reading: Value = serde_json::from_slice(&project.run(&["read", "--json", &function.id])?)?;
        let exact = lines_of(&reading["resources"][0]);
        // A type that is named for its members' sake counts as those members, and the enclosing one not at all.
        let entries = reading["context"]["entries"].as_array().context("a reading has no context")?;
        let neighbours = entries.iter().map(|entry| match entry["members"].as_array() {
            Some(members) if !members.is_empty() => members.iter().map(lines_of).sum(),
            _ if entry["role"] == "enclosing type" => 0,
            _ => lines_of(entry),
        });
        pairs[0].push((ours, files[&*function.path].len()));
        pairs[1].push((ours, exact));
        pairs[2].push((ours, exact + neighbours.sum::<usize>()));

        let search = ["cmd", "--", "grep", "-rnwF", "--exclude-dir=.aracne", "-e", &function.name, "."];
        let plain = project.command("grep", &search[3..]).output()?.stdout.len();
        pairs[3].extend((plain > 0).then_some((project.arac(&search).output()?.stdout.len(), plain)));
    }
    let measures = [
        "Bytes of `arac read` ÷ the whole file",
        "Bytes of `arac read` ÷ the exact lines",
        "Bytes of `arac read` ÷ the exact lines and each listed neighbour's",
        "Bytes of annotated ÷ plain `grep -rnw NAME`",
    ];
    Ok(measures.into_iter().zip(pairs).map(|(measure, pairs)| figure(measure, &pairs)).collect())
}

fn figure(measure: &str, pairs: &[(usize, usize)]) -> Figure {
    let mut ratios: Vec<f64> = pairs.iter().map(|&(ours, theirs)| ours as f64 / theirs as f64).collect();
    ratios.sort_by(f64::total_cmp);
    let (ours, theirs) = pairs.iter().fold((0, 0), |sum, pair| (sum.0 + pair.0, sum.1 + pair.1));
    let median = ratios.get(ratios.len() / 2).copied().unwrap_or(f64::NAN);
    Figure::fact(
        measure,
        format!("{median:.2}; in sum {:.2} ({ours} ÷ {theirs})", ours as f64 / theirs as f64),
    )
}
