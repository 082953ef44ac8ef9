//! Who may ask.
//!
//! Invariant: another site's page gets nothing, whether it calls us directly, opens a WebSocket or
//! points its own name at loopback. Beyond loopback, nobody gets anything without the token.

use std::net::{IpAddr, SocketAddr};

use axum::http::uri::Authority;
use axum::http::{HeaderMap, Uri};
use subtle::ConstantTimeEq;

pub struct Gate {
    /// Absent on loopback.
    pub token: Option<String>,
    /// Has the port in it, since a browser shares cookies between ports.
    cookie_name: String,
}

pub enum Verdict {
    Pass,
    /// The token came in the address. This cookie keeps it from now on.
    Welcome(String),
    Refuse(&'static str),
}

impl Gate {
    pub fn new(address: SocketAddr) -> Result<Gate, getrandom::Error> {
        let token = match address.ip().to_canonical().is_loopback() {
            true => None,
            false => Some(format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?)),
        };
        Ok(Gate { token, cookie_name: format!("aracne_{}", address.port()) })
    }

    pub fn judge(&self, uri: &Uri, headers: &HeaderMap) -> Verdict {
        let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let host = text("host").and_then(|host| host.parse::<Authority>().ok());
        let Some(host) = host.filter(|host| self.token.is_some() || is_loopback(host)) else {
            return Verdict::Refuse("this Host is not served; use localhost or 127.0.0.1");
        };
        // A browser sends no Origin for a script or an image, but says whose page wants it.
        let is_embedded =
            uri.path() != "/" && matches!(text("sec-fetch-site"), Some("cross-site" | "same-site"));
        if is_embedded || text("origin").is_some_and(|origin| !is_own(origin, &host)) {
            return Verdict::Refuse("requests from another site's page are refused");
        }
        let Some(token) = &self.token else { return Verdict::Pass };
        let is_token = |given: &str| bool::from(given.as_bytes().ct_eq(token.as_bytes()));
        let holds = |pairs: &str, between: char, name: &str| {
            pairs
                .split(between)
                .filter_map(|it| it.trim().split_once('='))
                .any(|it| it.0 == name && is_token(it.1))
        };
        let bearer = text("authorization").and_then(|it| it.strip_prefix("Bearer "));
        if uri.path() == "/" && holds(uri.query().unwrap_or_default(), '&', "token") {
            Verdict::Welcome(format!("{}={token}; Path=/; HttpOnly; SameSite=Lax", self.cookie_name))
        } else if bearer.is_some_and(is_token)
            || holds(text("cookie").unwrap_or_default(), ';', &self.cookie_name)
        {
            Verdict::Pass
        } else {
            Verdict::Refuse("this map needs its token; open the address that `arac viz serve` printed")
        }
    }
}

fn is_loopback(authority: &Authority) -> bool {
    let host = authority.host().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
}

/// Another port of this machine is another site.
fn is_own(origin: &str, host: &Authority) -> bool {
    let origin = origin.parse::<Uri>().ok().filter(|it| matches!(it.scheme_str(), Some("http" | "https")));
    origin.as_ref().and_then(Uri::authority).is_some_and(|origin| {
        origin == host || is_loopback(origin) && is_loopback(host) && origin.port() == host.port()
    })
}
