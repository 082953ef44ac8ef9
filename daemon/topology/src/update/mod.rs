//! From changed files to the next revision.
//!
//! Invariant: incremental equals full. A file's placement and resolution are functions of its own facts
//! and of the answers to the look-ups that it recorded, misses included. Neither reads another file's
//! resolution. So it is enough to find the answers that changed, and redo the files that asked.

mod fingerprint;
pub(crate) mod offers;

use std::collections::BTreeMap;
use std::sync::Arc;

use aracne_model::{ContentHash, Dialect, Facts, Traits};
use offers::Offers;
use rayon::prelude::*;

use crate::graph::postings::{Edits, Postings, difference};
use crate::graph::{Answers, File, FileId, Graph, Key, Resolution, SymbolRef};
use crate::resolve;

#[derive(Clone, Debug)]
pub enum Change {
    Put { path: Arc<str>, dialect: &'static Dialect, content: ContentHash, facts: Arc<Facts> },
    Remove { path: Arc<str> },
}

/// How a revision differs from the one before. A removed file's ID is not reused in the same step.
#[derive(Clone, Debug, Default)]
pub struct Delta {
    /// Files that are new or have new bytes.
    pub changed: Vec<FileId>,
    /// These are in the earlier revision only.
    pub removed: Vec<FileId>,
    /// Files that were placed or resolved again, `changed` among them. Their stored form is out of date.
    pub resolved: Vec<FileId>,
}

impl Graph {
    /// The next revision; or a "what if", when nobody publishes it. Of several changes to a path the last
    /// counts. Much work is spread over the current rayon pool; a little is done on the calling thread.
    /// Either needs a stack of a few megabytes.
    pub fn apply(&self, changes: Vec<Change>) -> (Graph, Delta) {
        let mut update =
            Update { old: self, new: self.clone(), delta: Delta::default(), changed_keys: Vec::new() };
        update.swap_files(changes);
        update.index_presence();
        let moved = update.place();
        let reshaped = united([update.delta.changed.clone(), update.delta.removed.clone(), moved.clone()]);
        update.index_declarations(&reshaped);
        update.resolve(moved);
        (update.new, update.delta)
    }

    /// The next revision, with a compiler's answers for each of these files that still has their bytes.
    pub fn with_answers(&self, answers: Vec<(Arc<str>, Answers)>) -> (Graph, Delta) {
        let mut update =
            Update { old: self, new: self.clone(), delta: Delta::default(), changed_keys: Vec::new() };
        let mut ids = Vec::new();
        for (path, answers) in answers {
            let Some(file) = self.file_at(&path).filter(|file| file.content == answers.content) else {
                continue;
            };
            let resolution =
                Arc::new(Resolution { answers: Some(Arc::new(answers)), ..Resolution::default() });
            update.new.set_file(file.id, Some(File { resolution, ..File::clone(file) }));
            ids.push(file.id);
        }
        update.resolve(ids);
        (update.new, update.delta)
    }

    /// A graph from all the files of one earlier revision, with nothing resolved again.
    pub fn restore(files: Vec<File>) -> Graph {
        let mut graph = Graph::default();
        let offered = each(&files, |file| {
            let all = offers::by_presence(file).into_iter().chain(offers::by_declaration(file));
            all.map(|(key, symbol)| (key, symbol, true)).collect()
        });
        let asked = |file: &File, keys: &[Key]| keys.iter().map(|&key| (key, file.id, true)).collect();
        rayon::join(
            || graph.offers.edit(offered),
            || graph.readers.edit(files.iter().map(|file| asked(file, &file.resolution.keys))),
        );
        graph.placers.edit(files.iter().map(|file| asked(file, &file.placed.lookups)));
        for file in files {
            graph.set_file(file.id, Some(file));
        }
        graph.release_vacant_ids();
        graph
    }
}

struct Update<'g> {
    old: &'g Graph,
    new: Graph,
    delta: Delta,
    changed_keys: Vec<Key>,
}

impl Update<'_> {
    fn versions(&self, id: FileId) -> (Option<&File>, Option<&File>) {
        (self.old.file(id).map(|file| &**file), self.new.file(id).map(|file| &**file))
    }

    fn swap_files(&mut self, changes: Vec<Change>) {
        let by_path = changes.into_iter().map(|change| match change {
            Change::Put { path, dialect, content, facts } => (path, Some((dialect, content, facts))),
            Change::Remove { path } => (path, None),
        });
        for (path, put) in by_path.collect::<BTreeMap<_, _>>() {
            let old = self.old.file_at(&path);
            let Some((dialect, content, facts)) = put else {
                self.delta.removed.extend(old.map(|old| old.id));
                continue;
            };
            let file = match old {
                Some(old) if old.content == content && old.dialect == dialect => continue,
                Some(old) if old.dialect != dialect => {
                    self.delta.removed.push(old.id);
                    self.new_file(path, dialect, content, facts)
                }
                Some(old) => File { content, facts, ..File::clone(old) },
                None => self.new_file(path, dialect, content, facts),
            };
            self.delta.changed.push(file.id);
            self.new.set_file(file.id, Some(file));
        }
        for &id in &self.delta.removed {
            self.new.set_file(id, None);
            self.new.release_id(id);
        }
    }

    fn new_file(
        &mut self,
        path: Arc<str>,
        dialect: &'static Dialect,
        content: ContentHash,
        facts: Arc<Facts>,
    ) -> File {
        File {
            id: self.new.unused_id(),
            path,
            dialect,
            content,
            facts,
            placed: Arc::default(),
            resolution: Arc::default(),
        }
    }

    fn offer_edits(&self, ids: &[FileId], offers: fn(&File) -> Offers) -> Vec<Edits<SymbolRef>> {
        each(ids, |&id| {
            let (old, new) = self.versions(id);
            difference(&old.map(offers).unwrap_or_default(), &new.map(offers).unwrap_or_default(), |offer| {
                offer
            })
        })
    }

    /// Edits the index. Of the `existential` keys, a reader learns only whether anything is under them.
    fn offer(&mut self, edits: Vec<Edits<SymbolRef>>, mut existential: Vec<Key>) {
        existential.sort_unstable();
        let is_asked = |key: &Key| self.old.readers.has(*key) || self.old.placers.has(*key);
        let mut edited: Vec<Key> = edits.iter().flatten().map(|&(key, ..)| key).filter(is_asked).collect();
        self.new.offers.edit(edits);
        let has_flipped = |key: &Key| self.old.offers.has(*key) != self.new.offers.has(*key);
        edited.retain(|key| existential.binary_search(key).is_err() || has_flipped(key));
        self.changed_keys.extend(edited);
    }

    fn index_presence(&mut self) {
        let ids = [&self.delta.changed[..], &self.delta.removed].concat();
        let (mut folders, mut notes) = (Vec::new(), Vec::new());
        for &id in &ids {
            let (old, new) = self.versions(id);
            let [old_notes, new_notes] = [old, new].map(|file| {
                let mut notes: Vec<_> = file.iter().flat_map(|file| file.facts.all_notes()).collect();
                notes.sort_by_key(|&(key, _)| key);
                notes
            });
            let Some(file) = new.or(old) else { continue };
            folders.extend(offers::folders(file));
            for &(key, _) in old_notes.iter().chain(&new_notes) {
                if notes_under(&old_notes, key) != notes_under(&new_notes, key) {
                    notes.push(Key::notes(&file.path, aracne_model::Name::of(key)));
                }
            }
        }
        self.changed_keys.extend(notes);
        self.offer(self.offer_edits(&ids, offers::by_presence), folders);
    }

    fn asking(&self, postings: &Postings<FileId>) -> Vec<FileId> {
        let ids = self.changed_keys.iter().flat_map(|&key| postings.get(key));
        ids.filter(|&id| self.new.file(id).is_some()).collect()
    }

    /// Gives the files whose placement is new or different.
    fn place(&mut self) -> Vec<FileId> {
        let added = self.delta.changed.iter().copied().filter(|&id| self.old.file(id).is_none()).collect();
        let ids = united([added, self.asking(&self.old.placers)]);
        let files: Vec<_> = ids.iter().filter_map(|&id| self.new.file(id)).collect();
        let placed = each(&files, |file| File {
            placed: Arc::new(resolve::place(&self.new, file)),
            ..File::clone(file)
        });
        let mut moved = Vec::new();
        for file in placed {
            if self.old.file(file.id).is_none_or(|old| old.placement() != file.placement()) {
                moved.push(file.id);
            }
            self.new.set_file(file.id, Some(file));
        }
        let edits = self.key_edits(&ids, |file| &file.placed.lookups);
        self.new.placers.edit(edits);
        self.delta.resolved = ids;
        moved
    }

    fn key_edits(&self, ids: &[FileId], keys: fn(&File) -> &[Key]) -> Vec<Edits<FileId>> {
        each(&[ids, &self.delta.removed].concat(), |&id| {
            let (old, new) = self.versions(id);
            difference(old.map_or(&[], keys), new.map_or(&[], keys), |key| (key, id))
        })
    }

    fn index_declarations(&mut self, ids: &[FileId]) {
        let mut packages = Vec::new();
        let changed = each(ids, |&id| {
            let (old, new) = self.versions(id);
            let mut keys = old.map(|old| fingerprint::changed_keys(self.old, old, new)).unwrap_or_default();
            if old.map(File::placement) != new.map(File::placement) {
                keys.extend(new.or(old).map(|file| Key::placement(&file.path)));
            }
            keys
        });
        for &id in ids {
            let (old, new) = self.versions(id);
            let in_packages =
                [old, new].into_iter().flatten().filter(|file| file.profile().has(Traits::PACKAGES));
            packages.extend(in_packages.map(|file| Key::module(file.profile(), &file.placement().module)));
        }
        self.changed_keys.extend(changed.into_iter().flatten());
        self.offer(self.offer_edits(ids, offers::by_declaration), packages);
    }

    fn resolve(&mut self, moved: Vec<FileId>) {
        self.changed_keys.sort_unstable();
        self.changed_keys.dedup();
        let ids = united([self.delta.changed.clone(), moved, self.asking(&self.old.readers)]);
        let files: Vec<_> = ids.iter().filter_map(|&id| self.new.file(id)).collect();
        let resolved = each(&files, |file| File {
            // A copy is tight, as a shrunken list is not.
            resolution: Arc::new(resolve::resolve(&self.new, file).clone()),
            ..File::clone(file)
        });
        for file in resolved {
            self.new.set_file(file.id, Some(file));
        }
        let edits = self.key_edits(&ids, |file| &file.resolution.keys);
        self.new.readers.edit(edits);
        self.delta.resolved = united([std::mem::take(&mut self.delta.resolved), ids]);
    }
}

fn notes_under<'n>(sorted: &'n [(&'n str, &'n str)], key: &str) -> &'n [(&'n str, &'n str)] {
    &sorted[sorted.partition_point(|&(other, _)| other < key)
        ..sorted.partition_point(|&(other, _)| other <= key)]
}

fn united<const N: usize>(lists: [Vec<FileId>; N]) -> Vec<FileId> {
    let mut ids = lists.concat();
    ids.sort_unstable();
    ids.dedup();
    ids
}

/// Maps in parallel, unless waking other threads would take longer than the work.
fn each<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    if items.len() <= 2 {
        items.iter().map(work).collect()
    } else {
        items.par_iter().with_max_len(8).map(work).collect()
    }
}
