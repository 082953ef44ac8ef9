//! The embedder in use.
//!
//! Invariant: it is loaded when asked for, and dropped once nobody has used it for the configured time.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::{Asker, Embedder, Error, Source, failed};

/// The shortest wait between two looks at an embedder that is still in use.
const SHORTEST_WAIT: Duration = Duration::from_millis(100);

#[derive(Clone, Default)]
pub struct Holder(Arc<(Mutex<State>, Condvar)>);

#[derive(Default)]
struct State {
    held: Option<Held>,
    is_watched: bool,
}

struct Held {
    source: Source,
    embedder: Arc<dyn Embedder>,
    used: Instant,
    idle_limit: Duration,
}

impl Holder {
    /// With `idle_minutes` 0, the embedder stays until another is asked for.
    pub fn get(&self, source: &Source, asker: &Asker, idle_minutes: f64) -> Result<Arc<dyn Embedder>, Error> {
        let mut state = self.state();
        let embedder = match state.held.as_ref().filter(|held| held.source == *source) {
            Some(held) => held.embedder.clone(),
            None => source.open(asker)?,
        };
        let idle_limit = Duration::try_from_secs_f64(idle_minutes * 60.0).ok().filter(|it| !it.is_zero());
        let idle_limit = idle_limit.unwrap_or(Duration::MAX);
        let held =
            Held { source: source.clone(), embedder: embedder.clone(), used: Instant::now(), idle_limit };
        if state.held.replace(held).is_some_and(|old| old.idle_limit != idle_limit) {
            self.0.1.notify_one();
        }
        if !state.is_watched {
            let holder = self.clone();
            let watcher = thread::Builder::new().name("unloader".to_owned());
            watcher.spawn(move || holder.drop_when_idle()).map_err(failed)?;
            state.is_watched = true;
        }
        Ok(embedder)
    }

    /// The bytes that the model takes now.
    pub fn memory(&self) -> usize {
        self.state().held.as_ref().map_or(0, |held| held.embedder.memory())
    }

    fn drop_when_idle(&self) {
        let mut state = self.state();
        while let Some(held) = &mut state.held {
            if Arc::strong_count(&held.embedder) > 1 {
                held.used = Instant::now();
            } else if held.used.elapsed() >= held.idle_limit {
                break;
            }
            let left = held.idle_limit.saturating_sub(held.used.elapsed()).max(SHORTEST_WAIT);
            state = self.0.1.wait_timeout(state, left).unwrap_or_else(PoisonError::into_inner).0;
        }
        *state = State::default();
        drop(state);
        // The daemon's allocator would keep the weights' pages until it is next busy.
        // SAFETY: takes no pointer, and may be called on any thread at any time.
        unsafe { libmimalloc_sys::mi_collect(true) };
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
