//! The descriptions that a model or a person wrote, as answers see them.
//!
//! Invariant: a value belongs to one revision of the graph, whose symbol numbers it uses.

use std::sync::{Arc, Mutex, PoisonError};

use imbl::OrdMap;
use imbl::ordmap::DiffItem;

use crate::SymbolId;

/// What a description is of, within its file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    Symbol(SymbolId),
    /// The ID of a package or a dependency, whose path is empty.
    Outside(Arc<str>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    pub text: Arc<str>,
    /// The code has changed since.
    pub is_stale: bool,
    /// It was written to take the place of a doc comment.
    pub replaces_comment: bool,
}

type Gaps = Mutex<Vec<(Arc<str>, Subject)>>;

/// A clone costs a counter or two.
#[derive(Clone, Default)]
pub struct Written {
    /// Each sorted by subject.
    files: OrdMap<Arc<str>, Arc<[(Subject, Description)]>>,
    /// What an answer named, or would have, that lacks a description. Kept only when asked for.
    gaps: Option<Arc<Gaps>>,
}

impl Written {
    pub fn get(&self, path: &str, subject: &Subject) -> Option<&Description> {
        let entries = self.files.get(path)?;
        Some(&entries[entries.binary_search_by(|(other, _)| other.cmp(subject)).ok()?].1)
    }

    /// The files that have any, sorted.
    pub fn paths(&self) -> impl Iterator<Item = &Arc<str>> {
        self.files.keys()
    }

    /// Replaces all of one file's.
    pub fn set(&mut self, path: &str, mut entries: Vec<(Subject, Description)>) {
        entries.sort_by(|one, other| one.0.cmp(&other.0));
        if entries.is_empty() {
            self.files.remove(path);
        } else if self.files.get(path).is_none_or(|old| **old != *entries) {
            self.files.insert(path.into(), entries.into());
        }
    }

    /// The files whose descriptions differ. Its cost follows their number.
    pub fn changed_paths(&self, later: &Written) -> Vec<Arc<str>> {
        let paths = self.files.diff(&later.files).map(|difference| match difference {
            DiffItem::Add(path, _) | DiffItem::Remove(path, _) | DiffItem::Update { new: (path, _), .. } => {
                path.clone()
            }
        });
        paths.collect()
    }

    /// From now on, keeps what [`Written::note_gap`] is told.
    pub fn watch_gaps(&mut self) {
        self.gaps = Some(Arc::default());
    }

    pub fn watches_gaps(&self) -> bool {
        self.gaps.is_some()
    }

    pub fn note_gap(&self, path: &str, subject: Subject) {
        if let Some(gaps) = &self.gaps {
            gaps.lock().unwrap_or_else(PoisonError::into_inner).push((path.into(), subject));
        }
    }

    /// In the order noted, with repeats.
    pub fn take_gaps(&self) -> Vec<(Arc<str>, Subject)> {
        let take =
            |gaps: &Arc<Gaps>| std::mem::take(&mut *gaps.lock().unwrap_or_else(PoisonError::into_inner));
        self.gaps.as_ref().map(take).unwrap_or_default()
    }
}
