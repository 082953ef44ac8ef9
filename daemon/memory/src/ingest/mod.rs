//! Artifacts from git, GitHub Actions, Linear and plug-ins.
//!
//! Invariant: each batch is stored as it arrives, with where to go on, so that an interrupted run loses
//! nothing and a second run adds nothing twice.

mod commits;
mod github;
mod linear;
mod linker;
mod pages;
mod touched;

use aracne_proto::v1::{Artifact, MemoryIngested, MemoryIngestion};
use serde_json::{Value, json};

use crate::commands::Call;
use crate::store::artifacts::{self, Outcome};
use crate::store::links;
use crate::{Result, failed, plugin, transfer};

impl Call<'_> {
    pub fn ingest(&self, asked: &MemoryIngestion) -> Result<MemoryIngested> {
        let mut done = MemoryIngested { source: asked.source.trim().to_owned(), ..MemoryIngested::default() };
        let outcome = match asked.source.trim() {
            "git" => self.ingest_commits(asked, &mut done),
            "gha" => self.ingest_runs(asked, &mut done),
            "linear" => self.ingest_tickets(asked, &mut done),
            name => self.ingest_from_plugin(name, &asked.arguments, &mut done),
        };
        links::join_runs_to_commits(self.db, &done.project)?;
        match outcome {
            Err(why) if done.added > 0 => Err(failed(format!(
                "{why}. The {} that were added are kept, and the next run goes on from there",
                done.added
            ))),
            outcome => outcome.map(|()| done),
        }
    }

    fn ingest_from_plugin(&self, name: &str, arguments: &[String], done: &mut MemoryIngested) -> Result<()> {
        self.project()?.clone_into(&mut done.project);
        let mut found = Vec::new();
        for (place, mut item) in
            plugin::items::<Value>(self.ask_plugin("ingest", name, arguments)?, "artifacts")?
                .into_iter()
                .enumerate()
        {
            let raw_data = transfer::take_raw_data(&mut item);
            let artifact = transfer::typed(item).and_then(|it| self.artifact(it, raw_data, &done.project));
            found.push(artifact.map_err(|why| failed(format!("the plug-in's `artifacts[{place}]`: {why}")))?);
        }
        self.db.write(|| self.keep(&found, done).map(drop))
    }

    /// Ready to be stored.
    fn artifact(&self, given: Artifact, raw_data: Value, project: &str) -> Result<Artifact> {
        let mut artifact = Artifact { id: String::new(), project: project.to_owned(), ..given };
        artifacts::tidy(&mut artifact, raw_data, &self.cleaner)?;
        self.db.respell_time("created_at", &mut artifact.created_at).map(|()| artifact)
    }

    /// Says whether any was new or had changed.
    fn keep(&self, found: &[Artifact], done: &mut MemoryIngested) -> Result<bool> {
        let unchanged = done.unchanged;
        for artifact in found {
            count(artifacts::put(self.db, artifact)?, done);
        }
        Ok(done.unchanged - unchanged < found.len() as u64)
    }
}

fn count(outcome: Outcome, done: &mut MemoryIngested) {
    match outcome {
        Outcome::Added => done.added += 1,
        Outcome::Updated => done.updated += 1,
        Outcome::Unchanged => done.unchanged += 1,
    }
}

/// Empty for a null.
fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// An object of only these keys.
fn only(value: &Value, keys: &[&str]) -> Value {
    keys.iter().map(|&key| (key, json!(value[key]))).collect()
}
