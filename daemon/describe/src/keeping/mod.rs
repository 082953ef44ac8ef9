//! One repository's written descriptions.
//!
//! Every change goes the same way: into the book, through one step of the index, whose observer gives it
//! to the next view, and onto the disk.

mod book;
mod record;
mod sidecar;
mod transfer;

use std::collections::BTreeMap;
use std::io;
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread;

use aracne_anchor::{Anchor, Finder, Print};
use aracne_indexer::{Indexer, View};
use aracne_model::{Outdated, ResourceKind, Written};
use aracne_store::{Records, StateError, StateStore};
use aracne_topology::{Delta, Resource};

use self::book::Book;
pub(crate) use self::record::{Key, Origin, Record, Version};
use self::record::{RECORDS, SEEN_SIDECAR, SEEN_SIDECAR_ROW};
pub use self::sidecar::SIDECAR;
use self::sidecar::Watch;
pub use self::transfer::Imported;
use crate::{Error, line, lock, query};

pub struct Descriptions {
    store: Arc<StateStore>,
    state: Mutex<State>,
    /// Held for the length of a commit.
    saving: Mutex<()>,
    saver: SyncSender<()>,
}

#[derive(Default)]
struct State {
    book: Book,
    sidecar: Watch,
    /// The count of other processes' commits that the book includes.
    loaded: Option<u64>,
    /// How many files had been set aside as damaged by then.
    damaged_copies: usize,
}

impl Descriptions {
    /// Loads nothing until the first step. Starts a thread that saves moves behind the answers.
    pub fn open(store: Arc<StateStore>) -> io::Result<Arc<Self>> {
        let (saver, wakings) = mpsc::sync_channel(1);
        let descriptions = Arc::new(Self { store, state: Mutex::default(), saving: Mutex::default(), saver });
        let weak = Arc::downgrade(&descriptions);
        let save = move || wakings.iter().filter_map(|()| weak.upgrade()).for_each(|it| it.flush());
        thread::Builder::new().name("descriptions".to_owned()).spawn(save)?;
        Ok(descriptions)
    }

    /// Must see every step of the index. A commit to the store, or a new `descriptions.jsonl`, is one.
    pub fn observe(&self, old: &View, new: &mut View, delta: &Delta) {
        // After a panic below, no description is better than one on the wrong symbol.
        new.written = Written::default();
        let state = &mut *lock(&self.state);
        let unsaved = state.book.unsaved.len();
        if let Err(error) = self.catch_up(state) {
            tracing::warn!(%error, "written descriptions cannot be loaded");
        }
        new.written = state.book.follow(old, new, delta);
        if let Some(entries) = state.sidecar.take_news(new) {
            transfer::take_in(&mut state.book, new, &entries);
            new.written = state.book.follow(new, new, &Delta::default());
            let _ = self.saver.try_send(());
        }
        // Only for new work: a commit that fails is itself a step, and must not set off another.
        if state.book.unsaved.len() != unsaved {
            let _ = self.saver.try_send(());
        }
    }

    /// A person's or an agent's own words. Unlike a model's, they take the place of a doc comment.
    /// Gives them as stored.
    pub fn update(
        &self,
        indexer: &Indexer,
        view: &View,
        resource: Resource<'_>,
        text: &str,
    ) -> Result<String, Error> {
        let (text, kind) = (line::plain(text), resource.kind());
        if text.is_empty() {
            return Err(Error::Invalid("the description is empty".to_owned()));
        }
        if line::is_oversized(&text, kind) {
            let (length, limit) = (text.chars().count(), kind.description_budget());
            return Err(Error::Invalid(format!(
                "the description has {length} characters, and the limit for kind {kind} is {limit}"
            )));
        }
        let anchor = Finder::new(&view.graph, view).anchor(resource);
        if resource.decl().is_some() && anchor.print.is_empty() {
            return Err(Error::Outdated(Outdated { path: anchor.rel_path }));
        }
        let replaces_comment = !query(view).comment(resource).is_empty();
        let version = Version {
            text: text.as_str().into(),
            code: anchor.print.clone(),
            origin: Origin::Written,
            replaces_comment,
        };
        self.put(indexer, vec![(Key::next(), Record::new(anchor, version))]).map(|()| text)
    }

    /// Deletes those of these kinds, or of all if none is given, and says how many.
    pub fn clear(
        &self,
        indexer: &Indexer,
        kinds: &[ResourceKind],
        only_oversized: bool,
    ) -> Result<usize, Error> {
        let cleared = lock(&self.state).book.clear(|record| {
            let Anchor { kind, .. } = record.anchor;
            (kinds.is_empty() || kinds.contains(&kind))
                && (!only_oversized || line::is_oversized(&record.shown().text, kind))
        });
        self.put(indexer, Vec::new()).map(|()| cleared)
    }

    /// Why `descriptions.jsonl` could not be taken in, if so.
    pub fn sidecar_problem(&self) -> Option<String> {
        lock(&self.state).sidecar.problem.clone()
    }

    /// Returns once all is on disk, or has failed to be.
    pub fn flush(&self) {
        if let Err(error) = self.save() {
            tracing::warn!(%error, "written descriptions cannot be saved");
        }
    }

    /// Returns once the records are on disk and in the published view.
    pub(crate) fn put(&self, indexer: &Indexer, records: Vec<(Key, Record)>) -> Result<(), Error> {
        let mut state = lock(&self.state);
        records.into_iter().for_each(|(key, record)| state.book.add(key, record));
        drop(state);
        // Placing them is the long part, so it comes before the commit, whose events make readers wait.
        let placed = indexer.republish();
        let saved = self.save();
        placed.and(indexer.barrier())?;
        Ok(saved?)
    }

    /// Whether a description was ever written for this code of the resource.
    pub(crate) fn knows(&self, resource: Resource<'_>, code: &Print) -> bool {
        lock(&self.state).book.get(resource).is_some_and(|it| it.versions.iter().any(|it| it.is_for(code)))
    }

    /// Under the lock of the state, so that no commit of ours is in neither the store nor `unsaved`.
    fn catch_up(&self, state: &mut State) -> Result<(), StateError> {
        let commits = Some(self.store.foreign_commits());
        if std::mem::replace(&mut state.loaded, commits) == commits {
            return Ok(());
        }
        let (rows, seen) =
            self.store.read(|records| Ok((RECORDS.all(records)?, SEEN_SIDECAR.all(records)?)))?;
        let damaged_copies = self.store.damaged_copies();
        if std::mem::replace(&mut state.damaged_copies, damaged_copies) < damaged_copies {
            state.book.save_again();
        }
        let rows = rows.into_iter().filter(|(_, record)| !record.versions.is_empty());
        state.book.load(rows.filter_map(|(row, record)| Some((Key::parse(&row)?, record))).collect());
        state.sidecar.load(seen.into_iter().next().map(|(_, hash)| hash));
        Ok(())
    }

    fn save(&self) -> Result<(), StateError> {
        let _saving = lock(&self.saving);
        let state = lock(&self.state);
        let (rows, seen) = (state.book.unsaved.clone(), state.sidecar.unsaved.clone());
        drop(state);
        if rows.is_empty() && seen.is_none() {
            return Ok(());
        }
        self.store.write(|records| commit(records, &rows, seen.as_ref()))?;
        let mut state = lock(&self.state);
        state.book.unsaved.retain(|key, record| rows.get(key) != Some(record));
        state.sidecar.unsaved.take_if(|hash| Some(&*hash) == seen.as_ref());
        if !state.book.unsaved.is_empty() {
            let _ = self.saver.try_send(());
        }
        Ok(())
    }
}

fn commit(
    records: &Records,
    rows: &BTreeMap<Key, Option<Record>>,
    seen: Option<&String>,
) -> Result<(), aracne_store::Error> {
    for (key, record) in rows {
        match record {
            Some(record) => RECORDS.put(records, &key.row(), record)?,
            None => RECORDS.remove(records, &key.row())?,
        }
    }
    seen.map_or(Ok(()), |hash| SEEN_SIDECAR.put(records, SEEN_SIDECAR_ROW, hash))
}
