//! A set of whole-file replacements, while it is being put together. Nothing here writes.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;

use crate::Error;
use crate::confine::Bounds;
use crate::disk::{self, Content, MAX_FILE_BYTES, Swap};

/// Of all its files together, before the change and again after it. Both are held in memory.
const MAX_BATCH_BYTES: usize = 128 << 20;

/// Paths are absolute or root-relative. Two that lead to one file share its content.
/// An error is the reason alone, for the caller to say which path it is about.
pub struct Transaction<'a> {
    bounds: &'a Bounds,
    files: BTreeMap<String, Swap>,
    bytes_before: usize,
    bytes_after: usize,
}

impl<'a> Transaction<'a> {
    pub(crate) fn new(bounds: &'a Bounds) -> Self {
        Self { bounds, files: BTreeMap::new(), bytes_before: 0, bytes_after: 0 }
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
        let replaced = size(&file.to);
        file.to = bytes.map(|bytes| Content { bytes, mode: file.from.as_ref().and_then(|from| from.mode) });
        let added = size(&file.to);
        self.bytes_after = within_limit(self.bytes_after + added - replaced)?;
        Ok(())
    }

    /// Gives a file that is to be created the permissions of the one whose place it takes.
    pub fn inherit(&mut self, path: &Path, predecessor: &Path) -> Result<(), Error> {
        let mode = self.file(predecessor)?.from.as_ref().and_then(|from| from.mode);
        if let Some(content) = &mut self.file(path)?.to {
            content.mode = mode;
        }
        Ok(())
    }

    fn file(&mut self, path: &Path) -> Result<&mut Swap, Error> {
        Ok(match self.files.entry(self.bounds.resolve(path).map_err(Error::Refused)?) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let path = new.key().clone();
                let from = disk::read(&self.bounds.root, &path)
                    .map_err(|error| Error::Refused(error.to_string()))?;
                if from.is_some() && aracne_model::dotenv::is_env_file(&path) {
                    let reason =
                        "a .env file, whose values would be stored for undo; change it with another tool";
                    return Err(Error::Refused(reason.to_owned()));
                }
                self.bytes_before = within_limit(self.bytes_before + size(&from))?;
                self.bytes_after += size(&from);
                new.insert(Swap { path, to: from.clone(), from })
            }
        })
    }

    /// By path. Those of files that were only read change nothing.
    pub(crate) fn into_swaps(self) -> Vec<Swap> {
        self.files.into_values().collect()
    }
}

fn size(content: &Option<Content>) -> usize {
    content.as_ref().map_or(0, |content| content.bytes.len())
}

fn within_limit(bytes: usize) -> Result<usize, Error> {
    match bytes {
        ..=MAX_BATCH_BYTES => Ok(bytes),
        _ => {
            Err(Error::Refused(format!("the files of one batch have at most {} MiB", MAX_BATCH_BYTES >> 20)))
        }
    }
}
