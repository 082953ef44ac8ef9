//! The site: the page's files, the API and the WebSocket, all behind one gate.

mod api;
mod gate;

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, PathRejection};
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{DefaultBodyLimit, Path, Query, Request, State};
use axum::http::header::{CONTENT_TYPE, LOCATION, SET_COOKIE};
use axum::http::{HeaderValue, Method, StatusCode, Uri};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, watch};

use self::gate::{Gate, Verdict};
use crate::parameters::Parameters;
use crate::{Error, Host, atlas, settings};

const PAGE: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/page.rs"));

/// False where the page could not be built.
pub const HAS_PAGE: bool = !PAGE.is_empty();

/// The policy has the browser itself refuse any outside request, and any script but ours.
const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cache-control", "no-store"),
];

/// A map that has its address, and does not answer yet.
pub struct Site {
    listener: TcpListener,
    pub address: SocketAddr,
    gate: Gate,
}

struct Shared {
    host: Arc<dyn Host>,
    gate: Gate,
    atlases: atlas::Cache,
    /// Its sender is dropped when the site closes.
    open: watch::Receiver<()>,
}

impl Site {
    pub async fn bind(address: &str) -> io::Result<Site> {
        let listener = TcpListener::bind(address).await?;
        let address = listener.local_addr()?;
        let gate = Gate::new(address).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Site { listener, address, gate })
    }

    pub fn token(&self) -> Option<&str> {
        self.gate.token.as_deref()
    }

    /// What a browser on this machine should open.
    pub fn url(&self) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        format!(
            "http://{address}/{}",
            self.token().map(|token| format!("?token={token}")).unwrap_or_default()
        )
    }

    /// Answers until `closing` ends.
    pub async fn serve(self, host: Arc<dyn Host>, closing: impl Future<Output = ()> + Send + 'static) {
        let (keep_open, open) = watch::channel(());
        let shared = Arc::new(Shared { host, gate: self.gate, atlases: atlas::Cache::default(), open });
        let routes = Router::new()
            .route("/api/ws", get(upgrade))
            .route("/api/{*route}", any(call))
            .fallback(get(page))
            .layer(DefaultBodyLimit::max(settings::MOST_BYTES))
            .layer(middleware::from_fn_with_state(shared.clone(), guard))
            .with_state(shared);
        let closing = async move {
            closing.await;
            drop(keep_open);
        };
        // It retries what fails, and so never returns an error.
        let _ = axum::serve(self.listener, routes).with_graceful_shutdown(closing).await;
    }
}

async fn guard(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    let mut response = match shared.gate.judge(request.uri(), request.headers()) {
        Verdict::Pass => next.run(request).await,
        Verdict::Welcome(cookie) => {
            (StatusCode::SEE_OTHER, [(SET_COOKIE, &*cookie), (LOCATION, "/")]).into_response()
        }
        Verdict::Refuse(reason) => failure(StatusCode::FORBIDDEN, reason),
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn json(status: StatusCode, body: Vec<u8>) -> Response {
    (status, [(CONTENT_TYPE, "application/json")], body).into_response()
}

fn failure(status: StatusCode, message: impl ToString) -> Response {
    json(status, serde_json::json!({ "error": message.to_string() }).to_string().into_bytes())
}

async fn page(uri: Uri) -> Response {
    let wanted = Some(uri.path().trim_start_matches('/')).filter(|it| !it.is_empty()).unwrap_or("index.html");
    let Some(&(name, bytes)) = PAGE.iter().find(|(name, _)| *name == wanted) else {
        return failure(StatusCode::NOT_FOUND, "no such page");
    };
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    };
    ([(CONTENT_TYPE, media_type)], bytes).into_response()
}

async fn call(
    State(shared): State<Arc<Shared>>,
    method: Method,
    route: Result<Path<String>, PathRejection>,
    Query(parameters): Query<Vec<(String, String)>>,
    body: Result<Bytes, BytesRejection>,
) -> Response {
    let call = match (route, body) {
        (Ok(Path(route)), Ok(body)) => api::Call { method, route, parameters: Parameters(parameters), body },
        (Err(rejection), _) => return failure(StatusCode::BAD_REQUEST, rejection.body_text()),
        (_, Err(rejection)) => return failure(rejection.status(), rejection.body_text()),
    };
    match tokio::task::spawn_blocking(move || api::answer(&shared, &call)).await {
        Ok(Some(Ok(body))) => json(StatusCode::OK, body),
        Ok(Some(Err(error @ Error::Query(_)))) => failure(StatusCode::BAD_REQUEST, error),
        Ok(Some(Err(error))) => failure(StatusCode::INTERNAL_SERVER_ERROR, error),
        Ok(None) => failure(StatusCode::NOT_FOUND, "no such route, or not with this method"),
        Err(_) => failure(
            StatusCode::INTERNAL_SERVER_ERROR,
            "this request hit a bug in aracd; see `arac daemon logs`",
        ),
    }
}

async fn upgrade(State(shared): State<Arc<Shared>>, socket: WebSocketUpgrade) -> Response {
    socket.max_message_size(1024).on_upgrade(|socket| async move {
        let (mut open, host) = (shared.open.clone(), shared.host.clone());
        tokio::select! {
            () = tell_changes(socket, host) => {}
            _ = open.changed() => {}
        }
    })
}

async fn tell_changes(mut socket: WebSocket, host: Arc<dyn Host>) {
    let (sender, mut changes) = mpsc::channel(1);
    host.follow(sender);
    loop {
        let goes_on = tokio::select! {
            change = changes.recv() => match change {
                Some(change) => socket.send(Message::text(change)).await.is_ok(),
                None => false,
            },
            received = socket.recv() => matches!(received, Some(Ok(_))),
        };
        if !goes_on {
            return;
        }
    }
}
