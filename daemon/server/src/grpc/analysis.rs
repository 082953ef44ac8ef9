//! The service `Analysis`. Any of its calls may take long, so each runs off the runtime.

use std::sync::Arc;

use aracne_indexer::View;
use aracne_proto::v1::analysis_server::Analysis;
use aracne_proto::v1::*;
use tonic::{Request, Response, Result};

use super::respond;
use crate::calls::analysis;
use crate::service::{Failure, Service};

async fn ask<Q: Clone + Send + 'static, R: Send + 'static>(
    service: Arc<Service>,
    request: Request<Q>,
    call: fn(&Service, &View, Q) -> Result<R, Failure>,
) -> Result<Response<R>> {
    let request = request.into_inner();
    respond(service.slow(move |service, view| call(service, view, request.clone())).await)
}

#[tonic::async_trait]
impl Analysis for Service {
    async fn outline(self: Arc<Self>, request: Request<OutlineRequest>) -> Result<Response<OutlineReply>> {
        ask(self, request, analysis::outline).await
    }

    async fn refs(self: Arc<Self>, request: Request<RefsRequest>) -> Result<Response<RefsReply>> {
        ask(self, request, analysis::refs).await
    }

    async fn calls(self: Arc<Self>, request: Request<CallsRequest>) -> Result<Response<CallsReply>> {
        ask(self, request, analysis::calls).await
    }

    async fn graph(self: Arc<Self>, request: Request<GraphRequest>) -> Result<Response<GraphReply>> {
        ask(self, request, analysis::graph).await
    }

    async fn context(self: Arc<Self>, request: Request<ContextRequest>) -> Result<Response<ContextReply>> {
        ask(self, request, analysis::context).await
    }

    async fn preflight(
        self: Arc<Self>,
        request: Request<PreflightRequest>,
    ) -> Result<Response<PreflightReply>> {
        ask(self, request, analysis::preflight).await
    }

    async fn impact(self: Arc<Self>, request: Request<ImpactRequest>) -> Result<Response<ImpactReply>> {
        ask(self, request, analysis::impact).await
    }

    async fn metrics(self: Arc<Self>, request: Request<MetricsRequest>) -> Result<Response<MetricsReply>> {
        ask(self, request, analysis::metrics).await
    }

    async fn cycles(self: Arc<Self>, request: Request<CyclesRequest>) -> Result<Response<CyclesReply>> {
        ask(self, request, analysis::cycles).await
    }

    async fn findings(self: Arc<Self>, request: Request<FindingsRequest>) -> Result<Response<FindingsReply>> {
        ask(self, request, analysis::findings).await
    }
}
