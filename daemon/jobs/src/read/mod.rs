//! From a tool's output to diagnostics and test results.
//!
//! Every line is shown to every format, since `make` and `npm` may run any tool.
//!
//! - `cargo`, `go` and `junit`: machine-readable output.
//! - `compilers` and `test_runners`: text, for the tools that have nothing better.
//! - `found`: what has been read so far, within limits. `places`: from a printed path to a file.

mod cargo;
mod compilers;
mod found;
mod go;
mod junit;
mod places;
mod test_runners;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use self::found::Found;
pub use self::junit::files as junit_files;
use crate::Report;

const MAX_OUTPUT_BYTES: usize = 64 * 1024;
const MAX_LINE_BYTES: usize = 2000;
const MAX_PROGRESS_BYTES: usize = 160;

/// Terminal escapes, and the other control characters but the tab.
static CONTROLS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\x1b\[[0-9;?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(\x07|\x1b\\)|[\x00-\x08\x0a-\x1f\x7f]")
});

pub struct Reader {
    found: Found,
    go: go::Events,
    compilers: compilers::Compilers,
    test_runners: test_runners::TestRunners,
    /// The last lines, as a person would have seen them.
    tail: VecDeque<u8>,
    omitted_bytes: u64,
    progress: String,
    is_finished: bool,
}

impl Reader {
    pub fn new(root: &Path, folder: &Path) -> Reader {
        Reader {
            found: Found::new(root, folder),
            go: go::Events::default(),
            compilers: compilers::Compilers::default(),
            test_runners: test_runners::TestRunners::default(),
            tail: VecDeque::new(),
            omitted_bytes: 0,
            progress: String::new(),
            is_finished: false,
        }
    }

    pub fn line(&mut self, line: &str) {
        if self.is_finished {
            return;
        }
        let event = line.starts_with("{\"").then(|| serde_json::from_str::<Value>(line).ok()).flatten();
        match event {
            Some(event) if event["reason"].is_string() => {
                cargo::read(&event, &mut self.found).lines().for_each(|line| self.keep(&tidy(line)));
            }
            Some(event) if event["Action"] == "build-output" => self.text(text_of(&event["Output"])),
            Some(event) if event["Action"].is_string() => {
                self.go.read(&event, &mut self.found);
                text_of(&event["Output"]).lines().for_each(|line| self.keep(&tidy(line)));
            }
            _ => self.text(line),
        }
    }

    /// `junit` names the reports that the run may have left, which know better than its text.
    pub fn finish(&mut self, junit: &[PathBuf]) {
        self.test_runners.close(&mut self.found);
        junit::read(junit, &mut self.found);
        self.is_finished = true;
    }

    pub fn report(&self) -> Report {
        let (front, back) = self.tail.as_slices();
        Report {
            progress: self.progress.clone(),
            output: String::from_utf8_lossy(&[front, back].concat()).into_owned(),
            omitted_output_bytes: self.omitted_bytes,
            ..self.found.report()
        }
    }

    fn text(&mut self, line: &str) {
        let line = tidy(line);
        if !self.test_runners.read(&line, &mut self.found) {
            self.compilers.read(&line, &mut self.found);
        }
        self.keep(&line);
    }

    fn keep(&mut self, line: &str) {
        if !line.trim().is_empty() {
            self.progress = shorten(line.trim(), MAX_PROGRESS_BYTES);
        }
        self.tail.extend(line.as_bytes());
        self.tail.push_back(b'\n');
        while self.tail.len() > MAX_OUTPUT_BYTES {
            let first_line = self.tail.iter().position(|&byte| byte == b'\n').map_or(1, |end| end + 1);
            self.tail.drain(..first_line);
            self.omitted_bytes += first_line as u64;
        }
    }
}

/// What a terminal would be left showing, cut short.
fn tidy(line: &str) -> String {
    let last = line.trim_end().rsplit('\r').next().unwrap_or_default();
    shorten(&CONTROLS.replace_all(last, ""), MAX_LINE_BYTES)
}

fn shorten(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        text.to_owned()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(bytes)])
    }
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// A named group; empty if the pattern or the match has none.
fn group<'t>(captures: &Captures<'t>, name: &str) -> &'t str {
    captures.name(name).map_or("", |it| it.as_str())
}

fn number(captures: &Captures<'_>, name: &str) -> u32 {
    group(captures, name).parse().unwrap_or(0)
}
