//! What describing costs a `read`: during a sweep, and with lazy fill on and nothing to fill.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Result, ensure};
use aracne_model::config::CONFIG_PATH;
use serde_json::{Value, json};

use crate::project::Project;
use crate::service::Service;
use crate::table::Figure;
use crate::timing::{Samples, time};

/// Quicker than a hosted model, so that batches are stored more often than in real use.
const MODEL_MS: u64 = 250;
const TURNS: usize = 8;
const READS_A_TURN: usize = 300;
const PAUSE: Duration = Duration::from_millis(2);

/// An OpenAI-shaped server that describes whatever it is asked about.
#[derive(Default)]
struct Model {
    delay_ms: AtomicU64,
    answers: AtomicU64,
}

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    let (listener, model) = (TcpListener::bind("127.0.0.1:0")?, Arc::new(Model::default()));
    let base_url = format!("http://{}", listener.local_addr()?);
    let served = model.clone();
    thread::spawn(move || {
        for (stream, model) in listener.incoming().flatten().map(|stream| (stream, served.clone())) {
            thread::spawn(move || model.answer(stream));
        }
    });
    let path = project.root.join(CONFIG_PATH);
    let original = fs::read(&path).ok();
    let configure = |lazy: bool| {
        let config = json!({"descriptions": {"provider": "openai", "base_url": base_url, "lazy": lazy}});
        fs::write(&path, config.to_string())?;
        project.service()
    };
    configure(false)?;
    project.run(&["trust", "-y"])?;
    let figures = vec![during_a_sweep(project, &model)?, with_nothing_to_fill(project, &model, configure)?];
    project.run(&["descriptions", "clear"])?;
    original.map_or_else(|| fs::remove_file(&path), |bytes| fs::write(&path, bytes))?;
    Ok(figures)
}

fn during_a_sweep(project: &Project, model: &Model) -> Result<Figure> {
    model.delay_ms.store(MODEL_MS, Relaxed);
    let mut service = project.service()?;
    reads(project, &mut service)?;
    let mut pairs = Vec::new();
    for _ in 0..TURNS {
        let (idle, answers) = (reads(project, &mut service)?, model.answers.load(Relaxed));
        let mut sweep = project.arac(&["descriptions", "generate", "--include-not-visible"]);
        let mut sweep = sweep.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        while model.answers.load(Relaxed) == answers && sweep.try_wait()?.is_none() {
            thread::sleep(PAUSE);
        }
        let busy = reads(project, &mut service)?;
        ensure!(sweep.try_wait()?.is_none(), "the sweep ended before the reads did");
        sweep.kill()?;
        sweep.wait()?;
        // The calls that were under way are still stored.
        thread::sleep(2 * Duration::from_millis(MODEL_MS));
        project.run(&["descriptions", "clear"])?;
        pairs.extend(busy.into_iter().zip(idle));
    }
    let [busy, idle] = Samples::by_turns(pairs.len(), |round| Ok(pairs[round]))?.map(|it| it.percentile(99));
    let ratio = busy.div_duration_f64(idle);
    Ok(Figure {
        measure: "p99 of `read` during a sweep ÷ when idle".to_owned(),
        target: "at most 2".to_owned(),
        value: format!("{ratio:.2} ({busy:.0?} ÷ {idle:.0?})"),
        is_met: ratio <= 2.0,
    })
}

fn with_nothing_to_fill(
    project: &Project,
    model: &Model,
    configure: impl Fn(bool) -> Result<Service>,
) -> Result<Figure> {
    model.delay_ms.store(0, Relaxed);
    project.run(&["descriptions", "generate", "--batch-size", "100"])?;
    let (answers, mut pairs) = (model.answers.load(Relaxed), Vec::new());
    for _ in 0..TURNS {
        let on = reads(project, &mut configure(true)?)?;
        pairs.extend(on.into_iter().zip(reads(project, &mut configure(false)?)?));
    }
    ensure!(model.answers.load(Relaxed) == answers, "a description was missing");
    let samples = Samples::by_turns(pairs.len(), |round| Ok(pairs[round]))?;
    Ok(Figure::ratio("`read` with lazy fill on and nothing missing ÷ with it off", &samples, 1.05))
}

fn reads(project: &Project, service: &mut Service) -> Result<Vec<Duration>> {
    let functions = project.sample(200);
    let timings = functions.iter().cycle().take(READS_A_TURN).map(|function| {
        thread::sleep(PAUSE);
        time(|| service.read(&function.id))
    });
    timings.collect()
}

impl Model {
    fn answer(&self, mut stream: TcpStream) -> Option<()> {
        let mut reader = BufReader::new(&stream);
        let head = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let length = head.filter_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).max()?;
        let request: Value = serde_json::from_reader(reader.take(length)).ok()?;
        let ids =
            request["messages"][1]["content"].as_str()?.lines().filter_map(|it| it.strip_prefix("ID: "));
        let text: String = ids
            .map(|id| format!("{id} :: Does one thing, and says so in a line of the usual length.\n"))
            .collect();
        let body = json!({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]});
        thread::sleep(Duration::from_millis(self.delay_ms.load(Relaxed)));
        self.answers.fetch_add(1, Relaxed);
        stream.write_all(format!("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{body}").as_bytes()).ok()
    }
}
