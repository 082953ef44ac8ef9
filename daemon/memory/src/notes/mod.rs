//! What a read shows of the memories.
//!
//! Invariant: a read's notes belong to the revision that it quotes, and include every memory whose save
//! was acknowledged before it, by any process. Where there are none, that costs one `stat` and one look-up.

mod book;
mod rows;

use std::mem;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard};
use std::thread;

use aracne_indexer::View;
use aracne_model::Outdated;
use aracne_proto::v1::Caller;
use aracne_query::{Note, Reading};
use aracne_topology::Delta;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use self::book::{Book, Entry};
pub(crate) use self::rows::gist;
use crate::home::{self, Bell, Home, Rings};
use crate::store::{Pool, now};
use crate::{Result, lock, project};

const MAX_NOTES: usize = 10;

pub struct Notes {
    root: PathBuf,
    checkout: String,
    connections: Arc<Pool>,
    state: Mutex<State>,
    /// What readers see. It is locked for moments only.
    shelf: RwLock<Shelf>,
    /// Held for the length of a write, so that they land in order.
    saving: Mutex<()>,
}

#[derive(Default)]
struct State {
    book: Book,
    /// The revision that the book is at; nothing before the first.
    view: Option<View>,
    /// Whose anchors it holds.
    home: Option<Home>,
}

#[derive(Default)]
struct Shelf {
    /// By path, the latest first.
    notes: FxHashMap<String, Vec<Entry>>,
    /// They hold from this revision on.
    since: u64,
    heard: Option<Heard>,
}

/// How the store stood just before it was last loaded.
struct Heard {
    /// The `ARACNE_HOME` of whoever asked.
    named: Option<PathBuf>,
    bell: Option<(Bell, Rings)>,
}

impl Notes {
    pub(crate) fn new(root: &Path, connections: Arc<Pool>) -> Arc<Notes> {
        let checkout = format!("{:016x}", xxh3_64(root.as_os_str().as_encoded_bytes()));
        let (state, shelf, saving) = Default::default();
        Arc::new(Notes { root: root.to_owned(), checkout, connections, state, shelf, saving })
    }

    /// Must see every step of the index.
    pub fn observe(self: &Arc<Self>, old: &View, new: &View, delta: &Delta) {
        let state = &mut *lock(&self.state);
        let named = self.shelf().heard.as_ref().map_or_else(|| home::named_by(None), |it| it.named.clone());
        let heard = self.load(state, named);
        state.view = Some(new.clone());
        state.book.follow(old, new, delta);
        self.publish(state, heard);
    }

    /// If not, [`Notes::refresh`] must come before a read. Never blocks for long.
    pub fn is_current(&self, caller: Option<&Caller>) -> bool {
        self.has_heard(&home::named_by(caller))
    }

    /// Takes in what has been saved since, by any process. Blocks.
    pub fn refresh(self: &Arc<Self>, caller: Option<&Caller>) {
        let state = &mut *lock(&self.state);
        let heard = self.load(state, home::named_by(caller));
        if let Some(view) = state.view.as_ref().filter(|_| heard.is_some()) {
            state.book.follow(view, view, &Delta::default());
        }
        self.publish(state, heard);
    }

    /// Adds the notes of what was read, and then of the declarations inside that.
    pub fn annotate(&self, view: &View, reading: &mut Reading) -> std::result::Result<(), Outdated> {
        let shelf = self.shelf();
        if let Some(first) = reading.resources.first().filter(|_| view.revision < shelf.since) {
            return Err(Outdated { path: first.path.clone() });
        }
        let mut found: Vec<(bool, &Note)> = Vec::new();
        for read in &reading.resources {
            for Entry { at, note, expires_at, .. } in shelf.notes.get(&read.path).into_iter().flatten() {
                let is_inside =
                    read.start_line <= at.starts_at && at.ends_at <= read.end_line && at.id != read.path;
                if (at.id == read.id || is_inside) && expires_at.as_ref().is_none_or(|time| *time > now()) {
                    found.push((at.id != read.id, note));
                }
            }
        }
        found.sort_by_key(|(is_inner, note)| (!note.superseded_by.is_empty(), *is_inner));
        let mut seen = rustc_hash::FxHashSet::default();
        found.retain(|(_, note)| seen.insert(&note.memory_id));
        reading.more_notes = found.len().saturating_sub(MAX_NOTES);
        reading.notes = found.into_iter().take(MAX_NOTES).map(|(_, note)| note.clone()).collect();
        Ok(())
    }

    /// Each anchor in this repository's code as a note, with whether it is lost. Expired ones are left out.
    pub(crate) fn all(&self) -> Vec<(i64, Note, bool)> {
        let (book, now) = (&mut lock(&self.state).book, now());
        let live = book.entries().filter(|it| it.expires_at.as_ref().is_none_or(|time| *time > now));
        live.map(|it| (it.key.0, Note { resource: it.at.id.clone(), ..it.note.clone() }, it.is_lost))
            .collect()
    }

    /// Returns once the store knows of every move, or has failed to hear of it.
    pub fn flush(&self) {
        let _saving = lock(&self.saving);
        let mut state = lock(&self.state);
        let (unsaved, home) = (mem::take(&mut state.book.unsaved), state.home.clone());
        drop(state);
        let Some(home) = home.filter(|home| !unsaved.is_empty() && home.database().exists()) else { return };
        if let Err(error) = self.connections.with(&home, |db| rows::save(db, &unsaved, &self.checkout)) {
            tracing::warn!(%error, "the moves of anchored declarations cannot be saved");
            let book = &mut lock(&self.state).book;
            unsaved.into_iter().for_each(|(key, sighting)| _ = book.unsaved.entry(key).or_insert(sighting));
        }
    }

    fn shelf(&self) -> RwLockReadGuard<'_, Shelf> {
        self.shelf.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn has_heard(&self, named: &Option<PathBuf>) -> bool {
        self.shelf().heard.as_ref().is_some_and(|heard| {
            heard.named == *named && heard.bell.as_ref().is_none_or(|(bell, rings)| bell.rings() == *rings)
        })
    }

    /// Nothing if the book already agrees with the store. Creates no store.
    fn load(&self, state: &mut State, named: Option<PathBuf>) -> Option<Heard> {
        if self.has_heard(&named) {
            return None;
        }
        let home = Home::find(named.as_deref()).ok();
        let bell = home.as_ref().map(|home| (home.bell(), home.bell().rings()));
        let home = home.filter(|home| home.database().exists());
        if state.home != home {
            state.book.retain(|_| false);
            state.book.unsaved.clear();
        }
        state.home = home;
        if let Some(Err(error)) = state.home.as_ref().map(|home| self.read_store(home, &mut state.book)) {
            tracing::warn!(%error, "memories cannot be loaded");
        }
        Some(Heard { named, bell })
    }

    fn read_store(&self, home: &Home, book: &mut Book) -> Result<()> {
        let name = project::of_folder(&self.root);
        let alias = project::aliased(&name, &home.settings().unwrap_or_default());
        self.connections.with(home, |db| rows::load(db, book, [&name, &alias], &self.checkout))
    }

    fn publish(self: &Arc<Self>, state: &mut State, heard: Option<Heard>) {
        let edited = mem::take(&mut state.book.edited).into_iter().map(|path| {
            let mut entries = state.book.placed.get(&path).cloned().unwrap_or_default();
            entries.sort_by_key(|it| -it.key.0);
            (path, entries)
        });
        let edited: Vec<_> = edited.collect();
        let mut shelf = self.shelf.write().unwrap_or_else(PoisonError::into_inner);
        for (path, entries) in edited {
            shelf.since = state.view.as_ref().map_or(0, |view| view.revision);
            if entries.is_empty() {
                shelf.notes.remove(&path)
            } else {
                shelf.notes.insert(path, entries)
            };
        }
        shelf.heard = heard.or(shelf.heard.take());
        drop(shelf);
        // The write may have to wait for another process's, and the index must not.
        if !state.book.unsaved.is_empty() && self.saving.try_lock().is_ok() {
            let notes = self.clone();
            let _ = thread::Builder::new().name("anchors".to_owned()).spawn(move || notes.flush());
        }
    }
}
