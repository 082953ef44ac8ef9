//! The watcher for every system: notify, with a marker file as the barrier.
//!
//! notify delivers events from a thread of its own, so an empty inbox proves nothing. A drain makes a
//! file and waits for its event, which comes after those of all earlier changes.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use notify::event::{EventKind, ModifyKind};
use notify::{Config, ErrorKind, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use rustc_hash::FxHashSet;

use super::{Hint, Lost, Marker, Target, Watcher};

/// Where the system watches a whole tree at once, one watch on the root replaces one on each folder.
const WATCHES_TREES: bool = cfg!(any(target_os = "macos", windows));

const MARKER_PATIENCE: Duration = Duration::from_secs(3);

/// Past this many hints, a walk is cheaper than the memory.
const MAX_HINTS: usize = 1 << 17;

pub(crate) struct Portable {
    root: PathBuf,
    marker_folder: PathBuf,
    /// `None` once closed.
    watches: Mutex<Option<Watches>>,
    inbox: Arc<Inbox>,
}

struct Watches {
    notify: RecommendedWatcher,
    locations: FxHashSet<PathBuf>,
}

#[derive(Default)]
struct Inbox {
    mail: Mutex<Mail>,
    arrived: Condvar,
}

#[derive(Default)]
struct Mail {
    hints: Vec<Hint>,
    lost: Option<Lost>,
    markers: Vec<PathBuf>,
    closed: bool,
}

impl Mail {
    fn backlog(&self) -> usize {
        self.hints.len() + usize::from(self.lost.is_some())
    }

    fn take_in(&mut self, event: notify::Result<Event>, marker_folder: &Path) {
        let event = match event {
            Ok(event) if event.need_rescan() || self.hints.len() >= MAX_HINTS => {
                self.lost = Some(Lost::Overflow);
                return self.hints.clear();
            }
            Ok(event) => event,
            Err(error) => return self.lost = Some(Lost::Failed(into_io(error))),
        };
        let is_write = matches!(event.kind, EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Any));
        // Some systems call a folder written whenever one of its entries changes.
        for location in event.paths.into_iter().filter(|location| !(is_write && location.is_dir())) {
            if Marker::is_at(&location, marker_folder) {
                self.markers.push(location);
            } else if location == marker_folder {
                self.lost = Some(Lost::Failed(io::Error::other("the folder of the markers changed")));
            } else {
                self.hints.push(location);
            }
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn into_io(error: notify::Error) -> io::Error {
    match error.kind {
        ErrorKind::Io(error) => error,
        ErrorKind::PathNotFound => io::ErrorKind::NotFound.into(),
        ErrorKind::MaxFilesWatch => io::ErrorKind::StorageFull.into(),
        _ => io::Error::other(error.to_string()),
    }
}

impl Portable {
    pub fn new(root: &Path, marker_folder: &Path) -> io::Result<Self> {
        let inbox = Arc::new(Inbox::default());
        let deliver = {
            let (inbox, marker_folder) = (inbox.clone(), marker_folder.to_owned());
            move |event| {
                lock(&inbox.mail).take_in(event, &marker_folder);
                inbox.arrived.notify_all();
            }
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let notify = RecommendedWatcher::new(deliver, config).map_err(into_io)?;
        let watches = Mutex::new(Some(Watches { notify, locations: FxHashSet::default() }));
        Ok(Self { root: root.to_owned(), marker_folder: marker_folder.to_owned(), watches, inbox })
    }
}

impl Watcher for Portable {
    fn name(&self) -> &'static str {
        "notify"
    }

    fn watch(&self, location: &Path, _: Target) -> io::Result<()> {
        let mut watches = lock(&self.watches);
        let Some(watches) = watches.as_mut() else { return Ok(()) };
        let (location, mode) = match WATCHES_TREES && location.starts_with(&self.root) {
            true if watches.locations.contains(&self.root) => return Ok(()),
            true => (self.root.as_path(), RecursiveMode::Recursive),
            false => (location, RecursiveMode::NonRecursive),
        };
        watches.notify.watch(location, mode).map_err(into_io)?;
        watches.locations.insert(location.to_owned());
        Ok(())
    }

    fn unwatch(&self, location: &Path) {
        if let Some(watches) = lock(&self.watches).as_mut()
            && watches.locations.remove(location)
        {
            // Fails if notify has dropped the watch with its folder.
            let _ = watches.notify.unwatch(location);
        }
    }

    fn watch_count(&self) -> usize {
        lock(&self.watches).as_ref().map_or(0, |watches| watches.locations.len())
    }

    fn drain(&self) -> Result<Vec<Hint>, Lost> {
        let marker = Marker::create(&self.marker_folder);
        let is_awaited = |mail: &mut Mail| {
            mail.lost.is_none()
                && !mail.closed
                && marker.as_ref().is_ok_and(|marker| !mail.markers.contains(&marker.0))
        };
        let (mut mail, waited) = (self.inbox.arrived)
            .wait_timeout_while(lock(&self.inbox.mail), MARKER_PATIENCE, is_awaited)
            .unwrap_or_else(PoisonError::into_inner);
        mail.markers.clear();
        let (hints, lost) = (std::mem::take(&mut mail.hints), mail.lost.take());
        drop(mail);
        if lost.is_some() || marker.is_err() {
            // The folder may have been made anew, and would then be unwatched.
            let _ = self.watch(&self.marker_folder, Target::Settings);
        }
        match (marker, lost) {
            (Err(error), _) => Err(Lost::Failed(error)),
            (_, Some(lost)) => Err(lost),
            _ if waited.timed_out() => Err(Lost::Silent),
            _ => Ok(hints),
        }
    }

    fn is_quiet(&self) -> bool {
        false
    }

    fn backlog(&self) -> usize {
        lock(&self.inbox.mail).backlog()
    }

    fn wait(&self) -> bool {
        let is_idle = |mail: &mut Mail| mail.backlog() == 0 && !mail.closed;
        self.inbox.arrived.wait_while(lock(&self.inbox.mail), is_idle).is_ok_and(|mail| !mail.closed)
    }

    fn close(&self) {
        lock(&self.inbox.mail).closed = true;
        self.inbox.arrived.notify_all();
        lock(&self.watches).take();
    }
}
