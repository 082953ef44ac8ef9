//! Descriptions that a model or a person wrote.
//!
//! Invariants: what was paid for is on disk before its batch counts as done. A description is one
//! plain line. It follows its declaration, and is stale whenever that has other code than it was
//! written for. Held by `tests/e2e/descriptions/`.
//!
//! - `keeping`: the records, in memory, in `state.redb` and in `descriptions.jsonl`.
//! - `asking`: providers, prompts, the sweep and lazy fill.

mod asking;
mod keeping;
mod line;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use asking::{Describer, Fill, Filler, IS_DESCRIBER, Outcome, Sweep, SweepOptions, batch_size, grant};
pub use keeping::{Descriptions, Imported, SIDECAR};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request, a file or the configuration is at fault.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Unwritable(String),
    #[error("{} changed while it was being read", .0.path)]
    Outdated(aracne_model::Outdated),
    #[error(transparent)]
    Index(#[from] aracne_indexer::Error),
}

impl From<aracne_store::StateError> for Error {
    fn from(error: aracne_store::StateError) -> Error {
        Error::Unwritable(error.to_string())
    }
}

/// The view as seen from its root.
fn query(view: &aracne_indexer::View) -> aracne_query::Query<'_> {
    let aracne_indexer::View { graph, config, written, .. } = view;
    let root = view.root();
    aracne_query::Query { graph, sources: view, config, written, root, working_folder: root }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
