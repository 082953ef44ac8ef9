//! A function in a file of about 500 lines, into which a numbered comment is saved again and again.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::project::{Project, SourceFile};
use crate::service::Service;
use crate::timing::time;

const LINES: usize = 500;

pub struct Editable<'p> {
    pub file: &'p SourceFile,
    pub id: &'p str,
    /// Where the function's second line starts.
    gap: usize,
}

impl<'p> Editable<'p> {
    pub fn of(project: &'p Project) -> Result<Self> {
        let mut files: Vec<_> = project.files.iter().collect();
        files.sort_by_cached_key(|file| file.lines().abs_diff(LINES));
        let with_function = |file: &'p SourceFile| {
            let mut functions = project.functions.iter().filter(|function| function.path == file.path);
            let function = functions.find(|it| (2..50).contains(&(it.end_line - it.start_line)))?;
            let lines = file.bytes.split_inclusive(|&byte| byte == b'\n').take(function.start_line as usize);
            Some(Self { file, id: &function.id, gap: lines.map(<[u8]>::len).sum() })
        };
        files.into_iter().find_map(with_function).context("no file has a function of several lines")
    }

    pub fn version(&self, number: usize) -> Vec<u8> {
        let (head, tail) = self.file.bytes.split_at(self.gap);
        [head, format!("{} edit number {number}\n", self.file.comment()).as_bytes(), tail].concat()
    }

    /// The version that a read shows.
    pub fn version_in(answer: &[u8]) -> Option<usize> {
        String::from_utf8_lossy(answer).split_once(" edit number ")?.1.lines().next()?.parse().ok()
    }

    /// Times a save in `project`, which has this file too, and the read that shows it.
    pub fn save_and_read(&self, project: &Project, service: &mut Service, number: usize) -> Result<Duration> {
        let (edited, mut answer) = (self.version(number), Vec::new());
        let taken = time(|| {
            fs::write(project.root.join(&self.file.path), &edited)?;
            service.read(self.id).map(|text| answer = text)
        })?;
        ensure!(Self::version_in(&answer) == Some(number), "{} was read as it was before", self.id);
        Ok(taken)
    }

    pub fn restore(&self, project: &Project) -> Result<()> {
        Ok(fs::write(project.root.join(&self.file.path), &self.file.bytes)?)
    }
}
