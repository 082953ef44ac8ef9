//! Every entry of a repository that is not ignored.

use std::fmt;
use std::io;
use std::sync::Arc;

use imbl::OrdMap;

use crate::walk::Folder;
use crate::{Stamp, path};

/// What stands at a path that is not a folder we can list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    File(Stamp),
    /// A build's list of commands that git ignores. It is indexed, and no search finds it.
    Ignored(Stamp),
    Unusable(Unusable),
}

/// Why an entry is neither searched nor indexed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unusable {
    Symlink,
    /// A FIFO, a socket or a device.
    Special,
    NameNotUtf8,
    Unreadable(io::ErrorKind),
}

impl fmt::Display for Unusable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Symlink => f.write_str("a symbolic link, which is not followed"),
            Self::Special => f.write_str("not a regular file"),
            Self::NameNotUtf8 => f.write_str("its name is not UTF-8"),
            Self::Unreadable(cause) => write!(f, "cannot be read: {cause}"),
        }
    }
}

/// An immutable list, sorted by root-relative path. Clones share their structure.
#[derive(Clone, Default)]
pub struct Listing {
    pub(crate) entries: OrdMap<Arc<str>, Entry>,
    pub(crate) folders: OrdMap<Arc<str>, Folder>,
}

impl Listing {
    pub fn get(&self, path: &str) -> Option<Entry> {
        self.entries.get(path).copied()
    }

    /// Whether this is a folder whose entries are listed: not an ignored one, nor a root of its own.
    pub fn covers(&self, folder: &str) -> bool {
        matches!(self.folders.get(folder), Some(Folder::Listed(_)))
    }

    /// The entry at `path`, or all below it. `""` is the root.
    pub fn under<'a>(&'a self, path: &'a str) -> impl Iterator<Item = (&'a Arc<str>, &'a Entry)> {
        path::subtree(&self.entries, path)
    }

    /// The regular files among [`Self::under`].
    pub fn files_under<'a>(&'a self, path: &'a str) -> impl Iterator<Item = (&'a Arc<str>, &'a Stamp)> {
        self.under(path).filter_map(|(path, entry)| match entry {
            Entry::File(stamp) => Some((path, stamp)),
            Entry::Ignored(_) | Entry::Unusable(_) => None,
        })
    }
}
