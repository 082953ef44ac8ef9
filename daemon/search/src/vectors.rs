//! One embedder's vectors, by the text that they were made from.
//!
//! Invariant: a vector is found only by the hash of its text, so a changed declaration can lack a
//! vector but never has an old one.

use std::path::Path;
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard};

use aracne_embed::{Error, Vector};
use aracne_store::VectorStore;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use crate::lock;

pub type Key = u64;

pub fn key(text: &str) -> Key {
    xxh3_64(text.as_bytes())
}

pub struct Vectors {
    pub identity: String,
    store: VectorStore,
    known: RwLock<FxHashMap<Key, Vector>>,
    unsaved: Mutex<Vec<Key>>,
    /// The keys of the running save, and of those that failed.
    saving: Mutex<Vec<Key>>,
}

impl Vectors {
    /// Starts empty if the cache in `folder` is missing, damaged or another embedder's.
    pub fn load(folder: &Path, identity: &str) -> Self {
        let store = VectorStore::new(folder, identity);
        let known = store.load(Vector::from_bytes).into_iter().collect();
        let (unsaved, saving) = Default::default();
        Self { identity: identity.to_owned(), store, known: RwLock::new(known), unsaved, saving }
    }

    pub fn known(&self) -> RwLockReadGuard<'_, FxHashMap<Key, Vector>> {
        self.known.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Refuses a vector that cannot be compared with the others.
    pub fn admit(&self, vector: &Vector) -> Result<(), Error> {
        match self.known().values().next() {
            Some(old) if old.dimensions() != vector.dimensions() => Err(Error::Failed(
                "the model's vectors have changed in size: run `arac daemon stop`, delete \
                 .aracne/vectors.redb, and run `arac search --prepare`"
                    .to_owned(),
            )),
            _ => Ok(()),
        }
    }

    pub fn insert(&self, texts: &[String], vectors: Vec<Vector>) -> Result<(), Error> {
        let Some(first) = vectors.first() else { return Ok(()) };
        self.admit(first)?;
        let keys = || texts.iter().map(|text| key(text));
        self.known.write().unwrap_or_else(PoisonError::into_inner).extend(keys().zip(vectors));
        lock(&self.unsaved).extend(keys());
        Ok(())
    }

    /// Waits for a save that has begun.
    pub fn save(&self) {
        let mut unsaved = lock(&self.saving);
        unsaved.append(&mut lock(&self.unsaved));
        if self.commit(&unsaved) {
            unsaved.clear();
        }
    }

    /// Drops what is not in use once that is most of the cache. Until then another branch's vectors stay.
    pub fn prune(&self, in_use: &FxHashSet<Key>) {
        let mut known = self.known.write().unwrap_or_else(PoisonError::into_inner);
        if known.len() > 2 * in_use.len() + 1000 {
            let dropped: Vec<_> =
                known.extract_if(|key, _| !in_use.contains(key)).map(|(key, _)| key).collect();
            drop(known);
            self.commit(&dropped);
        }
    }

    /// Makes the store agree with memory on these keys, and says whether it could.
    fn commit(&self, keys: &[Key]) -> bool {
        let record = |&key| (key, self.known().get(&key).map(|vector| vector.as_bytes().to_vec()));
        let records: Vec<_> = keys.iter().map(record).collect();
        records.is_empty()
            || self
                .store
                .commit(&records)
                .inspect_err(|error| tracing::warn!(%error, "cannot save vectors"))
                .is_ok()
    }

    pub fn memory(&self) -> usize {
        let known = self.known();
        let each = known.values().next().map_or(0, |vector| vector.as_bytes().len());
        known.len() * each + known.capacity() * size_of::<(Key, Vector)>()
    }
}
