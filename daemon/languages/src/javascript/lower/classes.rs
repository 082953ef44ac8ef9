//! Classes and their members.

use aracne_model::{ExprId, Flags, Kind, Spaces, SymbolId};

use super::holders::Holder;
use super::variables::Binding;
use super::{Extent, Home, Lowering, Receiver};
use crate::common::{Node, Word};

impl Lowering<'_, '_> {
    pub(super) fn class(&mut self, home: Home, name: Word, node: Node<'_>, extent: Extent<'_>) -> SymbolId {
        let id = self.declare(home, Kind::Class, name, Spaces::VALUE | Spaces::TYPE);
        let body = node.field("body");
        self.publish(id, extent, body.map(Node::start));
        let flags = &mut self.b.symbol(id).flags;
        flags.set(Flags::ABSTRACT, node.kind() == "abstract_class_declaration" || self.exports.is_ambient);
        flags.set(Flags::OPEN, flags.contains(Flags::OPEN) || !self.is_typed);
        self.inside(id, |this| {
            let exported = node.parent().filter(|parent| parent.kind() == "export_statement");
            this.decorate(id, exported.into_iter().chain([node]).flat_map(|node| node.fields("decorator")));
            this.alias_own_name(id, node);
            this.type_parameters(node);
            this.heritage(id, node, extent);
            body.into_iter().for_each(|body| this.class_body(id, body));
        });
        id
    }

    fn heritage(&mut self, id: SymbolId, node: Node<'_>, extent: Extent<'_>) {
        let doc = self.doc_before(extent.first);
        let mut documented = ExprId::ABSENT;
        if let Some(doc) = &doc {
            self.templates(doc);
            documented = self.tagged_type(doc, &["extends", "augments"]);
        }
        for clause in node.child("class_heritage").into_iter().flat_map(Node::children) {
            match clause.kind() {
                "implements_clause" => self.add_bases(id, clause),
                "extends_clause" => {
                    let base = self.optional(clause.field("value"));
                    let base = self.with_type_arguments(base, clause);
                    self.b.add_base(id, base);
                }
                _ => {
                    let base = self.expression(clause);
                    let base = if documented.is_present() { self.b.prefer(documented, base) } else { base };
                    self.b.add_base(id, base);
                }
            }
        }
        for tag in doc.iter().flat_map(|doc| doc.tags(&["implements"])) {
            let base = self.type_of_tag(tag);
            if base.is_present() {
                self.b.add_base(id, base);
            }
        }
    }

    fn class_body(&mut self, class: SymbolId, body: Node<'_>) {
        // TypeScript's grammar puts a method's decorators beside it.
        let mut decorators: Vec<Node<'_>> = Vec::new();
        for member in body.children() {
            if member.kind() == "decorator" {
                decorators.push(member);
                continue;
            }
            let is_static = member.has("static") || member.has("static get");
            let holder = Holder { symbol: class, is_static };
            self.context.receiver = Receiver::Holder(holder);
            let extent = Extent { first: decorators.first().copied().unwrap_or(member), end: member.end() };
            if let Some(id) = self.class_member(holder, member, extent) {
                self.inside(id, |this| {
                    this.decorate(id, decorators.drain(..).chain(member.fields("decorator")))
                });
            }
            decorators.drain(..).for_each(|stray| self.statements(stray));
        }
    }

    fn class_member(&mut self, holder: Holder, member: Node<'_>, extent: Extent<'_>) -> Option<SymbolId> {
        let home = Home::Member(holder);
        let Some(key) = member.field("name").or_else(|| member.field("property")) else {
            self.in_block(|this| this.statements(member));
            return None;
        };
        let id = match member.kind() {
            "index_signature" => {
                self.index_signature(holder.symbol, member);
                return None;
            }
            "field_definition" | "public_field_definition" => {
                let name = self.property_name(key);
                self.declare_tag(holder.symbol, key, member);
                let binding =
                    Binding { is_constant: member.has("readonly"), ..Binding::constant(home, extent) };
                self.define(binding, name, member.field("type"), member.field("value"))
            }
            _ => {
                let name = self.property_name(key);
                self.named_function(home, name, member, extent)
            }
        };
        let is_private = key.kind() == "private_property_identifier"
            || member.child("accessibility_modifier").is_some_and(|modifier| modifier.is("private"));
        let flags = &mut self.b.symbol(id).flags;
        flags.set(Flags::PRIVATE, is_private);
        flags.set(Flags::CONSTRUCTOR, key.is("constructor"));
        flags.set(Flags::ABSTRACT, member.kind() == "abstract_method_signature" && !member.has("?"));
        Some(id)
    }

    fn decorate<'t>(&mut self, id: SymbolId, decorators: impl Iterator<Item = Node<'t>>) {
        for decorator in decorators {
            self.b.flag(id, Flags::DECORATED);
            let made_nodes = std::mem::replace(&mut self.context.makes_nodes, false);
            self.statements(decorator);
            self.context.makes_nodes = made_nodes;
        }
    }

    /// A computed key is named by its text, brackets included: `[Symbol.iterator]`.
    pub(super) fn property_name(&mut self, key: Node<'_>) -> Word {
        match key.first_child().filter(|_| key.kind() == "computed_property_name") {
            Some(text) if text.kind() == "string" => self.spelling(text),
            Some(computed) => {
                self.expression(computed);
                self.b.word(key)
            }
            None => self.spelling(key),
        }
    }
}
