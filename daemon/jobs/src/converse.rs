//! A program that is given all its input at once, and whose whole output is its answer.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, Output};
use std::thread;
use std::time::{Duration, Instant};

use aracne_proto::platform::ProcessTree;

const LOOK_EVERY: Duration = Duration::from_millis(10);
const MAX_OUTPUT_BYTES: u64 = 16 << 20;

/// Through nameless files, which unlike pipes need no thread and cannot be held open by a grandchild.
/// Fails with `TimedOut`, and words that follow the program's name, if it had to be ended.
pub fn converse(
    mut command: Command,
    input: &[u8],
    timeout: Duration,
    is_over: &dyn Fn() -> bool,
) -> io::Result<Output> {
    let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input)?;
    stdin.rewind()?;
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);

    let (mut child, started) = (ProcessTree::spawn(command)?, Instant::now());
    let why = loop {
        let status = child.exit_status()?;
        if stdout.metadata()?.len() + stderr.metadata()?.len() > MAX_OUTPUT_BYTES {
            break format!("printed more than {} MiB", MAX_OUTPUT_BYTES >> 20);
        } else if let Some(status) = status {
            return Ok(Output { status, stdout: contents(stdout)?, stderr: contents(stderr)? });
        } else if started.elapsed() > timeout {
            break format!("did not answer within {} s", timeout.as_secs());
        } else if is_over() {
            break "was interrupted".to_owned();
        }
        thread::sleep(LOOK_EVERY);
    };
    child.end(Duration::ZERO);
    Err(io::Error::new(io::ErrorKind::TimedOut, why))
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}
