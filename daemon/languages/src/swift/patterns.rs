//! Patterns, and the statements that bind names by them.

use aracne_model::{Expr, ExprId, Spaces};

use super::lowering::Lowering;
use super::types::is_type;
use crate::common::Node;

impl Lowering<'_, '_> {
    /// Matches `value`. A bare name is declared if `binds`, as after `let`, and else compared.
    pub fn pattern(&mut self, node: Node<'_>, value: ExprId, binds: bool) {
        self.pattern_parts(&node.all_children().collect::<Vec<_>>(), value, binds);
    }

    /// In a condition, the grammar gives a pattern no node of its own.
    fn pattern_parts(&mut self, parts: &[Node<'_>], mut value: ExprId, mut binds: bool) {
        if let [.., keyword, ty] = parts
            && matches!(keyword.kind(), "as" | "is")
        {
            let ty = self.ty(*ty);
            value = self.b.instance(ty);
        }
        let (mut holder, mut case, mut depth, mut index) = (None, None, 0, 0_u32);
        for (at, &part) in parts.iter().enumerate() {
            let before = at.checked_sub(1).map_or("", |before| parts[before].kind());
            match part.kind() {
                "value_binding_pattern" => binds = true,
                "(" => depth += 1,
                "as" | "is" => break,
                "pattern" if depth > 0 => {
                    let item = match case {
                        Some(case) => self.b.implied_member(case, &index.to_string()),
                        None => self.b.add(Expr::Element { tuple: value, index }),
                    };
                    index += 1;
                    self.pattern(part, item, binds);
                }
                "pattern" => self.pattern(part, value, binds),
                "simple_identifier" if before == "." => {
                    let (ty, word) = (holder.unwrap_or_else(|| self.b.type_of(value)), self.word(part));
                    self.b.unchecked(part.span());
                    let pattern = self.b.member(ty, word, Spaces::VALUE);
                    case = Some(self.b.add(Expr::Case { value, pattern }));
                }
                "simple_identifier" if depth > 0 => {}
                "simple_identifier" if binds || part.field_name() == "bound_identifier" => {
                    self.local(part, ExprId::ABSENT, value)
                }
                _ if is_type(&part) => holder = Some(self.ty(part)),
                _ if part.is_named() => _ = self.lower_like(part, value),
                _ => {}
            }
        }
    }

    /// The conditions of `if`, `guard` and `while`, whose names go into the scope that is open.
    fn conditions(&mut self, node: Node<'_>) {
        let (mut parts, mut depth) = (Vec::new(), 0);
        for part in node.all_children().skip(1).filter(|it| !it.is_comment()) {
            depth += i32::from(part.kind() == "(") - i32::from(part.kind() == ")");
            match part.kind() {
                "{" | "else" => break,
                "," if depth == 0 => self.condition(&std::mem::take(&mut parts)),
                _ => parts.push(part),
            }
        }
        self.condition(&parts);
    }

    fn condition(&mut self, parts: &[Node<'_>]) {
        let Some(equals) = parts.iter().position(|it| it.kind() == "=") else {
            return match *parts {
                // `if let name` unwraps what it names.
                [keyword, name] if keyword.kind() == "value_binding_pattern" => {
                    let value = self.lower(name);
                    self.local(name, ExprId::ABSENT, value);
                }
                _ => parts.iter().filter(|it| it.is_named()).for_each(|&it| _ = self.lower(it)),
            };
        };
        let mut value = parts.get(equals + 1).map_or(ExprId::UNKNOWN, |&it| self.lower(it));
        let mut pattern = &parts[..equals];
        if let Some((&annotation, rest)) =
            pattern.split_last().filter(|(it, _)| it.kind() == "type_annotation")
        {
            let ty = self.written_type(annotation);
            (value, pattern) = (self.b.instance(ty), rest);
        }
        self.pattern_parts(pattern, value, false);
    }

    pub fn branch(&mut self, node: Node<'_>) {
        let is_guard = node.kind() == "guard_statement";
        let mut rest = node
            .all_children()
            .skip_while(|it| !matches!(it.kind(), "{" | "else"))
            .filter(|it| it.is_named());
        if !is_guard {
            self.b.enter_block();
            self.conditions(node);
            rest.by_ref().take_while(|it| it.kind() != "else").for_each(|it| _ = self.lower(it));
            self.b.leave();
        }
        // What a guard binds is not seen by its own `else`.
        rest.for_each(|it| _ = self.lower(it));
        if is_guard {
            self.conditions(node);
        }
    }

    pub fn each(&mut self, node: Node<'_>) {
        let sequence = self.field(node, "collection");
        let mut item = self.b.implied_member(sequence, "__each");
        if let Some(annotation) = node.child("type_annotation") {
            let ty = self.written_type(annotation);
            item = self.b.instance(ty);
        }
        self.b.enter_block();
        node.field("item").into_iter().for_each(|it| self.pattern(it, item, true));
        node.children()
            .filter(|it| matches!(it.kind(), "where_clause" | "statements"))
            .for_each(|it| _ = self.lower(it));
        self.b.leave();
    }

    pub fn switch(&mut self, node: Node<'_>) {
        let (expected, value) = (self.expected, self.field(node, "expr"));
        for entry in node.children().filter(|it| it.kind() == "switch_entry") {
            if expected.0 == node.start() {
                self.expected = (entry.child("statements").map_or(0, Node::start), expected.1);
            }
            self.arm(entry, value);
        }
    }

    /// A `case` or a `catch`.
    pub fn arm(&mut self, node: Node<'_>, value: ExprId) {
        let expected = self.expected;
        self.b.enter_block();
        for part in node.children() {
            match part.kind() {
                "switch_pattern" | "pattern" => self.pattern(part, value, false),
                _ => {
                    self.expected = expected;
                    self.lower(part);
                }
            }
        }
        self.b.leave();
    }
}
