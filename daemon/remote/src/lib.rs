//! What may leave the machine, and how.
//!
//! Invariant: a repository's configuration runs no command and reaches no address until its user has
//! consented to those exact values, and a key comes with the request that needs it and is never shown.
//! Held by `tests/e2e/descriptions/`.
//!
//! - `environment`: the caller's variables, and the secrets among them.
//! - `trust`: consent, recorded outside the repository.
//! - `providers`: addresses and keys that the user has saved.
//! - `http`: JSON calls with bounded retries. They block.

mod environment;
mod http;
pub mod providers;
mod trust;

pub use environment::{Environment, Secret};
pub use http::{Auth, Endpoint, Error, Patience, RateLimit, client};
pub use reqwest;
pub use trust::{Grant, Trust, Untrusted};
