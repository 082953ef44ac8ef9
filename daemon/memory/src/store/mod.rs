//! `memory.db`, which any number of processes use at once.
//!
//! Invariant: it is the user's data. It is migrated and never rebuilt, and one that is damaged or of a
//! later version is left as it is.

pub mod artifacts;
pub mod entities;
pub mod insights;
pub mod journeys;
pub mod links;
pub mod memories;
pub mod projects;

use std::fs::File;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use aracne_proto::platform::FileIdentity;
use rusqlite::types::Type;
use rusqlite::{Connection, Row, ToSql, Transaction, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::home::{Home, cannot};
use crate::project::ALL;
use crate::{Result, failed, invalid, lock};

/// Each takes the database from one version to the next. A released one never changes.
const MIGRATIONS: &[&str] = &[include_str!("schema-1.sql")];
/// `ARAC`, which tells the file from any other SQLite database.
const APPLICATION_ID: i64 = 0x4152_4143;
/// How long a write waits for another process's, such as a large import.
const PATIENCE: Duration = Duration::from_secs(120);
const MAX_IDLE: usize = 2;

pub type Parameters<'a> = &'a [&'a dyn ToSql];

pub struct Db {
    connection: Connection,
    file: (PathBuf, Option<FileIdentity>),
}

/// Opening a connection costs more than most commands do.
#[derive(Default)]
pub struct Pool(Mutex<Vec<Db>>);

impl Pool {
    /// Creates the store if there is none.
    pub fn with<T>(&self, home: &Home, work: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        let outcome = self.take(home).and_then(|db| {
            let outcome = work(&db);
            let mut idle = lock(&self.0);
            idle.truncate(MAX_IDLE - 1);
            idle.push(db);
            outcome
        });
        outcome.map_err(|error| match error {
            crate::Error::Store(cause) => {
                failed(format!("cannot use {}: {cause}", home.database().display()))
            }
            other => other,
        })
    }

    pub fn close(&self) {
        lock(&self.0).clear();
    }

    fn take(&self, home: &Home) -> Result<Db> {
        let file = (home.database(), FileIdentity::of(&home.database()));
        let mut idle = lock(&self.0);
        idle.retain(|db| db.file == file);
        let kept = idle.pop();
        drop(idle);
        let db = kept.map_or_else(|| Db::open(home), Ok)?;
        db.migrate(home)?;
        Ok(db)
    }
}

impl Db {
    fn open(home: &Home) -> Result<Db> {
        home.create()?;
        let connection = Connection::open(home.database())?;
        connection.busy_timeout(PATIENCE)?;
        connection.set_prepared_statement_cache_capacity(64);
        connection.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST; PRAGMA foreign_keys = ON",
        )?;
        Ok(Db { connection, file: (home.database(), FileIdentity::of(&home.database())) })
    }

    fn migrate(&self, home: &Home) -> Result<()> {
        let version = || {
            let sql = "SELECT user_version, application_id = ?1 OR NOT EXISTS (SELECT * FROM sqlite_schema)
                       FROM pragma_user_version, pragma_application_id";
            let path = self.file.0.display();
            match self
                .first(sql, &[&APPLICATION_ID], |row| Ok((row.get::<_, u32>(0)? as usize, row.get(1)?)))?
            {
                Some((version, true)) if version <= MIGRATIONS.len() => Ok(version),
                Some((_, true)) => {
                    Err(failed(format!("{path} was written by a later Aracne; upgrade to use it")))
                }
                _ => Err(failed(format!("{path} is some other program's database"))),
            }
        };
        if version()? == MIGRATIONS.len() {
            return Ok(());
        }
        // SQLite does not wait for its own locks while it switches to WAL.
        let path = home.folder.join("memory.lock");
        let _turn =
            File::create(&path).and_then(|file| file.lock().map(|()| file)).map_err(cannot("lock", &path))?;
        self.connection.execute_batch("PRAGMA journal_mode = WAL")?;
        self.write(|| {
            MIGRATIONS[version()?..].iter().try_for_each(|step| self.connection.execute_batch(step))?;
            let marks = format!(
                "PRAGMA user_version = {}; PRAGMA application_id = {APPLICATION_ID}",
                MIGRATIONS.len()
            );
            Ok(self.connection.execute_batch(&marks)?)
        })
    }

    /// All or nothing, and on disk when it returns.
    pub fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let outcome = work()?;
        transaction.commit()?;
        Ok(outcome)
    }

    /// Sees no write that another process makes meanwhile.
    pub fn snapshot<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _transaction = self.connection.unchecked_transaction()?;
        work()
    }

    /// Gives how many rows changed.
    pub fn run(&self, sql: &str, parameters: Parameters) -> Result<usize> {
        Ok(self.connection.prepare_cached(sql)?.execute(parameters)?)
    }

    pub fn each(
        &self,
        sql: &str,
        parameters: Parameters,
        take: &mut dyn FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let mut rows = statement.query(parameters)?;
        while let Some(row) = rows.next()? {
            take(row)?;
        }
        Ok(())
    }

    pub fn all<T>(
        &self,
        sql: &str,
        parameters: Parameters,
        read: fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.each(sql, parameters, &mut |row| Ok(read(row).map(|it| all.push(it))?))?;
        Ok(all)
    }

    /// Of a query that gives one row or none.
    pub fn first<T>(
        &self,
        sql: &str,
        parameters: Parameters,
        read: fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all(sql, parameters, read)?.into_iter().next())
    }

    /// 0 for no row, and for null.
    pub fn number(&self, sql: &str, parameters: Parameters) -> Result<i64> {
        Ok(self.first(sql, parameters, |row| row.get::<_, Option<i64>>(0))?.flatten().unwrap_or(0))
    }

    pub fn texts(&self, sql: &str, parameters: Parameters) -> Result<Vec<String>> {
        self.all(sql, parameters, |row| row.get(0))
    }

    pub fn new_id(&self) -> Result<String> {
        Ok(self.texts("SELECT lower(hex(randomblob(16)))", &[])?.remove(0))
    }

    /// Respells a time of any zone and precision as it is stored. An empty one becomes the present.
    pub fn respell_time(&self, field: &str, time: &mut String) -> Result<()> {
        let sql = "SELECT strftime('%Y-%m-%dT%H:%M:%fZ', ?1) WHERE ?1 GLOB '[1-9][0-9][0-9][0-9]-*'";
        *time = match self.first(sql, &[time], |row| row.get(0))?.flatten() {
            Some(respelled) => respelled,
            None if time.is_empty() => now(),
            None => return invalid(format!("`{field}` must be a time such as 2026-01-31T09:30:00Z")),
        };
        Ok(())
    }
}

/// The condition on the column `project`, for a query whose first parameter is this scope.
pub fn within(scope: &str) -> &'static str {
    if scope == ALL { "?1 = '*'" } else { "project = ?1" }
}

pub fn now() -> String {
    time(SystemTime::now())
}

pub fn days_ago(days: u32) -> String {
    let then = SystemTime::now().checked_sub(Duration::from_secs(u64::from(days) * 86_400));
    time(then.unwrap_or(SystemTime::UNIX_EPOCH).max(SystemTime::UNIX_EPOCH))
}

pub fn time(time: SystemTime) -> String {
    humantime::format_rfc3339_millis(time).to_string()
}

/// The day of a stored time.
pub fn date(time: &str) -> &str {
    time.split('T').next().unwrap_or_default()
}

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain data")
}

pub fn json_in<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}
