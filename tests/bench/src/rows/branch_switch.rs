//! From the start of a `git switch` to an answer from the new branch, against a cold index of the files
//! that it changes. In each of those a function is renamed, so the files that use it are resolved again too.

use std::collections::BTreeMap;
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result};
use aracne_proto::v1::Resource;
use regex::bytes::Regex;

use crate::project::{Project, SourceFile};
use crate::table::Figure;
use crate::timing::{Samples, time};

const FILES: usize = 2000;
const SUFFIX: &str = "Anew";
/// For the snapshot of the last switch to be written.
const REST: Duration = Duration::from_secs(4);

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    let renamed: BTreeMap<&str, &Resource> = project.functions.iter().map(|it| (&*it.path, it)).collect();
    let mut changed: Vec<&SourceFile> =
        project.files.iter().filter(|it| renamed.contains_key(&*it.path)).collect();
    if changed.len() < FILES {
        // Files with no function change by a comment.
        changed.extend(
            project.files.iter().filter(|it| !renamed.contains_key(&*it.path)).take(FILES - changed.len()),
        );
    }
    if changed.len() < FILES {
        return Ok(Vec::new());
    }
    fastrand::Rng::with_seed(8).shuffle(&mut changed);
    changed.truncate(FILES);

    project.stop()?;
    project.commit_all()?;
    project.git(&["switch", "-qc", "other"])?;
    let (alone, mut witness) = (Project::empty()?, None);
    for file in changed {
        let mut bytes = [&file.bytes[..], format!("\n{} changed\n", file.comment()).as_bytes()].concat();
        if let Some(function) = renamed.get(&*file.path) {
            let name = Regex::new(&format!(r"(?-u)\b{}\b", regex::escape(&function.name)))?;
            bytes = name.replace_all(&bytes, format!("${{0}}{SUFFIX}").as_bytes()).into_owned();
        }
        project.write(&file.path, &bytes)?;
        alone.write(&file.path, &bytes)?;
        witness = witness.or(Some(&file.path));
    }
    project.git(&["commit", "-qam", "Rename"])?;
    project.git(&["switch", "-q", "main"])?;

    let question = ["outline", witness.context("no file")?];
    let samples = Samples::by_turns(3, |_| {
        let cold = time(|| alone.run(&question))?;
        alone.stop_and_delete_index()?;
        project.run(&["scan"])?;
        thread::sleep(REST);
        let switch = time(|| project.git(&["switch", "-q", "other"]).and_then(|_| project.run(&question)))?;
        project.git(&["switch", "-q", "main"])?;
        project.run(&["scan"])?;
        Ok((switch, cold))
    });
    fs::remove_dir_all(project.root.join(".git"))?;
    Ok(vec![Figure::ratio(
        "A branch switch that changes 2,000 files ÷ a cold index of those",
        &samples?,
        1.5,
    )])
}
