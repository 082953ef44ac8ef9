//! Whether a type provides what its interfaces ask for.

use aracne_model::{Checks, Flags, Kind, Traits};

use super::Writer;
use crate::graph::Problem;
use crate::resolve::Few;
use crate::resolve::lookup::Wanted;
use crate::resolve::prelude::PRELUDE;
use crate::resolve::types::Ty;
use crate::view::Decl;

impl<'a> Writer<'a> {
    fn required(&self, interface: Decl<'a>) -> Vec<Decl<'a>> {
        let is_required = |member: &Decl<'a>| {
            let symbol = self.resolver.touch(*member).symbol();
            symbol.is(Flags::ABSTRACT)
                && !symbol.is(Flags::OPTIONAL | Flags::UNCHECKED)
                && matches!(symbol.kind, Kind::Function | Kind::Field)
                && (self.resolver.has(Traits::OVERLOADS)
                    || member.file.facts.node_of(member.id).is_none_or(|node| node == member.id))
        };
        self.resolver.all_declared(interface).filter(is_required).collect()
    }

    fn namesakes(&self, holder: Decl<'a>, member: Decl<'a>) -> Few<Decl<'a>> {
        let wanted = Wanted::new(member.file, member.symbol().name, member.symbol().spaces);
        let mut found = self.resolver.declared(holder, wanted);
        if self.resolver.extensions_overload() {
            let added = self.resolver.extension_offers(Ty::Instance(holder, &[]), wanted.name);
            found.extend(added.into_iter().map(|decl| self.resolver.touch(decl)));
        }
        found
    }

    fn arity(&self, function: Decl<'a>) -> usize {
        self.resolver.explicit_parameters(function).count()
    }

    pub(super) fn check_class(&mut self, class: Decl<'a>) {
        let is_concrete =
            class.symbol().kind == Kind::Class && !class.symbol().is(Flags::ABSTRACT | Flags::UNCHECKED);
        if !is_concrete
            || self.resolver.has(Traits::IDS_FOLLOW_TYPE)
            || class.detail().bases.is_empty()
            || !self.checks(Checks::OBLIGATIONS, class.id)
        {
            return;
        }
        let mut classes = Vec::new();
        for &view in self.resolver.supertypes(self.resolver.own_instance(class)) {
            match view {
                Ty::Instance(base, _) if base.file.id == PRELUDE || !self.resolver.is_open(base) => {
                    classes.push(base)
                }
                // What we cannot see may provide anything.
                _ => return,
            }
        }
        let top = self.resolver.builtin_instance(self.resolver.profile.top_type, &[]);
        classes.extend(top.and_then(Ty::class));
        let mut reported = Vec::new();
        for &interface in classes.iter().skip(1).filter(|interface| interface.file.id != PRELUDE) {
            for member in self.required(interface) {
                let identity = (
                    member.name(),
                    if self.resolver.has(Traits::OVERLOADS) { self.arity(member) } else { 0 },
                );
                let provides = |other: Decl<'a>| {
                    let is_alike = !self.resolver.has(Traits::OVERLOADS)
                        || self.arity(other) == identity.1
                        || other.symbol().kind == Kind::Variant;
                    is_alike && (!other.symbol().is(Flags::ABSTRACT) || self.resolver.parent(other) == class)
                };
                if !classes.iter().flat_map(|&holder| self.namesakes(holder, member)).any(provides)
                    && !reported.contains(&identity)
                {
                    reported.push(identity);
                    self.report_unprovided(class, class, interface, member);
                }
            }
        }
    }

    pub(super) fn check_extension(&mut self, extension: Decl<'a>, extended: Option<Decl<'a>>) {
        // Elsewhere an extension only declares, as the interface that it adds to does.
        if !self.resolver.has(Traits::IDS_FOLLOW_TYPE)
            || extension.symbol().is(Flags::OPEN | Flags::UNCHECKED)
            || !self.checks(Checks::OBLIGATIONS, extension.id)
        {
            return;
        }
        let &[base] = self.resolver.written_bases(extension) else { return };
        let Some(interface) = self.project_node(base) else { return };
        let implementer = extended.unwrap_or(extension);
        let is_conditional = |member: Decl<'a>| !member.file.facts.text(member.detail().condition).is_empty();
        for member in self.required(interface).into_iter().filter(|&member| !is_conditional(member)) {
            if self.namesakes(extension, member).is_empty() {
                self.report_unprovided(extension, implementer, interface, member);
            }
        }
        if self.resolver.is_open(interface) {
            return;
        }
        for method in self
            .resolver
            .all_declared(extension)
            .filter(|&one| one.symbol().kind == Kind::Function && !is_conditional(one))
        {
            let declared = self.namesakes(interface, method);
            let reason = match declared.first() {
                None => "it has no such method".to_owned(),
                Some(_) if declared.iter().any(|&other| self.arity(other) == self.arity(method)) => continue,
                Some(&other) => {
                    format!("its method takes {} parameters, not {}", self.arity(other), self.arity(method))
                }
            };
            let (implementer, interface) = (implementer.symbol_ref(), interface.symbol_ref());
            self.resolution.problems.push(Problem::Unexpected {
                from: method.id,
                implementer,
                interface,
                reason,
            });
        }
    }

    fn report_unprovided(
        &mut self,
        from: Decl<'a>,
        implementer: Decl<'a>,
        interface: Decl<'a>,
        member: Decl<'a>,
    ) {
        self.resolution.problems.push(Problem::Unprovided {
            from: from.id,
            implementer: implementer.symbol_ref(),
            interface: interface.symbol_ref(),
            member: member.symbol_ref(),
        });
    }
}
