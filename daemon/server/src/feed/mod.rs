//! Which files changed since a revision, to poll or to wait for.
//!
//! Invariant: nothing is queued for a listener. Each reads the one bounded log when it is ready, so a
//! slow one costs no memory and delays nobody; if the log has moved on, it is told to reload.

mod log;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use aracne_indexer::{Haste, View};
use aracne_topology::Delta;
use tokio::sync::watch;
use tokio::time::timeout;

pub use self::log::Update;
use self::log::{Fate, Log, Step};
use crate::life::Activity;
use crate::service::{Failure, Service};

/// How often the disk is compared for a listener, where no event would tell of a change.
const COMPARE_EVERY: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct Feed(watch::Sender<Log>);

impl Default for Feed {
    /// Revisions start at the time in microseconds, so one of another daemon is never taken for ours.
    fn default() -> Feed {
        let now = SystemTime::UNIX_EPOCH.elapsed().map_or(1, |since| since.as_micros() as u64);
        Feed(watch::Sender::new(Log::starting_at(now)))
    }
}

impl Feed {
    /// Pass a barrier first. Revision 0 is always answered with a reload.
    pub fn since(&self, revision: u64) -> Update {
        self.0.borrow().since(revision)
    }

    /// Listeners wake just before `new` is published, so their questions must pass the barrier.
    pub fn observe(&self, old: &View, new: &View, delta: &Delta) {
        if !Arc::ptr_eq(&old.config, &new.config) {
            return self.0.send_modify(Log::push_everything);
        }
        let step = step(old, new, delta);
        if !step.is_empty() {
            self.0.send_modify(|log| log.push(step));
        }
    }
}

fn step(old: &View, new: &View, delta: &Delta) -> Step {
    let resolved = delta.resolved.iter().filter_map(|&id| new.graph.file(id)).map(|file| {
        let is_same = old.graph.file_at(&file.path).is_some_and(|before| before.content == file.content);
        (file.path.clone(), if is_same { Fate::Affected } else { Fate::Changed })
    });
    // A scan of every file starts from nothing, and so reports no file as removed.
    let may_be_rebuilt = new.graph.files().nth(delta.changed.len()).is_none();
    let all = may_be_rebuilt.then(|| old.graph.files()).into_iter().flatten();
    let earlier = delta.removed.iter().filter_map(|&id| old.graph.file(id)).chain(all);
    let removed = earlier.filter(|file| new.graph.file_at(&file.path).is_none());
    resolved.chain(removed.map(|file| (file.path.clone(), Fate::Removed))).collect()
}

/// While one exists, saves are indexed at once and the daemon is not idle.
pub struct Listener {
    service: Arc<Service>,
    log: watch::Receiver<Log>,
    revision: u64,
    _haste: Haste,
    _activity: Activity,
}

impl Listener {
    /// Passes the barrier. Gives what has happened since `revision`, which may be nothing.
    pub async fn start(service: Arc<Service>, revision: u64) -> Result<(Listener, Update), Failure> {
        let (_haste, _activity) = (service.indexer.hasten(), service.vitals.begin_request());
        let update = service.clone().quick(move |service, _| Ok(service.feed.since(revision))).await?;
        let log = service.feed.0.subscribe();
        Ok((Listener { service, log, revision: update.revision, _haste, _activity }, update))
    }

    /// Waits for a change, and gives all since the last update. `None` once the daemon is leaving.
    /// Dropping the future loses nothing.
    pub async fn next(&mut self) -> Option<Update> {
        loop {
            let seen = self.revision;
            let has_moved = async { self.log.wait_for(|log| log.revision() != seen).await.is_ok() };
            let waited = tokio::select! {
                biased;
                () = self.service.vitals.until_leaving() => return None,
                waited = timeout(COMPARE_EVERY, has_moved) => waited,
            };
            if waited.is_ok() {
                let update = self.service.feed.since(seen);
                self.revision = update.revision;
                return Some(update);
            }
            if !self.service.indexer.hears_events() {
                // A failure is repeated to the next question, which can report it.
                let _ = self.service.clone().slow(|_, _| Ok(())).await;
            }
        }
    }
}
