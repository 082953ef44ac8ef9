//! Turns the stored snapshot back into a view, on the current rayon pool.
//!
//! Invariant: all of the snapshot is restored or none of it, since files' resolutions refer to each other.

use std::sync::Arc;

use aracne_model::ContentHash;
use aracne_store::{IndexStore, Table};
use aracne_topology::{File, FileId, Graph, Placed, Resolution};
use aracne_watch::Stamp;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::extraction::{Extraction, Key};
use crate::saver::INDEX_VERSION;
use crate::source::Source;
use crate::{View, memory};

const STATE_FOLDER: &str = ".aracne";

/// A row of the files table, whose key is the root-relative path.
#[derive(Serialize, Deserialize)]
pub(crate) struct FileRecord {
    /// The content, size and stamp of a file that was read.
    read: Option<(ContentHash, u64, Option<Stamp>)>,
    skip: Option<Arc<str>>,
    in_graph: Option<(FileId, Arc<Placed>, Arc<Resolution>)>,
}

impl FileRecord {
    pub fn of(view: &View, path: &str) -> Option<Self> {
        let read = view.sources.get(path).map(|source| (source.content, source.size, source.stamp));
        let skip = view.skips.get(path).cloned();
        let in_graph =
            view.graph.file_at(path).map(|file| (file.id, file.placed.clone(), file.resolution.clone()));
        (read.is_some() || skip.is_some()).then_some(Self { read, skip, in_graph })
    }
}

/// Fills `empty` from the store. The result says nothing yet about the disk.
pub(crate) fn restore(store: &mut IndexStore, empty: &View) -> Option<View> {
    let view = crate::contain(|| load(store, empty)).ok().flatten();
    if view.is_none() {
        store.forget();
    }
    view
}

/// The latest snapshot of another worktree. Its stamps vouch for no file here, so each is read and
/// compared, and only those that differ are parsed.
pub(crate) fn borrow(empty: &View) -> Option<View> {
    let folders = aracne_watch::other_worktrees(&empty.root).into_iter().map(|root| root.join(STATE_FOLDER));
    let (_, latest) = folders.filter_map(|folder| Some((IndexStore::written(&folder)?, folder))).max()?;
    restore(&mut IndexStore::new(&latest, INDEX_VERSION), empty)
}

fn load(store: &mut IndexStore, empty: &View) -> Option<View> {
    let (mut facts, mut files) = (Vec::new(), Vec::new());
    let keep = |table, key: &[u8], value: &[u8]| {
        (if table == Table::Facts { &mut facts } else { &mut files }).push((key.to_vec(), value.to_vec()));
    };
    if !store.load(keep) {
        return None;
    }
    let extractions: FxHashMap<Key, Extraction> = facts
        .into_par_iter()
        .map(|(key, value)| Some((decode(&key)?, memory::lasting(|| decode(&value))?)))
        .collect::<Option<_>>()?;
    let records: Vec<(Arc<str>, FileRecord)> = files
        .into_par_iter()
        .map(|(key, value)| Some((str::from_utf8(&key).ok()?.into(), memory::lasting(|| decode(&value))?)))
        .collect::<Option<_>>()?;

    let mut view = empty.clone();
    let mut files = Vec::with_capacity(records.len());
    for (path, record) in records {
        if let Some((content, size, stamp)) = record.read {
            let dialect = aracne_languages::classify(&path)?;
            let extraction = extractions.get(&Key::new(content, dialect))?.clone();
            let source = Source { dialect, content, size, stamp, extraction };
            view.sources.insert(path.clone(), Arc::new(source));
        }
        view.skips.extend(record.skip.map(|reason| (path.clone(), reason)));
        if let Some((dialect, content, facts)) = view.graph_entry(&path) {
            let (id, placed, resolution) = record.in_graph?;
            files.push(File { id, path, dialect, content, facts, placed, resolution });
        }
    }
    view.graph = Graph::restore(files);
    Some(view)
}

fn decode<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}
