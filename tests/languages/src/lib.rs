//! Runs the fixtures in `fixtures/` through the languages and the resolver, with no daemon.

pub mod fixture;
pub mod incremental;
#[cfg(test)]
mod resaved;

use std::path::Path;
use std::sync::Arc;

use aracne_model::ContentHash;
use aracne_topology::{Change, Graph};
use rayon::prelude::*;

/// The default of `read.max_file_size`.
const MAX_FILE_BYTES: usize = 512 << 10;

/// A root-relative path and its bytes.
pub type Source = (String, Vec<u8>);

/// Runs work on threads with the stack that extraction needs.
pub fn with_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(aracne_languages::STACK_BYTES).build();
    pool.expect("threads start").install(work)
}

/// What saving a file means to a graph; nothing if it is neither source nor a manifest.
pub fn saved(path: &str, bytes: &[u8]) -> Option<Change> {
    let dialect = aracne_languages::classify(path)?;
    let facts =
        (bytes.len() <= MAX_FILE_BYTES).then(|| aracne_languages::extract(dialect, bytes).ok()).flatten();
    Some(
        match facts.map(|facts| (dialect, Arc::new(facts))).or_else(|| aracne_languages::stand_in(dialect)) {
            Some((dialect, facts)) => {
                Change::Put { path: path.into(), dialect, content: ContentHash::of(bytes), facts }
            }
            None => Change::Remove { path: path.into() },
        },
    )
}

pub fn graph_of(sources: &[Source]) -> Graph {
    Graph::default().apply(sources.par_iter().filter_map(|(path, bytes)| saved(path, bytes)).collect()).0
}

/// The files under a folder that pass a test of their relative path, sorted.
pub fn files_under(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<Source> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file()).filter_map(|entry| {
        let path = entry.path().strip_prefix(folder).ok()?.to_str()?.replace('\\', "/");
        is_wanted(&path).then(|| Some((path, std::fs::read(entry.path()).ok()?)))?
    });
    files.collect()
}

/// The line that a byte is on, from 1.
pub fn line_at(bytes: &[u8], at: u32) -> usize {
    bytes[..(at as usize).min(bytes.len())].iter().filter(|&&byte| byte == b'\n').count() + 1
}
