//! Functions, closures and their parameters.

use aracne_model::{ExprId, Flags, Kind, Spaces, SymbolId};

use super::attributes::Attributes;
use super::lowering::Lowering;
use crate::common::{Node, Word};

impl Lowering<'_, '_> {
    pub fn closure(&mut self, node: Node<'_>) -> ExprId {
        let id = self.b.anonymous(Kind::Lambda);
        if node.has("async") {
            self.b.flag(id, Flags::ASYNC);
        }
        self.b.enter(id);
        if let Some(list) = node.field("parameters") {
            self.parameters(list);
        }
        self.b.symbol(id).ty = node.field("return_type").map_or(ExprId::ABSENT, |ty| self.ty(ty));
        let value = self.expression_in(node, "body");
        self.b.returned(value);
        self.b.leave();
        self.b.refer(id)
    }

    pub fn function(&mut self, node: Node<'_>, attributes: &Attributes<'_>) {
        let Some(name) = node.field("name") else { return };
        let parameters = node.field("parameters");
        let has_receiver = parameters.is_some_and(|list| list.children().any(is_receiver));
        let spaces = if has_receiver { Spaces::VALUE | Spaces::METHOD } else { Spaces::VALUE };
        let owner = self.b.facts().symbol(self.b.current()).clone();
        let id = self.declare_item(Kind::Function, node, name, spaces);
        self.annotate(id, attributes);
        let (body, mut flags) = (node.field("body"), Flags::empty());
        if owner.kind.holds_methods() {
            flags.set(Flags::EXPORTED, owner.is(Flags::EXPORTED));
            flags.set(Flags::STATIC, !has_receiver);
            flags.set(Flags::CONSTRUCTOR, !has_receiver && owner.kind == Kind::Extension && name.is("new"));
            flags.set(Flags::ABSTRACT, owner.kind == Kind::Interface && body.is_none() && !self.is_prelude);
        }
        flags.set(Flags::ASYNC, node.child("function_modifiers").is_some_and(|it| it.has("async")));
        let receiver = parameters.and_then(|list| list.child("self_parameter"));
        flags.set(Flags::BY_REFERENCE, receiver.is_some_and(|it| it.has("&") && it.has("mutable_specifier")));
        self.b.flag(id, flags);
        self.procedural_macro(id, name, attributes);
        self.b.enter(id);
        self.generics(node);
        if let Some(list) = parameters {
            self.parameters(list);
        }
        let result = node.field("return_type").map_or(ExprId::NULL, |ty| self.ty(ty));
        self.b.symbol(id).ty = result;
        if let Some(body) = body {
            let value = self.expression_as(body, |_| result);
            self.b.returned(value);
        }
        self.b.leave();
    }

    /// The parameters of a function or closure.
    pub fn parameters(&mut self, list: Node<'_>) {
        let mut flags = Flags::empty();
        for node in list.all_children().filter(|node| node.is_named() || node.kind() == "_") {
            if node.kind() == "attribute_item" {
                flags.set(Flags::OPTIONAL, node.bytes().starts_with(b"#[cfg("));
            } else if !node.is_comment() {
                let id = self.parameter(node, list.kind() == "closure_parameters");
                self.b.flag(id, std::mem::take(&mut flags));
            }
        }
    }

    fn parameter(&mut self, node: Node<'_>, is_of_closure: bool) -> SymbolId {
        let (pattern, ty) = match node.kind() {
            "parameter" => (node.field("pattern"), self.type_in(node, "type")),
            "self_parameter" => (node.child("self"), ExprId::ABSENT),
            _ if is_of_closure => (Some(node), ExprId::ABSENT),
            _ => (None, self.ty(node)),
        };
        let is_inferred = is_of_closure && node.field("type").is_some_and(super::types::has_hole);
        let name = pattern.filter(|it| matches!(it.kind(), "identifier" | "self"));
        let word = name.map_or(Word::ANONYMOUS, |name| self.word(name));
        let id = self.b.declare(Kind::Parameter, word);
        let symbol = self.b.symbol(id);
        (symbol.ty, symbol.spaces) = (if is_inferred { ExprId::ABSENT } else { ty }, Spaces::VALUE);
        if is_receiver(node) {
            self.b.flag(id, Flags::RECEIVER);
            self.b.symbol(id).value = self.this();
        } else if node.kind() == "variadic_parameter" {
            self.b.flag(id, Flags::REST);
        } else if let (Some(pattern), None) = (pattern, name) {
            let value = self.b.refer(id);
            self.pattern(pattern, value);
        }
        id
    }
}

fn is_receiver(parameter: Node<'_>) -> bool {
    parameter.kind() == "self_parameter" || parameter.field("pattern").is_some_and(|it| it.kind() == "self")
}
