//! Describes what an answer is about to name.
//!
//! Invariant: a provider that is late or failing delays one answer, and no other until it has been
//! prompt again. Nothing is asked for twice at once, and what a model left out is not asked for again.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use aracne_indexer::{Indexer, View};
use aracne_model::config::Config;
use aracne_model::{ContentHash, Subject};
use aracne_remote::Environment;
use aracne_topology::{Decl, Resource};
use rustc_hash::FxHashSet;

use super::Describer;
use super::batches::{Outcome, Runner};
use super::prompt::batches;
use crate::{Descriptions, Error, lock};

/// How long a provider is left alone after it failed. It doubles with each failure in a row.
const FIRST_REST: Duration = Duration::from_secs(2);
const MAX_DOUBLINGS: u32 = 8;
/// A late reply is still kept, up to this long.
const TIMEOUT: Duration = Duration::from_secs(120);
const RETRIES: u32 = 1;
const MAX_FILLS: usize = 4;
const MAX_ASKED: usize = 100_000;

/// A path, its bytes, and a resource in it.
type Gap = (Arc<str>, ContentHash, Subject);

#[derive(Default)]
pub struct Filler {
    state: Mutex<State>,
    ended: Condvar,
    is_stopping: AtomicBool,
}

#[derive(Default)]
struct State {
    /// Whom the rest is about.
    destination: String,
    /// Being filled, or declined by the model.
    asked: FxHashSet<Gap>,
    /// When each fill that is running becomes late.
    running: Vec<Option<Instant>>,
    is_unreliable: bool,
    failures: u32,
    rests_until: Option<Instant>,
}

/// A fill that has been claimed. Dropping it gives its place back.
pub struct Fill {
    filler: Arc<Filler>,
    view: View,
    describer: Describer,
    gaps: Vec<Gap>,
    deadline: Option<Instant>,
    /// Whether the answer should wait for it, until [`Fill::deadline`].
    pub is_worth_awaiting: bool,
}

impl Filler {
    pub fn is_wanted(config: &Config) -> bool {
        config.descriptions.provider.is_some() && config.descriptions.lazy.enabled
    }

    /// Claims the gaps that an answer noted in `view`. Quick, and `None` if there is nothing to do or
    /// no provider to do it.
    pub fn claim(self: &Arc<Self>, view: View, environment: impl FnOnce() -> Environment) -> Option<Fill> {
        let noted = view.written.take_gaps();
        if noted.is_empty() {
            return None;
        }
        let describer = Describer::configured(&view.config, view.root(), environment()).ok()?;
        let (lazy, now, state) = (&view.config.descriptions.lazy, Instant::now(), &mut *lock(&self.state));
        let destination = describer.destination();
        if state.destination != destination {
            *state = State { destination, running: std::mem::take(&mut state.running), ..State::default() };
        }
        if state.running.len() >= MAX_FILLS || state.rests_until.is_some_and(|end| now < end) {
            return None;
        }
        if state.asked.len() > MAX_ASKED {
            state.asked.clear();
        }
        let content = |path: &str| view.graph.file_at(path).map(|file| file.content).unwrap_or_default();
        let gaps = noted.into_iter().map(|(path, subject)| (path.clone(), content(&path), subject));
        let most = if lazy.max_nodes == 0 { usize::MAX } else { lazy.max_nodes as usize };
        let gaps: Vec<Gap> = gaps.filter(|gap| state.asked.insert(gap.clone())).take(most).collect();
        if gaps.is_empty() {
            return None;
        }
        let is_worth_awaiting =
            !state.is_unreliable && !state.running.iter().flatten().any(|&late| late <= now);
        let deadline =
            (lazy.timeout_seconds > 0).then(|| now + Duration::from_secs(lazy.timeout_seconds.into()));
        state.running.push(deadline);
        Some(Fill { filler: self.clone(), view, describer, gaps, deadline, is_worth_awaiting })
    }

    /// Gives running fills a moment to kill their commands.
    pub fn stop(&self) {
        self.is_stopping.store(true, Relaxed);
        let moment = Duration::from_millis(100);
        drop(self.ended.wait_timeout_while(lock(&self.state), moment, |state| !state.running.is_empty()));
    }
}

impl Fill {
    pub fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    /// Blocks, for as long as the provider takes.
    pub fn run(mut self, descriptions: &Descriptions, indexer: &Indexer) {
        let error = match self.describe(descriptions, indexer) {
            Ok(outcome) => outcome.error.filter(|_| outcome.has_given_up || outcome.written == 0),
            Err(error) => Some(error.to_string()),
        };
        let (now, mut state) = (Instant::now(), lock(&self.filler.state));
        state.is_unreliable = error.is_some() || self.deadline.is_some_and(|late| late <= now);
        if let Some(error) = error {
            tracing::warn!(error, "a lazy fill failed");
            state.rests_until = Some(now + FIRST_REST * (1 << state.failures.min(MAX_DOUBLINGS)));
            state.failures += 1;
        } else {
            state.failures = 0;
            // The others stay in `asked`, until their file changes.
            let latest = indexer.latest();
            self.gaps.retain(|(path, _, subject)| {
                latest.written.get(path, subject).is_some_and(|it| !it.is_stale)
            });
        }
    }

    fn describe(&self, descriptions: &Descriptions, indexer: &Indexer) -> Result<Outcome, Error> {
        let (graph, lazy) = (&self.view.graph, &self.view.config.descriptions.lazy);
        let resources = self.gaps.iter().filter_map(|(path, _, subject)| match subject {
            Subject::Symbol(id) => Some(Resource::Decl(Decl { file: graph.file_at(path)?, id: *id })),
            Subject::Outside(id) => graph.by_id(id),
        });
        let (resources, size) = (resources.collect::<Vec<_>>(), lazy.batch_size.max(1) as usize);
        let batches = batches(descriptions, &self.view, &resources, size, &self.describer.environment)?;
        let timeout = TIMEOUT.max(Duration::from_secs(lazy.timeout_seconds.into()));
        let runner = Runner {
            descriptions,
            indexer,
            connection: self.describer.connect(RETRIES, timeout)?,
            parallel: lazy.parallel as usize,
            is_over: &|| self.filler.is_stopping.load(Relaxed),
            progress: &|_| {},
        };
        let mut outcome = Outcome::default();
        runner.run(&batches, &mut outcome);
        Ok(outcome)
    }
}

impl Drop for Fill {
    fn drop(&mut self) {
        let state = &mut *lock(&self.filler.state);
        for gap in &self.gaps {
            state.asked.remove(gap);
        }
        if let Some(place) = state.running.iter().position(|&it| it == self.deadline) {
            state.running.swap_remove(place);
        }
        self.filler.ended.notify_all();
    }
}
