//! Finds the interfaces that a type satisfies without saying so: Go's, and Python's protocols.
//!
//! Each such interface is indexed under one of its methods' names, so a type meets only those that
//! have a chance.

use aracne_model::{Checks, Flags, Kind, Name, Traits};
use rustc_hash::FxHashSet;

use super::Writer;
use crate::graph::key::EVERY_EXTENSION;
use crate::graph::{Key, RelationKind};
use crate::resolve::lookup::{Wanted, could_be_same};
use crate::resolve::prelude::PRELUDE;
use crate::resolve::types::{Hit, Ty};
use crate::view::Decl;

impl<'a> Writer<'a> {
    pub(super) fn write_structural(&mut self, class: Decl<'a>) {
        let is_type = class.symbol().kind == Kind::Class || class.symbol().is(Flags::NOMINAL);
        if !is_type || !self.resolver.profile.traits.intersects(Traits::EMBEDDING | Traits::ONLY_INHERITS) {
            return;
        }
        let ty = self.resolver.own_instance(class);
        let mut anchors = self.method_names(ty);
        let names: FxHashSet<Name> = anchors.iter().copied().collect();
        let mut asked = FxHashSet::default();
        while let Some(anchor) = anchors.pop() {
            if !asked.insert(anchor) {
                continue;
            }
            for interface in self.resolver.offered(Key::structural(self.resolver.profile, anchor)) {
                let is_hopeless = self.resolver.has(Traits::EMBEDDING)
                    && self
                        .methods(interface)
                        .any(|method| !names.contains(&method.file.facts.symbol_name(method.id)));
                let is_declared = |this: &mut Self| {
                    !this.resolver.has(Traits::EMBEDDING) && this.resolver.view_as(ty, interface).is_some()
                };
                if !is_hopeless && !is_declared(self) && self.satisfies(class, ty, interface) {
                    self.relate(class, RelationKind::Implements, interface);
                    // Interfaces that only embed this one are indexed under its name.
                    anchors.push(interface.file.facts.symbol_name(interface.id));
                }
            }
        }
    }

    fn methods(&self, holder: Decl<'a>) -> impl Iterator<Item = Decl<'a>> + use<'a> {
        self.resolver.all_declared(holder).filter(|member| member.symbol().kind == Kind::Function)
    }

    /// Where bases are inherited and not embedded, a subclass is found through its base.
    fn method_names(&mut self, ty: Ty<'a>) -> Vec<Name> {
        let own = [ty];
        let views = if self.resolver.has(Traits::EMBEDDING) { self.resolver.supertypes(ty) } else { &own };
        // A type defined as another has that one's fields, but not its methods.
        let is_redefinition = matches!(ty, Ty::Instance(class, _) if class.symbol().kind == Kind::Alias);
        let mut methods = Vec::new();
        for (depth, &view) in views.iter().enumerate() {
            let Ty::Instance(class, _) = view else { continue };
            methods.extend(self.methods(class));
            for extension in self.resolver.extension_offers(view, EVERY_EXTENSION) {
                if !(is_redefinition && depth == 1) && self.resolver.applies(extension, view).is_some() {
                    methods.extend(self.methods(extension));
                }
            }
        }
        methods.iter().map(|method| method.file.facts.symbol_name(method.id)).collect()
    }

    fn satisfies(&mut self, class: Decl<'a>, ty: Ty<'a>, interface: Decl<'a>) -> bool {
        // A test's interface is nothing that the product's types implement on purpose.
        if self.resolver.touch(interface).is_test()
            && interface.file.placement().module != class.file.placement().module
        {
            return false;
        }
        self.resolver.supertypes(self.resolver.own_instance(interface)).iter().all(|&view| match view {
            Ty::Instance(part, _) if part.symbol().kind == Kind::Interface => {
                self.methods(part).all(|method| self.provides(class, ty, method))
            }
            Ty::Instance(part, _) => part.file.id == PRELUDE && !self.resolver.has(Traits::EMBEDDING),
            _ => false,
        })
    }

    fn provides(&mut self, class: Decl<'a>, ty: Ty<'a>, method: Decl<'a>) -> bool {
        let symbol = self.resolver.touch(method).symbol();
        let wanted = Wanted { from: class.file, ..Wanted::new(method.file, symbol.name, symbol.spaces) };
        let found = self.resolver.member(ty, wanted);
        let Some(Hit { decl, .. }) = found.first_hit() else { return false };
        if !self.resolver.profile.checks.contains(Checks::TYPE_MEMBERS) {
            return true;
        }
        let is_visible = symbol.is(Flags::EXPORTED)
            || method.file.id == PRELUDE
            || decl.file.placement().module == method.file.placement().module;
        let (Some(asked), Some(given)) =
            (self.resolver.signature_of(self.resolver.just(method)), self.resolver.signature_of(found))
        else {
            return false;
        };
        is_visible
            && decl.symbol().kind == Kind::Function
            && symbol.ty.is_present() == decl.symbol().ty.is_present()
            && could_be_same(Ty::Signature(asked), Ty::Signature(given))
    }
}
