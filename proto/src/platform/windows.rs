//! Windows.

use std::fs::{self, File, OpenOptions};
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::{env, io};

use interprocess::local_socket::ListenerOptions;
use interprocess::os::windows::local_socket::ListenerOptionsExt;
use interprocess::os::windows::security_descriptor::SecurityDescriptor;
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::Storage::FileSystem::FILE_FLAG_OPEN_REPARSE_POINT;
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS};

const PIPES: &str = r"\\.\pipe\";

fn pipe(name: &str) -> PathBuf {
    format!("{PIPES}aracne-{name}").into()
}

/// Pipes have one namespace, so a name is enough. That is as well: a locked file cannot be read here.
pub fn fixed_socket(name: &str) -> Option<PathBuf> {
    Some(pipe(name))
}

pub fn choose_socket(name: &str) -> io::Result<PathBuf> {
    Ok(pipe(name))
}

/// Refuses anything but a pipe of this machine.
pub fn check_private(socket: &Path) -> io::Result<()> {
    if socket.to_str().is_some_and(|path| path.starts_with(PIPES)) {
        return Ok(());
    }
    Err(io::Error::other(format!("{} is not a local pipe", socket.display())))
}

/// Gives access to the pipe's owner alone.
pub fn restrict(options: ListenerOptions<'_>) -> io::Result<ListenerOptions<'_>> {
    Ok(options.security_descriptor(SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"))?))
}

/// Opens one of our files, not following a link that a cloned repository may have put in its place.
pub fn open_own_file(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    options.custom_flags(FILE_FLAG_OPEN_REPARSE_POINT).open(path)
}

/// Makes `command` outlive this process and its console, holding none of its pipes open.
pub fn detach(command: &mut Command) {
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: the handle is this process's own, and an invalid one only makes the call fail.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    command.current_dir(env::temp_dir()).creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP);
}

/// Runs `command` to its end on this console, where Ctrl-C reaches it too.
pub fn become_program(command: &mut Command) -> io::Result<ExitStatus> {
    command.status()
}

/// Starts listening for the system's requests to stop. The future ends at the first.
pub fn termination() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    let mut close = tokio::signal::windows::ctrl_close()?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = close.recv() => {}
        }
    })
}

/// Tells a file from another that later takes its path. A pipe is no file, and has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileIdentity(u64);

impl FileIdentity {
    pub fn of(path: &Path) -> Option<FileIdentity> {
        if check_private(path).is_ok() {
            return None;
        }
        fs::metadata(path).ok().map(|metadata| FileIdentity(metadata.creation_time()))
    }
}

/// The canonical working folder: junctions resolved, and case as on the disk.
pub fn working_folder() -> io::Result<PathBuf> {
    dunce::canonicalize(env::current_dir()?)
}

/// Whether stdin is a pipe or a file, as opposed to a console.
pub fn stdin_has_input() -> bool {
    !io::IsTerminal::is_terminal(&io::stdin())
}

/// What a shell would put in `$LASTEXITCODE`.
pub fn shell_exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(1)
}
