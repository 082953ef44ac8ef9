//! A host's side of the conversation with a running bridge.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::Repo;

const PATIENCE: Duration = Duration::from_secs(120);

pub struct Host {
    pub process: Child,
    stdin: Option<ChildStdin>,
    lines: Receiver<String>,
}

pub fn request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id.into(), "method": method, "params": params })
}

pub fn tool_call(id: impl Into<Value>, name: &str, arguments: Value) -> Value {
    request(id, "tools/call", json!({ "name": name, "arguments": arguments }))
}

pub fn cancellation(id: impl Into<Value>) -> Value {
    json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id.into() } })
}

/// The text of a tool's reply, which is one text block and nothing else.
#[track_caller]
pub fn text_of(reply: &Value, is_error: bool) -> String {
    let text = reply["result"]["content"][0]["text"].as_str().unwrap_or_default();
    let expected = json!({ "content": [{ "type": "text", "text": text }], "isError": is_error });
    assert_eq!(reply["result"], expected, "in {reply}");
    text.to_owned()
}

impl Host {
    /// Runs `arac` with these arguments, and shakes hands.
    pub fn start(repo: &Repo, line: &str) -> Host {
        let mut host = Host::of(&mut repo.command(line));
        host.ask("initialize", json!({ "protocolVersion": "2025-11-25", "capabilities": {} }));
        host.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        host
    }

    pub fn of(command: &mut Command) -> Host {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let stdout = BufReader::new(process.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || stdout.lines().try_for_each(|line| sender.send(line.unwrap())));
        Host { stdin: process.stdin.take(), process, lines }
    }

    pub fn send_bytes(&mut self, bytes: impl AsRef<[u8]>) -> &mut Host {
        self.stdin.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
        self
    }

    pub fn send(&mut self, message: Value) -> &mut Host {
        self.send_bytes(format!("{message}\n"))
    }

    /// The next message, or `None` once the bridge has closed its output.
    #[track_caller]
    pub fn next(&mut self) -> Option<Value> {
        match self.lines.recv_timeout(PATIENCE) {
            Ok(line) => Some(serde_json::from_str(&line).expect("only JSON on stdout")),
            Err(RecvTimeoutError::Disconnected) => None,
            Err(RecvTimeoutError::Timeout) => panic!("the bridge is silent"),
        }
    }

    #[track_caller]
    pub fn reply(&mut self) -> Value {
        self.next().expect("a reply")
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let reply = self.send(request(0, method, params)).reply();
        assert_eq!((&reply["jsonrpc"], &reply["id"]), (&json!("2.0"), &json!(0)));
        reply
    }

    #[track_caller]
    pub fn tool_names(&mut self) -> Vec<String> {
        let reply = self.ask("tools/list", json!({}));
        let tools = reply["result"]["tools"].as_array().unwrap_or_else(|| panic!("{reply}"));
        tools.iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    pub fn answer(&mut self, tool: &str, arguments: Value) -> String {
        text_of(&self.send(tool_call(0, tool, arguments)).reply(), false)
    }

    #[track_caller]
    pub fn fails(&mut self, tool: &str, arguments: Value, why: &str) {
        let text = text_of(&self.send(tool_call(0, tool, arguments)).reply(), true);
        assert!(text.contains(why), "expected {why:?} in {text:?}");
    }

    /// Closes stdin. Returns what the bridge still said before it exited, which must be with 0.
    #[track_caller]
    pub fn hang_up(mut self) -> Vec<Value> {
        self.stdin = None;
        let rest = std::iter::from_fn(|| self.next()).collect();
        assert!(self.process.wait().unwrap().success());
        rest
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
