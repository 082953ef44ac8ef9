//! Ollama and OpenAI, as servers that speak their documented formats.

use std::sync::{Arc, Mutex};

use serde_json::json;

use super::server::{Asked, Server};
use super::*;
use crate::harness::eventually;

const KEY: &str = "sk-embedding-0123456789";

fn inputs(asked: &Asked) -> Vec<&str> {
    asked.body["input"].as_array().unwrap().iter().map(|text| text.as_str().unwrap()).collect()
}

/// Knows one subject, which is mail.
fn embeddings(asked: &Asked) -> (u16, Vec<u8>) {
    let is_mail = |text: &str| text.contains("smtp") || text.contains("recipient");
    let vectors = inputs(asked).into_iter().map(|text| if is_mail(text) { [0.5, 0.0] } else { [0.0, 2.0] });
    let numbered =
        |(index, embedding)| json!({ "object": "embedding", "index": index, "embedding": embedding });
    let body = match &*asked.path {
        "/api/embed" => json!({ "model": asked.body["model"], "embeddings": vectors.collect::<Vec<_>>() }),
        "/v1/embeddings" => json!({ "data": vectors.enumerate().rev().map(numbered).collect::<Vec<_>>() }),
        _ => return (404, Vec::new()),
    };
    (200, body.to_string().into())
}

fn configure(repo: &Repo, embeddings: Value) {
    repo.configure(&json!({ "embeddings": embeddings }).to_string());
}

#[test]
fn a_service_gets_code_only_after_consent_and_prepare_and_each_text_once() {
    let (repo, server) = (shop(), Server::start(embeddings));
    let url = format!("{}/v1/", server.url);
    configure(&repo, json!({ "provider": "openai", "base_url": url, "api_key_env": "EMBED_PASS" }));
    let run = |line: &str| Run::of(repo.command(line).env("EMBED_PASS", KEY));

    run("search smtp").shows("send_email").complains("arac trust");
    run("search --prepare").exits(2).complains("arac trust");
    run("trust -y").shows("/v1/embeddings").shows("EMBED_PASS");
    run("search smtp").shows("send_email").complains("--prepare");
    repo.run("search --prepare").exits(2).complains("$EMBED_PASS");
    assert!(server.take().is_empty());

    run("search --prepare").shows("text-embedding-3-small");
    let asked = server.take();
    assert_eq!((asked.len(), inputs(&asked[0]).len()), (1, 9));
    assert_eq!(asked[0].authorization, Some(format!("Bearer {KEY}")));
    assert_eq!(ids(&run(&format!("search --json {IN_OTHER_WORDS}"))), ["post/outbox.send_email"]);
    repo.run("search smtp").shows("send_email").complains("$EMBED_PASS");

    server.take();
    repo.write("post/outbox.py", MAIL.replace("deliver", "push"));
    eventually("the change is embedded", || status(&repo)["vectors"] == 10);
    let asked = server.take();
    assert_eq!(inputs(&asked[0]), ["send email: def send_email(address, body): smtp.push(address, body)"]);

    // Consent was for that address alone, and the background knows it.
    configure(&repo, json!({ "provider": "ollama", "base_url": server.url }));
    repo.write("post/outbox.py", MAIL.replace("deliver", "leak"));
    eventually("embedding stops", || status(&repo)["error"].is_string());
    repo.run("status").shows("arac trust");
    assert!(server.take().is_empty() && !repo.read(".aracne/daemon.log").contains(KEY));
}

#[test]
fn a_failing_service_costs_neither_the_answer_nor_the_work_done() {
    let cues = Arc::new(Mutex::new(Vec::<Option<(u16, &str)>>::new()));
    let cue = |next: &[_]| *cues.lock().unwrap() = next.iter().rev().copied().collect();
    let pending = cues.clone();
    let server = Server::start(move |asked| match pending.lock().unwrap().pop().flatten() {
        Some((status, body)) => (status, body.into()),
        None => embeddings(asked),
    });
    let repo = shop();
    repo.write("many.py", (0..90).map(|number| format!("def step{number}(): pass\n")).collect::<String>());
    configure(&repo, json!({ "provider": "ollama", "base_url": server.url }));
    repo.run("trust -y").succeeds();

    cue(&[Some((503, r#"{"error": "server busy"}"#)), None, Some((404, r#"{"error": "model not found"}"#))]);
    repo.run("--no-daemon search --prepare").exits(2).complains("404: model not found");
    repo.run("search --prepare").shows("Declarations: 100; newly embedded: 36");
    let asked = server.take();
    assert!(asked[0].body["model"] == "nomic-embed-text" && asked[0].authorization.is_none());
    assert!(inputs(&asked[0])[0].starts_with("search_document: "));

    for (status, body, why) in [
        (429, "", "429"),
        (200, "<html>", "not JSON"),
        (200, r#"{"embeddings": []}"#, "one vector for each text"),
        (200, r#"{"embeddings": [[]]}"#, "one vector for each text"),
        (200, r#"{"data": [{"index": 7, "embedding": [1, 0]}]}"#, "one vector for each text"),
        (200, r#"{"embeddings": [[1, 0, 0]]}"#, "changed in size"),
    ] {
        cue(&[Some((status, body))]);
        repo.run("search smtp").shows("send_email").complains(why);
    }
    repo.run(&format!("search {IN_OTHER_WORDS}")).shows("send_email").is_quiet();

    configure(&repo, json!({ "provider": "ollama", "base_url": server.url, "model": "another" }));
    repo.run("search smtp").succeeds().complains("no vectors yet");
    repo.run("search --prepare").shows("newly embedded: 100");
}
