//! What `state.redb` keeps of each change: enough to take it back. These records are a stored format.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use aracne_store::{Records, StateStore, StateTable};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::disk::{Content, Swap};
use crate::{Change, Error};

const ENTRIES: StateTable<Entry> = StateTable::new("undo_entries");
/// Each file's bytes before a change.
const CONTENTS: StateTable<[u8]> = StateTable::new("undo_contents");

/// The oldest changes are forgotten beyond either bound. The latest is always kept.
const MAX_ENTRIES: usize = 100;
const MAX_BYTES: u64 = 32 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stage {
    Applying,
    Applied,
    Undoing,
    /// Its contents are dropped. The entry stays, to recognise a repeated request.
    Undone,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub number: u64,
    pub stage: Stage,
    pub command: String,
    pub time: u64,
    /// Of the requests that made it and undid it.
    pub token: String,
    pub undo_token: String,
    pub files: Vec<FileEntry>,
    /// Those that it created, outermost first.
    pub folders: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FileEntry {
    pub path: String,
    /// Before the change. No size means no file.
    size: Option<u64>,
    mode: Option<u32>,
    /// The [`digest`] of what the change left.
    pub after: Option<String>,
}

pub(crate) fn digest(content: &Option<Content>) -> Option<String> {
    content.as_ref().map(|content| format!("{:032x}", xxh3_128(&content.bytes)))
}

impl Entry {
    pub fn new(number: u64, command: &str, token: &str, swaps: &[Swap], folders: Vec<String>) -> Self {
        let files = swaps.iter().map(|Swap { path, from, to }| FileEntry {
            path: path.clone(),
            size: from.as_ref().map(|from| from.bytes.len() as u64),
            mode: from.as_ref().and_then(|from| from.mode),
            after: digest(to),
        });
        Self {
            number,
            stage: Stage::Applying,
            command: command.to_owned(),
            time: SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs()),
            token: token.to_owned(),
            undo_token: String::new(),
            files: files.collect(),
            folders,
        }
    }

    pub fn is_unfinished(&self) -> bool {
        matches!(self.stage, Stage::Applying | Stage::Undoing)
    }

    pub fn change(&self) -> Change {
        let paths = self.files.iter().map(|file| file.path.clone()).collect();
        Change { number: self.number, command: self.command.clone(), time: self.time, paths }
    }

    fn key(&self) -> String {
        format!("{:016x}", self.number)
    }

    fn content_key(&self, file: &FileEntry) -> String {
        format!("{}/{}", self.key(), file.path)
    }

    fn drop_contents(&self, records: &Records) -> Result<(), aracne_store::Error> {
        self.files.iter().try_for_each(|file| CONTENTS.remove(records, &self.content_key(file)))
    }
}

pub(crate) struct Journal {
    store: Arc<StateStore>,
    /// The entries as of a count of foreign commits. Loading them checks the whole file.
    known: Mutex<Option<(u64, Vec<Entry>)>>,
}

impl Journal {
    pub fn new(store: Arc<StateStore>) -> Self {
        Self { store, known: Mutex::default() }
    }

    /// Oldest first.
    pub fn entries(&self) -> Result<Vec<Entry>, Error> {
        let known = self.known.lock().unwrap_or_else(PoisonError::into_inner).clone();
        match known {
            Some((commits, entries)) if commits == self.store.foreign_commits() => Ok(entries),
            _ => Ok(self.store.read(all)?),
        }
    }

    pub fn begin(&self, entry: &Entry, swaps: &[Swap]) -> Result<(), Error> {
        self.commit(entry, |records| {
            let earlier =
                entry.files.iter().zip(swaps).filter_map(|(file, swap)| Some((file, swap.from.as_ref()?)));
            earlier.into_iter().try_for_each(|(file, from)| {
                CONTENTS.put_bytes(records, &entry.content_key(file), &from.bytes)
            })
        })
    }

    pub fn save(&self, entry: &Entry) -> Result<(), Error> {
        self.commit(entry, |_| Ok(()))
    }

    /// Saves an entry that is applied or undone, and drops what is no longer needed.
    pub fn finish(&self, entry: &Entry) -> Result<(), Error> {
        self.commit(entry, |records| {
            if entry.stage == Stage::Undone {
                return entry.drop_contents(records);
            }
            let mut bytes = 0;
            for (age, old) in all(records)?.iter().rev().enumerate() {
                let kept = old.files.iter().filter(|_| old.stage != Stage::Undone);
                bytes += kept.filter_map(|file| file.size).sum::<u64>();
                if age >= MAX_ENTRIES || (age > 0 && bytes > MAX_BYTES) {
                    old.drop_contents(records)?;
                    ENTRIES.remove(records, &old.key())?;
                }
            }
            Ok(())
        })
    }

    /// One for each of the entry's files.
    pub fn earlier_contents(&self, entry: &Entry) -> Result<Vec<Option<Content>>, Error> {
        let load = |records: &Records| -> Result<Vec<_>, _> {
            entry.files.iter().map(|file| CONTENTS.bytes(records, &entry.content_key(file))).collect()
        };
        let mut stored = self.store.read(load)?.into_iter();
        let contents = entry.files.iter().map(|file| match stored.next().flatten() {
            None if file.size.is_some() => Err(Error::Refused(format!("the journal has lost {}", file.path))),
            bytes => Ok(bytes.map(|bytes| Content { bytes, mode: file.mode })),
        });
        contents.collect()
    }

    fn commit(
        &self,
        entry: &Entry,
        also: impl Fn(&Records) -> Result<(), aracne_store::Error>,
    ) -> Result<(), Error> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        *known = None;
        let commits = self.store.foreign_commits();
        let entries = self.store.write(|records| {
            ENTRIES.put(records, &entry.key(), entry)?;
            also(records)?;
            all(records)
        })?;
        *known = Some((commits, entries));
        Ok(())
    }
}

fn all(records: &Records) -> Result<Vec<Entry>, aracne_store::Error> {
    Ok(ENTRIES.all(records)?.into_iter().map(|(_, entry)| entry).collect())
}
