//! Text as vectors, from a local model or a service. Knows nothing of code or of the graph.
//!
//! - `source`: which model the configuration and the caller ask for, if it may be used.
//! - `local`, `service`: the two kinds of [`Embedder`].
//! - `download`: the default model's files.
//! - `holder`: the embedder in use, which is dropped when idle.

mod download;
mod holder;
mod local;
mod service;
mod source;
mod vector;

pub use holder::Holder;
pub use local::threads::{configure_threads, on_one_thread};
pub use service::grant;
pub use source::{Asker, Source};
pub use vector::Vector;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("`embeddings.provider` is `none`")]
    SwitchedOff,
    #[error("there is no embedding model; `arac search --prepare` downloads one (90 MB)")]
    NotDownloaded,
    #[error("{0}")]
    Failed(String),
}

/// Its calls block.
pub trait Embedder: Send + Sync {
    /// Vectors can be compared only if their embedders' identities are equal.
    fn identity(&self) -> &str;

    /// One vector a text, in order. A service is tried patiently.
    fn embed(&self, texts: &[&str]) -> Result<Vec<Vector>, Error>;

    /// For what someone has asked, and now waits.
    fn embed_question(&self, question: &str) -> Result<Vector, Error>;

    /// How many texts are best given at once.
    fn batch_size(&self) -> usize;

    /// The bytes of this process that it holds; 0 if the model runs elsewhere.
    fn memory(&self) -> usize;
}

fn failed(error: impl ToString) -> Error {
    Error::Failed(error.to_string())
}
