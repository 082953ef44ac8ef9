//! The service `Search`.

use std::sync::Arc;

use aracne_proto::v1::search_server::Search;
use aracne_proto::v1::{PrepareSearchReply, PrepareSearchRequest, SearchReply, SearchRequest};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Result};

use super::{STREAM_AHEAD, respond};
use crate::calls::search;
use crate::service::Service;

#[tonic::async_trait]
impl Search for Service {
    async fn search(self: Arc<Self>, request: Request<SearchRequest>) -> Result<Response<SearchReply>> {
        respond(search::search(self, request.into_inner()).await)
    }

    type PrepareSearchStream = ReceiverStream<Result<PrepareSearchReply>>;

    async fn prepare_search(
        self: Arc<Self>,
        request: Request<PrepareSearchRequest>,
    ) -> Result<Response<Self::PrepareSearchStream>> {
        // A first scan is waited for here, where the caller shows its progress.
        self.clone().slow(|_, _| Ok(())).await?;
        let (replies, stream) = mpsc::channel(STREAM_AHEAD);
        tokio::spawn(search::prepare(self, request.into_inner(), replies));
        respond(Ok(stream.into()))
    }
}
