//! `aracne.v1.Refactoring`.

use std::sync::Arc;

use aracne_proto::v1::refactoring_server::Refactoring;
use aracne_proto::v1::*;
use tonic::{Request, Response, Result};

use super::respond;
use crate::calls::{gates, refactor};
use crate::service::Service;

#[tonic::async_trait]
impl Refactoring for Service {
    async fn refactor(self: Arc<Self>, request: Request<RefactorRequest>) -> Result<Response<RefactorReply>> {
        respond(
            gates::attended(self, move |service, left| refactor::refactor(service, request.get_ref(), left))
                .await,
        )
    }

    async fn rename_edits(
        self: Arc<Self>,
        request: Request<RenameEditsRequest>,
    ) -> Result<Response<RenameEditsReply>> {
        respond(
            self.slow(move |service, view| refactor::rename_edits(service, view, request.get_ref())).await,
        )
    }
}
