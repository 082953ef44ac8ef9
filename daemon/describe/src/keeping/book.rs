//! Every record, and which declaration it is of in the latest revision.
//!
//! Invariant: a record is in exactly one of `placed`, `waiting` and `lost`, and only `clear` drops one
//! that has no successor.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use aracne_anchor::{Arrivals, Finder, Landing, Step};
use aracne_indexer::View;
use aracne_model::{ResourceKind, Subject, Written};
use aracne_query::subject_of;
use aracne_topology::{Delta, Resource};
use rustc_hash::FxHashMap;

use super::record::{Key, Record};

#[derive(Default)]
pub struct Book {
    /// By path.
    placed: FxHashMap<String, BTreeMap<Subject, (Key, Record)>>,
    /// To be placed by the next step.
    waiting: Vec<(Key, Record)>,
    /// Their declarations are gone, and may come back.
    lost: Vec<(Key, Record)>,
    arrivals: Arrivals,
    /// Paths whose part of `written` is out of date.
    edited: BTreeSet<String>,
    written: Written,
    /// What the store should hold and may not yet; `None` to delete.
    pub unsaved: BTreeMap<Key, Option<Record>>,
}

impl Book {
    pub fn get(&self, resource: Resource<'_>) -> Option<&Record> {
        let (path, subject) = subject_of(resource);
        Some(&self.placed.get(path)?.get(&subject)?.1)
    }

    pub fn lost(&self) -> impl Iterator<Item = &Record> {
        self.lost.iter().map(|(_, record)| record)
    }

    pub fn add(&mut self, key: Key, record: Record) {
        self.unsaved.insert(key, Some(record.clone()));
        self.waiting.push((key, record));
    }

    /// Gives how many were deleted.
    pub fn clear(&mut self, is_meant: impl Fn(&Record) -> bool) -> usize {
        let keys = self.remove(|_, record| is_meant(record));
        self.unsaved.extend(keys.iter().map(|&key| (key, None)));
        keys.len()
    }

    /// For a store that was begun anew: what is still in memory need not be lost with the old one.
    pub fn save_again(&mut self) {
        let all = self.placed.values().flat_map(BTreeMap::values).chain(&self.waiting).chain(&self.lost);
        self.unsaved.extend(all.map(|(key, record)| (*key, Some(record.clone()))));
    }

    /// Makes the book agree with the store, which another process has written to.
    pub fn load(&mut self, mut stored: BTreeMap<Key, Record>) {
        let unsaved: BTreeSet<Key> = self.unsaved.keys().copied().collect();
        stored.retain(|key, _| !unsaved.contains(key));
        self.remove(|key, ours| {
            let is_same = stored.get(&key).is_some_and(|theirs| theirs.versions == ours.versions);
            if is_same {
                stored.remove(&key);
            }
            !is_same && !unsaved.contains(&key)
        });
        self.waiting.extend(stored);
    }

    /// Brings the book to the revision `new`, and gives what its answers see.
    pub fn follow(&mut self, old: &View, new: &View, delta: &Delta) -> Written {
        if !(self.placed.is_empty() && self.waiting.is_empty() && self.lost.is_empty()) {
            self.settle(&Step::new(&old.graph, &new.graph, delta), new);
        }
        for path in mem::take(&mut self.edited) {
            let entries = self.placed.get(&path).into_iter().flatten();
            self.written
                .set(&path, entries.map(|(subject, (_, it))| (subject.clone(), it.description())).collect());
        }
        self.written.clone()
    }

    fn settle<'g>(&mut self, step: &Step<'_, 'g>, new: &'g View) {
        let mut unsettled = mem::take(&mut self.waiting);
        for (key, record) in
            unsettled.extract_if(.., |(_, it)| is_outside(it.anchor.kind)).collect::<Vec<_>>()
        {
            self.place("", Subject::Outside(record.anchor.id.as_str().into()), key, record);
        }
        for (path, entries) in step.paths().filter_map(|path| self.placed.remove_entry(path)) {
            self.edited.insert(path);
            unsettled.extend(entries.into_values());
        }
        let is_free = |resource| {
            let (path, subject) = subject_of(resource);
            self.placed.get(path).is_none_or(|entries| !entries.contains_key(&subject))
        };
        let [sought, lost] = [&unsettled, &self.lost].map(|all| all.iter().map(|(_, it)| &it.anchor));
        let mut finder = Finder::new(&new.graph, new);
        let landings = step.follow(&mut finder, &mut self.arrivals, sought, lost, is_free);
        if landings.len() > unsettled.len() {
            unsettled.append(&mut self.lost);
        }
        for ((key, record), landing) in unsettled.into_iter().zip(landings) {
            match landing {
                None => self.lost.push((key, record)),
                // Its file has changed again, so another step follows.
                Some(landing) if landing.anchor.print.is_empty() => self.waiting.push((key, record)),
                Some(Landing { resource, anchor, .. }) => {
                    let mut moved = Record { anchor, versions: record.versions.clone() };
                    moved.settle();
                    if moved.differs_from(&record) {
                        self.unsaved.insert(key, Some(moved.clone()));
                    }
                    let (path, subject) = subject_of(resource);
                    self.place(path, subject, key, moved);
                }
            }
        }
    }

    /// Two records of one declaration become one, under the later key.
    fn place(&mut self, path: &str, subject: Subject, key: Key, record: Record) {
        self.edited.insert(path.to_owned());
        let entries = self.placed.entry(path.to_owned()).or_default();
        let mut later = (key, record);
        if let Some(mut earlier) = entries.remove(&subject) {
            if earlier.0 > later.0 {
                mem::swap(&mut earlier, &mut later);
            }
            later.1.absorb(earlier.1);
            self.unsaved.extend([(earlier.0, None), (later.0, Some(later.1.clone()))]);
        }
        entries.insert(subject, later);
    }

    fn remove(&mut self, mut goes: impl FnMut(Key, &Record) -> bool) -> Vec<Key> {
        let mut keys = Vec::new();
        let mut stays = |(key, record): &(Key, Record)| {
            let is_going = goes(*key, record);
            keys.extend(is_going.then_some(*key));
            !is_going
        };
        self.waiting.retain(&mut stays);
        self.lost.retain(&mut stays);
        self.placed.retain(|path, entries| {
            let count = entries.len();
            entries.retain(|_, entry| stays(entry));
            self.edited.extend((entries.len() < count).then(|| path.clone()));
            !entries.is_empty()
        });
        keys
    }
}

/// Such a resource has no file, and is known by its ID alone.
fn is_outside(kind: ResourceKind) -> bool {
    matches!(kind, ResourceKind::Package | ResourceKind::Dependency)
}
