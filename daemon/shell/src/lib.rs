//! Shell commands that read or search, and what the graph adds to their output.
//!
//! Invariant: the real searcher decides which lines a search of files prints. We only put `#` lines
//! among and after them, so none is lost or invented. Nothing here runs a program.
//!
//! - `line`: from a command line to its pipelines and their words.
//! - `forms`: from words to the read or search that they ask for.
//! - `operands`: from a typed word to a file, a folder or a declaration.
//! - `serve`: the answer of `arac cmd`.
//! - `annotate`: additions to what a real command printed; `rows` and `headers` do so for searches.
//! - `quoted`: the code that an answer shows from files that were not named.
//! - `told`: what a conversation has heard already.

mod annotate;
mod forms;
mod headers;
mod line;
mod operands;
mod quoted;
mod rows;
mod serve;
mod told;

pub use annotate::annotate_line;
pub use forms::{Form, is_line_filter};
pub use line::{Line, Pipeline, Stage};
pub use operands::indexed_file;
pub use quoted::quote_no_other_file;
pub use serve::{Invocation, Plan, annotate_search, plan};
pub use told::Told;
