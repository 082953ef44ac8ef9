//! What is written down only for a language with prototypes and macros.

use aracne_model::{ExprId, Flags, Kind, Name, Traits};

use super::Writer;
use crate::graph::Key;
use crate::resolve::arguments::matching;
use crate::resolve::infer::Call;
use crate::resolve::lookup::{condition, is_macro};
use crate::resolve::types::Ty;
use crate::view::{Decl, plain_id};

impl<'a> Writer<'a> {
    pub(super) fn write_borrowed_descriptions(&mut self) {
        let is_linked = self.resolver.has(Traits::LINKAGE);
        for id in self.resolver.file.facts.nodes().take_while(|_| is_linked) {
            let node = self.own(id);
            let is_wanting = matches!(node.symbol().kind, Kind::Function | Kind::Variable)
                && node.file.facts.text(node.detail().description).is_empty()
                && !is_macro(node);
            if is_wanting && let Some(text) = self.resolver.prototype_description(node) {
                self.resolution.descriptions.push((id, text.to_owned()));
            }
        }
    }

    /// Whether a reference is the name of a prototype, which stands for its definition without using it.
    pub(super) fn is_prototype_name(&self, id: ExprId) -> bool {
        crate::graph::names_prototype(&self.resolver.file.facts, id)
    }

    /// Whether a member that a type lacks may be a macro's, or that of another build's variant of the type.
    pub(super) fn may_be_member_otherwise(&mut self, member: ExprId, value: Ty<'a>) -> bool {
        let ty = if let Ty::Type(&ty) = value { ty } else { value };
        let (Ty::Instance(class, _) | Ty::Parameter(class), true) = (ty, self.resolver.has(Traits::LINKAGE))
        else {
            return false;
        };
        let named = |name: &str| self.resolver.offered(Key::named(Name::of(name))).into_iter();
        let is_variant = |other: Decl<'a>| {
            other != class
                && other.symbol().kind == Kind::Class
                && plain_id(other, None) == plain_id(class, None)
        };
        named(class.name()).map(|other| self.resolver.touch(other)).any(is_variant)
            || named(self.resolver.file.facts.reference_text(member))
                .any(|other| is_macro(self.resolver.touch(other)))
            || !self.resolver.is_built_in_sight(class)
            || !condition(self.own(self.node_of(member))).is_empty()
    }

    /// Whether a call that fits nothing in sight may be right all the same.
    pub(super) fn may_be_linked_otherwise(&mut self, call: Call<'a>, callee: Decl<'a>) -> bool {
        if !self.resolver.has(Traits::LINKAGE) {
            return false;
        }
        if !self.resolver.is_built_in_sight(callee) {
            return true;
        }
        let facts = &call.file.facts;
        // A macro may stand for several arguments, or for none. So may one that we do not see.
        let is_list = |argument| {
            let name = Call::at(call.file, argument).map_or(argument, |inner| inner.callee);
            match self.meaning(name) {
                Ty::Named(named) => named.hits[0].decl.symbol().is(Flags::REST),
                Ty::External(outside) => outside.is_item() && !outside.name.contains(char::is_lowercase),
                _ => false,
            }
        };
        // The namespaces of its arguments may have further overloads.
        let is_rival = |other: &Decl<'a>| {
            other.symbol().kind == Kind::Function
                && other.at(other.symbol().parent).symbol().kind == Kind::Module
                && other.symbol().parent != aracne_model::SymbolId::FILE
                && matching(facts, call.arguments, &other.file.facts, other.id, false).misfit.is_none()
        };
        call.arguments().any(is_list)
            || (!callee.symbol().is(Flags::METHOD) && {
                let namesakes = self.resolver.offered(Key::named(Name::of(callee.name())));
                namesakes.into_iter().map(|other| self.resolver.touch(other)).any(|other| is_rival(&other))
            })
    }
}
