//! Changes files all at once or not at all, and can take that back.
//!
//! Invariant: before any file is touched, its bytes are in the journal. Whatever was cut short is put
//! right before the next change, and at the next start. Held by `tests/e2e/edit_safety.rs`.
//!
//! - `transaction`: a set of whole-file replacements, which any kind of edit is turned into.
//! - `replace`: string edits, one such kind.
//! - `journal`: what `state.redb` keeps of each change.
//! - `disk`: putting contents in place.
//! - `confine`: which paths may be written.

mod confine;
mod disk;
mod journal;
mod replace;
mod transaction;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use aracne_store::{StateError, StateStore};

use confine::Bounds;
use disk::Swap;
use journal::{Entry, Journal, Stage};
pub use replace::Replacement;
pub use transaction::Transaction;

/// Unless it says otherwise, every file is as it was.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request is at fault.
    #[error("{0}")]
    Refused(String),
    #[error("{path}: {cause}")]
    Io { path: String, cause: io::Error },
    #[error("the undo journal is not available: {0}")]
    Journal(#[from] StateError),
    #[error(
        "the change failed ({0}), and its files cannot be put back yet; it will be taken back at the next edit or start"
    )]
    CutShort(Box<Error>),
}

impl Error {
    fn at(path: &str) -> impl FnOnce(io::Error) -> Error {
        move |cause| Error::Io { path: path.to_owned(), cause }
    }
}

/// One change in the journal.
#[derive(Clone, Debug, Default)]
pub struct Change {
    /// Counts up. 0 for a change that altered no byte, which is not journalled.
    pub number: u64,
    /// What made it: `edit`, `write`, `refactor`.
    pub command: String,
    /// Seconds since 1970.
    pub time: u64,
    /// Root-relative with links resolved, sorted.
    pub paths: Vec<String>,
}

/// Edits one repository. Threads and processes take turns.
pub struct Editor {
    bounds: Bounds,
    journal: Journal,
}

impl Editor {
    /// `root` is canonical, and `state` is the folder of `store`.
    pub fn new(root: PathBuf, state: &Path, store: Arc<StateStore>) -> Self {
        let state = dunce::canonicalize(state).unwrap_or_else(|_| state.to_owned());
        Self { bounds: Bounds { root, state }, journal: Journal::new(store) }
    }

    /// The root-relative path that `path` leads to, links followed; or why it may not be written.
    pub fn confine(&self, path: &Path) -> Result<String, String> {
        self.bounds.resolve(path)
    }

    /// Puts right a change that a kill cut short. Creates nothing if there is none.
    pub fn recover(&self) -> Result<(), Error> {
        if self.journal.entries()?.iter().any(Entry::is_unfinished) {
            self.take_turn()?;
        }
        Ok(())
    }

    /// The change that a request with this token has already made.
    pub fn made_for(&self, token: &str) -> Result<Option<Change>, Error> {
        let entries = if token.is_empty() { Vec::new() } else { self.journal.entries()? };
        Ok(entries.iter().find(|it| it.token == token && it.stage == Stage::Applied).map(Entry::change))
    }

    /// Lets `plan` read and replace files, and then writes all of them. A `token` that was seen before
    /// changes nothing again, so a client that lost its answer can simply repeat the request.
    pub fn change(
        &self,
        command: &str,
        token: &str,
        plan: impl FnOnce(&mut Transaction) -> Result<(), Error>,
    ) -> Result<Change, Error> {
        let (_turn, entries) = self.take_turn()?;
        if let Some(done) = entries.iter().find(|entry| !token.is_empty() && entry.token == token) {
            return Ok(done.change());
        }
        let mut transaction = Transaction::new(&self.bounds);
        plan(&mut transaction)?;
        let swaps = transaction.into_swaps();
        if swaps.iter().all(|swap| swap.from == swap.to) {
            let paths = swaps.into_iter().map(|swap| swap.path).collect();
            return Ok(Change { command: command.to_owned(), paths, ..Change::default() });
        }
        let number = entries.last().map_or(1, |last| last.number + 1);
        let mut entry =
            Entry::new(number, command, token, &swaps, disk::missing_folders(self.root(), &swaps));
        self.journal.begin(&entry, &swaps)?;
        entry.stage = Stage::Applied;
        let applied = disk::apply(self.root(), &swaps).and_then(|()| self.journal.finish(&entry));
        let Err(error) = applied else { return Ok(entry.change()) };
        entry.stage = Stage::Applying;
        if let Err(error) = self.settle(&mut entry) {
            tracing::error!(%error, "a failed change is left for the next one to put right");
        }
        let is_as_it_was = |swap: &Swap| !disk::read(self.root(), &swap.path).is_ok_and(|now| now == swap.to);
        let is_restored = swaps.iter().filter(|swap| swap.from != swap.to).all(is_as_it_was);
        Err(if is_restored { error } else { Error::CutShort(error.into()) })
    }

    /// Takes back the latest change that stands, unless one of its files has changed since.
    pub fn undo(&self, token: &str) -> Result<Change, Error> {
        self.take_back(token, None)
    }

    /// The same for one change, though others may have followed it.
    pub fn retract(&self, number: u64) -> Result<Change, Error> {
        self.take_back("", Some(number))
    }

    fn take_back(&self, token: &str, number: Option<u64>) -> Result<Change, Error> {
        let (_turn, mut entries) = self.take_turn()?;
        if let Some(done) = entries.iter().find(|entry| !token.is_empty() && entry.undo_token == token) {
            return Ok(done.change());
        }
        entries.retain(|entry| entry.stage == Stage::Applied && number.is_none_or(|it| it == entry.number));
        let mut entry = entries.pop().ok_or_else(|| Error::Refused("nothing to undo".to_owned()))?;
        let (swaps, changed) = self.way_back(&entry)?;
        if !changed.is_empty() {
            let (paths, command) = (changed.join(", "), &entry.command);
            return Err(Error::Refused(format!("cannot undo: {paths} changed after that {command}")));
        }
        self.journal.save(&Entry { stage: Stage::Undoing, undo_token: token.to_owned(), ..entry.clone() })?;
        if let Err(error) = disk::apply(self.root(), &swaps) {
            self.journal.save(&entry)?;
            return Err(error);
        }
        (entry.stage, entry.undo_token) = (Stage::Undoing, token.to_owned());
        if let Err(error) = self.close(&mut entry) {
            tracing::warn!(%error, "an undo is done, and left for the next change to record");
        }
        Ok(entry.change())
    }

    /// What [`Editor::undo`] can take back, latest first.
    pub fn changes(&self) -> Result<Vec<Change>, Error> {
        let entries = self.journal.entries()?;
        Ok(entries.iter().rev().filter(|entry| entry.stage == Stage::Applied).map(Entry::change).collect())
    }

    fn root(&self) -> &Path {
        &self.bounds.root
    }

    /// Waits for other editors. The journal that comes with the lock holds nothing unfinished.
    fn take_turn(&self) -> Result<(File, Vec<Entry>), Error> {
        let path = self.bounds.state.join("edit.lock");
        let lock = disk::lock(&path).map_err(Error::at(&path.display().to_string()))?;
        let mut entries = self.journal.entries()?;
        for entry in entries.iter_mut().filter(|entry| entry.is_unfinished()) {
            tracing::warn!("change {} was cut short; restoring its files", entry.number);
            self.settle(entry)?;
        }
        Ok((lock, entries))
    }

    /// Both a change and its undo, when cut short, end with the files as they were before the change.
    /// A file that someone has written since is theirs, and stays.
    fn settle(&self, entry: &mut Entry) -> Result<(), Error> {
        for file in entry.files.iter().filter(|file| self.bounds.holds(&file.path)) {
            disk::discard_staged(self.root(), &file.path);
        }
        disk::apply(self.root(), &self.way_back(entry)?.0)?;
        self.close(entry)
    }

    fn close(&self, entry: &mut Entry) -> Result<(), Error> {
        for folder in entry.folders.iter().rev().filter(|folder| self.bounds.holds(folder)) {
            // Fails, as it should, if anything else has been put there.
            let _ = std::fs::remove_dir(self.root().join(folder));
        }
        if entry.stage == Stage::Applying {
            // It never happened, so a repeat of its request must go ahead.
            entry.token.clear();
        }
        entry.stage = Stage::Undone;
        self.journal.finish(entry)
    }

    /// The swaps that restore an entry's files, and the paths that hold neither its bytes nor the earlier ones.
    fn way_back(&self, entry: &Entry) -> Result<(Vec<Swap>, Vec<String>), Error> {
        let (mut swaps, mut changed) = (Vec::new(), Vec::new());
        for (file, before) in entry.files.iter().zip(self.journal.earlier_contents(entry)?) {
            // The journal may have come with a cloned repository, and a folder may have become a link.
            let now =
                self.bounds.holds(&file.path).then(|| disk::read(self.root(), &file.path).ok()).flatten();
            match now {
                Some(now) if journal::digest(&now) == journal::digest(&before) => {}
                Some(now) if journal::digest(&now) == file.after => {
                    swaps.push(Swap { path: file.path.clone(), from: now, to: before });
                }
                _ => changed.push(file.path.clone()),
            }
        }
        Ok((swaps, changed))
    }
}
