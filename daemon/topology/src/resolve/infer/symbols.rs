//! The types of declarations: written ones, inferred ones, and those that a context asks for.

use aracne_model::{Flags, Kind, NOWHERE, Spaces, Traits};

use crate::resolve::lookup::Wanted;
use crate::resolve::memo::Question;
use crate::resolve::types::{Hit, Named, Ty};
use crate::resolve::{Few, Resolver};
use crate::view::Decl;

impl<'a> Resolver<'a> {
    /// From a reference to the value that it names.
    pub(in crate::resolve) fn force(&mut self, meaning: Ty<'a>) -> Ty<'a> {
        match meaning {
            Ty::Missing => Ty::Unknown,
            Ty::Either(alternatives) if alternatives.iter().any(|one| matches!(one, Ty::Named(_))) => {
                let values: Few<Ty<'a>> = alternatives.iter().map(|&one| self.force(one)).collect();
                self.either(&values)
            }
            Ty::Named(named) if named.makes.is_none() => {
                if let Some(hit) = self.bare_call(named).map(|index| named.hits[index]) {
                    let result = self.result(hit.decl);
                    return self.conclude(result, &self.variables(named, hit));
                }
                let merges = |hit: &Hit<'a>| matches!(hit.decl.symbol().kind, Kind::Module | Kind::Interface);
                if named.hits.len() == 1
                    || self.has(Traits::EXTENSION_FUNCTIONS)
                    || !named.hits.iter().any(merges)
                {
                    return self.value_of(named.hits[0], meaning);
                }
                // Declarations that merge: a class or function and a namespace, or two interfaces.
                let (functions, others): (Few<Hit<'a>>, Few<Hit<'a>>) =
                    named.hits.iter().copied().partition(|hit| hit.decl.symbol().kind == Kind::Function);
                let mut parts: Few<Ty<'a>> =
                    others.into_iter().map(|hit| self.value_of(hit, meaning)).collect();
                parts.extend(
                    (!functions.is_empty())
                        .then(|| self.named(Named { hits: self.hits(&functions).hits, ..*named })),
                );
                parts.sort_by_key(|part| matches!(part, Ty::Module(_)));
                self.both(&parts)
            }
            _ => meaning,
        }
    }

    fn value_of(&mut self, Hit { decl, bindings }: Hit<'a>, reference: Ty<'a>) -> Ty<'a> {
        let symbol = decl.symbol();
        if symbol.is(Flags::PROTOTYPE) && matches!(symbol.kind, Kind::Class | Kind::Alias) {
            let all = self.definitions(decl);
            let is_sure = all[0] != decl && all.iter().all(|other| other.file.id == all[0].file.id);
            return if is_sure { self.as_type(Ty::Instance(all[0], &[])) } else { Ty::Unknown };
        }
        let ty = match symbol.kind {
            Kind::Function if symbol.is(Flags::GETTER) => self.result(decl),
            Kind::Function | Kind::Lambda => return reference,
            Kind::Variant if !decl.detail().parameters.is_empty() => return reference,
            Kind::Variant => self.own_instance(self.parent(decl)),
            Kind::Module => return self.module_at(decl),
            Kind::Object => self.own_instance(decl),
            Kind::Class if symbol.is(Flags::CONSTANT) => return Ty::Instance(decl, &[]),
            Kind::Class | Kind::Interface if decl.name().is_empty() => self.as_type(self.own_instance(decl)),
            Kind::Alias if !symbol.is(Flags::NOMINAL) => {
                let target = self.aliased(decl);
                let mut all = Few::from_slice(bindings);
                for parameter in
                    self.type_parameters(decl).filter(|&one| bindings.iter().all(|&(other, _)| other != one))
                {
                    let default = self.aliased(parameter);
                    all.push((parameter, self.substitute(default, &all)));
                }
                let target = self.substitute(target, &all);
                return self.as_type(target);
            }
            Kind::Class | Kind::Interface | Kind::Alias => {
                return self.as_type(Ty::Instance(self.whole(decl), &[]));
            }
            Kind::TypeParameter => self.as_type(Ty::Parameter(decl)),
            Kind::Extension => {
                let target = self.extended_type(decl);
                self.as_type(target)
            }
            Kind::Variable | Kind::Field | Kind::Local | Kind::Parameter => self.variable(decl),
            _ => Ty::Unknown,
        };
        match (symbol.kind, bindings) {
            (Kind::Variant, []) => Ty::Instance(self.parent(decl), &[]),
            _ => self.substitute(ty, bindings),
        }
    }

    /// What an alias stands for; a type parameter's default.
    pub(in crate::resolve) fn aliased(&mut self, alias: Decl<'a>) -> Ty<'a> {
        self.remember(Question::Value(alias), |this| this.denoted(alias.file, this.touch(alias).symbol().ty))
    }

    pub(in crate::resolve) fn this(&mut self, class: Decl<'a>) -> Ty<'a> {
        match self.touch(class).symbol().kind {
            Kind::Extension => self.extended_type(class),
            Kind::Class | Kind::Interface => Ty::Parameter(self.whole(class)),
            _ => self.own_instance(class),
        }
    }

    fn variable(&mut self, decl: Decl<'a>) -> Ty<'a> {
        self.remember(Question::Value(decl), |this| {
            let symbol = this.touch(decl).symbol();
            if symbol.ty.is_present() {
                return this.denoted(decl.file, symbol.ty);
            }
            match (symbol.kind == Kind::Parameter).then(|| this.expected_parameter(decl)).flatten() {
                Some(expected) if expected != Ty::Unknown => expected,
                _ => this.value(decl.file, symbol.value),
            }
        })
    }

    /// The type that a parameter takes from its callers' side.
    pub(in crate::resolve) fn parameter_type(&mut self, parameter: Decl<'a>) -> Ty<'a> {
        if !parameter.symbol().ty.is_present() && !parameter.symbol().is(Flags::RECEIVER) {
            return Ty::Unknown;
        }
        self.variable(parameter)
    }

    /// The parameters that a call through an instance fills.
    pub(in crate::resolve) fn explicit_parameters(
        &self,
        function: Decl<'a>,
    ) -> impl Iterator<Item = Decl<'a>> + Clone + use<'a> {
        let all =
            function.file.facts.list(self.touch(function).detail().parameters).map(move |id| function.at(id));
        all.filter(|parameter| !parameter.symbol().is(Flags::RECEIVER))
    }

    fn expected_parameter(&mut self, parameter: Decl<'a>) -> Option<Ty<'a>> {
        let function = self.parent(parameter);
        if parameter.symbol().is(Flags::RECEIVER) && function.file.profile().has(Traits::IMPLICIT_RECEIVERS) {
            return match self.expected_receiver(function) {
                Ty::Null => None,
                Ty::Unknown => Some(Ty::Missing),
                receiver => Some(receiver),
            };
        }
        let index = self.explicit_parameters(function).position(|other| other == parameter)?;
        let expected = self.expected(function)?;
        let given = self.signature_of(expected).map(|parts| parts[..parts.len() - 1].get(index).copied());
        // An unwritten parameter is the outer one of its name only where the lambda is known to take none.
        let is_unwritten = parameter.symbol().at == NOWHERE && parameter.symbol().is(Flags::OPTIONAL);
        if is_unwritten && matches!(given, None | Some(Some(Ty::Unknown))) {
            return Some(Ty::Missing);
        }
        given?.filter(|_| !parameter.symbol().is(Flags::REST))
    }

    /// What `this` is in a lambda: `Null` if its context gives it none.
    pub(in crate::resolve) fn expected_receiver(&mut self, lambda: Decl<'a>) -> Ty<'a> {
        match self.expected(lambda) {
            Some(Ty::Both([.., Ty::Tuple([receiver])])) => *receiver,
            Some(Ty::Unknown | Ty::External(_)) => Ty::Unknown,
            _ => Ty::Null,
        }
    }

    /// What the context of a lambda, an object literal or one of its members asks for.
    pub(in crate::resolve) fn expected(&mut self, decl: Decl<'a>) -> Option<Ty<'a>> {
        let written = self.touch(decl).detail().expected;
        if written.is_present() {
            return Some(self.value(decl.file, written));
        }
        let parent = self.parent(decl);
        match parent.symbol().kind {
            Kind::Field if decl.name().is_empty() => self.expected(parent),
            Kind::Object if !decl.name().is_empty() => {
                let object = self.expected(parent)?;
                let member = self.member(object, Wanted::new(decl.file, decl.symbol().name, Spaces::all()));
                Some(self.force(member))
            }
            _ => None,
        }
    }

    pub(in crate::resolve) fn expected_result(&mut self, function: Decl<'a>) -> Ty<'a> {
        if function.symbol().ty.is_present() {
            return self.denoted(function.file, function.symbol().ty);
        }
        let signature = self.expected(function).and_then(|expected| self.signature_of(expected));
        signature.and_then(|parts| parts.last().copied()).unwrap_or(Ty::Unknown)
    }

    /// What calling a function gives, in terms of its own and its class's type parameters.
    pub(in crate::resolve) fn result(&mut self, function: Decl<'a>) -> Ty<'a> {
        self.remember(Question::Result(function), |this| {
            let (file, symbol) = (function.file, this.touch(function).symbol());
            let ty = match symbol.kind {
                Kind::Variant => return this.own_instance(this.parent(function)),
                _ if symbol.ty.is_present() => this.denoted(file, symbol.ty),
                _ => this.value(file, symbol.value),
            };
            match this.builtin_instance(this.profile.future.filter(|_| symbol.is(Flags::ASYNC)), &[ty]) {
                Some(Ty::Instance(future, _)) if matches!(ty, Ty::Instance(class, _) if class == future) => {
                    ty
                }
                wrapped => wrapped.unwrap_or(ty),
            }
        })
    }

    /// The parameters and result of whatever can be called. A lambda's result is not inferred here.
    pub(in crate::resolve) fn signature_of(&mut self, ty: Ty<'a>) -> Option<&'a [Ty<'a>]> {
        match ty {
            Ty::Signature(parts) => Some(parts),
            Ty::Either(alternatives) => alternatives.iter().find_map(|&one| self.signature_of(one)),
            Ty::Named(named) => {
                let Hit { decl, bindings } = named.hits[0];
                let mut parts: Few<Ty<'a>> =
                    self.explicit_parameters(decl).map(|one| self.parameter_type(one)).collect();
                parts.push(if decl.symbol().ty.is_present() { self.result(decl) } else { Ty::Unknown });
                let parts: Few<Ty<'a>> =
                    parts.into_iter().map(|part| self.substitute(part, bindings)).collect();
                Some(self.list(&parts))
            }
            _ => match self.called_through(ty)? {
                inner @ (Ty::Signature(_) | Ty::Named(_)) => self.signature_of(inner),
                _ => None,
            },
        }
    }

    /// The signature or method that runs when an instance is called.
    pub(in crate::resolve) fn called_through(&mut self, mut ty: Ty<'a>) -> Option<Ty<'a>> {
        for _ in 0..3 {
            if !matches!(ty, Ty::Instance(..) | Ty::Parameter(_) | Ty::Projection(..) | Ty::Both(_)) {
                return matches!(ty, Ty::Signature(_) | Ty::Named(_)).then_some(ty);
            }
            if let Some(name) = self.profile.call_member.filter(|_| self.has(Traits::EXTENSION_FUNCTIONS)) {
                let wanted = Wanted { spaces: Spaces::METHOD, ..Wanted::special(self.file, name) };
                if let own @ Ty::Named(_) = self.member(ty, wanted) {
                    return Some(own);
                }
            }
            let views = self.supertypes(ty);
            if let Some(&signature) =
                views.iter().find(|view| matches!(view, Ty::Signature(_) | Ty::Named(_)))
            {
                return Some(signature);
            }
            let name = if self.has(Traits::FUNCTIONAL_INTERFACES) {
                self.sole_abstract_method(views)
            } else {
                self.profile.call_member
            };
            if let Some(name) = name {
                let member = self.member(
                    ty,
                    Wanted { spaces: Spaces::all() - Spaces::TYPE, ..Wanted::special(self.file, name) },
                );
                let is_method = self.has(Traits::BARE_CALLS) && member.first_hit().is_some();
                return Some(if is_method { member } else { self.force(member) })
                    .filter(|member| matches!(member, Ty::Signature(_) | Ty::Named(_)));
            }
            ty = self.dereferenced(ty)?;
        }
        None
    }

    fn sole_abstract_method(&self, views: &[Ty<'a>]) -> Option<aracne_model::Name> {
        let mut classes = views.iter().filter_map(|view| view.class()).peekable();
        classes.peek().filter(|class| class.symbol().kind == Kind::Interface)?;
        let mut members = classes.flat_map(|class| self.all_declared(class));
        let method = members.find(|&member| {
            self.touch(member).symbol().is(Flags::ABSTRACT) && member.symbol().kind == Kind::Function
        })?;
        Some(method.file.facts.symbol_name(method.id))
    }
}
