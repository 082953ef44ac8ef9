//! The allocator. On Linux it replaces `malloc` too, and so serves tree-sitter's C.
//!
//! Parsing makes and frees millions of small nodes, and a cold index leaves much freed memory behind.

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::Duration;

/// How long after the last answer free memory is given back.
const QUIET: Duration = Duration::from_secs(1);

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Gives the calling thread's free memory back to the system.
pub(crate) fn release() {
    // SAFETY: takes no pointer, and may be called on any thread at any time.
    unsafe { libmimalloc_sys::mi_collect(true) }
}

/// Releases memory once answers stop. Left alone, the allocator does so only when it is next busy, and
/// an idle daemon would keep the peak of its last search.
pub(crate) struct Janitor(SyncSender<()>);

impl Janitor {
    /// Its thread ends when it is dropped.
    pub fn start() -> std::io::Result<Self> {
        let (sender, activity) = mpsc::sync_channel(1);
        thread::Builder::new().name("janitor".to_owned()).spawn(move || release_when_quiet(&activity))?;
        Ok(Self(sender))
    }

    /// Never blocks, and wakes the thread only after a quiet spell.
    pub fn note_activity(&self) {
        let _ = self.0.try_send(());
    }
}

fn release_when_quiet(activity: &Receiver<()>) {
    while activity.recv().is_ok() {
        thread::sleep(QUIET);
        while activity.try_recv().is_ok() {
            thread::sleep(QUIET);
        }
        release();
    }
}
