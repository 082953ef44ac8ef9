//! A macro's invocation is a call of it, whose arguments are read as the Rust that they look like.

use aracne_model::{ExprId, Spaces, Span};

use super::GRAMMAR;
use super::lowering::Lowering;
use super::macros::declares_items;
use super::paths::last_segment;
use super::tokens::{are_plain, inside, is_group};
use super::types::Exprs;
use crate::common::{Node, Tree};

/// Each level of macros parses its text once more, so deeper ones are only read as tokens.
const MAX_FRAGMENT_DEPTH: u8 = 8;

/// What a well-known macro does with its tokens.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// Takes expressions, one of which may be a format string.
    Formats,
    /// As `Formats`, and never returns.
    Panics,
    Vector,
    Matches,
    /// Has arms of the form `pattern = future => body`.
    Selects,
    /// Gives a tuple of what its futures give.
    Joins,
    /// Gives its argument back, or a pointer to it.
    Passes,
    /// Gives what `?` would.
    Unwraps,
    /// Its tokens are data, or another program's code.
    Quotes,
    Other,
}

pub fn shape(name: Node<'_>) -> Shape {
    match name.bytes() {
        b"assert" | b"assert_eq" | b"assert_ne" | b"debug_assert" | b"debug_assert_eq"
        | b"debug_assert_ne" | b"format" | b"format_args" | b"print" | b"println" | b"eprint"
        | b"eprintln" | b"write" | b"writeln" => Shape::Formats,
        b"panic" | b"todo" | b"unimplemented" | b"unreachable" | b"bail" => Shape::Panics,
        b"vec" => Shape::Vector,
        b"matches" | b"assert_matches" => Shape::Matches,
        b"select" | b"select_biased" => Shape::Selects,
        b"join" => Shape::Joins,
        b"dbg" | b"pin" => Shape::Passes,
        b"ready" | b"r#try" | b"try" => Shape::Unwraps,
        b"cfg"
        | b"stringify"
        | b"quote"
        | b"quote_spanned"
        | b"parse_quote"
        | b"parse_quote_spanned"
        | b"compile_error" => Shape::Quotes,
        _ => Shape::Other,
    }
}

/// Whether a statement looks like `make!(name)`, `make!(name, …)` or `bind!(… = …)`, with no format string.
fn may_declare(name: Node<'_>, tokens: &[Node<'_>]) -> bool {
    let starts_with_name = tokens.first().is_some_and(|first| first.kind() == "identifier")
        && tokens.get(1).is_none_or(|next| matches!(next.kind(), "," | ":" | ";" | "=>"));
    let declares_function = tokens.iter().any(|token| token.kind() == "fn");
    matches!(shape(name), Shape::Other | Shape::Passes)
        && (declares_function || tokens.iter().all(|token| token.kind() != "string_literal"))
        && (starts_with_name || declares_items(tokens) || tokens.iter().any(|token| token.kind() == "="))
}

/// In a macro that we do not know, such as a logger's, it is the first string that stands alone.
fn format_string<'t>(name: Node<'_>, tokens: &[Node<'t>]) -> Option<Node<'t>> {
    let is_comparison = name.bytes().ends_with(b"_eq") || name.bytes().ends_with(b"_ne");
    let parts = tokens.split(|token| token.kind() == ",").skip(if is_comparison { 2 } else { 0 });
    let mut lone = parts.filter_map(|part| part.first().copied().filter(|_| part.len() == 1));
    let may_format = matches!(shape(name), Shape::Formats | Shape::Panics | Shape::Other);
    lone.find(|token| may_format && token.kind().ends_with("string_literal"))
}

pub fn span_of(tokens: &[Node<'_>]) -> Option<Span> {
    Some(tokens.first()?.span().to(tokens.last()?.span()))
}

impl Lowering<'_, '_> {
    /// Lowers `piece` as parsed between two strings, if it is valid there.
    pub fn reparsed<T>(
        &mut self,
        (before, piece, after): (&str, Span, &str),
        lower: impl FnOnce(&mut Self, Node<'_>) -> Option<T>,
    ) -> Option<T> {
        if self.fragment_depth == MAX_FRAGMENT_DEPTH {
            return None;
        }
        let tree = Tree::fragment(&GRAMMAR, self.b.source(), before, piece, after).ok()?;
        if !tree.error_positions().is_empty() {
            return None;
        }
        self.fragment_depth += 1;
        let result = lower(self, tree.root());
        self.fragment_depth -= 1;
        result
    }

    pub fn macro_call(&mut self, node: Node<'_>) -> ExprId {
        let (Some(path), Some(group)) = (node.field("macro"), node.child("token_tree")) else {
            return ExprId::UNKNOWN;
        };
        let is_statement =
            node.parent().is_some_and(|it| matches!(it.kind(), "expression_statement" | "block"));
        let name = last_segment(path);
        if is_statement && may_declare(name, &inside(group)) {
            self.may_declare_anything();
        }
        self.invoke(name, group, |this| this.path(path, Spaces::MACRO))
    }

    /// A bare macro name may come from anywhere, so it is never said to be missing.
    pub fn macro_callee(&mut self, name: Node<'_>, path: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        let is_bare = name.previous().is_none_or(|before| before.kind() != "::");
        if is_bare { self.unchecked(path) } else { path(self) }
    }

    /// An invocation among statements, or inside an expression.
    pub fn invoke(
        &mut self,
        name: Node<'_>,
        group: Node<'_>,
        path: impl FnOnce(&mut Self) -> ExprId,
    ) -> ExprId {
        let callee = self.macro_callee(name, path);
        let (shape, tokens) = (shape(name), inside(group));
        let arguments = match shape {
            Shape::Quotes => Exprs::new(),
            Shape::Matches => self.pattern_test(&tokens),
            Shape::Selects => self.unchecked(|this| this.token_arms(&tokens, true)),
            Shape::Other if declares_items(&tokens) && self.items(name, group) => Exprs::new(),
            Shape::Formats | Shape::Vector => self.arguments(&tokens),
            _ => self.unchecked(|this| this.arguments(&tokens)),
        };
        if let Some(string) = format_string(name, &tokens).filter(|it| it.bytes().contains(&b'{')) {
            self.unchecked(|this| this.captures(string, &tokens));
        }
        let call = self.b.call(callee, &arguments);
        let first = arguments.first().copied().unwrap_or(ExprId::UNKNOWN);
        match shape {
            Shape::Formats if name.is("format") => self.b.literal("String"),
            Shape::Panics => ExprId::NULL,
            Shape::Vector => self.wrapped("Vec", |_| first),
            Shape::Matches => self.b.literal("bool"),
            Shape::Passes => first,
            Shape::Joins => {
                let results: Exprs = arguments.iter().map(|&future| self.awaited(future)).collect();
                self.b.tuple(&results)
            }
            Shape::Unwraps => self.payload(first),
            _ => call,
        }
    }

    fn arguments(&mut self, tokens: &[Node<'_>]) -> Exprs {
        let Some(piece) = span_of(tokens) else { return Exprs::new() };
        let has_arms = tokens.iter().any(|token| token.kind() == "=>");
        if !has_arms && are_plain(tokens) {
            let parts = tokens.split(|token| token.kind() == ";");
            return parts.flat_map(|part| self.token_list(part)).collect();
        }
        let as_list = |this: &mut Self, root: Node<'_>| {
            let items = root.first_child()?.first_child()?.children();
            let named = items
                .map(|it| it.field("right").filter(|_| it.kind() == "assignment_expression").unwrap_or(it));
            Some(named.map(|item| this.expression(item)).collect())
        };
        let as_block = |this: &mut Self, root: Node<'_>| Some(Exprs::from_elem(this.statements(root), 1));
        if !has_arms && let Some(values) = self.reparsed(("[", piece, "];"), as_list) {
            return values;
        }
        let has_statements = !has_arms && tokens.iter().any(|token| token.kind() == ";");
        if has_statements && let Some(values) = self.reparsed(("{", piece, "}"), as_block) {
            return values;
        }
        self.unchecked(|this| this.token_arms(tokens, false))
    }

    /// Tokens in a macro's own syntax, of which what follows each `=>` is Rust again. Gives no values.
    fn token_arms(&mut self, tokens: &[Node<'_>], awaits: bool) -> Exprs {
        let mut rest = tokens;
        while let Some(arrow) = rest.iter().position(|token| token.kind() == "=>") {
            let (head, after) = (&rest[..arrow], &rest[arrow + 1..]);
            let length = match after.first() {
                Some(&block) if is_group(block, b'{') => 1,
                _ => after.iter().take_while(|token| !matches!(token.kind(), "," | "=>")).count(),
            };
            self.b.enter_block();
            match head.iter().position(|token| awaits && token.kind() == "=") {
                Some(equals) => self.select_head(&head[..equals], &head[equals + 1..]),
                None => _ = self.token_list(head),
            }
            self.arguments(&after[..length]);
            self.b.leave();
            rest = &after[length..];
        }
        self.token_list(rest);
        Exprs::new()
    }

    /// `pattern = future, if condition`, after whatever ended the arm before.
    fn select_head(&mut self, pattern: &[Node<'_>], future: &[Node<'_>]) {
        let mut parts = future.splitn(2, |token| token.kind() == ",");
        let future = self.arguments(parts.next().unwrap_or_default());
        self.token_list(parts.next().unwrap_or_default());
        let value = self.awaited(future.first().copied().unwrap_or(ExprId::UNKNOWN));
        let pattern = pattern.rsplit(|token| matches!(token.kind(), "," | ";")).next().and_then(span_of);
        let bind = |this: &mut Self, root: Node<'_>| {
            this.pattern(root.first_child()?.field("pattern")?, value);
            Some(())
        };
        pattern.and_then(|piece| self.reparsed(("let ", piece, ";"), bind));
    }

    /// The arguments of `matches!`: a value, then a pattern.
    fn pattern_test(&mut self, tokens: &[Node<'_>]) -> Exprs {
        let mut parts = tokens.split(|token| token.kind() == ",");
        let values = self.arguments(parts.next().unwrap_or_default());
        let value = values.first().copied().unwrap_or(ExprId::UNKNOWN);
        let pattern = parts.next().unwrap_or_default();
        let as_arm = |this: &mut Self, root: Node<'_>| {
            Some(this.arms(root.descendants().find(|node| node.kind() == "match_block")?, value))
        };
        if span_of(pattern).and_then(|piece| self.reparsed(("match 0{", piece, "=>0}"), as_arm)).is_none() {
            self.unchecked(|this| this.token_list(pattern));
        }
        for part in parts {
            self.unchecked(|this| this.token_list(part));
        }
        values
    }
}
