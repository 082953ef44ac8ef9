//! The service `Viz`. A Basic build has it too, to say why it cannot serve.

use std::sync::Arc;

use aracne_proto::v1::viz_server::Viz;
use aracne_proto::v1::{ServeVizReply, ServeVizRequest};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Result, Status};

use crate::service::Service;

#[tonic::async_trait]
impl Viz for Service {
    type ServeVizStream = ReceiverStream<Result<ServeVizReply>>;

    async fn serve_viz(
        self: Arc<Self>,
        _request: Request<ServeVizRequest>,
    ) -> Result<Response<Self::ServeVizStream>> {
        #[cfg(feature = "viz")]
        if aracne_viz::HAS_PAGE {
            return Ok(Response::new(crate::calls::viz::serve(self, _request.into_inner()).await?.into()));
        }
        Err(Status::unimplemented(aracne_proto::version::BASIC_HAS_NO_MAP))
    }
}
