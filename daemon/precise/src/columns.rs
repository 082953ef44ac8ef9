//! From an index's lines and columns to a file's bytes.

use aracne_model::Span;
use scip::types::occurrence::Typed_range;
use scip::types::{Document, Occurrence, PositionEncoding};

/// These count bytes without saying so. The others run where strings are UTF-16.
const COUNTING_BYTES: [&str; 4] = ["rust-analyzer", "scip-go", "scip-ruby", "scip-clang"];
/// These do not count a byte order mark as part of the first line.
const DROPPING_THE_MARK: [&str; 2] = ["scip-typescript", "scip-dotnet"];

pub struct Columns<'t> {
    /// Each with its first byte.
    lines: Vec<(usize, &'t [u8])>,
    encoding: PositionEncoding,
}

impl<'t> Columns<'t> {
    pub fn new(text: &'t [u8], document: &Document, tool: &str) -> Columns<'t> {
        let encoding = match document.position_encoding.enum_value_or_default() {
            PositionEncoding::UnspecifiedPositionEncoding if COUNTING_BYTES.contains(&tool) => {
                PositionEncoding::UTF8CodeUnitOffsetFromLineStart
            }
            stated => stated,
        };
        let body =
            text.strip_prefix(b"\xEF\xBB\xBF").filter(|_| DROPPING_THE_MARK.contains(&tool)).unwrap_or(text);
        let mut next = text.len() - body.len();
        let lines = body.split(|&byte| byte == b'\n').map(|line| {
            next += line.len() + 1;
            (next - line.len() - 1, line)
        });
        Columns { lines: lines.collect(), encoding }
    }

    /// Nothing if it lies outside the file or covers several lines, as no name does.
    pub fn span(&self, occurrence: &Occurrence) -> Option<Span> {
        let [line, start, end] = match (&occurrence.typed_range, &occurrence.range[..]) {
            (Some(Typed_range::SingleLineRange(it)), _) => [it.line, it.start_character, it.end_character],
            (_, &[line, start, end]) => [line, start, end],
            (_, &[line, start, last, end]) if line == last => [line, start, end],
            _ => return None,
        };
        let &(first, line) = self.lines.get(usize::try_from(line).ok()?)?;
        let byte = |column: i32| Some((first + self.offset(line, usize::try_from(column).ok()?)?) as u32);
        Some(Span { start: byte(start)?, end: byte(end)? }).filter(|span| span.start <= span.end)
    }

    fn offset(&self, line: &[u8], column: usize) -> Option<usize> {
        let mut counted = 0;
        for (at, &byte) in line.iter().enumerate() {
            let units = match (self.encoding, byte) {
                (PositionEncoding::UTF8CodeUnitOffsetFromLineStart, _) => 1,
                (_, 0x80..=0xBF) => continue,
                (PositionEncoding::UTF32CodeUnitOffsetFromLineStart, _) | (_, ..0xF0) => 1,
                _ => 2,
            };
            if counted == column {
                return Some(at);
            }
            counted += units;
        }
        (counted == column).then_some(line.len())
    }
}
