//! A program and all that it starts, on Windows.

use std::io;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

/// Has no console to prompt on. Dropping it while the leader runs kills the leader and its descendants.
pub struct ProcessTree(Child);

impl ProcessTree {
    pub fn spawn(mut command: Command) -> io::Result<ProcessTree> {
        command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW).spawn().map(ProcessTree)
    }

    /// The leader's, once it has ended.
    pub fn exit_status(&mut self) -> io::Result<Option<ExitStatus>> {
        self.0.try_wait()
    }

    /// A program with no window cannot be asked to tidy up.
    pub fn end(self, _grace: Duration) {}
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        if matches!(self.exit_status(), Ok(None)) {
            let mut kill = Command::new("taskkill");
            kill.args(["/T", "/F", "/PID", &self.0.id().to_string()]).creation_flags(CREATE_NO_WINDOW);
            let _ = kill.stdout(Stdio::null()).stderr(Stdio::null()).status();
            let _ = self.0.kill();
            let _ = self.0.wait();
        }
    }
}
