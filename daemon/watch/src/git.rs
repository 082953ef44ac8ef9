//! Where git keeps things for a checkout, read without running git.

use std::fs;
use std::path::{Path, PathBuf};

use crate::ignores::read_text;

/// Where the `.git` file of a worktree or a submodule points.
fn linked_git_folder(folder: &Path) -> Option<PathBuf> {
    Some(folder.join(read_text(&folder.join(".git"))?.strip_prefix("gitdir:")?.trim()))
}

/// The git folder that all worktrees of a repository share.
pub fn common_folder(root: &Path) -> PathBuf {
    let own = linked_git_folder(root).unwrap_or_else(|| root.join(".git"));
    let common = read_text(&own.join("commondir")).map_or_else(|| own.clone(), |to| own.join(to.trim()));
    dunce::canonicalize(&common).unwrap_or(common)
}

pub(crate) fn is_worktree(folder: &Path) -> bool {
    linked_git_folder(folder).is_some_and(|git| git.parent().is_some_and(|list| list.ends_with("worktrees")))
}

/// The `info/exclude` that applies to `root`, whether or not it exists yet.
pub(crate) fn exclude_file(root: &Path) -> PathBuf {
    common_folder(root).join("info").join("exclude")
}

/// The roots of the other checkouts of the same repository.
pub fn other_worktrees(root: &Path) -> Vec<PathBuf> {
    let common = common_folder(root);
    let listed = fs::read_dir(common.join("worktrees")).into_iter().flatten().flatten();
    let linked = listed.filter_map(|it| Some(it.path().join(read_text(&it.path().join("gitdir"))?.trim())));
    let markers = linked.chain([common.clone()]).filter(|marker| marker.ends_with(".git"));
    markers
        .filter_map(|marker| dunce::canonicalize(marker.parent()?).ok())
        .filter(|other| other != root)
        .collect()
}
