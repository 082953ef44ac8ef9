//! Linux's inotify, through a descriptor of our own.
//!
//! The kernel queues an event before the call that caused it returns. So emptying the queue is a
//! complete barrier, and an empty queue, with nothing held back from it, proves that nothing has changed.

use std::ffi::OsStr;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use rustix::event::{EventfdFlags, PollFd, PollFlags, eventfd, poll};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::{Errno, ioctl_fionread};

use super::{Hint, Lost, Target, Watcher};

/// The fixed part of an event, before its name.
const EVENT_HEADER_BYTES: usize = 16;
/// A longer queue is not our own doing, and too much for a reader to go through.
const MAX_SKIMMED_BYTES: usize = 4096;

pub(crate) struct Inotify {
    queue: OwnedFd,
    closed: OwnedFd,
    /// True from before a skim empties the queue, until it has found nothing or a drain has taken that.
    is_holding: AtomicBool,
    /// Readable while a skim's findings are held.
    holding: OwnedFd,
    watches: Mutex<Watches>,
}

/// The kernel watches inodes. One inode has several paths if it is hard-linked, or just renamed.
#[derive(Default)]
struct Watches {
    by_location: FxHashMap<Arc<Path>, i32>,
    by_descriptor: FxHashMap<i32, Vec<Arc<Path>>>,
    /// What a skim took from the queue, and the next drain owes.
    held: Option<Result<Vec<Hint>, Lost>>,
}

impl Inotify {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            queue: inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?,
            closed: eventfd(0, EventfdFlags::CLOEXEC)?,
            is_holding: AtomicBool::new(false),
            holding: eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?,
            watches: Mutex::default(),
        })
    }

    fn watches(&self) -> MutexGuard<'_, Watches> {
        self.watches.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn empty_queue(&self, watches: &Watches) -> Result<Vec<Hint>, Lost> {
        let mut buffer = [MaybeUninit::uninit(); 16 * 1024];
        let mut reader = inotify::Reader::new(&self.queue, &mut buffer);
        let mut hints = Vec::new();
        let mut overflowed = false;
        // Only what is queued now is owed, so a busy writer cannot keep us here.
        let mut owed = self.queued_bytes();
        while owed > 0 || !reader.is_buffer_empty() {
            let event = match reader.next() {
                Ok(event) => event,
                Err(Errno::INTR) => continue,
                Err(Errno::AGAIN) => break,
                Err(error) => return Err(Lost::Failed(error.into())),
            };
            let name = event.file_name().map(|name| OsStr::from_bytes(name.to_bytes()));
            owed = owed.saturating_sub(EVENT_HEADER_BYTES + name.map_or(0, OsStr::len));
            overflowed |= event.events().contains(ReadFlags::QUEUE_OVERFLOW);
            for watched in watches.by_descriptor.get(&event.wd()).into_iter().flatten() {
                let hint = name.map_or_else(|| watched.to_path_buf(), |name| watched.join(name));
                if hints.last() != Some(&hint) {
                    hints.push(hint);
                }
            }
        }
        if overflowed { Err(Lost::Overflow) } else { Ok(hints) }
    }

    fn queued_bytes(&self) -> usize {
        ioctl_fionread(&self.queue).map_or(usize::MAX, |bytes| bytes as usize)
    }

    fn forget(&self, watches: &mut Watches, location: &Path) {
        let Some(descriptor) = watches.by_location.remove(location) else { return };
        let Some(locations) = watches.by_descriptor.get_mut(&descriptor) else { return };
        locations.retain(|other| **other != *location);
        if locations.is_empty() {
            watches.by_descriptor.remove(&descriptor);
            // Fails if the kernel has dropped the watch with its inode.
            let _ = inotify::remove_watch(&self.queue, descriptor);
        }
    }
}

fn flags(target: Target) -> WatchFlags {
    let entries = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE | WatchFlags::ONLYDIR;
    // MODIFY covers a descriptor that stays open, CLOSE_WRITE a mapping that was written to.
    let bytes = WatchFlags::MODIFY | WatchFlags::CLOSE_WRITE | WatchFlags::ATTRIB | WatchFlags::DONT_FOLLOW;
    let itself = WatchFlags::DELETE_SELF | WatchFlags::MOVE_SELF;
    WatchFlags::MASK_ADD
        | match target {
            Target::Folder => entries | bytes | itself,
            Target::File => bytes,
            Target::Settings => entries | WatchFlags::CLOSE_WRITE | itself,
        }
}

impl Watcher for Inotify {
    fn name(&self) -> &'static str {
        "inotify"
    }

    fn watch(&self, location: &Path, target: Target) -> io::Result<()> {
        // Under the lock, or another thread could remove this descriptor between the two steps.
        let mut watches = self.watches();
        let descriptor = inotify::add_watch(&self.queue, location, flags(target))?;
        if watches.by_location.get(location) != Some(&descriptor) {
            self.forget(&mut watches, location);
            let location = Arc::<Path>::from(location);
            watches.by_location.insert(location.clone(), descriptor);
            watches.by_descriptor.entry(descriptor).or_default().push(location);
        }
        Ok(())
    }

    fn unwatch(&self, location: &Path) {
        self.forget(&mut self.watches(), location);
    }

    fn watch_count(&self) -> usize {
        self.watches().by_descriptor.len()
    }

    fn drain(&self) -> Result<Vec<Hint>, Lost> {
        let mut watches = self.watches();
        let queued = self.empty_queue(&watches);
        let Some(held) = watches.held.take() else { return queued };
        let _ = rustix::io::read(&self.holding, &mut [0; 8]);
        self.is_holding.store(false, SeqCst);
        Ok([held?, queued?].concat())
    }

    fn is_quiet(&self) -> bool {
        self.backlog() == 0
    }

    fn skim(&self, is_routine: &dyn Fn(&Path) -> bool) -> bool {
        let Ok(mut watches) = self.watches.try_lock() else { return false };
        if watches.held.is_some() || self.queued_bytes() > MAX_SKIMMED_BYTES {
            return false;
        }
        self.is_holding.store(true, SeqCst);
        match self.empty_queue(&watches) {
            Ok(hints) if hints.iter().all(|hint| is_routine(hint)) => self.is_holding.store(false, SeqCst),
            news => {
                watches.held = Some(news);
                let _ = rustix::io::write(&self.holding, &1u64.to_ne_bytes());
            }
        }
        true
    }

    fn backlog(&self) -> usize {
        // In this order: a skim says that it holds events before it takes them.
        self.queued_bytes().saturating_add(self.is_holding.load(SeqCst).into())
    }

    fn wait(&self) -> bool {
        let mut sources = [&self.closed, &self.queue, &self.holding].map(|it| PollFd::new(it, PollFlags::IN));
        rustix::io::retry_on_intr(|| poll(&mut sources, None)).is_ok() && sources[0].revents().is_empty()
    }

    fn close(&self) {
        let _ = rustix::io::write(&self.closed, &1u64.to_ne_bytes());
        for descriptor in std::mem::take(&mut *self.watches()).by_descriptor.into_keys() {
            let _ = inotify::remove_watch(&self.queue, descriptor);
        }
    }
}
