//! This repository's anchors, and which declaration each is on in the latest revision.
//!
//! Invariant: an entry is in exactly one of `placed`, `waiting` and `lost`.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use aracne_anchor::{Anchor, Arrivals, Finder, Landing, Step};
use aracne_indexer::View;
use aracne_query::Note;
use aracne_topology::{Delta, Graph};
use rustc_hash::FxHashMap;

use crate::store::memories::Sighting;

/// A row of `anchors`: its `no`, and the text of `saved`, which tells it from one of a replaced store.
pub type Key = (i64, String);

#[derive(Clone)]
pub struct Entry {
    pub key: Key,
    pub saved: Anchor,
    /// Where it was last seen.
    pub at: Anchor,
    /// What the store says of this checkout.
    pub is_lost: bool,
    /// Until it is first placed: where other checkouts have seen it, the latest first.
    pub elsewhere: Vec<Anchor>,
    pub note: Note,
    pub expires_at: Option<String>,
}

#[derive(Default)]
pub struct Book {
    /// By path.
    pub placed: FxHashMap<String, Vec<Entry>>,
    /// To be placed by the next step.
    pub waiting: Vec<Entry>,
    /// Their declarations are gone, and may come back.
    pub lost: Vec<Entry>,
    /// Paths whose notes have changed.
    pub edited: BTreeSet<String>,
    /// What the store should know and may not yet: where each is, and whether it is lost.
    pub unsaved: BTreeMap<Key, (Anchor, bool)>,
    arrivals: Arrivals,
}

impl Entry {
    pub fn new(key: Key, saved: Anchor, sightings: Vec<Sighting>, checkout: &str, note: Note) -> Entry {
        let (at, is_lost, elsewhere) = match sightings.iter().find(|it| it.checkout == checkout) {
            Some(own) => (own.anchor.clone(), own.is_lost, Vec::new()),
            None => {
                let seen: Vec<_> = sightings.into_iter().map(|it| it.anchor).chain([saved.clone()]).collect();
                (seen[0].clone(), false, seen)
            }
        };
        Entry { key, saved, at, is_lost, elsewhere, note, expires_at: None }
    }
}

impl Book {
    pub fn entries(&mut self) -> impl Iterator<Item = &mut Entry> {
        self.placed.values_mut().flatten().chain(&mut self.waiting).chain(&mut self.lost)
    }

    pub fn retain(&mut self, mut stays: impl FnMut(&mut Entry) -> bool) {
        self.waiting.retain_mut(&mut stays);
        self.lost.retain_mut(&mut stays);
        self.edited.extend(self.placed.keys().cloned());
        self.placed.retain(|_, entries| {
            entries.retain_mut(&mut stays);
            !entries.is_empty()
        });
    }

    /// Brings the book to the revision `new`.
    pub fn follow(&mut self, old: &View, new: &View, delta: &Delta) {
        if self.placed.is_empty() && self.waiting.is_empty() && self.lost.is_empty() {
            return;
        }
        let step = Step::new(&old.graph, &new.graph, delta);
        let mut unsettled = mem::take(&mut self.waiting);
        for entry in &mut unsettled {
            let is_here = |it: &Anchor| [old, new].iter().any(|view| view.graph.by_id(&it.id).is_some());
            if let Some(anchor) = mem::take(&mut entry.elsewhere).into_iter().find(is_here) {
                entry.at = anchor;
            }
        }
        for (path, entries) in step.paths().filter_map(|path| self.placed.remove_entry(path)) {
            self.edited.insert(path);
            unsettled.extend(entries);
        }
        let mut missing = self.settle(&step, new, unsettled);

        // Nothing here saw these go: they were anchored in another checkout, or the index is new.
        let unseen = missing.extract_if(.., |it| !it.is_lost && old.graph.by_id(&it.at.id).is_none());
        let unseen: Vec<_> = unseen.collect();
        if !unseen.is_empty() {
            let nothing = Graph::default();
            missing.extend(self.settle(&Step::new(&nothing, &new.graph, &Delta::default()), new, unseen));
        }
        for mut entry in missing {
            if !mem::replace(&mut entry.is_lost, true) {
                self.unsaved.insert(entry.key.clone(), (entry.at.clone(), true));
            }
            self.lost.push(entry);
        }
    }

    /// Places what it can of these and of the lost, and gives back the rest of these.
    fn settle<'g>(&mut self, step: &Step<'_, 'g>, new: &'g View, unsettled: Vec<Entry>) -> Vec<Entry> {
        let mut finder = Finder::new(&new.graph, new);
        let [sought, lost] = [&unsettled, &self.lost].map(|entries| one_each(entries));
        let landings = step.follow(
            &mut finder,
            &mut self.arrivals,
            sought.iter().copied(),
            lost.iter().copied(),
            |_| true,
        );
        let mut landed: FxHashMap<String, Anchor> = FxHashMap::default();
        for (anchor, landing) in sought.iter().chain(&lost).zip(landings) {
            landed.extend(landing.map(|Landing { anchor: now, .. }| (anchor.id.clone(), now)));
        }
        let found_again: Vec<_> = self.lost.extract_if(.., |it| landed.contains_key(&it.at.id)).collect();
        let mut missing = Vec::new();
        for entry in unsettled.into_iter().chain(found_again) {
            match landed.get(&entry.at.id) {
                None => missing.push(entry),
                // Its file has changed again, so another step follows.
                Some(now) if now.print.is_empty() => self.waiting.push(entry),
                Some(now) => self.place(entry, now.clone()),
            }
        }
        missing
    }

    fn place(&mut self, mut entry: Entry, now: Anchor) {
        // Line numbers alone are not worth a write.
        let is_same =
            (&now.id, &now.rel_path, &now.print) == (&entry.at.id, &entry.at.rel_path, &entry.at.print);
        if mem::take(&mut entry.is_lost) || !is_same {
            self.unsaved.insert(entry.key.clone(), (now.clone(), false));
        }
        // One that was imported as a bare ID is taken at its word.
        if entry.saved.print.is_empty() {
            entry.saved = now.clone();
        }
        entry.note.changed = !entry.saved.print.has_code_of(&now.print);
        entry.note.resource.clone_from(&now.id);
        self.edited.insert(now.rel_path.clone());
        self.placed.entry(now.rel_path.clone()).or_default().push(Entry { at: now, ..entry });
    }
}

/// The latest anchor of each declaration. The memories of one declaration move together.
fn one_each(entries: &[Entry]) -> Vec<&Anchor> {
    let mut sorted: Vec<&Entry> = entries.iter().collect();
    sorted.sort_by_key(|it| (&it.at.id, it.at.print.is_empty(), -it.key.0));
    sorted.dedup_by_key(|it| &it.at.id);
    sorted.into_iter().map(|it| &it.at).collect()
}
