//! From the start of a save to an answer that shows it, against parsing that one file.

use std::fs;

use anyhow::{Context, Result, ensure};

use crate::project::Project;
use crate::table::Figure;
use crate::timing::{Samples, time, time_infallible};

const LINES: usize = 500;

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    let mut files: Vec<_> = project.files.iter().collect();
    files.sort_by_cached_key(|file| file.lines().abs_diff(LINES));
    let (file, function) = files
        .into_iter()
        .find_map(|file| {
            let mut functions = project.functions.iter().filter(|function| function.path == file.path);
            Some((
                file,
                functions.find(|function| (2..50).contains(&(function.end_line - function.start_line)))?,
            ))
        })
        .context("no file has a function of several lines")?;
    let lines = file.bytes.split_inclusive(|&byte| byte == b'\n');
    let (head, tail) = file.bytes.split_at(lines.take(function.start_line as usize).map(<[u8]>::len).sum());
    let comment = file.profile().lexicon.line_comments[0];

    let mut service = project.service()?;
    let location = project.root.join(&file.path);
    let samples = Samples::by_turns(200, |round| {
        let line = format!("{comment} edit {round}\n");
        let edited = [head, line.as_bytes(), tail].concat();
        let mut answer = Vec::new();
        let ours = time(|| {
            fs::write(&location, &edited)?;
            service.read(&function.id).map(|text| answer = text)
        })?;
        ensure!(
            String::from_utf8_lossy(&answer).contains(&line),
            "{} was read as it was before",
            function.id
        );
        Ok((ours, time_infallible(|| aracne_languages::bare_parse(file.dialect, &edited))))
    })?;
    fs::write(&location, &file.bytes)?;
    Ok(vec![Figure::ratio("Save a 500-line file, then read from it ÷ parsing it", &samples, 3.0)])
}
