//! The matching lines of one text, and their context.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use aracne_model::SymbolId;
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, Sink, SinkContext, SinkMatch};

use super::pattern::Pattern;
use super::{GrepMode, GrepRequest, RowKind};
use crate::text;

/// Of a file that is searched as a stream.
const MAX_STREAMED_LINE_BYTES: usize = 64 << 20;

pub struct Hit {
    pub line: u32,
    pub kind: RowKind,
    /// With its terminator.
    pub bytes: Range<usize>,
    /// The innermost node around it.
    pub node: SymbolId,
}

/// What a stream held. The hits point into `lines`.
pub struct Streamed {
    pub hits: Vec<Hit>,
    pub lines: Vec<u8>,
    pub is_binary: bool,
}

pub fn searcher(request: &GrepRequest) -> SearcherBuilder {
    let has_rows = request.mode == GrepMode::Content;
    let lines = |count: u32| if has_rows { count as usize } else { 0 };
    let mut builder = SearcherBuilder::new();
    builder
        .line_number(has_rows)
        .before_context(lines(request.before))
        .after_context(lines(request.after))
        .max_matches(request.max_count.map(u64::from))
        .bom_sniffing(false);
    builder
}

/// Searches these ranges of whole lines.
pub fn in_ranges(
    searcher: &mut Searcher,
    pattern: &Pattern,
    bytes: &[u8],
    ranges: &[Range<usize>],
) -> Vec<Hit> {
    let mut collector = Collector::default();
    for range in ranges {
        collector.offset = range.start;
        collector.lines_before = text::count_line_ends(&bytes[..range.start]);
        // Neither a slice nor the collector can fail.
        let _ = searcher.search_slice(&pattern.matcher, &bytes[range.clone()], &mut collector);
    }
    collector.hits.dedup_by_key(|hit| hit.bytes.start);
    collector.hits
}

/// For a file too large to hold.
pub fn in_stream(request: &GrepRequest, pattern: &Pattern, stream: impl Read) -> io::Result<Streamed> {
    let mut searcher = searcher(request)
        .bom_sniffing(true)
        .binary_detection(BinaryDetection::convert(0))
        .heap_limit(Some(MAX_STREAMED_LINE_BYTES))
        .build();
    let wants_rows = request.mode == GrepMode::Content;
    let mut collector = Collector { copies: wants_rows.then(Vec::new), ..Collector::default() };
    searcher.search_reader(&pattern.matcher, stream, &mut collector)?;
    let Collector { hits, copies, is_binary, .. } = collector;
    Ok(Streamed { hits, lines: copies.unwrap_or_default(), is_binary })
}

/// Copies out the lines that `hits` point to, so that the next file can have this one's memory.
pub fn extracted(bytes: &[u8], hits: &mut [Hit]) -> Arc<[u8]> {
    let mut lines = Vec::with_capacity(hits.iter().map(|hit| hit.bytes.len()).sum());
    for hit in hits {
        let start = lines.len();
        lines.extend_from_slice(&bytes[hit.bytes.clone()]);
        hit.bytes = start..lines.len();
    }
    lines.into()
}

#[derive(Default)]
struct Collector {
    hits: Vec<Hit>,
    /// Where in the file the searched slice starts.
    offset: usize,
    lines_before: usize,
    /// The lines of a stream, which is gone once it has been searched.
    copies: Option<Vec<u8>>,
    is_binary: bool,
}

impl Collector {
    fn push(&mut self, kind: RowKind, line: Option<u64>, offset: u64, bytes: &[u8]) -> io::Result<bool> {
        let line = (self.lines_before as u64 + line.unwrap_or(0)) as u32;
        let start = self.copies.as_ref().map_or(self.offset + offset as usize, Vec::len);
        self.copies.iter_mut().for_each(|copies| copies.extend_from_slice(bytes));
        self.hits.push(Hit { line, kind, bytes: start..start + bytes.len(), node: SymbolId::FILE });
        // Of a binary file, the rows say only that it matches.
        Ok(!(self.is_binary && self.copies.is_some() && kind == RowKind::Match))
    }
}

impl Sink for Collector {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, line: &SinkMatch<'_>) -> io::Result<bool> {
        self.push(RowKind::Match, line.line_number(), line.absolute_byte_offset(), line.bytes())
    }

    fn context(&mut self, _: &Searcher, line: &SinkContext<'_>) -> io::Result<bool> {
        self.push(RowKind::Context, line.line_number(), line.absolute_byte_offset(), line.bytes())
    }

    fn binary_data(&mut self, _: &Searcher, _: u64) -> io::Result<bool> {
        self.is_binary = true;
        Ok(true)
    }
}
