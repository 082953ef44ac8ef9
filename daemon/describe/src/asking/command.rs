//! The `cli` provider: a program that reads a prompt on stdin and answers on stdout. No shell is involved.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use aracne_proto::platform::ProcessTree;
use aracne_remote::Environment;

use super::{Fault, Reply};
use crate::line;

/// Set for the program. A request that carries it gets no hook's answer, no lazy fill and no sweep.
pub const IS_DESCRIBER: &str = "ARACNE_DESCRIBING";

const LOOK_EVERY: Duration = Duration::from_millis(10);
const MAX_OUTPUT_BYTES: u64 = 16 << 20;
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

    /// Through nameless files, which unlike pipes need no thread and cannot be held open by a grandchild.
    fn run(&self, prompt: &str, is_over: &dyn Fn() -> bool) -> io::Result<(ExitStatus, String, String)> {
        let (mut stdin, stdout, stderr) =
            (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        stdin.write_all(prompt.as_bytes())?;
        stdin.rewind()?;
        let is_path = self.words[0].contains(std::path::is_separator);
        let mut command =
            Command::new(if is_path { self.folder } else { Path::new("") }.join(&self.words[0]));
        command.args(&self.words[1..]).current_dir(self.folder);
        command.env_clear().envs(self.environment.variables()).env(IS_DESCRIBER, "1");
        // Claude Code refuses to start where this says that it is inside itself.
        command.env_remove("CLAUDECODE");
        command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);

        let (mut child, started) = (ProcessTree::spawn(command)?, Instant::now());
        let why = loop {
            if let Some(status) = child.exit_status()? {
                return Ok((status, self.text_of(stdout)?, self.text_of(stderr)?));
            } else if started.elapsed() > self.timeout {
                break format!("did not answer within {} s", self.timeout.as_secs());
            } else if stdout.metadata()?.len() + stderr.metadata()?.len() > MAX_OUTPUT_BYTES {
                break format!("printed more than {} MiB", MAX_OUTPUT_BYTES >> 20);
            } else if is_over() {
                break "was interrupted".to_owned();
            }
            thread::sleep(LOOK_EVERY);
        };
        child.end(Duration::ZERO);
        Err(io::Error::new(io::ErrorKind::TimedOut, why))
    }

    fn text_of(&self, mut file: File) -> io::Result<String> {
        let mut bytes = Vec::new();
        file.rewind()?;
        file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
        Ok(self.environment.redact(&String::from_utf8_lossy(&bytes)))
    }
}
