//! Classes that any file may open again, and that are objects with methods of their own.
//!
//! A namespace may be opened by thousands of files, so nothing here walks its parts: each member is in
//! the index under its class's ID. The top level of a file belongs to the top type.

use aracne_model::{Facts, Flags, Kind, Name, Profile, Spaces, SymbolId, mixins};

use super::declarations::{Wanted, keep_if_any};
use super::parts::is_part;
use crate::graph::Key;
use crate::resolve::memo::Question;
use crate::resolve::types::{External, Form, Hit, Named, Ty};
use crate::resolve::{Few, Resolver};
use crate::view::Decl;

/// What the members of one class are told apart by.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Instance,
    Static,
    /// Parts that only stand around other classes. They are asked for last, since they are many.
    Wrapper,
}

fn key(profile: &Profile, owner: &str, side: Side, name: Name) -> Key {
    Key::module_member(Key::module(profile, owner), name.with(side as u64))
}

fn id_of(facts: &Facts, class: SymbolId) -> &str {
    facts.text(facts.detail(class).local_id)
}

/// `class A::B` belongs to `A`, wherever it stands.
fn id_around<'f>(profile: &Profile, facts: &'f Facts, part: SymbolId) -> &'f str {
    id_of(facts, part).rsplit_once(profile.separator).map_or("", |(owner, _)| owner)
}

/// Where the index holds a member, unless its class has no name.
pub fn open_class_key(profile: &Profile, facts: &Facts, id: SymbolId) -> Option<Key> {
    let (symbol, name) = (facts.symbol(id), facts.symbol_name(id));
    if symbol.is(Flags::PARTIAL) {
        let side = if symbol.is(Flags::IMPLIED) { Side::Wrapper } else { Side::Instance };
        return Some(key(profile, id_around(profile, facts, id), side, name));
    }
    let side = if symbol.is(Flags::STATIC) { Side::Static } else { Side::Instance };
    (symbol.parent == SymbolId::FILE || facts.symbol(symbol.parent).is(Flags::PARTIAL))
        .then(|| key(profile, id_of(facts, symbol.parent), side, name))
}

impl<'a> Resolver<'a> {
    /// The parts of a class, less those that are only wrappers. The one that has the plain ID is first.
    pub(super) fn openings(&self, class: Decl<'a>) -> Few<Decl<'a>> {
        let facts = &self.touch(class).file.facts;
        let found = self.constants(id_around(self.profile, facts, class.id), facts.symbol_name(class.id));
        let parts: Few<Decl<'a>> = found.into_iter().filter(|&other| is_part(other)).collect();
        if parts.is_empty() { Few::from_elem(class, 1) } else { parts }
    }

    fn constants(&self, owner: &str, name: Name) -> Few<Decl<'a>> {
        let under =
            |side| self.project.graph.offered(self.project.record(key(self.profile, owner, side, name)));
        let mut found: Few<Decl<'a>> = under(Side::Instance).collect();
        found.sort_unstable_by_key(|&decl| self.touch(decl).rank());
        if found.is_empty() {
            found.extend(under(Side::Wrapper).min_by_key(|decl| decl.rank()).map(|decl| self.touch(decl)));
        }
        found
    }

    /// What all the parts of one class declare.
    pub(super) fn in_open_class(
        &self,
        class: Decl<'a>,
        is_static: bool,
        wanted: Wanted<'a>,
    ) -> Few<Decl<'a>> {
        let is_builtin = self.is_prelude(class);
        let owner = id_of(&class.file.facts, class.id);
        let mut found = match (is_part(class) || class.is_file() || is_builtin, is_static) {
            (false, _) => Few::new(),
            (true, false) if wanted.spaces == Spaces::TYPE => self.constants(owner, wanted.name),
            (true, false) => self.offered(key(self.profile, owner, Side::Instance, wanted.name)),
            (true, true) => self.offered(key(self.profile, owner, Side::Static, wanted.name)),
        };
        if is_builtin || !(is_part(class) || class.is_file()) {
            let own = self.declared_in(class, wanted).into_iter();
            found.extend(own.filter(|decl| decl.symbol().is(Flags::STATIC) == is_static));
        }
        found.retain(|&mut decl| self.touch(decl).symbol().spaces.intersects(wanted.spaces));
        if found.first().is_some_and(|&first| is_part(first)) {
            found.truncate(1);
        }
        found
    }

    /// Of several definitions, those that the code in `wanted.from` will have loaded last.
    fn in_force(&self, mut found: Few<Decl<'a>>, wanted: Wanted<'a>) -> Few<Decl<'a>> {
        let is_test = self.touch(Decl::of_file(wanted.from)).is_test();
        found.retain(|decl| is_test || !decl.is_test() || is_part(*decl));
        keep_if_any(&mut found, |decl| decl.file.id == wanted.from.id);
        keep_if_any(&mut found, |decl| !decl.is_test());
        keep_if_any(&mut found, |decl| !self.is_prelude(decl));
        self.keep_nearest(&mut found, wanted.from);
        found
    }

    /// A constant is looked for in the classes around it, in the ancestors of the innermost, and at the top.
    pub(super) fn lookup_in_open_classes(&mut self, scope: Decl<'a>, wanted: Wanted<'a>) -> Ty<'a> {
        let all = || scope.file.facts.ancestry(scope.id).map(|id| scope.at(id));
        let around = || all().filter(|&decl| is_part(decl) && wanted.spaces == Spaces::TYPE);
        for class in around() {
            if let Some(found) = self.own_member(self.touch(class), false, Ty::Unknown, wanted) {
                return found;
            }
        }
        if let Some(class) = around().next() {
            let views = self.supertypes(Ty::Instance(self.whole(class), &[]));
            let mut ancestors = views.iter().skip(1).filter_map(|view| view.class());
            if let Some(found) = ancestors.find_map(|it| self.own_member(it, false, Ty::Unknown, wanted)) {
                return found;
            }
        }
        self.remember(Question::FileName(scope.file.id, wanted.name, wanted.spaces), |this| {
            let found = this.own_member(Decl::of_file(scope.file), false, Ty::Unknown, wanted);
            let prelude = || this.own_member(Decl::of_file(&this.prelude.file), false, Ty::Unknown, wanted);
            found.or_else(prelude).or_else(|| this.builtin_member(Ty::Unknown, wanted)).unwrap_or_else(|| {
                let name = wanted.text;
                this.external(External { form: Form::Undeclared, name, ..External::OPAQUE })
            })
        })
    }

    fn own_member(
        &self,
        class: Decl<'a>,
        is_static: bool,
        this: Ty<'a>,
        wanted: Wanted<'a>,
    ) -> Option<Ty<'a>> {
        self.member_in(Ty::Instance(class, &[]), is_static, this, wanted)
    }

    fn member_in(&self, view: Ty<'a>, is_static: bool, this: Ty<'a>, wanted: Wanted<'a>) -> Option<Ty<'a>> {
        let Ty::Instance(class, arguments) = view else { return None };
        let found = self.in_force(self.in_open_class(class, is_static, wanted), wanted);
        let decl = *found.last()?;
        let bindings =
            if wanted.spaces == Spaces::TYPE { &[] } else { self.bindings(class, arguments, this) };
        // With two in one file, a condition may decide which holds, and so what it takes.
        Some(self.named(Named {
            is_bound: true,
            is_partial: found.len() > 1,
            ..self.hits(&[Hit { decl, bindings }])
        }))
    }

    fn builtin_member(&self, this: Ty<'a>, wanted: Wanted<'a>) -> Option<Ty<'a>> {
        self.member_in(self.builtin_instance(self.profile.top_type, &[])?, false, this, wanted)
    }

    /// A member of an instance of `receiver` or, if `is_static`, of that class itself.
    pub(super) fn open_class_member(
        &mut self,
        receiver: Ty<'a>,
        is_static: bool,
        wanted: Wanted<'a>,
    ) -> Ty<'a> {
        let is_static = is_static && wanted.spaces != Spaces::TYPE;
        let this = if is_static { self.as_type(receiver) } else { receiver };
        let (mut is_first, mut unseen) = (true, None);
        for &view in self.supertypes(receiver) {
            let Ty::Instance(class, _) = view else {
                unseen = unseen.or(Some(view).filter(|it| matches!(it, Ty::External(_) | Ty::Unknown)));
                continue;
            };
            let found = match (is_static, is_first || class.symbol().kind == Kind::Class) {
                (false, _) => self
                    .mixed_in(class, mixins::PREPENDED, this, wanted)
                    .or_else(|| self.member_in(view, false, this, wanted)),
                (true, true) => self
                    .member_in(view, true, receiver, wanted)
                    .or_else(|| self.mixed_in(class, mixins::EXTENDED, this, wanted)),
                (true, false) => self.mixed_in(class, mixins::PASSED_ON, this, wanted),
            };
            if let Some(Ty::Named(&named)) = found {
                return self.named(Named { is_partial: named.is_partial || unseen.is_some(), ..named });
            }
            is_first = false;
        }
        let is_self = matches!(receiver, Ty::Parameter(_)) && wanted.spaces == Spaces::METHOD;
        let top_level = is_self.then(|| self.own_member(Decl::of_file(wanted.from), false, this, wanted));
        let is_meant = |found: &Ty<'a>| {
            unseen.is_none() && !is_static
                || found.first_hit().is_some_and(|hit| hit.decl.file.id == wanted.from.id)
        };
        let is_outside =
            matches!(unseen, Some(Ty::External(_))) || receiver.class().is_some_and(|it| self.is_prelude(it));
        match top_level.flatten().filter(is_meant).or_else(|| self.builtin_member(this, wanted)) {
            Some(found) => found,
            None if is_outside && wanted.spaces != Spaces::YIELD => {
                self.external(External { form: Form::Member, name: wanted.text, ..External::OPAQUE })
            }
            None => Ty::Unknown,
        }
    }

    /// An instance method of the modules that `class` lists under `role`. The last one listed comes first.
    fn mixed_in(&mut self, class: Decl<'a>, role: &str, this: Ty<'a>, wanted: Wanted<'a>) -> Option<Ty<'a>> {
        if wanted.spaces == Spaces::TYPE {
            return None;
        }
        for entry in
            self.in_open_class(class, true, Wanted::special(wanted.from, Name::of(role))).into_iter().rev()
        {
            let module = self.aliased(entry);
            let views = self.supertypes(module);
            if let Some(found) = views.iter().find_map(|&view| self.member_in(view, false, this, wanted)) {
                return Some(found);
            }
        }
        None
    }
}
