//! Word search over any documents with fields. Knows nothing of declarations.

mod bm25;
mod question;
mod terms;

pub use bm25::{Document, Field, Match, WordIndex};
pub use question::Question;
pub use terms::{Analyzer, identifiers, is_filler, parts};
