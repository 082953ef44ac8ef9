//! `index.redb`, the cache that lets a restart parse only what changed.
//!
//! Invariant: a load returns exactly what one process committed, or nothing. Files' records depend on
//! each other, so changes are only ever written over the commit that they were computed from.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::time::SystemTime;

use redb::{ReadTransaction, ReadableTable, TableDefinition, WriteTransaction};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::Error;
use crate::database::DatabaseFile;

const INDEX_FILE: &str = "index.redb";

type Records = TableDefinition<'static, &'static [u8], (u64, &'static [u8])>;

const META: TableDefinition<&str, u64> = TableDefinition::new("meta");
const VERSION: &str = "version";
/// A random number that names the last commit.
const COMMIT: &str = "commit";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    /// By root-relative path: a file's stamp, its content's key and how it resolved.
    Files,
    /// By content and dialect: what was extracted. Equal files share one record.
    Facts,
}

impl Table {
    fn definition(self) -> Records {
        TableDefinition::new(match self {
            Self::Files => "files",
            Self::Facts => "facts",
        })
    }
}

/// Writes records within one commit.
pub struct Batch<'a> {
    files: redb::Table<'a, &'static [u8], (u64, &'static [u8])>,
    facts: redb::Table<'a, &'static [u8], (u64, &'static [u8])>,
    failure: Option<redb::StorageError>,
}

impl Batch<'_> {
    /// Sets a record, or removes it given `None`. A failure is reported by the commit.
    pub fn set(&mut self, table: Table, key: &[u8], value: Option<&[u8]>) {
        let table = match table {
            Table::Files => &mut self.files,
            Table::Facts => &mut self.facts,
        };
        let outcome = match value {
            Some(value) => table.insert(key, (checksum(key, value), value)).map(drop),
            None => table.remove(key).map(drop),
        };
        self.failure = self.failure.take().or(outcome.err());
    }
}

/// Ours as well as redb's: a commit into a damaged page would give that page a good checksum.
fn checksum(key: &[u8], value: &[u8]) -> u64 {
    xxh3_64_with_seed(value, xxh3_64(key))
}

/// The index of one repository. Holds no file open between calls.
pub struct IndexStore {
    file: DatabaseFile,
    version: u64,
    /// The commit that we last loaded or made.
    commit: Option<u64>,
}

impl IndexStore {
    /// `version` names the code that gives the records their meaning.
    pub fn new(folder: &Path, version: u64) -> Self {
        Self { file: DatabaseFile::new(folder.join(INDEX_FILE)), version, commit: None }
    }

    /// When it was last written, if it exists.
    pub fn written(folder: &Path) -> Option<SystemTime> {
        folder.join(INDEX_FILE).metadata().ok()?.modified().ok()
    }

    /// Hands every record to `visit`. Returns false if the index is missing, damaged or of another
    /// version; whatever was visited must then be dropped.
    pub fn load(&mut self, visit: impl FnMut(Table, &[u8], &[u8])) -> bool {
        let lock = self.file.lock_to_read().map_err(Error::from);
        let loaded = lock.and_then(|lock| lock.read(|transaction| self.read_all(transaction, visit)));
        self.commit = loaded.inspect_err(|error| tracing::debug!(%error, "no usable index")).ok().flatten();
        self.commit.is_some()
    }

    fn read_all(
        &self,
        transaction: &ReadTransaction,
        mut visit: impl FnMut(Table, &[u8], &[u8]),
    ) -> Result<Option<u64>, redb::Error> {
        let meta = transaction.open_table(META)?;
        if meta.get(VERSION)?.map(|version| version.value()) != Some(self.version) {
            return Ok(None);
        }
        for table in [Table::Facts, Table::Files] {
            for record in transaction.open_table(table.definition())?.iter()? {
                let (key, value) = record?;
                let (sum, value) = value.value();
                if sum != checksum(key.value(), value) {
                    return Ok(None);
                }
                visit(table, key.value(), value);
            }
        }
        Ok(meta.get(COMMIT)?.map(|commit| commit.value()))
    }

    /// Writes `changes` over our last commit. If the file is gone or damaged, or another process has
    /// committed since, writes `everything` to a new file instead.
    pub fn commit(
        &mut self,
        changes: impl FnOnce(&mut Batch),
        everything: impl FnOnce(&mut Batch),
    ) -> Result<(), Error> {
        let expected = self.commit.take();
        let lock = self.file.lock_to_write()?;
        let next = RandomState::new().hash_one(expected);
        let amend = |transaction: &WriteTransaction| {
            let found = transaction.open_table(META)?.get(COMMIT)?.map(|commit| commit.value());
            if found == expected { self.write(transaction, next, changes) } else { Ok(false) }
        };
        if expected.is_none() || !lock.write(amend).unwrap_or(false) {
            lock.remove()?;
            lock.write(|transaction| self.write(transaction, next, everything))?;
        }
        self.commit = Some(next);
        Ok(())
    }

    /// Makes the next commit start a new file.
    pub fn forget(&mut self) {
        self.commit = None;
    }

    fn write(
        &self,
        transaction: &WriteTransaction,
        commit: u64,
        fill: impl FnOnce(&mut Batch),
    ) -> Result<bool, redb::Error> {
        let mut meta = transaction.open_table(META)?;
        meta.insert(VERSION, self.version)?;
        meta.insert(COMMIT, commit)?;
        let mut batch = Batch {
            files: transaction.open_table(Table::Files.definition())?,
            facts: transaction.open_table(Table::Facts.definition())?,
            failure: None,
        };
        fill(&mut batch);
        batch.failure.map_or(Ok(true), |failure| Err(failure.into()))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn put(key: &str) -> impl FnOnce(&mut Batch) {
        move |batch| batch.set(Table::Files, key.as_bytes(), Some(&key.as_bytes().repeat(3000)))
    }

    fn keys(folder: &Path, version: u64) -> Option<String> {
        let mut keys = String::new();
        let visit = |_, key: &[u8], value: &[u8]| {
            assert_eq!(value, key.repeat(3000));
            keys.push_str(str::from_utf8(key).unwrap())
        };
        IndexStore::new(folder, version).load(visit).then_some(keys)
    }

    #[test]
    fn changes_are_written_only_over_our_own_commit() {
        let folder = tempfile::tempdir().unwrap();
        let (mut ours, mut theirs) = (IndexStore::new(folder.path(), 1), IndexStore::new(folder.path(), 1));
        ours.commit(put("-"), put("a")).unwrap();
        ours.commit(put("b"), put("-")).unwrap();
        assert_eq!(keys(folder.path(), 1).unwrap(), "ab");

        assert!(theirs.load(|_, _, _| {}));
        theirs.commit(put("c"), put("-")).unwrap();
        assert_eq!(keys(folder.path(), 1).unwrap(), "abc");
        ours.commit(put("-"), put("d")).unwrap();
        assert_eq!(keys(folder.path(), 1).unwrap(), "d");
        assert_eq!(keys(folder.path(), 2), None);
    }

    #[test]
    fn a_damaged_file_loads_whole_or_not_at_all_and_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(INDEX_FILE);
        let mut store = IndexStore::new(folder.path(), 1);
        store.commit(put("-"), |batch| ["a", "b", "c"].into_iter().for_each(|key| put(key)(batch))).unwrap();
        let whole = fs::read(&path).unwrap();
        let used: Vec<usize> = (0..whole.len()).filter(|&at| whole[at] != 0).collect();

        let mut random = fastrand::Rng::with_seed(1);
        let mut refused = 0;
        for round in 0..60 {
            let mut damaged = whole.clone();
            match round % 3 {
                0 => damaged.truncate(random.usize(..whole.len())),
                1 => damaged[used[random.usize(..used.len())]] ^= random.u8(1..),
                _ => damaged[random.usize(..320)] ^= random.u8(1..),
            }
            fs::write(&path, damaged).unwrap();
            match keys(folder.path(), 1) {
                Some(keys) => assert_eq!(keys, "abc"),
                None => refused += 1,
            }
        }
        assert!(refused > 20);

        fs::write(&path, &whole[..100]).unwrap();
        store.commit(put("-"), put("z")).unwrap();
        assert_eq!(keys(folder.path(), 1).unwrap(), "z");
    }
}
