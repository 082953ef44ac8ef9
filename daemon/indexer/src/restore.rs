//! Turns the stored snapshot back into a view, on the current rayon pool.
//!
//! Invariant: all of the snapshot is restored or none of it, since files' resolutions refer to each other.

use std::sync::{Arc, OnceLock};

use aracne_model::ContentHash;
use aracne_store::{IndexStore, Table};
use aracne_topology::{File, FileId, Graph, Placed, Resolution};
use aracne_watch::Stamp;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::View;
use crate::extraction::{Extraction, Key};
use crate::source::Source;

/// A file's part in the graph.
pub(crate) type Stored = (FileId, Arc<Placed>, Arc<Resolution>);

/// A row of the files table, whose key is the root-relative path.
#[derive(Serialize, Deserialize)]
pub(crate) struct FileRecord {
    pub content: ContentHash,
    pub size: u64,
    pub stamp: Option<Stamp>,
    /// `None` for a file that its extractor refused.
    pub resolved: Option<Stored>,
}

/// Fills `empty` from the store. The result says nothing yet about the disk.
pub(crate) fn restore(store: &mut IndexStore, empty: &View) -> Option<View> {
    let view = crate::contain(|| load(store, empty)).ok().flatten();
    if view.is_none() {
        store.forget();
    }
    view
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
        .map(|(key, value)| Some((decode(&key)?, decode(&value)?)))
        .collect::<Option<_>>()?;
    let files: Vec<_> = files
        .into_par_iter()
        .map(|(key, value)| decode_file(&key, &value, &extractions))
        .collect::<Option<_>>()?;

    let mut view = empty.clone();
    let mut stored = Vec::with_capacity(files.len());
    for (path, source, resolved) in files {
        let (dialect, content) = (source.dialect, source.content);
        match source.extraction.clone() {
            Ok(facts) => {
                let (id, placed, resolution) = resolved?;
                stored.push(File { id, path: path.clone(), dialect, content, facts, placed, resolution });
            }
            Err(reason) => drop(view.skips.insert(path.clone(), reason)),
        }
        view.sources.insert(path, Arc::new(source));
    }
    view.graph = Graph::restore(stored);
    Some(view)
}

fn decode_file(
    key: &[u8],
    value: &[u8],
    extractions: &FxHashMap<Key, Extraction>,
) -> Option<(Arc<str>, Source, Option<Stored>)> {
    let path = str::from_utf8(key).ok()?;
    let dialect = aracne_languages::classify(path)?;
    let FileRecord { content, size, stamp, resolved } = decode(value)?;
    let extraction = extractions.get(&Key::new(content, dialect))?.clone();
    Some((
        path.into(),
        Source { dialect, content, size, stamp, extraction, bytes: OnceLock::new() },
        resolved,
    ))
}

fn decode<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}
