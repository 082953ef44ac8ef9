//! Linux, macOS and the BSDs.

use std::fs::{self, DirBuilder, File};
use std::os::fd::AsFd;
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt};
use std::os::unix::process::{CommandExt, ExitStatusExt, parent_id};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::{env, io};

use interprocess::local_socket::ListenerOptions;
use tokio::signal::unix::{SignalKind, signal};

/// `sun_path` holds 104 bytes on macOS, the last of them a NUL.
const LONGEST_SOCKET_PATH: usize = 103;

/// A socket's folder depends on the daemon's environment, so only the daemon's record can tell.
pub fn fixed_socket(_name: &str) -> Option<PathBuf> {
    None
}

/// A path for the socket `name`, in the first folder that is private and short enough.
pub fn choose_socket(name: &str) -> io::Result<PathBuf> {
    let shared = format!("aracne-{}", user());
    let runtime = env::var_os("XDG_RUNTIME_DIR").map(|folder| Path::new(&folder).join("aracne"));
    let mut failure = io::Error::other("no folder can hold the socket");
    for folder in runtime.into_iter().chain([env::temp_dir().join(&shared), Path::new("/tmp").join(&shared)])
    {
        let socket = folder.join(name);
        if !socket.is_absolute() || socket.to_str().is_none_or(|path| path.len() > LONGEST_SOCKET_PATH) {
            continue;
        }
        let checked = match DirBuilder::new().mode(0o700).create(&folder) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
            _ => check_private(&socket),
        };
        match checked {
            Ok(()) => return Ok(socket),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

pub fn check_private(socket: &Path) -> io::Result<()> {
    let folder = socket.parent().unwrap_or(socket);
    let metadata = fs::symlink_metadata(folder)?;
    if metadata.is_dir() && metadata.uid() == user() && metadata.mode() & 0o077 == 0 {
        return Ok(());
    }
    Err(io::Error::other(format!("{} is not a folder private to this user", folder.display())))
}

/// Nobody else can have put a socket in a private folder.
pub fn check_peer(_: &crate::Stream) -> io::Result<()> {
    Ok(())
}

/// The socket's folder already keeps others out.
pub fn restrict(options: ListenerOptions<'_>) -> io::Result<ListenerOptions<'_>> {
    Ok(options)
}

fn user() -> u32 {
    // SAFETY: `geteuid` takes nothing and cannot fail.
    unsafe { libc::geteuid() }
}

/// Makes `command` outlive this process and its terminal, holding none of its pipes open.
pub fn detach(command: &mut Command) {
    let inherited: Vec<i32> = fs::read_dir("/dev/fd")
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .filter(|&descriptor| descriptor > libc::STDERR_FILENO)
        .collect();
    // SAFETY: between fork and exec this allocates nothing and makes only async-signal-safe calls.
    unsafe {
        command.current_dir("/").pre_exec(move || {
            libc::setsid();
            for &descriptor in &inherited {
                libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
            }
            Ok(())
        });
    }
}

/// Runs `command` in this process's stead, so that signals meant for us reach it.
pub fn become_program(command: &mut Command) -> io::Result<ExitStatus> {
    Err(command.exec())
}

/// Starts listening for the system's requests to stop. The future ends at the first.
pub fn termination() -> io::Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

/// Ends once the process that started this one has.
pub fn parent_died() -> impl Future<Output = ()> {
    let parent = parent_id();
    async move {
        while parent_id() == parent {
            tokio::time::sleep(crate::LOOK_FOR_PARENT_EVERY).await;
        }
    }
}

/// Lets this thread run only when no other wants to. Where the system refuses, it runs as before.
pub fn yield_to_everyone() {
    // SAFETY: each call takes numbers, or a structure of numbers that it only reads.
    unsafe {
        #[cfg(target_os = "linux")]
        libc::pthread_setschedparam(libc::pthread_self(), libc::SCHED_IDLE, &std::mem::zeroed());
        #[cfg(target_os = "macos")]
        libc::pthread_set_qos_class_self_np(libc::qos_class_t::QOS_CLASS_BACKGROUND, 0);
    }
}

/// Makes a write to a closed pipe an error, and not the end of this process.
pub fn ignore_broken_pipes() {
    // SAFETY: no handler is installed, so no code of ours runs on a signal.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
}

/// The canonical working folder, which is how the kernel gives it.
pub fn working_folder() -> io::Result<PathBuf> {
    env::current_dir()
}

/// Whether stdin is a pipe or a file, as opposed to a terminal or nothing.
pub fn stdin_has_input() -> bool {
    let stdin = io::stdin().as_fd().try_clone_to_owned().map(File::from);
    stdin.and_then(|it| it.metadata()).is_ok_and(|it| !it.file_type().is_char_device())
}

/// What a shell would put in `$?`.
pub fn shell_exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0))
}
