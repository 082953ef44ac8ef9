//! Patterns: each name that one binds gets the part of the value that it stands for.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, SymbolId};

use super::lowering::Lowering;
use super::paths::is_capitalized;
use crate::common::Node;

/// The items of a tuple or slice pattern, `_` included.
fn items(pattern: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_item = |node: &Node<'_>| (node.is_named() && !node.is_comment()) || node.kind() == "_";
    pattern.all_children().filter(is_item).filter(|node| node.field_name() != "type")
}

/// Whether a name stands where a pattern cannot fail, and so is no constant.
fn always_matches(name: Node<'_>) -> bool {
    let mut around = std::iter::successors(name.parent(), |node| node.parent());
    let is_plain = |node: &Node<'_>| matches!(node.kind(), "tuple_pattern" | "reference_pattern");
    around.find(|node| !is_plain(node)).is_some_and(|holder| match holder.kind() {
        "let_declaration" => holder.field("alternative").is_none(),
        kind => matches!(
            kind,
            "for_expression" | "parameter" | "closure_parameters" | "mut_pattern" | "ref_pattern"
        ),
    })
}

impl Lowering<'_, '_> {
    pub fn pattern(&mut self, node: Node<'_>, value: ExprId) {
        match node.kind() {
            // Only resolution could tell a constant from a new name; the compiler's own lints go by case.
            "identifier" if !is_capitalized(node) || always_matches(node) => _ = self.local(node, value),
            "identifier" | "scoped_identifier" | "generic_pattern" => _ = self.path(node, Spaces::VALUE),
            "tuple_pattern" if !node.has(",") => items(node).for_each(|inner| self.pattern(inner, value)),
            "tuple_pattern" => {
                self.positional(node, |this, index| this.b.add(Expr::Element { tuple: value, index }));
            }
            "tuple_struct_pattern" => {
                let case = self.case(node, value);
                self.positional(node, |this, index| this.b.implied_member(case, &index.to_string()));
            }
            "struct_pattern" => self.struct_pattern(node, value),
            "slice_pattern" => {
                let element = self.element(value);
                for item in items(node) {
                    self.pattern(item, if item.bytes().ends_with(b"..") { value } else { element });
                }
            }
            "captured_pattern" => {
                let mut parts = node.children();
                let name = parts.next();
                parts.for_each(|inner| self.pattern(inner, value));
                name.into_iter().for_each(|name| _ = self.local(name, value));
            }
            "or_pattern" => self.alternatives(node, value),
            "const_block" | "macro_invocation" => _ = self.expression(node),
            _ => node.children().for_each(|inner| self.pattern(inner, value)),
        }
    }

    pub fn local(&mut self, name: Node<'_>, value: ExprId) -> SymbolId {
        let word = self.word(name);
        let id = self.b.declare_from_here(Kind::Local, word);
        let symbol = self.b.symbol(id);
        (symbol.value, symbol.spaces) = (value, Spaces::VALUE);
        id
    }

    /// Each alternative binds the same names, which the first one declares for good.
    fn alternatives(&mut self, node: Node<'_>, value: ExprId) {
        let mut alternatives = node.children();
        let first = alternatives.next();
        for later in alternatives {
            self.b.enter_block();
            self.pattern(later, value);
            self.b.leave();
        }
        first.into_iter().for_each(|first| self.pattern(first, value));
    }

    /// After `..`, positions count from an end that we do not know.
    fn positional(&mut self, node: Node<'_>, part: impl Fn(&mut Self, u32) -> ExprId) {
        let mut is_counted = true;
        for (index, item) in (0..).zip(items(node)) {
            is_counted &= item.kind() != "remaining_field_pattern";
            if item.is_named() {
                let value = if is_counted { part(self, index) } else { ExprId::UNKNOWN };
                self.pattern(item, value);
            }
        }
    }

    fn case(&mut self, node: Node<'_>, value: ExprId) -> ExprId {
        let Some(path) = node.field("type") else { return ExprId::UNKNOWN };
        let pattern = self.path(path, Spaces::VALUE | Spaces::TYPE);
        self.b.add(Expr::Case { value, pattern })
    }

    fn struct_pattern(&mut self, node: Node<'_>, value: ExprId) {
        let case = self.case(node, value);
        for field in node.children().filter(|child| child.kind() == "field_pattern") {
            let Some(name) = field.field("name") else { continue };
            let word = self.word(name);
            let part = self.b.member(case, word, Spaces::FIELD);
            match field.field("pattern") {
                Some(inner) => self.pattern(inner, part),
                None => _ = self.local(name, part),
            }
        }
    }

    pub fn let_declaration(&mut self, node: Node<'_>) {
        let (annotation, written) = (node.field("type"), node.field("value"));
        let (ty, value) = self.initializer(annotation, written);
        self.expression_in(node, "alternative");
        let Some(pattern) = node.field("pattern") else { return };
        if pattern.kind() != "identifier" {
            let value = if ty.is_present() { self.b.instance(ty) } else { value };
            return self.pattern(pattern, value);
        }
        let id = self.local(pattern, value);
        self.b.symbol(id).ty = ty;
        if !node.has("mutable_specifier") {
            self.b.flag(id, Flags::CONSTANT);
        }
        if !ty.is_present() {
            self.await_completion(id, written);
        }
    }
}
