//! What agents and people have learned, for all of one user's projects, anchored to the code.
//!
//! Invariant: all text passes `clean` before it is stored, mirrored or embedded, and an answer to a
//! write comes only once that write is on disk. Held by `tests/e2e/memory/`.
//!
//! - `home`, `project`: where the store is, and which part of it a command is about.
//! - `store`: SQLite. `vault`: its mirror in Markdown. `clean`: what may enter either.
//! - `notes`: anchors, kept in step with the graph, and what a read shows of them.
//! - `recall`: search and context. `ingest`: git, GitHub Actions and Linear. `transfer`: export and import.
//! - `commands`: one command, from request to answer; `plugin` serves it. `text`: answers in words.

mod clean;
mod commands;
mod home;
mod ingest;
mod notes;
mod plugin;
mod project;
mod recall;
mod store;
mod text;
mod transfer;
mod vault;

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use aracne_embed::Holder;
use aracne_indexer::Indexer;

pub use crate::notes::Notes;
pub use crate::text::{Wording, exit_code, render};

/// One daemon's side of the store that all share.
pub struct Memories {
    pub notes: Arc<Notes>,
    connections: Arc<store::Pool>,
    vectors: Mutex<recall::VectorCache>,
    /// Held while commits are linked to declarations.
    linking: Arc<Mutex<()>>,
}

/// What a command runs among.
pub struct Site<'a> {
    /// The repository's root and index, if there is one.
    pub repository: Option<(&'a Path, &'a Indexer)>,
    pub models: &'a Holder,
    /// Whether the process lives on after the answer.
    pub has_background: bool,
    /// Hears a stage, how much of it is done and its total. Says whether anyone still listens.
    pub report: &'a dyn Fn(&str, u64, u64) -> bool,
    /// Takes lines of an export. Says the same.
    pub emit: &'a dyn Fn(Vec<u8>) -> bool,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request is at fault.
    #[error("{0}")]
    Invalid(String),
    /// A file, a program or a service is.
    #[error("{0}")]
    Failed(String),
    #[error("{0}")]
    Store(#[from] rusqlite::Error),
}

type Result<T> = std::result::Result<T, Error>;

impl Memories {
    /// Touches nothing until it is asked.
    pub fn new(root: &Path) -> Memories {
        let connections = Arc::new(store::Pool::default());
        let notes = Notes::new(root, connections.clone());
        Memories { notes, connections, vectors: Mutex::default(), linking: Arc::default() }
    }

    /// Also closes the store. The last process to do so leaves all of it in the one file.
    pub fn flush(&self) {
        self.notes.flush();
        self.connections.close();
    }
}

fn invalid<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::Invalid(message.into()))
}

fn failed(error: impl ToString) -> Error {
    Error::Failed(error.to_string())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
