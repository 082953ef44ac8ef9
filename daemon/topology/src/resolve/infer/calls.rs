//! What a call runs, what it gives, and what it wants of its arguments.

use aracne_model::{Checks, Expr, ExprId, Flags, Kind, List, NOWHERE, Spaces};

use super::Variables;
use crate::graph::File;
use crate::resolve::arguments::matching;
use crate::resolve::lookup::Wanted;
use crate::resolve::memo::Question;
use crate::resolve::types::{External, Form, Hit, Named, Ty};
use crate::resolve::{Few, Resolver};
use crate::view::Decl;

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub file: &'a File,
    pub callee: ExprId,
    pub arguments: List<ExprId>,
    pub is_new: bool,
}

impl<'a> Call<'a> {
    pub fn at(file: &'a File, id: ExprId) -> Option<Call<'a>> {
        match file.facts.expr(id) {
            Expr::Call { callee, arguments } => Some(Call { file, callee, arguments, is_new: false }),
            Expr::New { class, arguments } => Some(Call { file, callee: class, arguments, is_new: true }),
            _ => None,
        }
    }

    pub fn arguments(self) -> impl ExactSizeIterator<Item = ExprId> + Clone + use<'a> {
        self.file.facts.list(self.arguments)
    }

    /// Whether an argument's own type depends on what the call wants of it.
    fn needs_context(self, argument: ExprId) -> bool {
        let facts = &self.file.facts;
        match facts.expr(argument) {
            Expr::Bound { symbol, at: NOWHERE } => {
                matches!(facts.symbol(symbol).kind, Kind::Lambda | Kind::Function | Kind::Object)
            }
            Expr::Keyword { value, .. } => self.needs_context(value),
            _ => false,
        }
    }
}

impl<'a> Resolver<'a> {
    /// For each alternative of the callee, what runs: the overloads that fit best, a signature, a type
    /// with no constructor, or something outside.
    pub(in crate::resolve) fn callee(&mut self, file: &'a File, id: ExprId) -> Ty<'a> {
        let Some(call) = Call::at(file, id) else { return Ty::Unknown };
        self.remember(Question::Callee(file.id, id), |this| {
            let meaning = this.meaning(file, call.callee);
            let is_variant = meaning.first_hit().is_some_and(|hit| hit.decl.symbol().kind == Kind::Variant);
            let has_namesakes = file.profile().has(aracne_model::Traits::EXTENSION_FUNCTIONS);
            let suited = has_namesakes.then(|| this.suited_namesake(meaning, call)).flatten();
            let value = suited.unwrap_or_else(|| if is_variant { meaning } else { this.force(meaning) });
            let value = this.dispatched(value, call).unwrap_or(value);
            let mut each = Few::new();
            for one in value.alternatives() {
                each.push(match this.callable(one, call.is_new) {
                    Ty::Named(named) if named.hits.len() > 1 || this.may_have_unseen_overloads(named) => {
                        this.best_overloads(named, call)
                    }
                    other => other,
                });
            }
            this.either(&each)
        })
    }

    /// `Trait::method(receiver, …)` runs the method that the receiver's type has for that trait.
    fn dispatched(&mut self, value: Ty<'a>, call: Call<'a>) -> Option<Ty<'a>> {
        let Ty::Named(named @ Named { is_bound: false, .. }) = value else { return None };
        let (method, facts) = (named.hits[0].decl, &named.hits[0].decl.file.facts);
        let has_receiver =
            facts.list(method.detail().parameters).any(|id| facts.symbol(id).is(Flags::RECEIVER));
        if !self.has(aracne_model::Traits::IDS_FOLLOW_TYPE)
            || !has_receiver
            || self.parent(method).symbol().kind != Kind::Interface
        {
            return None;
        }
        let receiver =
            Some(self.value(call.file, call.arguments().next()?)).filter(|receiver| receiver.is_known())?;
        let mut hits = Few::new();
        for decl in self.extension_offers(receiver, facts.symbol_name(method.id)) {
            let extension = self.parent(self.touch(decl));
            if matches!(self.written_bases(extension), [base] if base.class() == Some(self.parent(method))) {
                hits.extend(self.applies(extension, receiver).map(|bindings| Hit { decl, bindings }));
            }
        }
        (!hits.is_empty()).then(|| self.named(self.hits(&hits)))
    }

    pub(super) fn callable(&mut self, value: Ty<'a>, is_new: bool) -> Ty<'a> {
        match value {
            Ty::Named(&named) => {
                let first = named.hits[0].decl;
                let makes = match first.symbol().kind {
                    Kind::Variant => Some(Ty::Instance(self.parent(first), &[])),
                    Kind::Function if is_new && !first.symbol().is(Flags::CONSTRUCTOR) => {
                        Some(Ty::Instance(first, &[]))
                    }
                    _ => return value,
                };
                // The enum's arguments are inferred afresh, so the bindings are not needed.
                self.named(Named { makes, ..self.hits(&[Hit { decl: first, bindings: &[] }]) })
            }
            Ty::Type(&Ty::Either(alternatives)) => self.callable(self.as_type(alternatives[0]), is_new),
            Ty::Type(&made) => self.constructor(made).unwrap_or(value),
            Ty::Module(_) => {
                self.module_value(value).map_or(Ty::Unknown, |whole| self.callable(whole, is_new))
            }
            Ty::Both(parts) if matches!(parts[0], Ty::Type(_) | Ty::Named(_)) => {
                self.callable(parts[0], is_new)
            }
            Ty::External(outside) if outside.is_item() && self.extensions_overload() => {
                let added =
                    self.profile.constructor.map(|name| self.member(value, Wanted::special(self.file, name)));
                let Some(Ty::Named(&named)) = added else { return value };
                let makes = Some(self.instance_of(value));
                self.named(Named { makes, ..named })
            }
            Ty::External(_) | Ty::Signature(_) | Ty::Null => value,
            _ => self.called_through(value).unwrap_or(Ty::Unknown),
        }
    }

    fn constructor(&mut self, made: Ty<'a>) -> Option<Ty<'a>> {
        let (class, view) = match made {
            Ty::Instance(class, []) => (class, self.own_instance(class)),
            Ty::Instance(class, _) | Ty::Parameter(class) => (class, made),
            _ => return None,
        };
        let name = self.profile.constructor.filter(|_| class.symbol().kind != Kind::Alias);
        let found = name.map(|name| self.member(view, Wanted::special(self.file, name)));
        // A constructor that the class generates for itself comes before an inherited one.
        let is_generated = !class.detail().parameters.is_empty();
        match found {
            Some(Ty::Named(&named))
                if named.hits[0].decl.symbol().kind == Kind::Function
                    && !(is_generated && self.parent(named.hits[0].decl) != class) =>
            {
                let is_partial = named.is_partial || self.may_generate_constructor(view, named.hits[0].decl);
                Some(self.named(Named { is_bound: true, is_partial, makes: Some(made), ..named }))
            }
            _ if class.symbol().kind == Kind::Class => {
                let bindings = if let Ty::Instance(_, arguments) = view {
                    self.bindings(class, arguments, view)
                } else {
                    &[]
                };
                Some(self.named(Named {
                    makes: Some(made),
                    is_partial: !is_generated,
                    ..self.hits(&[Hit { decl: class, bindings }])
                }))
            }
            _ => None,
        }
    }

    /// Whether a class between `view` and the owner of `constructor` may have been given one of its own.
    fn may_generate_constructor(&mut self, view: Ty<'a>, constructor: Decl<'a>) -> bool {
        let owner = self.parent(constructor);
        let classes = self.supertypes(view).iter().filter_map(|&view| view.class());
        classes
            .take_while(|&class| class != owner)
            .any(|class| self.touch(class).symbol().is(Flags::UNCHECKED))
    }

    pub(in crate::resolve) fn call_result(&mut self, file: &'a File, id: ExprId) -> Ty<'a> {
        let Some(call) = Call::at(file, id) else { return Ty::Unknown };
        let mut results = Few::new();
        for callee in self.callee(file, id).alternatives() {
            match callee {
                Ty::Named(named) => {
                    let each: Few<Ty<'a>> =
                        named.hits.iter().map(|&hit| self.result_of(named, hit, call)).collect();
                    // Overloads that we cannot tell apart are of use only if they agree.
                    results.push(if each.iter().all(|&other| other == each[0]) {
                        each[0]
                    } else {
                        Ty::Unknown
                    });
                }
                Ty::Signature([.., result]) | Ty::Type(result) => results.push(*result),
                Ty::External(external) => results.push(self.external_result(external, call)),
                Ty::Null => {}
                _ => results.push(Ty::Unknown),
            }
        }
        self.either(&results)
    }

    fn external_result(&mut self, callee: &'a External<'a>, call: Call<'a>) -> Ty<'a> {
        let is_typed = self.profile.checks.contains(Checks::TYPE_MEMBERS);
        let is_class = callee.is_item()
            && (call.is_new
                || ((!is_typed || self.extensions_overload())
                    && callee.name.starts_with(char::is_uppercase)));
        let is_plain = is_typed
            && callee.is_plain
            && call.arguments().all(|argument| {
                let argument = self.value(call.file, argument);
                self.is_plain(argument)
            });
        match (is_class, is_plain) {
            (true, _) => {
                self.external(External { form: Form::Instance, standard: None, is_plain, ..*callee })
            }
            (false, true) => self.external(External { is_plain, ..External::OPAQUE }),
            (false, false) => Ty::Unknown,
        }
    }

    fn result_of(&mut self, named: &Named<'a>, hit: Hit<'a>, call: Call<'a>) -> Ty<'a> {
        let result = match named.makes {
            Some(Ty::Instance(class, [])) => self.own_instance(class),
            Some(made) => return made,
            None => self.result(hit.decl),
        };
        if !result.is_generic() {
            return result;
        }
        let mut variables = self.variables(named, hit);
        let is_open = |part: Ty<'a>| match part {
            Ty::Parameter(parameter) => variables
                .iter()
                .find(|&&(other, _)| other == parameter)
                .is_none_or(|(_, bound)| !bound.is_known()),
            _ => false,
        };
        if result.any(&mut { is_open }) {
            let wanted = self.parameter_types(named, hit, call);
            self.learn(call, &wanted, wanted.len(), &mut variables);
        }
        self.conclude(result, &variables)
    }

    pub(super) fn variables(&self, named: &Named<'a>, hit: Hit<'a>) -> Variables<'a> {
        let mut variables: Variables<'a> = match named.makes {
            Some(Ty::Instance(class, [])) => {
                self.type_parameters(class).map(|parameter| (parameter, Ty::Unknown)).collect()
            }
            Some(_) => Few::new(),
            None => Few::from_slice(hit.bindings),
        };
        if hit.decl.symbol().kind != Kind::Class {
            let own = self
                .type_parameters(hit.decl)
                .filter(|&one| hit.bindings.iter().all(|&(other, _)| other != one));
            variables.extend(own.map(|parameter| (parameter, Ty::Unknown)));
        }
        variables
    }

    /// For each argument, the parameter or field that takes it.
    pub(in crate::resolve) fn takers(
        &mut self,
        named: &Named<'a>,
        hit: Hit<'a>,
        call: Call<'a>,
    ) -> Few<Option<Hit<'a>>> {
        let (decl, facts) = (self.touch(hit.decl), &call.file.facts);
        if decl.symbol().kind.is_callable() || !decl.detail().parameters.is_empty() {
            let matched = matching(facts, call.arguments, &decl.file.facts, decl.id, named.is_bound);
            return matched
                .parameters
                .iter()
                .map(|id| id.map(|id| Hit { decl: decl.at(id), ..hit }))
                .collect();
        }
        let holder = match decl.symbol().kind {
            Kind::Variant => self.just(decl),
            _ => hit.bindings.last().map_or(Ty::Unknown, |&(_, this)| this),
        };
        let field = |argument| match facts.expr(argument) {
            Expr::Keyword { name, .. } => {
                let wanted = Wanted::new(call.file, name, Spaces::FIELD | Spaces::VALUE);
                let is_field = |found: &Hit<'a>| found.decl.symbol().kind == Kind::Field;
                self.member(holder, Wanted { spaces: Spaces::FIELD, ..wanted }).first_hit().filter(is_field)
            }
            _ => None,
        };
        call.arguments().map(field).collect()
    }

    /// For each argument, the type that it should have, in terms of [`Resolver::variables`].
    pub(in crate::resolve) fn parameter_types(
        &mut self,
        named: &Named<'a>,
        hit: Hit<'a>,
        call: Call<'a>,
    ) -> Few<Ty<'a>> {
        let mut types = Few::new();
        for taker in self.takers(named, hit, call) {
            let Some(Hit { decl, bindings }) = taker else {
                types.push(Ty::Unknown);
                continue;
            };
            let ty = match (self.parameter_type(decl), decl.symbol().is(Flags::REST | Flags::REST_KEYWORDS)) {
                (Ty::Instance(_, [.., value]), true) if decl.symbol().is(Flags::REST_KEYWORDS) => *value,
                (Ty::Instance(_, [item, ..]) | Ty::Tuple([item, ..]), true) => *item,
                (_, true) => Ty::Unknown,
                (ty, false) => ty,
            };
            types.push(if named.makes.is_some() { self.substitute(ty, bindings) } else { ty });
        }
        types
    }

    /// Infers variables from the plain arguments, and then from the lambdas among the first `lambdas`.
    fn learn(&mut self, call: Call<'a>, wanted: &[Ty<'a>], lambdas: usize, variables: &mut Variables<'a>) {
        let generic = call.arguments().zip(wanted).enumerate().filter(|(_, (_, wanted))| wanted.is_generic());
        let plain = generic.clone().filter(|&(_, (argument, _))| !call.needs_context(argument));
        let late = generic.filter(|&(index, (argument, _))| index < lambdas && call.needs_context(argument));
        for (_, (argument, &wanted)) in plain.chain(late) {
            let actual = self.value(call.file, argument);
            self.unify(wanted, actual, variables, 0);
        }
    }

    pub(in crate::resolve) fn expected_argument(
        &mut self,
        file: &'a File,
        id: ExprId,
        index: usize,
    ) -> Ty<'a> {
        let (Some(call), Some(callee)) = (Call::at(file, id), self.callee(file, id).alternatives().next())
        else {
            return Ty::Unknown;
        };
        match callee {
            Ty::Signature([parameters @ .., _]) => parameters.get(index).copied().unwrap_or(Ty::Unknown),
            Ty::Type(&converted) => converted,
            Ty::Named(named) => {
                let wanted = self.parameter_types(named, named.hits[0], call);
                let mut variables = self.variables(named, named.hits[0]);
                let Some(&ty) = wanted.get(index) else { return Ty::Unknown };
                // A parameter of type `F`, where `F: Fn(T)`, wants that signature.
                let ty = match ty {
                    Ty::Parameter(_) => self
                        .supertypes(ty)
                        .iter()
                        .copied()
                        .find(|view| matches!(view, Ty::Signature(_)))
                        .unwrap_or(ty),
                    _ => ty,
                };
                if ty.is_generic() {
                    self.learn(call, &wanted, index, &mut variables);
                }
                self.conclude(ty, &variables)
            }
            Ty::Null => Ty::Null,
            _ => Ty::Unknown,
        }
    }

    /// What a function that was passed as a value gives for arguments of these types.
    pub(in crate::resolve) fn result_when_called(
        &mut self,
        function: Ty<'a>,
        mut given: &[Ty<'a>],
    ) -> Ty<'a> {
        match self.callable(function, false) {
            Ty::Signature([.., result]) | Ty::Type(result) => *result,
            Ty::Named(named) => {
                let count = |hit: &&Hit<'a>| self.explicit_parameters(hit.decl).count();
                let fitting = named.hits.iter().find(|hit| count(hit) == given.len());
                let mut hit = *fitting
                    .or(named.hits.iter().find(|hit| count(hit) + 1 == given.len()))
                    .unwrap_or(&named.hits[0]);
                // In `List::stream`, the first argument is the receiver, which has no parameter of its own.
                let takes_receiver = self.has(aracne_model::Traits::IMPLICIT_THIS)
                    && !named.is_bound
                    && hit.decl.symbol().is(Flags::METHOD);
                if let (true, [receiver, rest @ ..]) = (takes_receiver, given) {
                    let class = self.parent(hit.decl);
                    hit.bindings = self
                        .view_as(*receiver, class)
                        .map_or(hit.bindings, |arguments| self.bindings(class, arguments, *receiver));
                    given = rest;
                }
                let result = match named.makes {
                    Some(Ty::Instance(class, [])) => self.own_instance(class),
                    Some(made) => return made,
                    None => self.result(hit.decl),
                };
                if !result.is_generic() {
                    return result;
                }
                let mut variables = self.variables(named, hit);
                let all = hit.decl.file.facts.list(hit.decl.detail().parameters).map(|id| hit.decl.at(id));
                for (parameter, &actual) in
                    all.filter(|one| !(named.is_bound && one.symbol().is(Flags::RECEIVER))).zip(given)
                {
                    let wanted = self.parameter_type(parameter);
                    // Deep, so that a function that is passed to itself ends.
                    self.unify(
                        wanted,
                        if matches!(actual, Ty::Named(_)) { Ty::Unknown } else { actual },
                        &mut variables,
                        4,
                    );
                }
                self.conclude(result, &variables)
            }
            _ => Ty::Unknown,
        }
    }

    /// The declaration that a callee's link goes to.
    pub(in crate::resolve) fn runs(hit: Hit<'a>) -> Option<Decl<'a>> {
        (hit.decl.symbol().kind == Kind::Function).then_some(hit.decl)
    }
}
