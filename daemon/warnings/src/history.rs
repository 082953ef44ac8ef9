//! What is remembered of each file's references, and how `state.redb` keeps it. These records are a
//! stored format.
//!
//! Invariant: a record is only a suspicion, spelled in IDs, names and paths. Whether it is a warning
//! is judged anew against each graph, so one that is out of date or comes from elsewhere does no harm.

use std::collections::{BTreeMap, BTreeSet};

use aracne_model::ContentHash;
use aracne_store::{StateError, StateStore, StateTable};
use serde::{Deserialize, Serialize};

use crate::signature::Signature;

/// By the path of the file that holds the references.
const FILES: StateTable<FileHistory> = StateTable::new("warning_history");

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FileHistory {
    pub removals: BTreeSet<Removal>,
    pub reshapings: Vec<Reshaping>,
    /// By key, the standing warnings that a change raised, and whether each has been told.
    /// One that was there when the repository was first indexed is not in here, and so is never pushed.
    pub raised: BTreeMap<String, bool>,
}

/// A declaration as it was when a reference reached it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Target {
    pub id: String,
    pub path: String,
    /// How many syntax errors its file had. With more, it may only be hidden from the parser.
    pub errors: usize,
}

impl Target {
    /// What the IDs of its overloads start with.
    pub fn stem(&self) -> &str {
        self.id.rfind('(').map_or(&self.id, |open| &self.id[..=open])
    }
}

/// References that reached a node which then went.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Removal {
    /// The local ID of the node that they stand in.
    pub from: String,
    /// The identifier, and the chain that ends in it: `add` and `cart.add`.
    pub name: String,
    pub spelling: String,
    pub target: Target,
    /// The ID of the type that it was a member of.
    pub owner: Option<String>,
    /// The dependencies that the file's imports were taken for once their modules had gone.
    pub mistaken_for: BTreeSet<String>,
}

/// Calls by one caller, made when the callee was different.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Reshaping {
    /// The caller's local ID, and the version of its file up to which we know that it was not edited.
    pub from: String,
    pub content: ContentHash,
    pub name: String,
    pub target: Target,
    /// The callee's ID after the change, where IDs hold parameters. Otherwise the same as the target's.
    pub successor: String,
    pub earlier: Signature,
    pub uses_result: bool,
    /// The calls are on receivers of unknown type. The callee may then also be gone.
    pub is_possible: bool,
    /// So far the change is harmless. It is kept in memory alone, so that taking it back is harmless too.
    #[serde(skip)]
    pub is_dormant: bool,
}

impl Reshaping {
    pub fn is_about_the_same_calls(&self, other: &Reshaping) -> bool {
        let is_same_callee = [&self.target.id, &self.successor].contains(&&other.target.id);
        self.from == other.from
            && self.name == other.name
            && self.is_possible == other.is_possible
            && is_same_callee
    }
}

impl FileHistory {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.removals.iter().map(|it| &it.target).chain(self.reshapings.iter().map(|it| &it.target))
    }

    /// The part that is stored.
    pub fn lasting(&self) -> FileHistory {
        let reshapings = self.reshapings.iter().filter(|it| !it.is_dormant).cloned().collect();
        FileHistory { removals: self.removals.clone(), reshapings, raised: self.raised.clone() }
    }

    /// Takes in what another process has stored. With `is_ours_newer`, only what it has told.
    pub fn merge(&mut self, theirs: FileHistory, is_ours_newer: bool) {
        for (key, is_told) in theirs.raised {
            if !is_ours_newer || self.raised.contains_key(&key) {
                *self.raised.entry(key).or_default() |= is_told;
            }
        }
        if !is_ours_newer {
            self.removals.extend(theirs.removals);
            theirs.reshapings.into_iter().for_each(|reshaping| self.add_reshaping(reshaping));
        }
    }

    /// Calls are judged against the earliest signature that they were left with.
    pub fn add_reshaping(&mut self, later: Reshaping) {
        match self
            .reshapings
            .iter_mut()
            .find(|it| it.content == later.content && it.is_about_the_same_calls(&later))
        {
            Some(earlier) => earlier.successor = later.successor,
            None => self.reshapings.push(later),
        }
    }
}

pub(crate) fn load(store: &StateStore) -> Result<Vec<(String, FileHistory)>, StateError> {
    store.read(|records| FILES.all(records))
}

pub(crate) fn save(store: &StateStore, files: &[(String, FileHistory)]) -> Result<(), StateError> {
    store.write(|records| {
        files.iter().try_for_each(|(path, history)| match history.is_empty() {
            true => FILES.remove(records, path),
            false => FILES.put(records, path, history),
        })
    })
}
