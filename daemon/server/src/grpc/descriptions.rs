//! The services `Descriptions` and `Consent`.

use std::sync::Arc;

use aracne_proto::v1::consent_server::Consent;
use aracne_proto::v1::descriptions_server::Descriptions;
use aracne_proto::v1::*;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Result};

use super::{STREAM_AHEAD, respond};
use crate::calls::{descriptions, sweep, trust};
use crate::service::Service;

#[tonic::async_trait]
impl Descriptions for Service {
    type GenerateDescriptionsStream = ReceiverStream<Result<GenerateDescriptionsReply>>;

    async fn generate_descriptions(
        self: Arc<Self>,
        request: Request<GenerateDescriptionsRequest>,
    ) -> Result<Response<Self::GenerateDescriptionsStream>> {
        // A first scan is waited for here, where the caller shows its progress.
        self.clone().slow(|_, _| Ok(())).await?;
        let (replies, stream) = mpsc::channel(STREAM_AHEAD);
        tokio::spawn(sweep::generate(self, request.into_inner(), replies));
        respond(Ok(stream.into()))
    }

    async fn update_description(
        self: Arc<Self>,
        request: Request<UpdateDescriptionRequest>,
    ) -> Result<Response<UpdateDescriptionReply>> {
        respond(self.slow(move |service, view| descriptions::update(service, view, request.get_ref())).await)
    }

    async fn clear_descriptions(
        self: Arc<Self>,
        request: Request<ClearDescriptionsRequest>,
    ) -> Result<Response<ClearDescriptionsReply>> {
        respond(self.slow(move |service, _| descriptions::clear(service, request.get_ref())).await)
    }

    async fn export_descriptions(
        self: Arc<Self>,
        request: Request<ExportDescriptionsRequest>,
    ) -> Result<Response<ExportDescriptionsReply>> {
        respond(self.slow(move |service, view| descriptions::export(service, view, request.get_ref())).await)
    }

    async fn import_descriptions(
        self: Arc<Self>,
        request: Request<ImportDescriptionsRequest>,
    ) -> Result<Response<ImportDescriptionsReply>> {
        respond(self.slow(move |service, view| descriptions::import(service, view, request.get_ref())).await)
    }
}

#[tonic::async_trait]
impl Consent for Service {
    async fn trust(self: Arc<Self>, request: Request<TrustRequest>) -> Result<Response<TrustReply>> {
        respond(self.slow(move |_, view| trust::trust(view, request.get_ref())).await)
    }
}
