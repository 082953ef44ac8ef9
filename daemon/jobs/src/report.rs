//! What is known of a job. Serialised, it is the output of `--json`.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use serde::Serialize;

use crate::read::Reader;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    #[default]
    Queued,
    Running,
    Succeeded,
    Failed,
    Cancelled,
    TimedOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Location {
    /// From the root; as the tool printed it, for a file outside. Empty if the tool named none.
    pub path: String,
    /// Counted from 1; 0 if unknown.
    pub line: u32,
    pub column: u32,
    /// The ID of the declaration around it, for whoever has the graph to fill in.
    pub declaration: String,
    /// The file has changed since the tool spoke of it, so the line may mean something else now.
    pub outdated: bool,
    #[serde(skip)]
    pub(crate) stamp: Option<(SystemTime, u64)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnostic {
    pub severity: Severity,
    #[serde(flatten)]
    pub location: Location,
    /// Such as `E0308`. Empty if the tool gave none.
    pub code: String,
    pub message: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct TestCounts {
    pub passed: u32,
    pub failed: u32,
    pub skipped: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct TestFailure {
    pub name: String,
    #[serde(flatten)]
    pub location: Location,
    /// What the test printed, cut short.
    pub context: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    pub id: String,
    pub state: State,
    /// The folder that it runs in, from the root.
    pub project: String,
    pub command: String,
    /// Absent until the program has ended by itself.
    pub exit_code: Option<i32>,
    pub elapsed_ms: u64,
    /// The last thing that a running tool said.
    pub progress: String,
    /// These count all that were seen, listed or not.
    pub errors: u32,
    pub warnings: u32,
    /// Errors first.
    pub diagnostics: Vec<Diagnostic>,
    /// Absent if no test results were recognised.
    pub tests: Option<TestCounts>,
    pub failures: Vec<TestFailure>,
    /// The end of the output.
    pub output: String,
    /// How much came before `output`.
    pub omitted_output_bytes: u64,
}

impl State {
    pub fn has_ended(self) -> bool {
        !matches!(self, State::Queued | State::Running)
    }

    pub fn word(self) -> &'static str {
        match self {
            State::Queued => "queued",
            State::Running => "running",
            State::Succeeded => "succeeded",
            State::Failed => "failed",
            State::Cancelled => "cancelled",
            State::TimedOut => "timed_out",
        }
    }
}

impl Severity {
    pub fn word(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
        }
    }
}

impl Location {
    /// Whether it is in a file of the repository.
    pub fn is_ours(&self) -> bool {
        self.stamp.is_some()
    }

    pub(crate) fn stamp_of(file: &Path) -> Option<(SystemTime, u64)> {
        let metadata = fs::metadata(file).ok().filter(fs::Metadata::is_file)?;
        Some((metadata.modified().ok()?, metadata.len()))
    }
}

impl Report {
    /// What can be read from the output of a command that someone else ran.
    pub fn of_output(root: &Path, output: &str) -> Report {
        let mut reader = Reader::new(root, root);
        output.lines().for_each(|line| reader.line(line));
        reader.finish(&[]);
        reader.report()
    }

    pub fn locations(&mut self) -> impl Iterator<Item = &mut Location> {
        let diagnostics = self.diagnostics.iter_mut().map(|it| &mut it.location);
        diagnostics.chain(self.failures.iter_mut().map(|it| &mut it.location))
    }

    /// Keeps the first `limit` of each list.
    pub fn cut(&mut self, limit: usize) {
        self.diagnostics.truncate(limit);
        self.failures.truncate(limit);
    }

    pub(crate) fn mark_outdated(&mut self, root: &Path) {
        for location in self.locations().filter(|it| it.is_ours()) {
            location.outdated = Location::stamp_of(&root.join(&location.path)) != location.stamp;
        }
    }
}
