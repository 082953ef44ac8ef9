//! What a client and the daemon agree on: the `aracne.v1` service, and how to find a repository's
//! root and socket. It knows nothing of parsers, the graph or the store.

pub mod channel;
pub mod lock;
mod place;
pub mod platform;
pub mod readers;
pub mod version;

pub use place::{Hints, Place, PlaceError, STATE_FOLDER};

/// Generated from `aracne/v1/aracne.proto`.
pub mod v1 {
    include!(concat!(env!("OUT_DIR"), "/aracne.v1.rs"));

    macro_rules! may_be_rendered {
        ($($reply:ident),* $(,)?) => {$(
            impl From<Rendered> for $reply {
                fn from(rendered: Rendered) -> $reply {
                    $reply { rendered: Some(rendered), ..$reply::default() }
                }
            }
        )*};
    }

    may_be_rendered! {
        ChangeReply,
        CheckUpdatesReply,
        CountNodesReply,
        GrepReply,
        ListChangesReply,
        ListResourcesReply,
        ListWarningsReply,
        ListToolsReply,
        ReadReply,
        ScanReply,
        StatusReply,
        UpdateFileReply,
    }
}
