//! `vectors.redb`, the cache that lets a text be embedded only once.
//!
//! Invariant: it holds the vectors of one embedder, and a load for another finds none.

use std::path::Path;

use redb::{ReadTransaction, ReadableTable, TableDefinition, WriteTransaction};

use crate::Error;
use crate::database::DatabaseFile;

/// Has one key: the embedder's identity.
const EMBEDDER: TableDefinition<&str, ()> = TableDefinition::new("embedder");
const VECTORS: TableDefinition<u64, &[u8]> = TableDefinition::new("vectors");

/// Holds no file open between calls.
pub struct VectorStore {
    file: DatabaseFile,
    embedder: String,
}

impl VectorStore {
    pub fn new(folder: &Path, embedder: &str) -> Self {
        Self { file: DatabaseFile::new(folder.join("vectors.redb")), embedder: embedder.to_owned() }
    }

    /// Empty if the file is missing, another embedder's or damaged. A damaged one is removed.
    pub fn load<T>(&self, decode: impl Fn(&[u8]) -> T) -> Vec<(u64, T)> {
        let Ok(lock) = self.file.lock_to_write() else { return Vec::new() };
        let read = |transaction: &ReadTransaction| {
            let mut vectors = Vec::new();
            if transaction.open_table(EMBEDDER)?.get(self.embedder.as_str())?.is_some() {
                for record in transaction.open_table(VECTORS)?.iter()? {
                    let (key, bytes) = record?;
                    vectors.push((key.value(), decode(bytes.value())));
                }
            }
            Ok(vectors)
        };
        let loaded = match lock.read(read) {
            // Its last writer was killed, and only a writer can put that right.
            Err(Error::Redb(redb::Error::RepairAborted)) => {
                lock.write(|_| Ok(false)).and_then(|_| lock.read(read))
            }
            loaded => loaded,
        };
        loaded.inspect_err(|_| drop(lock.remove())).unwrap_or_default()
    }

    /// Sets each record, or removes it given `None`. Another embedder's vectors are dropped.
    pub fn commit(&self, records: &[(u64, Option<Vec<u8>>)]) -> Result<(), Error> {
        self.file.lock_to_write()?.write(|transaction| self.write(transaction, records)).map(drop)
    }

    fn write(
        &self,
        transaction: &WriteTransaction,
        records: &[(u64, Option<Vec<u8>>)],
    ) -> Result<bool, redb::Error> {
        if transaction.open_table(EMBEDDER)?.get(self.embedder.as_str())?.is_none() {
            transaction.delete_table(EMBEDDER)?;
            transaction.delete_table(VECTORS)?;
            transaction.open_table(EMBEDDER)?.insert(self.embedder.as_str(), ())?;
        }
        let mut vectors = transaction.open_table(VECTORS)?;
        for (key, bytes) in records {
            match bytes {
                Some(bytes) => vectors.insert(key, bytes.as_slice())?,
                None => vectors.remove(key)?,
            };
        }
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_damaged_file_loads_whole_or_not_at_all_and_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let (store, path) = (VectorStore::new(folder.path(), "tiny"), folder.path().join("vectors.redb"));
        let (vector, mut random) = (vec![7; 3000], fastrand::Rng::with_seed(1));
        let mut refused = 0;
        for round in 0..20 {
            store.commit(&[(1, Some(vector.clone()))]).unwrap();
            let mut bytes = fs::read(&path).unwrap();
            let used: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at] == 7).collect();
            match round % 2 {
                0 => bytes.truncate(round * bytes.len() / 20),
                _ => bytes[used[random.usize(..used.len())]] ^= random.u8(1..),
            }
            fs::write(&path, bytes).unwrap();
            let loaded = store.load(<[u8]>::to_vec);
            assert!(loaded.is_empty() || loaded == [(1, vector.clone())]);
            refused += usize::from(loaded.is_empty());
        }
        assert!(refused > 10);
    }
}
