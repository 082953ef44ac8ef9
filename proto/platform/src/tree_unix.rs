//! A program and all that it starts, on Linux, macOS and the BSDs.

use std::hash::{BuildHasher, RandomState};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

const LOOK_EVERY: Duration = Duration::from_millis(10);
/// A process stuck in the kernel outlasts any signal.
const GIVE_UP_AFTER: Duration = Duration::from_secs(5);

/// A session of its own, with no terminal to prompt on. Dropping it kills its process group.
pub struct ProcessTree {
    leader: Child,
    /// A variable that every descendant inherits, by which Linux shows those that left the group.
    mark: String,
}

impl ProcessTree {
    /// The calling thread must outlive the tree: on Linux, its end kills the leader.
    pub fn spawn(mut command: Command) -> io::Result<ProcessTree> {
        let mark = format!("ARACNE_JOB_{:016X}", RandomState::new().hash_one(std::process::id()));
        // SAFETY: between fork and exec this allocates nothing and makes only async-signal-safe calls.
        unsafe {
            command.env(&mark, "1").pre_exec(|| {
                #[cfg(target_os = "linux")]
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                if libc::setsid() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
            });
        }
        Ok(ProcessTree { leader: command.spawn()?, mark })
    }

    /// The leader's, once it has ended.
    pub fn exit_status(&mut self) -> io::Result<Option<ExitStatus>> {
        self.leader.try_wait()
    }

    /// Ends the group. If the leader still runs it has `grace` to tidy up, and descendants that left
    /// the group end too. Those of a leader that ended by itself, such as a build server, are meant to stay.
    pub fn end(mut self, grace: Duration) {
        if !matches!(self.exit_status(), Ok(None)) {
            return;
        }
        self.signal_group(libc::SIGTERM);
        wait_until(grace, || !matches!(self.exit_status(), Ok(None)));
        self.signal_group(libc::SIGKILL);
        wait_until(GIVE_UP_AFTER, || {
            let marked = self.marked();
            marked.iter().for_each(|&process| signal(process, libc::SIGKILL));
            marked.is_empty()
        });
    }

    fn signal_group(&self, which: i32) {
        signal(-self.leader.id().cast_signed(), which);
    }

    fn marked(&self) -> Vec<i32> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let processes = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let has_mark = |process: &i32| {
            let variables = fs::read(format!("/proc/{process}/environ")).unwrap_or_default();
            variables.split(|&byte| byte == 0).any(|entry| entry.starts_with(self.mark.as_bytes()))
        };
        processes.filter(has_mark).collect()
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.signal_group(libc::SIGKILL);
        let _ = self.leader.wait();
    }
}

fn signal(process: i32, which: i32) {
    // SAFETY: `kill` takes two numbers and touches no memory.
    unsafe { libc::kill(process, which) };
}

fn wait_until(patience: Duration, mut happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !happened() && start.elapsed() < patience {
        thread::sleep(LOOK_EVERY);
    }
}
