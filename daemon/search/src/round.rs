//! Embeds some texts, on threads of their own.
//!
//! Invariant: a thread of low priority runs the model and takes no lock, so a busy machine can delay
//! vectors but never an answer.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::thread;

use aracne_embed::on_one_thread;
use aracne_platform::yield_to_everyone;

use crate::Model;

/// Fewer batches than these are not worth another thread.
const BATCHES_A_THREAD: usize = 4;

pub struct Round {
    pub model: Model,
    pub texts: Vec<String>,
    /// With those of later rounds.
    pub missing: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    /// Someone waits: every core but one, and that one too while it is idle.
    Eager,
    /// One core, while it is idle.
    Spare,
}

impl Round {
    /// Saves what was made, even after an error. `advance` hears of each batch and says whether to go on;
    /// so does the result.
    pub fn run(&self, pace: Pace, advance: &mut dyn FnMut(usize) -> bool) -> Result<bool, String> {
        let batches: Vec<&[String]> = self.texts.chunks(self.model.embedder.batch_size()).collect();
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let is_parallel = pace == Pace::Eager && self.model.source.is_local();
        let threads = if is_parallel { cores.min(batches.len().div_ceil(BATCHES_A_THREAD)) } else { 1 };
        let next = AtomicUsize::new(0);
        let outcome = thread::scope(|scope| {
            let (sender, embedded) = mpsc::channel();
            for number in 0..threads {
                let (sender, batches, next) = (sender.clone(), &batches, &next);
                let work = move |sender: &mpsc::Sender<_>| {
                    if pace == Pace::Spare || number > 0 && number + 1 == cores {
                        yield_to_everyone();
                    }
                    while let Some(&batch) = batches.get(next.fetch_add(1, Relaxed)) {
                        let vectors = self.model.embed(batch);
                        let has_failed = vectors.is_err();
                        if sender.send(vectors.map(|vectors| (batch, vectors))).is_err() || has_failed {
                            break;
                        }
                    }
                };
                scope.spawn(move || {
                    let _ = on_one_thread(|| work(&sender)).map_err(|error| sender.send(Err(error)));
                });
            }
            drop(sender);
            for outcome in embedded {
                let (batch, vectors) = outcome.map_err(|error| error.to_string())?;
                self.model.vectors.insert(batch, vectors).map_err(|error| error.to_string())?;
                if !advance(batch.len()) {
                    return Ok(false);
                }
            }
            Ok(true)
        });
        self.model.vectors.save();
        outcome
    }
}
