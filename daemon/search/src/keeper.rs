//! Makes the vectors that are missing: at once for `--prepare`, and otherwise in the background.
//!
//! Invariant: each round reads the code, the configuration and the user's consent anew.

use std::cell::Cell;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, OnceLock, TryLockError};
use std::thread;
use std::time::Duration;

use aracne_embed::{Asker, Error as ModelError, Source};
use aracne_query::{Error, Query};
use serde::Serialize;

use crate::round::{Pace, Round};
use crate::{Search, index, lock};

/// Texts embedded between two saves.
const ROUND: usize = 256;
/// Saves come in bursts, and only the last text is worth a vector.
const LULL: Duration = Duration::from_millis(500);

/// Runs a job on the current view, and again on a later one if a file changes meanwhile.
pub type Views = Arc<dyn Fn(&dyn Fn(&Query) -> Result<(), Error>) -> Result<(), String> + Send + Sync>;

/// Hears of progress, and says whether to go on.
type Report<'a> = &'a dyn Fn(Stage, u64, u64) -> bool;

#[derive(Clone, Copy)]
pub enum Stage {
    Downloading,
    Embedding,
}

#[derive(Serialize)]
pub struct Prepared {
    pub model: String,
    /// Those that have a vector.
    pub declarations: u64,
    /// The texts that had none.
    pub embedded: u64,
}

#[derive(Default)]
pub struct Keeper {
    /// Set when the background thread starts.
    alarm: OnceLock<SyncSender<()>>,
    /// The last caller that a model served.
    asker: Mutex<Asker>,
    /// Held for all of `--prepare`. The background stands back meanwhile, so that no text is sent twice.
    preparing: Mutex<()>,
    backlog: Mutex<(usize, Option<String>)>,
}

impl Keeper {
    pub fn backlog(&self) -> (usize, Option<String>) {
        lock(&self.backlog).clone()
    }

    pub fn set_pending(&self, pending: usize) {
        let mut backlog = lock(&self.backlog);
        backlog.0 = pending;
        backlog.1.take_if(|_| pending == 0);
    }
}

impl Search {
    /// Says that the code has changed. Costs nothing until a search has used a model.
    pub fn wake(&self) {
        self.keeper.alarm.get().map(|alarm| alarm.try_send(()));
    }

    /// Downloads the model if need be, and embeds every declaration. Blocks.
    pub fn prepare(
        self: &Arc<Self>,
        asker: &Asker,
        views: Views,
        report: Report,
    ) -> Result<Prepared, String> {
        let choose = |query: &Query| Ok(Source::choose(&query.config.embeddings, query.root, asker));
        let source = on_view(&views, choose)?.map_err(|error| error.to_string())?;
        let downloading = |done, total| report(Stage::Downloading, done, total);
        source.download(asker, &downloading).map_err(|error| error.to_string())?;
        *lock(&self.resting) = None;

        let embedded = self.embed_all(asker, &views, report);
        self.keep_current(asker, views.clone());
        if embedded == Ok(None) {
            self.wake();
        }
        let embedded = embedded?.ok_or("cancelled")?;
        let declarations = on_view(&views, |query| self.with_index(query, |index| Ok(index.keys().count())))?;
        Ok(Prepared { model: source.name(), declarations: declarations as u64, embedded })
    }

    /// How many texts it took; nothing if the caller left first.
    fn embed_all(&self, asker: &Asker, views: &Views, report: Report) -> Result<Option<u64>, String> {
        let _preparing = lock(&self.keeper.preparing);
        let mut done = 0;
        while let Some(round) = self.next_round(views, asker)? {
            let total = done + round.missing as u64;
            let mut advance = |texts| {
                done += texts as u64;
                report(Stage::Embedding, done, total)
            };
            if !(advance(0) && round.run(Pace::Eager, &mut advance)?) {
                return Ok(None);
            }
        }
        Ok(Some(done))
    }

    /// From now on, follows changes on this caller's behalf.
    pub(crate) fn keep_current(self: &Arc<Self>, asker: &Asker, views: Views) {
        lock(&self.keeper.asker).clone_from(asker);
        self.keeper.alarm.get_or_init(|| {
            let (search, (alarm, alarms)) = (self.clone(), mpsc::sync_channel(1));
            let keeper = thread::Builder::new().name("vectors".to_owned());
            if let Err(error) = keeper.spawn(move || search.follow(&alarms, &views)) {
                tracing::warn!(%error, "cannot embed in the background");
            }
            alarm
        });
    }

    fn follow(&self, alarms: &Receiver<()>, views: &Views) {
        while alarms.recv().is_ok() {
            thread::sleep(LULL);
            let _ = alarms.try_recv();
            let error = self.catch_up(views).err();
            self.flush();
            lock(&self.keeper.backlog).1 = error;
        }
    }

    fn catch_up(&self, views: &Views) -> Result<(), String> {
        let is_alone = || !matches!(self.keeper.preparing.try_lock(), Err(TryLockError::WouldBlock));
        while is_alone() {
            let asker = lock(&self.keeper.asker).clone();
            // Asked first, so that a save that changes no text does not load the model.
            if on_view(views, |query| self.is_settled(query, &asker))? {
                self.keeper.set_pending(0);
                break;
            }
            let Some(round) = self.next_round(views, &asker)?.filter(|it| it.model.may_embed()) else {
                break;
            };
            round.run(Pace::Spare, &mut |_| is_alone())?;
        }
        Ok(())
    }

    fn is_settled(&self, query: &Query, asker: &Asker) -> Result<bool, Error> {
        let source = Source::choose(&query.config.embeddings, query.root, asker);
        let vectors = lock(&self.vectors).clone().filter(|_| !matches!(source, Err(ModelError::SwitchedOff)));
        let Some(vectors) = vectors else { return Ok(true) };
        let in_use = self.with_index(query, |index| {
            Ok(index.lacking(&vectors).is_empty().then(|| index.keys().map(|(_, key)| key).collect()))
        })?;
        Ok(in_use.inspect(|in_use| vectors.prune(in_use)).is_some())
    }

    fn next_round(&self, views: &Views, asker: &Asker) -> Result<Option<Round>, String> {
        let round = on_view(views, |query| {
            let source = Source::choose(&query.config.embeddings, query.root, asker);
            let model = source.and_then(|source| self.model(source, query, asker));
            let model = model.map_err(|error| Error::Invalid(error.to_string()))?;
            let missing = self.with_index(query, |index| Ok(index.lacking(&model.vectors)))?;
            let texts = index::gists(query, &missing[..missing.len().min(ROUND)])?;
            Ok(Round { model, texts, missing: missing.len() })
        })?;
        self.keeper.set_pending(round.missing);
        Ok((!round.texts.is_empty()).then_some(round))
    }
}

fn on_view<T>(views: &Views, job: impl Fn(&Query) -> Result<T, Error>) -> Result<T, String> {
    let outcome = Cell::new(None);
    views(&|query| job(query).map(|value| outcome.set(Some(value))))?;
    Ok(outcome.into_inner().expect("the job has run"))
}
