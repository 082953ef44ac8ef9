//! One revision of the graph.
//!
//! Invariant: a revision never changes. Cloning one copies a few pointers, and the next revision
//! shares every file and index bucket that a change left alone.

mod answers;
mod file;
pub(crate) mod key;
pub(crate) mod postings;

use std::sync::Arc;

pub use answers::{Answer, Answers};
pub use file::{
    CallCounts, File, FileId, Link, OpenCall, Outside, OutsideLink, Placed, Problem, Resolution, Role,
    SymbolRef,
};
pub(crate) use file::{Relation, RelationKind, names_prototype};
pub(crate) use key::Key;
use postings::Postings;

const CHUNK: usize = 128;

type Chunk = [Option<Arc<File>>; CHUNK];

#[derive(Clone, Default)]
pub struct Graph {
    chunks: Arc<Vec<Arc<Chunk>>>,
    /// IDs in `chunks` that no file has, highest first.
    free_ids: Arc<Vec<FileId>>,
    /// What files declare.
    pub(crate) offers: Postings<SymbolRef>,
    /// Which files' placements asked what.
    pub(crate) placers: Postings<FileId>,
    /// Which files' resolutions asked what.
    pub(crate) readers: Postings<FileId>,
}

impl Graph {
    pub fn file(&self, id: FileId) -> Option<&Arc<File>> {
        self.chunks.get(id.0 as usize / CHUNK)?[id.0 as usize % CHUNK].as_ref()
    }

    /// The source file or manifest at a root-relative path.
    pub fn file_at(&self, path: &str) -> Option<&Arc<File>> {
        self.offering(Key::path(path)).find(|file| &*file.path == path)
    }

    /// Source files and manifests, in no meaningful order.
    pub fn files(&self) -> impl Iterator<Item = &Arc<File>> {
        self.chunks.iter().flat_map(|chunk| chunk.iter().flatten())
    }

    /// The source files, by path.
    pub fn sources(&self) -> Vec<&File> {
        by_path(self.files().filter(|file| !file.dialect.is_manifest))
    }

    /// The source files and the manifests that declare artifacts, by path.
    pub fn resource_files(&self) -> Vec<&File> {
        by_path(self.files().filter(|file| file.is_resource()))
    }

    pub(crate) fn offering(&self, key: Key) -> impl Iterator<Item = &Arc<File>> {
        self.offers.get(key).filter_map(|offer| self.file(offer.file))
    }

    pub(crate) fn reading(&self, key: Key) -> impl Iterator<Item = &Arc<File>> {
        self.readers.get(key).filter_map(|id| self.file(id))
    }

    pub(crate) fn set_file(&mut self, id: FileId, file: Option<File>) {
        let chunks = Arc::make_mut(&mut self.chunks);
        if chunks.len() <= id.0 as usize / CHUNK {
            chunks.resize_with(id.0 as usize / CHUNK + 1, || Arc::new(std::array::from_fn(|_| None)));
        }
        Arc::make_mut(&mut chunks[id.0 as usize / CHUNK])[id.0 as usize % CHUNK] = file.map(Arc::new);
    }

    /// The caller must fill it before asking for another.
    pub(crate) fn unused_id(&mut self) -> FileId {
        let end = (self.chunks.len() * CHUNK) as u32;
        let free = Arc::make_mut(&mut self.free_ids);
        free.pop().unwrap_or_else(|| {
            free.extend((end + 1..end + CHUNK as u32).rev().map(FileId));
            FileId(end)
        })
    }

    pub(crate) fn release_id(&mut self, id: FileId) {
        Arc::make_mut(&mut self.free_ids).push(id);
    }

    pub(crate) fn release_vacant_ids(&mut self) {
        let all = (0..(self.chunks.len() * CHUNK) as u32).rev().map(FileId);
        self.free_ids = Arc::new(all.filter(|&id| self.file(id).is_none()).collect());
    }
}

pub(crate) fn by_path<'g>(files: impl Iterator<Item = &'g Arc<File>>) -> Vec<&'g File> {
    let mut files: Vec<&File> = files.map(|file| &**file).collect();
    files.sort_unstable_by(|one, other| one.path.cmp(&other.path));
    files.dedup_by_key(|file| file.id);
    files
}
