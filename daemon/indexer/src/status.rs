//! What the indexer has done, and is doing.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use aracne_topology::CallCounts;
use aracne_watch::Health;

use crate::Shared;

/// Files of the running scan; both 0 when there is none. Resolving follows once all are done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}

/// Counts of work are since the daemon started.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Status {
    #[serde(flatten)]
    pub health: Health,
    pub revision: u64,
    /// Source files in the graph; manifests are not counted.
    pub files: u64,
    /// Their total size.
    pub bytes: u64,
    /// The calls written in them, by what they reach.
    pub calls: CallCounts,
    pub files_parsed: u64,
    pub files_resolved: u64,
    pub snapshots_written: u64,
    /// Why the last snapshot could not be written.
    pub store_error: Option<String>,
}

impl Status {
    pub(crate) fn of(shared: &Shared) -> Self {
        let view = shared.published.load_full();
        let indexed =
            view.sources.values().filter(|file| file.extraction.is_ok() && !file.dialect.is_manifest);
        let (files, bytes) = indexed.fold((0, 0), |(files, bytes), file| (files + 1, bytes + file.size));
        let mut calls = CallCounts::default();
        for file in view.graph.files() {
            calls.resolved += file.resolution.calls.resolved;
            calls.external += file.resolution.calls.external;
            calls.unresolved += file.resolution.calls.unresolved;
        }
        Self {
            calls,
            health: shared.monitor.health(),
            revision: view.revision,
            files,
            bytes,
            files_parsed: shared.counters.files_parsed.load(Relaxed),
            files_resolved: shared.counters.files_resolved.load(Relaxed),
            snapshots_written: shared.counters.snapshots_written.load(Relaxed),
            store_error: shared.saver.failure(),
        }
    }
}

#[derive(Default)]
pub(crate) struct Counters {
    pub files_parsed: AtomicU64,
    pub files_resolved: AtomicU64,
    pub snapshots_written: AtomicU64,
    done: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
}

impl Counters {
    pub fn expect_files(&self, total: usize) {
        self.total.store(total as u64, Relaxed);
        self.done.store(0, Relaxed);
    }

    pub fn finish_file(&self) {
        self.done.fetch_add(1, Relaxed);
    }

    pub fn progress(&self) -> Progress {
        let total = self.total.load(Relaxed);
        Progress { done: self.done.load(Relaxed).min(total), total }
    }

    /// Asks a running scan to give up.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }
}
