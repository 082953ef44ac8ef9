//! `Search` and `PrepareSearch`.

use std::sync::Arc;

use aracne_embed::Asker;
use aracne_indexer::View;
use aracne_proto::v1::prepare_search_reply::Stage as Phase;
use aracne_proto::v1::{
    Caller, PrepareSearchReply, PrepareSearchRequest, Rendered, SearchHit, SearchReply, SearchRequest,
    SearchStatus, search_request,
};
use aracne_remote::Environment;
use aracne_search::{By, Found, Prepared, Stage, Views};
use tokio::sync::mpsc;
use tonic::Status;

use super::{Answer, Typed, each, lazy, query, resource, stdout, working_folder};
use crate::service::{Failure, Service};

type Replies = mpsc::Sender<tonic::Result<PrepareSearchReply>>;

pub async fn search(service: Arc<Service>, request: SearchRequest) -> Result<SearchReply, Failure> {
    let by = match request.by() {
        search_request::By::Both => By::Both,
        search_request::By::Words => By::Words,
        search_request::By::Meaning => By::Meaning,
    };
    let SearchRequest { mut caller, query: text, kinds, paths, limit, .. } = request;
    let wanted = aracne_search::Request { text, kinds, paths, limit, by };
    let (asker, views) = (asker(&service, &caller), views(&service));
    let (variables, standpoint) = (lazy::variables_of(&mut caller), caller.clone());
    let question = move |service: &Service, view: &View| {
        Ok(service.search.find(&query(view, &standpoint), &wanted, &asker, views.clone())?)
    };
    let found = lazy::answer(service.clone(), false, variables, question).await?;
    Ok(service.search.without_repeats(found).reply_to(&caller))
}

pub async fn prepare(service: Arc<Service>, request: PrepareSearchRequest, replies: Replies) {
    let _activity = service.vitals.begin_request();
    let (asker, views, steps) = (asker(&service, &request.caller), views(&service), replies.clone());
    let prepared = service.blocking(move |service| {
        Ok(service.search.prepare(&asker, views, &|stage, done, total| {
            let stage = match stage {
                Stage::Downloading => Phase::Downloading,
                Stage::Embedding => Phase::Embedding,
            };
            // A slow caller misses steps, and holds nobody up.
            let _ = steps.try_send(Ok(PrepareSearchReply {
                stage: stage.into(),
                done,
                total,
                ..Default::default()
            }));
            !steps.is_closed() && service.vitals.leaving().is_none()
        }))
    });
    let last = prepared.await.map_err(Status::from).and_then(|it| it.map_err(Status::failed_precondition));
    let finished =
        |it: Prepared| PrepareSearchReply { stage: Phase::Finished.into(), ..it.reply_to(&request.caller) };
    let _ = replies.send(last.map(finished)).await;
}

pub fn status(service: &Service) -> SearchStatus {
    let it = service.search.status();
    SearchStatus {
        word_index_bytes: it.word_index_bytes as u64,
        model_bytes: it.model_bytes as u64,
        vectors: it.vectors as u64,
        vector_bytes: it.vector_bytes as u64,
        pending: it.pending as u64,
        error: it.error,
    }
}

/// Its lines in `arac status`; none before the first search.
pub fn status_lines(it: &SearchStatus) -> Vec<String> {
    let kib = |bytes: u64| format!("{} KiB", bytes.div_ceil(1024));
    let model = if it.model_bytes > 0 { kib(it.model_bytes) } else { "not loaded".to_owned() };
    let (words, vectors) = (kib(it.word_index_bytes), kib(it.vector_bytes));
    let memory = format!("search:   word index {words}; {} vectors, {vectors}; model {model}", it.vectors);
    let pending = (it.pending > 0).then(|| format!("  {} to embed", it.pending));
    let stopped = it.error.as_ref().map(|error| format!("  embedding stopped: {error}"));
    (it.word_index_bytes > 0).then_some(memory).into_iter().chain(pending).chain(stopped).collect()
}

fn asker(service: &Service, caller: &Option<Caller>) -> Asker {
    Asker {
        environment: Environment::decode(caller.as_ref().map_or(&[], |caller| &caller.environment)),
        working_folder: service.place.root.join(working_folder(caller)),
    }
}

fn views(service: &Arc<Service>) -> Views {
    let service = Arc::downgrade(service);
    Arc::new(move |job| {
        let service = service.upgrade().ok_or("the daemon is stopping")?;
        let view = service.indexer.barrier().map_err(|error| error.to_string())?;
        let outcome = service.answer(view, |_, view| Ok(job(&query(view, &None))?));
        outcome.map_err(|failure| Status::from(failure).message().to_owned())
    })
}

impl Typed for Found {
    type Reply = SearchReply;

    fn into_reply(self) -> SearchReply {
        SearchReply {
            rendered: None,
            hits: each(self.hits, |it| SearchHit {
                resource: Some(resource(it.resource)),
                score: it.score,
                test: it.test,
            }),
            more: self.more as u64,
            by_meaning: self.by_meaning,
            why_words_only: self.why_words_only,
            pending: self.pending as u64,
        }
    }
}

impl Answer for Prepared {
    type Reply = PrepareSearchReply;

    fn typed(self) -> PrepareSearchReply {
        let Prepared { model, declarations, embedded } = self;
        PrepareSearchReply { model, declarations, done: embedded, total: embedded, ..Default::default() }
    }

    fn text(&self, _color: bool) -> Rendered {
        let Prepared { model, declarations, embedded } = self;
        stdout(format!(
            "Ready to search by meaning. Declarations: {declarations}; newly embedded: {embedded}; model: {model}\n"
        ))
    }
}
