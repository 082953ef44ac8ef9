//! The repository at one revision.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use aracne_model::config::Config;
use aracne_model::{ContentHash, Dialect, Facts, Grams, Outdated, Sources, Succession, Written};
use aracne_topology::Graph;
use aracne_watch::Listing;
use imbl::OrdMap;

use crate::foresight::Foresight;
use crate::recent::Recent;
use crate::sieve::Sieve;
use crate::source::Source;

/// A larger file is not read whole.
const MAX_READ_BYTES: u64 = 1 << 30;

/// Immutable. Revisions share their structure, so a clone costs a few counters.
#[derive(Clone)]
pub struct View {
    pub graph: Graph,
    pub config: Arc<Config>,
    /// The observer keeps these in step with the graph.
    pub written: Written,
    /// Grows with every view published. Equal numbers mean the same view, within one run.
    pub revision: u64,
    pub(crate) root: Arc<Path>,
    pub(crate) listing: Listing,
    pub(crate) sources: OrdMap<Arc<str>, Arc<Source>>,
    /// What would be indexed, and why it is not.
    pub(crate) skips: OrdMap<Arc<str>, Arc<str>>,
    /// Caches, which all revisions share.
    pub(crate) recent: Arc<Recent>,
    pub(crate) sieve: Arc<Sieve>,
    pub(crate) foresight: Arc<Foresight>,
}

/// A file or link that would be indexed, and why it is not.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

impl View {
    pub(crate) fn empty(root: Arc<Path>, config: Arc<Config>) -> Self {
        let (written, listing, sources, skips, recent, sieve, foresight) = Default::default();
        Self {
            graph: Graph::default(),
            config,
            written,
            revision: 0,
            root,
            listing,
            sources,
            skips,
            recent,
            sieve,
            foresight,
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// What the graph should hold for a path. A skipped source file has a stand-in there, so that what
    /// it may declare is not reported as missing.
    pub(crate) fn graph_entry(&self, path: &str) -> Option<(&'static Dialect, ContentHash, Arc<Facts>)> {
        if self.skips.contains_key(path) {
            let (dialect, facts) = aracne_languages::stand_in(aracne_languages::classify(path)?)?;
            return Some((dialect, ContentHash::default(), facts));
        }
        let source = self.sources.get(path)?;
        Some((source.dialect, source.content, source.extraction.clone().ok()?))
    }

    fn locate(&self, path: &str) -> io::Result<PathBuf> {
        let mut location = self.root.join(path);
        // The walk follows no link, so only a path that it did not list as a file can lead elsewhere.
        if !matches!(self.listing.get(path), Some(aracne_watch::Entry::File(_))) {
            location = dunce::canonicalize(location)?;
            if !location.starts_with(&self.root) {
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, "outside the repository"));
            }
        }
        Ok(location)
    }

    /// Sorted by path.
    pub fn skipped(&self) -> Vec<Skipped> {
        let skipped = self.skips.iter();
        skipped.map(|(path, reason)| Skipped { path: path.to_string(), reason: reason.to_string() }).collect()
    }
}

impl Sources for View {
    fn indexed(&self, path: &str, content: ContentHash) -> Result<Arc<[u8]>, Outdated> {
        let bytes = self.indexed_in_passing(path, content)?;
        self.recent.keep(content, bytes.clone());
        Ok(bytes)
    }

    fn indexed_in_passing(&self, path: &str, content: ContentHash) -> Result<Arc<[u8]>, Outdated> {
        let from_disk = || {
            let source = self.sources.get(path).filter(|source| source.content == content)?;
            source.read_again(&self.root.join(path))
        };
        self.recent.get(content).or_else(from_disk).ok_or_else(|| Outdated { path: path.to_owned() })
    }

    fn read(&self, path: &str) -> io::Result<Arc<[u8]>> {
        self.read_up_to(path, MAX_READ_BYTES)
    }

    fn read_up_to(&self, path: &str, limit: u64) -> io::Result<Arc<[u8]>> {
        let source = self.sources.get(path).filter(|source| source.size <= limit);
        if let Some(bytes) = source.and_then(|source| self.recent.get(source.content)) {
            return Ok(bytes);
        }
        Ok(aracne_watch::read(&self.locate(path)?, limit)?.bytes.into())
    }

    fn stream(&self, path: &str) -> io::Result<Box<dyn io::Read>> {
        Ok(Box::new(aracne_watch::stream(&self.locate(path)?)?))
    }

    fn real_path(&self, path: &Path) -> Option<String> {
        aracne_watch::relative(&self.root, &dunce::canonicalize(path).ok()?)
    }

    fn files_under(&self, folder: &str) -> Vec<Arc<str>> {
        if self.listing.covers(folder) {
            self.listing.files_under(folder).map(|(path, _)| path.clone()).collect()
        } else if self.listing.get(folder).is_some() {
            Vec::new()
        } else {
            aracne_watch::files_in_unlisted(&self.root, folder)
        }
    }

    fn successions(&self) -> Vec<Succession> {
        self.foresight.successions()
    }

    fn sifted_files_under(&self, folder: &str, admits: &dyn Fn(&Grams) -> bool) -> Vec<Arc<str>> {
        if self.listing.covers(folder) {
            self.sieve.sift(self.listing.files_under(folder).map(|(path, _)| path), admits)
        } else {
            self.files_under(folder)
        }
    }
}
