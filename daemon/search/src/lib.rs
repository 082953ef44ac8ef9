//! Declarations ranked by name, words and meaning.
//!
//! Invariant: an answer is of the view that it was asked of. The word index is brought up to that view
//! first, and a vector is found only by the text that it was made from. Nothing is built, loaded or
//! started before the first search.
//!
//! Held by `tests/e2e/search/`.
//!
//! - `words`, `fusion`: BM25, and its blend with vectors. They know nothing of declarations.
//! - `passage`, `names`, `index`: what is known of each declaration.
//! - `rank`, `phrasing`, `answer`: one search.
//! - `vectors`, `keeper`, `round`: the vectors, and the work that keeps them current.

mod answer;
pub mod fusion;
mod index;
mod keeper;
mod names;
mod passage;
mod phrasing;
mod rank;
mod round;
mod vectors;
pub mod words;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use aracne_embed::{Asker, Embedder, Error as ModelError, Holder, Source, Vector};
use aracne_query::{Error, Query};

pub use answer::{By, Found, Hit, Request};
pub use keeper::{Prepared, Stage, Views};

use answer::Telling;
use index::Index;
use keeper::Keeper;
use rank::{Filter, Meaning};
use vectors::Vectors;

/// A search embeds this many missing texts itself, so that it follows an edit with nothing pending.
const EMBEDDED_ON_THE_SPOT: usize = 48;
/// A service that took this long to fail is left alone for a while, or every search would wait for it.
const SLOW_FAILURE: Duration = Duration::from_secs(2);
const REST_AFTER_FAILURE: Duration = Duration::from_secs(60);

/// One repository's search.
pub struct Search {
    /// Where the vectors are cached.
    folder: PathBuf,
    index: Mutex<Option<Index>>,
    /// Others may use the loaded model too.
    pub models: Holder,
    vectors: Mutex<Option<Arc<Vectors>>>,
    keeper: Keeper,
    /// The last lack that a caller was told of.
    told: Mutex<Option<String>>,
    resting: Mutex<Option<(Source, Instant, ModelError)>>,
}

/// Memory, in bytes, and work to do.
#[derive(Default)]
pub struct Status {
    pub word_index_bytes: usize,
    pub model_bytes: usize,
    pub vectors: usize,
    pub vector_bytes: usize,
    pub pending: usize,
    /// Why embedding in the background has stopped.
    pub error: Option<String>,
}

/// An embedder, with the vectors that it has made.
struct Model {
    source: Source,
    embedder: Arc<dyn Embedder>,
    vectors: Arc<Vectors>,
}

/// Why a search has no vectors.
enum Lack {
    /// The user has still to ask for them. That is said once.
    Unprepared(String),
    Model(ModelError),
}

impl Search {
    pub fn new(folder: PathBuf) -> Arc<Search> {
        let (index, models, vectors, keeper, told, resting) = Default::default();
        Arc::new(Search { folder, index, models, vectors, keeper, told, resting })
    }

    /// Blocks. `views` serves the work that goes on afterwards.
    pub fn find(
        self: &Arc<Self>,
        query: &Query,
        request: &Request,
        asker: &Asker,
        views: Views,
    ) -> Result<Found, Error> {
        let filter = Filter::new(query, request)?;
        let (asked, lack) = match (request.by != By::Words).then(|| self.ask(query, &request.text, asker)) {
            Some(Ok(asked)) => (Some(asked), None),
            Some(Err(lack)) if request.by == By::Meaning => return Err(Error::Invalid(lack.to_string())),
            Some(Err(lack)) => (None, Some(lack)),
            None => (None, None),
        };
        let mut found = self.with_index(query, |index| {
            let Some((model, question)) = &asked else {
                return Ok(rank::rank(query, index, request, &filter, None));
            };
            let missing = index.lacking(&model.vectors);
            let is_few = model.source.is_local() && missing.len() <= EMBEDDED_ON_THE_SPOT;
            // After a failure they stay pending, and the background reports it.
            let is_done = is_few && model.learn(&index::gists(query, &missing)?).is_ok();
            self.keeper.set_pending(if is_done { 0 } else { missing.len() });
            self.keep_current(asker, views);
            if !missing.is_empty() {
                self.wake();
            }
            let meaning = Meaning { question, vectors: &model.vectors.known() };
            Ok(rank::rank(query, index, request, &filter, Some(meaning)))
        })?;
        found.why_words_only = lack.as_ref().map(Lack::to_string);
        found.telling = match lack {
            None | Some(Lack::Model(ModelError::SwitchedOff)) => Telling::Never,
            Some(Lack::Model(_)) => Telling::Always,
            Some(Lack::Unprepared(_)) => Telling::Once,
        };
        Ok(found)
    }

    /// For an answer that will be shown: its text leaves out the advice that an earlier one gave.
    pub fn without_repeats(&self, mut found: Found) -> Found {
        if found.telling == Telling::Once {
            let told = std::mem::replace(&mut *lock(&self.told), found.why_words_only.clone());
            if told == found.why_words_only {
                found.telling = Telling::Never;
            }
        }
        found
    }

    pub fn status(&self) -> Status {
        let (pending, error) = self.keeper.backlog();
        let vectors = lock(&self.vectors).clone();
        let word_index_bytes = lock(&self.index).as_ref().map_or(0, Index::memory);
        Status {
            word_index_bytes,
            model_bytes: self.models.memory(),
            vectors: vectors.as_ref().map_or(0, |it| it.known().len()),
            vector_bytes: vectors.as_ref().map_or(0, |it| it.memory()),
            pending,
            error,
        }
    }

    /// Returns once the vectors made so far are on disk, or have failed to be.
    pub fn flush(&self) {
        let vectors = lock(&self.vectors).clone();
        vectors.inspect(|vectors| vectors.save());
    }

    /// The model, and the question's vector.
    fn ask(&self, query: &Query, question: &str, asker: &Asker) -> Result<(Model, Vector), Lack> {
        let model = self.model(Source::choose(&query.config.embeddings, query.root, asker)?, query, asker)?;
        if !model.may_embed() {
            let advice = format!("`arac search --prepare` embeds the code with {}", model.source.name());
            return Err(Lack::Unprepared(format!("there are no vectors yet; {advice}")));
        }
        if let Some((source, since, error)) = &*lock(&self.resting)
            && *source == model.source
            && since.elapsed() < REST_AFTER_FAILURE
        {
            return Err(error.clone().into());
        }
        let started = Instant::now();
        let vector = model.embedder.embed_question(question).inspect_err(|error| {
            if started.elapsed() > SLOW_FAILURE {
                *lock(&self.resting) = Some((model.source.clone(), Instant::now(), error.clone()));
            }
        })?;
        model.vectors.admit(&vector)?;
        Ok((model, vector))
    }

    fn model(&self, source: Source, query: &Query, asker: &Asker) -> Result<Model, ModelError> {
        let embedder = self.models.get(&source, asker, query.config.embeddings.idle_minutes)?;
        let mut current = lock(&self.vectors);
        current.take_if(|vectors| vectors.identity != embedder.identity());
        let vectors =
            current.get_or_insert_with(|| Arc::new(Vectors::load(&self.folder, embedder.identity())));
        Ok(Model { source, vectors: vectors.clone(), embedder })
    }

    /// Runs `work` on the index of this very view.
    fn with_index<T>(
        &self,
        query: &Query,
        work: impl FnOnce(&Index) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut slot = lock(&self.index);
        // Out of its slot, so that a panic leaves no index half changed.
        let mut index = slot.take().unwrap_or_default();
        let outcome = index.sync(query).map_err(Error::from).and_then(|()| work(&index));
        *slot = Some(index);
        outcome
    }
}

impl Model {
    /// A service is paid for, so it is sent nothing before `--prepare`.
    fn may_embed(&self) -> bool {
        self.source.is_local() || !self.vectors.known().is_empty()
    }

    fn embed(&self, texts: &[String]) -> Result<Vec<Vector>, ModelError> {
        self.embedder.embed(&texts.iter().map(String::as_str).collect::<Vec<_>>())
    }

    fn learn(&self, texts: &[String]) -> Result<(), ModelError> {
        self.vectors.insert(texts, self.embed(texts)?)
    }
}

impl From<ModelError> for Lack {
    fn from(error: ModelError) -> Lack {
        match error {
            ModelError::NotDownloaded => Lack::Unprepared(error.to_string()),
            error => Lack::Model(error),
        }
    }
}

impl std::fmt::Display for Lack {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Lack::Unprepared(why) => f.write_str(why),
            Lack::Model(error) => error.fmt(f),
        }
    }
}

/// No lock here is held across a change that a panic could leave half made.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
