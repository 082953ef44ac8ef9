//! The one matcher for lines, names and descriptions.

use std::ops::Range;

use aracne_topology::{Decl, id_tokens};
use grep_matcher::Matcher;
use grep_regex::RegexMatcherBuilder;
use regex_syntax::ParserBuilder;

use super::GrepRequest;
use super::needle::Needle;
use super::screen::Screened;
use crate::Error;

const MAX_PATTERN_BYTES: usize = 64 * 1024;
const MAX_COMPILED_BYTES: usize = 32 << 20;

#[derive(Clone, Debug)]
pub struct Pattern {
    pub matcher: Screened,
    pub needle: Option<Needle>,
    /// It may match a name though not the line that the name stands in.
    is_anchored: bool,
    /// It may be the end of an ID, such as `Cart.add`.
    pub is_qualified: bool,
}

/// How well a declaration's name fits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Whole,
    Part,
}

impl Pattern {
    pub fn new(request: &GrepRequest) -> Result<Pattern, Error> {
        let text = request.pattern.as_str();
        if text.len() > MAX_PATTERN_BYTES {
            return Err(Error::Invalid(format!("a pattern has at most {MAX_PATTERN_BYTES} bytes")));
        }
        let is_word = |character: char| character.is_alphanumeric() || character == '_';
        if request.whole_word && (text.is_empty() || !text.chars().all(is_word)) {
            let advice = "-w takes a pattern of letters, digits and `_` only; put `\\b` around any other";
            return Err(Error::Invalid(advice.to_owned()));
        }
        // Parsed here first, as typed: the matcher puts a group around it, which would make `a)(b` mean `ab`.
        let regex = if request.fixed_string { &regex_syntax::escape(text) } else { text };
        let mut parser = ParserBuilder::new().case_insensitive(request.ignore_case).utf8(false).build();
        let regex = parser.parse(regex).map_err(bad_pattern)?;
        let matcher = RegexMatcherBuilder::new()
            .case_insensitive(request.ignore_case)
            .fixed_strings(request.fixed_string)
            .word(request.whole_word)
            .whole_line(request.whole_line)
            .multi_line(true)
            // `$` matches before a CRLF too, unless the pattern itself is after the CR.
            .crlf(!text.contains("\\r") && !text.contains('\r'))
            .line_terminator(Some(b'\n'))
            .size_limit(MAX_COMPILED_BYTES)
            .build(text)
            .map_err(bad_pattern)?;
        let is_anchored =
            request.whole_line || ["^", "$", "\\A", "\\z"].iter().any(|anchor| text.contains(anchor));
        let is_id_like = text.chars().all(|character| is_word(character) || ".:\\()/^$".contains(character));
        let needle = Needle::of(&regex);
        Ok(Pattern {
            matcher: Screened::new(matcher, &regex, needle.is_some()),
            needle,
            is_anchored,
            is_qualified: is_id_like && (text.contains('.') || text.contains("::")),
        })
    }

    /// Whether a file in which no line matches may still declare a name that does.
    pub fn may_match_names_alone(&self) -> bool {
        self.is_anchored || self.is_qualified
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.matcher.is_match(text.as_bytes()).unwrap_or(false)
    }

    pub fn find(&self, text: &[u8], from: usize) -> Option<Range<usize>> {
        self.matcher.find_at(text, from).ok().flatten().map(|found| found.start()..found.end())
    }

    /// `scratch` saves an allocation for each node.
    pub fn fit(&self, node: Decl<'_>, scratch: &mut String) -> Option<Fit> {
        let name = node.name();
        if let Some(found) = self.find(name.as_bytes(), 0).filter(|found| !found.is_empty()) {
            return Some(if found.len() == name.len() { Fit::Whole } else { Fit::Part });
        }
        if !self.is_qualified {
            return None;
        }
        // The last two segments of its ID, of which the match must touch both.
        let parent = match node.at(node.symbol().parent) {
            parent if parent.is_file() => id_tokens(&node.file.placement().prefix).next_back()?,
            parent => parent.name(),
        };
        scratch.clear();
        scratch.extend([parent, node.file.profile().separator, name]);
        let found = self.find(scratch.as_bytes(), 0)?;
        let spans_both = found.start < parent.len() && found.end > scratch.len() - name.len();
        spans_both.then_some(if found.len() == scratch.len() { Fit::Whole } else { Fit::Part })
    }
}

fn bad_pattern(error: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("bad pattern (-F takes it as plain text): {error}"))
}
