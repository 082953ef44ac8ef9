//! Opens a redb file for the length of one load or one commit.
//!
//! Invariant: the file is open only under its lock file. redb refuses a second process at once, and
//! a sandboxed child or a sibling worktree needs our stores too; the lock file makes them take turns.

use std::fs::{self, File};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use redb::{Builder, Database, ReadTransaction, ReadableDatabase, WriteTransaction};

/// A store is read or written once through, so a large cache would only hold memory.
const CACHE_BYTES: usize = 4 << 20;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Redb(#[from] redb::Error),
    #[error("the store is damaged")]
    Damaged,
}

/// A redb file and the lock file beside it.
pub(crate) struct DatabaseFile {
    path: PathBuf,
}

/// The right to open the file. The kernel takes it back if the process dies.
pub(crate) struct Locked<'a> {
    path: &'a Path,
    _lock: Option<File>,
}

impl DatabaseFile {
    pub fn new(path: PathBuf) -> Self {
        Self { path }
    }

    /// Waits for a writer. In a folder that cannot be written, goes on without the lock if there is none.
    pub fn lock_to_read(&self) -> io::Result<Locked<'_>> {
        let lock = self.create_lock().or_else(|_| File::open(self.lock_path())).ok();
        lock.as_ref().map(File::lock_shared).transpose()?;
        Ok(Locked { path: &self.path, _lock: lock })
    }

    /// Waits for everyone else.
    pub fn lock_to_write(&self) -> io::Result<Locked<'_>> {
        let lock = self.create_lock()?;
        lock.lock()?;
        Ok(Locked { path: &self.path, _lock: Some(lock) })
    }

    fn lock_path(&self) -> PathBuf {
        self.path.with_extension("lock")
    }

    fn create_lock(&self) -> io::Result<File> {
        refuse_irregular(&self.lock_path())?;
        File::options().read(true).write(true).create(true).truncate(false).open(self.lock_path())
    }
}

impl Locked<'_> {
    /// Verifies every page's checksum, then reads. Changes nothing on disk.
    pub fn read<T>(&self, read: impl FnOnce(&ReadTransaction) -> Result<T, redb::Error>) -> Result<T, Error> {
        refuse_irregular(self.path)?;
        contain(|| {
            let database = builder().set_check_integrity_on_open(true).open_read_only(self.path)?;
            read(&database.begin_read()?)
        })
    }

    /// Commits what `write` did if it returns true. Makes the file if there is none.
    pub fn write(
        &self,
        write: impl FnOnce(&WriteTransaction) -> Result<bool, redb::Error>,
    ) -> Result<bool, Error> {
        refuse_irregular(self.path)?;
        contain(|| {
            let database: Database = builder().create(self.path)?;
            let transaction = database.begin_write()?;
            let keep = write(&transaction)?;
            if keep {
                transaction.commit()?;
            } else {
                transaction.abort()?;
            }
            database.close()?;
            Ok(keep)
        })
    }

    pub fn remove(&self) -> io::Result<()> {
        match fs::remove_file(self.path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => Ok(()),
        }
    }
}

fn builder() -> Builder {
    let mut builder = Builder::new();
    builder.set_cache_size(CACHE_BYTES);
    builder
}

/// A cloned repository could put a link here, to have us write somewhere else.
fn refuse_irregular(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if !found.is_file() => {
            Err(io::Error::other(format!("{} is not a regular file", path.display())))
        }
        _ => Ok(()),
    }
}

/// redb trusts its file, and may panic on one that was scrambled.
fn contain<T>(work: impl FnOnce() -> Result<T, redb::Error>) -> Result<T, Error> {
    Ok(catch_unwind(AssertUnwindSafe(work)).map_err(|_| Error::Damaged)??)
}
