//! An editor's side of the conversation with `arac lsp`.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::Repo;

pub struct Speaker {
    pub process: Child,
    messages: Receiver<Value>,
    /// Notifications that came while a reply was awaited.
    backlog: Vec<Value>,
    folder: String,
}

impl Speaker {
    /// Runs `arac` with these arguments, from outside the repository, as many editors do.
    pub fn spawn(repo: &Repo, line: &str, folder: &Path) -> Speaker {
        let mut command = repo.command(line);
        command.current_dir(repo.beside("home")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let mut stdout = BufReader::new(process.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || -> Option<()> {
            loop {
                let header = stdout.by_ref().lines().next()?.unwrap();
                let mut body = vec![0; 2 + header.strip_prefix("Content-Length: ")?.parse::<usize>().ok()?];
                stdout.read_exact(&mut body).ok()?;
                sender.send(serde_json::from_slice(&body).unwrap()).ok()?;
            }
        });
        let folder = format!("file://{}", folder.display()).replace(' ', "%20").replace('é', "%C3%A9");
        Speaker { process, messages, backlog: Vec::new(), folder }
    }

    pub fn start(repo: &Repo, line: &str) -> Speaker {
        let mut speaker = Speaker::spawn(repo, line, repo.root());
        speaker.initialize(json!({}));
        speaker
    }

    /// Gives the server's capabilities.
    pub fn initialize(&mut self, capabilities: Value) -> Value {
        let mut reply =
            self.ask("initialize", json!({ "rootUri": self.folder, "capabilities": capabilities }));
        self.notify("initialized", json!({}));
        reply["capabilities"].take()
    }

    pub fn uri(&self, path: &str) -> String {
        format!("{}/{path}", self.folder)
    }

    pub fn send(&mut self, body: &str) {
        write!(self.process.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// The whole reply.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string());
        self.until(|message| message["id"] == 1)
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let reply = self.request(method, params);
        reply.get("result").unwrap_or_else(|| panic!("{reply}")).clone()
    }

    #[track_caller]
    pub fn ask_at(&mut self, method: &str, path: &str, line: u32, character: u32) -> Value {
        let (document, position) =
            (json!({ "uri": self.uri(path) }), json!({ "line": line, "character": character }));
        let context = json!({ "includeDeclaration": false });
        let params = json!({ "textDocument": document, "position": position, "context": context });
        self.ask(&format!("textDocument/{method}"), params)
    }

    /// The first message, not yet taken, that passes a test.
    pub fn until(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.backlog.iter().position(&is_wanted) {
                return self.backlog.remove(index);
            }
            let message = self.messages.recv_timeout(Duration::from_secs(120));
            self.backlog.push(message.unwrap_or_else(|error| panic!("{error}, after {:?}", self.backlog)));
        }
    }

    /// Each location as `path:line:character`.
    pub fn places(&self, locations: &Value) -> Vec<String> {
        let place = |location: &Value| {
            let (uri, start) = (location["uri"].as_str().unwrap(), &location["range"]["start"]);
            format!(
                "{}:{}:{}",
                uri.strip_prefix(&self.uri("")).unwrap_or(uri),
                start["line"],
                start["character"]
            )
        };
        locations.as_array().unwrap().iter().map(place).collect()
    }
}

impl Drop for Speaker {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
