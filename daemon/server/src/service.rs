//! The one service behind every adapter: a repository's index, and the ways to put a question to it.
//!
//! Invariant: the runtime has one thread, and it never blocks. Only a quick question to an index
//! that is already current runs on it; everything else runs beside it, and so delays no read.

use std::io;
use std::sync::Arc;

use aracne_describe::{Descriptions, Filler};
use aracne_edit::Editor;
use aracne_gates::Ledger;
use aracne_guard::Guard;
use aracne_indexer::{Indexer, Observer, Options, View};
use aracne_jobs::Runner;
use aracne_memory::{Memories, Notes};
use aracne_model::Outdated;
use aracne_proto::Place;
use aracne_search::Search;
use aracne_store::StateStore;
use aracne_warnings::{Step, Warnings};
use tonic::Status;

use crate::calls::refactor::Previews;
use crate::feed::Feed;
use crate::life::Vitals;
use crate::plugins::Plugins;

/// How often a question is put again because a file changed while it was being answered.
const ATTEMPTS: usize = 64;

pub struct Service {
    pub place: Place,
    pub indexer: Indexer,
    pub state: Arc<StateStore>,
    pub analyses: aracne_analysis::Cache,
    pub editor: Editor,
    pub warnings: Arc<Warnings>,
    pub descriptions: Arc<Descriptions>,
    pub filler: Arc<Filler>,
    pub feed: Feed,
    pub guard: Guard,
    pub jobs: Runner,
    pub ledger: Arc<Ledger>,
    pub memories: Memories,
    pub plugins: Plugins,
    pub previews: Previews,
    pub search: Arc<Search>,
    pub vitals: Arc<Vitals>,
}

/// Why a question got no answer.
#[derive(Debug)]
pub enum Failure {
    /// A file changed after the barrier. The question is put again.
    Outdated(Outdated),
    BadRequest(String),
    /// A file or a store cannot be written.
    Unwritable(String),
    Index(aracne_indexer::Error),
    Panicked,
}

impl Service {
    /// Returns at once; the first scan runs in the background.
    pub fn open(place: Place, vitals: Arc<Vitals>) -> io::Result<Arc<Service>> {
        let state = Arc::new(StateStore::new(&place.state));
        let editor = Editor::new(place.root.clone(), &place.state, state.clone());
        // Before the first scan, which should never see half a change.
        if let Err(error) = editor.recover() {
            tracing::warn!(%error, "cannot check for a change that was cut short");
        }
        let warnings = Warnings::open(state.clone())?;
        let descriptions = Descriptions::open(state.clone())?;
        let feed = Feed::default();
        let search = Search::new(place.state.clone());
        let memories = Memories::new(&place.root);
        let observer = Some(observer(
            descriptions.clone(),
            memories.notes.clone(),
            warnings.clone(),
            feed.clone(),
            search.clone(),
        ));
        let indexer =
            Indexer::open(Options { root: place.root.clone(), state: place.state.clone(), observer })?;
        Ok(Arc::new(Service {
            jobs: Runner::default(),
            ledger: Arc::new(Ledger::new(state.clone())),
            memories,
            plugins: Plugins::default(),
            previews: Previews::default(),
            place,
            indexer,
            state,
            analyses: aracne_analysis::Cache::default(),
            editor,
            warnings,
            descriptions,
            filler: Arc::default(),
            feed,
            guard: Guard::default(),
            search,
            vitals,
        }))
    }

    /// Returns once all that is kept is on disk. History goes first: it cannot be worked out again.
    pub fn flush(&self) {
        self.descriptions.flush();
        self.memories.flush();
        self.warnings.flush();
        self.ledger.flush();
        self.indexer.flush();
        self.search.flush();
    }

    /// For a question that takes microseconds, which a change of thread would outweigh.
    pub async fn quick<T: Send + 'static>(
        self: Arc<Self>,
        question: impl Fn(&Service, &View) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        match self.indexer.try_barrier().map(|view| question(&self, &view)) {
            None | Some(Err(Failure::Outdated(_))) => self.slow(question).await,
            Some(answer) => answer,
        }
    }

    /// Passes the barrier and answers, off the runtime.
    pub async fn slow<T: Send + 'static>(
        self: Arc<Self>,
        question: impl Fn(&Service, &View) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        self.blocking(move |service| {
            let view = service.indexer.try_barrier().map_or_else(|| service.indexer.barrier(), Ok)?;
            service.answer(view, question)
        })
        .await
    }

    /// Answers from `view`, or from a later one if a file changes meanwhile. Blocks.
    pub fn answer<T>(
        &self,
        mut view: Arc<View>,
        question: impl Fn(&Service, &View) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        for _ in 1..ATTEMPTS {
            match question(self, &view) {
                Err(Failure::Outdated(file)) => view = self.indexer.update_file(&file.path)?,
                answer => return answer,
            }
        }
        question(self, &view)
    }

    /// Runs `work` off the runtime, with no barrier.
    pub async fn blocking<T: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&Service) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        tokio::task::spawn_blocking(move || work(&self)).await.unwrap_or(Err(Failure::Panicked))
    }
}

fn observer(
    descriptions: Arc<Descriptions>,
    notes: Arc<Notes>,
    warnings: Arc<Warnings>,
    feed: Feed,
    search: Arc<Search>,
) -> Observer {
    Box::new(move |old, new, delta| {
        descriptions.observe(old, new, delta);
        let is_first = old.revision == 0 && old.graph.files().next().is_none();
        warnings.observe(&Step { old: &old.graph, new: &new.graph, delta, sources: new, is_first });
        feed.observe(old, new, delta);
        search.wake();
        notes.observe(old, new, delta);
    })
}

impl From<aracne_indexer::Error> for Failure {
    fn from(error: aracne_indexer::Error) -> Failure {
        Failure::Index(error)
    }
}

impl From<aracne_query::Error> for Failure {
    fn from(error: aracne_query::Error) -> Failure {
        match error {
            aracne_query::Error::Invalid(message) => Failure::BadRequest(message),
            aracne_query::Error::Outdated(file) => Failure::Outdated(file),
        }
    }
}

impl From<Failure> for Status {
    fn from(failure: Failure) -> Status {
        match failure {
            Failure::Outdated(file) => Status::aborted(format!("{} keeps changing; ask again", file.path)),
            Failure::BadRequest(message) => Status::invalid_argument(brief(message)),
            Failure::Unwritable(message) | Failure::Index(aracne_indexer::Error::Config(message)) => {
                Status::failed_precondition(brief(message))
            }
            Failure::Index(error) => Status::internal(brief(error.to_string())),
            Failure::Panicked => Status::internal("this request hit a bug in aracd; see `arac daemon logs`"),
        }
    }
}

/// A message travels in a header, which clients refuse if it is long. Its cause is at one end or the other.
fn brief(mut message: String) -> String {
    const END_BYTES: usize = 1000;
    if message.len() > 2 * END_BYTES {
        let middle =
            message.floor_char_boundary(END_BYTES)..message.ceil_char_boundary(message.len() - END_BYTES);
        message.replace_range(middle, "…");
    }
    message
}
