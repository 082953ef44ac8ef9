//! What a read gives.

use aracne_model::Confidence;
use serde::Serialize;

use crate::{Miss, Summary, Text};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Reading {
    /// The resources that were asked for and found, in that order.
    pub resources: Vec<Summary>,
    /// In the order asked.
    pub files: Vec<Excerpt>,
    /// What the code refers to.
    pub context: Section,
    pub related: Vec<Related>,
    /// What refers to the code. Only with `read.context_filter` at `full`.
    pub used_by: Section,
    /// One for each `path:10-20`.
    pub covering: Vec<Covering>,
    pub unresolved: Vec<Unresolved>,
    /// The graph knows no memories, so whoever has them fills these two in.
    pub notes: Vec<Note>,
    pub more_notes: usize,
    #[serde(skip)]
    pub(super) speaks_in_lines: bool,
}

/// What is shown of one file.
#[derive(Clone, Debug, Serialize)]
pub struct Excerpt {
    pub path: String,
    /// Imports, declarations and `⋯` markers, with LF line ends; or all of a file that is not indexed.
    pub source: Text,
    pub indexed: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Section {
    pub entries: Vec<Entry>,
    /// How many entries were cut.
    pub more: usize,
    /// Counting stopped at `more`.
    pub more_uncounted: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    #[serde(flatten)]
    pub resource: Summary,
    /// What it is to the code that was read: `base class`, `constructor`, a kind.
    pub role: Option<&'static str>,
    pub confidence: Confidence,
    /// The start of a variable's initial value.
    pub value: Option<String>,
    /// A member that the type which was read lacks, or an implementer that lacks one.
    pub need_to_implement: bool,
    /// Only with `read.context_filter` at `full`.
    pub source: Option<Text>,
    pub members: Vec<Entry>,
}

/// What stands in one relation to a resource that was read.
#[derive(Clone, Debug, Serialize)]
pub struct Related {
    pub relation: Relation,
    /// That resource's ID.
    pub of: String,
    #[serde(flatten)]
    pub section: Section,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    ImplementedBy,
    InheritedBy,
    UsedBy,
}

#[derive(Clone, Debug, Serialize)]
pub struct Covering {
    pub asked: String,
    /// The innermost declarations on those lines; the file if there is none.
    pub resources: Vec<Summary>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Unresolved {
    pub asked: String,
    #[serde(flatten)]
    pub miss: Miss,
}

/// A memory, in brief.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Note {
    pub memory_id: String,
    /// The ID of the declaration that it is anchored to.
    pub resource: String,
    pub category: String,
    /// One line.
    pub text: String,
    /// The declaration's code has changed since.
    pub changed: bool,
    /// A later memory's ID, or empty.
    pub superseded_by: String,
}

impl Note {
    /// As much of a memory's ID as text shows.
    pub fn short_id(id: &str) -> &str {
        &id[..id.floor_char_boundary(8)]
    }
}

impl Section {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.more == 0
    }
}
