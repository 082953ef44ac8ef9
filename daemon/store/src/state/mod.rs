//! `state.redb`, the user's data: what cannot be worked out from the sources again.
//!
//! Invariant: nothing in it is lost by us. A damaged file is set aside under another name, one of a
//! newer format is refused untouched, and an older one is migrated within the commit that first writes to it.
//!
//! Each owner declares its own [`StateTable`]s, in one small file of its crate. A new table or a new
//! optional field needs no migration. Paths in records are root-relative.

mod records;
#[cfg(test)]
mod tests;

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;
use std::{fs, mem};

use redb::{ReadTransaction, ReadableTable, TableDefinition, WriteTransaction};

pub use self::records::{Records, StateTable};
use crate::Error;
use crate::database::{DatabaseFile, Locked};

const STATE_FILE: &str = "state.redb";
const META: TableDefinition<&str, u64> = TableDefinition::new("meta");
const FORMAT_KEY: &str = "format";

/// The name of a file that this process makes and removes at each commit, for others' watchers to hear.
/// A process ID would not do: sandboxes count their own.
static NOTICE: LazyLock<String> =
    LazyLock::new(|| format!("state.by-{:016x}", RandomState::new().hash_one(0)));

/// Whether an event on this file of the stores' folder tells this process nothing. Another's commit to
/// `state.redb` comes with a file of another name.
pub fn is_routine_file(name: &str) -> bool {
    let parts = name.split_once('.');
    matches!(parts, Some(("state" | "index" | "vectors", "redb" | "lock" | "new" | "commit")))
        || name == *NOTICE
}

type Migration = fn(&Records) -> Result<(), Error>;

/// The first takes format 1 to 2, and so on. `tests/e2e/stored_state.rs` opens a file of every format.
const MIGRATIONS: &[Migration] = &[];

#[derive(Debug, thiserror::Error)]
pub enum StateError {
    #[error("{} was written by a newer Aracne, and is left as it is; upgrade to use it", .0.display())]
    Newer(PathBuf),
    #[error("cannot use {}: {cause}", path.display())]
    Unusable { path: PathBuf, cause: Error },
}

/// The user's data for one repository. Holds no file open between calls, and makes none until a write.
pub struct StateStore {
    path: PathBuf,
    file: DatabaseFile,
    migrations: &'static [Migration],
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    /// Names the last commit that we made or noticed.
    mark: u64,
    /// The file's size and time after our last commit. While it has them, it need not be checked again.
    verified: Option<(u64, SystemTime)>,
    foreign_commits: u64,
}

impl StateStore {
    pub fn new(folder: &Path) -> Self {
        let path = folder.join(STATE_FILE);
        Self { file: DatabaseFile::new(path.clone()), path, migrations: MIGRATIONS, seen: Mutex::default() }
    }

    /// Gives the default if nothing has been stored yet.
    pub fn read<T: Default>(&self, read: impl Fn(&Records) -> Result<T, Error>) -> Result<T, StateError> {
        if !self.path.exists() {
            return Ok(T::default());
        }
        let current = |transaction: &ReadTransaction| {
            let is_current = format_in(transaction)? == Some(self.format());
            Ok(is_current.then(|| read(&Records::Reading(transaction))))
        };
        let lock = self.file.lock_to_read().map_err(Error::from);
        match lock.and_then(|lock| lock.read(current)) {
            Ok(Some(Ok(value))) => Ok(value),
            // It needs repair, migration, setting aside or refusing, all of which a write does.
            _ => {
                self.seen().verified = None;
                self.write(read)
            }
        }
    }

    /// Commits all that `write` does, durably, or none of it. If the file turns out to be damaged,
    /// `write` runs again on a new one.
    pub fn write<T>(&self, write: impl Fn(&Records) -> Result<T, Error>) -> Result<T, StateError> {
        let unusable = |cause| StateError::Unusable { path: self.path.clone(), cause };
        let lock = self.file.lock_to_write().map_err(|error| unusable(error.into()))?;
        let outcome = match self.verify_and_commit(&lock, &write) {
            Err(error) if is_damage(&error) => {
                self.set_aside(&error).map_err(|error| unusable(error.into()))?;
                self.verify_and_commit(&lock, &write)
            }
            outcome => outcome,
        };
        outcome.map_err(unusable)?.ok_or_else(|| StateError::Newer(self.path.clone()))
    }

    /// Grows when another process has committed, or the file was set aside. Costs one small read, and takes no lock.
    pub fn foreign_commits(&self) -> u64 {
        let mut seen = self.seen();
        let mut bytes = [0; 8];
        if self.mark_path().is_file() {
            let _ = fs::File::open(self.mark_path()).and_then(|mut file| file.read_exact(&mut bytes));
        }
        let mark = u64::from_le_bytes(bytes);
        if mem::replace(&mut seen.mark, mark) != mark {
            seen.verified = None;
            seen.foreign_commits += 1;
        }
        seen.foreign_commits
    }

    /// How many damaged files lie beside the store. When it grows, all that was stored is gone.
    pub fn damaged_copies(&self) -> usize {
        (1..).take_while(|&number| self.damaged_copy(number).symlink_metadata().is_ok()).count()
    }

    fn damaged_copy(&self, number: usize) -> PathBuf {
        self.path.with_extension(format!("damaged-{number}.redb"))
    }

    fn stamp(&self) -> Option<(u64, SystemTime)> {
        let found = fs::metadata(&self.path).ok()?;
        Some((found.len(), found.modified().ok()?))
    }

    fn format(&self) -> u64 {
        self.migrations.len() as u64 + 1
    }

    /// `None` for a file of a newer format.
    fn verify_and_commit<T>(
        &self,
        lock: &Locked,
        write: &impl Fn(&Records) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        self.foreign_commits();
        let is_unchecked = self.stamp().is_some_and(|stamp| self.seen().verified != Some(stamp));
        if is_unchecked && self.stored_format(lock)? > Some(self.format()) {
            return Ok(None);
        }
        self.leave_mark()?;
        let mut outcome = Ok(None);
        lock.write(|transaction| {
            outcome = self.migrate_and(transaction, write);
            Ok(matches!(outcome, Ok(Some(_))))
        })?;
        self.seen().verified = self.stamp().filter(|_| matches!(outcome, Ok(Some(_))));
        outcome
    }

    /// Checks every page on the way.
    fn stored_format(&self, lock: &Locked) -> Result<Option<u64>, Error> {
        match lock.read(format_in) {
            Err(_) if lock.is_of_a_later_redb() => Ok(Some(u64::MAX)),
            Err(_) if self.stamp().is_some_and(|(size, _)| size == 0) => Err(Error::Damaged),
            // Its last writer was killed, and only a writer can put that right.
            Err(Error::Redb(redb::Error::RepairAborted)) => {
                lock.write(|_| Ok(false))?;
                lock.read(format_in)
            }
            format => format,
        }
    }

    fn migrate_and<T>(
        &self,
        transaction: &WriteTransaction,
        write: &impl Fn(&Records) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        let stamp = || -> Result<u64, redb::Error> {
            let mut meta = transaction.open_table(META)?;
            let found = meta.get(FORMAT_KEY)?.map_or(self.format(), |format| format.value());
            meta.insert(FORMAT_KEY, self.format())?;
            Ok(found)
        };
        let Some(due) = self.migrations.get((stamp()? as usize).saturating_sub(1)..) else { return Ok(None) };
        let records = Records::Writing(transaction);
        due.iter().try_for_each(|migrate| migrate(&records))?;
        write(&records).map(Some)
    }

    /// Before the commit, so that a kill between the two costs others only a needless load.
    fn leave_mark(&self) -> io::Result<()> {
        let mut seen = self.seen();
        let mark = RandomState::new().hash_one(seen.mark);
        if self.mark_path().is_symlink() {
            fs::remove_file(self.mark_path())?;
        }
        let mut file = fs::File::options().write(true).create(true).truncate(false).open(self.mark_path())?;
        io::Write::write_all(&mut file, &mark.to_le_bytes())?;
        seen.mark = mark;
        drop(seen);
        // Without it, others find the mark with their next change.
        let notice = self.path.with_file_name(&*NOTICE);
        let _ = fs::File::create_new(&notice).map(drop).and_then(|()| fs::remove_file(&notice));
        Ok(())
    }

    fn mark_path(&self) -> PathBuf {
        self.path.with_extension("commit")
    }

    fn set_aside(&self, cause: &Error) -> io::Result<()> {
        // The next client to see this file tells its user, and removes it.
        match fs::File::create_new(self.path.with_extension("untold")) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
        let aside = self.damaged_copy(self.damaged_copies() + 1);
        fs::rename(&self.path, &aside)?;
        tracing::warn!("{} is damaged ({cause}), and was kept as {}", self.path.display(), aside.display());
        self.seen().foreign_commits += 1;
        Ok(())
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// `None` if the first commit never finished.
fn format_in(transaction: &ReadTransaction) -> Result<Option<u64>, redb::Error> {
    match transaction.open_table(META) {
        Err(redb::TableError::TableDoesNotExist(_)) => Ok(None),
        meta => Ok(meta?.get(FORMAT_KEY)?.map(|format| format.value())),
    }
}

/// A full disk or a missing permission says nothing against the file.
fn is_damage(error: &Error) -> bool {
    match error {
        Error::Damaged | Error::Redb(redb::Error::Corrupted(_) | redb::Error::TableTypeMismatch(_)) => true,
        // No release of ours wrote so old a file format.
        Error::Redb(redb::Error::UpgradeRequired(_)) => true,
        Error::Redb(redb::Error::Io(error)) => {
            matches!(error.kind(), io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof)
        }
        _ => false,
    }
}
