//! Every declaration's words, name and number of uses, as of one view.
//!
//! Invariant: after [`Index::sync`] it is what a new index of that view would be, and only the files
//! that differ were read.
//!
//! Held by `tests/e2e/search/freshness.rs`.

use std::collections::hash_map;
use std::sync::Arc;

use aracne_model::{Flags, Outdated, ResourceKind, SymbolId, Written};
use aracne_query::Query;
use aracne_topology::{Decl, File, FileId, Resolution, Role, SymbolRef};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::names::Spelling;
use crate::passage::passages;
use crate::vectors::{Key, Vectors, key};
use crate::words::{Analyzer, Document, WordIndex};

/// Files whose documents are held at once, before they go into the index.
const FILES_AT_ONCE: usize = 512;

/// One declaration.
pub struct Entry {
    pub symbol: SymbolRef,
    pub id: SymbolId,
    pub kind: ResourceKind,
    pub is_test: bool,
    pub is_exported: bool,
    pub name: Spelling,
    /// Nothing if it is not embedded.
    pub vector: Option<Key>,
}

#[derive(Default)]
pub struct Index {
    pub words: WordIndex,
    /// By slot in `words`.
    pub entries: Vec<Option<Entry>>,
    /// Each file as it was indexed, with its declarations' slots.
    files: FxHashMap<FileId, (Arc<File>, Vec<usize>)>,
    uses: FxHashMap<SymbolRef, i32>,
    written: Written,
}

impl Index {
    /// After an error, the next call does what is left.
    pub fn sync(&mut self, query: &Query) -> Result<(), Outdated> {
        let redescribed = self.written.changed_paths(query.written);
        let redescribed: FxHashSet<FileId> =
            redescribed.iter().filter_map(|path| Some(query.graph.file_at(path)?.id)).collect();
        self.written = query.written.clone();

        self.files.retain(|id, (old, slots)| {
            let new = query.graph.file(*id).filter(|_| !redescribed.contains(id));
            if new.is_some_and(|new| Arc::ptr_eq(old, new)) {
                return true;
            }
            count_uses(&mut self.uses, &old.resolution, -1);
            if let Some(new) = new.filter(|new| says_the_same(old, new)) {
                count_uses(&mut self.uses, &new.resolution, 1);
                *old = new.clone();
                return true;
            }
            for &slot in &*slots {
                self.words.remove(slot);
                self.entries[slot] = None;
            }
            false
        });

        let is_new = |file: &&Arc<File>| file.is_resource() && !self.files.contains_key(&file.id);
        let new: Vec<&Arc<File>> = query.graph.files().filter(is_new).collect();
        for files in new.chunks(FILES_AT_ONCE) {
            let analysed = files.par_iter().with_min_len(32);
            let analysed =
                analysed.map_init(Analyzer::default, |analyzer, file| analyse(query, file, analyzer));
            for (file, declarations) in files.iter().zip(analysed.collect::<Vec<_>>()) {
                self.add(file, declarations?);
            }
        }
        Ok(())
    }

    fn add(&mut self, file: &Arc<File>, declarations: Vec<(Entry, Document)>) {
        let mut slots = Vec::with_capacity(declarations.len());
        for (entry, document) in declarations {
            let slot = self.words.add(document);
            self.entries.resize_with(self.entries.len().max(slot + 1), || None);
            self.entries[slot] = Some(entry);
            slots.push(slot);
        }
        count_uses(&mut self.uses, &file.resolution, 1);
        self.files.insert(file.id, (file.clone(), slots));
    }

    pub fn decl(&self, entry: &Entry) -> Decl<'_> {
        Decl { file: &self.files[&entry.symbol.file].0, id: entry.id }
    }

    /// How often other code refers to it.
    pub fn uses(&self, entry: &Entry) -> i32 {
        self.uses.get(&entry.symbol).copied().unwrap_or(0)
    }

    /// The keys of the vectors that its declarations should have.
    pub fn keys(&self) -> impl Iterator<Item = (FileId, Key)> {
        self.entries.iter().flatten().filter_map(|entry| Some((entry.symbol.file, entry.vector?)))
    }

    /// The keys that have no vector yet, each once.
    pub fn lacking(&self, vectors: &Vectors) -> Vec<(FileId, Key)> {
        let (known, mut seen) = (vectors.known(), FxHashSet::default());
        self.keys().filter(|(_, key)| !known.contains_key(key) && seen.insert(*key)).collect()
    }

    /// About how many bytes it holds.
    pub fn memory(&self) -> usize {
        self.words.memory()
            + size_of_val(self.entries.as_slice())
            + self.uses.capacity() * size_of::<(SymbolRef, i32)>()
    }
}

/// The texts that have these keys. The index does not hold them, so their files are read again.
pub fn gists(query: &Query, wanted: &[(FileId, Key)]) -> Result<Vec<String>, Outdated> {
    let mut keys: FxHashSet<Key> = wanted.iter().map(|&(_, key)| key).collect();
    let files: FxHashSet<FileId> = wanted.iter().map(|&(file, _)| file).collect();
    let mut gists = Vec::new();
    for file in files.into_iter().filter_map(|id| query.graph.file(id)) {
        let all = passages(query, file)?.into_iter().filter_map(|passage| passage.gist());
        gists.extend(all.filter(|gist| keys.remove(&key(gist))));
    }
    Ok(gists)
}

/// Whether the two differ only in what their references reach.
fn says_the_same(old: &File, new: &File) -> bool {
    old.content == new.content
        && old.path == new.path
        && old.dialect.is_manifest == new.dialect.is_manifest
        && old.placement() == new.placement()
        && old.resolution.routes == new.resolution.routes
}

fn count_uses(uses: &mut FxHashMap<SymbolRef, i32>, resolution: &Resolution, step: i32) {
    for link in resolution
        .links
        .iter()
        .filter(|link| matches!(link.role, Role::Call | Role::IndirectCall | Role::Mention))
    {
        match uses.entry(link.target) {
            hash_map::Entry::Occupied(count) if *count.get() == -step => _ = count.remove(),
            count => *count.or_default() += step,
        }
    }
}

fn analyse(query: &Query, file: &File, analyzer: &mut Analyzer) -> Result<Vec<(Entry, Document)>, Outdated> {
    let declarations = passages(query, file)?.into_iter().map(|passage| {
        let decl = passage.decl;
        let entry = Entry {
            symbol: decl.symbol_ref(),
            id: decl.id,
            kind: decl.kind(),
            is_test: decl.is_test(),
            is_exported: decl.symbol().is(Flags::EXPORTED),
            name: Spelling::of(passage.name()),
            vector: passage.gist().as_deref().map(key),
        };
        (entry, passage.document(analyzer))
    });
    Ok(declarations.collect())
}
