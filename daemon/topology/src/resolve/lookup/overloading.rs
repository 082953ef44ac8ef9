//! Where extensions add overloads: a type's members are its own and theirs alike, be it ours or a library's.

use aracne_model::{Expr, Flags, Kind, Spaces, Traits};

use super::declarations::{Wanted, keep_if_any};
use crate::resolve::infer::Call;
use crate::resolve::prelude::PRELUDE;
use crate::resolve::types::{Hit, Named, Ty};
use crate::resolve::{Few, Resolver};
use crate::view::Decl;

impl<'a> Resolver<'a> {
    pub(in crate::resolve) fn extensions_overload(&self) -> bool {
        self.profile.traits.contains(Traits::OVERLOADS | Traits::EXTENSIONS)
    }

    /// The members of exactly one type. A call prefers its methods, and anything else its other members.
    pub(super) fn own_and_added(
        &mut self,
        view: Ty<'a>,
        receiver: Ty<'a>,
        is_static: bool,
        wanted: Wanted<'a>,
    ) -> Few<Hit<'a>> {
        let mut hits = Few::new();
        if let Ty::Instance(class, arguments) = view {
            let own = self.declared(class, wanted);
            let bindings = if own.is_empty() { &[] } else { self.bindings(class, arguments, receiver) };
            hits.extend(own.into_iter().map(|decl| Hit { decl, bindings }));
        }
        hits.extend(if view == Ty::Unknown { Few::new() } else { self.extension_members(view, wanted) });
        hits.retain(|hit| !hit.decl.symbol().is(Flags::PRIVATE) || hit.decl.file.id == wanted.from.id);
        let is_method =
            |decl: Decl<'a>| decl.symbol().kind == Kind::Function && !decl.symbol().is(Flags::GETTER);
        let is_called = wanted.spaces.contains(Spaces::METHOD);
        keep_if_any(&mut hits, |hit| is_method(hit.decl) == is_called);
        keep_if_any(&mut hits, |hit| {
            (is_called && !is_static) || hit.decl.symbol().is(Flags::STATIC) == is_static
        });
        hits
    }

    /// Whether a library's own overload, which we do not see, may suit a call as well as ours. Labels tell
    /// ours apart. Without any, only arguments of known types do.
    pub(in crate::resolve) fn may_be_unseen_overload(&mut self, named: &Named<'a>, call: Call<'a>) -> bool {
        let holder = self.parent(named.hits[0].decl);
        let is_ours = holder.symbol().kind != Kind::Extension
            || self.extended_type(holder).class().is_some_and(|class| class.file.id != PRELUDE);
        let facts = &call.file.facts;
        let is_labelled = |argument| matches!(facts.expr(argument), Expr::Keyword { .. });
        !is_ours
            && named.hits[0].decl.symbol().is(Flags::CONSTRUCTOR)
            && !call.arguments().any(is_labelled)
            && call.arguments().any(|argument| !self.value(call.file, argument).is_known())
    }

    /// Of two methods that suit a call equally, whether the one that was found first hides the other.
    pub(in crate::resolve) fn hides(&self, one: Decl<'a>, other: Decl<'a>) -> bool {
        let [own, others] = [one, other].map(|it| self.parent(it));
        own.name() != others.name() || (own.symbol().kind == Kind::Interface && own != others)
    }
}
