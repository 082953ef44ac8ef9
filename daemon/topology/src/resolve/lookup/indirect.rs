//! Members that a type has without declaring them under that name: its companion's, and those that
//! another language of its family spells as a property or as accessor methods.

use aracne_model::{Flags, Kind, Name, Spaces, Traits};

use super::declarations::Wanted;
use crate::resolve::types::{Module, Named, Ty};
use crate::resolve::{Few, Resolver};
use crate::view::Decl;

impl<'a> Resolver<'a> {
    /// A class's companion object, or the class that an object is the companion of.
    pub(in crate::resolve) fn companion(&mut self, class: Decl<'a>) -> Option<Ty<'a>> {
        if !class.file.profile().has(Traits::EXTENSION_FUNCTIONS) {
            return None;
        }
        let link = *self.declared(class, Wanted::special(class.file, Name::COMPANION)).first()?;
        Some(self.force(self.just(link))).filter(|companion| companion.is_known())
    }

    pub(super) fn companion_member(&mut self, ty: Ty<'a>, wanted: Wanted<'a>) -> Option<Ty<'a>> {
        let companion = self.companion(ty.class()?).filter(|it| matches!(it, Ty::Instance(..)))?;
        Some(self.member(companion, wanted)).filter(|found| matches!(found, Ty::Named(_)))
    }

    /// Whether a member that was found is no reason to stop looking for an accessor.
    pub(super) fn may_have_accessor(&self, found: Ty<'a>, wanted: Wanted<'a>) -> bool {
        found.first_hit().is_none_or(|hit| {
            hit.decl.symbol().is(Flags::PRIVATE) && hit.decl.file.dialect != wanted.from.dialect
        })
    }

    /// `pan.size` for `getSize()`, and the reverse. `find` looks up the other spelling.
    pub(super) fn accessor(
        &mut self,
        wanted: Wanted<'a>,
        find: impl FnOnce(&mut Self, Wanted<'a>) -> Ty<'a>,
    ) -> Option<Ty<'a>> {
        let is_call = wanted.spaces.contains(Spaces::METHOD);
        let text = &*self.arena.alloc_str(&wanted.from.dialect.language.accessor(wanted.text, is_call)?);
        let spaces = if is_call { Spaces::VALUE } else { Spaces::METHOD };
        let other = Wanted { text, name: Name::of(text), spaces, ..wanted };
        let Ty::Named(&named) = find(self, other) else { return None };
        let mut hits = Few::from_slice(named.hits);
        hits.retain(|hit| {
            let is_elsewhere = match self.is_prelude(hit.decl) {
                true => !is_call,
                false => hit.decl.file.dialect.label != wanted.from.dialect.label,
            };
            let is_getter = || hit.decl.symbol().kind == Kind::Function && self.needs_no_arguments(hit.decl);
            is_elsewhere && !hit.decl.symbol().is(Flags::PRIVATE) && (is_call || is_getter())
        });
        let named = Named { hits: self.hits(hits.get(..1)?).hits, is_partial: true, ..named };
        Some(match is_call {
            true => {
                let value = self.force(self.named(named));
                self.named(Named { makes: Some(value), ..named })
            }
            false => self.named(Named { runs_when_read: true, ..named }),
        })
    }

    /// To a language that has neither, a package's extension functions and properties are plain methods.
    pub(super) fn foreign_function(&mut self, package: &'a Module<'a>, wanted: Wanted<'a>) -> Ty<'a> {
        if !wanted.spaces.contains(Spaces::METHOD) || wanted.from.profile().has(Traits::EXTENSION_FUNCTIONS) {
            return Ty::Missing;
        }
        let find = |this: &mut Self, wanted: Wanted<'a>| {
            this.module_member(package, Wanted { spaces: wanted.spaces | Spaces::EXTENSION, ..wanted }, true)
        };
        match find(self, wanted) {
            Ty::Missing => self.accessor(wanted, find).unwrap_or(Ty::Missing),
            found => found,
        }
    }

    /// A variable that is called though no function has its name. `find` looks up the variable.
    pub(in crate::resolve) fn or_called_variable(
        &mut self,
        found: Ty<'a>,
        wanted: Wanted<'a>,
        find: impl FnOnce(&mut Self, Wanted<'a>) -> Ty<'a>,
    ) -> Ty<'a> {
        let is_call = wanted.spaces & (Spaces::METHOD | Spaces::VALUE) == Spaces::METHOD;
        if !is_call || matches!(found, Ty::Named(_)) || !wanted.from.profile().has(Traits::IMPLICIT_RECEIVERS)
        {
            return found;
        }
        let variable @ Ty::Named(_) = find(self, Wanted { spaces: Spaces::VALUE, ..wanted }) else {
            return found;
        };
        let value = self.force(variable);
        let can_be_called = self.called_through(value).is_some();
        if can_be_called || found == Ty::Missing && value.class().is_none() { variable } else { found }
    }

    pub(in crate::resolve) fn needs_no_arguments(&self, function: Decl<'a>) -> bool {
        self.explicit_parameters(function)
            .all(|parameter| parameter.symbol().is(Flags::OPTIONAL | Flags::REST | Flags::REST_KEYWORDS))
    }

    /// The method that runs although its name is only read.
    pub(in crate::resolve) fn bare_call(&self, named: &Named<'a>) -> Option<usize> {
        let first = named.hits[0].decl;
        let is_allowed =
            first.symbol().kind == Kind::Function && (named.runs_when_read || self.has(Traits::BARE_CALLS));
        let runs = |decl: Decl<'a>| decl.symbol().kind == Kind::Function && self.needs_no_arguments(decl);
        is_allowed.then(|| named.hits.iter().position(|hit| runs(hit.decl))).flatten()
    }
}
