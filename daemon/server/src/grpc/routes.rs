//! Which service a request is for.

use std::convert::Infallible;
use std::sync::Arc;

use aracne_proto::v1;
use hyper::body::Incoming;
use hyper::{Request, Response};
use tonic::body::Body;
use tonic::codegen::Service as _;

use crate::service::Service;

const LARGEST_REQUEST: usize = 64 << 20;

pub async fn route(service: Arc<Service>, request: Request<Incoming>) -> Result<Response<Body>, Infallible> {
    let name = request.uri().path().split('/').nth(1).unwrap_or_default();
    macro_rules! services {
        ($($module:ident::$server:ident,)*) => {$(
            if name == v1::$module::SERVICE_NAME {
                let server = v1::$module::$server::from_arc(service);
                return server.max_decoding_message_size(LARGEST_REQUEST).call(request).await;
            }
        )*};
    }
    services! {
        aracne_server::AracneServer,
        builds_server::BuildsServer,
        gates_server::GatesServer,
        refactoring_server::RefactoringServer,
        precise_server::PreciseServer,
        memories_server::MemoriesServer,
        search_server::SearchServer,
        analysis_server::AnalysisServer,
        consent_server::ConsentServer,
        descriptions_server::DescriptionsServer,
        editor_server::EditorServer,
        viz_server::VizServer,
    }
    super::standard::route(service.vitals.clone(), request).await
}
