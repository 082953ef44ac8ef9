//! All that differs between Linux, macOS and Windows: sockets, processes and files. Only the inotify
//! watcher is elsewhere.
//!
//! Invariant: only the user who started a daemon can connect to it, and a client connects only to
//! a socket that nobody else could have put there.

#[cfg_attr(unix, path = "files_unix.rs")]
#[cfg_attr(windows, path = "files_windows.rs")]
mod files;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;
#[cfg_attr(unix, path = "tree_unix.rs")]
#[cfg_attr(windows, path = "tree_windows.rs")]
mod tree;

use std::io;
use std::path::Path;
use std::time::Duration;

use interprocess::local_socket::traits::tokio::{Listener as _, Stream as _};
use interprocess::local_socket::{GenericFilePath, ListenerOptions, ToFsName, tokio as local};

pub use files::{
    FileIdentity, changed_ns, create_like, create_private_folder, has_other_names, inode, mode,
    open_own_file, shared_file_system, without_following,
};
pub use local::Stream;
pub use os::{
    become_program, choose_socket, detach, fixed_socket, ignore_broken_pipes, parent_died, shell_exit_code,
    stdin_has_input, termination, working_folder, yield_to_everyone,
};
pub use tree::ProcessTree;

const LOOK_FOR_PARENT_EVERY: Duration = Duration::from_secs(1);

/// A program's `main`, for a crate that says `#![cfg_attr(target_env = "gnu", no_main)]`. With glibc, Rust's own
/// start reads `/proc/self/maps` and makes twenty system calls, all to word the message of a stack overflow.
#[macro_export]
macro_rules! quick_main {
    ($run:path) => {
        #[cfg(target_env = "gnu")]
        #[unsafe(no_mangle)]
        extern "C" fn main() -> i32 {
            $crate::ignore_broken_pipes();
            let _ = std::panic::catch_unwind(|| $run());
            101
        }

        #[cfg(not(target_env = "gnu"))]
        fn main() {
            $run()
        }
    };
}

/// Where case is ignored, a file renamed from `Pan.py` to `pan.py` still opens by its old name.
pub fn is_misspelt(location: &Path) -> bool {
    cfg!(any(target_os = "macos", windows))
        && !location.is_symlink()
        && dunce::canonicalize(location).is_ok_and(|real| real.file_name() != location.file_name())
}

/// Connects to a daemon's Unix socket or named pipe.
pub async fn connect(socket: &Path) -> io::Result<Stream> {
    os::check_private(socket)?;
    let stream = Stream::connect(socket.to_fs_name::<GenericFilePath>()?).await?;
    os::check_peer(&stream)?;
    Ok(stream)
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
