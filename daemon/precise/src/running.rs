//! Runs indexers as build jobs, one at a time: each takes every core, and much memory.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, SystemTime};

use aracne_jobs::{Error, Invocation, Limits, Runner};
use serde_json::json;

use crate::{Index, Indexer, Outcome, State};

const LOOK_EVERY: Duration = Duration::from_millis(100);

pub struct Run<'a> {
    pub runner: &'a Runner,
    pub limits: Limits,
    /// Set once nobody waits for the answer.
    pub is_abandoned: &'a AtomicBool,
}

impl Run<'_> {
    pub fn index(&self, indexer: &Indexer) -> Index {
        let project = &indexer.invocation.project;
        let outcome = Outcome::of(indexer.program(), project);
        match self.try_index(indexer, outcome.clone()) {
            Ok(index) => Index { folders: vec![project.clone()], ..index },
            Err(error @ Error::NotInstalled(_)) => outcome
                .ended(State::Missing, format!("{error}; install it with `{}`", indexer.install))
                .into(),
            Err(error) => outcome.ended(State::Failed, error.to_string()).into(),
        }
    }

    fn try_index(&self, indexer: &Indexer, outcome: Outcome) -> Result<Index, Error> {
        if self.is_abandoned.load(SeqCst) {
            return Ok(outcome.ended(State::Failed, "the caller hung up").into());
        }
        let scratch = tempfile::tempdir()?;
        let (output, began) = (scratch.path().join("index.scip"), SystemTime::now());
        let job = self.runner.start(command(indexer, &output)?, self.limits, |_| {})?;
        while !job.wait(Some(LOOK_EVERY)) {
            if self.is_abandoned.load(SeqCst) {
                self.runner.cancel(&job);
            }
        }
        let report = job.report();
        if report.state != aracne_jobs::State::Succeeded {
            return Ok(outcome
                .ended(State::Failed, format!("{}\n{}", report.headline(), report.last_output()))
                .into());
        }
        // It may have read a file at any time since it began.
        Ok(Index { made: Some(began), ..Index::read(&output, outcome) })
    }
}

/// Writes what the command needs beside `output`, and so nothing into the project.
fn command(indexer: &Indexer, output: &Path) -> Result<Invocation, Error> {
    let mut invocation = indexer.invocation.clone();
    let text = |path: &Path| path.to_string_lossy().into_owned();
    invocation.words.push(text(output));
    let beside = |name: &str, content: serde_json::Value| {
        std::fs::write(output.with_file_name(name), content.to_string())
            .map(|()| text(&output.with_file_name(name)))
    };
    match indexer.program() {
        // Without it, it asks pip about every installed package, only to name symbols that are not ours.
        "scip-python" => {
            invocation.words.extend(["--environment".to_owned(), beside("environment.json", json!([]))?])
        }
        "scip-typescript" if !indexer.manifests.iter().any(|it| it == "tsconfig.json") => {
            let files: Vec<_> =
                indexer.scripts.iter().map(|path| text(&invocation.root.join(path))).collect();
            let config = json!({ "compilerOptions": { "allowJs": true, "jsx": "preserve" }, "files": files });
            invocation.words.push(beside("tsconfig.json", config)?);
        }
        _ => {}
    }
    Ok(invocation)
}
