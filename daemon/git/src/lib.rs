//! Runs the caller's git.
//!
//! Invariant: git is found in an absolute folder of `PATH`, works on the folder that it is given
//! whatever the daemon inherited, asks nothing at a terminal, and starts no monitor of the repository's.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, thread};

#[derive(Clone, Copy)]
pub struct Git<'a> {
    pub root: &'a Path,
    /// The caller's `PATH`.
    pub search_path: Option<&'a str>,
}

impl Git<'_> {
    /// Gives what it printed.
    pub fn run(&self, arguments: &[&str]) -> io::Result<Vec<u8>> {
        finish(self.spawn(arguments)?)
    }

    /// The same, with these lines on its stdin.
    pub fn run_fed(&self, arguments: &[&str], lines: &[&str]) -> io::Result<Vec<u8>> {
        let mut child = self.spawn(arguments)?;
        let mut input = child.stdin.take().expect("it is piped");
        thread::scope(|scope| {
            // If git ends early, what it says is the cause.
            scope.spawn(move || input.write_all((lines.join("\n") + "\n").as_bytes()));
            finish(child)
        })
    }

    /// The contents of each blob.
    pub fn blobs(&self, blobs: &[&str]) -> io::Result<Vec<Vec<u8>>> {
        if blobs.is_empty() {
            return Ok(Vec::new());
        }
        let output = self.run_fed(&["cat-file", "--batch"], blobs)?;
        let mut rest = &output[..];
        let mut next = || {
            let (header, after) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')? + 1);
            let size: usize = str::from_utf8(header).ok()?.trim_end().rsplit(' ').next()?.parse().ok()?;
            rest = after.get(size + 1..)?;
            Some(after[..size].to_vec())
        };
        let lacks = |blob| io::Error::other(format!("git lacks the object {blob}"));
        blobs.iter().map(|blob| next().ok_or_else(|| lacks(blob))).collect()
    }

    /// The commit that a branch, tag or other name stands for.
    pub fn commit(&self, name: &str) -> Option<String> {
        let found = self.run(&["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]);
        Some(String::from_utf8_lossy(&found.ok()?).trim().to_owned())
    }

    /// With all three streams piped. Fails with `NotFound` if there is no git.
    pub fn spawn(&self, arguments: &[&str]) -> io::Result<Child> {
        // With a full path and no other folder or `PATH`, starting a process copies none of the daemon's memory.
        let name = format!("git{}", env::consts::EXE_SUFFIX);
        let search_path =
            self.search_path.map(Into::into).or_else(|| env::var_os("PATH")).unwrap_or_default();
        let folders = env::split_paths(&search_path).filter(|folder| folder.is_absolute());
        let Some(program) = folders.map(|folder| folder.join(&name)).find(|path| path.is_file()) else {
            return Err(io::Error::new(io::ErrorKind::NotFound, "git is not on PATH; install it"));
        };
        let mut command = Command::new(program);
        command.arg("-C").arg(self.root).args(["-c", "core.fsmonitor=false"]).args(arguments);
        // A git hook may have started the daemon, and these would outlive it.
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"] {
            command.env_remove(variable);
        }
        command.env("LC_ALL", "C").env("GIT_OPTIONAL_LOCKS", "0").env("GIT_TERMINAL_PROMPT", "0");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.spawn().map_err(cannot_run)
    }
}

/// Waits for a git that was spawned, and gives the rest of what it printed.
pub fn finish(child: Child) -> io::Result<Vec<u8>> {
    let output = child.wait_with_output().map_err(cannot_run)?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => {
            Err(io::Error::other(format!("git failed: {}", String::from_utf8_lossy(&output.stderr).trim())))
        }
    }
}

fn cannot_run(error: io::Error) -> io::Error {
    io::Error::other(format!("cannot run git: {error}"))
}
