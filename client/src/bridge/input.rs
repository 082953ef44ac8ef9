//! What comes from the host: its lines.

use std::io::{self, BufRead, Read};
use std::thread;

use serde_json::Value;
use tokio::sync::mpsc;

use super::rpc::Fault;

/// As large as a request to the daemon may be.
const LONGEST_LINE: u64 = 64 << 20;

/// Each line of stdin that is not blank, parsed. It is read on a thread of its own, so that a host
/// which writes all its requests before it reads any reply cannot deadlock with us.
pub fn lines() -> mpsc::UnboundedReceiver<Result<Value, Fault>> {
    let (sender, receiver) = mpsc::unbounded_channel();
    thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        while let Ok(Some(line)) = next_line(&mut stdin)
            && sender.send(line).is_ok()
        {}
    });
    receiver
}

fn next_line(input: &mut impl BufRead) -> io::Result<Option<Result<Value, Fault>>> {
    loop {
        let mut line = Vec::new();
        let length = input.take(LONGEST_LINE).read_until(b'\n', &mut line)? as u64;
        if length == 0 {
            return Ok(None);
        }
        if length == LONGEST_LINE && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            let fault = Fault::invalid_request(format!("a line may have {} MiB", LONGEST_LINE >> 20));
            return Ok(Some(Err(fault)));
        }
        let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        if !text.is_empty() {
            return Ok(Some(serde_json::from_slice(text).map_err(Fault::not_json)));
        }
    }
}
