//! From a prototype to its definitions, as a linker goes.
//!
//! A mention is typed and checked by the declaration that it sees, and linked to the definition.

use aracne_model::{Flags, Kind, Spaces, Traits};

use super::declarations::{Wanted, keep_if_any};
use super::namespaces::is_macro;
use crate::graph::Key;
use crate::resolve::memo::Question;
use crate::resolve::prelude::PRELUDE;
use crate::resolve::types::{Hit, Named, Ty};
use crate::resolve::{Few, Resolver};
use crate::view::Decl;

fn is_prototype(decl: Decl<'_>) -> bool {
    decl.symbol().is(Flags::PROTOTYPE) && decl.file.id != PRELUDE
}

/// The parameter types that end a function's ID, in a dialect that has overloads.
fn signature(function: Decl<'_>) -> Option<&str> {
    let id = function.file.facts.text(function.detail().local_id);
    id.rfind('(').map(|open| &id[open..])
}

fn agree(one: Decl<'_>, other: Decl<'_>) -> bool {
    signature(one).zip(signature(other)).is_none_or(|(one, other)| one == other)
}

fn may_define(definition: Decl<'_>, prototype: Decl<'_>) -> bool {
    let symbol = definition.symbol();
    let is_alike = match prototype.symbol().kind {
        Kind::Class | Kind::Alias => symbol.kind == Kind::Class,
        Kind::Function => symbol.kind == Kind::Function,
        _ => symbol.kind == Kind::Variable,
    };
    is_alike && !symbol.is(Flags::PROTOTYPE) && !symbol.spaces.is_empty() && !is_macro(definition)
}

/// Whether only the files that include its text can mean it. An opaque type is private, yet shared.
fn is_internal(decl: Decl<'_>) -> bool {
    let symbol = decl.symbol();
    let is_free = decl.at(symbol.parent).symbol().kind == Kind::Module;
    is_free && (symbol.is(Flags::STATIC) || (symbol.is(Flags::FILE_PRIVATE) && symbol.kind != Kind::Class))
}

impl<'a> Resolver<'a> {
    /// What a link to a declaration goes to: itself, unless it is a prototype. Several are the variants
    /// of several builds. A function that the project does not define has none.
    pub(in crate::resolve) fn definitions(&mut self, decl: Decl<'a>) -> Few<Decl<'a>> {
        if !is_prototype(decl) {
            return Few::from_elem(decl, 1);
        }
        let found = self.remember(Question::Definitions(decl), |this| {
            let found = this.find_definitions(decl);
            let hits: Few<Hit<'a>> = found.into_iter().map(|decl| Hit { decl, bindings: &[] }).collect();
            if hits.is_empty() { Ty::Missing } else { this.named(this.hits(&hits)) }
        });
        match found {
            Ty::Named(named) => named.hits.iter().map(|hit| hit.decl).collect(),
            _ => (decl.symbol().kind != Kind::Function).then_some(decl).into_iter().collect(),
        }
    }

    fn find_definitions(&mut self, prototype: Decl<'a>) -> Few<Decl<'a>> {
        let facts = &prototype.file.facts;
        let is_holder = |id: &_| matches!(facts.symbol(*id).kind, Kind::Module | Kind::Class);
        let holder =
            facts.ancestry(self.touch(prototype).symbol().parent).find(is_holder).unwrap_or_default();
        let (holder, name) = (self.touch(prototype.at(holder)), facts.symbol_name(prototype.id));
        let beside = self.declared(holder, Wanted::special(prototype.file, name));
        let is_free = holder.symbol().kind == Kind::Module;
        let mut found = if is_free { self.offered(self.key_in(holder, name)) } else { beside.clone() };
        if !holder.is_file() {
            for outside in self.offered(Key::extension(self.profile, "", facts.symbol_name(holder.id), name))
            {
                let is_its = self.qualifier(self.parent(outside)).is_some_and(|home| match is_free {
                    true => self.key_in(home, name) == self.key_in(holder, name),
                    false => home == holder,
                });
                found.extend(is_its.then_some(outside));
            }
        }
        let sight = self.sight(self.file);
        let is_near = |decl: Decl<'a>| decl.file.id == prototype.file.id || sight.contains_key(&decl.file.id);
        found.retain(|&mut decl| {
            may_define(self.touch(decl), prototype)
                && (is_near(decl) || !(is_internal(decl) || is_internal(prototype)))
        });
        if found.iter().any(|&decl| agree(decl, prototype)) {
            found.retain(|decl| agree(*decl, prototype));
        } else {
            // A type may be spelled in two ways, or the two may be out of step after an edit.
            found.retain(|&mut decl| {
                !beside.iter().any(|&other| agree(other, decl))
                    && self.sight(decl.file).contains_key(&prototype.file.id)
            });
            let count = self.explicit_parameters(prototype).count();
            found.retain(|&mut decl| beside.len() == 1 || self.explicit_parameters(decl).count() == count);
        }
        keep_if_any(&mut found, is_near);
        self.keep_built(&mut found, self.file);
        if found.len() > 1 {
            keep_if_any(&mut found, |decl| self.sight(decl.file).contains_key(&prototype.file.id));
            let folder = |decl: Decl<'a>| decl.file.path.rsplit_once('/').map(|(folder, _)| folder);
            keep_if_any(&mut found, |decl| folder(decl) == folder(Decl::of_file(self.file)));
        }
        found
    }

    /// Of the declarations of one function, keeps the one with its default arguments, else its definition.
    pub(super) fn drop_repeated_prototypes(&self, found: &mut Few<Decl<'a>>) {
        let all = found.clone();
        let rank = |decl: Decl<'a>| {
            let defaults =
                self.explicit_parameters(decl).filter(|it| it.symbol().is(Flags::OPTIONAL)).count();
            let is_sure = !is_prototype(decl) && super::condition(decl).is_empty();
            (defaults, is_sure, is_prototype(decl), std::cmp::Reverse(all.iter().position(|&it| it == decl)))
        };
        let repeats = |one: Decl<'a>, other: Decl<'a>| {
            [one, other].iter().all(|it| it.symbol().kind == Kind::Function)
                && (is_prototype(one) || is_prototype(other))
                && agree(one, other)
        };
        found.retain(|&mut one| !all.iter().any(|&other| repeats(one, other) && rank(other) > rank(one)));
    }

    /// Whether a call of these declarations may run one of several functions.
    pub(in crate::resolve) fn is_uncertain(&mut self, named: &Named<'a>) -> bool {
        if !self.has(Traits::LINKAGE) {
            return named.is_ambiguous();
        }
        let mut all: Few<Decl<'a>> = Few::new();
        for hit in named.hits {
            let definitions = self.definitions(hit.decl);
            all.extend(definitions.is_empty().then_some(hit.decl).into_iter().chain(definitions));
        }
        all.iter().any(|&other| other != all[0])
    }

    /// The doc comment that a definition's prototype has for it.
    pub(in crate::resolve) fn prototype_description(&mut self, definition: Decl<'a>) -> Option<&'a str> {
        let mut holder = definition.at(definition.symbol().parent);
        if holder.symbol().kind == Kind::Extension {
            holder = self.qualifier(holder)?;
        }
        let wanted = Wanted::new(definition.file, definition.symbol().name, Spaces::VALUE);
        let namesakes = match holder.symbol().kind {
            Kind::Module => self.in_sight(self.key_in(holder, wanted.name), wanted),
            _ => self.declared(holder, wanted),
        };
        let prototypes = namesakes.into_iter().filter(|&it| is_prototype(it) && agree(it, definition));
        prototypes.map(|it| it.file.facts.text(it.detail().description)).find(|text| !text.is_empty())
    }
}
