//! Why a command failed, in words for its user.

use std::io;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Whoever reads our output has seen enough, which is no failure.
    #[error("the output was closed")]
    OutputClosed,
    #[error("{0}")]
    Failed(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// For `map_err`: "cannot `action`: cause".
    pub fn cannot(action: impl std::fmt::Display) -> impl FnOnce(io::Error) -> Error {
        move |cause| Error::Failed(format!("cannot {action}: {cause}"))
    }
}

impl From<aracne_proto::PlaceError> for Error {
    fn from(error: aracne_proto::PlaceError) -> Error {
        Error::Failed(error.to_string())
    }
}

impl From<aracne_setup::Error> for Error {
    fn from(error: aracne_setup::Error) -> Error {
        Error::Failed(error.to_string())
    }
}

impl From<tonic::Status> for Error {
    fn from(status: tonic::Status) -> Error {
        Error::Failed(if crate::session::is_lost(&status) {
            format!("lost the daemon ({}); see `arac daemon logs`", status.message())
        } else {
            status.message().to_owned()
        })
    }
}
