//! Asks git which files differ from a commit, and what they held there.
//!
//! Invariant: git is asked for names and blobs only, so no diff driver or pager of the repository's runs.

use std::io;
use std::path::Path;

use aracne_git::finish;
use aracne_query::Error;
use rustc_hash::FxHashSet;

const INSTEAD: &str = "or name what you changed: `arac impact TARGET`";

pub(super) struct Git<'a>(aracne_git::Git<'a>);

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

impl<'a> Git<'a> {
    /// `search_path` is the caller's `PATH`.
    pub fn new(root: &'a Path, search_path: Option<&'a str>) -> Git<'a> {
        Git(aracne_git::Git { root, search_path })
    }

    /// Against `HEAD`, or against the commit at which `HEAD` left `base`.
    pub fn changes(&self, base: Option<&str>) -> Result<(Vec<Entry>, Tracked), Error> {
        let commit = base.map_or(Ok("HEAD".to_owned()), |base| self.fork_point(base))?;
        let diff = ["diff", "--raw", "-z", "--no-abbrev", "--no-renames", "--relative", &commit, "--"];
        let diff = self.0.spawn(&diff).map_err(invalid)?;
        let tracked = self.run(&["ls-files", "-z"]);
        let (raw, tracked) = finish(diff)
            .map_err(invalid)
            .and_then(|raw| Ok((raw, tracked?)))
            .map_err(|it| self.explain(None, it))?;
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
        self.0.blobs(blobs).map_err(invalid)
    }

    pub fn has_commit(&self, name: &str) -> bool {
        self.0.commit(name).is_some()
    }

    fn fork_point(&self, base: &str) -> Result<String, Error> {
        let found = self.run(&["merge-base", "--end-of-options", base, "HEAD"]);
        Ok(String::from_utf8_lossy(&found.map_err(|it| self.explain(Some(base), it))?).trim().to_owned())
    }

    /// Finds the cause of a failure by asking, since git's own words vary with its version.
    fn explain(&self, base: Option<&str>, failure: Error) -> Error {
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
        self.0.run(arguments).map_err(invalid)
    }
}

fn invalid(error: io::Error) -> Error {
    Error::Invalid(match error.kind() {
        io::ErrorKind::NotFound => format!("{error}, {INSTEAD}"),
        _ => error.to_string(),
    })
}
