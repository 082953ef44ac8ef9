//! How a language spells comments, strings and branches, for code that reads text with no parser.
//!
//! Where that misreads, as in a regular expression that holds `//`, it does so the same way each time.

use memchr::memmem;

pub struct Lexicon {
    pub line_comments: &'static [&'static str],
    pub block_comment: Option<(&'static str, &'static str)>,
    /// Starts like a comment, and is code.
    pub directives: &'static [&'static str],
    /// The first that fits is taken, so `"""` comes before `"`.
    pub quotes: &'static [Quote],
    /// An apostrophe may stand alone, as in a lifetime, and only ever quotes one character.
    pub has_lone_apostrophes: bool,
    /// The words, and the signs between spaces, that each add a path through a function.
    pub branches: &'static [&'static str],
    /// How the lines start that only open a group of declarations.
    pub frames: &'static [&'static str],
    /// The words that cannot be names, between spaces.
    pub keywords: &'static str,
    /// What a name may hold besides letters, digits and `_`.
    pub name_marks: &'static str,
}

#[derive(Clone, Copy)]
pub struct Quote {
    pub mark: &'static str,
    pub spans_lines: bool,
    pub has_escapes: bool,
}

impl Quote {
    pub const fn line(mark: &'static str) -> Quote {
        Quote { mark, spans_lines: false, has_escapes: true }
    }

    pub const fn lines(mark: &'static str) -> Quote {
        Quote { mark, spans_lines: true, has_escapes: true }
    }

    pub const fn raw(mark: &'static str) -> Quote {
        Quote { mark, spans_lines: true, has_escapes: false }
    }
}

fn starts_with_any(text: &[u8], starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start.as_bytes()))
}

impl Lexicon {
    /// C's, which most languages share.
    pub const BASIC: Lexicon = Lexicon {
        line_comments: &["//"],
        block_comment: Some(("/*", "*/")),
        directives: &[],
        quotes: &[Quote::line("\""), Quote::line("'")],
        has_lone_apostrophes: false,
        branches: &["if", "for", "while", "case", "catch", "&&", "||"],
        frames: &[],
        keywords: "",
        name_marks: "",
    };

    /// The length of the comment that `text` starts with, without the end of its last line.
    pub fn comment_length(&self, text: &[u8]) -> Option<usize> {
        if starts_with_any(text, self.line_comments) && !starts_with_any(text, self.directives) {
            return Some(memchr::memchr(b'\n', text).unwrap_or(text.len()));
        }
        let (open, close) = self.block_comment?;
        let end = memmem::find(text.strip_prefix(open.as_bytes())?, close.as_bytes());
        Some(end.map_or(text.len(), |end| open.len() + end + close.len()))
    }

    /// The length of the string or character literal that `text` starts with.
    pub fn literal_length(&self, text: &[u8]) -> Option<usize> {
        let quote = self.quotes.iter().find(|quote| text.starts_with(quote.mark.as_bytes()))?;
        if self.has_lone_apostrophes
            && quote.mark == "'"
            && !matches!(text, [_, b'\\', ..] | [_, _, b'\'', ..])
        {
            return None;
        }
        let mut at = quote.mark.len();
        loop {
            match *text.get(at)? {
                b'\\' if quote.has_escapes => at += 2,
                b'\n' if !quote.spans_lines => return None,
                _ if text[at..].starts_with(quote.mark.as_bytes()) => return Some(at + quote.mark.len()),
                _ => at += 1,
            }
        }
    }

    /// Line ends stay, so that what was on two lines is not joined.
    pub fn without_comments(&self, text: &[u8]) -> Vec<u8> {
        let mut kept = Vec::with_capacity(text.len());
        let mut rest = text;
        while !rest.is_empty() {
            let comment = self.comment_length(rest);
            let (piece, after) = rest.split_at(comment.or_else(|| self.literal_length(rest)).unwrap_or(1));
            kept.extend(piece.iter().filter(|&&byte| comment.is_none() || byte == b'\n'));
            rest = after;
        }
        kept
    }

    /// Whether a line, without its indentation, is blank or only a comment.
    pub fn is_remark(&self, line: &[u8]) -> bool {
        let is_in_block = |(open, close)| line == b"*" || starts_with_any(line, &[open, close, "* "]);
        line.is_empty()
            || starts_with_any(line, self.line_comments) && !starts_with_any(line, self.directives)
            || self.block_comment.is_some_and(is_in_block)
    }

    /// Whether a line outside any declaration only opens or closes a group of them.
    pub fn is_frame(&self, line: &[u8]) -> bool {
        line.iter().all(|byte| b"(){}[];,".contains(byte)) || starts_with_any(line, self.frames)
    }
}
