//! gRPC over one byte stream, be it a socket or a child's pipes.
//!
//! This is hyper's bare HTTP/2 connection. A command makes one call and exits, so the buffering,
//! balancing and reconnecting of tonic's own channel would only cost start-up time.

use std::io;
use std::ops::{Deref, DerefMut};
use std::task::{Context, Poll};

use hyper::body::Incoming;
use hyper::client::conn::http2;
use hyper::header::HeaderValue;
use hyper::{Request, Response, Uri};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::io::{AsyncRead, AsyncWrite};
use tonic::body::Body;
use tonic::codegen::{BoxFuture, Service};

use crate::held::Held;
use crate::v1::aracne_client::AracneClient;
use crate::version;

/// One connection. It stands for the service `Aracne`, and has a method for each of the others.
#[derive(Clone)]
pub struct Client {
    core: AracneClient<Channel>,
    channel: Channel,
}

macro_rules! connect {
    ($client:ty, $channel:expr) => {
        <$client>::with_origin($channel.clone(), Uri::from_static("http://localhost"))
            .max_decoding_message_size(usize::MAX)
    };
}

macro_rules! services {
    ($($name:ident: $module:ident::$client:ident,)*) => {
        impl Client {$(
            pub fn $name(&self) -> crate::v1::$module::$client<Channel> {
                connect!(crate::v1::$module::$client<Channel>, self.channel)
            }
        )*}
    };
}

services! {
    aracne: aracne_client::AracneClient,
    analysis: analysis_client::AnalysisClient,
    viz: viz_client::VizClient,
    builds: builds_client::BuildsClient,
    gates: gates_client::GatesClient,
    editor: editor_client::EditorClient,
    refactoring: refactoring_client::RefactoringClient,
    precise: precise_client::PreciseClient,
    memories: memories_client::MemoriesClient,
    search: search_client::SearchClient,
    consent: consent_client::ConsentClient,
    descriptions: descriptions_client::DescriptionsClient,
}

impl Deref for Client {
    type Target = AracneClient<Channel>;

    fn deref(&self) -> &Self::Target {
        &self.core
    }
}

impl DerefMut for Client {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.core
    }
}

#[derive(Clone)]
pub struct Channel(http2::SendRequest<Body>);

/// Costs no round trip: the first request follows the HTTP/2 preface at once.
pub async fn open(stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static) -> io::Result<Client> {
    let stream = TokioIo::new(Held::new(stream));
    let (sender, connection) =
        http2::handshake(TokioExecutor::new(), stream).await.map_err(io::Error::other)?;
    tokio::spawn(connection);
    let channel = Channel(sender);
    Ok(Client { core: connect!(AracneClient<Channel>, channel), channel })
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
