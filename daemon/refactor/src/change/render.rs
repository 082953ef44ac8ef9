//! A patch as whole files.
//!
//! Invariant: a byte outside every splice is copied as it is, whatever its encoding.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use aracne_model::Span;
use aracne_topology::FileId;

use super::patch::{Code, Patch, Piece, Splice};
use crate::Result;
use crate::code::{Scene, text};

/// Inlining a call whose argument is such a call doubles the text each time.
const MAX_FILE_BYTES: usize = 64 << 20;

pub(super) struct Rewritten {
    pub path: String,
    /// The file whose place it takes.
    pub earlier: Option<FileId>,
    pub bytes: Vec<u8>,
    /// Sorted.
    pub runs: Vec<Run>,
}

/// Bytes that stand for those of an earlier file.
pub(super) struct Run {
    pub start: u32,
    pub file: FileId,
    pub from: Span,
}

impl Rewritten {
    pub fn origin(&self, at: u32) -> Option<(FileId, u32)> {
        let run = &self.runs[self.runs.partition_point(|run| run.start <= at).checked_sub(1)?];
        let origin = run.from.start + (at - run.start);
        run.from.contains(origin).then_some((run.file, origin))
    }
}

pub(super) fn render(scene: &Scene<'_>, patch: &mut Patch) -> Result<Vec<Rewritten>> {
    for splices in patch.splices.values_mut() {
        splices
            .sort_by_key(|it| (it.span.start, it.span.start < it.span.end, Reverse(it.span.end), !it.is_cut));
        let mut distinct: Vec<Splice> = Vec::new();
        for splice in splices.drain(..) {
            if !distinct.iter().rev().take_while(|it| it.span == splice.span).any(|it| *it == splice) {
                distinct.push(splice);
            }
        }
        *splices = distinct;
    }
    let start = |path: &str, earlier, like| -> Result<Renderer<'_, '_>> {
        let line_end = text::line_ending(scene.text(scene.file(like))?);
        let out = Rewritten { path: path.to_owned(), earlier, bytes: Vec::new(), runs: Vec::new() };
        Ok(Renderer { scene, splices: &patch.splices, open: Vec::new(), line_end, out })
    };
    let mut files = Vec::new();
    for &id in patch.splices.keys() {
        let file = scene.file(id);
        let path = patch.renamed.iter().find(|it| it.0 == id).map_or(&*file.path, |it| &it.1);
        // A file with no line end yet takes those of the code that comes to it.
        let source = patch.splices[&id]
            .iter()
            .flat_map(|it| &it.code.0)
            .find_map(|it| if let Piece::Copied(file, _) = it { Some(*file) } else { None });
        let has_own = scene.text(file)?.contains(&b'\n');
        let mut renderer = start(path, Some(id), source.filter(|_| !has_own).unwrap_or(id))?;
        renderer.copy(id, Span { start: 0, end: scene.text(file)?.len() as u32 }, true)?;
        files.push(renderer.out);
    }
    for (path, code, like) in &patch.created {
        let mut renderer = start(path, None, *like)?;
        renderer.code(code)?;
        files.push(renderer.out);
    }
    Ok(files)
}

struct Renderer<'s, 'a> {
    scene: &'s Scene<'a>,
    splices: &'s BTreeMap<FileId, Vec<Splice>>,
    /// The splices that are being written, which a copy inside them does not meet again.
    open: Vec<(FileId, usize)>,
    line_end: &'static str,
    out: Rewritten,
}

impl Renderer<'_, '_> {
    fn code(&mut self, code: &Code) -> Result<()> {
        for piece in &code.0 {
            match piece {
                Piece::Fresh(text) => {
                    self.out.bytes.extend(text.replace("\r\n", "\n").replace('\n', self.line_end).bytes());
                }
                Piece::Copied(file, span) => self.copy(*file, *span, false)?,
                Piece::Standing(name, file, at) => self.put(name.as_bytes(), *file, *at, 1),
            }
        }
        Ok(())
    }

    fn copy(&mut self, file: FileId, range: Span, is_whole: bool) -> Result<()> {
        if self.out.bytes.len() > MAX_FILE_BYTES {
            refuse!("{} would be larger than {} MiB", self.out.path, MAX_FILE_BYTES >> 20);
        }
        let splices = self.splices.get(&file).map_or(&[][..], Vec::as_slice);
        let mut at = range.start;
        let first = splices.partition_point(|it| it.span.start < range.start);
        for (index, splice) in splices.iter().enumerate().skip(first) {
            let Span { start, end } = splice.span;
            if start > range.end {
                break;
            }
            let is_beside = start == end && (start == range.start || start == range.end);
            let is_the_copys_own = splice.is_cut && splice.span == range;
            if end > range.end
                || self.open.contains(&(file, index))
                || !is_whole && (is_beside || is_the_copys_own)
            {
                continue;
            }
            if start < at {
                if end > at {
                    refuse!("two of its edits overlap at {}", self.scene.site(self.scene.file(file), start));
                }
                continue;
            }
            self.raw(file, Span { start: at, end: start })?;
            self.open.push((file, index));
            self.code(&splice.code)?;
            self.open.pop();
            at = end;
        }
        self.raw(file, Span { start: at, end: range.end })
    }

    fn raw(&mut self, file: FileId, span: Span) -> Result<()> {
        let source = self.scene.text(self.scene.file(file))?;
        if self.out.earlier == Some(file) || text::line_ending(source) == self.line_end {
            self.put(&source[span.range()], file, span.start, span.range().len());
            return Ok(());
        }
        let mut at = span.start;
        for line in source[span.range()].split_inclusive(|&byte| byte == b'\n') {
            let bare = line.strip_suffix(b"\n").map(|it| it.strip_suffix(b"\r").unwrap_or(it));
            self.put(bare.unwrap_or(line), file, at, bare.unwrap_or(line).len());
            self.out.bytes.extend(bare.map_or("", |_| self.line_end).bytes());
            at += line.len() as u32;
        }
        Ok(())
    }

    fn put(&mut self, bytes: &[u8], file: FileId, origin: u32, length: usize) {
        if !bytes.is_empty() {
            let from = Span { start: origin, end: origin + length as u32 };
            self.out.runs.push(Run { start: self.out.bytes.len() as u32, file, from });
            self.out.bytes.extend_from_slice(bytes);
        }
    }
}
