//! Chooses between functions of one name: by the number of arguments, and then by their types.

use aracne_model::{Expr, Flags, Kind, Name, Traits};

use super::calls::Call;
use crate::resolve::arguments::matching;
use crate::resolve::lookup::{Wanted, could_be_same, keep_if_any};
use crate::resolve::prelude::PRELUDE;
use crate::resolve::types::{External, Form, Hit, Named, Ty};
use crate::resolve::{Few, Resolver};
use crate::view::Decl;

/// How well an argument suits a parameter, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    Converted,
    /// We cannot tell; or anything would do, which is as weak a reason to choose it.
    Weak,
    Subtype,
    Exact,
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    hit: Hit<'a>,
    wanted: &'a [Ty<'a>],
    fits: &'a [Fit],
    is_variadic: bool,
}

impl<'a> Resolver<'a> {
    pub(super) fn may_have_unseen_overloads(&self, named: &Named<'a>) -> bool {
        let is_free = self.extensions_overload() && !named.hits[0].decl.symbol().is(Flags::METHOD);
        (named.is_partial || is_free)
            && self.has(Traits::OVERLOADS)
            && (named.makes.is_none() || self.extensions_overload())
            && named.hits[0].decl.file.id != PRELUDE
    }

    /// One hit, or those that we cannot tell apart.
    pub(super) fn best_overloads(&mut self, named: &'a Named<'a>, call: Call<'a>) -> Ty<'a> {
        let shape = |hit: Hit<'a>| {
            matching(&call.file.facts, call.arguments, &hit.decl.file.facts, hit.decl.id, named.is_bound)
        };
        if self.may_have_unseen_overloads(named)
            && (named.hits.iter().all(|&hit| self.is_ruled_out(named, hit, call))
                || (self.extensions_overload() && self.may_be_unseen_overload(named, call)))
        {
            let unseen = self.external(External { form: Form::Member, ..External::OPAQUE });
            return named.makes.map_or(unseen, |made| self.as_type(made));
        }
        let mut hits = Few::from_slice(named.hits);
        keep_if_any(&mut hits, |hit| hit.decl.symbol().kind.is_callable());
        keep_if_any(&mut hits, |hit| !hit.decl.symbol().is(Flags::IMPLEMENTATION));
        keep_if_any(&mut hits, |hit| shape(hit).misfit.is_none());
        if hits.len() > 1 {
            let mut candidates: Few<Candidate<'a>> =
                hits.iter().map(|&hit| self.weigh(named, hit, call, shape(hit).is_variadic)).collect();
            keep_if_any(&mut candidates, |one| !one.fits.contains(&Fit::No));
            if self.has(Traits::OVERLOADS)
                || (named.is_ambiguous()
                    && named.hits[0].decl.file.id != PRELUDE
                    && self.has(Traits::IDS_FOLLOW_TYPE))
            {
                self.keep_most_specific(&mut candidates);
            } else {
                candidates.truncate(1);
            }
            hits = candidates.iter().map(|one| one.hit).collect();
        }
        self.named(Named { hits: self.hits(&hits).hits, ..*named })
    }

    pub(super) fn is_ruled_out(&mut self, named: &Named<'a>, hit: Hit<'a>, call: Call<'a>) -> bool {
        let shape =
            matching(&call.file.facts, call.arguments, &hit.decl.file.facts, hit.decl.id, named.is_bound);
        shape.misfit.is_some() || self.weigh(named, hit, call, shape.is_variadic).fits.contains(&Fit::No)
    }

    fn weigh(
        &mut self,
        named: &Named<'a>,
        hit: Hit<'a>,
        call: Call<'a>,
        mut is_variadic: bool,
    ) -> Candidate<'a> {
        let (mut wanted, mut fits) = (self.parameter_types(named, hit, call), Few::new());
        let parameters = self.explicit_parameters(hit.decl);
        let whole = parameters.clone().last().filter(|_| is_variadic && parameters.count() == wanted.len());
        for (index, argument) in call.arguments().enumerate() {
            let is_spread = matches!(call.file.facts.expr(argument), Expr::Spread { .. });
            let mut actual = if is_spread { Ty::Unknown } else { self.value(call.file, argument) };
            // An outside property or constant bears its own name, which says nothing of its type.
            let is_untyped = |one: Ty<'a>| matches!(one, Ty::External(it) if it.form != Form::Instance);
            if self.has(Traits::EXTENSION_FUNCTIONS) && actual.alternatives().any(is_untyped) {
                actual = Ty::Unknown;
            }
            wanted[index] = self.substitute(wanted[index], hit.bindings);
            // An array may stand for all of the remaining arguments.
            if let Some(rest) = whole.filter(|_| index + 1 == wanted.len() && self.has(Traits::OVERLOADS)) {
                let array = self.parameter_type(rest);
                if self.fit(actual, array) >= Fit::Subtype && actual != Ty::Null {
                    (wanted[index], is_variadic) = (array, false);
                }
            }
            fits.push(match self.fit_or_convert(actual, wanted[index]) {
                Fit::No if self.may_convert(actual) || self.may_convert(wanted[index]) => Fit::Converted,
                fit => fit,
            });
        }
        Candidate {
            hit,
            wanted: self.arena.alloc_slice_copy(&wanted),
            fits: self.arena.alloc_slice_copy(&fits),
            is_variadic,
        }
    }

    /// Whether a type declares an implicit conversion, from itself or to itself.
    fn may_convert(&mut self, ty: Ty<'a>) -> bool {
        const CONVERSION: Name = Name::constant("<conversion>");
        self.has(Traits::EXTENSION_FUNCTIONS)
            && matches!(self.member(ty, Wanted::special(self.file, CONVERSION)), Ty::Named(_))
    }

    fn keep_most_specific(&mut self, candidates: &mut Few<Candidate<'a>>) {
        if self.has(Traits::EXTENSION_FUNCTIONS) {
            keep_if_any(candidates, |one| !one.hit.decl.symbol().is(Flags::RECEIVER));
            // Of two that suit equally, the one that needs no defaults wins.
            candidates.sort_by_key(|one| self.explicit_parameters(one.hit.decl).count() > one.fits.len());
        }
        keep_if_any(candidates, |one| !one.is_variadic);
        keep_if_any(candidates, |one| !one.fits.contains(&Fit::Converted));
        let all = candidates.clone();
        let mut index = 0;
        keep_if_any(candidates, |one| {
            index += 1;
            !all.iter().enumerate().any(|(other_index, other)| {
                other_index + 1 != index && self.beats(other, &one, other_index < index)
            })
        });
    }

    /// `is_nearer`: it was found first, so with the same parameters it overrides the other.
    fn beats(&mut self, one: &Candidate<'a>, other: &Candidate<'a>, is_nearer: bool) -> bool {
        let pairs = || one.fits.iter().zip(other.fits).zip(one.wanted.iter().zip(other.wanted));
        let (mut is_better, mut is_same) = (false, true);
        for ((fit, other_fit), (&wanted, &other_wanted)) in pairs() {
            if fit < other_fit {
                return false;
            }
            if fit > other_fit {
                is_better = true;
            } else if !is_same_parameter(wanted, other_wanted) {
                // The narrower type wins only where the argument is known to fit both.
                let is_narrower = *fit != Fit::Weak && self.fit(wanted, other_wanted) >= Fit::Subtype;
                (is_better, is_same) = (is_better || is_narrower, false);
            }
        }
        if self.extensions_overload() && is_same && !is_better {
            let [own, others] = [one, other].map(|it| self.explicit_parameters(it.hit.decl).count());
            return own < others || (own == others && is_nearer && self.hides(one.hit.decl, other.hit.decl));
        }
        is_better || (is_same && is_nearer && self.has(Traits::OVERLOADS) && !self.has(Traits::LINKAGE))
    }

    pub(in crate::resolve) fn cannot_be(&mut self, actual: Ty<'a>, class: Decl<'a>) -> bool {
        self.fit_or_convert(actual, Ty::Instance(class, &[])) == Fit::No
    }

    /// A class lists what converts to it, and what it converts to, as fields called `__from` and `__into`.
    fn fit_or_convert(&mut self, actual: Ty<'a>, wanted: Ty<'a>) -> Fit {
        let fit = self.fit(actual, wanted);
        if fit != Fit::No || !self.has(Traits::LINKAGE) {
            return fit;
        }
        let converts =
            self.conversions(wanted, "__from").into_iter().any(|it| self.fit(actual, it) != Fit::No)
                || self.conversions(actual, "__into").into_iter().any(|it| self.fit(it, wanted) != Fit::No);
        if converts { Fit::Converted } else { Fit::No }
    }

    fn conversions(&mut self, ty: Ty<'a>, member: &str) -> Few<Ty<'a>> {
        let (mut found, wanted) =
            (Few::new(), crate::resolve::lookup::Wanted::special(self.file, Name::of(member)));
        for &view in self.supertypes(ty) {
            let Ty::Instance(class, arguments) = view else { continue };
            found.extend((class.file.id != PRELUDE && self.is_open(class)).then_some(Ty::Unknown));
            for field in self.declared(class, wanted) {
                let other = self.denoted(field.file, field.symbol().ty);
                found.push(self.substitute(other, self.bindings(class, arguments, view)));
            }
        }
        found
    }

    pub(in crate::resolve) fn fit(&mut self, actual: Ty<'a>, wanted: Ty<'a>) -> Fit {
        self.within_limits(|this| this.fit_by_form(actual, wanted)).unwrap_or(Fit::Weak)
    }

    fn fit_by_form(&mut self, actual: Ty<'a>, wanted: Ty<'a>) -> Fit {
        match (actual, wanted) {
            (Ty::Unknown | Ty::Missing, _) | (_, Ty::Unknown) => Fit::Weak,
            (_, Ty::Either(alternatives)) => {
                alternatives.iter().map(|&one| self.fit(actual, one)).max().unwrap_or(Fit::No)
            }
            (Ty::Either(alternatives), _) => {
                let fits: Few<Fit> = alternatives.iter().map(|&one| self.fit(one, wanted)).collect();
                let known = fits.iter().copied().filter(|&fit| fit != Fit::Weak);
                if self.has(Traits::OVERLOADS) {
                    known.min().unwrap_or(Fit::Weak)
                } else {
                    fits.into_iter().max().unwrap_or(Fit::No)
                }
            }
            (Ty::Null, Ty::Instance(class, _)) if self.is_primitive(class) => Fit::No,
            (Ty::Null, Ty::Null) => Fit::Exact,
            (_, Ty::Null) => Fit::No,
            (Ty::Instance(class, _), _) if self.is_primitive(class) && self.takes_anything(wanted) => {
                Fit::Converted
            }
            (_, Ty::Parameter(_)) if actual == wanted => Fit::Exact,
            (_, Ty::Parameter(parameter)) if parameter.symbol().kind == Kind::TypeParameter => {
                let bounds = self
                    .written_bases(parameter)
                    .iter()
                    .filter(|bound| !matches!(bound, Ty::Parameter(_) | Ty::Either(_)));
                let is_excluded = self.has(Traits::OVERLOADS)
                    && bounds.into_iter().any(|&bound| self.fit(actual, bound) == Fit::No);
                if is_excluded { Fit::No } else { Fit::Weak }
            }
            (_, Ty::Parameter(class)) => self.fit(actual, Ty::Instance(class, &[])),
            _ if self.takes_anything(wanted) => {
                if could_be_same(actual, wanted) && matches!(actual, Ty::Instance(..)) {
                    Fit::Exact
                } else {
                    Fit::Weak
                }
            }
            (Ty::Null, _) => {
                if self.has(Traits::OVERLOADS) {
                    Fit::Subtype
                } else {
                    Fit::Weak
                }
            }
            (Ty::Named(_) | Ty::Signature(_), _) => self.function_fit(actual, wanted),
            (Ty::Type(actual), Ty::Type(wanted)) => self.fit(*actual, *wanted),
            (Ty::Tuple(ones), Ty::Tuple(others)) => {
                if ones.len() == others.len() {
                    Fit::Subtype
                } else {
                    Fit::No
                }
            }
            (_, Ty::Signature(_)) => {
                if self.called_through(actual).is_some() || !matches!(actual, Ty::Instance(..) | Ty::Tuple(_))
                {
                    Fit::Weak
                } else {
                    Fit::No
                }
            }
            (_, Ty::Instance(class, arguments)) => self.class_fit(actual, class, arguments),
            (_, Ty::External(outside)) => {
                let views = self.supertypes(actual);
                let is_named_so =
                    |view: &Ty<'a>| matches!(view, Ty::External(other) if other.name == outside.name);
                match views.iter().position(is_named_so) {
                    Some(0) => Fit::Exact,
                    Some(_) => Fit::Subtype,
                    None if self.has(Traits::IDS_FOLLOW_TYPE) && !could_be_same(actual, wanted) => Fit::No,
                    None if self.has(Traits::OVERLOADS)
                        && !self.extensions_overload()
                        && views.iter().all(|&view| self.has_known_bases(view)) =>
                    {
                        Fit::No
                    }
                    None => Fit::Weak,
                }
            }
            _ => Fit::Weak,
        }
    }

    fn function_fit(&mut self, function: Ty<'a>, wanted: Ty<'a>) -> Fit {
        let Some(signature) = self.signature_of(wanted) else {
            let is_plainly_not = match wanted {
                Ty::Instance(class, _) => {
                    class.symbol().kind != Kind::Interface
                        || class.file.id != PRELUDE
                        || !self.has(Traits::OVERLOADS)
                }
                _ => matches!(wanted, Ty::Tuple(_)),
            };
            return if is_plainly_not
                && !matches!(wanted, Ty::Instance(class, _) if class.name() == "Function")
            {
                Fit::No
            } else {
                Fit::Weak
            };
        };
        let lambda = function
            .first_hit()
            .filter(|hit| hit.decl.symbol().kind == Kind::Lambda && self.has(Traits::OVERLOADS));
        let is_miscounted = lambda.is_some_and(|hit| {
            let all = self.explicit_parameters(hit.decl);
            let needed = all.clone().filter(|parameter| !parameter.symbol().is(Flags::OPTIONAL)).count();
            !(needed..=all.count()).contains(&(signature.len() - 1))
        });
        if is_miscounted { Fit::No } else { Fit::Subtype }
    }

    fn class_fit(&mut self, actual: Ty<'a>, class: Decl<'a>, arguments: &'a [Ty<'a>]) -> Fit {
        if let Some(given) = self.view_as(actual, class) {
            let is_exact = matches!(actual, Ty::Instance(other, _) | Ty::Parameter(other) if other == class);
            let mut fit = if is_exact { Fit::Exact } else { Fit::Subtype };
            for (&given, &wanted) in
                given.iter().zip(arguments).filter(|&(&given, &wanted)| !could_be_same(given, wanted))
            {
                fit = if matches!(self.fit(given, wanted), Fit::No | Fit::Converted) {
                    Fit::No
                } else {
                    fit.min(Fit::Subtype)
                };
            }
            return fit;
        }
        if let Ty::Instance(from, _) = actual
            && let Some(converted) = self.builtin_instance(self.conversion(from), &[])
            && self.view_as(converted, class).is_some()
        {
            return Fit::Converted;
        }
        let views = self.supertypes(actual);
        let is_structural = class.symbol().kind != Kind::Class
            && !self.has(Traits::OVERLOADS)
            && !self.has(Traits::IDS_FOLLOW_TYPE);
        let is_builtin = |view: &Ty<'a>| matches!(view, Ty::Instance(one, _) if one.file.id == PRELUDE);
        let may_be = |view: &Ty<'a>| match view {
            Ty::Unknown | Ty::Projection(..) | Ty::Type(_) | Ty::Module(_) => true,
            // An outside type is never one of ours. One that has a name is not a final class of another.
            Ty::External(_) if self.extensions_overload() && class.symbol().kind == Kind::Interface => true,
            Ty::External(outside) => {
                class.file.id == PRELUDE
                    && (outside.name.is_empty()
                        || class.symbol().kind == Kind::Interface
                        || class.symbol().is(Flags::ABSTRACT))
            }
            Ty::Instance(one, _) => one.symbol().kind == Kind::Object && !self.has(Traits::OVERLOADS),
            _ => false,
        };
        let is_loose = is_structural && !(views.first().is_some_and(is_builtin) && class.file.id == PRELUDE);
        if is_loose || views.iter().any(may_be) { Fit::Weak } else { Fit::No }
    }

    fn has_known_bases(&self, view: Ty<'a>) -> bool {
        match view {
            Ty::Instance(class, _) => class.file.id != PRELUDE || class.name().starts_with("__"),
            _ => matches!(view, Ty::Parameter(_) | Ty::Both(_)),
        }
    }

    pub(in crate::resolve) fn takes_anything(&mut self, wanted: Ty<'a>) -> bool {
        match wanted {
            Ty::Instance(class, _) => {
                class.file.id == PRELUDE && Some(name_of(class)) == self.profile.top_type
            }
            Ty::Parameter(parameter) => {
                parameter.symbol().kind == Kind::TypeParameter && self.written_bases(parameter).is_empty()
            }
            _ => false,
        }
    }

    /// A prelude type that the language cannot spell as a class, and that converts to one.
    fn is_primitive(&self, class: Decl<'a>) -> bool {
        class.name().starts_with("__") && self.conversion(class).is_some()
    }

    fn conversion(&self, class: Decl<'a>) -> Option<Name> {
        let name = (class.file.id == PRELUDE).then(|| name_of(class))?;
        let partner =
            |&(one, other): &(Name, Name)| (one == name).then_some(other).or((other == name).then_some(one));
        self.profile.conversions.iter().find_map(partner)
    }
}

fn name_of(decl: Decl<'_>) -> Name {
    decl.file.facts.symbol_name(decl.id)
}

/// Whether two parameters are alike once their own type variables are erased.
fn is_same_parameter(one: Ty<'_>, other: Ty<'_>) -> bool {
    match (one, other) {
        (Ty::Instance(one, ones), Ty::Instance(other, others)) => {
            one.symbol_ref() == other.symbol_ref()
                && ones.iter().zip(others).all(|(&one, &other)| could_be_same(one, other))
        }
        (Ty::External(one), Ty::External(other)) => one.name == other.name,
        (Ty::Parameter(_), Ty::Parameter(_)) | (Ty::Unknown, _) | (_, Ty::Unknown) => true,
        _ => false,
    }
}
