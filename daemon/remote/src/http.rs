//! JSON over HTTP, for services that are at times busy, slow or broken.
//!
//! Invariant: a call ends within a bound, its key goes to its own address alone, and neither a reply
//! nor an error holds that key.

use std::io::Read;
use std::net::IpAddr;
use std::thread;
use std::time::{Duration, SystemTime};

use reqwest::blocking::{Client, ClientBuilder};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, RETRY_AFTER};
use reqwest::{NoProxy, Proxy, Url, redirect};
use serde_json::Value;

use crate::{Environment, Secret};

const CONNECT_WITHIN: Duration = Duration::from_secs(15);
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const MAX_BACKOFF: Duration = Duration::from_secs(8);
/// A service that asks for a longer pause has refused.
const MAX_PAUSE: Duration = Duration::from_secs(60);
const MAX_REPLY_BYTES: u64 = 256 << 20;
const MAX_MESSAGE_CHARS: usize = 300;

pub enum Auth {
    None,
    Bearer(Secret),
    /// The key is all of this header's value.
    Header(&'static str, Secret),
}

/// How hard a call is tried.
#[derive(Clone, Copy)]
pub struct Patience {
    retries: u32,
    /// For each attempt.
    timeout: Duration,
    /// The service answers 429 with no `Retry-After` only when the money has run out.
    pub bare_429_is_final: bool,
    /// For a service with its own way to say that a rate limit is reached.
    pub rate_limit: Option<RateLimit>,
}

/// From a reply's status, headers and body: the pause that it asks for, if it is about a limit.
pub type RateLimit = fn(u16, &HeaderMap, &Value) -> Option<Duration>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The address or the key cannot be used.
    #[error("{0}")]
    Invalid(String),
    #[error("cannot reach {host}: {cause}")]
    Unreachable { host: String, cause: String },
    #[error("{host} did not answer within {seconds} s")]
    TimedOut { host: String, seconds: u64 },
    #[error("{host} answered {status}: {message}")]
    Status { host: String, status: u16, message: String },
    #[error("the rate limit of {host} is reached; try again in {seconds} s")]
    Limited { host: String, seconds: u64 },
    #[error("{host} sent a reply that is not JSON")]
    NotJson { host: String },
}

pub struct Endpoint {
    client: Client,
    url: Url,
    headers: HeaderMap,
    key: Option<Secret>,
}

type Reply = (Value, HeaderMap);

/// What to do after a failed attempt.
enum Next {
    GiveUp,
    BackOff,
    Pause(Duration),
}

impl Patience {
    pub fn new(retries: u32, timeout: Duration) -> Patience {
        Patience { retries, timeout, bare_429_is_final: false, rate_limit: None }
    }
}

/// A client for `url`, with the system's certificates and the caller's proxy.
pub fn client(url: &str, environment: &Environment) -> Result<ClientBuilder, Error> {
    let url = parse(url)?;
    // Fails only if it was done before.
    #[allow(deprecated, reason = "the provider with post-quantum key exchange takes minutes to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = Client::builder().no_proxy().connect_timeout(CONNECT_WITHIN);
    let builder = builder.user_agent(concat!("aracne/", env!("CARGO_PKG_VERSION")));
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    if host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback()) {
        // Loading the system's certificates takes longer than a local call.
        return Ok(if url.scheme() == "http" { builder.tls_certs_only([]) } else { builder });
    }
    let variable = |name: &str| environment.get(name).or_else(|| environment.get(&name.to_uppercase()));
    let Some(proxy) = variable(&format!("{}_proxy", url.scheme())).or_else(|| variable("all_proxy")) else {
        return Ok(builder);
    };
    let proxy = Proxy::all(proxy).map_err(|_| Error::Invalid("the proxy's address is invalid".to_owned()))?;
    Ok(builder.proxy(proxy.no_proxy(variable("no_proxy").and_then(NoProxy::from_string))))
}

fn parse(url: &str) -> Result<Url, Error> {
    let parsed = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    parsed.ok_or_else(|| Error::Invalid(format!("{url:?} is not an http:// or https:// address")))
}

impl Endpoint {
    pub fn new(url: &str, auth: Auth, environment: &Environment) -> Result<Endpoint, Error> {
        // A redirect would take the code and the key to an address that nobody consented to.
        let client = client(url, environment)?.redirect(redirect::Policy::none()).build();
        let client =
            client.map_err(|error| Error::Invalid(format!("cannot set up HTTP: {}", cause(&error))))?;
        let endpoint = Endpoint { client, url: parse(url)?, headers: HeaderMap::new(), key: None };
        let mut endpoint = endpoint.with_header(CONTENT_TYPE.as_str(), "application/json");
        let (name, scheme, key) = match auth {
            Auth::None => return Ok(endpoint),
            Auth::Bearer(key) => ("authorization", "Bearer ", key),
            Auth::Header(name, key) => (name, "", key),
        };
        let mut value = HeaderValue::from_str(&[scheme, key.expose()].concat())
            .map_err(|_| Error::Invalid("the key holds a character that no key has".to_owned()))?;
        value.set_sensitive(true);
        endpoint.headers.insert(name, value);
        Ok(Endpoint { key: Some(key), ..endpoint })
    }

    /// Adds a header to every call.
    #[must_use]
    pub fn with_header(mut self, name: &str, value: &'static str) -> Endpoint {
        let name = HeaderName::try_from(name).expect("a header's name");
        self.headers.insert(name, HeaderValue::from_static(value));
        self
    }

    pub fn post(&self, body: &Value, patience: &Patience) -> Result<Value, Error> {
        Ok(self.call(&self.url, Some(body), patience)?.0)
    }

    /// Of any address with the endpoint's origin, such as that of a next page.
    pub fn get(&self, url: &str, patience: &Patience) -> Result<(Value, HeaderMap), Error> {
        let (url, own) = (parse(url)?, self.url.origin());
        if url.origin() != own {
            let [own, other] = [own, url.origin()].map(|it| it.ascii_serialization());
            return Err(Error::Invalid(format!("{own} points to {other}, which is not asked")));
        }
        self.call(&url, None, patience)
    }

    fn call(&self, url: &Url, body: Option<&Value>, patience: &Patience) -> Result<Reply, Error> {
        let (mut retries, mut timeouts) = (0, 0);
        loop {
            let (error, next) = match self.attempt(url, body, patience) {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            // Each of these costs the whole timeout, so two are enough.
            timeouts += u32::from(matches!(error, Error::TimedOut { .. }));
            thread::sleep(match next {
                _ if retries >= patience.retries || timeouts == 2 => return Err(error),
                Next::GiveUp => return Err(error),
                Next::Pause(pause) if pause > MAX_PAUSE => return Err(error),
                Next::Pause(pause) => pause,
                Next::BackOff => (FIRST_BACKOFF * (1 << retries.min(8)))
                    .min(MAX_BACKOFF)
                    .mul_f64(1.0 - fastrand::f64() / 4.0),
            });
            retries += 1;
        }
    }

    fn attempt(&self, url: &Url, body: Option<&Value>, patience: &Patience) -> Result<Reply, (Error, Next)> {
        let host = self.url.origin().ascii_serialization();
        let broken = |error: &(dyn std::error::Error + 'static), is_timeout: bool| {
            let (host, seconds) = (host.clone(), patience.timeout.as_secs());
            let unreachable = Error::Unreachable { host: host.clone(), cause: cause(error) };
            (if is_timeout { Error::TimedOut { host, seconds } } else { unreachable }, Next::BackOff)
        };
        let request = match body {
            Some(body) => self.client.post(url.clone()).body(body.to_string()),
            None => self.client.get(url.clone()),
        };
        let sent = request.headers(self.headers.clone()).timeout(patience.timeout).send();
        let response = sent.map_err(|error| broken(&error, error.is_timeout() && !error.is_connect()))?;
        let (status, headers) = (response.status(), response.headers().clone());
        let pause = asked_pause(&headers);
        let mut bytes = Vec::new();
        response.take(MAX_REPLY_BYTES).read_to_end(&mut bytes).map_err(|error| {
            let inner = error.get_ref().and_then(|inner| inner.downcast_ref());
            broken(&error, inner.is_some_and(reqwest::Error::is_timeout))
        })?;
        let text = String::from_utf8_lossy(&bytes);
        let text = self.key.as_ref().map_or_else(|| text.to_string(), |key| key.redact(&text));
        let reply = serde_json::from_str::<Value>(&text);
        let said = reply.as_ref().unwrap_or(&Value::Null);
        if let Some(limit) = patience.rate_limit.and_then(|read| read(status.as_u16(), &headers, said)) {
            let pause = pause.unwrap_or(limit);
            return Err((Error::Limited { host, seconds: pause.as_secs() }, Next::Pause(pause)));
        }
        if status.is_success() {
            return reply.map(|reply| (reply, headers)).map_err(|_| (Error::NotJson { host }, Next::GiveUp));
        }
        let reply = reply.unwrap_or_default();
        let error = &reply.get(0).unwrap_or(&reply)["error"];
        let is_out_of_money =
            error["type"] == "insufficient_quota" || patience.bare_429_is_final && pause.is_none();
        let next = match status.as_u16() {
            429 if is_out_of_money => Next::GiveUp,
            408 | 409 | 429 | 500.. => pause.map_or(Next::BackOff, Next::Pause),
            _ => Next::GiveUp,
        };
        let places = [&error["message"], error, &reply["message"], &reply["errors"][0]["message"]];
        let said = places.into_iter().find_map(Value::as_str).unwrap_or(&text).trim();
        let said = if said.is_empty() { status.canonical_reason().unwrap_or("no reason") } else { said };
        let message = said.chars().map(|it| if it.is_control() { ' ' } else { it }).take(MAX_MESSAGE_CHARS);
        Err((Error::Status { host, status: status.as_u16(), message: message.collect() }, next))
    }
}

/// `Retry-After`, in seconds or as a date.
fn asked_pause(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => {
            Some(httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).unwrap_or_default())
        }
    }
}

/// The innermost error, which says the most and holds no address.
fn cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}
