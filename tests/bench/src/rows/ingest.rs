//! `arac memory ingest git` against `git log --numstat`, on 10,000 made-up commits to the project's files.

use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::project::{Project, output};
use crate::table::Figure;
use crate::timing::{Samples, time};

const COMMITS: usize = 10_000;
const ROUNDS: usize = 3;
/// Small files keep the history quick to build, and leave git the least to do.
const MAX_FILE_BYTES: usize = 8000;
const MAX_FILES: usize = 200;

pub fn measure(original: &Project) -> Result<Vec<Figure>> {
    let project = with_history(original)?;
    let ingest = |home: usize| {
        let mut command = project.arac(&["memory", "ingest", "git", "--max-count", "0", "--json"]);
        let printed =
            output(command.env("ARACNE_HOME", project.root.with_file_name(format!("store{home}"))))?;
        Ok::<_, anyhow::Error>(serde_json::from_slice::<Value>(&printed)?["added"].as_u64())
    };
    let samples = Samples::by_turns(ROUNDS, |round| {
        // This also ends the linking that the round before left running.
        project.stop()?;
        project.run(&["scan"])?;
        let log = time(|| project.git(&["log", "--numstat"]))?;
        let mut added = None;
        let ours = time(|| ingest(round).map(|count| added = count))?;
        ensure!(added == Some(COMMITS as u64), "{added:?} were added");
        Ok((ours, log))
    })?;
    let added = ingest(ROUNDS - 1)?.unwrap_or(u64::MAX);
    let again = Figure::fact("Commits that a second `memory ingest git` adds", added.to_string());
    Ok(vec![
        Figure::ratio("`memory ingest git` of 10,000 commits ÷ `git log --numstat`", &samples, 3.0),
        Figure { target: "0".to_owned(), is_met: added == 0, ..again },
    ])
}

/// Each commit appends a comment to one, two or three files.
fn with_history(original: &Project) -> Result<Project> {
    let files: Vec<_> =
        original.files.iter().filter(|it| it.bytes.len() <= MAX_FILE_BYTES).take(MAX_FILES).collect();
    ensure!(!files.is_empty(), "the project has no small file");
    let (project, mut random) = (Project::empty()?, fastrand::Rng::with_seed(1));
    let path = project.root.with_file_name("history");
    let mut stream = BufWriter::new(File::create(&path)?);
    for number in 0..COMMITS {
        let (time, message) =
            (1_700_000_000 + 600 * number, format!("Make change {number}\n\nAnd say why it was needed.\n"));
        write!(
            stream,
            "commit refs/heads/main\ncommitter bench <bench@localhost> {time} +0000\ndata {}\n{message}",
            message.len()
        )?;
        for file in random.choose_multiple(&files, 1 + number % 3) {
            let bytes = [&file.bytes, format!("\n{} {number}\n", file.comment()).as_bytes()].concat();
            write!(stream, "M 100644 inline {}\ndata {}\n", file.path, bytes.len())?;
            stream.write_all(&bytes)?;
        }
    }
    stream.flush()?;
    project.git(&["init", "-qb", "main"])?;
    output(project.command("git", &["fast-import", "--quiet"]).stdin(File::open(path)?))?;
    project.git(&["reset", "-q", "--hard"])?;
    Ok(project)
}
