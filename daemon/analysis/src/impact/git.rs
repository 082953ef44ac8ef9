//! Asks git which files differ from a commit, and what they held there.
//!
//! Invariant: git is asked for names and blobs only, so no diff driver or pager of the repository's runs.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use aracne_query::Error;
use rustc_hash::FxHashSet;

pub(super) struct Git<'a> {
    pub root: &'a Path,
    /// The caller's `PATH`.
    pub search_path: Option<&'a str>,
}

/// A path, from the root, whose file in the working tree may differ from the commit's.
pub(super) struct Entry {
    pub path: String,
    /// Absent if the commit has no regular file there.
    pub blob: Option<String>,
    pub is_deleted: bool,
}

/// The paths in git's index.
pub(super) struct Tracked(Vec<u8>);

impl Tracked {
    /// Those of `paths` that git does not know. A submodule stands for all that is in it.
    pub fn others<'p>(&self, paths: impl Iterator<Item = &'p str>) -> Vec<&'p str> {
        let known: FxHashSet<&[u8]> = self.0.split(|&byte| byte == 0).collect();
        let is_known = |path: &str| {
            let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
            std::iter::once(path).chain(folders).any(|part| known.contains(part.as_bytes()))
        };
        paths.filter(|path| !is_known(path)).collect()
    }
}

impl Git<'_> {
    /// Against `HEAD`, or against the commit at which `HEAD` left `base`.
    pub fn changes(&self, base: Option<&str>) -> Result<(Vec<Entry>, Tracked), Error> {
        let commit = base.map_or(Ok("HEAD".to_owned()), |base| self.fork_point(base))?;
        let diff =
            self.spawn(&["diff", "--raw", "-z", "--no-abbrev", "--no-renames", "--relative", &commit, "--"])?;
        let tracked = self.run(&["ls-files", "-z"]);
        let (raw, tracked) =
            finish(diff).and_then(|raw| Ok((raw, tracked?))).map_err(|it| self.explain(None, it))?;
        let fields: Vec<_> = raw.split(|&byte| byte == 0).map(String::from_utf8_lossy).collect();
        let entries = fields.chunks_exact(2).filter_map(|pair| {
            let [mode, _, blob, _, status] = pair[0].split(' ').collect::<Vec<_>>()[..] else { return None };
            let blob = mode.starts_with(":100").then(|| blob.to_owned());
            Some(Entry { path: pair[1].to_string(), blob, is_deleted: status == "D" })
        });
        Ok((entries.collect(), Tracked(tracked)))
    }

    /// The contents of each blob.
    pub fn read(&self, blobs: &[&str]) -> Result<Vec<Vec<u8>>, Error> {
        if blobs.is_empty() {
            return Ok(Vec::new());
        }
        let mut child = self.spawn(&["cat-file", "--batch"])?;
        let mut input = child.stdin.take().expect("it is piped");
        let output = std::thread::scope(|scope| {
            // If git ends early, what it says is the cause.
            scope.spawn(move || input.write_all((blobs.join("\n") + "\n").as_bytes()));
            finish(child)
        })?;
        let mut rest = &output[..];
        let mut next = || {
            let (header, after) = rest.split_at(memchr::memchr(b'\n', rest)? + 1);
            let size: usize = str::from_utf8(header).ok()?.trim_end().rsplit(' ').next()?.parse().ok()?;
            rest = after.get(size + 1..)?;
            Some(after[..size].to_vec())
        };
        blobs
            .iter()
            .map(|blob| next().ok_or_else(|| Error::Invalid(format!("git lacks the object {blob}"))))
            .collect()
    }

    pub fn has_commit(&self, name: &str) -> bool {
        self.run(&["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]).is_ok()
    }

    fn fork_point(&self, base: &str) -> Result<String, Error> {
        let found = self.run(&["merge-base", "--end-of-options", base, "HEAD"]);
        Ok(String::from_utf8_lossy(&found.map_err(|it| self.explain(Some(base), it))?).trim().to_owned())
    }

    /// Finds the cause of a failure by asking, since git's own words vary with its version.
    fn explain(&self, base: Option<&str>, failure: Error) -> Error {
        const INSTEAD: &str = "or name what you changed: `arac impact TARGET`";
        let is_shallow = match self.run(&["rev-parse", "--is-shallow-repository"]) {
            Ok(answer) => answer.starts_with(b"true"),
            Err(error) if error.to_string().contains("not a git repository") => {
                return Error::Invalid(format!(
                    "this is not a git repository; run `git init` and commit, {INSTEAD}"
                ));
            }
            Err(error) => return error,
        };
        Error::Invalid(match base {
            _ if !self.has_commit("HEAD") => format!("this repository has no commits yet; commit, {INSTEAD}"),
            None => return failure,
            Some(base) if is_shallow => format!(
                "this clone is shallow, and its history does not reach `{base}`; fetch that with \
                 `git fetch --unshallow` (in GitHub Actions: `fetch-depth: 0`)"
            ),
            Some(base) if !self.has_commit(base) => {
                format!("unknown base `{base}`: git has no such branch, tag or commit")
            }
            Some(base) => format!("`{base}` and HEAD have no commit in common"),
        })
    }

    fn run(&self, arguments: &[&str]) -> Result<Vec<u8>, Error> {
        finish(self.spawn(arguments)?)
    }

    fn spawn(&self, arguments: &[&str]) -> Result<Child, Error> {
        // With a full path and no other folder or `PATH`, starting a process copies none of the daemon's memory.
        let name = format!("git{}", std::env::consts::EXE_SUFFIX);
        let search_path =
            self.search_path.map(Into::into).or_else(|| std::env::var_os("PATH")).unwrap_or_default();
        let folders = std::env::split_paths(&search_path).filter(|folder| folder.is_absolute());
        let Some(program) = folders.map(|folder| folder.join(&name)).find(|path| path.is_file()) else {
            return Err(Error::Invalid(
                "git is not on PATH; install it, or name what you changed: `arac impact TARGET`".into(),
            ));
        };
        let mut command = Command::new(program);
        command.arg("-C").arg(self.root).args(["-c", "core.fsmonitor=false"]).args(arguments);
        // A git hook may have started the daemon, and these would outlive it.
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"] {
            command.env_remove(variable);
        }
        command.env("LC_ALL", "C").env("GIT_OPTIONAL_LOCKS", "0").env("GIT_TERMINAL_PROMPT", "0");
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(cannot_run)
    }
}

fn finish(child: Child) -> Result<Vec<u8>, Error> {
    let output = child.wait_with_output().map_err(cannot_run)?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => {
            Err(Error::Invalid(format!("git failed: {}", String::from_utf8_lossy(&output.stderr).trim())))
        }
    }
}

fn cannot_run(error: io::Error) -> Error {
    Error::Invalid(format!("cannot run git: {error}"))
}
