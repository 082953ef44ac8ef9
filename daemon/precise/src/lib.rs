//! Compilers' indexes, in SCIP: making them, and turning them into answers for the graph.
//!
//! Invariant: an answer is given only for a name that stands, in the file as it is now, where the index
//! says and as the index spells it. Whatever else goes wrong leaves the resolver's own edges in place.
//!
//! - `indexers`: which program each sub-project needs; `running` runs those.
//! - `index`: a file of SCIP, as far as it is whole; `columns` turns its positions into bytes.
//! - `matching`: from occurrences to the graph's references and symbols.
//! - `outcome`: what became of each index.

mod columns;
mod index;
mod indexers;
mod matching;
mod outcome;
mod running;

pub use index::Index;
pub use indexers::{Indexer, indexers};
pub use matching::answers;
pub use outcome::{Outcome, Refusal, State, has_failed};
pub use running::Run;
