//! Messages on stdin and stdout, each after a `Content-Length` header.

use std::io::{self, BufRead, ErrorKind, Read};
use std::thread;

use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::error::Result;
use crate::output;

const LARGEST_MESSAGE: usize = 64 << 20;
const LONGEST_HEADER: u64 = 1024;

/// Each message's body. After an error, the next one's start is unknown. They are read on a thread
/// of their own, so that an editor which writes before it reads cannot deadlock with us.
pub fn incoming() -> mpsc::UnboundedReceiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::unbounded_channel();
    thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        while let Some(body) = next(&mut stdin).transpose()
            && sender.send(body).is_ok()
        {}
    });
    receiver
}

fn next(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let invalid = |why: String| io::Error::new(ErrorKind::InvalidData, why);
    let mut length = None;
    loop {
        let mut header = String::new();
        if input.take(LONGEST_HEADER).read_line(&mut header)? == 0 {
            return Ok(None);
        }
        match (header.trim().split_once(':'), length) {
            (Some((name, value)), _) if name.eq_ignore_ascii_case("content-length") => {
                let fitting = value.trim().parse().ok().filter(|&length| length <= LARGEST_MESSAGE);
                let most = LARGEST_MESSAGE >> 20;
                length =
                    Some(fitting.ok_or_else(|| invalid(format!("Content-Length must be 0 to {most} MiB")))?);
            }
            (Some((name, _)), _) if name.chars().all(|it| it.is_ascii_alphabetic() || it == '-') => {}
            (None, Some(length)) if header.trim().is_empty() => {
                let mut body = vec![0; length];
                return input.read_exact(&mut body).map(|()| Some(body));
            }
            (None, None) if header.trim().is_empty() => {}
            _ => return Err(invalid("a message must start with a Content-Length header".to_owned())),
        }
    }
}

pub fn send(message: &Value) -> Result<()> {
    let body = message.to_string();
    output::print(format!("Content-Length: {}\r\n\r\n{body}", body.len()))
}

pub fn notify(method: &str, params: Value) -> Result<()> {
    send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }))
}

/// Shows the user a warning.
pub fn warn(text: impl std::fmt::Display) -> Result<()> {
    notify("window/showMessage", json!({ "type": 2, "message": format!("arac: {text}") }))
}
