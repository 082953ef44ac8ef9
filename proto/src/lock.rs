//! `daemon.lock`: whether a daemon lives, and where it listens.
//!
//! Invariant: only the kernel's lock says that a daemon lives. What the file holds may be left by
//! a crash or a copy, so its pid is for people to read and is never signalled.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use crate::{Place, platform};

pub(crate) const DAEMON_LOCK: &str = "daemon.lock";

/// What the last daemon wrote into the lock file: one `key value` a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub pid: u32,
    /// Empty once the daemon has stopped listening.
    pub socket: PathBuf,
    pub root: PathBuf,
}

impl Record {
    pub fn read(state_folder: &Path) -> Option<Record> {
        let mut file =
            platform::open_own_file(File::options().read(true), &state_folder.join(DAEMON_LOCK)).ok()?;
        // One read: this is on the path of every command.
        let mut buffer = [0; 8192];
        let length = file.read(&mut buffer).ok()?;
        let text = String::from_utf8_lossy(&buffer[..length]);
        let value = |key| text.lines().find_map(|line| line.strip_prefix(key));
        Some(Record {
            pid: value("pid ")?.parse().ok()?,
            socket: value("socket ")?.into(),
            root: value("root ")?.into(),
        })
    }

    /// Replaces what the locked file holds.
    pub fn write(&self, mut lock: &File) -> io::Result<()> {
        let text =
            format!("pid {}\nsocket {}\nroot {}\n", self.pid, self.socket.display(), self.root.display());
        lock.set_len(0)?;
        lock.rewind()?;
        lock.write_all(text.as_bytes())
    }
}

/// Takes the lock at `path` unless another process has it. Dropping the file releases it.
pub fn try_lock(path: &Path) -> io::Result<Option<File>> {
    let file = platform::open_own_file(File::options().read(true).write(true).create(true), path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

pub fn daemon_lives(place: &Place) -> bool {
    platform::open_own_file(File::options().read(true), &place.daemon_lock_file())
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
