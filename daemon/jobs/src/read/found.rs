//! What has been read so far. Past a limit things are only counted.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use super::places::Places;
use super::{shorten, tidy};
use crate::{Diagnostic, Location, Report, Severity, TestCounts, TestFailure};

/// Of errors, of warnings and of failures.
const MAX_KEPT: usize = 500;
const MAX_TOLD_APART: usize = 100_000;
const MAX_MESSAGE_BYTES: usize = 500;
/// A context keeps this many lines of its start and of its end: runners differ in where they put the cause.
const CONTEXT_LINES: usize = 10;
const CONTEXT_LINE_BYTES: usize = 200;

pub struct Found {
    pub places: Places,
    pub tests: Option<TestCounts>,
    pub failures: Vec<TestFailure>,
    diagnostics: Vec<Diagnostic>,
    errors: u32,
    warnings: u32,
    /// Tools repeat themselves, for each target and in their summaries.
    seen: HashSet<u64>,
    hasher: RandomState,
}

/// The start and the end of what one test printed.
#[derive(Default)]
pub struct Context {
    lines: Vec<String>,
    omitted: usize,
}

impl Found {
    pub fn new(root: &Path, folder: &Path) -> Found {
        Found {
            places: Places::new(root, folder),
            tests: None,
            failures: Vec::new(),
            diagnostics: Vec::new(),
            errors: 0,
            warnings: 0,
            seen: HashSet::new(),
            hasher: RandomState::new(),
        }
    }

    pub fn diagnostic(&mut self, severity: Severity, location: Location, code: &str, message: &str) {
        let lines: Vec<String> = message.lines().map(|line| tidy(line.trim())).collect();
        let message = shorten(&lines.join(" "), MAX_MESSAGE_BYTES);
        let key = self.hasher.hash_one((&location.path, location.line, location.column, &message));
        if self.seen.len() < MAX_TOLD_APART && !self.seen.insert(key) {
            return;
        }
        let count = if severity == Severity::Error { &mut self.errors } else { &mut self.warnings };
        *count = count.saturating_add(1);
        if *count as usize <= MAX_KEPT {
            self.diagnostics.push(Diagnostic { severity, location, code: code.to_owned(), message });
        }
    }

    pub fn counts(&mut self) -> &mut TestCounts {
        self.tests.get_or_insert_default()
    }

    /// `folders` are where the paths in its context may start, besides the job's own folder.
    pub fn failure(&mut self, name: &str, context: &Context, folders: &[&str]) {
        if self.failures.len() < MAX_KEPT {
            let context = context.text();
            let location =
                self.places.first_in(&context, folders).or_else(|| self.places.first_in(name, folders));
            let (name, location) = (shorten(&tidy(name), MAX_MESSAGE_BYTES), location.unwrap_or_default());
            let failure = TestFailure { name, location, context };
            if !self.failures.contains(&failure) {
                self.failures.push(failure);
            }
        }
    }

    pub fn report(&self) -> Report {
        let mut diagnostics = self.diagnostics.clone();
        diagnostics.sort_by_key(|it| it.severity);
        let Found { errors, warnings, tests, .. } = *self;
        Report { errors, warnings, diagnostics, tests, failures: self.failures.clone(), ..Report::default() }
    }
}

impl Context {
    pub fn push(&mut self, text: &str) {
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            if self.lines.len() == 2 * CONTEXT_LINES {
                self.lines.remove(CONTEXT_LINES);
                self.omitted += 1;
            }
            self.lines.push(shorten(&tidy(line), CONTEXT_LINE_BYTES));
        }
    }

    fn text(&self) -> String {
        let indent = |line: &String| line.len() - line.trim_start_matches([' ', '\t']).len();
        let shared = self.lines.iter().map(indent).min().unwrap_or(0);
        let mut lines: Vec<&str> = self.lines.iter().map(|line| &line[shared..]).collect();
        let gap = format!("… {} line(s)", self.omitted);
        if self.omitted > 0 {
            lines.insert(CONTEXT_LINES, &gap);
        }
        lines.join("\n")
    }
}
