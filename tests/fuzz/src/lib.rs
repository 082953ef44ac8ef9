//! One function for each thing that we parse ourselves. Each takes any bytes, and panics if a promise
//! is broken. `run`, beside this crate, hands them to libFuzzer.

mod project;
mod requests;
mod sources;

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

pub use requests::{command_lines, hook_events, ids};
pub use sources::{extractors, facts};

/// On one thread, so that a finding repeats, and with the stack that the daemon gives its indexer.
pub fn run(target: fn(&[u8]), input: &[u8]) {
    static POOL: LazyLock<ThreadPool> = LazyLock::new(|| {
        let builder = ThreadPoolBuilder::new().num_threads(1).stack_size(aracne_languages::STACK_BYTES);
        builder.build().expect("a thread starts")
    });
    POOL.install(|| target(input));
}
