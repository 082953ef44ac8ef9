//! A local server that speaks each provider's wire format, and misbehaves on cue.

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;

use serde_json::{Value, json};

use super::KEY;

/// What to do with one call. With no cue left, it is answered well.
#[derive(Clone)]
pub enum Cue {
    Answer,
    /// A well-formed reply with this text.
    Say(&'static str),
    /// Cut off in the middle of its last line.
    Truncate,
    /// A status, and header lines.
    Refuse(u16, &'static str),
    /// A status, and the whole body.
    Raw(u16, &'static str),
    /// Answered only after [`Model::release`].
    Hang,
}

#[derive(Clone)]
pub struct Call {
    pub path: String,
    pub headers: HashMap<String, String>,
    pub body: Value,
}

#[derive(Default)]
struct State {
    cues: VecDeque<Cue>,
    calls: Vec<Call>,
    is_released: bool,
}

pub struct Model {
    pub url: String,
    shared: Arc<(Mutex<State>, Condvar)>,
}

impl Call {
    pub fn prompt(&self) -> &str {
        self.body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap()
    }

    pub fn ids(&self) -> Vec<&str> {
        self.prompt().lines().filter_map(|line| line.strip_prefix("ID: ")).collect()
    }

    fn reply(&self, text: &str, is_cut: bool) -> String {
        let message = json!({"role": "assistant", "content": text});
        let reason = if is_cut { "length" } else { "stop" };
        let body = if self.path.ends_with("/messages") {
            let (first, second) = text.split_at(text.floor_char_boundary(text.len() / 2));
            let content = json!([
                {"type": "thinking", "thinking": "…"}, {"type": "text", "text": first}, {"type": "text", "text": second},
            ]);
            json!({"type": "message", "content": content, "stop_reason": if is_cut { "max_tokens" } else { "end_turn" }})
        } else if self.path.ends_with("/api/chat") {
            json!({"message": message, "done": true, "done_reason": reason})
        } else {
            let message =
                if text.is_empty() { json!({"role": "assistant", "content": null}) } else { message };
            json!({"choices": [{"index": 0, "message": message, "finish_reason": reason}]})
        };
        // As DeepSeek does under load.
        format!("\n\n{body}")
    }

    /// Quotes the key, as some services do.
    fn refusal(&self) -> String {
        let message = format!("no luck for {KEY}");
        match &*self.path {
            "/api/chat" => json!({"error": message}),
            "/v1beta/openai/chat/completions" => json!([{"error": {"message": message}}]),
            _ => json!({"error": {"type": "some_error", "message": message}}),
        }
        .to_string()
    }
}

impl Model {
    pub fn start() -> Model {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let model =
            Model { url: format!("http://{}", listener.local_addr().unwrap()), shared: Arc::default() };
        let shared = model.shared.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                thread::spawn(move || serve(stream, &shared));
            }
        });
        model
    }

    /// Replaces the cues, and forgets the calls so far.
    pub fn cue(&self, cues: impl IntoIterator<Item = Cue>) {
        let mut state = self.shared.0.lock().unwrap();
        (state.cues, state.calls) = (cues.into_iter().collect(), Vec::new());
    }

    pub fn calls(&self) -> Vec<Call> {
        self.shared.0.lock().unwrap().calls.clone()
    }

    /// Every ID that was asked for, sorted, with repeats.
    pub fn asked(&self) -> Vec<String> {
        let mut ids: Vec<String> = self.calls().iter().flat_map(Call::ids).map(str::to_owned).collect();
        ids.sort();
        ids
    }

    pub fn release(&self) {
        self.shared.0.lock().unwrap().is_released = true;
        self.shared.1.notify_all();
    }
}

fn serve(mut stream: TcpStream, (state, released): &(Mutex<State>, Condvar)) -> Option<()> {
    let call = receive(&stream)?;
    let mut state = state.lock().unwrap();
    state.calls.push(call.clone());
    let cue = state.cues.pop_front().unwrap_or(Cue::Answer);
    drop(released.wait_while(state, |state| matches!(cue, Cue::Hang) && !state.is_released));
    let lines: String = call.ids().iter().map(|id| format!("{id} :: Model's words on {id}.\n")).collect();
    let (status, headers, body) = match cue {
        Cue::Answer | Cue::Hang => (200, "", call.reply(&lines, false)),
        Cue::Say(text) => (200, "", call.reply(text, false)),
        Cue::Truncate => (200, "", call.reply(&lines[..lines.len() - 6], true)),
        Cue::Refuse(status, headers) => (status, headers, call.refusal()),
        Cue::Raw(status, body) => (status, "", body.to_owned()),
    };
    let length = body.len();
    write!(
        stream,
        "HTTP/1.1 {status} X\r\n{headers}Connection: close\r\nContent-Length: {length}\r\n\r\n{body}"
    )
    .ok()
}

fn receive(stream: &TcpStream) -> Option<Call> {
    let mut reader = BufReader::new(stream);
    let mut head = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let path = head.next()?.strip_prefix("POST ")?.split(' ').next()?.to_owned();
    let pair =
        |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
    let headers: HashMap<_, _> = head.filter_map(pair).collect();
    let mut body = vec![0; headers.get("content-length")?.parse().ok()?];
    reader.read_exact(&mut body).ok()?;
    Some(Call { path, headers, body: serde_json::from_slice(&body).ok()? })
}
