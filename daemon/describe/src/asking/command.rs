//! The `cli` provider: a program that reads a prompt on stdin and answers on stdout. No shell is involved.

use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use aracne_remote::Environment;

use super::{Fault, Reply};
use crate::line;

/// Set for the program. A request that carries it gets no hook's answer, no lazy fill and no sweep.
pub const IS_DESCRIBER: &str = "ARACNE_DESCRIBING";

const MAX_COMPLAINT_CHARS: usize = 300;

pub struct Program<'a> {
    pub words: Vec<String>,
    pub folder: &'a Path,
    pub environment: &'a Environment,
    pub timeout: Duration,
}

impl Program<'_> {
    pub fn split(typed: &str) -> Result<Vec<String>, String> {
        match shlex::split(typed) {
            None => Err("the command has a quote that is never closed".to_owned()),
            Some(words) if words.is_empty() => Err("the command is empty".to_owned()),
            Some(words) => Ok(words),
        }
    }

    pub fn ask(&self, prompt: &str, is_over: &dyn Fn() -> bool) -> Result<Reply, Fault> {
        let name = line::plain(&self.words[0]);
        let (status, stdout, stderr) = self.run(prompt, is_over).map_err(|error| {
            Fault::OfProvider(match error.kind() {
                io::ErrorKind::TimedOut => format!("`{name}` {error}"),
                _ => format!("cannot run `{name}`: {error}"),
            })
        })?;
        if status.success() {
            return Ok(Reply { text: stdout, is_truncated: false });
        }
        let said = line::plain(if stderr.trim().is_empty() { &stdout } else { &stderr });
        let end: String =
            said.chars().skip(said.chars().count().saturating_sub(MAX_COMPLAINT_CHARS)).collect();
        Err(Fault::OfBatch(
            format!("`{name}` failed ({status}): {end}").trim_end_matches([':', ' ']).to_owned(),
        ))
    }

    fn run(&self, prompt: &str, is_over: &dyn Fn() -> bool) -> io::Result<(ExitStatus, String, String)> {
        let is_path = self.words[0].contains(std::path::is_separator);
        let mut command =
            Command::new(if is_path { self.folder } else { Path::new("") }.join(&self.words[0]));
        command.args(&self.words[1..]).current_dir(self.folder);
        command.env_clear().envs(self.environment.variables()).env(IS_DESCRIBER, "1");
        // Claude Code refuses to start where this says that it is inside itself.
        command.env_remove("CLAUDECODE");
        let output = aracne_jobs::converse(command, prompt.as_bytes(), self.timeout, is_over)?;
        let text = |bytes: &[u8]| self.environment.redact(&String::from_utf8_lossy(bytes));
        Ok((output.status, text(&output.stdout), text(&output.stderr)))
    }
}
