//! One declaration's descriptions, as `state.redb` holds them. This is a stored format.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use aracne_anchor::{Anchor, Print};
use aracne_model::Description;
use aracne_store::StateTable;
use serde::{Deserialize, Serialize};

/// By [`Key`], so that a record keeps its row through moves and renames.
pub const RECORDS: StateTable<Record> = StateTable::new("descriptions");
/// Its one row holds the hash of the last `descriptions.jsonl` that was taken in.
pub const SEEN_SIDECAR: StateTable<String> = StateTable::new("descriptions_sidecar");
pub const SEEN_SIDECAR_ROW: &str = "hash";

/// Earlier versions are kept so that an undo, or a switch of branches, costs no model call.
const MAX_VERSIONS: usize = 3;

static LAST_KEY: AtomicU64 = AtomicU64::new(0);

/// Orders records by when they were asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(u64);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// Where the declaration was last seen.
    pub anchor: Anchor,
    /// Each for other code. The first is shown.
    pub versions: Vec<Version>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub text: Arc<str>,
    /// What it was written for.
    pub code: Print,
    pub origin: Origin,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub replaces_comment: bool,
}

/// Of two descriptions of the same code, the earlier origin wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Written,
    Imported,
    /// Taken in from `descriptions.jsonl` without being asked.
    Committed,
}

impl Key {
    /// Later than any other that this process has made or seen.
    pub fn next() -> Key {
        let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_nanos() as u64);
        LAST_KEY.fetch_max(now, Relaxed);
        Key(LAST_KEY.fetch_add(1, Relaxed) + 1)
    }

    pub fn parse(row: &str) -> Option<Key> {
        let number = u64::from_str_radix(row, 16).ok()?;
        LAST_KEY.fetch_max(number, Relaxed);
        Some(Key(number))
    }

    pub fn row(self) -> String {
        format!("{:016x}", self.0)
    }
}

impl Version {
    /// A package or a dependency has no code, and so never has other code.
    pub fn is_for(&self, code: &Print) -> bool {
        self.code.has_code_of(code) || self.code.is_empty() && code.is_empty()
    }
}

impl Record {
    pub fn new(anchor: Anchor, version: Version) -> Record {
        Record { anchor, versions: vec![version] }
    }

    pub fn shown(&self) -> &Version {
        &self.versions[0]
    }

    pub fn is_stale(&self) -> bool {
        !self.shown().is_for(&self.anchor.print)
    }

    pub fn description(&self) -> Description {
        let Version { text, replaces_comment, .. } = self.shown().clone();
        Description { text, is_stale: self.is_stale(), replaces_comment }
    }

    /// Whether the two differ in more than line numbers, which are not worth a commit.
    pub fn differs_from(&self, other: &Record) -> bool {
        let (ours, theirs) = (&self.anchor, &other.anchor);
        (&ours.id, &ours.rel_path, &ours.print, &self.versions)
            != (&theirs.id, &theirs.rel_path, &theirs.print, &other.versions)
    }

    /// Puts first the version that fits the code as it is now.
    pub fn settle(&mut self) {
        let now = &self.anchor.print;
        // One that came with no hashes is taken at its word.
        if let Some(fitting) = self.versions.iter().position(|it| it.code.is_empty() || it.is_for(now)) {
            self.versions[fitting].code = now.clone();
            self.versions[..=fitting].rotate_right(1);
        }
        self.versions.truncate(MAX_VERSIONS);
    }

    /// Takes over the versions of an earlier record of the same declaration.
    pub fn absorb(&mut self, earlier: Record) {
        for version in earlier.versions {
            match self.versions.iter_mut().find(|it| it.is_for(&version.code)) {
                Some(rival) if version.origin < rival.origin => *rival = version,
                Some(_) => {}
                None => self.versions.push(version),
            }
        }
        self.settle();
    }
}
