//! `aracne.v1.Builds`.

use std::sync::Arc;
use std::time::Duration;

use aracne_proto::v1::builds_server::Builds;
use aracne_proto::v1::{BuildJobRequest, BuildReply, StartBuildRequest};
use tonic::{Request, Response, Result};

use super::respond;
use crate::calls::builds::{self, Occasion};
use crate::service::{Failure, Service};

/// Waiting takes no thread, so a caller who hangs up leaves nothing behind.
const LOOK_EVERY: Duration = Duration::from_millis(20);

#[tonic::async_trait]
impl Builds for Service {
    async fn start_build(
        self: Arc<Self>,
        request: Request<StartBuildRequest>,
    ) -> Result<Response<BuildReply>> {
        respond(self.blocking(move |service| builds::start(service, request.into_inner())).await)
    }

    async fn build_status(
        self: Arc<Self>,
        request: Request<BuildJobRequest>,
    ) -> Result<Response<BuildReply>> {
        respond(self.blocking(move |service| status(service, request.get_ref())).await)
    }

    async fn build_result(
        self: Arc<Self>,
        request: Request<BuildJobRequest>,
    ) -> Result<Response<BuildReply>> {
        let job = self.jobs.find(&request.get_ref().id).map_err(Failure::from)?;
        while !job.state().has_ended() {
            tokio::time::sleep(LOOK_EVERY).await;
        }
        let result = move |service: &Service| {
            Ok(builds::show(
                &job,
                service.indexer.barrier().ok().as_deref(),
                Occasion::Result,
                request.get_ref(),
            ))
        };
        respond(self.blocking(result).await)
    }

    async fn cancel_build(
        self: Arc<Self>,
        request: Request<BuildJobRequest>,
    ) -> Result<Response<BuildReply>> {
        let cancel = move |service: &Service| {
            let job = service.jobs.find(&request.get_ref().id)?;
            service.jobs.cancel(&job);
            status(service, &BuildJobRequest { id: job.id.clone(), ..request.into_inner() })
        };
        respond(self.blocking(cancel).await)
    }
}

fn status(service: &Service, request: &BuildJobRequest) -> Result<BuildReply, Failure> {
    let job = service.jobs.find(&request.id)?;
    Ok(builds::show(&job, service.indexer.try_barrier().as_deref(), Occasion::Status, request))
}
