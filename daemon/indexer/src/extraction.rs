//! Facts by content, shared between files that have the same bytes.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use aracne_model::{ContentHash, Dialect, Facts, Name};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::source::Source;

/// A file's facts, or why it has none. A refusal is remembered too, so that it is not parsed again.
pub(crate) type Extraction = Result<Arc<Facts>, Arc<str>>;

/// Everything that an extraction depends on, apart from our own version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Key {
    pub content: ContentHash,
    dialect: Name,
}

impl Key {
    pub fn new(content: ContentHash, dialect: &Dialect) -> Self {
        Self { content, dialect: Name::of(dialect.name) }
    }
}

/// A panic costs this file only.
pub(crate) fn extract(dialect: &Dialect, bytes: &[u8]) -> Extraction {
    match crate::contain(|| aracne_languages::extract(dialect, bytes)) {
        // A copy is tight. The allocator does not shrink a block that stays more than half full.
        Ok(Ok(facts)) => Ok(crate::memory::lasting(|| Arc::new(facts.clone()))),
        Ok(Err(skip)) => Err(skip.0.into()),
        Err(panic) => Err(format!("the {} extractor failed: {panic}", dialect.label).into()),
    }
}

/// The extractions that some file uses, each with the number of those files.
#[derive(Default)]
pub(crate) struct Extractions(FxHashMap<Key, (Extraction, usize)>);

impl Extractions {
    pub fn of<'a>(sources: impl Iterator<Item = &'a Arc<Source>>) -> Self {
        let mut extractions = Self::default();
        for source in sources {
            extractions.acquire(source.key(), &source.extraction);
        }
        extractions
    }

    pub fn get(&self, key: Key) -> Option<&Extraction> {
        self.0.get(&key).map(|(extraction, _)| extraction)
    }

    /// Returns whether this is the key's first user.
    pub fn acquire(&mut self, key: Key, extraction: &Extraction) -> bool {
        let (_, users) = self.0.entry(key).or_insert_with(|| (extraction.clone(), 0));
        *users += 1;
        *users == 1
    }

    /// Returns whether this was the key's last user.
    pub fn release(&mut self, key: Key) -> bool {
        let Entry::Occupied(mut entry) = self.0.entry(key) else { return false };
        entry.get_mut().1 -= 1;
        let was_last = entry.get().1 == 0;
        if was_last {
            drop(entry.remove());
        }
        was_last
    }
}
