//! Answers, as functions of one view of the graph. Knows no transport, no storage and no I/O.
//!
//! A [`Query`] holds the view. Each of its questions gives a typed [`Answer`], which serialises as
//! `--json` and renders as text.
//!
//! - `lookup`: from what someone typed to a resource or a file.
//! - `read`: code with its context.
//! - `describe`: the line that stands for a resource.
//! - `grep`: names, descriptions and text.
//! - `listing`, `statistics`, `export`: the graph as a whole.

mod describe;
mod export;
mod grep;
mod listing;
mod lookup;
mod output;
mod plain;
mod query;
mod read;
mod statistics;
mod text;

pub use describe::subject_of;
pub use export::Properties;
pub use grep::{
    DeclarationHit, DeclarationSearch, FileMatches, GrepMode, GrepRequest, Group, Matches, Row, RowKind,
    Skipped, Tier,
};
pub use listing::{ListRequest, Listing, NodeCount};
pub use lookup::{Cause, Miss, Target, Wanted};
pub use output::{Answer, Ink, Printer, Rendered, Style};
pub use plain::plain;
pub use query::{Error, Query, Summary, nodes, parse_kind};
pub use read::{
    Covering, Entry, Excerpt, Note, ReadRequest, Reading, Related, Relation, Section, Unresolved,
};
pub use statistics::{Counts, LanguageStatistics, Statistics, SyntaxErrors};
pub use text::Text;
