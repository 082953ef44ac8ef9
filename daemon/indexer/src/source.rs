//! One source file, as it was when we read it.
//!
//! Invariant: the bytes handed out are those that the facts came from. Otherwise an agent could be
//! shown one function's body under another's name.

use std::io;
use std::path::Path;
use std::sync::Arc;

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
}

impl Source {
    /// Reads a file, and has `extract` say what its bytes hold.
    pub fn read(
        location: &Path,
        dialect: &'static Dialect,
        limit: u64,
        extract: impl FnOnce(Key, Vec<u8>) -> Extraction,
    ) -> io::Result<Self> {
        let file = aracne_watch::read(location, limit)?;
        let (content, size) = (ContentHash::of(&file.bytes), file.size);
        let extraction = extract(Key::new(content, dialect), file.bytes);
        Ok(Self { dialect, content, size, stamp: file.stamp, extraction })
    }

    pub fn key(&self) -> Key {
        Key::new(self.content, self.dialect)
    }

    /// `None` if the disk no longer has them.
    pub fn read_again(&self, location: &Path) -> Option<Arc<[u8]>> {
        let bytes = aracne_watch::read(location, self.size).ok()?.bytes;
        (ContentHash::of(&bytes) == self.content).then(|| bytes.into())
    }
}
