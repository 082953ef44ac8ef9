//! Asking a model for the descriptions that are missing.
//!
//! - `provider`: who is asked, and whether they may be; `wire` and `command` do the asking.
//! - `prompt`: what is sent, and what is kept of a reply; `committed` serves it.
//! - `batches`: runs prompts side by side, for `sweep` and `lazy`.

mod batches;
mod command;
mod committed;
mod lazy;
mod prompt;
mod provider;
mod sweep;
mod wire;

pub use batches::Outcome;
pub use command::IS_DESCRIBER;
pub use lazy::{Fill, Filler};
pub use provider::{Describer, grant};
pub use sweep::{Sweep, SweepOptions, batch_size};

/// The sub-agent whose `model` and batch size also hold for us.
const EXECUTOR: &str = "descriptions-generation-executor";

struct Reply {
    text: String,
    /// It was cut off, so its last line may be half a sentence.
    is_truncated: bool,
}

enum Fault {
    /// Another batch may fare better.
    OfBatch(String),
    /// No further call is worth making.
    OfProvider(String),
}
