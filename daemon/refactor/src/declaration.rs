//! Edits that name a declaration instead of quoting it. They need no tree, and so serve every language.

use aracne_model::{Dialect, Facts, Flags, Lexicon, Name, Span, SymbolId};
use aracne_query::{Query, Target, Wanted};
use aracne_topology::Resource;

use crate::Result;
use crate::code::text;

#[derive(Clone, Copy)]
pub enum Placing<'t> {
    Replace(&'t str),
    Before(&'t str),
    After(&'t str),
    Delete,
}

/// A declaration, which can be found again in a text that earlier edits have changed.
pub struct Addressed {
    pub path: String,
    dialect: &'static Dialect,
    name: Name,
    key: u32,
}

impl Addressed {
    pub fn find(query: &Query<'_>, typed: &str) -> Result<Addressed> {
        match query.look_up(typed, Wanted::default()) {
            Ok(Target::Resource(Resource::Decl(decl)))
                if !decl.is_file() && !decl.file.dialect.is_manifest =>
            {
                let (path, name) = (decl.file.path.to_string(), decl.file.facts.symbol_name(decl.id));
                Ok(Addressed { path, dialect: decl.file.dialect, name, key: decl.symbol().key })
            }
            Ok(_) => refuse!("it is not a declaration in code"),
            Err(miss) => refuse!("{miss}"),
        }
    }

    /// Needs a thread that can parse.
    pub fn edited(&self, source: &[u8], placing: Placing<'_>) -> Result<Vec<u8>> {
        let facts = aracne_languages::extract(self.dialect, source).ok();
        let found = facts
            .as_ref()
            .and_then(|it| Some((it, it.by_key(self.key).filter(|&id| it.symbol_name(id) == self.name)?)));
        let Some((facts, id)) = found else { refuse!("it is no longer in {}", self.path) };
        let lexicon = &self.dialect.language.profile().lexicon;
        let own = facts.detail(id).span;
        let own = text::span(own.start, own.start + source[own.range()].trim_ascii_end().len() as u32);
        let Some(lines) = text::own_lines(source, lexicon, own)
            .or(with_comma(source, lexicon, own))
            .filter(|_| stands_alone(facts, id))
        else {
            refuse!("it shares its lines with other code; quote the text instead");
        };
        let whole = text::span(preamble_start(source, lexicon, lines.start), lines.end);
        let (indentation, line_end) = (text::indentation(source, own.start), text::line_ending(source));
        let fitted = |new: &str| {
            if !new.is_ascii() && str::from_utf8(source).is_err() {
                refuse!("{} is not UTF-8, so new text in it must be ASCII", self.path);
            }
            if new.trim().is_empty() {
                refuse!("the text is empty; to remove the declaration, set delete");
            }
            Ok(indented(new, indentation, lexicon).replace('\n', line_end))
        };
        let gap = line_end.repeat(blank_lines_beside(source, whole));
        let (span, new) = match placing {
            Placing::Delete => (text::with_gap(source, whole), String::new()),
            Placing::Before(new) => {
                (text::span(whole.start, whole.start), [&fitted(new)?, line_end, &gap].concat())
            }
            Placing::After(new) if source[lines.range()].ends_with(b"\n") => {
                (text::span(lines.end, lines.end), [&gap, &fitted(new)?, line_end].concat())
            }
            Placing::After(new) => {
                (text::span(lines.end, lines.end), [line_end, &gap, &fitted(new)?].concat())
            }
            Placing::Replace(new) => {
                let brings_comment = lexicon.comment_length(new.trim_start().as_bytes()).is_some();
                let has_mark = new.trim_end().ends_with(';') && source.get(own.end as usize) == Some(&b';');
                (
                    text::span(
                        if brings_comment { whole.start } else { lines.start },
                        own.end + u32::from(has_mark),
                    ),
                    fitted(new)?,
                )
            }
        };
        Ok([&source[..span.start as usize], new.as_bytes(), &source[span.end as usize..]].concat())
    }
}

/// The lines of a member of an object or enum.
fn with_comma(source: &[u8], lexicon: &Lexicon, own: Span) -> Option<Span> {
    text::own_lines(
        source,
        lexicon,
        text::span(own.start, own.end + u32::from(source.get(own.end as usize) == Some(&b','))),
    )
}

/// `a, b = 1, 2` declares two with one span.
fn stands_alone(facts: &Facts, id: SymbolId) -> bool {
    let is_twin = |other: SymbolId| {
        facts.detail(other).span == facts.detail(id).span
            && facts.symbol(other).parent == facts.symbol(id).parent
    };
    !facts
        .nodes()
        .skip(1)
        .any(|other| other != id && is_twin(other) && !facts.symbol(other).is(Flags::EXPORT_ONLY))
}

/// Of the comments and attributes that stand right above a line.
fn preamble_start(source: &[u8], lexicon: &Lexicon, line: u32) -> u32 {
    let above = |&at: &u32| {
        let start = text::line_start(source, at.checked_sub(1).filter(|_| at > text::line_start(source, 0))?);
        let line = source[start as usize..at as usize].trim_ascii();
        let is_files_own = [&b"#!"[..], b"//!"].iter().any(|it| line.starts_with(it));
        let is_attribute = line.starts_with(b"#[")
            || line.starts_with(b"@") && !line.ends_with(b";") && !line.ends_with(b"}");
        (!line.is_empty() && !is_files_own && (lexicon.is_remark(line) || is_attribute)).then_some(start)
    };
    std::iter::successors(Some(line), above).last().unwrap_or(line)
}

/// As many as it has on its wider side. A declaration of several lines gets at least one.
fn blank_lines_beside(source: &[u8], lines: Span) -> usize {
    let is_blank = |line: &&[u8]| text::is_blank(line);
    let above = source[..lines.start as usize]
        .split_inclusive(|&byte| byte == b'\n')
        .rev()
        .take_while(is_blank)
        .count();
    let below =
        source[lines.end as usize..].split_inclusive(|&byte| byte == b'\n').take_while(is_blank).count();
    let is_long = source[lines.range()].trim_ascii_end().contains(&b'\n');
    if above > 0 {
        above
    } else {
        below.min(if text::indentation(source, lines.start).is_empty() { 2 } else { 1 })
    }
    .max(usize::from(is_long))
}

/// With the indentation of its first line changed to `wanted`, and no line end after the last.
/// The lines inside a string stay as they are, unless it is a docstring.
fn indented(new: &str, wanted: &str, lexicon: &Lexicon) -> String {
    let new = new.replace("\r\n", "\n");
    let first = new.find(|it: char| !it.is_whitespace()).unwrap_or_default();
    let new = new[text::line_start(new.as_bytes(), first as u32) as usize..].trim_end();
    let (bytes, own) = (new.as_bytes(), text::indentation(new.as_bytes(), 0));
    let (mut verbatim, mut at) = (Vec::new(), 0);
    while at < bytes.len() {
        let literal = lexicon.literal_length(&bytes[at..]);
        let is_docstring = bytes[at..].starts_with(b"\"\"\"") && bytes[..at].trim_ascii_end().ends_with(b":");
        verbatim.extend(literal.filter(|_| !is_docstring).map(|length| at + 1..at + length));
        at += lexicon.comment_length(&bytes[at..]).or(literal).unwrap_or(1);
    }
    let mut at = 0;
    let lines = new.split('\n').map(|line| {
        let start = std::mem::replace(&mut at, 0);
        at = start + line.len() + 1;
        match line {
            _ if verbatim.iter().any(|it| it.contains(&start)) => line.to_owned(),
            _ if line.trim().is_empty() => String::new(),
            _ => format!("{wanted}{}", line.strip_prefix(own).unwrap_or(line.trim_start())),
        }
    });
    lines.collect::<Vec<_>>().join("\n")
}
