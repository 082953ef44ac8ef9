//! The allocator. On Linux it replaces `malloc` too, and so serves tree-sitter's C.
//!
//! Parsing makes and frees millions of small nodes, and a cold index leaves much freed memory behind.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Gives the calling thread's free memory back to the system.
pub(crate) fn release() {
    // SAFETY: takes no pointer, and may be called on any thread at any time.
    unsafe { libmimalloc_sys::mi_collect(true) }
}
