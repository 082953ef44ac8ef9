//! Applies changes before anyone asks.
//!
//! This only saves time: a barrier does the same work itself and never waits for the pause here.

use std::sync::Mutex;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::Duration;

use crate::writer::{Request, Writer};
use crate::{Shared, lock};

/// Most saves first empty the file. Indexing that moment would re-resolve every dependent, twice.
const LULL: Duration = Duration::from_millis(25);

/// A steady stream of writes is still applied this often, in lulls.
const MAX_LULLS: usize = 10;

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
    for _ in 0..MAX_LULLS {
        let backlog = shared.monitor.backlog();
        thread::sleep(LULL);
        if shared.syncs_begun.load(SeqCst) != syncs {
            return false;
        }
        if shared.monitor.backlog() == backlog {
            break;
        }
    }
    shared.monitor.backlog() > 0
}
