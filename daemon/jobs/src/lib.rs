//! Runs a project's build tools, and reads their diagnostics and test results. Knows no graph.
//!
//! Invariant: a job that is cancelled or runs out of time leaves no process behind, and whatever a
//! tool prints, a job holds a bounded amount of it.
//!
//! - `toolchain`: from a folder and an action to a command.
//! - `invocation`: a command, and finding its program.
//! - `converse`: a program that answers one request, outside the queue.
//! - `runner`: the queue and its slots. `job`: one process, from start to end.
//! - `read`: from each tool's output to diagnostics and test results.
//! - `report`: what is known of a job; `summary` puts that in words.

mod converse;
mod invocation;
mod job;
mod read;
mod report;
mod runner;
mod summary;
mod toolchain;

pub use converse::converse;
pub use invocation::{Invocation, Variables};
pub use job::Job;
pub use report::{Diagnostic, Location, Report, Severity, State, TestCounts, TestFailure};
pub use runner::{Limits, Runner};
pub use summary::{code_block, code_span};
pub use toolchain::{Action, Build, Toolchain};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request is at fault.
    #[error("{0}")]
    Invalid(String),
    #[error("{0} is not installed, or not on PATH")]
    NotInstalled(String),
    #[error("{0} jobs are waiting for a slot already; wait for one, or cancel one")]
    Busy(usize),
    #[error("cannot start the job: {0}")]
    Io(#[from] std::io::Error),
}

fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
