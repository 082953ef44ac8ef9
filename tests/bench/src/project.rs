//! A scratch copy of a project, with a daemon and a home of its own.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use aracne_model::Dialect;
use aracne_proto::v1::Resource;
use rayon::prelude::*;
use tempfile::TempDir;

use crate::service::Service;
use crate::timing::{time, time_infallible};

/// A file written more recently than this is read again at a restart, which a real checkout is spared.
const SETTLING: Duration = Duration::from_millis(2100);

pub struct SourceFile {
    pub path: String,
    pub dialect: &'static Dialect,
    pub bytes: Vec<u8>,
}

impl SourceFile {
    pub fn lines(&self) -> usize {
        self.bytes.iter().filter(|&&byte| byte == b'\n').count()
    }

    /// What starts a comment of one line.
    pub fn comment(&self) -> &'static str {
        self.dialect.language.profile().lexicon.line_comments[0]
    }
}

pub struct Project {
    /// Of the folder that it was copied from.
    pub name: String,
    pub root: PathBuf,
    /// The code that the daemon indexed.
    pub files: Vec<SourceFile>,
    /// Every function and method, sorted by ID.
    pub functions: Vec<Resource>,
    arac: PathBuf,
    home: TempDir,
}

impl Project {
    pub fn empty() -> Result<Self> {
        let home = tempfile::tempdir()?;
        let root = home.path().canonicalize()?.join("project");
        fs::create_dir_all(root.join(".aracne"))?;
        let arac = env::current_exe()?.with_file_name("arac");
        Ok(Self { name: String::new(), root, files: Vec::new(), functions: Vec::new(), arac, home })
    }

    pub fn copy(original: &Path) -> Result<Self> {
        let mut project = Self::empty()?;
        project.name = original.file_name().unwrap_or_default().to_string_lossy().into_owned();
        output(Command::new("cp").arg("-a").arg(original.join(".")).arg(&project.root))?;
        thread::sleep(SETTLING);
        project.learn()?;
        Ok(project)
    }

    /// Fills in `files` and `functions`.
    pub fn learn(&mut self) -> Result<()> {
        let mut service = self.service()?;
        self.functions = service.resources(&["function", "method"])?;
        ensure!(!self.functions.is_empty(), "no function was indexed");
        for file in service.resources(&["file"])? {
            let dialect =
                aracne_languages::classify(&file.path).context("an indexed file has no language")?;
            if !dialect.is_manifest {
                let bytes = fs::read(self.root.join(&file.path))?;
                self.files.push(SourceFile { path: file.path, dialect, bytes });
            }
        }
        Ok(())
    }

    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let location = self.root.join(path);
        fs::create_dir_all(location.parent().context("a file has a folder")?)?;
        Ok(fs::write(location, bytes)?)
    }

    pub fn git(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let identity = ["-c", "user.name=bench", "-c", "user.email=bench@localhost", "-c", "gc.auto=0"];
        output(self.command("git", &identity).args(arguments))
    }

    /// Makes it a git repository with one commit, on `main`.
    pub fn commit_all(&self) -> Result<()> {
        let lines = [&["init", "-qb", "main"][..], &["add", "-Af", ":!.aracne"], &["commit", "-qm", "Start"]];
        lines.into_iter().try_for_each(|line| self.git(line).map(drop))
    }

    /// A program to run in the project.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.root).stdin(Stdio::null());
        command
            .env("HOME", self.home.path())
            .env("XDG_RUNTIME_DIR", self.home.path())
            .env_remove("ARACNE_ROOT");
        command
    }

    pub fn arac(&self, arguments: &[&str]) -> Command {
        self.command(&self.arac, arguments)
    }

    pub fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        output(&mut self.arac(arguments))
    }

    /// A connection to a daemon that has finished indexing and saving.
    pub fn service(&self) -> Result<Service> {
        self.run(&["scan"])?;
        Service::connect(&self.root)
    }

    pub fn stop(&self) -> Result<()> {
        self.run(&["daemon", "stop"]).map(drop)
    }

    pub fn stop_and_delete_index(&self) -> Result<()> {
        self.stop()?;
        Ok(fs::remove_file(self.root.join(".aracne/index.redb"))?)
    }

    /// Times `arac read` from its start to its exit, with no daemon running.
    pub fn first_answer(&self) -> Result<Duration> {
        time(|| self.run(&["read", &self.functions[0].id]))
    }

    /// Times tree-sitter alone on the same files, already in memory, with the daemon's threads and allocator.
    pub fn bare_parse(&self) -> Result<Duration> {
        let pool = aracne_indexer::thread_pool(0)?;
        let parse = |file: &SourceFile| aracne_languages::bare_parse(file.dialect, &file.bytes);
        Ok(time_infallible(|| pool.install(|| self.files.par_iter().with_max_len(1).for_each(parse))))
    }

    pub fn bytes(&self) -> usize {
        self.files.iter().map(|file| file.bytes.len()).sum()
    }

    /// In a smaller one, starting processes outweighs the work.
    pub fn is_large(&self) -> bool {
        self.bytes() >= 5_000_000
    }

    /// About `count` functions, spread evenly over the project.
    pub fn sample(&self, count: usize) -> Vec<&Resource> {
        self.functions.iter().step_by(self.functions.len().div_ceil(count)).collect()
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}

/// Runs a command that must succeed.
pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().with_context(|| format!("starting {:?}", command.get_program()))?;
    ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(output.stdout)
}
