//! Chooses a watcher, and knows when it cannot be trusted.
//!
//! Invariant: no failure of the watcher costs an answer. Where events may be missing, a drain says
//! so, the tree is compared with the disk, and [`Health`] gives the reason.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use aracne_platform as platform;

use crate::watcher::portable::Portable;
use crate::watcher::{Hint, Lost, Marker, Target, Watcher};

const SILENT: &str = "the file system sends no events";

/// How changes are noticed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// inotify on Linux and notify elsewhere; the disk on a network mount.
    #[default]
    Auto,
    Inotify,
    Notify,
    /// No watcher: compare with the disk before every answer.
    Poll,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct WatchOptions {
    pub backend: Backend,
    /// The system's watches are shared by all of a user's programs. Past this many, we use none.
    pub max_watches: Option<usize>,
    /// Names the files of the state folder whose events are no change.
    pub is_routine: Option<fn(&str) -> bool>,
}

/// How well the watcher is doing.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Health {
    /// `inotify`, `notify`, or `poll` when every answer is preceded by a walk.
    pub watcher: &'static str,
    /// Why we compare with the disk, or last had to.
    pub degraded: Option<String>,
    pub watches: usize,
    /// How often events were lost and a walk made up for them.
    pub recoveries: u64,
}

/// The part of watching that threads share.
pub struct Monitor {
    watcher: Option<Box<dyn Watcher>>,
    options: WatchOptions,
    state_folder: PathBuf,
    /// Why the watcher was given up for good.
    abandoned: OnceLock<String>,
    last_loss: Mutex<Option<String>>,
    recoveries: AtomicU64,
}

impl Monitor {
    /// `state_folder` takes the marker files. Both paths are canonical.
    pub fn new(root: &Path, state_folder: &Path, options: WatchOptions) -> Self {
        Self::with(open(root, state_folder, options.backend), state_folder, options)
    }

    pub(crate) fn with(
        watcher: Result<Box<dyn Watcher>, String>,
        state: &Path,
        options: WatchOptions,
    ) -> Self {
        let abandoned = watcher.as_ref().err().cloned().map_or_else(OnceLock::new, OnceLock::from);
        let (last_loss, recoveries) = Default::default();
        let monitor = Self {
            watcher: watcher.ok(),
            options,
            state_folder: state.to_owned(),
            abandoned,
            last_loss,
            recoveries,
        };
        monitor.probe(state);
        monitor
    }

    /// Makes a file and checks that the watcher hears of it. A folder that cannot be written proves nothing.
    fn probe(&self, folder: &Path) {
        self.watch(folder, Target::Settings);
        let Some(watcher) = self.active() else { return };
        let Ok(marker) = Marker::create(folder) else { return };
        if watcher.is_quiet() {
            self.abandon(SILENT.to_owned());
        }
        drop(marker);
        self.drain();
    }

    fn active(&self) -> Option<&dyn Watcher> {
        self.watcher.as_deref().filter(|_| self.abandoned.get().is_none())
    }

    /// Whether changes come as events.
    pub fn is_active(&self) -> bool {
        self.active().is_some()
    }

    fn abandon(&self, reason: String) {
        if self.abandoned.set(reason).is_ok() {
            tracing::warn!(reason = self.abandoned.get(), "comparing with the disk before every answer");
            self.close();
        }
    }

    pub(crate) fn watch(&self, location: &Path, target: Target) {
        let Some(watcher) = self.active() else { return };
        if self.options.backend == Backend::Auto
            && target == Target::Folder
            && let Some(kind) = platform::shared_file_system(location)
        {
            let place = location.display();
            return self.abandon(format!("{place} is on a {kind} mount, which can change without events"));
        }
        let is_out_of_reach = |error: &io::Error| {
            matches!(
                error.kind(),
                ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::PermissionDenied
            )
        };
        match watcher.watch(location, target) {
            Ok(()) if self.options.max_watches.is_some_and(|most| watcher.watch_count() > most) => {
                self.abandon("watches ran out: raise daemon.max_watches".to_owned())
            }
            Ok(()) => {}
            // It cannot be listed either, and its parent's watch tells when that changes.
            Err(error) if is_out_of_reach(&error) => {}
            Err(error) if error.kind() == ErrorKind::StorageFull => {
                self.abandon("watches ran out: raise fs.inotify.max_user_watches".to_owned())
            }
            Err(error) => self.abandon(format!("cannot watch {}: {error}", location.display())),
        }
    }

    pub(crate) fn unwatch(&self, location: &Path) {
        if let Some(watcher) = self.active() {
            watcher.unwatch(location);
        }
    }

    /// Every change up to now, or `None` if only the disk can tell.
    pub(crate) fn drain(&self) -> Option<Vec<Hint>> {
        let loss = match self.active()?.drain() {
            Ok(hints) => return Some(hints.into_iter().filter(|hint| !self.is_routine(hint)).collect()),
            Err(Lost::Silent) => {
                self.abandon(SILENT.to_owned());
                return None;
            }
            Err(Lost::Overflow) => "the event queue overflowed".to_owned(),
            Err(Lost::Failed(error)) => format!("events could not be collected: {error}"),
        };
        self.recoveries.fetch_add(1, Ordering::Relaxed);
        *self.last_loss.lock().unwrap_or_else(PoisonError::into_inner) = Some(loss);
        None
    }

    /// True only if no change is waiting to be drained. Never blocks, and is one system call if no event is.
    pub fn is_quiet(&self) -> bool {
        let Some(watcher) = &self.watcher else { return false };
        // Or each commit of our own would send the next reader to wait for the writer.
        let is_quiet_now = || watcher.skim(&|hint| self.is_routine(hint)) && watcher.is_quiet();
        // In this order: a watcher abandoned in between has an empty queue too.
        (watcher.is_quiet() || is_quiet_now()) && self.abandoned.get().is_none()
    }

    fn is_routine(&self, hint: &Path) -> bool {
        let name = hint.file_name().and_then(|name| name.to_str());
        name.zip(self.options.is_routine).is_some_and(|(name, is_routine)| is_routine(name))
            && hint.parent() == Some(&self.state_folder)
    }

    /// A number that grows as events arrive, and is 0 after a sync.
    pub fn backlog(&self) -> usize {
        self.active().map_or(0, Watcher::backlog)
    }

    /// Blocks until there is a backlog. False when none will ever come.
    pub fn wait(&self) -> bool {
        self.active().is_some_and(Watcher::wait)
    }

    /// Gives every watch back and ends [`Self::wait`]. Later syncs compare with the disk.
    pub fn close(&self) {
        self.abandoned.get_or_init(|| "the watcher is closed".to_owned());
        if let Some(watcher) = &self.watcher {
            watcher.close();
        }
    }

    pub fn health(&self) -> Health {
        let last_loss = || self.last_loss.lock().unwrap_or_else(PoisonError::into_inner).clone();
        Health {
            watcher: self.active().map_or("poll", Watcher::name),
            degraded: self.abandoned.get().cloned().or_else(last_loss),
            watches: self.active().map_or(0, Watcher::watch_count),
            recoveries: self.recoveries.load(Ordering::Relaxed),
        }
    }
}

fn open(root: &Path, state_folder: &Path, backend: Backend) -> Result<Box<dyn Watcher>, String> {
    fn boxed(watcher: io::Result<impl Watcher + 'static>) -> Result<Box<dyn Watcher>, String> {
        Ok(Box::new(watcher.map_err(|error| format!("cannot start a watcher: {error}"))?))
    }
    match backend {
        Backend::Poll => Err("daemon.watcher is `poll`".to_owned()),
        #[cfg(target_os = "linux")]
        Backend::Auto | Backend::Inotify => boxed(crate::watcher::inotify::Inotify::new()),
        _ => boxed(Portable::new(root, state_folder)),
    }
}
