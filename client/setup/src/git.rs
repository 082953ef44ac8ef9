//! What git knows about a project's files. Without git, or outside a checkout, it knows nothing.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

fn ask(root: &Path, args: &[&str]) -> Option<String> {
    let output = Command::new("git").args(args).current_dir(root).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

pub fn tracks(root: &Path, path: &Path) -> bool {
    let inside = path.strip_prefix(root).ok().and_then(Path::to_str);
    inside.is_some_and(|inside| ask(root, &["ls-files", "--error-unmatch", "--", inside]).is_some())
}

/// `.git/info/exclude`, which hides files from git without being committed itself.
pub struct Excludes {
    pub file: PathBuf,
    /// Tells this project's lines from those of other worktrees and sub-projects, which share the file.
    pub owner: String,
    /// The way from the top of the checkout down to the root.
    prefix: String,
}

impl Excludes {
    pub fn of(root: &Path) -> Option<Excludes> {
        let answer = ask(root, &["rev-parse", "--git-path", "info/exclude", "--git-dir", "--show-prefix"])?;
        let mut lines = answer.lines();
        let (file, git_folder, prefix) = (lines.next()?, Path::new(lines.next()?), lines.next()?);
        let worktree = git_folder.file_name()?.to_string_lossy();
        let owner = format!("{}/{prefix}", if worktree == ".git" { "" } else { &worktree });
        Some(Excludes { file: root.join(file), owner, prefix: prefix.to_owned() })
    }

    /// The line that matches this root-relative path and nothing else.
    pub fn pattern(&self, inside: &Path) -> String {
        let parts: Vec<_> = inside.iter().map(|part| part.to_string_lossy()).collect();
        let path = format!("/{}{}", self.prefix, parts.join("/"));
        path.chars().flat_map(|it| "\\*?[".contains(it).then_some('\\').into_iter().chain([it])).collect()
    }
}
