//! The allocator. On Linux it replaces `malloc` too, and so serves tree-sitter's C.
//!
//! Parsing makes and frees millions of small nodes, and a cold index leaves much freed memory behind.

use std::sync::LazyLock;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::Duration;

use libmimalloc_sys::{
    mi_heap_collect, mi_heap_get_theap, mi_heap_new, mi_heap_t, mi_theap_set_default, mi_theap_t,
};

/// How long after the last answer free memory is given back.
const QUIET: Duration = Duration::from_secs(1);

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

// SAFETY: takes no pointer. Any thread may allocate in such a heap.
static LASTING: LazyLock<AtomicPtr<mi_heap_t>> = LazyLock::new(|| AtomicPtr::new(unsafe { mi_heap_new() }));

/// Gives the calling thread's free memory back to the system.
pub(crate) fn release() {
    // SAFETY: takes no pointer, and may be called on any thread at any time.
    unsafe { libmimalloc_sys::mi_collect(true) };
    // SAFETY: the heap is never deleted.
    unsafe { mi_heap_collect(LASTING.load(Relaxed), true) }
}

/// Allocates what `make` returns apart from short-lived things, whose pages can then be given back whole.
pub(crate) fn lasting<T>(make: impl FnOnce() -> T) -> T {
    struct Restore(*mut mi_theap_t);
    impl Drop for Restore {
        fn drop(&mut self) {
            // SAFETY: it was this thread's default a moment ago.
            unsafe { mi_theap_set_default(self.0) };
        }
    }
    // SAFETY: the heap is never deleted, and this is the calling thread's own part of it.
    let _restore = Restore(unsafe { mi_theap_set_default(mi_heap_get_theap(LASTING.load(Relaxed))) });
    make()
}

/// Releases memory once answers stop. Left alone, the allocator does so only when it is next busy, and
/// an idle daemon would keep the peak of its last search.
pub(crate) struct Janitor(SyncSender<()>);

impl Janitor {
    /// Its thread ends when it is dropped.
    pub fn start(tidy: impl Fn() + Send + 'static) -> std::io::Result<Self> {
        let (sender, activity) = mpsc::sync_channel(1);
        thread::Builder::new()
            .name("janitor".to_owned())
            .spawn(move || release_when_quiet(&activity, tidy))?;
        Ok(Self(sender))
    }

    /// Never blocks, and wakes the thread only after a quiet spell.
    pub fn note_activity(&self) {
        let _ = self.0.try_send(());
    }
}

fn release_when_quiet(activity: &Receiver<()>, tidy: impl Fn()) {
    while activity.recv().is_ok() {
        thread::sleep(QUIET);
        while activity.try_recv().is_ok() {
            thread::sleep(QUIET);
        }
        tidy();
        release();
    }
}
