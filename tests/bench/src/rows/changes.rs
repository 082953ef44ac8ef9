//! What an editor pays to stay current: a poll with nothing new, and a save's way to a watcher.

use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use aracne_proto::v1::ChangesRequest;

use super::warm_read::MANNERS;
use crate::project::Project;
use crate::service::Service;
use crate::table::Figure;
use crate::timing::{Samples, time};

const LINES: usize = 500;
/// Long enough for the last save to be over.
const BETWEEN_SAVES: Duration = Duration::from_millis(50);
const PATIENCE: Duration = Duration::from_secs(10);

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    let mut service = project.service()?;
    let mut editor = service.client.editor();
    let since = service.runtime.block_on(editor.changes(ChangesRequest { since: 0 }))?.into_inner().revision;
    let mut figures = Vec::new();
    for (manner, pause, rounds) in MANNERS {
        let samples = Samples::by_turns(rounds, |_| {
            thread::sleep(pause);
            let poll = time(|| Ok(service.runtime.block_on(editor.changes(ChangesRequest { since }))?))?;
            thread::sleep(pause);
            Ok((poll, time(|| service.ping())?))
        })?;
        figures.push(Figure::ratio(
            &format!("A poll with nothing new, {manner} ÷ an empty call"),
            &samples,
            1.2,
        ));
    }
    let saves = saves(project, &service)?;
    for (name, percent) in [("", 50), (", p99", 99)] {
        let measure = format!("Save a 500-line file, until a watcher hears of it{name}");
        figures.push(Figure::duration(&measure, saves.percentile(percent), Duration::from_millis(20)));
    }
    Ok(figures)
}

fn saves(project: &Project, Service { client, runtime, .. }: &Service) -> Result<Samples> {
    let file = project.files.iter().min_by_key(|file| file.lines().abs_diff(LINES)).context("no file")?;
    let mut stream = runtime.block_on(client.editor().watch(ChangesRequest { since: 0 }))?.into_inner();
    let mut next = |within| runtime.block_on(async { tokio::time::timeout(within, stream.message()).await });
    let location = project.root.join(&file.path);
    let samples = Samples::by_turns(200, |round| {
        // An update that is left over must not pass for this save's.
        while next(BETWEEN_SAVES).is_ok_and(|update| update.is_ok_and(|it| it.is_some())) {}
        let edited = [&file.bytes[..], "\n".repeat(round + 1).as_bytes()].concat();
        let taken = time(|| {
            fs::write(&location, &edited)?;
            let update = next(PATIENCE)??.context("the stream ended")?;
            ensure!(update.changed == [&*file.path], "the watcher heard of {:?}", update.changed);
            Ok(())
        })?;
        Ok((taken, Duration::ZERO))
    });
    fs::write(&location, &file.bytes)?;
    samples.map(|[saves, _]| saves)
}
