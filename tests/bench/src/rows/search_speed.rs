//! `arac search` against `rg`, and what embedding in the background does to a read.

use std::time::Duration;
use std::{fs, thread};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::grep::RG;
use crate::project::{Project, output};
use crate::table::Figure;
use crate::timing::{Samples, time};
use crate::undocumented::{Undocumented, VECTORS};

const MEASURES: [&str; 5] = [
    "`arac search` by words ÷ `rg -n` of the question's longest word",
    "`arac search`, fused ÷ the same",
    "First search by words, which builds their index",
    "Memory of search: word index, vectors, model",
    "p99 of `read` while embedding ÷ idle",
];
const ROUNDS: usize = 60;
const TURNS: usize = 3;
const READS_A_TURN: usize = 500;
const PAUSE: Duration = Duration::from_millis(2);

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    let Some(it) = Undocumented::of(project)? else {
        return Ok(MEASURES.map(|measure| Figure::fact(measure, "not measured".to_owned())).into());
    };
    it.project.stop()?;
    it.project.run(&["scan"])?;
    let first = time(|| Ok(it.search(&["--by", "words", "first"]).output()?))?;
    output(&mut it.search(&["--prepare"]))?;
    let (words, fused) = (against_rg(&it, "words")?, against_rg(&it, "both")?);
    let status = status(&it)?;
    let megabytes = |key| format!("{:.1}", status[key].as_f64().unwrap_or(0.0) / 1e6);
    let memory = ["word_index_bytes", "vector_bytes", "model_bytes"].map(megabytes).join(", ") + " MB";
    Ok(vec![
        Figure::ratio(MEASURES[0], &words, 0.2),
        Figure::ratio(MEASURES[1], &fused, 1.0),
        Figure::fact(MEASURES[2], format!("{first:.0?}")),
        Figure::fact(MEASURES[3], memory),
        reads_while_embedding(&it)?,
    ])
}

/// Whole processes. One word is the least that `rg` could be asked.
fn against_rg(it: &Undocumented, by: &str) -> Result<[Samples; 2]> {
    let questions: Vec<_> = it.questions.iter().filter(|question| !question.words().is_empty()).collect();
    Samples::by_turns(ROUNDS, |round| {
        let question = questions[round % questions.len()];
        let longest = question.words().into_iter().max_by_key(String::len).unwrap_or_default();
        let mut ours = it.search(&["--by", by, "--", &question.text]);
        let mut rg =
            it.project.command("rg", &[RG, &["--glob=!.aracne", "--glob=!.git", "-iF", &longest]].concat());
        let searched = || {
            let output = ours.output()?;
            ensure!(output.status.code() != Some(2), "{output:?}");
            Ok(())
        };
        Ok((time(searched)?, time(|| Ok(rg.output()?))?))
    })
}

fn reads_while_embedding(it: &Undocumented) -> Result<Figure> {
    let functions = it.project.sample(200);
    let (mut busy, mut idle) = (Vec::new(), Vec::new());
    for _ in 0..TURNS {
        it.project.stop()?;
        let _ = fs::remove_file(it.project.root.join(VECTORS));
        let mut service = it.project.service()?;
        let mut read = |round: usize| {
            thread::sleep(PAUSE);
            time(|| service.read(&functions[round % functions.len()].id))
        };
        (0..functions.len()).try_for_each(|round| read(round).map(drop))?;
        idle.extend((0..READS_A_TURN).map(&mut read).collect::<Result<Vec<_>>>()?);

        it.search(&["begin"]).output()?;
        while status(it)?["vectors"] == 0 {
            ensure!(status(it)?["error"].is_null(), "embedding has stopped");
            thread::sleep(Duration::from_millis(100));
        }
        busy.extend((0..READS_A_TURN).map(&mut read).collect::<Result<Vec<_>>>()?);
        ensure!(status(it)?["pending"] != 0, "embedding ended before the reads did");
    }
    let [busy, idle] =
        Samples::by_turns(busy.len(), |at| Ok((busy[at], idle[at])))?.map(|it| it.percentile(99));
    let ratio = busy.div_duration_f64(idle);
    let figure = Figure::fact(MEASURES[4], format!("{ratio:.2} ({busy:.0?} ÷ {idle:.0?})"));
    Ok(Figure { target: "at most 2".to_owned(), is_met: ratio <= 2.0, ..figure })
}

fn status(it: &Undocumented) -> Result<Value> {
    Ok(serde_json::from_slice::<Value>(&it.project.run(&["status", "--json"])?)?["search"].take())
}
