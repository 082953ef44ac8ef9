//! Source as bytes, and its lines. Nothing here assumes UTF-8 or a final newline.

use std::ops::{Deref, Range};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use memchr::{memchr, memchr_iter, memrchr};
use serde::{Serialize, Serializer};

const BOM: &[u8] = b"\xEF\xBB\xBF";

/// A piece of source. JSON has U+FFFD for the bytes that are not UTF-8.
#[derive(Clone, Debug)]
pub struct Text {
    bytes: Arc<[u8]>,
    range: Range<usize>,
}

impl Text {
    pub(crate) fn of(bytes: &Arc<[u8]>, range: Range<usize>) -> Text {
        Text { bytes: Arc::clone(bytes), range }
    }
}

impl From<Arc<[u8]>> for Text {
    fn from(bytes: Arc<[u8]>) -> Text {
        Text { range: 0..bytes.len(), bytes }
    }
}

impl From<Vec<u8>> for Text {
    fn from(bytes: Vec<u8>) -> Text {
        Text::from(Arc::<[u8]>::from(bytes))
    }
}

impl Deref for Text {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[self.range.clone()]
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&String::from_utf8_lossy(self))
    }
}

/// The file as it is, unless its byte order mark says UTF-16: then as UTF-8.
pub(crate) fn without_utf16(bytes: Arc<[u8]>) -> Arc<[u8]> {
    match Encoding::for_bom(&bytes) {
        Some((encoding, _)) if encoding != UTF_8 => encoding.decode(&bytes).0.as_bytes().into(),
        _ => bytes,
    }
}

pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    memchr(0, bytes).is_some()
}

/// Where the line around `at` starts, after any byte order mark.
pub(crate) fn line_start(source: &[u8], at: usize) -> usize {
    memrchr(b'\n', &source[..at]).map_or(if source.starts_with(BOM) { BOM.len() } else { 0 }, |end| end + 1)
}

/// Where the line after the one around `at` starts.
pub(crate) fn next_line(source: &[u8], at: usize) -> usize {
    memchr(b'\n', &source[at..]).map_or(source.len(), |end| at + end + 1)
}

/// The lines that a range touches, with their terminators.
pub(crate) fn whole_lines(source: &[u8], range: Range<usize>) -> Range<usize> {
    let last = range.end.saturating_sub(1).max(range.start);
    line_start(source, range.start)..next_line(source, last)
}

/// Each line of a range, with its terminator.
pub(crate) fn lines(source: &[u8], range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = range.start;
    source[range].split_inclusive(|&byte| byte == b'\n').map(move |line| {
        start += line.len();
        start - line.len()..start
    })
}

pub(crate) fn count_lines(text: &[u8]) -> usize {
    count_line_ends(text) + usize::from(text.last().is_some_and(|&last| last != b'\n'))
}

pub(crate) fn count_line_ends(text: &[u8]) -> usize {
    memchr_iter(b'\n', text).count()
}

pub(crate) fn without_terminator(line: &[u8]) -> &[u8] {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}

/// Appends lines, each ended by a plain LF.
pub(crate) fn push_lines(out: &mut Vec<u8>, text: &[u8]) {
    let mut from = 0;
    for at in memchr_iter(b'\r', text).filter(|&at| text.get(at + 1) == Some(&b'\n')) {
        out.extend_from_slice(&text[from..at]);
        from = at + 1;
    }
    out.extend_from_slice(&text[from..]);
    if text.last().is_some_and(|&last| last != b'\n') {
        out.push(b'\n');
    }
}

/// The nearest place at or before `at` that does not split a UTF-8 character.
pub(crate) fn character_start(text: &[u8], at: usize) -> usize {
    let starts_one = |&at: &usize| text.get(at).is_none_or(|byte| byte & 0xC0 != 0x80);
    (at.saturating_sub(3)..=at).rev().find(starts_one).unwrap_or(at)
}
