//! Puts batches to a model side by side, and stores each reply as it comes.
//!
//! Invariant: once the provider has failed, or has long given nothing of use, no further call is made.

use std::sync::Mutex;
use std::thread;

use aracne_indexer::Indexer;

use super::prompt::{Batch, INSTRUCTIONS};
use super::provider::Connection;
use super::{Fault, Reply};
use crate::{Descriptions, line, lock};

/// After this many batches in a row with no description, more would only cost money.
const MAX_BARREN: usize = 12;
const MAX_PARALLEL: usize = 64;
const QUOTED_CHARS: usize = 80;

#[derive(Default)]
pub struct Outcome {
    pub written: usize,
    /// IDs that still lack a description.
    pub remaining: Vec<String>,
    /// The last thing that went wrong.
    pub error: Option<String>,
    pub(super) has_given_up: bool,
    barren: usize,
}

pub struct Runner<'a> {
    pub descriptions: &'a Descriptions,
    pub indexer: &'a Indexer,
    pub connection: Connection<'a>,
    pub parallel: usize,
    pub is_over: &'a (dyn Fn() -> bool + Sync),
    /// Is told how many have been written, each time that grows.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

impl Runner<'_> {
    pub fn run(&self, batches: &[Batch], outcome: &mut Outcome) {
        let (queue, outcome) = (Mutex::new(batches.iter()), Mutex::new(outcome));
        let next = || lock(&queue).next().filter(|_| !(self.is_over)() && !lock(&outcome).has_given_up);
        let work = || {
            while let Some(batch) = next() {
                let (written, fault) = self.describe(batch);
                let mut outcome = lock(&outcome);
                outcome.note(written, fault);
                (self.progress)(outcome.written);
            }
        };
        thread::scope(|scope| {
            for _ in 1..self.parallel.min(batches.len()).min(MAX_PARALLEL) {
                // With fewer threads it only takes longer.
                let _ = thread::Builder::new().name("describe".to_owned()).spawn_scoped(scope, work);
            }
            work();
        });
    }

    fn describe(&self, batch: &Batch) -> (usize, Option<Fault>) {
        let reply = match self.connection.ask(INSTRUCTIONS, &batch.prompt, self.is_over) {
            Ok(reply) => reply,
            Err(fault) => return (0, Some(fault)),
        };
        let records = batch.records(&reply);
        let count = records.len();
        match (count > 0).then(|| self.descriptions.put(self.indexer, records)) {
            Some(Err(error)) => (0, Some(Fault::OfProvider(error.to_string()))),
            _ => (count, (count < batch.tasks.len()).then(|| Fault::OfBatch(shortfall(&reply, count)))),
        }
    }
}

impl Outcome {
    fn note(&mut self, written: usize, fault: Option<Fault>) {
        self.written += written;
        self.barren = if written == 0 { self.barren + 1 } else { 0 };
        match fault {
            _ if self.has_given_up => {}
            Some(Fault::OfProvider(error)) => (self.error, self.has_given_up) = (Some(error), true),
            Some(Fault::OfBatch(error)) => {
                (self.error, self.has_given_up) = (Some(error), self.barren >= MAX_BARREN)
            }
            None => {}
        }
    }
}

fn shortfall(reply: &Reply, kept: usize) -> String {
    let start: String = line::plain(&reply.text).chars().take(QUOTED_CHARS).collect();
    match kept {
        _ if reply.is_truncated => "the model's reply was cut off; try a smaller --batch-size".to_owned(),
        0 if start.is_empty() => "the model's reply was empty".to_owned(),
        0 => format!(
            "the model's reply has no `<id> :: <description>` line for what was asked; it begins: {start}"
        ),
        _ => "the model left some out".to_owned(),
    }
}
