//! `aracne.v1` over the service: for each call, where it runs and what does its work.

mod analysis;
mod builds;
mod connection;
mod descriptions;
mod editor;
mod gates;
mod memory;
mod precise;
mod refactor;
mod routes;
mod search;
mod standard;
mod viz;

use std::sync::Arc;

use aracne_describe::{Filler, IS_DESCRIBER};
use aracne_indexer::View;
use aracne_proto::v1::aracne_server::Aracne;
use aracne_proto::v1::*;
use aracne_remote::Environment;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Result};

pub use self::connection::serve;
use crate::calls::{
    edit, export, grep, hook, lazy, progress, read, resources, scan, shell, status, updates, warnings,
};
use crate::life::Reason;
use crate::service::{Failure, Service};

/// Replies that a stream may hold before its sender waits.
const STREAM_AHEAD: usize = 4;

pub(crate) fn respond<T>(outcome: Result<T, Failure>) -> Result<Response<T>> {
    Ok(Response::new(outcome?))
}

#[tonic::async_trait]
impl Aracne for Service {
    async fn ping(self: Arc<Self>, _: Request<PingRequest>) -> Result<Response<PingReply>> {
        respond(Ok(PingReply {}))
    }

    async fn read(self: Arc<Self>, mut request: Request<ReadRequest>) -> Result<Response<ReadReply>> {
        if !self.memories.notes.is_current(request.get_ref().caller.as_ref()) {
            let caller = request.get_ref().caller.clone();
            let refresh = move |service: &Service| {
                service.memories.notes.refresh(caller.as_ref());
                Ok(())
            };
            self.clone().blocking(refresh).await?;
        }
        let variables = lazy::variables_of(&mut request.get_mut().caller);
        let is_quick = read::is_quick(&self.indexer.latest(), request.get_ref());
        let question = move |service: &Service, view: &View| read::read(service, view, request.get_ref());
        respond(lazy::answer(self, is_quick, variables, question).await)
    }

    async fn grep(self: Arc<Self>, mut request: Request<GrepRequest>) -> Result<Response<GrepReply>> {
        let variables = lazy::variables_of(&mut request.get_mut().caller);
        respond(
            lazy::answer(self, false, variables, move |_, view| grep::grep(view, request.get_ref())).await,
        )
    }

    async fn list_resources(
        self: Arc<Self>,
        request: Request<ListResourcesRequest>,
    ) -> Result<Response<ListResourcesReply>> {
        respond(self.slow(move |_, view| resources::list(view, request.get_ref())).await)
    }

    async fn count_nodes(
        self: Arc<Self>,
        request: Request<CountNodesRequest>,
    ) -> Result<Response<CountNodesReply>> {
        respond(self.slow(move |_, view| resources::count(view, request.get_ref())).await)
    }

    type ExportStream = ReceiverStream<Result<ExportReply>>;

    async fn export(self: Arc<Self>, _: Request<ExportRequest>) -> Result<Response<Self::ExportStream>> {
        let view = self.clone().blocking(|service| Ok(service.indexer.barrier()?)).await?;
        let (replies, stream) = mpsc::channel(STREAM_AHEAD);
        tokio::spawn(export::export(self, view, replies));
        respond(Ok(stream.into()))
    }

    async fn edit(self: Arc<Self>, request: Request<EditRequest>) -> Result<Response<ChangeReply>> {
        respond(edit::edit(self, request.into_inner()).await)
    }

    async fn write(self: Arc<Self>, request: Request<WriteRequest>) -> Result<Response<ChangeReply>> {
        respond(edit::write(self, request.into_inner()).await)
    }

    async fn undo(self: Arc<Self>, request: Request<UndoRequest>) -> Result<Response<ChangeReply>> {
        respond(edit::undo(self, request.into_inner()).await)
    }

    async fn list_changes(
        self: Arc<Self>,
        request: Request<ListChangesRequest>,
    ) -> Result<Response<ListChangesReply>> {
        respond(self.blocking(move |service| edit::list_changes(service, request.get_ref())).await)
    }

    async fn list_warnings(
        self: Arc<Self>,
        request: Request<ListWarningsRequest>,
    ) -> Result<Response<ListWarningsReply>> {
        respond(self.slow(move |service, view| warnings::list(service, view, request.get_ref())).await)
    }

    async fn acknowledge_warnings(
        self: Arc<Self>,
        request: Request<AcknowledgeWarningsRequest>,
    ) -> Result<Response<AcknowledgeWarningsReply>> {
        respond(self.blocking(move |service| Ok(warnings::acknowledge(service, request.get_ref()))).await)
    }

    async fn scan(self: Arc<Self>, request: Request<ScanRequest>) -> Result<Response<ScanReply>> {
        respond(
            crate::calls::gates::attended(self, move |service, left| {
                scan::scan(service, request.get_ref(), left)
            })
            .await,
        )
    }

    async fn check_updates(
        self: Arc<Self>,
        request: Request<CheckUpdatesRequest>,
    ) -> Result<Response<CheckUpdatesReply>> {
        respond(self.blocking(move |service| updates::check_updates(service, request.get_ref())).await)
    }

    async fn update_file(
        self: Arc<Self>,
        request: Request<UpdateFileRequest>,
    ) -> Result<Response<UpdateFileReply>> {
        respond(self.blocking(move |service| updates::update_file(service, request.get_ref())).await)
    }

    async fn status(self: Arc<Self>, request: Request<StatusRequest>) -> Result<Response<StatusReply>> {
        respond(self.slow(move |service, view| status::status(service, view, request.get_ref())).await)
    }

    type WatchProgressStream = ReceiverStream<Result<WatchProgressReply>>;

    async fn watch_progress(
        self: Arc<Self>,
        request: Request<WatchProgressRequest>,
    ) -> Result<Response<Self::WatchProgressStream>> {
        let (replies, stream) = mpsc::channel(STREAM_AHEAD);
        tokio::spawn(progress::report(self, request.into_inner(), replies));
        respond(Ok(stream.into()))
    }

    async fn shell(self: Arc<Self>, mut request: Request<ShellRequest>) -> Result<Response<ShellReply>> {
        let variables = lazy::variables_of(&mut request.get_mut().caller);
        respond(
            lazy::answer(self, false, variables, move |_, view| shell::shell(view, request.get_ref())).await,
        )
    }

    async fn hook(self: Arc<Self>, request: Request<HookRequest>) -> Result<Response<HookReply>> {
        let variables = &request.get_ref().environment;
        if variables.contains_key(IS_DESCRIBER) {
            return respond(Ok(HookReply::default()));
        }
        let may_fill = Filler::is_wanted(&self.indexer.latest().config);
        let environment = if may_fill { variables.iter().collect() } else { Environment::default() };
        let Some(event) = aracne_guard::Event::parse(request.into_inner(), &self.place.root) else {
            return respond(Ok(HookReply::default()));
        };
        match event.moment() {
            aracne_guard::Moment::Start => return respond(crate::plugins::at_start(self, event).await),
            aracne_guard::Moment::Stop => return respond(crate::plugins::at_stop(self, event).await),
            _ => {}
        }
        let is_quick = event.is_quick(&self.indexer.latest().config);
        let question = move |service: &Service, view: &View| hook::hook(service, view, &event);
        respond(lazy::answer_at_once(self, is_quick, environment, question).await)
    }

    async fn list_tools(
        self: Arc<Self>,
        request: Request<ListToolsRequest>,
    ) -> Result<Response<ListToolsReply>> {
        crate::tools::list(self, request.into_inner()).await.map(Response::new)
    }

    async fn call_tool(
        self: Arc<Self>,
        request: Request<CallToolRequest>,
    ) -> Result<Response<CallToolReply>> {
        crate::tools::call(self, request.into_inner()).await.map(Response::new)
    }

    async fn daemon_status(self: Arc<Self>, _: Request<DaemonStatusRequest>) -> Result<Response<Daemon>> {
        respond(Ok(status::daemon(&self)))
    }

    async fn stop(self: Arc<Self>, _: Request<StopRequest>) -> Result<Response<StopReply>> {
        self.vitals.leave(Reason::Asked);
        respond(Ok(StopReply {}))
    }
}
