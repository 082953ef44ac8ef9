//! A set of whole-file replacements, while it is being put together. Nothing here writes.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;

use crate::Error;
use crate::confine::Bounds;
use crate::disk::{self, Content, MAX_FILE_BYTES, Swap};

/// Paths are absolute or root-relative. Two that lead to one file share its content.
/// An error is the reason alone, for the caller to say which path it is about.
pub struct Transaction<'a> {
    bounds: &'a Bounds,
    files: BTreeMap<String, Swap>,
}

impl<'a> Transaction<'a> {
    pub(crate) fn new(bounds: &'a Bounds) -> Self {
        Self { bounds, files: BTreeMap::new() }
    }

    /// The file as the transaction would leave it so far; `None` if there would be none.
    pub fn read(&mut self, path: &Path) -> Result<Option<&[u8]>, Error> {
        Ok(self.file(path)?.to.as_ref().map(|content| &*content.bytes))
    }

    /// Replaces or creates a file, with its folders; or, given `None`, deletes it.
    pub fn set(&mut self, path: &Path, bytes: Option<Vec<u8>>) -> Result<(), Error> {
        if bytes.as_ref().is_some_and(|bytes| bytes.len() as u64 > MAX_FILE_BYTES) {
            return Err(Error::Refused(format!("would be larger than {} MiB", MAX_FILE_BYTES >> 20)));
        }
        let file = self.file(path)?;
        file.to = bytes.map(|bytes| Content { bytes, mode: file.from.as_ref().and_then(|from| from.mode) });
        Ok(())
    }

    fn file(&mut self, path: &Path) -> Result<&mut Swap, Error> {
        Ok(match self.files.entry(self.bounds.resolve(path).map_err(Error::Refused)?) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let path = new.key().clone();
                let from = disk::read(&self.bounds.root, &path)
                    .map_err(|error| Error::Refused(error.to_string()))?;
                new.insert(Swap { path, to: from.clone(), from })
            }
        })
    }

    /// By path. Those of files that were only read change nothing.
    pub(crate) fn into_swaps(self) -> Vec<Swap> {
        self.files.into_values().collect()
    }
}
