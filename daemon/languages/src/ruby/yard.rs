//! Comments: a description, and the types in YARD's tags.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, Span, SymbolId};

use super::lowering::{CONSTANT, Lowering, This};
use crate::common::tags::{self, Tag};
use crate::common::{Node, licence};

/// How the lines start that speak to a tool.
const PRAGMAS: [&str; 9] =
    ["!", "-*-", ":", "coding:", "encoding:", "frozen_string_literal:", "rubocop:", "typed:", "standard:"];

/// Values of the types that a method's tags give.
#[derive(Default)]
pub(super) struct Documented<'s> {
    pub parameters: Vec<(&'s str, ExprId)>,
    pub result: Option<ExprId>,
    pub yielded: Option<ExprId>,
}

impl<'s> Lowering<'_, 's> {
    /// The comment lines directly above the line that a node starts on. The grammar puts them in many places.
    fn comment_above(&self, node: Node<'_>) -> Span {
        let source = self.b.source();
        let line_start = |at: usize| memchr::memrchr(b'\n', &source[..at]).map_or(0, |newline| newline + 1);
        let end = line_start(node.start() as usize);
        let before = source[end..node.start() as usize].trim_ascii();
        let mut start = end;
        while start > 0 && before.iter().all(|&byte| byte.is_ascii_lowercase() || byte == b'_') {
            let above = line_start(start - 1);
            let line = &source[above..start];
            if !line.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(line).trim_ascii_start().starts_with(b"#") {
                break;
            }
            start = above;
        }
        Span { start: start as u32, end: end as u32 }
    }

    /// Makes it a node with a description.
    pub fn publish(&mut self, id: SymbolId, whole: Node<'_>, body: Option<u32>) {
        self.b.node(id, whole.span(), body);
        let comment = String::from_utf8_lossy(&self.b.source()[self.comment_above(whole).range()]);
        let summary = tags::summary(comment.trim_start_matches('\u{FEFF}'));
        let lines: Vec<&str> =
            summary.lines().filter(|line| !PRAGMAS.iter().any(|it| line.starts_with(it))).collect();
        let doc = lines.join("\n");
        if !doc.trim().is_empty() && !licence::is_licence(&doc) {
            self.b.describe(id, &doc);
        }
    }

    pub fn class_tags(&mut self, class: SymbolId, node: Node<'_>) {
        for mut tag in tags::tags(self.b.source(), self.comment_above(node)) {
            if let Some((_, name)) = (tag.name == "generic").then(|| tag.word(b"")).flatten() {
                let name = self.b.word_at(name);
                self.b.declare(Kind::TypeParameter, name);
            } else if tag.name == "inherits" && self.is_prelude && tag.eat("[") {
                let base = self.types(&mut tag);
                self.inherit(class, base);
            }
        }
        // Only a field can stand for the class itself, which is what calling `new` must run.
        if self.is_prelude && self.b.facts().symbol_text(class) == "Object" {
            let (name, this) = (self.b.made_up("new"), self.this());
            let new = self.declare(class, Kind::Field, name, Spaces::METHOD, false);
            self.b.symbol(new).ty = this;
            self.b.flag(new, Flags::CONSTANT);
        }
    }

    pub fn method_tags(&mut self, node: Node<'_>) -> Documented<'s> {
        let (mut documented, mut results, mut yielded) = (Documented::default(), Vec::new(), Vec::new());
        for mut tag in tags::tags(self.b.source(), self.comment_above(node)) {
            if !matches!(tag.name, "param" | "return" | "yieldparam") {
                continue;
            }
            // The name may stand before the types or after them.
            let before = tag.word(b"");
            if !tag.eat("[") {
                continue;
            }
            let ty = self.types(&mut tag);
            let value = self.b.instance(ty);
            match (tag.name, tag.eat("]").then(|| before.or_else(|| tag.word(b"")))) {
                ("return", Some(_)) => results.push(value),
                ("yieldparam", Some(_)) => yielded.push(value),
                (_, Some(Some((name, _)))) => documented.parameters.push((name, value)),
                _ => {}
            }
        }
        documented.result = (!results.is_empty()).then(|| self.b.either(&results));
        documented.yielded = if yielded.len() > 1 { Some(self.b.tuple(&yielded)) } else { yielded.pop() };
        documented
    }

    fn list_of_types(&mut self, tag: &mut Tag<'s>) -> Vec<ExprId> {
        let mut types = Vec::new();
        while types.is_empty() || tag.eat(",") {
            types.push(tag.nested(|tag| self.one_type(tag)).unwrap_or(ExprId::UNKNOWN));
        }
        types
    }

    fn types(&mut self, tag: &mut Tag<'s>) -> ExprId {
        let types = self.list_of_types(tag);
        self.b.either(&types)
    }

    fn one_type(&mut self, tag: &mut Tag<'s>) -> ExprId {
        let is_absolute = tag.eat("::");
        let Some((name, span)) = tag.word(b"#?") else { return ExprId::UNKNOWN };
        let word = self.b.word_at(span);
        let mut ty = match (name, self.context.this) {
            ("nil" | "void" | "false", _) => ExprId::NULL,
            ("self", This::Instance(class)) => {
                let this = self.b.add(Expr::This { class });
                self.b.type_of(this)
            }
            ("Array" | "Hash" | "Set" | "Enumerable" | "Enumerator" | "String" | "Symbol", _) => {
                self.b.builtin(name)
            }
            ("Object" | "Class", _) => ExprId::UNKNOWN,
            _ if !name.starts_with(char::is_uppercase) => ExprId::UNKNOWN,
            _ if is_absolute => self.constant_in(None, word),
            _ => self.b.name(word, CONSTANT),
        };
        while let Some((_, inner)) = tag.eat_adjacent("::").then(|| tag.word(b"")).flatten() {
            let word = self.b.word_at(inner);
            ty = self.constant_in(Some(ty), word);
        }
        if tag.eat_adjacent("(") {
            let items = self.list_of_types(tag);
            tag.eat(")");
            return self.b.tuple(&items);
        }
        if !(tag.eat_adjacent("<") || tag.eat_adjacent("{")) {
            return ty;
        }
        let mut arguments = self.list_of_types(tag);
        if tag.eat("=>") {
            arguments = vec![self.b.either(&arguments), self.types(tag)];
        } else if name != "Hash" {
            arguments = vec![self.b.either(&arguments)];
        }
        _ = tag.eat(">") || tag.eat("}");
        if name == "Class" { self.b.type_of(arguments[0]) } else { self.b.apply(ty, &arguments) }
    }
}
