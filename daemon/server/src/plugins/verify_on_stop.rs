//! `verify-on-stop`: keeps the ledger from the agent's tool calls, and objects to a stop while a check fails.
//!
//! Invariant: it objects once to each stop, and runs none of the project's code unless the user trusts it.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use aracne_gates::{Check, Entry, Status, TestCommand, Verdict};
use aracne_guard::{Event, Moment};
use aracne_indexer::View;
use aracne_model::Sources;
use aracne_model::config::{Config, Harness, Plugin};
use aracne_proto::lock;
use aracne_proto::v1::HookReply;
use aracne_query::Style;
use aracne_remote::{Grant, Trust};
use aracne_shell::Line;
use aracne_topology::Graph;

use crate::calls::gates::{Gate, LISTED, attended};
use crate::service::{Failure, Service};

const LOCK: &str = "verify.lock";
/// A call that was refused never ends.
const MAX_RUNNING_CALLS: usize = 16;
/// A switch of branches changes thousands of files, and a few say as much.
const MAX_EDITS_A_CALL: usize = 50;
/// Claude Code puts a longer text in a file.
const MAX_REASON_BYTES: usize = 8000;

/// For each tool call that has begun, when that was and the graph then. The latest first.
#[derive(Default)]
pub struct RunningCalls(Mutex<VecDeque<(String, SystemTime, Graph)>>);

impl RunningCalls {
    pub fn follow(&self, service: &Service, view: &View, event: &Event) {
        if !event.may_edit() {
            return;
        }
        let mut calls = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = event.call();
        if event.moment() == Moment::Before {
            calls.truncate(MAX_RUNNING_CALLS - 1);
            return calls.push_front((key, SystemTime::now(), view.graph.clone()));
        }
        let begun = calls.iter().position(|call| call.0 == key).and_then(|at| calls.remove(at));
        drop(calls);

        let Some(command) = event.command() else {
            let named = event.edited_file().filter(|_| event.succeeded() != Some(false));
            let files = match (named, begun) {
                (Some(file), _) => view.real_path(&file).into_iter().collect(),
                (None, begun) => {
                    begun.map(|(_, _, before)| changed(&before, &view.graph)).unwrap_or_default()
                }
            };
            return record(service, edits(files, SystemTime::now()));
        };
        // What a command changes counts as done before the tests that the same line runs.
        let began = begun.as_ref().map_or_else(SystemTime::now, |call| call.1);
        let before = begun.filter(|_| Line::parse(command, view.root()).may_write());
        record(service, edits(before.map(|call| changed(&call.2, &view.graph)).unwrap_or_default(), began));
        if let Some(tests) = TestCommand::find(command, view.root()) {
            let (command, root) = (command.to_owned(), view.root().to_owned());
            let (succeeded, output) = (event.succeeded(), event.all_output());
            let began = began + std::time::Duration::from_micros(1);
            service.ledger.record_soon(move || {
                vec![Entry::test(&command, tests.passed(succeeded, &output, &root), began)]
            });
        }
    }
}

fn changed(before: &Graph, after: &Graph) -> Vec<String> {
    let written =
        after.files().filter(|file| before.file_at(&file.path).is_none_or(|old| old.content != file.content));
    let removed = before.files().filter(|file| after.file_at(&file.path).is_none());
    written.chain(removed).map(|file| file.path.to_string()).collect()
}

fn edits(files: Vec<String>, at: SystemTime) -> Vec<Entry> {
    files
        .iter()
        .filter(|file| Entry::is_source(file))
        .take(MAX_EDITS_A_CALL)
        .map(|file| Entry::edit(file, at))
        .collect()
}

fn record(service: &Service, entries: Vec<Entry>) {
    if !entries.is_empty() {
        service.ledger.record_soon(|| entries);
    }
}

/// What `arac trust` must record before a stop runs the type checkers.
pub fn grant(config: &Config) -> Option<Grant> {
    let plugins = config.llm.agent(Harness::ClaudeCode, None).plugins.unwrap_or_default();
    plugins.contains(&Plugin::VerifyOnStop).then(|| Grant {
        purpose: "verify-on-stop".to_owned(),
        command: Some("arac verify, whose type checkers run this project's build scripts".to_owned()),
        ..Grant::default()
    })
}

pub async fn at_stop(service: Arc<Service>, event: Event) -> Result<HookReply, Failure> {
    if event.follows_an_objection() {
        return Ok(HookReply::default());
    }
    attended(service, move |service, is_abandoned| {
        Ok(objection(service, &event, is_abandoned)?.map(|reason| event.object(&reason)).unwrap_or_default())
    })
    .await
}

fn objection(service: &Service, event: &Event, is_abandoned: &AtomicBool) -> Result<Option<String>, Failure> {
    let Some(grant) = grant(&service.indexer.barrier()?.config) else { return Ok(None) };
    let Ok(Some(_alone)) = lock::try_lock(&service.place.state.join(LOCK)) else { return Ok(None) };
    let is_trusted = Trust::of(&service.place.root).check(&grant).is_ok();
    let gate = Gate { service, variables: event.variables().collect(), is_abandoned };
    let outcomes = Check::chosen(&[], &[])?.into_iter().map(|check| match check {
        Check::Typecheck if !is_trusted => Ok(check.skipped("the user has not run `arac trust` here")),
        check => gate.check(check),
    });
    let verdict = Verdict::of(outcomes.collect::<Result<_, _>>()?, LISTED);
    let matters = |it: &&aracne_gates::Outcome| {
        it.status == Status::Failed || it.name == Check::Typecheck && !is_trusted
    };
    let text: String = verdict.checks.iter().filter(matters).map(|it| it.text(Style::Plain)).collect();
    let text = &text[..text.floor_char_boundary(MAX_REASON_BYTES)];
    Ok((!verdict.passed)
        .then(|| format!("Aracne: `arac verify` fails. Mend this, or tell the user why it stays.\n{text}")))
}
