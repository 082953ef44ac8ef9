//! What is added to a type from outside its declaration: `impl` blocks, Go methods.

use aracne_model::{Flags, Kind, Name, Traits};

use super::declarations::Wanted;
use crate::graph::Key;
use crate::graph::key::WITH_BASES;
use crate::resolve::infer::Variables;
use crate::resolve::memo::Question;
use crate::resolve::prelude::PRELUDE;
use crate::resolve::types::{Bindings, Hit, Ty};
use crate::resolve::{Few, Resolver};
use crate::view::Decl;

impl<'a> Resolver<'a> {
    /// The type that an extension is written for, in terms of its own type parameters.
    pub(in crate::resolve) fn extended_type(&mut self, extension: Decl<'a>) -> Ty<'a> {
        self.remember(Question::Value(extension), |this| {
            this.denoted(extension.file, this.touch(extension).symbol().ty)
        })
    }

    /// What extensions that bear a type's name offer under `member`, be they for that type or a namesake.
    pub(in crate::resolve) fn extension_offers(&self, ty: Ty<'a>, member: Name) -> Few<Decl<'a>> {
        if !self
            .profile
            .traits
            .intersects(Traits::EXTENSIONS | Traits::LOCAL_EXTENSIONS | Traits::IDS_FOLLOW_TYPE)
        {
            return Few::new();
        }
        let (home, name, is_builtin) = match ty {
            Ty::Instance(class, _) => (
                &*class.file.placement().module,
                class.file.facts.symbol_name(class.id),
                class.file.id == PRELUDE,
            ),
            Ty::External(external) => ("", external.type_name().unwrap_or(Name::ANONYMOUS), false),
            Ty::Unknown => ("", Name::GLOB, true),
            _ => return Few::new(),
        };
        if name == Name::ANONYMOUS {
            return Few::new();
        }
        let (key, file) = (Key::extension(self.profile, home, name, member), &self.prelude.file);
        let mut found = self.offered(key);
        if is_builtin {
            found.extend(self.prelude.offers.get(&key).into_iter().flatten().map(|&id| Decl { file, id }));
        }
        found
    }

    /// The extension's type arguments, if it is for `ty`.
    pub(in crate::resolve) fn applies(&mut self, extension: Decl<'a>, ty: Ty<'a>) -> Option<Bindings<'a>> {
        let pattern = self.extended_type(extension);
        let is_for_it = match (pattern, ty) {
            (Ty::External(one), Ty::External(other)) => {
                one.name == other.name && one.dependency == other.dependency
            }
            (Ty::Instance(one, _), Ty::Instance(other, _)) => one == other && could_be_same(pattern, ty),
            (Ty::Parameter(_), _) => true,
            _ => false,
        };
        if !is_for_it {
            return None;
        }
        let mut variables: Variables<'a> =
            self.type_parameters(extension).map(|parameter| (parameter, Ty::Unknown)).collect();
        if !variables.is_empty() {
            self.unify(pattern, ty, &mut variables, 0);
        }
        Some(self.arena.alloc_slice_copy(&variables))
    }

    /// The members that extensions give to exactly this type. Those of no trait come before those of one.
    pub(in crate::resolve) fn extension_members(&mut self, ty: Ty<'a>, wanted: Wanted<'a>) -> Few<Hit<'a>> {
        let offers = self.extension_offers(ty, wanted.name);
        let mut hits = self.applicable(offers, ty, wanted);
        if hits.len() > 1 {
            let mut built: Few<Decl<'a>> = hits.iter().map(|hit| hit.decl).collect();
            self.keep_built(&mut built, wanted.from);
            let is_inherent = |decl: Decl<'a>| self.parent(decl).detail().bases.is_empty();
            // `&self` is tried before `&mut self`. We do not follow references, so the arguments must tell.
            let comes_before = |decl: Decl<'a>, inherent: Decl<'a>| {
                inherent.symbol().is(Flags::BY_REFERENCE)
                    && !decl.symbol().is(Flags::BY_REFERENCE)
                    && self.explicit_parameters(decl).count() != self.explicit_parameters(inherent).count()
            };
            if let Some(inherent) = built.iter().copied().find(|&decl| is_inherent(decl)) {
                built.retain(|&mut decl| is_inherent(decl) || comes_before(decl, inherent));
                hits.sort_by_key(|hit| !is_inherent(hit.decl));
            }
            if self.has(Traits::LOCAL_EXTENSIONS) {
                self.keep_nearest(&mut built, wanted.from);
            }
            hits.retain(|hit| built.contains(&hit.decl));
        }
        hits
    }

    fn applicable(&mut self, offers: Few<Decl<'a>>, ty: Ty<'a>, wanted: Wanted<'a>) -> Few<Hit<'a>> {
        let mut hits = Few::new();
        for decl in offers {
            if self.touch(decl).symbol().spaces.intersects(wanted.spaces) {
                hits.extend(self.applies(self.parent(decl), ty).map(|bindings| Hit { decl, bindings }));
            }
        }
        hits
    }

    /// The traits that extensions implement for a type.
    pub(in crate::resolve) fn extension_bases(&mut self, ty: Ty<'a>) -> Few<Ty<'a>> {
        let mut bases = Few::new();
        if ty != Ty::Unknown && !self.has(Traits::EMBEDDING) {
            for extension in self.extension_offers(ty, WITH_BASES) {
                if let Some(bindings) = self.applies(extension, ty) {
                    bases.extend(self.implemented(extension, bindings));
                }
            }
        }
        bases
    }

    /// An extension's bases, with the associated types that it defines filled in.
    fn implemented(&mut self, extension: Decl<'a>, bindings: Bindings<'a>) -> Few<Ty<'a>> {
        let mut bases = Few::new();
        for &base in self.written_bases(extension) {
            let Ty::Instance(interface, given) = base else {
                bases.push(base);
                continue;
            };
            let mut arguments = Few::new();
            for (index, parameter) in self.type_parameters(interface).enumerate() {
                let wanted = Wanted::special(extension.file, interface.file.facts.symbol_name(parameter.id));
                let is_associated = !self.touch(parameter).symbol().is(Flags::IN_BLOCK);
                let definition = if is_associated { self.declared(extension, wanted) } else { Few::new() };
                arguments.push(match definition.into_iter().find(|decl| decl.symbol().kind == Kind::Alias) {
                    Some(alias) => self.aliased(alias),
                    None => given.get(index).copied().unwrap_or(Ty::Unknown),
                });
            }
            bases.push(self.substitute(Ty::Instance(interface, self.list(&arguments)), bindings));
        }
        bases
    }

    /// A member from an extension of every type within some bounds. We see only part of what outside
    /// traits a type has; `is_strict` wants those bounds shown too.
    pub(in crate::resolve) fn blanket_members(
        &mut self,
        ty: Ty<'a>,
        wanted: Wanted<'a>,
        is_strict: bool,
    ) -> Few<Hit<'a>> {
        let mut hits = self.applicable(self.extension_offers(Ty::Unknown, wanted.name), ty, wanted);
        hits.retain(|hit| {
            let extension = self.parent(hit.decl);
            self.is_within_bounds(extension, ty, is_strict) && self.is_asked_of(extension, wanted)
        });
        if !hits.is_empty() {
            return hits;
        }
        for extension in self.extension_offers(Ty::Unknown, WITH_BASES) {
            let declares = |this: &Self, base: &Ty<'a>| matches!(*base, Ty::Instance(interface, _) if !this.declared(interface, wanted).is_empty());
            if !self.written_bases(extension).iter().any(|base| declares(self, base))
                || !self.is_within_bounds(extension, ty, is_strict)
            {
                continue;
            }
            let Some(bindings) = self.applies(extension, ty) else { continue };
            for base in self.implemented(extension, bindings) {
                if let Ty::Instance(interface, arguments) = base {
                    let bindings = self.bindings(interface, arguments, ty);
                    hits.extend(
                        self.declared(interface, wanted).into_iter().map(|decl| Hit { decl, bindings }),
                    );
                }
            }
        }
        hits
    }

    /// A method that its trait does not declare cannot be called.
    fn is_asked_of(&mut self, extension: Decl<'a>, wanted: Wanted<'a>) -> bool {
        let mut interfaces = self.written_bases(extension).iter().filter_map(|base| base.class());
        interfaces.all(|interface| self.is_open(interface) || !self.declared(interface, wanted).is_empty())
    }

    /// The arguments of `interface`, where only an extension of every type gives it to `ty`.
    pub(in crate::resolve) fn blanket_view(
        &mut self,
        ty: Ty<'a>,
        interface: Decl<'a>,
    ) -> Option<&'a [Ty<'a>]> {
        for extension in self.extension_offers(Ty::Unknown, WITH_BASES) {
            let is_it = |base: &Ty<'a>| matches!(*base, Ty::Instance(other, _) if other == interface);
            if self.written_bases(extension).iter().any(is_it) && self.is_within_bounds(extension, ty, true) {
                let bindings = self.remember_blanket(extension, ty)?;
                return self.view_as(bindings, interface);
            }
        }
        None
    }

    /// Through the memo, since a bound's own arguments may lead back here.
    fn remember_blanket(&mut self, extension: Decl<'a>, ty: Ty<'a>) -> Option<Ty<'a>> {
        let question = Question::Supertypes(Ty::Projection(self.arena.alloc(ty), extension));
        let bases = self.remember(question, |this| match this.applies(extension, ty) {
            Some(bindings) => {
                let bases = this.implemented(extension, bindings);
                this.both(&bases)
            }
            None => Ty::Unknown,
        });
        bases.is_known().then_some(bases)
    }

    fn is_within_bounds(&mut self, extension: Decl<'a>, ty: Ty<'a>, is_strict: bool) -> bool {
        let Ty::Parameter(parameter) = self.extended_type(extension) else { return false };
        self.written_bases(parameter).iter().all(|&bound| match bound {
            Ty::Instance(interface, _) => {
                self.view_as(ty, interface).is_some() || (!is_strict && interface.file.id == PRELUDE)
            }
            Ty::Signature(_) => self.signature_of(ty).is_some(),
            _ => !is_strict,
        })
    }
}

/// Whether nothing that is known of two types tells them apart.
pub(in crate::resolve) fn could_be_same(one: Ty<'_>, other: Ty<'_>) -> bool {
    let all = |ones: &[Ty<'_>], others: &[Ty<'_>]| {
        ones.iter().zip(others).all(|(&one, &other)| could_be_same(one, other))
    };
    match (one, other) {
        (Ty::Unknown | Ty::Null | Ty::Parameter(_) | Ty::Projection(..) | Ty::Either(_) | Ty::Both(_), _)
        | (_, Ty::Unknown | Ty::Null | Ty::Parameter(_) | Ty::Projection(..) | Ty::Either(_) | Ty::Both(_)) => {
            true
        }
        (Ty::Instance(one, ones), Ty::Instance(other, others)) => {
            let is_same =
                one.symbol_ref() == other.symbol_ref() || (one.name().is_empty() && other.name().is_empty());
            is_same && all(ones, others)
        }
        (Ty::External(one), Ty::External(other)) => {
            one.name == other.name || one.name.is_empty() || other.name.is_empty()
        }
        (Ty::External(outside), Ty::Instance(class, _)) | (Ty::Instance(class, _), Ty::External(outside)) => {
            class.file.id == PRELUDE && outside.name.is_empty()
        }
        (Ty::Tuple(ones), Ty::Tuple(others)) | (Ty::Signature(ones), Ty::Signature(others)) => {
            ones.len() == others.len() && all(ones, others)
        }
        (Ty::Named(_), Ty::Named(_) | Ty::Signature(_)) | (Ty::Signature(_), Ty::Named(_)) => true,
        (Ty::Type(one), Ty::Type(other)) => could_be_same(*one, *other),
        _ => false,
    }
}
