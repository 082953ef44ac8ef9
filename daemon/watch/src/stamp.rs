//! Tells whether a file may have changed, and reads it.
//!
//! Invariant: a stamp vouches for bytes only if it was already old when they were read. Clocks tick
//! coarsely, so a second write within one tick can leave the stamp as it was.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use aracne_model::dotenv;
use aracne_platform as platform;
use serde::{Deserialize, Serialize};

/// The coarsest clock among common file systems (FAT's).
const CLOCK_TICK: Duration = Duration::from_secs(2);

/// What the file system says about a file without opening it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    modified_ns: i64,
    /// Unlike the modification time, no program can set this one back.
    changed_ns: i64,
    pub(crate) inode: u64,
}

impl Stamp {
    pub(crate) fn of(metadata: &Metadata) -> Self {
        let modified_ns = metadata.modified().map_or(0, nanoseconds);
        Self {
            size: metadata.len(),
            modified_ns,
            changed_ns: platform::changed_ns(metadata).unwrap_or(modified_ns),
            inode: platform::inode(metadata),
        }
    }

    fn is_settled_at(&self, time: SystemTime) -> bool {
        self.changed_ns < nanoseconds(time - CLOCK_TICK)
    }
}

fn nanoseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as i64)
}

/// A file's bytes.
pub struct Contents {
    /// Of a `.env` file, only its names.
    pub bytes: Vec<u8>,
    /// On the disk.
    pub size: u64,
    /// While the file has this stamp, it has these bytes. `None` for a file too recently written to tell.
    pub stamp: Option<Stamp>,
}

/// Reads a regular file of at most `limit` bytes. Never follows a link in the last step of the path,
/// and never waits on a FIFO, even one that has just taken a file's place.
pub fn read(path: &Path, limit: u64) -> io::Result<Contents> {
    let began = SystemTime::now();
    let (file, stamp) = open(path)?;
    let mut bytes = Vec::new();
    if stamp.size <= limit {
        bytes.reserve_exact(stamp.size as usize);
        file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    }
    if stamp.size.max(bytes.len() as u64) > limit {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let size = bytes.len() as u64;
    // Here, so that nothing which stores or shows a file ever holds a secret.
    if has_secrets(path) {
        bytes = dotenv::conceal(&bytes);
    }
    Ok(Contents { bytes, size, stamp: stamp.is_settled_at(began).then_some(stamp) })
}

/// As [`read`], a piece at a time. A file whose values must be concealed is refused.
pub fn stream(path: &Path) -> io::Result<File> {
    if has_secrets(path) { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(open(path)?.0) }
}

fn open(path: &Path) -> io::Result<(File, Stamp)> {
    let file = platform::without_following(File::options().read(true)).open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() {
        Ok((file, Stamp::of(&metadata)))
    } else {
        Err(io::Error::other("not a regular file"))
    }
}

fn has_secrets(path: &Path) -> bool {
    path.file_name().is_some_and(|name| dotenv::is_env_file(&name.to_string_lossy()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_vouches_only_once_the_clock_has_moved_on() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let stamp = Stamp::of(&file.as_file().metadata().unwrap());
        let written = UNIX_EPOCH + Duration::from_nanos(stamp.changed_ns as u64);

        assert!(!stamp.is_settled_at(written + CLOCK_TICK / 2));
        assert!(stamp.is_settled_at(written + CLOCK_TICK * 2));
    }

    #[test]
    fn a_file_over_the_limit_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "1234").unwrap();

        assert_eq!(read(file.path(), 4).unwrap().bytes, b"1234");
        assert_eq!(read(file.path(), 3).err().unwrap().kind(), io::ErrorKind::FileTooLarge);
    }
}
