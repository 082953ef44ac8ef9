//! Which files a repository has, and which have changed.
//!
//! A [`Tree`] keeps a [`Listing`] of every file that is not ignored, using the events of a [`Monitor`]
//! as hints. A [`Scope`] picks the ones to index. Nothing here knows a language or parses a file.

mod git;
mod ignores;
mod listing;
mod monitor;
mod path;
mod scope;
mod stamp;
#[cfg(test)]
mod tests;
mod tree;
mod walk;
mod watcher;

pub use git::{common_folder, other_worktrees};
pub use listing::{Entry, Listing, Unusable};
pub use monitor::{Backend, Health, Monitor, WatchOptions};
pub use path::relative;
pub use scope::Scope;
pub use stamp::{Contents, Stamp, read, stream};
pub use tree::{Events, Evidence, Touched, Tree};
pub use walk::files_in_unlisted;
