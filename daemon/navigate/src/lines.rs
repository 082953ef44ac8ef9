//! Between a file's bytes and an editor's lines and columns.

use std::sync::Arc;

use aracne_model::Span;

const BOM: &[u8] = b"\xEF\xBB\xBF";

/// What a column counts. A byte that is not UTF-8 is always one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Bytes,
    Utf16,
    CodePoints,
}

/// Both count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub start: Position,
    /// Just after the last character.
    pub end: Position,
}

pub struct Lines {
    source: Arc<[u8]>,
    starts: Vec<usize>,
    unit: Unit,
}

impl Lines {
    pub fn new(source: Arc<[u8]>, unit: Unit) -> Lines {
        let first = if source.starts_with(BOM) { BOM.len() } else { 0 };
        let later = memchr::memchr_iter(b'\n', &source).map(|end| end + 1);
        Lines { starts: std::iter::once(first).chain(later).collect(), source, unit }
    }

    pub fn text(&self, span: Span) -> &[u8] {
        self.source.get(span.range()).unwrap_or_default()
    }

    /// The line around a byte, less its terminator.
    pub fn line_around(&self, at: u32) -> Span {
        self.line(self.index_of(at))
    }

    /// `None` if there is no such line.
    pub fn offset(&self, Position { line, column }: Position) -> Option<u32> {
        let line = self.line((line as usize).checked_sub(1).filter(|&index| index < self.starts.len())?);
        let mut left = (column as usize).checked_sub(1)?;
        let mut at = line.start;
        for (bytes, units) in self.characters(line) {
            let Some(rest) = left.checked_sub(units) else { break };
            (at, left) = (at + bytes as u32, rest);
        }
        Some(at)
    }

    pub fn range(&self, span: Span) -> Range {
        Range { start: self.position(span.start), end: self.position(span.end) }
    }

    fn position(&self, at: u32) -> Position {
        let index = self.index_of(at);
        let before = Span { start: self.starts[index] as u32, end: at };
        let units = match self.text(before) {
            text if self.unit == Unit::Bytes || text.is_ascii() => text.len(),
            _ => self.characters(before).map(|(_, units)| units).sum(),
        };
        Position { line: index as u32 + 1, column: units as u32 + 1 }
    }

    fn index_of(&self, at: u32) -> usize {
        self.starts.partition_point(|&start| start <= at as usize).saturating_sub(1)
    }

    fn line(&self, index: usize) -> Span {
        let (start, end) = (self.starts[index], self.starts.get(index + 1).map(|next| next - 1));
        let text = &self.source[start..end.unwrap_or(self.source.len())];
        let length = text.strip_suffix(b"\r").unwrap_or(text).len();
        Span { start: start as u32, end: (start + length) as u32 }
    }

    /// The width of each character, in bytes and in units.
    fn characters(&self, span: Span) -> impl Iterator<Item = (usize, usize)> {
        let units = |character: char| match self.unit {
            Unit::Bytes => character.len_utf8(),
            Unit::Utf16 => character.len_utf16(),
            Unit::CodePoints => 1,
        };
        self.text(span).utf8_chunks().flat_map(move |chunk| {
            let valid = chunk.valid().chars().map(move |it| (it.len_utf8(), units(it)));
            valid.chain(chunk.invalid().iter().map(|_| (1, 1)))
        })
    }
}
