//! Keeps the graph equal to the disk.
//!
//! Invariant: a view returned by a barrier includes every write that finished before the call. One
//! writer at a time builds the next [`View`]; readers take the published one and hold no lock.
//!
//! Held by `tests/e2e/freshness.rs`.

mod background;
mod changes;
mod extraction;
mod foresight;
mod memory;
mod recent;
mod restore;
mod saver;
mod settings;
mod sieve;
mod source;
mod status;
mod view;
mod writer;

use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use aracne_model::{ContentHash, Dialect, Facts, Succession};
use aracne_topology::{Answers, Delta};
use aracne_watch::Monitor;
use arc_swap::ArcSwap;

pub use aracne_watch::Health;
pub use background::Haste;
pub use changes::Changes;
pub use settings::load as load_config;
pub use status::{Progress, Status};
pub use view::{Skipped, View};
pub use writer::thread_pool;

use memory::Janitor;
use saver::Saver;
use status::Counters;
use writer::{Request, Writer};

/// Called by the writer with the old view, the new one and their difference, just before the new one
/// is published. After a restart, the first old view is the stored snapshot; with none, it is empty.
/// After a scan of every file, the difference is from an empty graph and file IDs are new.
/// It runs on the indexer's pool, and must not call a barrier.
pub type Observer = Box<dyn FnMut(&View, &mut View, &Delta) + Send>;

pub struct Options {
    /// Canonical.
    pub root: PathBuf,
    /// The folder of `index.redb`. If it is missing or read-only, nothing is saved.
    pub state: PathBuf,
    pub observer: Option<Observer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScanMode {
    /// Compares with the disk, and parses what differs.
    Incremental,
    /// Parses and resolves every file.
    All,
    /// The same, into a new `index.redb`.
    Hard,
}

/// Why there is no current view. Both last only until their cause is gone.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Config(String),
    #[error("Indexing failed: {0}")]
    Internal(String),
}

/// One repository's index. Dropping it stops its threads and saves.
pub struct Indexer {
    shared: Arc<Shared>,
    writer: Arc<Mutex<Writer>>,
    /// Whether anything has been answered since the start.
    answered: AtomicBool,
    janitor: Janitor,
    threads: Vec<JoinHandle<()>>,
}

/// What readers, the writer and the saver all see.
struct Shared {
    published: ArcSwap<View>,
    /// True from before events are taken until their view is published, and after a failure.
    behind: AtomicBool,
    syncs_begun: AtomicU64,
    /// How many [`Haste`] there are.
    hasty: AtomicU64,
    monitor: Arc<Monitor>,
    counters: Counters,
    saver: Saver,
}

impl Indexer {
    /// Returns at once. The first scan runs in the background, and barriers wait for it.
    pub fn open(options: Options) -> io::Result<Self> {
        let Options { root, state, observer } = options;
        let state = dunce::canonicalize(&state).unwrap_or(state);
        let config = Arc::new(settings::load(&root).unwrap_or_default());
        let shared = Arc::new(Shared {
            monitor: Arc::new(Monitor::new(&root, &state, settings::watch_options(&config))),
            published: ArcSwap::from_pointee(View::empty(root.into(), config)),
            behind: AtomicBool::new(true),
            syncs_begun: AtomicU64::new(0),
            hasty: AtomicU64::new(0),
            counters: Counters::default(),
            saver: Saver::new(&state),
        });
        let writer = Arc::new(Mutex::new(Writer::new(shared.clone(), observer)?));
        let recent = shared.published.load().recent.clone();
        let mut indexer = Self {
            shared,
            writer,
            answered: AtomicBool::new(false),
            janitor: Janitor::start(move || recent.trim_for_idleness())?,
            threads: Vec::new(),
        };

        let (shared, writer) = (indexer.shared.clone(), indexer.writer.clone());
        indexer.spawn("follower", move || background::follow_events(&shared, &writer))?;
        let shared = indexer.shared.clone();
        indexer.spawn("saver", move || shared.saver.run(&shared.counters))?;
        let (shared, sieve) = (indexer.shared.clone(), indexer.latest().sieve.clone());
        indexer.spawn("sifter", move || sieve.run(|| shared.published.load_full()))?;
        Ok(indexer)
    }

    fn spawn(&mut self, name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
        self.threads.push(thread::Builder::new().name(name.to_owned()).spawn(work)?);
        Ok(())
    }

    /// The barrier when nothing is pending: one system call, and never blocks. On `None`, call
    /// [`Self::barrier`].
    pub fn try_barrier(&self) -> Option<Arc<View>> {
        // In this order: whoever emptied the queue set `behind` first, and clears it after publishing.
        let is_current = self.shared.monitor.is_quiet() && !self.shared.behind.load(SeqCst);
        is_current.then(|| self.answer())
    }

    /// Applies every change that finished before this call. Blocks.
    pub fn barrier(&self) -> Result<Arc<View>, Error> {
        let arrival = self.shared.syncs_begun.load(SeqCst);
        let mut writer = lock(&self.writer);
        // A sync that began while we waited has done our work too.
        if self.shared.syncs_begun.load(SeqCst) == arrival || self.shared.behind.load(SeqCst) {
            writer.sync(Request::Events)?;
        }
        Ok(self.answer())
    }

    /// The published view, with no barrier. It may be behind the disk, or still empty.
    pub fn latest(&self) -> Arc<View> {
        self.shared.published.load_full()
    }

    fn answer(&self) -> Arc<View> {
        self.answered.store(true, SeqCst);
        self.janitor.note_activity();
        self.latest()
    }

    /// A barrier that also reads this root-relative file again, whatever events and stamps say.
    pub fn update_file(&self, path: &str) -> Result<Arc<View>, Error> {
        lock(&self.writer).sync(Request::File(path))?;
        Ok(self.answer())
    }

    /// Gives the observer a step in which no file changes. Readers keep the last view meanwhile, and do not wait.
    pub fn republish(&self) -> Result<(), Error> {
        lock(&self.writer).republish()
    }

    /// Compares with the disk. The changes are all since the last scan or, before any, since
    /// the stored snapshot. With `workers` 0, the configured number of threads is used.
    pub fn scan(&self, mode: ScanMode, workers: usize) -> Result<(Arc<View>, Changes), Error> {
        let mut writer = lock(&self.writer);
        writer.sync(Request::Scan { mode, workers })?;
        Ok((self.answer(), writer.take_changes_since_scan()))
    }

    /// A barrier that also gives a compiler's answers to each of these files that has not changed since.
    pub fn take_answers(&self, answers: Vec<(Arc<str>, Answers)>) -> Result<Arc<View>, Error> {
        lock(&self.writer).take_answers(answers)?;
        Ok(self.answer())
    }

    /// What the index lacked: files that differ although no event said so or, if this is the first
    /// question since the start, those that differed from the stored snapshot. Afterwards it lacks nothing.
    pub fn drift(&self) -> Result<Changes, Error> {
        let mut writer = lock(&self.writer);
        let is_first = !self.answered.swap(true, SeqCst);
        writer.drift(is_first)
    }

    /// Tells of files that are about to be written, so that they need no parsing and their IDs can be followed.
    pub fn expect(&self, files: Vec<(ContentHash, &Dialect, Arc<Facts>)>, successions: Vec<Succession>) {
        self.latest().foresight.expect(files, successions);
    }

    /// For one who waits to hear of changes, and asks no question.
    pub fn hasten(&self) -> Haste {
        Haste::new(self.shared.clone())
    }

    /// If not, only a barrier finds a change.
    pub fn hears_events(&self) -> bool {
        self.shared.monitor.is_active()
    }

    /// Never blocks.
    pub fn progress(&self) -> Progress {
        self.shared.counters.progress()
    }

    /// Describes the published view, with no barrier.
    pub fn status(&self) -> Status {
        Status::of(&self.shared)
    }

    /// Returns once the published view is on disk, or has failed to be. Does not wait for a running scan.
    pub fn flush(&self) {
        self.shared.saver.save(&self.shared.counters);
        self.janitor.note_activity();
    }
}

impl Drop for Indexer {
    fn drop(&mut self) {
        self.shared.counters.cancel();
        self.shared.monitor.close();
        self.shared.saver.stop();
        self.latest().sieve.stop();
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
        self.flush();
    }
}

/// Panics are caught where state could be left half changed, so a poisoned lock guards nothing broken.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work`, turning a panic into its message.
fn contain<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic").to_owned()
    })
}
