//! What a search gives.

use std::sync::Arc;

use serde::Serialize;

use super::GrepMode;
use super::pattern::Pattern;
use crate::{Summary, Text};

#[derive(Clone, Debug, Serialize)]
pub struct Matches {
    /// Runs of rows, best first; with context lines, in file order. Only in the mode `Content`.
    pub groups: Vec<Group>,
    /// By path. In the mode `Content`, only the binary files that match.
    pub files: Vec<FileMatches>,
    /// Matching lines, or in the other modes files, that the row limit cut.
    pub more: usize,
    /// Name and description matches that were cut.
    pub more_declarations: usize,
    /// Files that could not be searched.
    pub skipped: Vec<Skipped>,
    #[serde(skip)]
    pub(super) layout: Layout,
}

/// Rows of one file that belong to one declaration, or to none.
#[derive(Clone, Debug, Serialize)]
pub struct Group {
    pub path: Arc<str>,
    pub resource: Option<Summary>,
    pub tier: Tier,
    pub rows: Vec<Row>,
}

/// What about a declaration matched, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    Name,
    Description,
    Text,
}

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub line: u32,
    pub kind: RowKind,
    /// Without its line end.
    pub text: Text,
    /// Bytes of a very long line that were cut from its start, and from its end.
    pub cut_before: u32,
    pub cut_after: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RowKind {
    Match,
    /// Stands for a declaration whose name or description matches, though none of its lines does.
    Declaration,
    Context,
}

#[derive(Clone, Debug, Serialize)]
pub struct FileMatches {
    pub path: Arc<str>,
    /// Matching lines.
    pub count: usize,
    pub binary: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Skipped {
    pub path: Arc<str>,
    pub reason: String,
}

/// What printing needs besides the matches.
#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub pattern: Pattern,
    pub mode: GrepMode,
    pub has_context: bool,
    pub speaks_in_lines: bool,
    /// The worst tier whose groups get a header, if any do.
    pub headers: Option<Tier>,
}
