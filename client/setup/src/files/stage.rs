//! Changes to files, held in memory until all of them are known.
//!
//! Invariant: a commit makes every change or none. Each file is replaced in one step, through its
//! symlink and with its permissions, and never if it has changed since it was read.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use similar::TextDiff;

use crate::{Error, Result};

const MAX_BYTES: u64 = 64 << 20;

#[derive(Default)]
pub struct Stage {
    files: Vec<Change>,
}

pub struct Change {
    /// As it was first named.
    pub path: PathBuf,
    /// With links resolved, so that two names for one file make one change.
    target: PathBuf,
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
}

impl Stage {
    /// What the file will hold, if it will exist.
    pub(crate) fn read(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        let target = resolve(path);
        match self.files.iter().find(|file| file.target == target) {
            Some(file) => Ok(file.after.clone()),
            None => read(&target).map_err(Error::in_file(path)),
        }
    }

    /// `None` removes the file.
    pub(crate) fn write(&mut self, path: &Path, after: Option<Vec<u8>>) -> Result<()> {
        let target = resolve(path);
        match self.files.iter_mut().find(|file| file.target == target) {
            Some(file) => file.after = after,
            None => {
                let before = read(&target).map_err(Error::in_file(path))?;
                self.files.push(Change { path: path.to_owned(), target, before, after });
            }
        }
        Ok(())
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.files.iter().filter(|file| file.before != file.after)
    }

    /// Folders below `base` that a removal leaves empty go too.
    pub(crate) fn commit(&self, base: &Path) -> Result<()> {
        for (done, change) in self.changes().enumerate() {
            if let Err(cause) = change.swap(&change.before, &change.after, base) {
                for made in self.changes().take(done) {
                    // The first failure is the one to report.
                    let _ = made.swap(&made.after, &made.before, base);
                }
                return Err(Error::in_file(&change.path)(cause));
            }
        }
        Ok(())
    }
}

impl Change {
    pub fn action(&self) -> &'static str {
        match (&self.before, &self.after) {
            (None, _) => "create",
            (_, None) => "remove",
            _ => "update",
        }
    }

    /// A unified diff, with the file called `name`.
    pub fn diff(&self, name: &str) -> String {
        let [old, new] = [&self.before, &self.after].map(|it| it.as_deref().map(String::from_utf8_lossy));
        let [old_name, new_name] = [&old, &new].map(|it| if it.is_some() { name } else { "/dev/null" });
        let (old, new) = (old.unwrap_or_default(), new.unwrap_or_default());
        TextDiff::from_lines(&*old, &*new).unified_diff().header(old_name, new_name).to_string()
    }

    fn swap(&self, from: &Option<Vec<u8>>, to: &Option<Vec<u8>>, base: &Path) -> io::Result<()> {
        if read(&self.target)? != *from {
            return Err(io::Error::other("another program has just changed it; try again"));
        }
        match to {
            Some(bytes) => replace(&self.target, bytes),
            None => {
                fs::remove_file(&self.target)?;
                let folders =
                    self.path.ancestors().skip(1).take_while(|it| it.starts_with(base) && *it != base);
                // The first folder that is not empty ends it.
                let _ = folders.into_iter().try_for_each(fs::remove_dir);
                Ok(())
            }
        }
    }
}

pub(crate) fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Ok(found) if !found.is_file() => Err(io::Error::other("not a regular file")),
        Ok(found) if found.len() > MAX_BYTES => {
            Err(io::Error::other(format!("larger than {} MiB", MAX_BYTES >> 20)))
        }
        _ => fs::read(path).map(Some),
    }
}

/// Writes a file that the user named, so that a full disk leaves what it held before.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(found) if found.is_file() => replace(&dunce::canonicalize(path)?, bytes),
        _ => fs::write(path, bytes),
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let permissions = fs::metadata(path).ok().map(|found| found.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("the file is read-only"));
    }
    let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    // Created as any new file is, so that the umask decides who may read one of ours.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}

/// The file that a write to `path` would reach, though it, or a link's target, may not exist yet.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    // As many links as Linux follows. A loop is then reported by the read.
    for _ in 0..40 {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { break };
        let folder = dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return folder.join(name),
        }
    }
    path
}
