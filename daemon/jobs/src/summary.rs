//! A report as a short page of Markdown.
//!
//! Invariant: all that a tool printed stands in a code span or block that it cannot end.

use std::fmt::{self, Write};

use crate::{Diagnostic, Location, Report, State};

/// How much of the output stands in for diagnostics, when none explains what happened.
const OUTPUT_LINES: usize = 30;
const OUTPUT_BYTES: usize = 3000;

impl Report {
    /// With `all_output`, all of the output that was kept.
    pub fn markdown(&self, all_output: bool) -> String {
        let mut page = format!("{}\n", self.headline());
        if !self.progress.is_empty() {
            let _ = writeln!(page, "Now: {}", code_span(&self.progress));
        }
        if self.errors + self.warnings > 0 {
            let lines: Vec<String> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
            let _ = write!(page, "\n{} error(s), {} warning(s):\n", self.errors, self.warnings);
            page += &code_block(&lines.join("\n"));
            page += &left_out(self.errors + self.warnings, lines.len());
        }
        if let Some(tests) = self.tests {
            let _ = write!(
                page,
                "\nTests: {} passed, {} failed, {} skipped\n",
                tests.passed, tests.failed, tests.skipped
            );
        }
        for failure in &self.failures {
            let place = failure.location.to_string();
            let place = if place.is_empty() { place } else { format!(" at {}", code_span(&place)) };
            let _ = write!(page, "\n{}{place}\n{}", code_span(&failure.name), code_block(&failure.context));
        }
        if !self.failures.is_empty() {
            page += &left_out(self.tests.map_or(0, |it| it.failed), self.failures.len());
        }
        let output = match self.state {
            _ if all_output => &self.output,
            State::Succeeded if self.tests.is_some() || self.warnings > 0 => "",
            State::Queued | State::Running => "",
            _ if self.errors > 0 || !self.failures.is_empty() => "",
            _ => self.last_output(),
        };
        if !output.trim().is_empty() {
            let is_whole = self.omitted_output_bytes == 0 && output.len() >= self.output.trim_end().len();
            let _ = write!(
                page,
                "\n{}:\n{}",
                if is_whole { "Output" } else { "End of the output" },
                code_block(output)
            );
        }
        page
    }

    pub fn headline(&self) -> String {
        let seconds = self.elapsed_ms as f64 / 1000.0;
        let state = match (self.state, self.exit_code) {
            (State::Queued, _) => "waits for a slot".to_owned(),
            (State::Running, _) => format!("has been running for {seconds:.1} s"),
            (State::Succeeded, _) => format!("succeeded in {seconds:.1} s"),
            (State::Failed, Some(code)) => format!("failed with exit code {code} after {seconds:.1} s"),
            (State::Failed, None) => "could not start".to_owned(),
            (State::Cancelled, _) => format!("was cancelled after {seconds:.1} s"),
            (State::TimedOut, _) => format!("timed out after {seconds:.1} s"),
        };
        let folder =
            if self.project.is_empty() { String::new() } else { format!(" in {}", code_span(&self.project)) };
        format!("Job {} {state}: {}{folder}", self.id, code_span(&self.command))
    }

    /// Drops all of the output but [`Report::last_output`].
    pub fn keep_last_output(&mut self) {
        let omitted = self.output.trim_end().len() - self.last_output().len();
        self.output.drain(..omitted);
        self.omitted_output_bytes += omitted as u64;
    }

    /// The last few lines.
    pub fn last_output(&self) -> &str {
        let output = self.output.trim_end();
        let by_lines = output.rmatch_indices('\n').nth(OUTPUT_LINES - 1).map_or(0, |(at, _)| at + 1);
        &output[by_lines.max(output.ceil_char_boundary(output.len().saturating_sub(OUTPUT_BYTES)))..]
    }
}

fn left_out(total: u32, shown: usize) -> String {
    match (total as usize).saturating_sub(shown) {
        0 => String::new(),
        more => format!("… {more} more\n"),
    }
}

impl Location {
    fn place(&self) -> String {
        let numbers = [self.line, self.column].into_iter().take_while(|&number| number > 0);
        numbers.fold(self.path.clone(), |place, number| format!("{place}:{number}"))
    }

    fn remark(&self) -> String {
        match self {
            Location { outdated: true, .. } => " (the file has changed since)".to_owned(),
            Location { declaration, .. } if declaration.is_empty() => String::new(),
            Location { declaration, .. } => format!(" (in {declaration})"),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.place(), self.remark())
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Diagnostic { severity, location, code, message } = self;
        if !location.path.is_empty() {
            write!(f, "{}: ", location.place())?;
        }
        let code = if code.is_empty() { String::new() } else { format!("[{code}]") };
        write!(f, "{}{code}: {message}{}", severity.word(), location.remark())
    }
}

/// More backticks than any run in the text, and at least `least`.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// Markdown in which `text` stays text, on one line.
pub fn code_span(text: &str) -> String {
    let fence = fence(text, 1);
    let space = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{space}{}{space}{fence}", text.replace(['\n', '\r'], " "))
}

/// Markdown in which the lines of `text` stay text. Empty for no text.
pub fn code_block(text: &str) -> String {
    let fence = fence(text, 3);
    if text.trim().is_empty() { String::new() } else { format!("{fence}\n{}\n{fence}\n", text.trim_end()) }
}
