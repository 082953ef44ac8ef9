//! Which repository a command is about, and where our files for it are.
//!
//! Invariant: every way of naming one repository (a subfolder, a symlink, `--root`) gives the same
//! [`Place`], and so the same daemon. Finding a place creates nothing.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::lock::Record;
use crate::platform;

/// The folder that holds our files, and marks a root.
pub const STATE_FOLDER: &str = ".aracne";

const GITIGNORE: &str = "*\n!config.json\n!descriptions.jsonl\n!optimization_rules.json\n!baseline.json\n";

/// A repository and the folder of its index. Both paths are absolute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// Canonical.
    pub root: PathBuf,
    /// `.aracne/` in the root, unless `--db` chose another.
    pub state: PathBuf,
}

/// What the user said about the place.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hints<'a> {
    pub root: Option<&'a Path>,
    /// A folder for our files, or any path inside it.
    pub db: Option<&'a Path>,
    /// The command sets up an index, so the working folder will do as a root.
    pub creates: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum PlaceError {
    #[error("{} is not in a repository: run `arac scan` in the project's top folder, or pass --root", .0.display())]
    NoRoot(PathBuf),
    #[error("cannot use {}: {cause}", path.display())]
    Unusable { path: PathBuf, cause: io::Error },
}

impl Place {
    /// The root is the hinted one, else `ARACNE_ROOT`, else the one that `db` belongs to, else the
    /// nearest folder with `.aracne/` or `.git`. `working_folder` must be canonical.
    pub fn find(working_folder: &Path, hints: Hints) -> Result<Place, PlaceError> {
        let from_env = env::var_os("ARACNE_ROOT").filter(|root| !root.is_empty()).map(PathBuf::from);
        let state = hints.db.map(|db| state_folder(&working_folder.join(db)));
        let named = hints.root.map(Path::to_owned).or(from_env).or_else(|| match &state {
            Some(_) if hints.creates => Some(working_folder.to_owned()),
            Some(state) => owner_of(state),
            None => None,
        });
        let root = match named {
            Some(root) => canonical_folder(&working_folder.join(root))?,
            None => nearest_root(working_folder)
                .or((hints.creates || state.is_some()).then_some(working_folder))
                .ok_or_else(|| PlaceError::NoRoot(working_folder.to_owned()))?
                .to_owned(),
        };
        let state = state.unwrap_or_else(|| root.join(STATE_FOLDER));
        Ok(Place { root, state })
    }

    /// Creates the folder for our files, keeping the caches in it out of git.
    pub fn create_state_folder(&self) -> io::Result<()> {
        fs::create_dir_all(&self.state)?;
        // A folder of any other name may hold the user's own files, which we must not hide.
        if !self.state.ends_with(STATE_FOLDER) {
            return Ok(());
        }
        let path = self.state.join(".gitignore");
        // An empty one is what a kill or a full disk left of an earlier attempt.
        if fs::symlink_metadata(&path).is_ok_and(|found| !found.is_file() || found.len() > 0) {
            return Ok(());
        }
        let mut file = platform::open_own_file(fs::File::options().write(true).create(true), &path)?;
        file.write_all(GITIGNORE.as_bytes())
    }

    pub fn index_file(&self) -> PathBuf {
        self.state.join("index.redb")
    }

    pub fn log_file(&self) -> PathBuf {
        self.state.join("daemon.log")
    }

    /// The log before this one.
    pub fn old_log_file(&self) -> PathBuf {
        self.state.join("daemon.log.1")
    }

    /// Locked by the daemon for its whole life.
    pub fn daemon_lock_file(&self) -> PathBuf {
        self.state.join(crate::lock::DAEMON_LOCK)
    }

    /// Locked by the one client that may start a daemon.
    pub fn startup_lock_file(&self) -> PathBuf {
        self.state.join("startup.lock")
    }

    /// The last part of the socket's path: short however long the root is.
    pub fn socket_name(&self) -> String {
        let paths = [&self.root, &self.state].map(|path| path.as_os_str().as_encoded_bytes());
        format!("{:016x}.sock", xxhash_rust::xxh3::xxh3_64(&paths.join(&0)))
    }

    /// Where this place's daemon listens, if it has one. A record copied with the project names
    /// another root's socket, and does not count.
    pub fn socket(&self) -> Option<PathBuf> {
        let name = self.socket_name();
        let recorded = || Some(Record::read(&self.state)?.socket).filter(|socket| socket.ends_with(&name));
        platform::fixed_socket(&name).or_else(recorded)
    }
}

fn nearest_root(start: &Path) -> Option<&Path> {
    // A home folder under git holds dotfiles; nobody means to index all that is below it.
    let is_home = |folder: &Path| {
        env::home_dir().and_then(|home| dunce::canonicalize(home).ok()).is_some_and(|home| home == folder)
    };
    start.ancestors().find(|folder| {
        folder.join(STATE_FOLDER).is_dir() || (folder.join(".git").exists() && !is_home(folder))
    })
}

/// The folder that `db` names, spelled the same before and after it is created.
fn state_folder(db: &Path) -> PathBuf {
    let folder = db.parent().filter(|_| !db.is_dir()).unwrap_or(db);
    let resolve = |base: &Path| {
        let mut path = dunce::canonicalize(base).ok()?;
        path.extend(folder.strip_prefix(base).ok()?);
        Some(path)
    };
    folder.ancestors().find_map(resolve).unwrap_or_else(|| folder.to_owned())
}

fn owner_of(state: &Path) -> Option<PathBuf> {
    if state.ends_with(STATE_FOLDER) {
        return state.parent().map(Path::to_owned);
    }
    Record::read(state).map(|record| record.root).filter(|root| root.is_dir())
}

fn canonical_folder(path: &Path) -> Result<PathBuf, PlaceError> {
    dunce::canonicalize(path)
        .and_then(|path| if path.is_dir() { Ok(path) } else { Err(io::ErrorKind::NotADirectory.into()) })
        .map_err(|cause| PlaceError::Unusable { path: path.to_owned(), cause })
}
