//! All that differs between Unix and Windows in starting and reaching a daemon, and in ending a job.
//!
//! Invariant: only the user who started a daemon can connect to it, and a client connects only to
//! a socket that nobody else could have put there.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;
#[cfg_attr(unix, path = "tree_unix.rs")]
#[cfg_attr(windows, path = "tree_windows.rs")]
mod tree;

use std::io;
use std::path::Path;

use interprocess::local_socket::traits::tokio::{Listener as _, Stream as _};
use interprocess::local_socket::{GenericFilePath, ListenerOptions, ToFsName, tokio as local};

pub use local::Stream;
pub(crate) use os::fixed_socket;
pub use os::{
    FileIdentity, become_program, choose_socket, detach, open_own_file, shell_exit_code, stdin_has_input,
    termination, working_folder,
};
pub use tree::ProcessTree;

/// Connects to a daemon's Unix socket or named pipe.
pub async fn connect(socket: &Path) -> io::Result<Stream> {
    os::check_private(socket)?;
    Stream::connect(socket.to_fs_name::<GenericFilePath>()?).await
}

/// A daemon's Unix socket or named pipe. Dropping it leaves the socket's file in place.
pub struct Listener(local::Listener);

impl Listener {
    /// Replaces whatever socket is there, so the caller must hold the daemon's lock.
    pub fn bind(socket: &Path) -> io::Result<Listener> {
        let options = ListenerOptions::new().name(socket.to_fs_name::<GenericFilePath>()?);
        os::restrict(options.reclaim_name(false).try_overwrite(true))?.create_tokio().map(Listener)
    }

    pub async fn accept(&self) -> io::Result<Stream> {
        self.0.accept().await
    }
}
