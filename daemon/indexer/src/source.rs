//! One source file, as it was when we read it.
//!
//! Invariant: the bytes handed out are those that the facts came from. Otherwise an agent could be
//! shown one function's body under another's name.

use std::io;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use aracne_model::{ContentHash, Dialect};
use aracne_watch::Stamp;

use crate::extraction::{Extraction, Key};

pub(crate) struct Source {
    pub dialect: &'static Dialect,
    pub content: ContentHash,
    pub size: u64,
    /// While the file has this stamp it is unchanged. Without one, only reading it can tell.
    pub stamp: Option<Stamp>,
    pub extraction: Extraction,
    /// Empty after a restart, until first asked for.
    pub bytes: OnceLock<Arc<[u8]>>,
}

impl Source {
    /// Reads a file, and has `extract` say what its bytes hold.
    pub fn read(
        location: &Path,
        dialect: &'static Dialect,
        limit: u64,
        extract: impl FnOnce(Key, &[u8]) -> Extraction,
    ) -> io::Result<Self> {
        let file = aracne_watch::read(location, limit)?;
        let bytes = Arc::<[u8]>::from(file.bytes);
        let content = ContentHash::of(&bytes);
        let extraction = extract(Key::new(content, dialect), &bytes);
        Ok(Self {
            dialect,
            content,
            size: bytes.len() as u64,
            stamp: file.stamp,
            extraction,
            bytes: bytes.into(),
        })
    }

    pub fn key(&self) -> Key {
        Key::new(self.content, self.dialect)
    }

    /// `None` if they were not in memory and the disk no longer has them.
    pub fn bytes(&self, root: &Path, path: &str) -> Option<Arc<[u8]>> {
        if let Some(bytes) = self.bytes.get() {
            return Some(bytes.clone());
        }
        let bytes = aracne_watch::read(&root.join(path), self.size).ok()?.bytes;
        (ContentHash::of(&bytes) == self.content).then(|| self.bytes.get_or_init(|| bytes.into()).clone())
    }
}
