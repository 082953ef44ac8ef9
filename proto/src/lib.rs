//! What a client and the daemon agree on: the `aracne.v1` service, and how to find a repository's
//! root and socket. It knows nothing of parsers, the graph or the store.

pub mod channel;
pub mod environment;
mod held;
pub mod lock;
mod place;
pub mod readers;
pub mod version;

pub use aracne_platform as platform;
pub use place::{Hints, Place, PlaceError, STATE_FOLDER};

/// Generated from the files in `aracne/v1/`.
pub mod v1 {
    include!(concat!(env!("OUT_DIR"), "/aracne.v1.rs"));

    /// Those files as a `FileDescriptorSet`, comments included.
    pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
    /// The full name of each service.
    pub const SERVICES: &[&str] = include!(concat!(env!("OUT_DIR"), "/services.rs"));

    macro_rules! may_be_rendered {
        ($reply:ident) => {
            impl From<Rendered> for $reply {
                fn from(rendered: Rendered) -> $reply {
                    #[allow(clippy::needless_update)]
                    $reply { rendered: Some(rendered), ..$reply::default() }
                }
            }
        };
    }

    // Every message that has a field `rendered`.
    include!(concat!(env!("OUT_DIR"), "/rendered.rs"));
}
