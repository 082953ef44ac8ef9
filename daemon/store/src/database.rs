//! Opens a redb file for the length of one load or one commit.
//!
//! Invariant: the file is open only under its lock file. redb refuses a second process at once, and
//! a sandboxed child or a sibling worktree needs our stores too; the lock file makes them take turns.

use std::fs::{self, File};
use std::io::{self, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use redb::{Builder, Database, ReadTransaction, ReadableDatabase, WriteTransaction};

/// A store is read or written once through, so a large cache would only hold memory.
const CACHE_BYTES: usize = 4 << 20;
/// Of the files that our redb writes, and where their header says so.
const FILE_FORMAT: u8 = 3;
const VERSION_OFFSETS: [usize; 2] = [64, 192];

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

    /// Commits what `write` did if it returns true. A new file gets its name only with its first commit,
    /// so a kill or a full disk leaves nothing that could be taken for a damaged store.
    pub fn write(
        &self,
        write: impl FnOnce(&WriteTransaction) -> Result<bool, redb::Error>,
    ) -> Result<bool, Error> {
        refuse_irregular(self.path)?;
        if self.path.try_exists()? {
            return commit(self.path, write);
        }
        let draft = self.path.with_extension("new");
        remove(&draft)?;
        let outcome = commit(&draft, write);
        if matches!(outcome, Ok(true)) {
            fs::rename(&draft, self.path)?;
            // Not every system can sync a folder.
            let _ = self.path.parent().map(|folder| File::open(folder)?.sync_all());
        } else {
            let _ = remove(&draft);
        }
        outcome
    }

    /// Whether both commit slots of the header name one file format, which redb would call corruption.
    pub fn is_of_a_later_redb(&self) -> bool {
        let mut header = [0; VERSION_OFFSETS[1] + 1];
        let is_read = File::open(self.path).and_then(|mut file| file.read_exact(&mut header)).is_ok();
        let [one, other] = VERSION_OFFSETS.map(|offset| header[offset]);
        is_read && header.starts_with(b"redb") && one == other && one > FILE_FORMAT
    }

    pub fn remove(&self) -> io::Result<()> {
        remove(self.path)
    }
}

fn commit(
    path: &Path,
    write: impl FnOnce(&WriteTransaction) -> Result<bool, redb::Error>,
) -> Result<bool, Error> {
    contain(|| {
        let database: Database = builder().create(path)?;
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

fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Ok(()),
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
