//! The tables of `state.redb`: text keys in order, and values that are JSON or plain bytes.
//!
//! JSON, so that a record can gain a field and still be read by the releases before and after.

use std::marker::PhantomData;

use redb::{ReadTransaction, ReadableTable, TableDefinition, TableError, WriteTransaction};
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use crate::Error;

/// A checksum and a value. Ours as well as redb's: a commit into a damaged page would give it a good one.
type Row = (u64, &'static [u8]);

/// A table of `V`, or of `[u8]`. Its name is part of the stored format.
pub struct StateTable<V: ?Sized> {
    definition: TableDefinition<'static, &'static str, Row>,
    value: PhantomData<V>,
}

/// One transaction. Changing a table while reading fails.
pub enum Records<'a> {
    #[doc(hidden)]
    Reading(&'a ReadTransaction),
    #[doc(hidden)]
    Writing(&'a WriteTransaction),
}

impl<V: ?Sized> StateTable<V> {
    pub const fn new(name: &'static str) -> Self {
        Self { definition: TableDefinition::new(name), value: PhantomData }
    }

    pub fn remove(&self, records: &Records, key: &str) -> Result<(), Error> {
        Ok(self.set(records, key, None)?)
    }

    fn set(&self, records: &Records, key: &str, value: Option<&[u8]>) -> Result<(), redb::Error> {
        let Records::Writing(transaction) = records else { return Err(redb::Error::Unsupported) };
        let mut table = transaction.open_table(self.definition)?;
        match value {
            Some(value) => table.insert(key, (xxh3_64(value), value))?,
            None => table.remove(key)?,
        };
        Ok(())
    }

    /// The row of `key`, or every row.
    fn rows(&self, records: &Records, key: Option<&str>) -> Result<Vec<(String, Vec<u8>)>, redb::Error> {
        match records {
            Records::Writing(transaction) => rows(&transaction.open_table(self.definition)?, key),
            Records::Reading(transaction) => match transaction.open_table(self.definition) {
                Err(TableError::TableDoesNotExist(_)) => Ok(Vec::new()),
                table => rows(&table?, key),
            },
        }
    }
}

fn rows(
    table: &impl ReadableTable<&'static str, Row>,
    key: Option<&str>,
) -> Result<Vec<(String, Vec<u8>)>, redb::Error> {
    let range = match key {
        Some(key) => table.range(key..=key)?,
        None => table.iter()?,
    };
    let checked = range.map(|row| {
        let (key, value) = row?;
        match value.value() {
            (sum, value) if sum == xxh3_64(value) => Ok((key.value().to_owned(), value.to_vec())),
            _ => Err(redb::Error::Corrupted("a record does not match its checksum".to_owned())),
        }
    });
    checked.collect()
}

impl<V: Serialize + DeserializeOwned> StateTable<V> {
    /// In key order.
    pub fn all(&self, records: &Records) -> Result<Vec<(String, V)>, Error> {
        let rows = self.rows(records, None)?.into_iter();
        rows.map(|(key, value)| Ok((key, serde_json::from_slice(&value).map_err(|_| Error::Damaged)?)))
            .collect()
    }

    pub fn put(&self, records: &Records, key: &str, value: &V) -> Result<(), Error> {
        Ok(self.set(records, key, Some(&serde_json::to_vec(value).expect("records are plain data")))?)
    }
}

impl StateTable<[u8]> {
    pub fn bytes(&self, records: &Records, key: &str) -> Result<Option<Vec<u8>>, Error> {
        Ok(self.rows(records, Some(key))?.pop().map(|(_, value)| value))
    }

    pub fn put_bytes(&self, records: &Records, key: &str, value: &[u8]) -> Result<(), Error> {
        Ok(self.set(records, key, Some(value))?)
    }
}
