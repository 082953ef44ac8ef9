//! gRPC over one byte stream, be it a socket or a child's pipes.
//!
//! This is hyper's bare HTTP/2 connection. A command makes one call and exits, so the buffering,
//! balancing and reconnecting of tonic's own channel would only cost start-up time.

use std::io;
use std::task::{Context, Poll};

use aracne_proto::v1::aracne_client::AracneClient;
use aracne_proto::version;
use hyper::body::Incoming;
use hyper::client::conn::http2;
use hyper::header::HeaderValue;
use hyper::{Request, Response, Uri};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::io::{AsyncRead, AsyncWrite};
use tonic::body::Body;
use tonic::codegen::{BoxFuture, Service};

pub type Client = AracneClient<Channel>;

#[derive(Clone)]
pub struct Channel(http2::SendRequest<Body>);

/// Costs no round trip: the first request follows the HTTP/2 preface at once.
pub async fn open(stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static) -> io::Result<Client> {
    let (sender, connection) =
        http2::handshake(TokioExecutor::new(), TokioIo::new(stream)).await.map_err(io::Error::other)?;
    tokio::spawn(connection);
    let client = AracneClient::with_origin(Channel(sender), Uri::from_static("http://localhost"));
    Ok(client.max_decoding_message_size(usize::MAX))
}

impl Service<Request<Body>> for Channel {
    type Response = Response<Incoming>;
    type Error = hyper::Error;
    type Future = BoxFuture<Self::Response, Self::Error>;

    /// A closed connection is left for the call to report, which keeps the cause.
    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<hyper::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        request.headers_mut().insert(version::CLIENT_KEY, HeaderValue::from_static(version::PRODUCT));
        Box::pin(self.0.send_request(request))
    }
}
