//! The map in the browser: an HTTP API over the live graph, and the page that draws it.
//!
//! Invariant: a reply comes from one revision, taken after the barrier. Source is only ever read
//! from indexed files, settings only from inside the root, and no reply holds a key.
//!
//! - `atlas`: one revision's nodes and edges as flat arrays, which every view is cut from.
//! - `graph`: the views, their filters, and folding by rule.
//! - `inspect`, `overlay`: one node, a search, the totals; findings to mark on the map.
//! - `settings`: the three files that the page may change.
//! - `http`: the routes, and who may use them.

mod atlas;
mod graph;
mod http;
mod inspect;
mod overlay;
mod parameters;
mod scene;
mod settings;

use std::path::Path;
use std::sync::Arc;

use aracne_analysis::Analysis;
use aracne_warnings::Warning;
use tokio::sync::mpsc;

pub use http::{HAS_PAGE, Site};

/// The daemon, as the map needs it.
pub trait Host: Send + Sync + 'static {
    fn root(&self) -> &Path;

    /// The root-relative path that `path` leads to, links followed; or why it is out of bounds.
    fn confine(&self, path: &Path) -> std::result::Result<String, String>;

    /// Passes the barrier and answers. Blocks.
    fn ask(&self, question: &dyn Fn(&Subject) -> Result<Vec<u8>>) -> Result<Vec<u8>>;

    /// Sends a greeting and then each change, as JSON, until `to` closes.
    fn follow(self: Arc<Self>, to: mpsc::Sender<String>);
}

/// What a question is put to.
pub struct Subject<'g> {
    pub analysis: Analysis<'g>,
    /// Changes whenever the graph does.
    pub revision: u64,
    pub warnings: Vec<Warning>,
    /// The `PATH` of whoever opened the map, in which to find git.
    pub search_path: &'g str,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Query(#[from] aracne_query::Error),
    /// No fault of the request or of the repository's settings.
    #[error("{0}")]
    Internal(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn invalid(message: impl ToString) -> Error {
        Error::Query(aracne_query::Error::Invalid(message.to_string()))
    }
}
