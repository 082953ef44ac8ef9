//! Reads expressions straight from a macro's tokens.
//!
//! Paths, calls and method chains need no parser, and they are all that most macros are given. The same
//! reading finds the calls in tokens that are no Rust at all.

use aracne_model::{ExprId, Spaces, Span};
use smallvec::SmallVec;

use super::lowering::Lowering;
use super::types::Exprs;
use crate::common::Node;

pub type Tokens<'t> = SmallVec<[Node<'t>; 16]>;

/// What stands between a group's brackets.
pub fn inside(group: Node<'_>) -> Tokens<'_> {
    let is_bracket = |token: &Node<'_>| matches!(token.kind(), "(" | ")" | "[" | "]" | "{" | "}");
    group.all_children().filter(|token| !token.is_comment() && !is_bracket(token)).collect()
}

pub fn is_group(token: Node<'_>, opening: u8) -> bool {
    token.kind() == "token_tree" && token.bytes().first() == Some(&opening)
}

/// Whether reading these tokens gives all that parsing them would: they bind no name and spell no type.
pub fn are_plain(tokens: &[Node<'_>]) -> bool {
    let is_plain = |token: Node<'_>| match token.kind() {
        "|" | "||" | "{" | "as" | "let" => false,
        "<" => token.previous().is_some_and(|before| !matches!(before.kind(), "::" | "(" | "," | "[")),
        _ => true,
    };
    tokens.iter().all(|&token| is_plain(token) && token.descendants().all(is_plain))
}

fn is_name(token: Node<'_>) -> bool {
    matches!(token.kind(), "identifier" | "primitive_type" | "self" | "super" | "crate" | "default" | "union")
        || token.is("$crate")
}

/// Whether the name between these tokens is declared or labelled there, and refers to nothing.
fn is_label(before: Option<Node<'_>>, after: &[Node<'_>]) -> bool {
    let declares = |token: Node<'_>| {
        matches!(
            token.kind(),
            "fn" | "let" | "mod" | "struct" | "enum" | "trait" | "type" | "'" | "#" | "@" | "$"
        )
    };
    before.is_some_and(declares) || after.first().is_some_and(|next| matches!(next.kind(), ":" | "="))
}

impl Lowering<'_, '_> {
    /// The value of each part between commas.
    pub fn token_list(&mut self, tokens: &[Node<'_>]) -> Exprs {
        let parts = tokens.split(|token| token.kind() == ",").filter(|part| !part.is_empty());
        parts.map(|part| self.token_expression(part)).collect()
    }

    /// Lowers every chain in the tokens. Their value is known if there is just one.
    pub fn token_expression(&mut self, tokens: &[Node<'_>]) -> ExprId {
        let (mut rest, mut before, mut value) = (tokens, None::<Node<'_>>, None);
        while let [token, after @ ..] = rest {
            let (token, start) = (*token, rest);
            rest = after;
            let operand = if is_name(token) && !is_label(before, after) {
                Some(self.token_path(token, &mut rest))
            } else if before.is_some_and(|before| before.kind() == "#") {
                None
            } else if matches!(token.kind(), "token_tree" | "token_repetition") {
                Some(self.token_group(token))
            } else if token.kind() == "metavariable" || matches!(token.kind(), "." | "::") {
                rest = if token.is_named() { after } else { start };
                Some(ExprId::UNKNOWN)
            } else {
                self.literal(token)
            };
            if let Some(operand) = operand {
                let chain = self.token_chain(operand, &mut rest);
                value = Some(if value.is_none() { chain } else { ExprId::UNKNOWN });
            }
            if rest.len() == start.len() {
                rest = after;
            }
            before = Some(start[start.len() - rest.len() - 1]);
        }
        value.unwrap_or(ExprId::UNKNOWN)
    }

    fn token_group(&mut self, group: Node<'_>) -> ExprId {
        match self.token_list(&inside(group))[..] {
            [only] if is_group(group, b'(') => only,
            ref items if is_group(group, b'(') => self.b.tuple(items),
            [first, ..] if is_group(group, b'[') => self.wrapped("__slice", |_| first),
            _ => ExprId::UNKNOWN,
        }
    }

    fn token_path<'t>(&mut self, first: Node<'t>, rest: &mut &[Node<'t>]) -> ExprId {
        let (mut object, mut name) = (None, first);
        while let [colons, next, after @ ..] = rest
            && colons.kind() == "::"
            && is_name(*next)
        {
            object = Some(self.segment(object, name, Spaces::TYPE));
            (name, *rest) = (*next, after);
        }
        match rest {
            [bang, group, after @ ..] if bang.kind() == "!" && group.kind() == "token_tree" => {
                *rest = after;
                self.invoke(name, *group, |this| this.segment(object, name, Spaces::MACRO))
            }
            [next, ..] if next.kind() == "::" => self.segment(object, name, Spaces::TYPE | Spaces::VALUE),
            _ if object.is_none() && name.kind() == "self" => self.receiver(name),
            [next, ..] if is_group(*next, b'(') => self.segment(object, name, Spaces::VALUE),
            _ if super::paths::is_capitalized(name) => {
                let path = self.segment(object, name, Spaces::VALUE | Spaces::TYPE);
                self.path_value(path, name)
            }
            _ => self.segment(object, name, Spaces::VALUE),
        }
    }

    fn token_chain(&mut self, mut value: ExprId, rest: &mut &[Node<'_>]) -> ExprId {
        loop {
            let (next, used) = match **rest {
                [dot, word, ..] if dot.kind() == "." && word.kind() == "await" => (self.awaited(value), 2),
                [dot, name, list, ..] if dot.kind() == "." && is_name(name) && is_group(list, b'(') => {
                    (self.method(value, name), 2)
                }
                [dot, name, ..]
                    if dot.kind() == "." && (is_name(name) || name.kind() == "integer_literal") =>
                {
                    (self.field(value, name), 2)
                }
                [colons, name, ..] if colons.kind() == "::" && is_name(name) => {
                    (self.segment(Some(value), name, Spaces::VALUE | Spaces::TYPE), 2)
                }
                [mark, ..] if mark.kind() == "?" => (self.payload(value), 1),
                [list, ..] if is_group(list, b'(') => {
                    let arguments = self.token_list(&inside(list));
                    (self.b.call(value, &arguments), 1)
                }
                [list, ..] if is_group(list, b'[') => {
                    let index = self.token_expression(&inside(list));
                    let is_range = list.has("..") || list.has("..=");
                    (if is_range { value } else { self.b.implied_call(value, "index", &[index]) }, 1)
                }
                _ => return value,
            };
            (value, *rest) = (next, &rest[used..]);
        }
    }

    /// The variables that a format string captures: `{name}`, `{name:?}`, `{:width$}`.
    pub fn captures(&mut self, string: Node<'_>, tokens: &[Node<'_>]) {
        let is_argument =
            |name: &[u8]| tokens.windows(2).any(|it| it[0].bytes() == name && it[1].kind() == "=");
        let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
        for content in string.children().filter(|part| part.kind() == "string_content") {
            let (text, mut at) = (content.bytes(), 0);
            while let Some(open) = memchr::memchr(b'{', &text[at..]).map(|found| at + found + 1) {
                if text.get(open) == Some(&b'{') {
                    at = open + 1;
                    continue;
                }
                let Some(length) = memchr::memchr(b'}', &text[open..]) else { break };
                at = open;
                for word in text[open..open + length].split(|byte| !is_letter(byte)) {
                    let end = at + word.len();
                    let is_variable = text[end] == b'$' || (at == open && matches!(text[end], b'}' | b':'));
                    if is_variable
                        && word.first().is_some_and(|it| !it.is_ascii_digit())
                        && !is_argument(word)
                    {
                        let start = content.start() + at as u32;
                        let word = self.b.word_at(Span { start, end: start + word.len() as u32 });
                        self.b.name(word, Spaces::VALUE);
                    }
                    at = end + 1;
                }
            }
        }
    }
}
