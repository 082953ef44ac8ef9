//! A finished command, and what can be asserted of it.

use std::cell::Cell;
use std::fmt;
use std::io::Write;
use std::process::{Command, Output, Stdio};
use std::thread;

/// Looking at stdout also asserts success, unless [`Run::exits`] has said what to expect: a failed
/// command would otherwise omit anything.
pub struct Run {
    line: String,
    output: Output,
    stdout: String,
    stderr: String,
    expected_code: Cell<i32>,
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        Run::new(command, output)
    }

    /// Runs `command` with `input` on its stdin.
    pub fn fed(command: &mut Command, input: &[u8]) -> Run {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        Run::new(command, output)
    }

    fn new(command: &Command, output: Output) -> Run {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let line = format!("{:?}", command.get_args().collect::<Vec<_>>());
        Run {
            line,
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
            output,
            expected_code: Cell::new(0),
        }
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Run {
        assert!(self.code() == Some(code), "expected exit code {code}\n{self}");
        self.expected_code.set(code);
        self
    }

    #[track_caller]
    pub fn succeeds(&self) -> &Run {
        self.exits(0)
    }

    /// Stdout contains `text`.
    #[track_caller]
    pub fn shows(&self, text: &str) -> &Run {
        assert!(self.stdout().contains(text), "expected stdout to show {text:?}\n{self}");
        self
    }

    #[track_caller]
    pub fn omits(&self, text: &str) -> &Run {
        assert!(!self.stdout().contains(text), "expected stdout to omit {text:?}\n{self}");
        self
    }

    /// Stdout is exactly `text`.
    #[track_caller]
    pub fn prints(&self, text: &str) -> &Run {
        assert!(self.stdout() == text, "expected stdout to be\n{text}\n{self}");
        self
    }

    /// Stderr contains `text`.
    #[track_caller]
    pub fn complains(&self, text: &str) -> &Run {
        assert!(self.stderr.contains(text), "expected stderr to say {text:?}\n{self}");
        self
    }

    /// Stderr is empty.
    #[track_caller]
    pub fn is_quiet(&self) -> &Run {
        assert!(self.stderr.is_empty(), "expected nothing on stderr\n{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        let parsed = serde_json::from_str(self.stdout());
        assert!(parsed.is_ok(), "expected JSON: {parsed:?}\n{self}");
        parsed.unwrap()
    }

    #[track_caller]
    pub fn stdout(&self) -> &str {
        &self.exits(self.expected_code.get()).stdout
    }

    #[track_caller]
    pub fn stdout_bytes(&self) -> &[u8] {
        &self.exits(self.expected_code.get()).output.stdout
    }

    pub fn stderr(&self) -> &str {
        &self.stderr
    }

    /// `None` if a signal ended it.
    pub fn code(&self) -> Option<i32> {
        self.output.status.code()
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Run { line, output, stdout, stderr, .. } = self;
        write!(f, "--- {line}: {}\n--- stdout\n{stdout}--- stderr\n{stderr}", output.status)
    }
}
