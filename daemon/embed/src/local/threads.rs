//! Keeps a model on one thread.
//!
//! Left alone, candle spreads its work over rayon's global pool and a spinning pool of its own. Work of
//! the lowest priority would then run at full priority, and answers would wait behind it.

use std::{env, thread};

use rayon::ThreadPoolBuilder;

use crate::{Error, failed};

/// Sets the variables that candle reads; it has no other settings.
///
/// # Safety
/// The process must have no other thread yet.
pub unsafe fn configure_threads() {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    // SAFETY: nobody else can be reading the environment.
    unsafe {
        env::set_var("CANDLE_NUM_THREADS", "1");
        // What rayon takes anyway. Without it, candle reads `/proc/cpuinfo` for every product of matrices.
        if env::var_os("RAYON_NUM_THREADS").is_none() {
            env::set_var("RAYON_NUM_THREADS", cores.to_string());
        }
    }
}

/// Runs `work` on a thread that is a pool by itself: this one if it is, or else a new one. A model that
/// `work` calls stays on that thread.
pub fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    if rayon::current_thread_index().is_some() && rayon::current_num_threads() == 1 {
        return Ok(work());
    }
    let pool = ThreadPoolBuilder::new().num_threads(1).thread_name(|_| "embedding".to_owned()).build();
    Ok(pool.map_err(failed)?.install(work))
}
