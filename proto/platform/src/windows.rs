//! Windows.

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Command, ExitStatus};
use std::{env, io, ptr};

use interprocess::local_socket::ListenerOptions;
use interprocess::local_socket::traits::StreamCommon;
use interprocess::os::windows::local_socket::ListenerOptionsExt;
use interprocess::os::windows::security_descriptor::SecurityDescriptor;
use windows_sys::Win32::Foundation::{
    HANDLE, HANDLE_FLAG_INHERIT, INVALID_HANDLE_VALUE, SetHandleInformation, WAIT_OBJECT_0,
};
use windows_sys::Win32::Security::{EqualSid, GetTokenInformation, TOKEN_QUERY, TOKEN_USER, TokenUser};
use windows_sys::Win32::Storage::FileSystem::{FILE_TYPE_DISK, FILE_TYPE_PIPE, GetFileType};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32FirstW, Process32NextW, TH32CS_SNAPPROCESS,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, GetCurrentThread, OpenProcess, OpenProcessToken,
    PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_SYNCHRONIZE, SetThreadPriority, THREAD_PRIORITY_IDLE,
    WaitForSingleObject,
};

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

/// Anyone may create a pipe of any name, so its server must be shown to run as this user.
pub fn check_peer(stream: &crate::Stream) -> io::Result<()> {
    let server = stream.peer_creds()?.pid().ok_or(io::ErrorKind::PermissionDenied)?;
    let (mut theirs, mut ours) = ([0; 32], [0; 32]);
    let (theirs, ours) = (user_of(server, &mut theirs)?, user_of(process::id(), &mut ours)?);
    // SAFETY: each points into its buffer, which still lives.
    if unsafe { EqualSid(theirs.User.Sid, ours.User.Sid) } != 0 {
        return Ok(());
    }
    Err(io::Error::new(io::ErrorKind::PermissionDenied, "the pipe is another user's"))
}

/// The answer points into `buffer`.
fn user_of(process: u32, buffer: &mut [usize; 32]) -> io::Result<TOKEN_USER> {
    let (mut token, mut length, size) = (ptr::null_mut(), 0, size_of_val(buffer) as u32);
    let buffer = buffer.as_mut_ptr();
    // SAFETY: both handles are new, and the buffer is aligned and of the size that we say.
    unsafe {
        let process = owned(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, process))?;
        OpenProcessToken(process.as_raw_handle(), TOKEN_QUERY, &mut token);
        let token = owned(token)?;
        match GetTokenInformation(token.as_raw_handle(), TokenUser, buffer.cast(), size, &mut length) {
            0 => Err(io::Error::last_os_error()),
            _ => Ok(*buffer.cast()),
        }
    }
}

/// # Safety
///
/// `handle` is what the last call returned, and nothing else closes it.
unsafe fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the caller gives it up.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

/// Gives access to the pipe's owner alone.
pub fn restrict(options: ListenerOptions<'_>) -> io::Result<ListenerOptions<'_>> {
    Ok(options.security_descriptor(SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"))?))
}

/// Makes `command` outlive this process and its console, holding none of its pipes open.
pub fn detach(command: &mut Command) {
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: the handle is this process's own, and an invalid one only makes the call fail.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    // A hidden console, and not none: else each `git` that the daemon runs would open a window.
    command.current_dir(env::temp_dir()).creation_flags(CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP);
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

/// Ends once the process that started this one has; never, if that process cannot be watched.
pub fn parent_died() -> impl Future<Output = ()> {
    let parent = open_parent();
    // SAFETY: the handle is open.
    let has_ended = |it: &OwnedHandle| unsafe { WaitForSingleObject(it.as_raw_handle(), 0) } == WAIT_OBJECT_0;
    async move {
        while !parent.as_ref().is_some_and(has_ended) {
            tokio::time::sleep(crate::LOOK_FOR_PARENT_EVERY).await;
        }
    }
}

fn open_parent() -> Option<OwnedHandle> {
    let mut entry = PROCESSENTRY32W { dwSize: size_of::<PROCESSENTRY32W>() as u32, ..Default::default() };
    // SAFETY: both handles are new, and `entry` is ours to fill.
    unsafe {
        let processes = owned(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0)).ok()?;
        let mut is_filled = Process32FirstW(processes.as_raw_handle(), &mut entry) != 0;
        while is_filled && entry.th32ProcessID != process::id() {
            is_filled = Process32NextW(processes.as_raw_handle(), &mut entry) != 0;
        }
        let parent = is_filled.then_some(entry.th32ParentProcessID)?;
        owned(OpenProcess(PROCESS_SYNCHRONIZE, 0, parent)).ok()
    }
}

/// Lets this thread run only when no other wants to. Where the system refuses, it runs as before.
pub fn yield_to_everyone() {
    // SAFETY: the current thread's handle is always valid.
    unsafe { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_IDLE) };
}

/// A write to a closed pipe is an error already.
pub fn ignore_broken_pipes() {}

/// The canonical working folder: junctions resolved, and case as on the disk.
pub fn working_folder() -> io::Result<PathBuf> {
    dunce::canonicalize(env::current_dir()?)
}

/// Whether stdin is a pipe or a file, as opposed to a console or nothing.
pub fn stdin_has_input() -> bool {
    // SAFETY: an invalid handle only makes the call fail.
    matches!(unsafe { GetFileType(io::stdin().as_raw_handle()) }, FILE_TYPE_DISK | FILE_TYPE_PIPE)
}

/// What a shell would put in `$LASTEXITCODE`.
pub fn shell_exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(1)
}
