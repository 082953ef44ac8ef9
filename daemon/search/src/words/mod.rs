//! Word search over any documents with fields. Knows nothing of declarations.

mod document;
mod index;
mod question;
mod terms;

pub use document::{Document, Field};
pub use index::{Match, WordIndex};
pub use question::Question;
pub use terms::{Analyzer, identifiers, is_filler, parts};
