//! `aracne.v1.Precise`.

use std::sync::Arc;

use aracne_proto::v1::precise_server::Precise;
use aracne_proto::v1::{ListIndexersReply, ListIndexersRequest};
use tonic::{Request, Response, Result};

use super::respond;
use crate::calls::precise;
use crate::service::Service;

#[tonic::async_trait]
impl Precise for Service {
    async fn list_indexers(
        self: Arc<Self>,
        request: Request<ListIndexersRequest>,
    ) -> Result<Response<ListIndexersReply>> {
        respond(self.slow(move |_, view| Ok(precise::list_indexers(view, request.get_ref()))).await)
    }
}
