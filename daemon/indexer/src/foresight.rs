//! What a structural edit knows of the files that it is about to write.
//!
//! All of it is keyed by content, so it holds whenever those bytes arrive, and never otherwise.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use aracne_model::{ContentHash, Dialect, Facts, Succession};
use rustc_hash::FxHashMap;

use crate::extraction::Key;
use crate::lock;

/// For so many edits, an undo still takes descriptions and memories back with it.
const EDITS_REMEMBERED: usize = 32;

#[derive(Default)]
pub(crate) struct Foresight {
    /// Of the latest edit alone, until the writer takes them.
    facts: Mutex<FxHashMap<Key, Arc<Facts>>>,
    successions: Mutex<VecDeque<Vec<Succession>>>,
}

impl Foresight {
    pub fn expect(&self, files: Vec<(ContentHash, &Dialect, Arc<Facts>)>, successions: Vec<Succession>) {
        let keyed = files.into_iter().map(|(content, dialect, facts)| (Key::new(content, dialect), facts));
        *lock(&self.facts) = keyed.collect();
        let mut remembered = lock(&self.successions);
        remembered.truncate(EDITS_REMEMBERED - 1);
        remembered.push_front(successions);
    }

    pub fn take_facts(&self, key: Key) -> Option<Arc<Facts>> {
        let facts = lock(&self.facts).remove(&key)?;
        Some(crate::memory::lasting(|| Arc::new(Facts::clone(&facts))))
    }

    /// The latest first.
    pub fn successions(&self) -> Vec<Succession> {
        lock(&self.successions).iter().flatten().cloned().collect()
    }
}
