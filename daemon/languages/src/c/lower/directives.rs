//! `#include` and `#define`. A macro's body is no syntax of its own, so it is read token by token.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, Span, SymbolId};
use rustc_hash::FxHashSet;

use super::{CALLED, Lowering, NAME};
use crate::c::includes;
use crate::c::prepare::{Class, Token, closers};

impl Lowering<'_, '_, '_> {
    pub(super) fn directives(&mut self) {
        for range in &self.prepared.directives {
            let line = &self.prepared.tokens[range.clone()];
            let [hash, directive, first, ..] = line else { continue };
            let span = Span { start: hash.start, end: line[line.len() - 1].span().end };
            match directive.text {
                // An include guard declares nothing that code uses.
                b"define" if line.len() == 3 && range.start < 10 => {}
                b"define" if first.is_word() => self.define(span, *first, &line[3..]),
                _ if matches!(first.text[0], b'"' | b'<') => self.include(span, first.start),
                _ => {}
            }
        }
    }

    fn include(&mut self, span: Span, start: u32) {
        let word = self.b.word_at(Span { start, ..span });
        let specifier = self.b.facts().text(word.text).to_owned();
        includes::note_include(self.b, &specifier);
        let header = self.b.import(word);
        let glob = self.b.glob(header);
        let condition = self.b.text(self.prepared.condition(start));
        let detail = self.b.detail(glob);
        (detail.span, detail.condition) = (span, condition);
    }

    fn define(&mut self, span: Span, name: Token<'_>, rest: &[Token<'_>]) {
        let has_parameters = rest.first().is_some_and(|it| it.text == b"(" && it.start == name.span().end);
        let close = rest.iter().position(|it| it.text == b")").filter(|_| has_parameters);
        let (parameters, body) = rest.split_at(close.map_or(0, |close| close + 1));
        let (kind, spaces) =
            if has_parameters { (Kind::Function, Spaces::MACRO) } else { (Kind::Variable, CALLED) };
        let word = self.b.word_at(name.span());
        let earlier = self.b.declared_here(word.text).filter(|&it| self.kind_of(it) == kind);
        let symbol = self.declare(kind, word, spaces);
        match earlier.and_then(|it| self.b.facts().node_of(it)) {
            // Its definitions for several builds are one resource.
            Some(first) => {
                let detail = self.b.detail(symbol);
                (detail.span, detail.part_of) = (span, first);
                self.b.flag(first, Flags::UNCHECKED);
                self.b.symbol(first).value = ExprId::UNKNOWN;
                let always =
                    self.b.text(if self.prepared.condition(span.start).is_empty() { "" } else { "\n?" });
                self.b.detail(first).condition = always;
            }
            None => {
                self.publish(symbol, span, body.first().filter(|_| has_parameters).map(|it| it.start), true)
            }
        }
        self.b.unchecked(span);
        self.b.enter(symbol);
        let inside = parameters.get(1..parameters.len().saturating_sub(1)).unwrap_or_default();
        let declared: Vec<_> = inside.split(|it| it.text == b",").filter(|it| !it.is_empty()).collect();
        for tokens in &declared {
            let word = self.b.word_at(tokens[0].span());
            let parameter = self.declare(Kind::Parameter, word, CALLED);
            if tokens.iter().any(|it| it.text == b".") {
                self.b.flag(parameter, Flags::REST);
            } else if declared.len() == 1 {
                // `F()` gives it one empty argument.
                self.b.flag(parameter, Flags::OPTIONAL);
            }
        }
        let value = self.macro_body(symbol, body);
        self.b.symbol(symbol).value = if has_parameters { ExprId::UNKNOWN } else { value };
        if !has_parameters && self.prepared.condition(span.start).is_empty() {
            self.b.flag(symbol, Flags::CONSTANT);
        }
        self.b.leave();
    }

    /// Lowers the names and calls in it. Gives its value, if it is one name or literal.
    fn macro_body(&mut self, symbol: SymbolId, body: &[Token<'_>]) -> ExprId {
        let closers = closers(body);
        let text = |at: usize| body.get(at).map_or(&[][..], |token| token.text);
        let commas = |mut at: usize, end: usize| {
            let mut count = 0;
            while at < end {
                count += usize::from(text(at) == b",");
                at = 1 + if matches!(text(at), b"(" | b"[" | b"{") { closers[at] } else { at };
            }
            count
        };
        if body.is_empty() || commas(0, body.len()) > 0 || body.iter().any(|it| it.text == b"__VA_ARGS__") {
            self.b.flag(symbol, Flags::REST);
        }
        let (mut value, mut locals) = (ExprId::UNKNOWN, FxHashSet::default());
        for (at, token) in body.iter().enumerate().filter(|(_, token)| token.is_name()) {
            let (before, after) = (text(at.wrapping_sub(1)), text(at + 1));
            let earlier = body[..at].iter().rev().find(|it| it.text != b"*");
            let follows_type = earlier
                .is_some_and(|it| it.is_primitive() || it.is_name() && (before != b"*" || after == b"="));
            if follows_type && matches!(after, b"=" | b";" | b"[" | b"," | b")") {
                locals.insert(token.text);
            }
            let follows_name = at > 1 && body[at - 2].is_name();
            let (word, object) =
                (self.b.word_at(token.span()), std::mem::replace(&mut value, ExprId::UNKNOWN));
            value = match before {
                b"#" | b"##" => continue,
                _ if after == b"##" => continue,
                b"." | b"->" if !follows_name => continue,
                b"." => self.b.member(object, word, Spaces::VALUE),
                b"->" => {
                    let target = self.b.implied_member(object, "__arrow");
                    self.b.member(target, word, Spaces::VALUE)
                }
                b"::" if follows_name => self.b.member(object, word, NAME),
                _ if locals.contains(token.text) || text(at.wrapping_sub(2)) == b">" && before == b"::" => {
                    continue;
                }
                _ => self.b.name(word, if after == b"(" { CALLED } else { NAME }),
            };
            if after == b"(" {
                let inside = at + 2..closers[at + 1];
                let arguments = match self.has(symbol, Flags::REST) {
                    true => vec![self.b.add(Expr::Spread { value: ExprId::UNKNOWN })],
                    false => vec![
                        ExprId::UNKNOWN;
                        commas(inside.start, inside.end) + usize::from(!inside.is_empty())
                    ],
                };
                self.b.call(value, &arguments);
            }
        }
        match body {
            [only] if only.class == Class::Literal => self.literal(only.text),
            _ if body.iter().all(|it| it.is_name() || it.text == b"::") && body.len() % 2 == 1 => value,
            _ => ExprId::UNKNOWN,
        }
    }
}
