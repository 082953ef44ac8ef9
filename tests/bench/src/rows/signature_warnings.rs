//! From a save that gives the most-called function another parameter to its warnings, against a cold index.

use std::collections::HashMap;
use std::fs;

use anyhow::{Context, Result};
use aracne_proto::v1::Resource;
use serde_json::Value;

use crate::project::Project;
use crate::table::Figure;
use crate::timing::{Samples, time};

const MEASURE: &str = "Change the most-called function's signature, to its warnings ÷ a cold index";
const TARGET: f64 = 0.05;

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    let warnings = || -> Result<usize> {
        let listed = project.run(&["warnings", "list", "--kind", "signature_changed"])?;
        Ok(String::from_utf8(listed)?.split(' ').nth(1).and_then(|count| count.parse().ok()).unwrap_or(0))
    };
    let standing = warnings()?;
    // Not every function can be broken so: one that takes any arguments, or any in JavaScript.
    for function in by_callers(project)?.into_iter().take(10) {
        let location = project.root.join(&function.path);
        let original = fs::read_to_string(&location)?;
        let Some(broken) = with_another_parameter(&original, function) else { continue };
        let mut raised = 0;
        let mut round = || {
            let taken = time(|| {
                fs::write(&location, &broken)?;
                warnings().map(|count| raised = count.saturating_sub(standing))
            });
            fs::write(&location, &original)?;
            warnings().and(taken.map(|taken| (taken, raised)))
        };
        if round()?.1 == 0 {
            continue;
        }
        let samples = Samples::by_turns(3, |_| {
            project.stop_and_delete_index()?;
            let cold = project.first_answer()?;
            // The first snapshot is no part of either side.
            project.run(&["scan"])?;
            Ok((round()?.0, cold))
        })?;
        let subject = format!("`{}`, {raised} warnings", function.id);
        return Ok(vec![Figure::ratio(MEASURE, &samples, TARGET), Figure::fact("That function", subject)]);
    }
    Ok([MEASURE, "That function"]
        .map(|measure| Figure::fact(measure, "none can be broken".to_owned()))
        .into())
}

/// Most callers first.
pub fn by_callers(project: &Project) -> Result<Vec<&Resource>> {
    let mut callers: HashMap<String, usize> = HashMap::new();
    for record in serde_json::Deserializer::from_slice(&project.run(&["export"])?).into_iter::<Value>() {
        let record = record?;
        if record["kind"] == "calls" && record["confidence"] == "resolved" {
            *callers
                .entry(record["to"].as_str().context("an edge has no target")?.to_owned())
                .or_default() += 1;
        }
    }
    let mut functions: Vec<&Resource> = project.functions.iter().collect();
    functions.sort_by_key(|function| std::cmp::Reverse(callers.get(&function.id)));
    Ok(functions)
}

fn with_another_parameter(text: &str, function: &Resource) -> Option<String> {
    let start: usize = text.split_inclusive('\n').take(function.start_line as usize - 1).map(str::len).sum();
    let opening = format!("{}(", function.name);
    let at = start + text[start..].find(&opening)? + opening.len();
    let parameter = match function.path.rsplit('.').next()? {
        "py" => "added",
        "go" => "added int",
        "java" => "int added",
        _ => "added: Added",
    };
    let separator = if text[at..].trim_start().starts_with(')') { "" } else { ", " };
    Some([&text[..at], parameter, separator, &text[at..]].concat())
}
