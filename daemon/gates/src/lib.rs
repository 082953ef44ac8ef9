//! Whether a change is really done.
//!
//! Invariant: a check that could not look says so, and is never reported as passed.
//!
//! - `verdict`: the checks by name, and their outcomes in words. `checks` and `typecheck`: each one's rule.
//! - `ledger`: edits and test runs. `test_runs`: which shell commands are test runs.
//! - `projects`: sub-projects and their type checkers. `suggest`: layers from them.
//! - `branch` and `review`: the same questions about a pull request.

mod branch;
pub mod checks;
mod ledger;
mod projects;
mod review;
mod suggest;
mod test_runs;
mod typecheck;
mod verdict;

pub use branch::Branch;
pub use ledger::{Entry, Ledger};
pub use projects::{Project, find_projects};
pub use review::Review;
pub use suggest::suggest_layers;
pub use test_runs::TestCommand;
pub use typecheck::{Typecheck, declaration_around, name_declarations};
pub use verdict::{Check, Outcome, Status, Verdict};
