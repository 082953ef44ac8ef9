//! How a client and a daemon of different versions get along.
//!
//! Invariant: a daemon makes way only for a strictly newer client and serves every other, so that
//! old and new clients calling by turns cause one replacement.

use tonic::metadata::MetadataValue;
use tonic::{Code, Status};

/// The metadata key under which each request of ours carries [`PRODUCT`].
pub const CLIENT_KEY: &str = "aracne-client";

/// This build, as `aracne/1.2.3`.
pub static PRODUCT: &str = concat!("aracne/", env!("CARGO_PKG_VERSION"));

pub const BASIC_HAS_NO_MAP: &str = "this is the Basic build, which has no map; install the Full build, or \
     build with the feature `viz` where Node.js 20.19 or later and npm are at hand";

const LEAVING_KEY: &str = "aracne-leaving";

pub fn current() -> &'static str {
    PRODUCT.trim_start_matches("aracne/")
}

/// Whether the client that calls itself `product` is newer than this build.
pub fn is_newer(product: &str) -> bool {
    product != PRODUCT && supersedes(product, current())
}

fn supersedes(product: &str, ours: &str) -> bool {
    let theirs = product.strip_prefix("aracne/").map(semver::Version::parse);
    matches!((theirs, semver::Version::parse(ours)), (Some(Ok(theirs)), Ok(ours)) if theirs > ours)
}

/// The answer of a daemon that did nothing and is about to exit: ask its successor.
pub fn leaving(reason: &str) -> Status {
    let mut status = Status::unavailable(format!("the daemon is stopping: {reason}"));
    status.metadata_mut().insert(LEAVING_KEY, MetadataValue::from_static("1"));
    status
}

pub fn is_leaving(status: &Status) -> bool {
    status.code() == Code::Unavailable && status.metadata().contains_key(LEAVING_KEY)
}

#[cfg(test)]
mod tests {
    use super::supersedes;

    #[test]
    fn only_a_strictly_newer_client_supersedes() {
        assert!(supersedes("aracne/0.10.0", "0.9.0"));
        assert!(supersedes("aracne/1.0.0", "1.0.0-rc.1"));
        for product in ["aracne/0.9.0", "aracne/0.8.9", "aracne/next", "other/9.0.0", ""] {
            assert!(!supersedes(product, "0.9.0"), "{product}");
        }
    }
}
