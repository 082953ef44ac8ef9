//! Puts contents in place.
//!
//! Invariant: a file is replaced by a rename, so nobody ever sees it half written; and none is replaced
//! until all the new contents are safely on the disk.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use aracne_platform as platform;
use xxhash_rust::xxh3::xxh3_64;

use crate::Error;

/// A larger file is not edited, since the journal would have to hold it.
pub(crate) const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Content {
    pub bytes: Vec<u8>,
    /// The permissions for when there is no file to take them from.
    pub mode: Option<u32>,
}

/// One file's passage between two contents. `None` is no file.
pub(crate) struct Swap {
    pub path: String,
    pub from: Option<Content>,
    pub to: Option<Content>,
}

pub(crate) fn read(root: &Path, path: &str) -> io::Result<Option<Content>> {
    let location = root.join(path);
    match fs::symlink_metadata(&location) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
        Ok(found) if found.is_dir() => Err(io::Error::other("is a folder")),
        Ok(found) if !found.is_file() => Err(io::Error::other("is not a regular file")),
        Ok(found) if found.len() > MAX_FILE_BYTES => {
            Err(io::Error::other(format!("is larger than {} MiB", MAX_FILE_BYTES >> 20)))
        }
        Ok(found) => Ok(Some(Content { bytes: fs::read(location)?, mode: platform::mode(&found) })),
    }
}

/// Waits for the lock, which lasts as long as the handle.
pub(crate) fn lock(path: &Path) -> io::Result<File> {
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return Err(io::Error::other("is not a regular file"));
    }
    let file = File::options().write(true).create(true).truncate(false).open(path)?;
    file.lock()?;
    Ok(file)
}

/// The folders that [`apply`] would create, outermost first.
pub(crate) fn missing_folders(root: &Path, swaps: &[Swap]) -> Vec<String> {
    let paths = swaps.iter().filter(|swap| swap.to.is_some()).map(|swap| &swap.path);
    let folders: BTreeSet<&str> =
        paths.flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end])).collect();
    folders.into_iter().filter(|folder| !root.join(folder).exists()).map(str::to_owned).collect()
}

/// Makes every swap, or on an error takes back those already made.
pub(crate) fn apply(root: &Path, swaps: &[Swap]) -> Result<(), Error> {
    let swaps: Vec<&Swap> = swaps.iter().filter(|swap| swap.from != swap.to).collect();
    let each = |step: &mut dyn FnMut(&Swap) -> io::Result<()>| {
        swaps.iter().try_for_each(|swap| step(swap).map_err(Error::at(&swap.path)))
    };
    let mut made = 0;
    let outcome = each(&mut |swap| stage(root, &swap.path, &swap.to))
        // Other programs do not take our lock.
        .and_then(|()| each(&mut |swap| expect(root, &swap.path, &swap.from)))
        .and_then(|()| each(&mut |swap| put_in_place(root, &swap.path, &swap.to).map(|()| made += 1)));
    if outcome.is_err() {
        swaps.iter().for_each(|swap| discard_staged(root, &swap.path));
        for Swap { path, from, .. } in &swaps[..made] {
            if let Err(error) = stage(root, path, from).and_then(|()| put_in_place(root, path, from)) {
                tracing::error!(path, %error, "cannot be put back");
            }
        }
    }
    let folders: BTreeSet<&Path> = swaps.iter().filter_map(|swap| Path::new(&swap.path).parent()).collect();
    for folder in folders {
        // Not every system can sync a folder.
        let _ = File::open(root.join(folder)).and_then(|folder| folder.sync_all());
    }
    outcome
}

pub(crate) fn discard_staged(root: &Path, path: &str) {
    let _ = fs::remove_file(staged(root, path));
}

/// Beside the file, so on its file system; and named by its path, so that recovery can find it.
fn staged(root: &Path, path: &str) -> PathBuf {
    root.join(path).with_file_name(format!(".aracne-{:016x}.tmp", xxh3_64(path.as_bytes())))
}

fn stage(root: &Path, path: &str, content: &Option<Content>) -> io::Result<()> {
    let Some(content) = content else { return Ok(()) };
    let staged = staged(root, path);
    staged.parent().map(fs::create_dir_all).transpose()?;
    discard_staged(root, path);
    let mut file = platform::create_like(&staged, fs::metadata(root.join(path)).ok(), content.mode)?;
    file.write_all(&content.bytes)?;
    file.sync_all()
}

fn expect(root: &Path, path: &str, content: &Option<Content>) -> io::Result<()> {
    if read(root, path)? == *content {
        Ok(())
    } else {
        Err(io::Error::other("another program wrote to it meanwhile; try again"))
    }
}

fn put_in_place(root: &Path, path: &str, content: &Option<Content>) -> io::Result<()> {
    match content {
        Some(_) => fs::rename(staged(root, path), root.join(path)),
        None => fs::remove_file(root.join(path)),
    }
}
