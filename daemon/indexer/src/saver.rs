//! Writes snapshots behind the answers.
//!
//! Invariant: the writer only ever leaves a note here. Encoding and I/O happen on another thread,
//! from an immutable view, and with nothing to save that thread sleeps.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use aracne_store::{Batch, IndexStore, Table};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::extraction::{Extraction, Key};
use crate::restore::FileRecord;
use crate::status::Counters;
use crate::{View, lock, memory};

/// A hash of the code that gives the records their meaning; see `build.rs`.
pub(crate) const INDEX_VERSION: u64 = include!(concat!(env!("OUT_DIR"), "/index_version.rs"));

/// Changes within this long of the first go into one snapshot.
const DELAY: Duration = Duration::from_secs(1);

/// The records that differ from the stored ones.
#[derive(Default)]
pub(crate) struct Unsaved {
    pub paths: FxHashSet<Arc<str>>,
    /// `None` once no file has that content.
    pub extractions: FxHashMap<Key, Option<Extraction>>,
    /// Start a new file.
    pub everything: bool,
}

impl Unsaved {
    fn is_empty(&self) -> bool {
        self.paths.is_empty() && self.extractions.is_empty() && !self.everything
    }
}

#[derive(Default)]
struct Inbox {
    view: Option<Arc<View>>,
    unsaved: Unsaved,
    since: Option<Instant>,
    failure: Option<String>,
    stopped: bool,
}

pub(crate) struct Saver {
    pub store: Mutex<IndexStore>,
    inbox: Mutex<Inbox>,
    noted: Condvar,
}

impl Saver {
    pub fn new(folder: &Path) -> Self {
        let store = Mutex::new(IndexStore::new(folder, INDEX_VERSION));
        Self { store, inbox: Mutex::default(), noted: Condvar::new() }
    }

    pub fn note(&self, view: &Arc<View>, unsaved: Unsaved) {
        if unsaved.is_empty() {
            return;
        }
        let mut inbox = lock(&self.inbox);
        inbox.unsaved.paths.extend(unsaved.paths);
        inbox.unsaved.extractions.extend(unsaved.extractions);
        inbox.unsaved.everything |= unsaved.everything;
        if inbox.view.replace(view.clone()).is_none() {
            inbox.since = Some(Instant::now());
            self.noted.notify_all();
        }
    }

    /// Saves what is noted, a moment later, until stopped.
    pub fn run(&self, counters: &Counters) {
        let mut inbox = lock(&self.inbox);
        while !inbox.stopped {
            inbox = match inbox.since.map(|since| DELAY.checked_sub(since.elapsed())) {
                None => self.noted.wait(inbox).unwrap_or_else(PoisonError::into_inner),
                Some(Some(rest)) => {
                    self.noted.wait_timeout(inbox, rest).unwrap_or_else(PoisonError::into_inner).0
                }
                Some(None) => {
                    drop(inbox);
                    self.save(counters);
                    memory::release();
                    lock(&self.inbox)
                }
            };
        }
    }

    pub fn stop(&self) {
        lock(&self.inbox).stopped = true;
        self.noted.notify_all();
    }

    pub fn save(&self, counters: &Counters) {
        // Taken first, so that snapshots are written in the order of their views.
        let mut store = lock(&self.store);
        let (view, unsaved) = {
            let mut inbox = lock(&self.inbox);
            inbox.since = None;
            let Some(view) = inbox.view.take() else { return };
            (view, std::mem::take(&mut inbox.unsaved))
        };
        if unsaved.everything {
            store.forget();
        }
        let outcome =
            store.commit(|batch| write_changes(batch, &view, &unsaved), |batch| write_all(batch, &view));
        match &outcome {
            Ok(()) => drop(counters.snapshots_written.fetch_add(1, Relaxed)),
            Err(error) => tracing::warn!(%error, "the index could not be saved"),
        }
        lock(&self.inbox).failure = outcome.err().map(|error| error.to_string());
    }

    pub fn failure(&self) -> Option<String> {
        lock(&self.inbox).failure.clone()
    }
}

fn write_changes(batch: &mut Batch, view: &View, unsaved: &Unsaved) {
    for (key, extraction) in &unsaved.extractions {
        batch.set(Table::Facts, &encode(key), extraction.as_ref().map(encode).as_deref());
    }
    for path in &unsaved.paths {
        write_file(batch, view, path);
    }
}

fn write_all(batch: &mut Batch, view: &View) {
    let extractions = view.sources.values().map(|source| (encode(&source.key()), &source.extraction));
    // In key order, which fills the tree's pages.
    for (key, extraction) in extractions.collect::<std::collections::BTreeMap<_, _>>() {
        batch.set(Table::Facts, &key, Some(&encode(extraction)));
    }
    for path in view.sources.keys().chain(view.skips.keys()) {
        write_file(batch, view, path);
    }
}

fn write_file(batch: &mut Batch, view: &View, path: &str) {
    batch.set(Table::Files, path.as_bytes(), FileRecord::of(view, path).as_ref().map(encode).as_deref());
}

fn encode(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("records hold only plain data")
}
