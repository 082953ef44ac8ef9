//! Object literals, and the other ways to give something members.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces};

use super::holders::Holder;
use super::variables::Binding;
use super::{Extent, Home, Lowering, Receiver, bare};
use crate::common::Node;

impl Lowering<'_, '_> {
    pub(super) fn object(&mut self, node: Node<'_>) -> ExprId {
        let id = self.b.anonymous(Kind::Object);
        // Anywhere but in a named value, a literal stands in for some wider type.
        let is_named = matches!(self.kind(self.b.current()), Kind::Variable | Kind::Field)
            && node.field_name() == "value";
        if !self.is_typed || !is_named {
            self.b.flag(id, Flags::OPEN);
        }
        self.inside(id, |this| this.properties(Holder::instance(id), node));
        self.b.refer(id)
    }

    /// Makes a literal's properties members of `holder`.
    pub(super) fn properties(&mut self, holder: Holder, literal: Node<'_>) {
        for property in literal.children() {
            let key = property.field("key").or_else(|| property.field("name"));
            if key.is_some_and(|key| key.kind() == "computed_property_name") {
                self.b.flag(holder.symbol, Flags::OPEN);
            }
            let extent = Extent::of(property);
            match (property.kind(), key) {
                ("pair", Some(key)) if key.is("constructor") => _ = self.optional(property.field("value")),
                ("pair", Some(key)) => {
                    let name = self.property_name(key);
                    self.define_member(holder, name, property.field("value"), extent);
                }
                ("method_definition", Some(key)) => {
                    let name = self.property_name(key);
                    self.named_function(Home::Member(holder), name, property, extent);
                }
                ("shorthand_property_identifier", _) => {
                    let name = self.b.word(property);
                    self.define_member(holder, name, Some(property), extent);
                }
                ("spread_element", _) => property.children().for_each(|source| self.mix_in(holder, source)),
                _ => self.in_block(|this| this.statements(property)),
            }
        }
    }

    /// Gives `holder` the members of another value.
    pub(super) fn mix_in(&mut self, holder: Holder, source: Node<'_>) {
        if bare(source).kind() == "object" {
            self.asserted_type(source);
            return self.properties(holder, bare(source));
        }
        let value = self.expression(source);
        match (self.kind(holder.symbol), self.b.facts().expr(value)) {
            (Kind::Module, Expr::Import { .. }) => self.export_all(value, source.span()),
            (Kind::Module, _) => self.b.flag(holder.symbol, Flags::OPEN),
            (Kind::Object, _) => self.b.add_base(holder.symbol, value),
            _ if holder.is_static => self.b.flag(holder.symbol, Flags::OPEN),
            (_, Expr::Instance { ty }) => self.b.add_base(holder.symbol, ty),
            _ => {
                let base = self.b.type_of(value);
                self.b.add_base(holder.symbol, base);
            }
        }
    }

    /// `Object.defineProperty(holder, key, descriptor)`.
    pub(super) fn define_property(&mut self, holder: Holder, key: Node<'_>, descriptor: Option<Node<'_>>) {
        let name = self.spelling(key);
        let Some(descriptor) = descriptor else { return };
        let extent = Extent::of(statement_around(descriptor));
        let mut is_defined = false;
        for part in descriptor.children().filter(|_| descriptor.kind() == "object") {
            let role = part.field("key").or_else(|| part.field("name")).map(Node::bytes);
            let function = part.field("value").unwrap_or(part);
            match role {
                Some(b"value") if part.kind() == "pair" => {
                    self.define(Binding::constant(Home::Member(holder), extent), name, None, Some(function));
                }
                Some(b"get") if is_method(part) => {
                    let id = self.named_function(Home::Member(holder), name, function, extent);
                    self.b.flag(id, Flags::GETTER);
                }
                _ if part.kind() == "method_definition" || super::is_function(function) => {
                    self.unnamed_function(function, Receiver::Holder(holder));
                    continue;
                }
                _ => {
                    self.expression(function);
                    continue;
                }
            }
            is_defined = true;
        }
        if descriptor.kind() != "object" {
            self.expression(descriptor);
        }
        if !is_defined {
            let id = self.declare(Home::Member(holder), Kind::Field, name, Spaces::VALUE);
            self.b.symbol(id).ty = ExprId::UNKNOWN;
        }
    }
}

fn is_method(property: Node<'_>) -> bool {
    property.kind() == "method_definition" || property.field("value").is_some_and(super::is_function)
}

/// The statement that an expression is the whole of, through calls and assignments; else the expression.
pub(super) fn statement_around(node: Node<'_>) -> Node<'_> {
    let mut around = std::iter::successors(node.parent(), |node| node.parent()).take(8);
    around
        .find(|node| !matches!(node.kind(), "arguments" | "call_expression" | "assignment_expression"))
        .filter(|node| node.kind() == "expression_statement")
        .unwrap_or(node)
}
