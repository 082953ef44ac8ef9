//! Connects coding agents to Aracne, and disconnects them.
//!
//! Each of the `hosts` says what its files should hold, [`plan`] works out the new bytes with the
//! editors in `files`, and only then is anything written. `setup`, `--dry-run`, `disable` and
//! `doctor` are all that one plan, so they cannot disagree.
//!
//! Invariant: a user's file changes only by what we add, and `disable` takes exactly that away.
//! Held by the `setup` end-to-end tests.

mod contract;
mod files;
mod git;
mod hosts;
pub mod plan;
mod record;
mod site;
pub mod wizard;

use std::fmt::Display;
use std::path::Path;

pub use files::json::{Document as JsonDocument, Entry as JsonEntry};
pub use files::stage::{Change, Stage, write_whole};
pub use hosts::{DESCRIBER, Host};
pub use site::{Site, is_home, load_config, on_path, program_beside};

/// Why nothing was done, in words for the user.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// For `map_err`: "`path`: cause".
    fn in_file<C: Display>(path: &Path) -> impl Fn(C) -> Error {
        move |cause| Error(format!("{}: {cause}", path.display()))
    }
}
