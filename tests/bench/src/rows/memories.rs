//! Project memory at 10,000 and at 100,000 memories. The memories are made up, so any project will do.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::thread;

use anyhow::{Context, Result, ensure};
use aracne_proto::v1::memory_request::Command;
use aracne_proto::v1::{Caller, Form, MemoryQuery, MemoryRequest};
use serde_json::{Value, json};

use crate::project::Project;
use crate::service::Service;
use crate::table::Figure;
use crate::timing::{Samples, time};

const SIZES: [usize; 2] = [100_000, 10_000];
const VOCABULARY: f64 = 30_000.0;
const DIMENSIONS: usize = 384;
const SEARCHES: usize = 200;
const READS: usize = 6000;
const FUNCTIONS: usize = 2000;
/// One memory in this many is anchored, to an even-numbered function. The odd ones are read.
const ANCHORED: usize = 100;

pub fn measure(_: &Project) -> Result<Vec<Figure>> {
    let (mut random, url) = (fastrand::Rng::with_seed(1), embedding_service()?);
    let [large, small] = SIZES.map(|size| filled(size, &url, &mut random));
    let (large, small, none) = (large?, small?, code()?);
    let [mut with_large, mut with_small, mut with_none] =
        [large.service()?, small.service()?, none.service()?];

    let queries: Vec<String> = (0..SEARCHES).map(|round| words(2 + round % 3, &mut random)).collect();
    let mut figures = Vec::new();
    for (name, words_only, at_most) in [("by words", true, 3.0), ("fused", false, 10.0)] {
        let search =
            |service: &mut Service, round: usize| time(|| search(service, &queries[round], words_only));
        // The first loads the vectors.
        search(&mut with_large, 0).and(search(&mut with_small, 0))?;
        let samples = Samples::by_turns(SEARCHES, |round| {
            Ok((search(&mut with_large, round)?, search(&mut with_small, round)?))
        })?;
        figures.push(Figure::ratio(
            &format!("`memory search` over gRPC, {name}: 100,000 memories ÷ 10,000"),
            &samples,
            at_most,
        ));
    }

    ensure!(String::from_utf8(with_large.read("f0")?)?.contains("# NOTES:"), "no note was shown");
    let samples = Samples::by_turns(READS, |round| {
        let id = format!("f{}", (2 * round + 1) % FUNCTIONS);
        Ok((time(|| with_large.read(&id))?, time(|| with_none.read(&id))?))
    })?;
    figures.push(Figure::ratio("`read` with no notes: 100,000 memories ÷ no store", &samples, 1.1));
    Ok(figures)
}

fn code() -> Result<Project> {
    let project = Project::empty()?;
    for file in 0..FUNCTIONS / 20 {
        let functions = (file * 20..file * 20 + 20)
            .map(|it| format!("def f{it}(a):\n    return f{}(a + {it})\n\n", file * 20));
        project.write(&format!("m{file}.py"), functions.collect::<String>().as_bytes())?;
    }
    Ok(project)
}

fn filled(size: usize, url: &str, random: &mut fastrand::Rng) -> Result<Project> {
    let (project, mut lines) = (code()?, String::new());
    for number in 0..size {
        let function = 2 * (number / ANCHORED) % FUNCTIONS;
        let resources =
            Vec::from_iter((number % ANCHORED == 0).then(|| format!("m{}.f{function}", function / 20)));
        let [title, what, why] = [5, 25, 10].map(|count| words(count, random));
        lines += &format!(
            "{}\n",
            json!({ "type": "memory", "title": title, "what": what, "why": why, "resources": resources })
        );
    }
    fs::write(project.root.with_file_name("in.jsonl"), lines)?;
    project.run(&["memory", "import", "../in.jsonl"])?;
    let config: Value = serde_json::from_slice(&project.run(&["memory", "config", "--json"])?)?;
    let settings = json!({ "embeddings": { "provider": "ollama", "base_url": url } });
    fs::write(config["settings_file"].as_str().unwrap_or_default(), settings.to_string())?;
    project.run(&["memory", "reindex"])?;
    Ok(project)
}

/// By Zipf's law, in queries too: a few words are in most memories.
fn words(count: usize, random: &mut fastrand::Rng) -> String {
    let word = |_| {
        let digits = (VOCABULARY.powf(random.f64()) as u32).to_string();
        digits
            .bytes()
            .flat_map(|digit| [b"brfgkmnpvz"[usize::from(digit - b'0')] as char, 'o'])
            .collect::<String>()
    };
    (0..count).map(word).collect::<Vec<_>>().join(" ")
}

fn search(service: &mut Service, query: &str, words_only: bool) -> Result<()> {
    let caller = Some(Caller { form: Form::Text.into(), ..Caller::default() });
    let command =
        Some(Command::Search(MemoryQuery { query: query.to_owned(), words_only, ..MemoryQuery::default() }));
    let request = MemoryRequest { caller, command, ..MemoryRequest::default() };
    let reply = service.runtime.block_on(async {
        service.client.memories().run_memory(request).await?.into_inner().message().await
    })?;
    let rendered = reply.and_then(|it| it.rendered).context("the reply has no text")?;
    ensure!(!rendered.stderr.contains("words only"), "{query}: {}", rendered.stderr);
    Ok(())
}

/// Ollama's API with random vectors. It answers far sooner than a model, so it hides no cost of ours.
fn embedding_service() -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}", listener.local_addr()?);
    let mut random = fastrand::Rng::with_seed(2);
    let mut vector =
        move || (0..DIMENSIONS).map(|_| random.i8(-9..=9).to_string()).collect::<Vec<_>>().join(",");
    let vectors: Vec<String> = (0..1000).map(|_| format!("[{}]", vector())).collect();
    thread::spawn(move || {
        let mut vectors = vectors.iter().map(String::as_str).cycle();
        for mut stream in listener.incoming().flatten() {
            let mut reader = BufReader::new(&stream);
            let head = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            let length = head.filter_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).last();
            let asked: Value = serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default();
            let rows: Vec<&str> =
                vectors.by_ref().take(asked["input"].as_array().map_or(0, Vec::len)).collect();
            let reply = format!(
                "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{{\"embeddings\":[{}]}}",
                rows.join(",")
            );
            let _ = stream.write_all(reply.as_bytes());
        }
    });
    Ok(url)
}
