//! What is kept on disk, in redb.
//!
//! Records are plain bytes here: their owners give them meaning.

mod database;
mod index;
mod state;
mod vectors;

pub use database::Error;
pub use index::{Batch, IndexStore, Table};
pub use state::{Records, StateError, StateStore, StateTable, is_routine_file};
pub use vectors::VectorStore;
