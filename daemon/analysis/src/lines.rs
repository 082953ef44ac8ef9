//! From positions in a file to its lines, and to a declaration's signature.

use std::ops::Range;
use std::sync::Arc;

use aracne_model::{NOWHERE, Outdated, ResourceKind};
use aracne_topology::{Decl, File, FileId};
use rustc_hash::FxHashMap;

use crate::Analysis;

const BOM: &[u8] = b"\xEF\xBB\xBF";
/// A quoted line or signature has at most this many bytes of source.
const MAX_QUOTED: usize = 100;
const MAX_SIGNATURE: usize = 200;

pub(crate) struct Lines {
    pub bytes: Arc<[u8]>,
    starts: Vec<usize>,
}

impl Lines {
    pub fn new(bytes: Arc<[u8]>) -> Lines {
        let first = if bytes.starts_with(BOM) { BOM.len() } else { 0 };
        let later = memchr::memchr_iter(b'\n', &bytes).map(|end| end + 1);
        Lines { starts: std::iter::once(first).chain(later).collect(), bytes }
    }

    pub fn count(&self) -> usize {
        self.starts.len()
    }

    /// The line and the byte column, both from 1.
    pub fn position(&self, at: u32) -> (u32, u32) {
        let line = self.starts.partition_point(|&start| start <= at as usize).max(1);
        (line as u32, (at as usize).saturating_sub(self.starts[line - 1]) as u32 + 1)
    }

    /// The line with this index from 0, less its trailing white space.
    pub fn range(&self, index: usize) -> Range<usize> {
        let (start, end) =
            (self.starts[index], self.starts.get(index + 1).map_or(self.bytes.len(), |&it| it));
        start..start + self.bytes[start..end].trim_ascii_end().len()
    }

    pub fn text(&self, index: usize) -> &[u8] {
        &self.bytes[self.range(index)]
    }

    /// The line around a position or, of a long one, the part around it.
    pub fn quote(&self, at: u32) -> String {
        let range = self.range(self.position(at).0 as usize - 1);
        let start = range.end - self.bytes[range.clone()].trim_ascii_start().len();
        let from = (at as usize).saturating_sub(MAX_QUOTED / 2).min(range.end.saturating_sub(MAX_QUOTED));
        let from = from.max(start);
        let from = (from..range.end).find(|&it| self.bytes[it] & 0xC0 != 0x80).unwrap_or(from);
        let quoted = cut(String::from_utf8_lossy(&self.bytes[from..range.end]).into_owned(), MAX_QUOTED);
        if from > start { format!("…{quoted}") } else { quoted }
    }

    /// On one line, from the start of the line that names it to where its body opens.
    pub fn signature(&self, decl: Decl<'_>) -> String {
        let (detail, at) = (decl.detail(), declared_at(decl));
        let line = self.range(self.position(at).0 as usize - 1);
        let start = line.start.max(detail.span.start as usize).min(at as usize);
        let end = match detail.body > at {
            true if decl.kind() == ResourceKind::Variable => line.end.min(detail.span.end as usize),
            true => detail.body as usize,
            false if decl.symbol().kind.is_callable() => detail.span.end as usize,
            false if detail.span.end > at => line.end.min(detail.span.end as usize),
            false => line.end,
        };
        let text = String::from_utf8_lossy(&self.bytes[start..end.clamp(start, start + 4 * MAX_SIGNATURE)]);
        let joined =
            text.split_whitespace().collect::<Vec<_>>().join(" ").replace("( ", "(").replace(", )", ")");
        cut(joined.replace(" )", ")").trim_end_matches([' ', '{', ':', ';', ',']).to_owned(), MAX_SIGNATURE)
    }

    /// A declaration's source, from the start of its first line.
    pub fn definition(&self, decl: Decl<'_>) -> String {
        let span = decl.detail().span.range();
        let before = &self.bytes
            [self.starts[self.position(span.start as u32).0 as usize - 1].min(span.start)..span.start];
        let indent = if before.trim_ascii().is_empty() { before.len() } else { 0 };
        String::from_utf8_lossy(&self.bytes[span.start - indent..span.end]).trim_end().replace("\r\n", "\n")
    }
}

fn cut(mut text: String, most: usize) -> String {
    if text.len() > most {
        text.truncate(text.floor_char_boundary(most));
        text.push('…');
    }
    text
}

/// The first byte of its name or, if it has none, of its text.
pub(crate) fn declared_at(decl: Decl<'_>) -> u32 {
    Some(decl.symbol().at).filter(|&at| at != NOWHERE).unwrap_or(decl.detail().span.start)
}

/// The lines of each file that one answer quotes.
pub(crate) struct Reader<'a, 'g> {
    analysis: &'a Analysis<'g>,
    read: FxHashMap<FileId, Lines>,
}

impl<'g> Analysis<'g> {
    pub(crate) fn reader(&self) -> Reader<'_, 'g> {
        Reader { analysis: self, read: FxHashMap::default() }
    }
}

impl Reader<'_, '_> {
    pub fn of(&mut self, file: &File) -> Result<&Lines, Outdated> {
        if !self.read.contains_key(&file.id) {
            self.read.insert(file.id, Lines::new(self.analysis.query.source(file)?));
        }
        Ok(&self.read[&file.id])
    }
}
