//! Applies changes before anyone asks.
//!
//! This only saves time: a barrier does the same work itself and never waits for the pause here.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use crate::writer::{Request, Writer};
use crate::{Shared, lock};

/// Most saves first empty the file. Indexing that moment would re-resolve every dependent, twice.
const LULL: Duration = Duration::from_millis(25);

/// The same, while someone is waiting to hear of a save.
const HASTY_LULL: Duration = Duration::from_millis(1);

/// A steady stream of writes is still applied this often.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

/// While one exists, changes are applied after a shorter pause.
pub struct Haste(Arc<Shared>);

impl Haste {
    pub(crate) fn new(shared: Arc<Shared>) -> Haste {
        shared.hasty.fetch_add(1, SeqCst);
        Haste(shared)
    }
}

impl Drop for Haste {
    fn drop(&mut self) {
        self.0.hasty.fetch_sub(1, SeqCst);
    }
}

/// Runs the first scan, then sleeps in the kernel between events, until the watcher closes.
pub(crate) fn follow_events(shared: &Shared, writer: &Mutex<Writer>) {
    // A failure is repeated to the next barrier, which can report it.
    let sync = || drop(lock(writer).sync(Request::Events));
    sync();
    while shared.monitor.wait() {
        if wait_for_lull(shared) {
            sync();
        }
    }
}

/// False if a barrier took the events meanwhile.
fn wait_for_lull(shared: &Shared) -> bool {
    let syncs = shared.syncs_begun.load(SeqCst);
    let started = Instant::now();
    while started.elapsed() < LONGEST_WAIT {
        let backlog = shared.monitor.backlog();
        thread::sleep(if shared.hasty.load(SeqCst) > 0 { HASTY_LULL } else { LULL });
        if shared.syncs_begun.load(SeqCst) != syncs {
            return false;
        }
        if shared.monitor.backlog() == backlog {
            break;
        }
    }
    shared.monitor.backlog() > 0
}
