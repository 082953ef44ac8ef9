//! Lines and words of a file's bytes.

use aracne_model::{Lexicon, Span};
use memchr::{memchr, memchr_iter, memmem, memrchr};

const BOM: &[u8] = b"\xEF\xBB\xBF";
const QUOTED_CHARACTERS: usize = 120;

pub fn span(start: u32, end: u32) -> Span {
    Span { start, end }
}

pub fn holds(outer: Span, inner: Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

pub fn line_ending(text: &[u8]) -> &'static str {
    if memchr(b'\n', text).is_some_and(|at| text[..at].ends_with(b"\r")) { "\r\n" } else { "\n" }
}

pub fn line_start(text: &[u8], at: u32) -> u32 {
    let first = if text.starts_with(BOM) { BOM.len() } else { 0 };
    memrchr(b'\n', &text[..at as usize]).map_or(first, |end| end + 1) as u32
}

/// Just past its line end.
pub fn line_end(text: &[u8], at: u32) -> u32 {
    memchr(b'\n', &text[at as usize..]).map_or(text.len() as u32, |length| at + length as u32 + 1)
}

pub fn line_number(text: &[u8], at: u32) -> u32 {
    memchr_iter(b'\n', &text[..at as usize]).count() as u32 + 1
}

/// Counted from 1, with its line end.
pub fn line(text: &[u8], number: u32) -> Option<Span> {
    let mut starts =
        [line_start(text, 0)].into_iter().chain(memchr_iter(b'\n', text).map(|end| end as u32 + 1));
    let start = starts.nth(number.checked_sub(1)? as usize).filter(|&it| (it as usize) < text.len())?;
    Some(span(start, line_end(text, start)))
}

pub fn indentation(text: &[u8], at: u32) -> &str {
    let line = &text[line_start(text, at) as usize..];
    str::from_utf8(&line[..line.iter().take_while(|byte| b" \t".contains(byte)).count()]).unwrap_or_default()
}

pub fn starts_line(text: &[u8], at: u32) -> bool {
    is_blank(&text[line_start(text, at) as usize..(at as usize).max(line_start(text, at) as usize)])
}

pub fn is_blank(text: &[u8]) -> bool {
    text.trim_ascii().is_empty()
}

/// The lines of a span, if they hold nothing else but a last `;` or a comment.
pub fn own_lines(text: &[u8], lexicon: &Lexicon, code: Span) -> Option<Span> {
    let end = code.start + text[code.range()].trim_ascii_end().len() as u32;
    let lines = span(line_start(text, code.start), line_end(text, end));
    let rest = lexicon.without_comments(&text[end as usize..lines.end as usize]);
    let is_closed = text[end as usize..lines.end as usize].trim_ascii().starts_with(b"/*")
        && memmem::find(&text[end as usize..lines.end as usize], b"*/").is_none();
    (starts_line(text, code.start) && matches!(rest.trim_ascii(), b"" | b";") && !is_closed).then_some(lines)
}

/// Lines that are to be deleted, with the blank ones that would otherwise double up.
pub fn with_gap(text: &[u8], lines: Span) -> Span {
    let before = |at: u32| (at > line_start(text, 0)).then(|| span(line_start(text, at - 1), at));
    let after = |at: u32| ((at as usize) < text.len()).then(|| span(at, line_end(text, at)));
    let is_empty = |line: &Span| is_blank(&text[line.range()]);
    let first = std::iter::successors(before(lines.start), |it| before(it.start)).take_while(is_empty).last();
    let last = std::iter::successors(after(lines.end), |it| after(it.end)).take_while(is_empty).last();
    let rest = text[last.unwrap_or(lines).end as usize..].trim_ascii_start();
    let head = text[..lines.start as usize].trim_ascii_end();
    match (first, last) {
        (Some(first), _) if rest.is_empty() || last.is_none() && rest.starts_with(b"}") => {
            first.to(last.unwrap_or(lines))
        }
        (Some(_), Some(last)) => lines.to(last),
        (None, Some(last))
            if before(lines.start).is_none() || head.ends_with(b"{") || head.ends_with(b":") =>
        {
            lines.to(last)
        }
        _ => lines,
    }
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// Where a word stands whole.
pub fn occurrences<'t>(text: &'t [u8], word: &'t str) -> impl Iterator<Item = u32> + 't {
    let is_apart = |at: usize| !text.get(at).is_some_and(|&byte| is_word_byte(byte));
    let is_first = move |at: usize| is_apart(at.wrapping_sub(1)) || &text[..at] == BOM;
    memmem::find_iter(text, word)
        .filter(move |&at| is_first(at) && is_apart(at + word.len()))
        .map(|at| at as u32)
}

pub fn has_word(text: impl AsRef<[u8]>, word: &str) -> bool {
    occurrences(text.as_ref(), word).next().is_some()
}

pub fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '$').filter(|word| !word.is_empty())
}

/// The line around a byte, for people.
pub fn quoted_line(text: &[u8], at: u32) -> String {
    let start = line_start(text, at).max(at.saturating_sub(QUOTED_CHARACTERS as u32 * 4));
    let end = line_end(text, at).min(start + QUOTED_CHARACTERS as u32 * 8);
    let line = String::from_utf8_lossy(&text[start as usize..end.max(start) as usize]);
    line.trim().chars().take(QUOTED_CHARACTERS).map(|it| if it.is_control() { ' ' } else { it }).collect()
}

pub fn site(path: &str, text: &[u8], at: u32) -> String {
    let at = at.min(text.len() as u32);
    format!("{path}:{}: {}", line_number(text, at), quoted_line(text, at))
}

/// Splits at each `mark` that is in no bracket and no string.
pub fn split_outside(text: &str, mark: u8) -> Vec<&str> {
    let (bytes, mut parts) = (text.as_bytes(), Vec::new());
    let (mut depth, mut start, mut at) = (0_u32, 0, 0);
    while let Some(&byte) = bytes.get(at) {
        let previous = bytes.get(at.wrapping_sub(1)).copied().unwrap_or(b' ');
        let is_lifetime = byte == b'\'' && b"&<".contains(&previous);
        let literal = (!is_lifetime).then(|| Lexicon::BASIC.literal_length(&bytes[at..])).flatten();
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b'<' if is_word_byte(previous) || previous == b':' => depth += 1,
            b'>' if b"=-".contains(&previous) => {}
            b')' | b']' | b'}' | b'>' => depth = depth.saturating_sub(1),
            b'=' if b"=!<".contains(&previous) || matches!(bytes.get(at + 1), Some(b'=' | b'>')) => {}
            _ if byte == mark && depth == 0 => {
                parts.push(text[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
        at += literal.unwrap_or(1);
    }
    parts.push(text[start..].trim());
    parts
}
