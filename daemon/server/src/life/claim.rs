//! Being a repository's one daemon: its lock, its socket, and whether they are still ours.
//!
//! Invariant: a socket is bound only under the daemon's lock, and unlinked only while its path
//! still names the one that we bound.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{io, process, thread};

use aracne_proto::Place;
use aracne_proto::lock::{self, Record};
use aracne_proto::platform::{self, FileIdentity, Listener};

/// A path, and the file that it named when we looked.
pub struct Anchor {
    path: PathBuf,
    identity: Option<FileIdentity>,
}

impl Anchor {
    pub fn at(path: &Path) -> Anchor {
        Anchor { path: path.to_owned(), identity: FileIdentity::of(path) }
    }

    pub fn holds(&self) -> bool {
        FileIdentity::of(&self.path) == self.identity
    }
}

pub struct Claim {
    lock: File,
    record: Record,
    lock_file: Anchor,
    root: Anchor,
    socket: Anchor,
    /// Keeps the root's inode from being given to a new folder of the same name.
    _root_handle: Option<File>,
}

impl Claim {
    pub fn take(place: &Place) -> io::Result<(Claim, Listener)> {
        place.create_state_folder()?;
        let lock = take_lock(place)?;
        let socket = platform::choose_socket(&place.socket_name())?;
        let listener = Listener::bind(&socket)
            .map_err(|error| io::Error::other(format!("cannot listen on {}: {error}", socket.display())))?;
        let claim = Claim {
            lock,
            lock_file: Anchor::at(&place.daemon_lock_file()),
            root: Anchor::at(&place.root),
            socket: Anchor::at(&socket),
            _root_handle: File::open(&place.root).ok(),
            record: Record { pid: process::id(), socket, root: place.root.clone() },
        };
        claim.record.write(&claim.lock)?;
        Ok((claim, listener))
    }

    pub fn socket(&self) -> &Path {
        &self.record.socket
    }

    /// False once the repository, or our folder in it, has been moved, deleted or replaced.
    pub fn root_is_in_place(&self) -> bool {
        self.lock_file.holds() && self.root.holds()
    }

    pub fn socket_is_in_place(&self) -> bool {
        self.socket.holds()
    }

    /// Stops listening but keeps the lock, so that clients wait for our exit and then start afresh.
    pub fn withdraw(&self, listener: Listener) {
        let _ = Record { socket: PathBuf::new(), ..self.record.clone() }.write(&self.lock);
        if self.socket_is_in_place() {
            let _ = fs::remove_file(self.socket());
        }
        drop(listener);
    }
}

fn take_lock(place: &Place) -> io::Result<File> {
    // A client that asks whether we live holds the lock for an instant.
    for _ in 0..500 {
        if let Some(lock) = lock::try_lock(&place.daemon_lock_file())? {
            return Ok(lock);
        }
        thread::sleep(Duration::from_millis(1));
    }
    Err(io::Error::other(format!("another daemon already serves {}", place.root.display())))
}
