//! The one writer: turns events into the next view.
//!
//! Invariant: a sync either publishes a view with everything that it was told of, or fails and leaves
//! the next one to compare every file with the disk. Its cost follows what changed, never the
//! repository's size.

mod examine;
mod revision;

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use aracne_model::config::{CONFIG_PATH, Config};
use aracne_topology::{Answers, Delta};
use aracne_watch::{Events, Evidence, Scope, Touched, Tree};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::changes::{ChangeLog, Changes};
use crate::extraction::Extractions;
use crate::restore::{borrow, restore};
use crate::{Error, Observer, ScanMode, Shared, View, contain, lock, memory, settings};
use examine::Examiner;
use revision::Revision;

/// More threads than this only cost memory.
const MAX_WORKERS: usize = 256;

/// After looking at this many files, enough was freed to be worth giving back.
const LARGE_SYNC: usize = 64;

#[derive(Clone, Copy)]
pub(crate) enum Request<'a> {
    Events,
    File(&'a str),
    Scan { mode: ScanMode, workers: usize },
}

/// A pool on which any file can be parsed and resolved. With `workers` 0, it has a thread for each CPU.
pub fn thread_pool(workers: usize) -> io::Result<ThreadPool> {
    let builder = ThreadPoolBuilder::new().num_threads(workers.min(MAX_WORKERS));
    let builder =
        builder.stack_size(aracne_languages::STACK_BYTES).thread_name(|index| format!("index-{index}"));
    builder.build().map_err(io::Error::other)
}

pub(crate) struct Writer {
    /// With the number of workers that was asked for.
    pool: (Arc<ThreadPool>, usize),
    shared: Arc<Shared>,
    observer: Option<Observer>,
    tree: Tree,
    /// The last view built. It differs from the published one only as a restored snapshot.
    view: Arc<View>,
    scope: Scope,
    extractions: Extractions,
    since_scan: ChangeLog,
    /// Whether there was a usable snapshot; `None` until we have looked.
    restored: Option<bool>,
    /// The view came from another worktree, and so is no part of this one's history.
    is_borrowed: bool,
    /// No sync has succeeded yet, or the last one failed.
    unsure: bool,
}

impl Writer {
    pub fn new(shared: Arc<Shared>, observer: Option<Observer>) -> io::Result<Self> {
        let view = shared.published.load_full();
        let workers = view.config.scan.workers;
        Ok(Self {
            pool: (Arc::new(thread_pool(workers)?), workers),
            tree: Tree::new(view.root.to_path_buf(), view.root.join(CONFIG_PATH), shared.monitor.clone()),
            scope: Scope::new(&view.config.scan.ignore),
            shared,
            observer,
            view,
            extractions: Extractions::default(),
            since_scan: ChangeLog::default(),
            restored: None,
            is_borrowed: false,
            unsure: true,
        })
    }

    /// Returns the files whose content changed.
    pub fn sync(&mut self, request: Request) -> Result<ChangeLog, Error> {
        self.shared.behind.store(true, SeqCst);
        self.shared.syncs_begun.fetch_add(1, SeqCst);
        let mut events = self.tree.collect();
        let mut workers = self.view.config.scan.workers;
        match request {
            Request::Events => {}
            Request::File(path) => events.add(self.view.root.join(path)),
            Request::Scan { workers: asked, .. } => {
                events.add_everything();
                workers = if asked == 0 { workers } else { asked };
            }
        }

        let mut outcome = Ok(ChangeLog::default());
        if !events.is_empty() || self.unsure {
            outcome = self.pool(workers).and_then(|pool| {
                contain(|| pool.install(|| self.apply(events, request))).map_err(Error::Internal)?
            });
            self.shared.counters.expect_files(0);
            self.unsure = outcome.is_err();
        }
        self.shared.behind.store(self.unsure, SeqCst);
        outcome
    }

    pub fn take_answers(&mut self, answers: Vec<(Arc<str>, Answers)>) -> Result<(), Error> {
        self.sync(Request::Events)?;
        let (config, listing) = (self.view.config.clone(), self.view.listing.clone());
        let mut next = Revision::new(&self.view, config, listing, ScanMode::Incremental);
        next.answers = answers;
        let pool = self.pool.0.clone();
        contain(|| pool.install(|| drop(self.publish(next)))).map_err(Error::Internal)
    }

    pub fn republish(&mut self) -> Result<(), Error> {
        if self.unsure {
            return self.sync(Request::Events).map(drop);
        }
        let (config, listing) = (self.view.config.clone(), self.view.listing.clone());
        let (next, pool) =
            (Revision::new(&self.view, config, listing, ScanMode::Incremental), self.pool.0.clone());
        contain(|| drop(pool.install(|| self.publish(next)))).map_err(Error::Internal)
    }

    pub fn take_changes_since_scan(&mut self) -> Changes {
        std::mem::take(&mut self.since_scan).changes()
    }

    pub fn drift(&mut self, since_snapshot: bool) -> Result<Changes, Error> {
        self.sync(Request::Events)?;
        let unheard = self.sync(Request::Scan { mode: ScanMode::Incremental, workers: 0 })?;
        Ok(if since_snapshot && self.restored == Some(true) { &self.since_scan } else { &unheard }.changes())
    }

    fn pool(&mut self, workers: usize) -> Result<Arc<ThreadPool>, Error> {
        if self.pool.1 != workers {
            let pool = thread_pool(workers).map_err(|error| Error::Internal(error.to_string()))?;
            self.pool = (Arc::new(pool), workers);
        }
        Ok(self.pool.0.clone())
    }

    fn apply(&mut self, mut events: Events, request: Request) -> Result<ChangeLog, Error> {
        if self.unsure {
            events.add_everything();
        }
        let touched = self.look(events);
        let config = if touched.config { self.reload_config()? } else { self.view.config.clone() };
        let is_reconfigured = !Arc::ptr_eq(&config, &self.view.config);
        let mode = if let Request::Scan { mode, .. } = request { mode } else { ScanMode::Incremental };
        let mut suspects = self.suspects(touched, self.unsure || is_reconfigured);
        if let Request::File(path) = request {
            suspects.insert(path.into(), Evidence::Named);
        }
        let is_large = suspects.len() >= LARGE_SYNC;

        let examiner = Examiner {
            old: &self.view,
            listing: self.tree.listing(),
            config: &config,
            scope: &self.scope,
            known: (mode == ScanMode::Incremental).then_some(&self.extractions),
            counters: &self.shared.counters,
        };
        let findings = examiner.examine(&suspects)?;
        let mut next = Revision::new(&self.view, config, self.tree.listing().clone(), mode);
        let is_large = is_large && (self.unsure || !findings.is_empty());
        findings.into_iter().for_each(|(path, finding)| next.take_in(path, finding));
        let changed = self.publish(next);
        if self.unsure || is_reconfigured {
            self.view.sieve.forget_all();
        } else {
            self.view.sieve.forget(&suspects, self.tree.listing());
        }
        if is_large {
            rayon::spawn_broadcast(|_| memory::release());
        }
        Ok(changed)
    }

    /// The first time, the snapshot is loaded while the disk is walked.
    fn look(&mut self, events: Events) -> Touched {
        if self.restored.is_some() {
            return self.tree.apply(events);
        }
        let load = || match restore(&mut lock(&self.shared.saver.store), &self.view) {
            Some(own) => (true, Some(own)),
            None => (false, borrow(&self.view)),
        };
        let ((is_own, snapshot), touched) = rayon::join(load, || self.tree.apply(events));
        self.restored = Some(is_own);
        self.is_borrowed = !is_own && snapshot.is_some();
        if let Some(snapshot) = snapshot {
            self.extractions = Extractions::of(snapshot.sources.values());
            self.view = Arc::new(snapshot);
        }
        touched
    }

    fn reload_config(&mut self) -> Result<Arc<Config>, Error> {
        let config = settings::load(&self.view.root)?;
        let is_same = config == *self.view.config;
        if !is_same || self.unsure {
            self.scope = Scope::new(&config.scan.ignore);
        }
        Ok(if is_same { self.view.config.clone() } else { Arc::new(config) })
    }

    /// The paths whose place in the index may have changed.
    fn suspects(&self, touched: Touched, all: bool) -> BTreeMap<Arc<str>, Evidence> {
        let listing = self.tree.listing();
        let came_or_went =
            |path: &&Arc<str>| listing.get(path).is_some() != self.view.listing.get(path).is_some();
        let folders: Vec<Arc<str>> = match all {
            true => vec!["".into()],
            false => touched
                .paths
                .keys()
                .filter(came_or_went)
                .flat_map(|path| Scope::folders_decided_by(path))
                .collect(),
        };
        let mut suspects = touched.paths;
        let listed = folders.iter().flat_map(|folder| listing.under(folder)).map(|(path, _)| path);
        let known = all.then(|| self.view.sources.keys().chain(self.view.skips.keys()));
        for path in listed.chain(known.into_iter().flatten()) {
            suspects.entry(path.clone()).or_insert(Evidence::Walked);
        }
        suspects
    }

    fn publish(&mut self, mut next: Revision) -> ChangeLog {
        let mut delta = next.resolve();
        self.shared.counters.files_resolved.fetch_add(delta.resolved.len() as u64, Relaxed);
        let (mut view, mut changed, mut unsaved) = next.finish(&delta, &mut self.extractions);
        if std::mem::take(&mut self.is_borrowed) {
            self.view = self.shared.published.load_full();
            (delta, changed) = all_as_new(&view);
            unsaved.everything = true;
        }
        if let Some(observer) = &mut self.observer
            && let Err(panic) = contain(|| observer(&self.view, &mut view, &delta))
        {
            tracing::error!(panic, "an observer of the index failed");
        }
        self.since_scan.extend(&changed);
        self.view = Arc::new(view);
        // Before publishing, so that a flush after any answer includes that answer's view.
        self.shared.saver.note(&self.view, unsaved);
        self.shared.published.store(self.view.clone());
        changed
    }
}

fn all_as_new(view: &View) -> (Delta, ChangeLog) {
    let ids: Vec<_> = view.graph.files().map(|file| file.id).collect();
    let mut changed = ChangeLog::default();
    view.sources.iter().for_each(|(path, source)| changed.record(path, None, Some(source.content)));
    (Delta { changed: ids.clone(), removed: Vec::new(), resolved: ids }, changed)
}
