//! Everything that a type also is: bases, implemented traits, embedded types, bounds.

use aracne_model::{Flags, Kind, Traits};

use super::parts::is_part;
use crate::resolve::memo::Question;
use crate::resolve::prelude::PRELUDE;
use crate::resolve::types::{Bindings, Ty};
use crate::resolve::{Few, Resolver};
use crate::view::Decl;

const MAX_SUPERTYPES: usize = 64;

impl<'a> Resolver<'a> {
    /// The bases written on a declaration, in terms of its own type parameters.
    pub(in crate::resolve) fn written_bases(&mut self, decl: Decl<'a>) -> &'a [Ty<'a>] {
        let (file, symbol) = (decl.file, self.touch(decl).symbol());
        let underlying = (symbol.kind == Kind::Alias && symbol.is(Flags::NOMINAL)).then_some(symbol.ty);
        if decl.detail().bases.is_empty() && underlying.is_none() {
            return &[];
        }
        as_list(self.remember(Question::Bases(decl), |this| {
            let mut bases = Few::new();
            for base in file.facts.list(decl.detail().bases).chain(underlying) {
                match if symbol.kind == Kind::Object {
                    this.value(file, base)
                } else {
                    this.denoted(file, base)
                } {
                    Ty::Both(parts) => bases.extend_from_slice(parts),
                    Ty::Either(alternatives) => bases.extend([alternatives[0], Ty::Unknown]),
                    base => bases.push(base),
                }
            }
            Ty::Both(this.arena.alloc_slice_copy(&bases))
        }))
    }

    /// A class with its own type parameters as arguments.
    pub(in crate::resolve) fn own_instance(&self, class: Decl<'a>) -> Ty<'a> {
        Ty::Instance(class, self.arena.alloc_slice_fill_iter(self.type_parameters(class).map(Ty::Parameter)))
    }

    /// The arguments of `view`'s class, and its `Self`, for a member that is used on `receiver`.
    pub(in crate::resolve) fn bindings(
        &self,
        class: Decl<'a>,
        arguments: &[Ty<'a>],
        receiver: Ty<'a>,
    ) -> Bindings<'a> {
        let mut pairs: Few<(Decl<'a>, Ty<'a>)> = Few::new();
        if is_part(class) {
            for part in self.parts(class).into_iter().filter(|&part| part != class) {
                pairs.extend(self.type_parameters(part).zip(arguments.iter().copied()));
            }
        }
        for (index, parameter) in self.type_parameters(class).enumerate() {
            let argument = arguments.get(index).copied().unwrap_or(Ty::Unknown);
            let is_open =
                argument == Ty::Unknown && matches!(receiver, Ty::Parameter(_) | Ty::Projection(..));
            let is_associated = is_open && !self.touch(parameter).symbol().is(Flags::IN_BLOCK);
            pairs.push((
                parameter,
                if is_associated { Ty::Projection(self.arena.alloc(receiver), parameter) } else { argument },
            ));
        }
        pairs.push((class, receiver));
        self.arena.alloc_slice_copy(&pairs)
    }

    fn direct_bases(&mut self, ty: Ty<'a>) -> Few<Ty<'a>> {
        let mut bases = Few::new();
        match ty {
            Ty::Instance(class, arguments) => {
                for part in self.parts(class) {
                    let written = self.written_bases(part);
                    let is_generic = written.iter().any(|base| base.is_generic());
                    let bindings = if is_generic { self.bindings(class, arguments, ty) } else { &[] };
                    bases.extend(written.iter().map(|&base| self.substitute(base, bindings)));
                }
                if is_part(class) && self.has(Traits::OVERLOADS) {
                    bases.sort_by_key(|base| {
                        base.class().is_some_and(|it| it.symbol().kind == Kind::Interface)
                    });
                }
            }
            Ty::Parameter(decl) if decl.symbol().kind != Kind::TypeParameter => {
                bases.push(self.own_instance(decl));
                // What a class says that its `this` is besides.
                if decl.symbol().ty.is_present() && decl.file.profile().has(Traits::EXTENSION_FUNCTIONS) {
                    bases.push(self.aliased(decl));
                }
            }
            Ty::Parameter(decl) | Ty::Projection(_, decl) => {
                bases.extend_from_slice(self.written_bases(decl))
            }
            Ty::Both(parts) => bases.extend_from_slice(parts),
            Ty::Tuple(items) => {
                bases.extend(self.builtin_instance(self.profile.tuple, &[self.either(items)]))
            }
            _ => {}
        }
        bases.extend(self.extension_bases(ty));
        bases.retain(|base| *base != Ty::Null);
        bases
    }

    /// The type itself, then all that it also is, in the order that members are looked for.
    /// An outside or unknown one among them means that the list is not complete.
    pub(in crate::resolve) fn supertypes(&mut self, ty: Ty<'a>) -> &'a [Ty<'a>] {
        as_list(self.remember(Question::Supertypes(ty), |this| {
            let all = if this.has(Traits::EMBEDDING) {
                this.shallowest_first(ty)
            } else if this.has(Traits::EXTENSION_FUNCTIONS) {
                let mut all = Vec::new();
                this.linearize(ty, &mut Vec::new(), &mut all);
                all.reverse();
                all
            } else {
                this.most_derived_first(ty)
            };
            Ty::Both(this.arena.alloc_slice_copy(&all))
        }))
    }

    fn shallowest_first(&mut self, ty: Ty<'a>) -> Vec<Ty<'a>> {
        let (mut all, mut next) = (vec![ty], 0);
        while let Some(&current) = all.get(next).filter(|_| all.len() < MAX_SUPERTYPES) {
            for base in self.direct_bases(current) {
                if !all.iter().any(|&other| is_same_class(other, base)) {
                    all.push(base);
                }
            }
            next += 1;
        }
        all
    }

    /// Depth first, with a shared base after all that derive from it. For the hierarchies that
    /// people write, this is Python's method resolution order.
    fn most_derived_first(&mut self, ty: Ty<'a>) -> Vec<Ty<'a>> {
        let mut all = Vec::new();
        self.visit_bases(ty, &mut Vec::new(), &mut all, &mut (MAX_SUPERTYPES * 8));
        all
    }

    /// That same order, reversed, in one visit a type: mixins have too many paths to walk them all.
    fn linearize(&mut self, ty: Ty<'a>, seen: &mut Vec<Ty<'a>>, all: &mut Vec<Ty<'a>>) {
        if let Some(earlier) = all.iter_mut().find(|other| is_same_class(**other, ty)) {
            // A mixin may be inherited again with narrower arguments.
            *earlier = self.merged(*earlier, ty).unwrap_or(ty);
        } else if seen.len() == MAX_SUPERTYPES * 2 {
            all.extend((!all.contains(&Ty::Unknown)).then_some(Ty::Unknown));
        } else if !seen.iter().any(|&other| is_same_class(other, ty)) {
            seen.push(ty);
            for base in self.direct_bases(ty).into_iter().rev() {
                self.linearize(base, seen, all);
            }
            all.push(ty);
        }
    }

    fn visit_bases(
        &mut self,
        mut ty: Ty<'a>,
        path: &mut Vec<Ty<'a>>,
        all: &mut Vec<Ty<'a>>,
        visits_left: &mut usize,
    ) {
        if path.iter().any(|&other| is_same_class(other, ty)) {
            return;
        }
        if *visits_left == 0 {
            return all.extend((all.last() != Some(&Ty::Unknown)).then_some(Ty::Unknown));
        }
        *visits_left -= 1;
        if let Some(earlier) = all.iter().position(|&other| is_same_class(other, ty)).map(|at| all.remove(at))
        {
            ty = self.merged(earlier, ty).unwrap_or(earlier);
        }
        all.push(ty);
        path.push(ty);
        for base in self.direct_bases(ty) {
            self.visit_bases(base, path, all, visits_left);
        }
        path.pop();
    }

    /// A type that is defined as another has that one's fields and what those promote, but not its methods.
    pub(super) fn is_left_behind(&mut self, member: Decl<'a>, view: Ty<'a>, receiver: Ty<'a>) -> bool {
        let is_added = member.at(member.symbol().parent).symbol().kind == Kind::Extension;
        if !self.has(Traits::EMBEDDING) || !is_added || member.file.id == PRELUDE || view == receiver {
            return false;
        }
        let is_redefinition = |ty: Ty<'a>| ty.class().is_some_and(|class| class.symbol().kind == Kind::Alias);
        let views = self.supertypes(receiver);
        let mut others = views.iter().filter(|&&other| !is_redefinition(other));
        views.iter().any(|&other| is_redefinition(other))
            && !others.any(|&other| self.direct_bases(other).iter().any(|&base| is_same_class(base, view)))
    }

    /// The arguments that `class` has where `ty` is seen as one.
    pub(in crate::resolve) fn view_as(&mut self, ty: Ty<'a>, class: Decl<'a>) -> Option<&'a [Ty<'a>]> {
        let arguments = |view: &Ty<'a>| match *view {
            Ty::Instance(other, arguments) if other == class => Some(arguments),
            _ => None,
        };
        arguments(&ty).or_else(|| self.supertypes(ty).iter().find_map(arguments))
    }
}

fn is_same_class(one: Ty<'_>, other: Ty<'_>) -> bool {
    match (one, other) {
        (Ty::Instance(one, _), Ty::Instance(other, _)) => one == other,
        _ => one == other,
    }
}

fn as_list<'a>(remembered: Ty<'a>) -> &'a [Ty<'a>] {
    match remembered {
        Ty::Both(items) => items,
        Ty::Null => &[],
        _ => &[Ty::Unknown],
    }
}
