//! Edits and test runs, in the order that they happened. An [`Entry`] is a stored format.
//!
//! Invariant: a reader sees every entry that was handed in before it asked, written yet or not.

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, SystemTime};

use aracne_store::{StateError, StateStore, StateTable};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// By time in nanoseconds, as 20 digits, and then by place among those written together.
const ENTRIES: StateTable<Entry> = StateTable::new("ledger");
const MAX_ENTRIES: usize = 1000;
const MAX_DATA_BYTES: usize = 16 * 1024;
const MAX_COMMAND_BYTES: usize = 500;

const EDIT: &str = "edit";
const TEST: &str = "test";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    /// RFC 3339, in UTC.
    pub time: String,
    pub event: String,
    #[serde(default)]
    pub data: Map<String, Value>,
    #[serde(skip)]
    nanoseconds: u128,
}

type Task = Box<dyn FnOnce(&StateStore) + Send>;

pub struct Ledger {
    store: Arc<StateStore>,
    /// To the thread that writes behind a hook's answer, which the first such entry starts.
    behind: OnceLock<Sender<Task>>,
}

impl Entry {
    fn new(event: &str, data: Map<String, Value>, at: SystemTime) -> Entry {
        let nanoseconds = at.duration_since(SystemTime::UNIX_EPOCH).unwrap_or(Duration::ZERO).as_nanos();
        Entry {
            time: humantime::format_rfc3339_seconds(at).to_string(),
            event: event.to_owned(),
            data,
            nanoseconds,
        }
    }

    /// `file` is root-relative.
    pub fn edit(file: &str, at: SystemTime) -> Entry {
        Entry::new(EDIT, Map::from_iter([("file".to_owned(), file.into())]), at)
    }

    /// `at` is when the run began, if that is known: it cannot vouch for an edit made while it ran.
    pub fn test(command: &str, passed: Option<bool>, at: SystemTime) -> Entry {
        let command = &command[..command.floor_char_boundary(MAX_COMMAND_BYTES)];
        let mut data = Map::from_iter([("command".to_owned(), command.into())]);
        data.extend(passed.map(|passed| ("passed".to_owned(), passed.into())));
        Entry::new(TEST, data, at)
    }

    /// One that somebody typed.
    pub fn parse(event: &str, json: &str) -> Result<Entry, String> {
        if event.is_empty()
            || event.len() > 40
            || !event.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it))
        {
            return Err("the event is one word, such as `edit` or `test`".to_owned());
        }
        if json.len() > MAX_DATA_BYTES {
            return Err(format!("the data is larger than {} KiB", MAX_DATA_BYTES >> 10));
        }
        let json = json.trim_start_matches('\u{feff}').trim();
        let data: Map<String, Value> = serde_json::from_str(if json.is_empty() { "{}" } else { json })
            .map_err(|error| format!("the data is not a JSON object: {error}"))?;
        let event = if matches!(event, "test-run" | "test_run") { TEST } else { event };
        match event {
            EDIT if !data.get("file").is_some_and(Value::is_string) => {
                Err(r#"an edit needs {"file": "PATH"}"#.to_owned())
            }
            TEST if data.get("passed").is_some_and(|it| !it.is_boolean()) => {
                Err("`passed` is true or false".to_owned())
            }
            _ => Ok(Entry::new(event, data, SystemTime::now())),
        }
    }

    /// Whether the `tests` check looks at entries of its kind.
    pub fn counts(&self) -> bool {
        [EDIT, TEST].contains(&self.event.as_str())
    }

    /// The ledger also serves languages that have tests and are not indexed.
    pub fn is_source(path: &str) -> bool {
        aracne_model::looks_like_source(path)
    }

    pub(crate) fn edited_source(&self) -> Option<&str> {
        self.data.get("file")?.as_str().filter(|path| self.event == EDIT && Entry::is_source(path))
    }

    pub(crate) fn is_failed_test(&self) -> bool {
        self.event == TEST && self.data.get("passed") == Some(&Value::Bool(false))
    }

    fn vouches(&self) -> bool {
        self.event == TEST && !self.is_failed_test()
    }
}

/// The entries after the last test run that is not known to have failed.
pub(crate) fn untested(entries: &[Entry]) -> &[Entry] {
    &entries[entries.iter().rposition(Entry::vouches).map_or(0, |last| last + 1)..]
}

impl Ledger {
    pub fn new(store: Arc<StateStore>) -> Ledger {
        Ledger { store, behind: OnceLock::new() }
    }

    /// The oldest first.
    pub fn entries(&self) -> Result<Vec<Entry>, StateError> {
        self.flush();
        Ok(self.store.read(|records| ENTRIES.all(records))?.into_iter().map(|(_, entry)| entry).collect())
    }

    /// Returns once it is on disk.
    pub fn record(&self, entry: &Entry) -> Result<(), StateError> {
        write(&self.store, std::slice::from_ref(entry))
    }

    /// Returns at once. `entries` runs on another thread.
    pub fn record_soon(&self, entries: impl FnOnce() -> Vec<Entry> + Send + 'static) {
        let behind = self.behind.get_or_init(|| {
            let (store, (sender, tasks)) = (self.store.clone(), mpsc::channel::<Task>());
            thread::spawn(move || tasks.into_iter().for_each(|task| task(&store)));
            sender
        });
        let _ = behind.send(Box::new(|store| {
            if let Err(error) = write(store, &entries()) {
                tracing::warn!(%error, "the ledger could not be written");
            }
        }));
    }

    /// Returns once all that was handed in is on disk, or has failed to be.
    pub fn flush(&self) {
        if let Some(behind) = self.behind.get() {
            let (done, wait) = mpsc::channel::<()>();
            let _ = behind.send(Box::new(|_| drop(done)));
            let _ = wait.recv();
        }
    }
}

fn write(store: &StateStore, entries: &[Entry]) -> Result<(), StateError> {
    store.write(|records| {
        for (place, entry) in entries.iter().enumerate() {
            ENTRIES.put(records, &format!("{:020}-{place:04}", entry.nanoseconds), entry)?;
        }
        let all = ENTRIES.all(records)?;
        // However much follows it, the latest edit stays, so that age never makes it look tested.
        let edit = all.iter().rposition(|(_, entry)| entry.edited_source().is_some());
        let run = all.iter().rposition(|(_, entry)| entry.vouches());
        let old = all.iter().enumerate().filter(|(place, _)| ![edit, run].contains(&Some(*place)));
        old.take(all.len().saturating_sub(MAX_ENTRIES))
            .try_for_each(|(_, (key, _))| ENTRIES.remove(records, key))
    })
}
