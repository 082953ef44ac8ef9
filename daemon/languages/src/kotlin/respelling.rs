//! Valid code that the grammar misreads, spelled at the same length in a way that it reads well.

use aracne_model::Span;

use super::GRAMMAR;
use super::conventions::LEXICON;
use crate::common::{Builder, Node, Tree};

/// A modifier that tells us nothing.
const STAND_IN: &[u8] = b"open";

const MODIFIERS: &str = "abstract actual annotation const data enum expect external final infix inline inner internal \
                         lateinit open operator override private protected public sealed suspend tailrec value";

/// Nothing if there is no need.
pub(super) fn respell(b: &Builder<'_>, root: Node<'_>) -> Option<Vec<u8>> {
    let (source, mut at) = (b.source(), 0);
    let (mut text, has_errors) = (source.to_vec(), !b.facts().error_lines.is_empty());
    for node in root.descendants() {
        let start = node.start() as usize;
        match node.kind() {
            // The delegate is then read as one more base; see `is_delegate`.
            "by" if node.parent().is_some_and(takes_body) => text[node.span().range()].copy_from_slice(b", "),
            // An annotated declaration may be read as an expression of its words. See `hidden_annotations`.
            "annotated_expression" if text.get(start) == Some(&b'@') => {
                let length = annotations_length(&source[start..]);
                if length > STAND_IN.len() && starts_declaration(&source[start + length..]) {
                    text[start..start + length].fill(b' ');
                    text[start..start + STAND_IN.len()].copy_from_slice(STAND_IN);
                }
            }
            _ => {}
        }
    }
    // The grammar wants a line break between a class's last member and its closing brace.
    while has_errors && at < source.len() {
        let rest = &source[at..];
        if rest.starts_with(b" }") {
            text[at] = b'\n';
        }
        at += LEXICON.comment_length(rest).or_else(|| LEXICON.literal_length(rest)).unwrap_or(1);
    }
    (text != source).then_some(text)
}

/// In `class Pan : Fryer by inner { … }`, the body is read as a lambda that is passed to `inner`.
fn takes_body(node: Node<'_>) -> bool {
    node.kind() == "explicit_delegation"
        && node.children().last().is_some_and(|call| call.has("annotated_lambda"))
}

pub(super) fn is_delegate(b: &Builder<'_>, specifier: Node<'_>) -> bool {
    specifier.previous().is_some_and(|comma| b.source()[comma.start() as usize] == b'b')
}

/// The length of the annotations that a text starts with, and of the blanks and comments after each.
fn annotations_length(text: &[u8]) -> usize {
    let (mut at, mut depth, mut is_in_name) = (0, 0, false);
    while let Some(&byte) = text.get(at) {
        let skipped = LEXICON.comment_length(&text[at..]).or_else(|| LEXICON.literal_length(&text[at..]));
        match byte {
            _ if skipped.is_some() => {}
            b'(' => depth += 1,
            b')' => depth -= 1,
            _ if depth > 0 => {}
            b'@' => is_in_name = true,
            _ if byte.is_ascii_whitespace() => is_in_name = false,
            _ if !is_in_name => break,
            _ => {}
        }
        at += skipped.unwrap_or(1);
    }
    at
}

fn starts_declaration(text: &[u8]) -> bool {
    let is_among = |words: &str, word: &[u8]| words.split(' ').any(|it| it.as_bytes() == word);
    let words = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let mut rest = words.skip_while(|word| is_among(MODIFIERS, word));
    rest.next().is_some_and(|word| is_among("class fun interface object typealias val var", word))
        && rest.next().is_some_and(|name| !matches!(name[0], b':' | b'{'))
}

/// The annotations that this modifier stands in for, parsed where only a declaration can follow them.
pub(super) fn hidden_annotations<'s>(source: &'s [u8], modifier: Node<'_>) -> Option<Tree<'s>> {
    let (start, rest) = (modifier.start(), &source[modifier.start() as usize..]);
    let end =
        (rest.starts_with(b"@") && modifier.kind() != "annotation").then(|| annotations_length(rest))?;
    Tree::fragment(&GRAMMAR, source, "class A {\n", Span { start, end: start + end as u32 }, " fun f()\n}")
        .ok()
}
