//! Code that no longer fits what it refers to, and whether the agent has been told.
//!
//! Invariant: warnings come from the steps between graphs, never from our own edits, so a change by any
//! program raises the same ones. Each is untold from the step that raises it until it is acknowledged.
//! Held by `tests/e2e/warnings.rs`.
//!
//! - `notice`: the references that one step may have left behind.
//! - `history`: what is remembered of them, and its stored form.
//! - `judge`: which of those, and of the resolver's findings, are warnings in a graph.
//! - `book`: all of that, carried from step to step.
//! - `signature`, `sites`: comparing functions, and references, across versions.

mod book;
mod history;
mod judge;
mod notice;
mod signature;
mod sites;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{io, mem, thread};

use aracne_model::{Confidence, Outdated, Sources, WarningKind};
use aracne_store::StateStore;
use aracne_topology::{Delta, Graph};
use rayon::prelude::*;

use book::Book;
use history::FileHistory;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// Names it for as long as it stands, wherever in the file its sites move.
    pub key: String,
    pub kind: WarningKind,
    /// `Possible` for calls on receivers of unknown type, which may mean something else.
    pub confidence: Confidence,
    pub source: String,
    pub target: String,
    pub message: String,
    /// The file to mend, and the lines of the sites in it.
    pub path: String,
    pub lines: Vec<u32>,
}

/// Its warning has no lines.
#[derive(Clone, Debug)]
pub enum Turnover {
    Raised(Warning),
    Cleared(Warning),
}

/// From one revision of the graph to the next.
pub struct Step<'a> {
    pub old: &'a Graph,
    pub new: &'a Graph,
    pub delta: &'a Delta,
    /// Those of the new graph.
    pub sources: &'a dyn Sources,
    /// There was no index before, so whatever is wrong is nobody's recent doing.
    pub is_first: bool,
}

/// One repository's warnings.
pub struct Warnings {
    store: Arc<StateStore>,
    book: Mutex<Book>,
    /// Held while loading or saving: the count of foreign commits that the book includes.
    loaded: Mutex<Option<u64>>,
    saver: SyncSender<()>,
}

impl Warnings {
    /// Loads the history, and starts a thread that saves it behind the answers.
    pub fn open(store: Arc<StateStore>) -> io::Result<Arc<Self>> {
        let (saver, wakings) = mpsc::sync_channel(1);
        let warnings = Arc::new(Self { store, book: Mutex::default(), loaded: Mutex::default(), saver });
        drop(warnings.catch_up());
        let weak = Arc::downgrade(&warnings);
        let save = move || wakings.iter().filter_map(|()| weak.upgrade()).for_each(|it| it.flush());
        thread::Builder::new().name("warnings".to_owned()).spawn(save)?;
        Ok(warnings)
    }

    /// Must see every step, before its new graph is asked about. Never waits for the disk.
    pub fn observe(&self, step: &Step) {
        let mut book = lock(&self.book);
        book.follow(step);
        self.save_soon(&book);
    }

    /// All that stand in a graph, possible ones too, by path and line.
    pub fn standing(&self, graph: &Graph, sources: &dyn Sources) -> Result<Vec<Warning>, Outdated> {
        locate(graph, sources, self.suspects(graph), |_, _| true)
    }

    /// Those of one file or of all, with no lines, but with the first byte of each site.
    pub fn with_sites(&self, graph: &Graph, only: Option<&str>) -> Vec<(Warning, BTreeSet<u32>)> {
        let mut files = self.suspects(graph);
        files.retain(|path, _| only.is_none_or(|only| only == path));
        let verdicts = files
            .iter()
            .filter_map(|(path, history)| Some(judge::judge(graph, graph.file_at(path)?, history)));
        let mut warnings: Vec<_> = verdicts.flat_map(|verdict| verdict.warnings).collect();
        warnings.sort_by(|(one, its), (other, theirs)| (&one.path, its).cmp(&(&other.path, theirs)));
        warnings
    }

    /// The files that may have warnings, by path.
    fn suspects(&self, graph: &Graph) -> BTreeMap<String, FileHistory> {
        drop(self.catch_up());
        let mut files = lock(&self.book).files.clone();
        for file in graph.files_with_problems() {
            files.entry(file.path.to_string()).or_default();
        }
        files
    }

    /// Those of [`Warnings::standing`] that a change raised.
    pub fn raised(&self, graph: &Graph, sources: &dyn Sources) -> Result<Vec<Warning>, Outdated> {
        drop(self.catch_up());
        let files = lock(&self.book).files.clone();
        locate(graph, sources, files, |history, key| history.raised.contains_key(key))
    }

    /// Those of [`Warnings::standing`] that a change raised and nobody has acknowledged.
    pub fn untold(&self, graph: &Graph, sources: &dyn Sources) -> Result<Vec<Warning>, Outdated> {
        drop(self.catch_up());
        let has_untold = |history: &FileHistory| history.raised.values().any(|&is_told| !is_told);
        let book = lock(&self.book);
        let files =
            book.files.iter().filter(|(_, it)| has_untold(it)).map(|(path, it)| (path.clone(), it.clone()));
        let files: Vec<_> = files.collect();
        drop(book);
        locate(graph, sources, files, |history, key| history.raised.get(key) == Some(&false))
    }

    /// Counts these warnings as told, and gives the keys of those that were not yet.
    pub fn acknowledge<'k>(&self, keys: impl IntoIterator<Item = &'k str>) -> BTreeSet<String> {
        let keys: BTreeSet<&str> = keys.into_iter().collect();
        let mut newly = BTreeSet::new();
        let book = &mut *lock(&self.book);
        for (path, history) in &mut book.files {
            for (key, is_told) in history.raised.iter_mut().filter(|(key, _)| keys.contains(key.as_str())) {
                if !mem::replace(is_told, true) {
                    newly.insert(key.clone());
                    book.unsaved.insert(path.clone());
                }
            }
        }
        self.save_soon(book);
        newly
    }

    /// What was raised or cleared since this was last asked, or else since the stored index.
    pub fn take_turnover(&self) -> Vec<Turnover> {
        mem::take(&mut lock(&self.book).turnover).into_values().collect()
    }

    /// Returns once the history is on disk, or has failed to be.
    pub fn flush(&self) {
        let _saving = self.catch_up();
        let mut book = lock(&self.book);
        let lasting =
            |path: String| (book.files.get(&path).map(FileHistory::lasting).unwrap_or_default(), path);
        let files: Vec<_> = book.unsaved.iter().cloned().map(lasting).map(|(it, path)| (path, it)).collect();
        book.unsaved.clear();
        drop(book);
        if !files.is_empty()
            && let Err(error) = history::save(&self.store, &files)
        {
            tracing::warn!(%error, "the history of warnings could not be saved");
            lock(&self.book).unsaved.extend(files.into_iter().map(|(path, _)| path));
        }
    }

    fn save_soon(&self, book: &Book) {
        if !book.unsaved.is_empty() {
            // If the channel is full, a save is due already.
            let _ = self.saver.try_send(());
        }
    }

    /// Takes in what other processes have committed. Until the guard is dropped, nobody else loads or saves.
    fn catch_up(&self) -> MutexGuard<'_, Option<u64>> {
        let mut loaded = lock(&self.loaded);
        let commits = self.store.foreign_commits();
        if loaded.replace(commits) != Some(commits) {
            let stored = history::load(&self.store)
                .inspect_err(|error| tracing::warn!(%error, "the history of warnings could not be loaded"));
            let book = &mut *lock(&self.book);
            for (path, theirs) in stored.unwrap_or_default() {
                let is_ours_newer = book.unsaved.contains(&path);
                book.files.entry(path).or_default().merge(theirs, is_ours_newer);
            }
        }
        loaded
    }
}

/// The wanted warnings of these files, with their lines.
fn locate(
    graph: &Graph,
    sources: &dyn Sources,
    files: impl IntoParallelIterator<Item = (String, FileHistory)>,
    is_wanted: impl Fn(&FileHistory, &str) -> bool,
) -> Result<Vec<Warning>, Outdated> {
    let judged = files.into_par_iter().filter_map(|(path, history)| {
        let file = graph.file_at(&path)?;
        Some((file, judge::judge(graph, file, &history).warnings, path, history))
    });
    let mut located = Vec::new();
    for (file, mut warnings, path, history) in judged.collect::<Vec<_>>() {
        warnings.retain(|(warning, _)| is_wanted(&history, &warning.key));
        if warnings.is_empty() {
            continue;
        }
        warnings.sort_by_key(|(_, sites)| sites.first().copied());
        let line_ends: Vec<usize> =
            memchr::memchr_iter(b'\n', &sources.indexed(&path, file.content)?).collect();
        for (mut warning, sites) in warnings {
            warning.lines.extend(
                sites.iter().map(|&at| line_ends.partition_point(|&end| end < at as usize) as u32 + 1),
            );
            warning.lines.dedup();
            located.push(warning);
        }
    }
    Ok(located)
}

/// A panic costs the history of one file at worst.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
