//! How queries, which do no I/O of their own, get at text.

use std::io;
use std::sync::Arc;

use crate::{ContentHash, Grams};

/// The disk no longer has the bytes that a file was indexed from. Index it, and ask again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outdated {
    pub path: String,
}

/// Once its file has this content, the declaration that was `earlier` is `later`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Succession {
    pub earlier: String,
    pub later: String,
    pub content: ContentHash,
}

/// The repository's files at one revision. Paths are root-relative, with forward slashes.
pub trait Sources: Sync {
    /// Exactly the bytes that an indexed file's facts came from.
    fn indexed(&self, path: &str, content: ContentHash) -> Result<Arc<[u8]>, Outdated>;

    /// The same, for one who goes through many files and will not ask again.
    fn indexed_in_passing(&self, path: &str, content: ContentHash) -> Result<Arc<[u8]>, Outdated> {
        self.indexed(path, content)
    }

    /// Any regular file inside the root, links resolved, whether or not it is indexed or ignored.
    fn read(&self, path: &str) -> io::Result<Arc<[u8]>>;

    /// The same, unless it has more than `limit` bytes: that is `FileTooLarge`, and should load none.
    fn read_up_to(&self, path: &str, limit: u64) -> io::Result<Arc<[u8]>> {
        let bytes = self.read(path)?;
        if bytes.len() as u64 > limit { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
    }

    /// The same files, for one who takes a piece at a time.
    fn stream(&self, path: &str) -> io::Result<Box<dyn io::Read>> {
        Ok(Box::new(io::Cursor::new(self.read(path)?)))
    }

    /// The root-relative path of whatever is at an absolute one, links resolved. Nothing if it is absent
    /// or outside the root.
    fn real_path(&self, absolute: &std::path::Path) -> Option<String>;

    /// The files that are not ignored under a folder (`""` is the root), sorted. Empty for a file.
    fn files_under(&self, folder: &str) -> Vec<Arc<str>>;

    /// The same, less some or all of those whose filter is refused. A filter covers a file's bytes, and
    /// its declarations' names and doc comments.
    fn sifted_files_under(&self, folder: &str, _admits: &dyn Fn(&Grams) -> bool) -> Vec<Arc<str>> {
        self.files_under(folder)
    }

    /// What recent structural edits, and undoing them, do to IDs. The latest first.
    fn successions(&self) -> Vec<Succession> {
        Vec::new()
    }
}
