//! `aracne.v1.Gates`.

use std::sync::Arc;

use aracne_proto::v1::gates_server::Gates;
use aracne_proto::v1::*;
use tonic::{Request, Response, Result};

use super::respond;
use crate::calls::{gates, ledger};
use crate::service::Service;

#[tonic::async_trait]
impl Gates for Service {
    async fn verify(self: Arc<Self>, request: Request<VerifyRequest>) -> Result<Response<VerifyReply>> {
        respond(
            gates::attended(self, move |service, left| gates::verify(service, request.get_ref(), left)).await,
        )
    }

    async fn suggest_layers(
        self: Arc<Self>,
        request: Request<SuggestLayersRequest>,
    ) -> Result<Response<SuggestLayersReply>> {
        respond(self.slow(move |service, view| gates::suggest_layers(service, view, request.get_ref())).await)
    }

    async fn list_projects(
        self: Arc<Self>,
        request: Request<ListProjectsRequest>,
    ) -> Result<Response<ListProjectsReply>> {
        respond(self.slow(move |_, view| Ok(gates::list_projects(view, request.get_ref()))).await)
    }

    async fn review(self: Arc<Self>, request: Request<ReviewRequest>) -> Result<Response<ReviewReply>> {
        respond(
            gates::attended(self, move |service, left| gates::review(service, request.get_ref(), left)).await,
        )
    }

    async fn log_to_ledger(
        self: Arc<Self>,
        request: Request<LogToLedgerRequest>,
    ) -> Result<Response<LedgerReply>> {
        respond(self.blocking(move |service| ledger::log(service, request.get_ref())).await)
    }

    async fn list_ledger(
        self: Arc<Self>,
        request: Request<ListLedgerRequest>,
    ) -> Result<Response<LedgerReply>> {
        respond(self.blocking(move |service| ledger::list(service, request.get_ref())).await)
    }
}
