//! Putting arguments in place of type parameters, and finding those arguments.

use aracne_model::{Flags, Kind};

use crate::resolve::types::{Hit, Named, Ty};
use crate::resolve::{Few, Resolver};
use crate::view::Decl;

const MAX_UNIFY_DEPTH: usize = 8;

/// Type parameters and their arguments. Those that are unknown may still be inferred.
pub type Variables<'a> = Few<(Decl<'a>, Ty<'a>)>;

impl<'a> Resolver<'a> {
    pub(in crate::resolve) fn substitute(&mut self, ty: Ty<'a>, bindings: &[(Decl<'a>, Ty<'a>)]) -> Ty<'a> {
        if bindings.is_empty() || !ty.is_generic() {
            return ty;
        }
        let mut each =
            |items: &[Ty<'a>]| items.iter().map(|&item| self.substitute(item, bindings)).collect::<Few<_>>();
        let items = match ty {
            Ty::Instance(_, items)
            | Ty::Signature(items)
            | Ty::Tuple(items)
            | Ty::Either(items)
            | Ty::Both(items) => each(items),
            Ty::Type(inner) | Ty::Projection(inner, _) => each(&[*inner]),
            _ => Few::new(),
        };
        match ty {
            Ty::Parameter(parameter) => {
                bindings.iter().find(|&&(other, _)| other == parameter).map_or(ty, |&(_, bound)| bound)
            }
            Ty::Instance(class, _) => Ty::Instance(class, self.list(&items)),
            Ty::Signature(_) => Ty::Signature(self.list(&items)),
            Ty::Tuple(_) => Ty::Tuple(self.list(&items)),
            Ty::Either(_) => self.either(&items),
            Ty::Both(_) => self.both(&items),
            Ty::Type(_) => self.as_type(items[0]),
            Ty::Projection(_, associated) => {
                self.within_limits(|this| this.project_type(items[0], associated)).unwrap_or(Ty::Unknown)
            }
            // A function that leaves its scope takes the arguments of that scope along.
            Ty::Named(&named) => {
                let mut hits = Few::new();
                for hit in named.hits {
                    let mut own: Variables<'a> = hit
                        .bindings
                        .iter()
                        .map(|&(key, bound)| (key, self.substitute(bound, bindings)))
                        .collect();
                    if hit.decl.symbol().is(Flags::IN_BLOCK) {
                        own.extend(
                            bindings
                                .iter()
                                .copied()
                                .filter(|&(key, _)| hit.bindings.iter().all(|&(other, _)| other != key)),
                        );
                    }
                    hits.push(Hit { decl: hit.decl, bindings: self.arena.alloc_slice_copy(&own) });
                }
                self.list(&[self.named(Named { hits: self.hits(&hits).hits, ..named })])[0]
            }
            _ => ty,
        }
    }

    fn project_type(&mut self, base: Ty<'a>, associated: Decl<'a>) -> Ty<'a> {
        if !base.is_known() {
            return Ty::Unknown;
        }
        let interface = self.parent(associated);
        let index = self.type_parameters(interface).position(|other| other == associated);
        let argument =
            self.view_through(base, interface).and_then(|arguments| arguments.get(index?).copied());
        match (argument.filter(|argument| argument.is_known()), base) {
            (Some(argument), _) => argument,
            (None, Ty::Parameter(_) | Ty::Projection(..)) => {
                self.list(&[Ty::Projection(self.arena.alloc(base), associated)])[0]
            }
            _ => Ty::Unknown,
        }
    }

    /// As `view_as`, but also through extensions of every type and through dereferencing.
    pub(in crate::resolve) fn view_through(
        &mut self,
        mut ty: Ty<'a>,
        class: Decl<'a>,
    ) -> Option<&'a [Ty<'a>]> {
        for _ in 0..3 {
            let direct = self.view_as(ty, class);
            if let Some(arguments) = direct
                .or_else(|| (class.symbol().kind == Kind::Interface).then(|| self.blanket_view(ty, class))?)
            {
                return Some(arguments);
            }
            ty = self.dereferenced(ty)?;
        }
        None
    }

    /// Learns what it can of the variables in `pattern` from a value of that type. Says whether they matched.
    pub(in crate::resolve) fn unify(
        &mut self,
        pattern: Ty<'a>,
        actual: Ty<'a>,
        variables: &mut Variables<'a>,
        depth: usize,
    ) -> bool {
        if depth > MAX_UNIFY_DEPTH || !actual.is_known() {
            return false;
        }
        let mut pairwise = |this: &mut Self, patterns: &[Ty<'a>], actuals: &[Ty<'a>]| {
            for (&pattern, &actual) in
                patterns.iter().zip(actuals).filter(|(pattern, _)| pattern.is_generic())
            {
                this.unify(pattern, actual, variables, depth + 1);
            }
            true
        };
        match (pattern, actual) {
            (Ty::Parameter(parameter), _) => self.unify_variable(parameter, actual, variables, depth),
            (Ty::Either(alternatives), _) => {
                // In `T | Promise<T>`, the bare variable takes only what nothing else does.
                let (bare, shaped): (Few<Ty<'a>>, Few<Ty<'a>>) =
                    alternatives.iter().copied().partition(|one| matches!(one, Ty::Parameter(_)));
                shaped.into_iter().chain(bare).any(|one| self.unify(one, actual, variables, depth + 1))
            }
            (_, Ty::Either(alternatives)) => {
                alternatives.iter().any(|&one| self.unify(pattern, one, variables, depth + 1))
            }
            (Ty::Both(parts), _) => pairwise(self, parts, &Few::from_elem(actual, parts.len())),
            (Ty::Type(pattern), _) => {
                let actual = self.instance_of(actual);
                pairwise(self, &[*pattern], &[actual])
            }
            (Ty::Tuple(patterns), Ty::Tuple(actuals)) => pairwise(self, patterns, actuals),
            (Ty::Signature(patterns), _) => {
                let Some((&result, parameters)) = patterns.split_last() else { return false };
                let declared = self.signature_of(actual);
                pairwise(self, parameters, declared.map_or(&[], |parts| &parts[..parts.len() - 1]));
                if result.is_generic() {
                    let given: Few<Ty<'a>> =
                        parameters.iter().map(|&one| self.substitute(one, variables)).collect();
                    let returned = self
                        .within_limits(|this| this.result_when_called(actual, &given))
                        .unwrap_or(Ty::Unknown);
                    self.unify(result, returned, variables, depth + 1);
                }
                declared.is_some()
            }
            (Ty::Instance(class, patterns), _) => match self.view_through(actual, class) {
                Some(actuals) => pairwise(self, patterns, actuals),
                None if matches!(actual, Ty::Named(_) | Ty::Signature(_) | Ty::Type(_)) => self
                    .signature_of(pattern)
                    .is_some_and(|parts| self.unify(Ty::Signature(parts), actual, variables, depth + 1)),
                None if class.symbol().is(Flags::STRUCTURAL) && depth < 3 => {
                    self.unify_methods(class, patterns, actual, variables, depth)
                }
                None => false,
            },
            _ => false,
        }
    }

    /// A structural interface's arguments show in the results of the methods that satisfy it.
    fn unify_methods(
        &mut self,
        interface: Decl<'a>,
        patterns: &'a [Ty<'a>],
        actual: Ty<'a>,
        variables: &mut Variables<'a>,
        depth: usize,
    ) -> bool {
        let (bindings, mut has_matched) =
            (self.bindings(interface, patterns, Ty::Instance(interface, patterns)), false);
        for method in self.all_declared(interface).filter(|one| one.symbol().kind == Kind::Function).take(4) {
            let wanted = crate::resolve::lookup::Wanted::new(
                method.file,
                method.symbol().name,
                method.symbol().spaces,
            );
            if let own @ Ty::Named(_) = self.member(actual, wanted) {
                let given =
                    self.within_limits(|this| this.result_when_called(own, &[])).unwrap_or(Ty::Unknown);
                let result = self.result(method);
                let result = self.substitute(result, bindings);
                has_matched |= self.unify(result, given, variables, depth + 1);
            }
        }
        has_matched
    }

    fn unify_variable(
        &mut self,
        parameter: Decl<'a>,
        actual: Ty<'a>,
        variables: &mut Variables<'a>,
        depth: usize,
    ) -> bool {
        let index = match variables.iter().position(|&(other, _)| other == parameter) {
            Some(index) => index,
            None if is_free_variable(parameter) => {
                variables.push((parameter, Ty::Unknown));
                variables.len() - 1
            }
            None => return false,
        };
        if variables[index].1.is_known() {
            variables[index].1 = self.merged(variables[index].1, actual).unwrap_or(variables[index].1);
            return true;
        }
        variables[index].1 = actual;
        if parameter.symbol().kind == Kind::TypeParameter {
            for &bound in self.written_bases(parameter).iter().filter(|bound| bound.is_generic()) {
                self.unify(bound, actual, variables, depth + 1);
            }
        }
        true
    }

    /// Substitutes; what was never inferred becomes its default or its bound.
    pub(in crate::resolve) fn conclude(&mut self, ty: Ty<'a>, variables: &Variables<'a>) -> Ty<'a> {
        let mut all = variables.clone();
        let mut open: Few<Decl<'a>> = Few::new();
        ty.any(&mut |part| {
            if let Ty::Parameter(parameter) = part {
                let bound = variables.iter().find(|&&(other, _)| other == parameter);
                let is_open = bound.map_or(is_free_variable(parameter), |(_, bound)| !bound.is_known());
                open.extend((is_open && parameter.symbol().kind == Kind::TypeParameter).then_some(parameter));
            }
            false
        });
        for parameter in open {
            let fallback = match self.aliased(parameter) {
                Ty::Unknown => {
                    let bounds = self.written_bases(parameter);
                    // In a language that infers backwards from the result, a bound says too little.
                    let is_backwards = self.profile.dereference.is_some()
                        && !bounds.iter().any(|one| matches!(one, Ty::Signature(_)));
                    if is_backwards { Ty::Unknown } else { self.both(bounds) }
                }
                default => default,
            };
            all.insert(0, (parameter, self.substitute(fallback, variables)));
        }
        self.substitute(ty, &all)
    }
}

/// Declared at the top of a module, as a Python `TypeVar` is, and so a parameter of whichever function uses it.
fn is_free_variable(parameter: Decl<'_>) -> bool {
    let symbol = parameter.symbol();
    symbol.kind == Kind::TypeParameter && parameter.at(symbol.parent).symbol().kind == Kind::Module
}
