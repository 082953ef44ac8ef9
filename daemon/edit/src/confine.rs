//! Which paths may be written.
//!
//! Invariant: a path is judged after every link in it has been followed, and that is the path written.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

const MAX_LINKS: usize = 40;

pub(crate) struct Bounds {
    /// Both canonical.
    pub root: PathBuf,
    pub state: PathBuf,
}

impl Bounds {
    /// The root-relative path that `path` leads to, which need not exist; or why it may not be written.
    pub fn resolve(&self, path: &Path) -> Result<String, String> {
        if path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err("names a folder".to_owned());
        }
        let real = follow(&self.root.join(path), &mut 0).map_err(|error| error.to_string())?;
        let inside = real.strip_prefix(&self.root).map_err(|_| "is outside the repository")?;
        let names: Option<Vec<&str>> = inside.iter().map(|name| name.to_str()).collect();
        let names = names.ok_or("leads to a name that is not UTF-8")?;
        if names.iter().any(|name| name.eq_ignore_ascii_case(".git")) {
            return Err("is inside .git".to_owned());
        }
        let is_store = real.extension().is_some_and(|it| it == "redb" || it == "lock" || it == "commit");
        if is_store && real.parent() == Some(&self.state) {
            return Err("is one of Aracne's own stores".to_owned());
        }
        Ok(names.join("/"))
    }

    /// Whether a path that [`Bounds::resolve`] once gave still leads to itself.
    pub fn holds(&self, path: &str) -> bool {
        self.resolve(Path::new(path)).is_ok_and(|real| real == path)
    }
}

/// As `canonicalize`, but the end of the path, or of a link's target, may be missing.
fn follow(path: &Path, links: &mut usize) -> io::Result<PathBuf> {
    if let Ok(real) = dunce::canonicalize(path) {
        return Ok(real);
    }
    let mut real = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            real.pop();
            continue;
        }
        real.push(part);
        if let Ok(target) = fs::read_link(&real) {
            *links += 1;
            if *links > MAX_LINKS {
                return Err(io::Error::other("is a loop of links"));
            }
            real.pop();
            real = follow(&real.join(target), links)?;
        } else if let Ok(spelt) = dunce::canonicalize(&real) {
            real = spelt;
        }
    }
    Ok(real)
}
