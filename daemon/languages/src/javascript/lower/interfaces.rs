//! TypeScript's declarations of types: interfaces, object types, aliases and enums.

use aracne_model::{ExprId, Flags, Kind, Spaces, SymbolId};

use super::holders::Holder;
use super::{Extent, Home, Lowering, NAMESPACE, Receiver};
use crate::common::Node;

impl Lowering<'_, '_> {
    /// `augmented` is the module of a `declare module "…"` around it.
    pub(super) fn interface(&mut self, node: Node<'_>, extent: Extent<'_>, augmented: Option<ExprId>) {
        let (name, body) = (self.name_of(node), node.field("body"));
        let merged = augmented.map(|module| self.b.member(module, name, Spaces::TYPE));
        let kind = if merged.is_some() { Kind::Extension } else { Kind::Interface };
        let id = self.declare(Home::Block, kind, name, Spaces::TYPE);
        match merged {
            Some(ty) => {
                self.b.symbol(id).ty = ty;
                let local_id = self.b.facts().symbol_text(id).to_owned();
                self.b.set_local_id(id, &local_id);
            }
            None => self.publish(id, extent, body.map(Node::start)),
        }
        self.inside(id, |this| {
            let parameters = this.type_parameters(node);
            if let Some(generic) = merged.filter(|_| !parameters.is_empty()) {
                let arguments: Vec<_> = parameters.iter().map(|&parameter| this.b.refer(parameter)).collect();
                this.b.symbol(id).ty = this.b.apply(generic, &arguments);
            }
            node.child("extends_type_clause").into_iter().for_each(|clause| this.add_bases(id, clause));
            this.context.receiver = Receiver::Holder(Holder::instance(id));
            body.into_iter().for_each(|body| this.signatures(id, body));
        });
    }

    pub(super) fn add_bases(&mut self, id: SymbolId, clause: Node<'_>) {
        for base in clause.children() {
            let base = self.ty(base);
            self.b.add_base(id, base);
        }
    }

    /// `{ … }` as a type. Its methods are nodes if an alias names it.
    pub(super) fn object_type(&mut self, node: Node<'_>) -> ExprId {
        let is_aliased = self.kind(self.b.current()) == Kind::Alias;
        let id = self.b.anonymous(Kind::Interface);
        self.inside(id, |this| {
            this.context.makes_nodes &= is_aliased;
            this.signatures(id, node);
        });
        self.b.refer(id)
    }

    fn signatures(&mut self, owner: SymbolId, body: Node<'_>) {
        let home = Home::Member(Holder::instance(owner));
        for member in body.children() {
            match (member.kind(), member.field("name")) {
                ("method_signature", Some(key)) => {
                    let name = self.property_name(key);
                    let id = self.named_function(home, name, member, Extent::of(member));
                    if !member.has("?") && self.kind(owner) == Kind::Interface {
                        self.b.flag(id, Flags::ABSTRACT);
                    }
                }
                ("property_signature", Some(key)) => {
                    let name = self.property_name(key);
                    let id = self.declare(home, Kind::Field, name, Spaces::VALUE);
                    let ty = self.inside(id, |this| this.annotation(member.field("type")));
                    self.b.symbol(id).ty = if ty.is_present() { ty } else { ExprId::UNKNOWN };
                    self.declare_tag(owner, key, member);
                }
                ("call_signature" | "construct_signature", _) => {
                    let name = self.b.made_up("__call");
                    let made_nodes = std::mem::replace(&mut self.context.makes_nodes, false);
                    let id = self.named_function(home, name, member, Extent::of(member));
                    self.b.flag(id, Flags::UNCHECKED);
                    self.context.makes_nodes = made_nodes;
                }
                ("index_signature", _) => self.index_signature(owner, member),
                _ => self.in_block(|this| this.statements(member)),
            }
        }
    }

    /// `[key: string]: T`, and the mapped `[K in Keys]: T`.
    pub(super) fn index_signature(&mut self, owner: SymbolId, node: Node<'_>) {
        let ty = self.in_block(|this| {
            this.annotation(node.field("index_type"));
            if let Some(clause) = node.child("mapped_type_clause") {
                clause.fields("name").for_each(|name| this.opaque_type(name));
                this.annotation(clause.field("type"));
                this.annotation(clause.field("alias"));
            }
            this.annotation(node.field("type"))
        });
        self.indexed_by(owner, ty);
    }

    /// Any key of `owner` gives a `ty`.
    pub(super) fn indexed_by(&mut self, owner: SymbolId, ty: ExprId) {
        let name = self.b.made_up("__index");
        let field = self.b.declare_member(owner, Kind::Field, name);
        self.b.symbol(field).ty = ty;
        self.b.flag(owner, Flags::OPEN);
    }

    pub(super) fn type_alias(&mut self, node: Node<'_>, extent: Extent<'_>) {
        let (name, value) = (self.name_of(node), node.field("value"));
        let id = self.declare(Home::Block, Kind::Alias, name, Spaces::TYPE);
        self.publish(id, extent, value.filter(|value| value.kind() == "object_type").map(Node::start));
        self.b.symbol(id).ty = self.inside(id, |this| {
            this.type_parameters(node);
            value.map_or(ExprId::UNKNOWN, |value| this.ty(value))
        });
    }

    pub(super) fn enumeration(&mut self, node: Node<'_>, extent: Extent<'_>) {
        let (name, body) = (self.name_of(node), node.field("body"));
        let id = self.declare(Home::Block, Kind::Alias, name, Spaces::VALUE | Spaces::TYPE | NAMESPACE);
        self.publish(id, extent, body.map(Node::start));
        self.b.flag(id, Flags::NOMINAL);
        self.b.symbol(id).ty = self.b.builtin("String");
        self.inside(id, |this| {
            for case in body.into_iter().flat_map(Node::children).filter(|case| case.kind() != "ERROR") {
                let name = this.property_name(case.field("name").unwrap_or(case));
                let variant = this.b.declare_member(id, Kind::Variant, name);
                this.b.flag(variant, Flags::STATIC);
                this.optional(case.field("value"));
            }
        });
    }
}
