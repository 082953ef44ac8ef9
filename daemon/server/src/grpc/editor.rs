//! The service `Editor`.

use std::sync::Arc;

use aracne_proto::v1::editor_server::Editor;
use aracne_proto::v1::*;
use aracne_proto::version;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Result};

use super::respond;
use crate::calls::editor;
use crate::feed::{Listener, Update};
use crate::life::Reason;
use crate::service::Service;

#[tonic::async_trait]
impl Editor for Service {
    async fn symbol_at(
        self: Arc<Self>,
        request: Request<SymbolAtRequest>,
    ) -> Result<Response<SymbolAtReply>> {
        respond(self.slow(move |_, view| editor::symbol_at(view, request.get_ref())).await)
    }

    async fn symbol_references(
        self: Arc<Self>,
        request: Request<SymbolReferencesRequest>,
    ) -> Result<Response<SymbolReferencesReply>> {
        respond(self.slow(move |_, view| editor::references(view, request.get_ref())).await)
    }

    async fn symbol_calls(
        self: Arc<Self>,
        request: Request<SymbolCallsRequest>,
    ) -> Result<Response<SymbolCallsReply>> {
        respond(self.slow(move |_, view| editor::calls(view, request.get_ref())).await)
    }

    async fn find_symbols(
        self: Arc<Self>,
        request: Request<FindSymbolsRequest>,
    ) -> Result<Response<FindSymbolsReply>> {
        respond(self.slow(move |_, view| editor::find(view, request.get_ref())).await)
    }

    async fn file_outline(
        self: Arc<Self>,
        request: Request<FileOutlineRequest>,
    ) -> Result<Response<FileOutlineReply>> {
        respond(self.slow(move |_, view| editor::outline(view, request.get_ref())).await)
    }

    async fn file_warnings(
        self: Arc<Self>,
        request: Request<FileWarningsRequest>,
    ) -> Result<Response<FileWarningsReply>> {
        respond(self.slow(move |service, view| editor::warnings(service, view, request.get_ref())).await)
    }

    async fn changes(self: Arc<Self>, request: Request<ChangesRequest>) -> Result<Response<ChangesReply>> {
        let since = request.get_ref().since;
        respond(self.quick(move |service, _| Ok(reply(service.feed.since(since)))).await)
    }

    type WatchStream = ReceiverStream<Result<ChangesReply>>;

    async fn watch(self: Arc<Self>, request: Request<ChangesRequest>) -> Result<Response<Self::WatchStream>> {
        let (mut listener, first) = Listener::start(self.clone(), request.get_ref().since).await?;
        let (replies, stream) = mpsc::channel(1);
        tokio::spawn(async move {
            let mut first = Some(first);
            // Room comes first, so that all that happens while the caller is slow becomes one reply.
            while let Ok(room) = replies.reserve().await {
                let update = match first.take() {
                    None => tokio::select! {
                        update = listener.next() => update,
                        () = replies.closed() => return,
                    },
                    first => first,
                };
                let Some(update) = update else {
                    return room.send(Err(version::leaving(self.vitals.leaving().map_or("", Reason::words))));
                };
                room.send(Ok(reply(update)));
            }
        });
        respond(Ok(stream.into()))
    }
}

fn reply(Update { revision, reload, changed, removed, affected }: Update) -> ChangesReply {
    ChangesReply { revision, reload, changed, removed, affected }
}
