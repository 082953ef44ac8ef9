//! gRPC's own services: health and reflection.

use std::convert::Infallible;
use std::sync::Arc;

use aracne_proto::v1;
use hyper::body::Incoming;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::body::Body;
use tonic::codegen::Service as _;
use tonic::{Request, Response, Result, Status};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_server::{self, Health, HealthServer};
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};
use tonic_reflection::pb::{v1 as reflection, v1alpha as old_reflection};
use tonic_reflection::server::Builder;

use crate::life::Vitals;

/// Answers a request for any service that is not ours.
pub async fn route(
    vitals: Arc<Vitals>,
    request: hyper::Request<Incoming>,
) -> Result<hyper::Response<Body>, Infallible> {
    // Built for each stream, so that a daemon which nobody reflects on pays nothing.
    let files = || {
        let ours = Builder::configure().register_encoded_file_descriptor_set(v1::DESCRIPTORS);
        ours.register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    match request.uri().path().split('/').nth(1).unwrap_or_default() {
        health_server::SERVICE_NAME => HealthServer::new(Pulse(vitals)).call(request).await,
        reflection::server_reflection_server::SERVICE_NAME => {
            files().build_v1().expect("compiled descriptors").call(request).await
        }
        old_reflection::server_reflection_server::SERVICE_NAME => {
            files().build_v1alpha().expect("compiled descriptors").call(request).await
        }
        _ => Ok(Status::unimplemented("no such service").into_http()),
    }
}

/// Every service is serving until the daemon leaves. A first scan only delays answers.
struct Pulse(Arc<Vitals>);

#[tonic::async_trait]
impl Health for Pulse {
    async fn check(&self, request: Request<HealthCheckRequest>) -> Result<Response<HealthCheckResponse>> {
        match status_of(request.get_ref()) {
            ServingStatus::ServiceUnknown => Err(Status::not_found("no such service")),
            status => Ok(Response::new(HealthCheckResponse { status: status.into() })),
        }
    }

    type WatchStream = ReceiverStream<Result<HealthCheckResponse>>;

    async fn watch(&self, request: Request<HealthCheckRequest>) -> Result<Response<Self::WatchStream>> {
        let (vitals, status) = (self.0.clone(), status_of(request.get_ref()));
        let (replies, stream) = mpsc::channel(2);
        tokio::spawn(async move {
            let tell = |status: ServingStatus| {
                drop(replies.try_send(Ok(HealthCheckResponse { status: status.into() })))
            };
            tell(status);
            tokio::select! {
                () = vitals.until_leaving() => tell(ServingStatus::NotServing),
                () = replies.closed() => {}
            }
        });
        Ok(Response::new(stream.into()))
    }
}

fn status_of(HealthCheckRequest { service }: &HealthCheckRequest) -> ServingStatus {
    let is_ours = service.is_empty() || v1::SERVICES.contains(&service.as_str());
    if is_ours { ServingStatus::Serving } else { ServingStatus::ServiceUnknown }
}
