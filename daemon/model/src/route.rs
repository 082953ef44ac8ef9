//! The paths of HTTP routes.
//!
//! A [`Kind::Endpoint`](crate::Kind::Endpoint) is named by its method, a space and its path as written.
//! Its `expected` names its router. A [`Kind::Mount`](crate::Kind::Mount) puts the router that its `value`
//! names under the prefix in its `local_id`, on the router that its `expected` names.

use crate::Flags;

/// The method of a route that takes them all.
pub const ANY: &str = "ANY";
pub const METHODS: [&str; 8] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE"];
/// Stands for a prefix that only the running program knows.
pub const UNKNOWN_PREFIX: &str = "/...";
/// The note of an OpenAPI document that says what its paths are under.
pub const BASE_PATH: &str = "base path";

/// The name of every mount. They share one slot, and so one fingerprint.
pub const MOUNT: &str = "<mount>";
/// A mount whose prefix the router was made with.
pub const OWN_PREFIX: Flags = Flags::CONSTRUCTOR;
/// A mount whose prefix takes the place of the router's own.
pub const REPLACES: Flags = Flags::SEALED;
/// A mount that counts only if the router has no other.
pub const LAST_RESORT: Flags = Flags::IMPLIED;

pub fn join(prefix: &str, path: &str) -> String {
    match (prefix, path) {
        ("", only) | (only, "") => only.to_owned(),
        _ => format!("{}/{}", prefix.trim_end_matches('/'), path.trim_start_matches('/')),
    }
}

/// The method and the path in an endpoint's name.
pub fn parts(name: &str) -> (&str, &str) {
    name.split_once(' ').unwrap_or((ANY, name))
}

pub fn share_a_method(one: &str, other: &str) -> bool {
    one.eq_ignore_ascii_case(other) || one == ANY || other == ANY
}

/// A path with `{}` for each parameter, however its framework spells those, and no slash at its end.
pub fn shape(path: &str) -> String {
    let segments = path.split('/').filter(|segment| !segment.is_empty());
    let is_parameter = |segment: &str| segment.starts_with([':', '{', '<', '*', '(', '$', '%']);
    format!("/{}", segments.map(|it| if is_parameter(it) { "{}" } else { it }).collect::<Vec<_>>().join("/"))
}
