//! The sources of file events.

#[cfg(target_os = "linux")]
pub(crate) mod inotify;
pub(crate) mod portable;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

/// The absolute path of something that was made, written, removed, moved or given other permissions.
pub(crate) type Hint = PathBuf;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Target {
    Folder,
    File,
    /// A folder of settings beside busy files, where only finished writes matter.
    Settings,
}

/// Why a drain cannot list everything that happened.
#[derive(Debug)]
pub(crate) enum Lost {
    Overflow,
    /// This once; the next drain may do better.
    Failed(io::Error),
    /// The watcher did not hear of a file that we made.
    Silent,
}

/// Invariant: `drain` returns a hint for every change that finished before it was called, or says
/// that it cannot. Reading a file is no change.
pub(crate) trait Watcher: Send + Sync {
    fn name(&self) -> &'static str;

    /// Watches what is now at `location`, in place of whatever was there before.
    fn watch(&self, location: &Path, target: Target) -> io::Result<()>;

    fn unwatch(&self, location: &Path);

    fn watch_count(&self) -> usize;

    fn drain(&self) -> Result<Vec<Hint>, Lost>;

    /// True only if a drain would certainly return nothing. Never blocks.
    fn is_quiet(&self) -> bool;

    /// Drops the routine events that are waiting, and keeps the others for the next drain. False if it
    /// could not look without blocking.
    fn skim(&self, _is_routine: &dyn Fn(&Path) -> bool) -> bool {
        false
    }

    /// A number that grows as events arrive, and is 0 after a drain.
    fn backlog(&self) -> usize;

    /// Blocks until there is a backlog. False once closed.
    fn wait(&self) -> bool;

    /// Gives every watch back and ends `wait`.
    fn close(&self);
}

const MARKER_PREFIX: &str = "marker-";

/// A short-lived file whose event proves that all earlier ones have been delivered.
pub(crate) struct Marker(pub PathBuf);

impl Marker {
    pub fn create(folder: &Path) -> io::Result<Self> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let number = NEXT.fetch_add(1, Ordering::Relaxed);
        let location = folder.join(format!("{MARKER_PREFIX}{}-{number}", std::process::id()));
        let marker = Self(location);
        File::create_new(&marker.0)?;
        Ok(marker)
    }

    pub fn is_at(location: &Path, folder: &Path) -> bool {
        location.parent() == Some(folder)
            && location.file_name().is_some_and(|name| name.to_string_lossy().starts_with(MARKER_PREFIX))
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}
