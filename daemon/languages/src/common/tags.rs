//! The `@tags` of a doc comment, and the text of the types in them.

use aracne_model::Span;

/// The most that types in a comment may nest.
const MAX_DEPTH: u32 = 16;

/// The text that is left of a tag.
#[derive(Clone, Copy)]
pub struct Tag<'s> {
    pub name: &'s str,
    text: &'s [u8],
    at: usize,
    depth: u32,
}

/// Each tag that starts a line of the comment, up to the next.
pub fn tags(source: &[u8], comment: Span) -> Vec<Tag<'_>> {
    let text = &source[..comment.end as usize];
    let starts_line = |&at: &usize| {
        let before = text[comment.start as usize..at].iter().rev().take_while(|&&byte| byte != b'\n');
        before.into_iter().all(|byte| b" \t/*#".contains(byte))
    };
    let marks = memchr::memchr_iter(b'@', &source[comment.range()]).map(|at| at + comment.start as usize);
    let starts: Vec<usize> = marks.filter(starts_line).collect();
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    let each = starts.iter().zip(ends).map(|(&start, end)| {
        let is_in_name = |byte: &&u8| byte.is_ascii_alphabetic() || b"-_!".contains(byte);
        let at = start + 1 + text[start + 1..].iter().take_while(is_in_name).count();
        let name = std::str::from_utf8(&text[start + 1..at]).unwrap_or_default();
        Tag { name, text: &text[..end], at, depth: 0 }
    });
    each.collect()
}

/// A comment's lines, markers removed, up to its first tag.
pub fn summary(comment: &str) -> String {
    let lines = comment
        .lines()
        .map(|line| line.trim().trim_end_matches("*/").trim_start_matches(['/', '*', '#']).trim());
    lines.take_while(|line| !line.starts_with('@')).collect::<Vec<_>>().join("\n")
}

impl<'s> Tag<'s> {
    /// Passes blanks, and the marker that starts each line of the comment.
    fn rest(&mut self) -> &'s [u8] {
        let mut starts_line = false;
        while let Some(&byte) = self.text.get(self.at) {
            let is_marker = starts_line && matches!(byte, b'*' | b'#');
            if !byte.is_ascii_whitespace() && !is_marker {
                break;
            }
            starts_line = byte == b'\n' || starts_line && !is_marker;
            self.at += 1;
        }
        &self.text[self.at..]
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.rest();
        self.eat_adjacent(token)
    }

    /// As [`Tag::eat`], but only with no blank before it.
    pub fn eat_adjacent(&mut self, token: &str) -> bool {
        let is_next = self.text[self.at..].starts_with(token.as_bytes());
        self.at += if is_next { token.len() } else { 0 };
        is_next
    }

    /// An identifier, in which the bytes of `also` may stand.
    pub fn word(&mut self, also: &[u8]) -> Option<(&'s str, Span)> {
        let is_part = |byte: &&u8| {
            byte.is_ascii_alphanumeric() || **byte == b'_' || !byte.is_ascii() || also.contains(byte)
        };
        let rest = self.rest();
        let word = std::str::from_utf8(&rest[..rest.iter().take_while(is_part).count()]).ok()?;
        let span = Span { start: self.at as u32, end: (self.at + word.len()) as u32 };
        self.at += word.len();
        (!word.is_empty()).then_some((word, span))
    }

    /// Goes past the `close` that matches an `open` which was just eaten.
    pub fn skip_group(&mut self, open: u8, close: u8) {
        let mut depth = 1;
        while let Some(&byte) = self.text.get(self.at).filter(|_| depth > 0) {
            depth += i32::from(byte == open) - i32::from(byte == close);
            self.at += 1;
        }
    }

    /// Reads a type inside a type. Nothing if that is too deep, and then the rest of the tag is dropped.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == MAX_DEPTH {
            self.at = self.text.len();
            return None;
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        Some(result)
    }
}
