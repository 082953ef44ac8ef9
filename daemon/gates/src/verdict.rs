//! The checks by name, and their outcomes in words.

use std::fmt::Write;

use aracne_query::{Answer, Error, Rendered, Style};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    Index,
    Warnings,
    Tests,
    Typecheck,
    Layers,
    Policies,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    Failed,
    Skipped,
}

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub name: Check,
    pub status: Status,
    pub summary: String,
    pub problems: Vec<String>,
    /// How many problems are not listed.
    pub left_out: usize,
    /// What to do about a failure.
    pub remedy: String,
    /// What could not be checked.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    /// No check failed.
    pub passed: bool,
    pub checks: Vec<Outcome>,
}

impl Check {
    const ALL: [Check; 6] =
        [Check::Index, Check::Warnings, Check::Tests, Check::Typecheck, Check::Layers, Check::Policies];

    pub fn word(self) -> &'static str {
        ["index", "warnings", "tests", "typecheck", "layers", "policies"][self as usize]
    }

    /// An empty `only` means all.
    pub fn chosen(only: &[String], skip: &[String]) -> Result<Vec<Check>, Error> {
        let words = Check::ALL.map(Check::word);
        if let Some(unknown) = only.iter().chain(skip).find(|name| !words.contains(&name.trim())) {
            return Err(Error::Invalid(format!(
                "unknown check `{unknown}`; use one of {}",
                words.join(", ")
            )));
        }
        let names = |list: &[String], check: Check| list.iter().any(|name| name.trim() == check.word());
        let is_wanted = |&check: &Check| (only.is_empty() || names(only, check)) && !names(skip, check);
        let chosen: Vec<Check> = Check::ALL.into_iter().filter(is_wanted).collect();
        if chosen.is_empty() { Err(Error::Invalid("every check is skipped".to_owned())) } else { Ok(chosen) }
    }

    pub fn passed(self, summary: impl Into<String>) -> Outcome {
        let (problems, remedy, notes) = Default::default();
        Outcome {
            name: self,
            status: Status::Passed,
            summary: summary.into(),
            problems,
            left_out: 0,
            remedy,
            notes,
        }
    }

    pub fn skipped(self, reason: impl Into<String>) -> Outcome {
        Outcome { status: Status::Skipped, ..self.passed(reason) }
    }

    pub fn failed(self, summary: impl Into<String>, problems: Vec<String>, remedy: &str) -> Outcome {
        Outcome { status: Status::Failed, problems, remedy: remedy.to_owned(), ..self.passed(summary) }
    }
}

impl Status {
    pub fn word(self) -> &'static str {
        ["passed", "failed", "skipped"][self as usize]
    }
}

impl Verdict {
    /// Lists at most `limit` problems a check; 0 means all.
    pub fn of(mut checks: Vec<Outcome>, limit: usize) -> Verdict {
        for check in checks.iter_mut().filter(|check| limit > 0 && check.problems.len() > limit) {
            check.left_out += check.problems.drain(limit..).count();
        }
        Verdict { passed: checks.iter().all(|it| it.status != Status::Failed), checks }
    }

    pub fn failures(&self) -> impl Iterator<Item = &Outcome> {
        self.checks.iter().filter(|it| it.status == Status::Failed)
    }
}

impl Outcome {
    pub fn text(&self, style: Style) -> String {
        let (word, colour) = match self.status {
            Status::Passed => ("passed ", "32"),
            Status::Failed => ("FAILED ", "1;31"),
            Status::Skipped => ("skipped", "2"),
        };
        let word =
            if style == Style::Color { format!("\x1b[{colour}m{word}\x1b[0m") } else { word.to_owned() };
        let mut text = format!("{word} {}: {}\n", self.name.word(), self.summary);
        for line in self.problems.iter().flat_map(|problem| problem.lines()) {
            let _ = writeln!(text, "  {line}");
        }
        if self.left_out > 0 {
            let _ = writeln!(text, "  … {} more", self.left_out);
        }
        for note in &self.notes {
            let _ = writeln!(text, "  Not checked: {note}");
        }
        if !self.remedy.is_empty() {
            let _ = writeln!(text, "  To do: {}", self.remedy);
        }
        text
    }
}

impl Answer for Verdict {
    fn render(&self, style: Style) -> Rendered {
        let text: String = self.checks.iter().map(|check| check.text(style)).collect();
        Rendered { stdout: text.into_bytes(), stderr: String::new(), exit_code: self.exit_code() }
    }

    fn exit_code(&self) -> u32 {
        (!self.passed).into()
    }
}
