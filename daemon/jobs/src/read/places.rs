//! From a path as a tool printed it to a file of the repository.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::{group, number, pattern};
use crate::Location;

/// What comes before `:12`, `:12:5` or Python's `", line 12`.
static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?<before>[^'"(\n]*?\.[A-Za-z]+)(?::|", line )(?<line>[0-9]+)(?::(?<column>[0-9]+))?"#)
});
/// A frame in one of these is not the project's.
const FOREIGN: [&str; 2] = ["node_modules/", "site-packages/"];

pub struct Places {
    root: PathBuf,
    folder: PathBuf,
    /// The folders that `make` has entered and not left.
    pub entered: Vec<PathBuf>,
}

impl Places {
    pub fn new(root: &Path, folder: &Path) -> Places {
        Places { root: root.to_owned(), folder: folder.to_owned(), entered: Vec::new() }
    }

    /// A file that is not ours keeps its path as printed.
    pub fn locate(&self, printed: &str, line: u32, column: u32, folders: &[&str]) -> Location {
        let current = self.entered.last().unwrap_or(&self.folder);
        // Cargo's paths start at the workspace, which may be above the package.
        let above =
            current.ancestors().take_while(|folder| folder.starts_with(&self.root)).map(Path::to_owned);
        let mut starts = folders.iter().map(|folder| current.join(folder)).chain(above);
        let ours = starts.find_map(|start| {
            let file = dunce::canonicalize(start.join(printed)).ok()?;
            let parts: Option<Vec<&str>> =
                file.strip_prefix(&self.root).ok()?.iter().map(|it| it.to_str()).collect();
            Some((parts?.join("/"), Some(Location::stamp_of(&file)?)))
        });
        let (path, stamp) = ours.unwrap_or((printed.to_owned(), None));
        Location { path, line, column, stamp, ..Location::default() }
    }

    /// The first `path:line` in the text that is in the project's own code.
    pub fn first_in(&self, text: &str, folders: &[&str]) -> Option<Location> {
        MENTION.captures_iter(text).find_map(|mention| {
            let before = group(&mention, "before");
            // A path may hold spaces, so it may start after any of them.
            let starts = [0].into_iter().chain(before.match_indices([' ', '\t']).map(|(at, _)| at + 1));
            let paths = starts.map(|start| before[start..].trim_start_matches("file://"));
            paths
                .map(|path| self.locate(path, number(&mention, "line"), number(&mention, "column"), folders))
                .find(|it| it.is_ours() && !FOREIGN.iter().any(|folder| it.path.contains(folder)))
        })
    }
}
