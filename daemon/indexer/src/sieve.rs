//! A filter for each listed file, so that a search reads only those that may match.
//!
//! Invariant: a filter is dropped within the sync that hears of its file's change, and so before any
//! barrier returns. A file with none is searched. They are made behind the first search that wants them.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Condvar, Mutex, PoisonError, RwLock, RwLockWriteGuard};

use aracne_model::{ContentHash, Grams};
use aracne_watch::{Entry, Evidence, Listing, Stamp};
use rustc_hash::FxHashMap;

use crate::{View, lock};

/// A larger file is always searched.
const MAX_SIFTED_BYTES: u64 = 16 << 20;

#[derive(Default)]
pub(crate) struct Sieve {
    /// `None` while it is being made: a change then removes the entry, and the result is thrown away.
    filters: RwLock<FxHashMap<Arc<str>, Option<Filter>>>,
    wanted: Mutex<Vec<Arc<str>>>,
    noted: Condvar,
    stopped: AtomicBool,
}

struct Filter {
    grams: Grams,
    stamp: Option<Stamp>,
}

impl Sieve {
    pub fn sift<'p>(
        &self,
        paths: impl Iterator<Item = &'p Arc<str>>,
        admits: &dyn Fn(&Grams) -> bool,
    ) -> Vec<Arc<str>> {
        let (mut admitted, mut lacking) = (Vec::new(), Vec::new());
        let filters = self.filters.read().unwrap_or_else(PoisonError::into_inner);
        for path in paths {
            match filters.get(path) {
                Some(Some(filter)) if !admits(&filter.grams) => continue,
                None => lacking.push(path.clone()),
                Some(_) => {}
            }
            admitted.push(path.clone());
        }
        drop(filters);
        if !lacking.is_empty() {
            *lock(&self.wanted) = lacking;
            self.noted.notify_all();
        }
        admitted
    }

    /// To be called after the view with this listing is published.
    pub fn forget(&self, suspects: &BTreeMap<Arc<str>, Evidence>, listing: &Listing) {
        let mut filters = self.filters();
        for (path, &evidence) in suspects {
            let stamp = filters.get(path).and_then(|filter| filter.as_ref()?.stamp);
            if evidence != Evidence::Walked
                || stamp.is_none_or(|it| listing.get(path) != Some(Entry::File(it)))
            {
                filters.remove(path);
            }
        }
    }

    pub fn forget_all(&self) {
        self.filters().clear();
    }

    /// Makes the filters that are wanted, until stopped.
    pub fn run(&self, published: impl Fn() -> Arc<View>) {
        while let Some(path) = self.next_wanted() {
            if self.filters().entry(path.clone()).or_default().is_some() {
                continue;
            }
            let made = filter(&published(), &path);
            let mut filters = self.filters();
            match (filters.get_mut(&path), made) {
                (Some(place), Some(made)) => *place = Some(made),
                _ => drop(filters.remove(&path)),
            }
        }
    }

    pub fn stop(&self) {
        let _wanted = lock(&self.wanted);
        self.stopped.store(true, SeqCst);
        self.noted.notify_all();
    }

    fn next_wanted(&self) -> Option<Arc<str>> {
        let is_idle = |wanted: &mut Vec<_>| wanted.is_empty() && !self.stopped.load(SeqCst);
        if lock(&self.wanted).is_empty() {
            crate::memory::release();
        }
        let mut wanted =
            self.noted.wait_while(lock(&self.wanted), is_idle).unwrap_or_else(PoisonError::into_inner);
        wanted.pop().filter(|_| !self.stopped.load(SeqCst))
    }

    fn filters(&self) -> RwLockWriteGuard<'_, FxHashMap<Arc<str>, Option<Filter>>> {
        self.filters.write().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Covers what a search looks at: the bytes, and each declaration's name and doc comment as one line.
fn filter(view: &View, path: &str) -> Option<Filter> {
    let Some(Entry::File(listed)) = view.listing.get(path) else { return None };
    if listed.size > MAX_SIFTED_BYTES {
        return Some(Filter { grams: Grams::default(), stamp: Some(listed) });
    }
    let read = aracne_watch::read(&view.root.join(path), MAX_SIFTED_BYTES).ok()?;
    let mut texts = vec![&read.bytes[..]];
    if let Some(file) = view.graph.file_at(path).filter(|file| !file.dialect.is_manifest) {
        if ContentHash::of(&read.bytes) != file.content {
            return None;
        }
        let facts = &file.facts;
        let words =
            facts.nodes().flat_map(|id| [facts.symbol_text(id), facts.text(facts.detail(id).description)]);
        texts.extend(words.map(str::as_bytes));
    }
    // A search decodes UTF-16 first.
    let is_utf16 = matches!(read.bytes[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
    Some(Filter { grams: if is_utf16 { Grams::default() } else { Grams::of(&texts) }, stamp: read.stamp })
}
