//! The service `Memories`.

use std::sync::Arc;

use aracne_proto::v1::memories_server::Memories;
use aracne_proto::v1::{MemoryReply, MemoryRequest};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Result, Status};

use super::{STREAM_AHEAD, respond};
use crate::calls::memory;
use crate::service::Service;

#[tonic::async_trait]
impl Memories for Service {
    type RunMemoryStream = ReceiverStream<Result<MemoryReply>>;

    async fn run_memory(
        self: Arc<Self>,
        request: Request<MemoryRequest>,
    ) -> Result<Response<Self::RunMemoryStream>> {
        // A first scan is waited for here, where the caller shows its progress.
        if memory::needs_the_graph(&self, request.get_ref()) {
            self.clone().quick(|_, _| Ok(())).await?;
        }
        let (replies, stream) = mpsc::channel(STREAM_AHEAD);
        let (activity, steps) = (self.vitals.begin_request(), replies.clone());
        tokio::spawn(async move {
            let last = self.blocking(move |service| memory::run(service, request.into_inner(), &steps)).await;
            let _ = replies.send(last.map_err(Status::from)).await;
            drop(activity);
        });
        respond(Ok(stream.into()))
    }
}
