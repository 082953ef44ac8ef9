//! What a name means under [`Traits::LINKAGE`](aracne_model::Traits::LINKAGE): a macro, or a member of a
//! class or of a namespace that any file in sight may add to.

use aracne_model::{Flags, Kind, Name, Spaces, SymbolId};

use super::declarations::{Wanted, keep_if_any};
use crate::graph::Key;
use crate::resolve::memo::Question;
use crate::resolve::prelude::PRELUDE;
use crate::resolve::types::{External, Form, Hit, Named, Ty};
use crate::resolve::{Few, Resolver};
use crate::view::Decl;

pub(in crate::resolve) fn is_macro(decl: Decl<'_>) -> bool {
    decl.symbol().spaces.contains(Spaces::MACRO) && decl.symbol().kind != Kind::Glob
}

pub(in crate::resolve) fn condition(decl: Decl<'_>) -> &str {
    decl.file.facts.text(decl.detail().condition)
}

fn is_type(decl: Decl<'_>) -> bool {
    matches!(decl.symbol().kind, Kind::Class | Kind::Alias | Kind::Module)
}

impl<'a> Resolver<'a> {
    pub(super) fn lookup_linked(&mut self, scope: Decl<'a>, wanted: Wanted<'a>) -> Ty<'a> {
        let replaced =
            self.remember(Question::FileName(wanted.from.id, wanted.name, wanted.spaces), |this| {
                let mut macros = this.in_sight(this.key_in(Decl::of_file(wanted.from), wanted.name), wanted);
                macros.retain(|decl| is_macro(*decl) && decl.detail().part_of == SymbolId::FILE);
                this.refer(macros, &[], wanted)
            });
        // A macro does not expand inside itself. One that only some builds have yields to what all have.
        let in_force = replaced.first_hit().filter(|hit| hit.decl != scope.node());
        if in_force.is_some_and(|hit| condition(hit.decl).is_empty()) {
            return replaced;
        }
        match self.lookup_outward(scope, wanted) {
            found if !found.is_absent() => found,
            _ if in_force.is_some() => replaced,
            _ => self.outside_item(wanted),
        }
    }

    fn outside_item(&self, wanted: Wanted<'a>) -> Ty<'a> {
        self.external(External { form: Form::Item, name: wanted.text, is_plain: true, ..External::OPAQUE })
    }

    pub(super) fn key_in(&self, namespace: Decl<'a>, name: Name) -> Key {
        Key::in_namespace(self.profile, &namespace.file.facts, namespace.id, name)
    }

    fn lookup_outward(&mut self, scope: Decl<'a>, wanted: Wanted<'a>) -> Ty<'a> {
        for id in scope.file.facts.ancestry(scope.id) {
            let around = self.touch(scope.at(id));
            let found = match around.symbol().kind {
                Kind::Module => match self.in_same_branch(around, scope, wanted) {
                    Some(variant) => self.just(variant),
                    None => self.in_namespace(around, wanted),
                },
                Kind::Class => self.implicit_member(around, wanted),
                Kind::Extension => match self.qualifier(around) {
                    Some(home) => {
                        self.within_limits(|this| this.lookup_outward(home, wanted)).unwrap_or(Ty::Unknown)
                    }
                    None => continue,
                },
                _ if around.symbol().is(Flags::HAS_GLOBS) => {
                    let directives = self.declared(around, Wanted::special(scope.file, Name::GLOB));
                    self.in_directives(&directives, wanted)
                }
                _ => continue,
            };
            if found.is_known() {
                return found;
            }
        }
        Ty::Missing
    }

    /// Of a name that several branches of an `#if` define, code in one of them means its own.
    fn in_same_branch(&self, namespace: Decl<'a>, scope: Decl<'a>, wanted: Wanted<'a>) -> Option<Decl<'a>> {
        let branch = Some(condition(self.touch(scope.node()))).filter(|branch| !branch.is_empty())?;
        let mut all = self.declared(namespace, wanted);
        all.retain(|decl| decl.symbol().is(Flags::NODE) && !is_macro(*decl));
        let is_variant = all.iter().all(|decl| decl.detail().local_id == all[0].detail().local_id);
        let is_own = |decl: &Decl<'a>| !condition(*decl).is_empty() && branch.starts_with(condition(*decl));
        all.iter().copied().find(is_own).filter(|_| is_variant && all.len() > 1)
    }

    /// The class or namespace that stands before the names of definitions made outside it.
    pub(super) fn qualifier(&mut self, extension: Decl<'a>) -> Option<Decl<'a>> {
        let written = self.touch(extension).symbol().ty;
        match self.remember(Question::Result(extension), |this| this.value(extension.file, written)) {
            Ty::Type(ty) => ty.class(),
            Ty::Module(namespace) => namespace.root,
            _ => None,
        }
    }

    /// Never `Missing`: a library that we do not see may add to any namespace.
    pub(super) fn namespace_member(&mut self, namespace: Decl<'a>, wanted: Wanted<'a>) -> Ty<'a> {
        match self.in_namespace(namespace, wanted) {
            found if !found.is_absent() => found,
            _ if namespace.file.id == PRELUDE || namespace.is_file() => self.outside_item(wanted),
            _ => Ty::Unknown,
        }
    }

    fn in_namespace(&mut self, namespace: Decl<'a>, wanted: Wanted<'a>) -> Ty<'a> {
        let key = self.key_in(namespace, wanted.name);
        self.remember(Question::InSight(wanted.from.id, key, wanted.spaces), |this| {
            let mut found = this.in_sight(key, wanted);
            found.retain(|decl| !is_macro(*decl));
            if found.iter().all(|decl| decl.symbol().kind == Kind::Module) {
                let file = &this.prelude.file;
                let standard =
                    this.prelude.offers.get(&key).into_iter().flatten().map(|&id| Decl { file, id });
                found.insert_many(0, standard.filter(|decl| decl.symbol().spaces.intersects(wanted.spaces)));
            }
            this.keep_meant(&mut found, wanted.spaces);
            let is_partial = found
                .iter()
                .any(|decl| decl.symbol().kind == Kind::Function && decl.symbol().is(Flags::OPEN));
            let own = match this.refer(found, &[], wanted) {
                Ty::Named(&named) if is_partial => this.named(Named { is_partial, ..named }),
                own => own,
            };
            if !own.is_absent() && !is_function(own) {
                return own;
            }
            let directives = this.directives(namespace, wanted);
            let brought = this.in_directives(&directives, wanted);
            this.joined(own, brought)
        })
    }

    fn directives(&mut self, namespace: Decl<'a>, wanted: Wanted<'a>) -> Few<Decl<'a>> {
        let key = self.key_in(namespace, Name::GLOB);
        let all = self.remember(Question::InSight(wanted.from.id, key, Spaces::all()), |this| {
            let found = this.in_sight(key, Wanted::special(wanted.from, Name::GLOB));
            let hits: Few<Hit<'a>> = found.into_iter().map(|decl| Hit { decl, bindings: &[] }).collect();
            if hits.is_empty() { Ty::Missing } else { this.named(this.hits(&hits)) }
        });
        if let Ty::Named(named) = all { named.hits.iter().map(|hit| hit.decl).collect() } else { Few::new() }
    }

    fn in_directives(&mut self, directives: &[Decl<'a>], wanted: Wanted<'a>) -> Ty<'a> {
        let mut found = Ty::Missing;
        for &glob in directives {
            let source =
                self.remember(Question::Value(glob), |this| this.value(glob.file, glob.symbol().value));
            if let Ty::Module(module) = source
                && let Some(namespace) = module.root
            {
                let more = self.in_namespace(namespace, wanted);
                found = self.joined(found, more);
            }
        }
        found
    }

    /// Functions from two namespaces are one set of overloads. Of anything else, the first holds.
    fn joined(&self, one: Ty<'a>, other: Ty<'a>) -> Ty<'a> {
        match (one, other) {
            (Ty::Named(ones), Ty::Named(others)) if is_function(one) && is_function(other) => {
                let mut hits = Few::from_slice(ones.hits);
                hits.extend(others.hits.iter().copied().filter(|hit| !ones.hits.contains(hit)));
                self.named(Named { hits: self.hits(&hits).hits, ..*ones })
            }
            _ if one.is_absent() && other.is_known() => other,
            _ => one,
        }
    }

    /// Leaves one of the declarations that stand for the same thing.
    fn keep_meant(&self, found: &mut Few<Decl<'a>>, spaces: Spaces) {
        if found.len() < 2 {
            return;
        }
        if spaces.contains(Spaces::VALUE) {
            keep_if_any(found, |decl| !is_type(decl));
        }
        if found.iter().any(|decl| matches!(decl.symbol().kind, Kind::Function | Kind::Import)) {
            return self.drop_repeated_prototypes(found);
        }
        keep_if_any(found, |decl| !decl.symbol().is(Flags::PROTOTYPE));
        keep_if_any(found, |decl| decl.symbol().kind != Kind::Class);
        keep_if_any(found, |decl| self.is_enabled(decl));
        found.truncate(1);
    }
}

fn is_function(ty: Ty<'_>) -> bool {
    ty.first_hit().is_some_and(|hit| hit.decl.symbol().kind == Kind::Function)
}
