//! A local HTTP server that answers with a function, and remembers what it was asked.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;

#[derive(Clone)]
pub struct Asked {
    pub path: String,
    pub authorization: Option<String>,
    /// Its header lines, with the names in lower case.
    pub head: Vec<String>,
    /// Null for a `GET`.
    pub body: Value,
}

pub struct Server {
    pub url: String,
    asked: Arc<Mutex<Vec<Asked>>>,
}

impl Server {
    /// `answer` gives a status and a body.
    pub fn start(mut answer: impl FnMut(&Asked) -> (u16, Vec<u8>) + Send + 'static) -> Server {
        Server::with_headers(move |asked| {
            let (status, body) = answer(asked);
            (status, String::new(), body)
        })
    }

    /// `answer` also gives header lines, each with its CRLF.
    pub fn with_headers(mut answer: impl FnMut(&Asked) -> (u16, String, Vec<u8>) + Send + 'static) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Server { url: format!("http://{}", listener.local_addr().unwrap()), asked: Arc::default() };
        let log = server.asked.clone();
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let Some(asked) = parse(&stream) else { continue };
                let (status, headers, body) = answer(&asked);
                log.lock().unwrap().push(asked);
                let head = format!(
                    "HTTP/1.1 {status} -\r\n{headers}Connection: close\r\nContent-Length: {}\r\n\r\n",
                    body.len()
                );
                let _ = stream.write_all(head.as_bytes()).and_then(|()| stream.write_all(&body));
            }
        });
        server
    }

    /// What it was asked since the last call of this.
    pub fn take(&self) -> Vec<Asked> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }
}

fn parse(stream: &TcpStream) -> Option<Asked> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name));
    let length = header("content-length: ").map_or(0, |length| length.parse().unwrap());
    Some(Asked {
        path: head.first()?.split(' ').nth(1)?.to_owned(),
        authorization: header("authorization: ").map(str::to_owned),
        body: serde_json::from_reader(reader.take(length)).unwrap_or_default(),
        head,
    })
}
