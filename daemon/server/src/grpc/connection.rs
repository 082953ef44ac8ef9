//! One HTTP/2 connection, and the gate that each of its requests passes.
//!
//! Invariant: a request is either refused before anything is done for it, so that it can be put to
//! our successor, or answered. A panic costs that request alone.

use std::convert::Infallible;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use aracne_proto::version;
use hyper::body::Incoming;
use hyper::server::conn::http2;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::io::{AsyncRead, AsyncWrite};
use tonic::Status;
use tonic::body::Body;

use super::routes::route;
use crate::life::{Reason, Vitals};
use crate::service::{Failure, Service};

/// Serves `stream` until its client hangs up or the daemon leaves.
pub async fn serve(stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static, service: Arc<Service>) {
    let handler = service_fn(|request| answer(service.clone(), request));
    let mut connection =
        pin!(http2::Builder::new(TokioExecutor::new()).serve_connection(TokioIo::new(stream), handler));
    // Errors go unlogged: a command that exits as soon as it has its answer causes one.
    tokio::select! {
        _ = &mut connection => return,
        () = service.vitals.until_leaving() => connection.as_mut().graceful_shutdown(),
    }
    let _ = connection.await;
}

async fn answer(service: Arc<Service>, request: Request<Incoming>) -> Result<Response<Body>, Infallible> {
    if let Some(reason) = refusal(&service.vitals, &request) {
        return Ok(version::leaving(reason.words()).into_http());
    }
    let _activity = service.vitals.begin_request();
    unless_it_panics(route(service, request))
        .await
        .unwrap_or_else(|| Ok(Status::from(Failure::Panicked).into_http()))
}

fn refusal(vitals: &Vitals, request: &Request<Incoming>) -> Option<Reason> {
    // Asking after an outdated daemon, or stopping it, is no reason to start its successor.
    if matches!(request.uri().path(), "/aracne.v1.Aracne/DaemonStatus" | "/aracne.v1.Aracne/Stop") {
        return None;
    }
    let client = request.headers().get(version::CLIENT_KEY).and_then(|value| value.to_str().ok());
    if client.is_some_and(version::is_newer) {
        vitals.leave(Reason::NewerClient);
    } else if !vitals.root_is_in_place() {
        vitals.leave(Reason::RootGone);
    }
    vitals.leaving()
}

async fn unless_it_panics<T>(future: impl Future<Output = T>) -> Option<T> {
    let mut future = pin!(future);
    poll_fn(|context| match catch_unwind(AssertUnwindSafe(|| future.as_mut().poll(context))) {
        Ok(poll) => poll.map(Some),
        Err(_) => Poll::Ready(None),
    })
    .await
}

#[cfg(test)]
mod tests {
    use super::unless_it_panics;

    #[tokio::test]
    async fn a_panic_ends_one_future_and_the_runtime_goes_on() {
        let failing = async {
            tokio::task::yield_now().await;
            panic!("in a handler");
        };
        assert_eq!(unless_it_panics::<()>(failing).await, None);
        assert_eq!(unless_it_panics(async { 7 }).await, Some(7));
    }
}
