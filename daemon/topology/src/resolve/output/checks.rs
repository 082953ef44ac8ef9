//! References to what does not exist, and calls that do not fit.
//!
//! Invariant: a problem is reported only where everything that could disprove it was seen.

use aracne_model::{Checks, Expr, ExprId, Flags, Imported, Kind, SymbolId, Traits};

use super::{Use, Writer};
use crate::graph::{Key, Problem};
use crate::resolve::arguments::{Misfit, matching};
use crate::resolve::infer::Call;
use crate::resolve::lookup::Wanted;
use crate::resolve::prelude::PRELUDE;
use crate::resolve::types::{External, Form, Named, Ty};
use crate::view::{Decl, plain_id};

impl<'a> Writer<'a> {
    /// Whether a kind of problem is reported for code in this symbol.
    pub(super) fn checks(&self, check: Checks, around: SymbolId) -> bool {
        let facts = &self.resolver.file.facts;
        let is_exempt = |id| {
            matches!(facts.symbol(id).kind, Kind::Module | Kind::Lambda)
                && facts.symbol(id).is(Flags::UNCHECKED)
        };
        let node = facts.detail(facts.node_around(around));
        let errors = &facts.error_lines;
        let is_broken = errors.iter().any(|line| (node.start_line..=node.end_line).contains(line))
            || (errors.len() >= aracne_model::MAX_ERROR_LINES
                && errors.last().is_some_and(|&last| last < node.end_line));
        self.resolver.profile.checks.contains(check) && !is_broken && !facts.ancestry(around).any(is_exempt)
    }

    fn checks_at(&self, check: Checks, expr: ExprId) -> bool {
        let facts = &self.resolver.file.facts;
        let is_excused = |at| facts.unchecked.iter().any(|span| span.contains(at));
        self.checks(check, facts.owner(expr)) && !facts.expr(expr).position().is_some_and(is_excused)
    }

    pub(super) fn check_reference(&mut self, id: ExprId, meaning: Ty<'a>) {
        if !matches!(meaning, Ty::Missing | Ty::External(External { form: Form::Undeclared, .. })) {
            return;
        }
        let file = self.resolver.file;
        if matches!(self.uses[id.index()], Use::ImportedBy(import) if file.facts.symbol(import).is(Flags::UNCHECKED))
        {
            return;
        }
        let (check, around) = match (self.expr(id), meaning) {
            (Expr::Import { specifier, .. }, _) => {
                let Imported::Missing(missing) = self.resolver.import(file, file.facts.text(specifier))
                else {
                    return;
                };
                return self.report_missing(Checks::MODULE_MEMBERS, id, missing);
            }
            (Expr::Name { .. }, Ty::External(_)) => {
                (Checks::FREE_NAMES, Some(file.placement().prefix.clone()))
            }
            (Expr::Member { object, .. }, Ty::Missing) => match self.resolver.value(file, object) {
                Ty::Module(_) if self.is_of_every_object(id) => return,
                Ty::Module(module) => {
                    let root = module.root.or_else(|| self.resolver.offered(module.key).first().copied());
                    (Checks::MODULE_MEMBERS, root.map(|root| self.prefix_of(root)))
                }
                value
                    if self.may_be_narrower(id, object, value) || self.may_be_member_otherwise(id, value) =>
                {
                    return;
                }
                Ty::Type(&ty) | ty => {
                    let class = self.resolver.supertypes(ty).iter().find_map(|view| view.class());
                    (Checks::TYPE_MEMBERS, class.map(|class| self.prefix_of(class)))
                }
            },
            _ => return,
        };
        let Some(around) = around else { return };
        let separator = if around.is_empty() { "" } else { self.resolver.profile.separator };
        self.report_missing(check, id, [&around, separator, file.facts.reference_text(id)].concat());
    }

    /// Where types follow the flow, a member is missing only if it is called and nothing at all has that name.
    fn may_be_narrower(&self, member: ExprId, object: ExprId, value: Ty<'a>) -> bool {
        let is_exact = matches!(value, Ty::Type(_))
            || matches!(self.expr(object), Expr::This { .. } | Expr::Super { .. } | Expr::New { .. });
        let name = aracne_model::Name::of(self.resolver.file.facts.reference_text(member));
        self.resolver.has(Traits::FLOW_TYPES)
            && !is_exact
            && (self.uses[member.index()] != Use::Called
                || !self.resolver.offered(Key::named(name)).is_empty())
    }

    /// What the IDs of a module's or type's members start with.
    fn prefix_of(&self, holder: Decl<'a>) -> String {
        if self.resolver.touch(holder).symbol().is(Flags::NODE) && !holder.is_file() {
            return plain_id(holder, None);
        }
        let names = holder.file.facts.ancestry(holder.id).map(|id| holder.file.facts.symbol_text(id));
        let mut parts: Vec<&str> =
            names.chain([&*holder.file.placement().prefix]).filter(|part| !part.is_empty()).collect();
        parts.reverse();
        parts.join(self.resolver.profile.separator)
    }

    fn report_missing(&mut self, check: Checks, expr: ExprId, id: String) {
        // Code that the default build leaves out may mean another variant of the module.
        let (file, owner) = (self.resolver.file, self.own(self.resolver.file.facts.owner(expr)));
        let is_left_out = || file.placement().excluded_from & 1 != 0 || !self.resolver.is_enabled(owner);
        if self.checks_at(check, expr) && !(self.resolver.has(Traits::IDS_FOLLOW_TYPE) && is_left_out()) {
            self.resolution.problems.push(Problem::Missing { from: self.node_of(expr), expr, id });
        }
    }

    pub(super) fn check_arguments(&mut self, name: ExprId, call: Call<'a>, named: &Named<'a>) {
        self.check_argument_types(name, call, named);
        let facts = &call.file.facts;
        let misfit = |decl: Decl<'a>| {
            matching(facts, call.arguments, &decl.file.facts, decl.id, named.is_bound).misfit
        };
        if named.is_partial
            || self.may_be_instance(name, named)
            || self.may_be_outside_method(named.hits[0].decl)
            || !named.hits.iter().all(|hit| self.is_judged(hit.decl) && misfit(hit.decl).is_some())
        {
            return;
        }
        // The overload that is nearest in length is most likely the one that changed.
        let distance = |decl: &Decl<'a>| {
            self.resolver.explicit_parameters(*decl).count().abs_diff(call.arguments().len())
        };
        let written = named.hits.iter().map(|hit| hit.decl).filter(|decl| !decl.symbol().is(Flags::IMPLIED));
        let Some(callee) = written.min_by_key(distance) else { return };
        let Some(misfit) = misfit(callee).filter(|&misfit| !self.may_be_spread(call, misfit)) else { return };
        if matches!(misfit, Misfit::TooMany { .. }) && self.resolver.has(Traits::SPARE_ARGUMENTS) {
            return;
        }
        if self.checks_at(Checks::ARGUMENTS, name)
            && self.is_built_together(callee)
            && !self.may_be_linked_otherwise(call, callee)
            && let Some(definition) = self.resolver.definitions(callee).first()
        {
            let reason = misfit.explain(facts, &callee.file.facts);
            self.resolution.problems.push(Problem::Arguments {
                from: self.node_of(name),
                expr: name,
                callee: definition.symbol_ref(),
                reason,
            });
        }
    }

    /// Where types choose between overloads, a deleted one would otherwise fall silently to another.
    /// Only written types are judged, and only against classes whose subtypes we can all see.
    fn check_argument_types(&mut self, name: ExprId, call: Call<'a>, named: &Named<'a>) {
        let (facts, hit) = (&call.file.facts, named.hits[0]);
        // With extension functions come smart casts and implicit conversions, which we do not all follow.
        let has_plain_types =
            self.resolver.has(Traits::OVERLOADS) && !self.resolver.has(Traits::EXTENSION_FUNCTIONS);
        if !has_plain_types || named.is_partial || !self.is_judged(hit.decl) {
            return;
        }
        let shape = matching(facts, call.arguments, &hit.decl.file.facts, hit.decl.id, named.is_bound);
        if shape.misfit.is_some() || shape.is_variadic {
            return;
        }
        let is_sure = |class: Decl<'a>| match class.file.id {
            PRELUDE => !class.symbol().is(Flags::ABSTRACT),
            _ => class.symbol().kind.holds_methods(),
        };
        let wanted = self.resolver.parameter_types(named, hit, call);
        for (index, (argument, wanted)) in call.arguments().zip(wanted).enumerate() {
            let is_written = match facts.expr(argument) {
                Expr::Bound { symbol, .. } => facts.symbol(symbol).ty.is_present(),
                expr => matches!(
                    expr,
                    Expr::This { .. } | Expr::New { .. } | Expr::Instance { .. } | Expr::Name { .. }
                ),
            };
            let (true, Ty::Instance(class, _)) = (is_written, wanted) else { continue };
            let actual @ (Ty::Instance(given, _) | Ty::Parameter(given)) =
                self.resolver.value(call.file, argument)
            else {
                continue;
            };
            let is_judged = is_sure(class) && is_sure(given) && class.name() != given.name();
            if is_judged && self.resolver.cannot_be(actual, class) && self.checks_at(Checks::ARGUMENTS, name)
            {
                let [given, class] = [given, class].map(|it| it.name().trim_start_matches("__"));
                let reason = format!("with `{given}` as argument {}, but it takes `{class}`", index + 1);
                let Some(&definition) = self.resolver.definitions(hit.decl).first() else { return };
                let (from, callee) = (self.node_of(name), definition.symbol_ref());
                return self.resolution.problems.push(Problem::Arguments {
                    from,
                    expr: name,
                    callee,
                    reason,
                });
            }
        }
    }

    /// A field that was seen to hold a class may be given an instance of it somewhere that we do not see.
    fn may_be_instance(&mut self, name: ExprId, named: &Named<'a>) -> bool {
        let (Expr::Member { object, .. }, false) = (self.expr(name), named.is_bound) else { return false };
        let is_class = matches!(self.resolver.value(self.resolver.file, object), Ty::Type(_));
        is_class && self.meaning(object).first_hit().is_some_and(|hit| hit.decl.symbol().kind == Kind::Field)
    }

    /// An outside type's own methods, which we cannot see, come before those that the project's traits give it.
    fn may_be_outside_method(&mut self, method: Decl<'a>) -> bool {
        let holder = self.resolver.parent(method);
        holder.symbol().kind == Kind::Extension
            && match self.resolver.extended_type(holder) {
                Ty::Instance(class, _) => class.file.id == PRELUDE,
                extended => matches!(extended, Ty::External(_)),
            }
    }

    /// A module that is an object has what every object has: `kit.hasOwnProperty(key)`.
    fn is_of_every_object(&mut self, member: ExprId) -> bool {
        let (file, Expr::Member { name, spaces, .. }) = (self.resolver.file, self.expr(member)) else {
            return false;
        };
        let top = self.resolver.builtin_instance(self.resolver.profile.top_type, &[]);
        self.resolver.has(Traits::FLOW_TYPES)
            && self.uses[member.index()] == Use::Called
            && top.is_some_and(|top| {
                self.resolver.member(top, Wanted::new(file, name, spaces)).first_hit().is_some()
            })
    }

    fn is_judged(&self, function: Decl<'a>) -> bool {
        let whole = self.resolver.touch(Decl::of_file(function.file));
        let has_parameters =
            function.symbol().kind == Kind::Function || !function.detail().parameters.is_empty();
        let is_node =
            function.file.facts.node_of(function.id).is_some() || function.symbol().kind == Kind::Variant;
        has_parameters
            && (is_node || function.symbol().is(Flags::PROTOTYPE))
            && function.file.id != PRELUDE
            && whole.file.facts.error_lines.is_empty()
            && !function.symbol().is(Flags::UNCHECKED)
            && !whole.symbol().is(Flags::UNCHECKED)
    }

    fn may_be_spread(&mut self, call: Call<'a>, misfit: Misfit) -> bool {
        let mut arguments = call.arguments();
        let (Misfit::Lacks(_), Some(only), 0) = (misfit, arguments.next(), arguments.len()) else {
            return false;
        };
        self.resolver.has(Traits::TUPLES_SPREAD)
            && Call::at(call.file, only).is_some()
            && !matches!(self.resolver.value(call.file, only), Ty::Instance(..) | Ty::Signature(_))
    }

    /// Whether we can be sure that this file means that declaration, and not a variant for another build.
    fn is_built_together(&self, callee: Decl<'a>) -> bool {
        let (own, other) =
            (self.resolver.file.placement().excluded_from, callee.file.placement().excluded_from);
        let facts = &callee.file.facts;
        let is_conditional = facts
            .ancestry(callee.id)
            .any(|id| !facts.text(self.resolver.touch(callee.at(id)).detail().condition).is_empty());
        let has_variants = |id: SymbolId| {
            let name = facts.symbol_name(id);
            let key = Key::named(name);
            self.resolver
                .offered(key)
                .iter()
                .filter(|other| other.file.profile().family == self.resolver.profile.family)
                .count()
                > 1
        };
        // Imports were followed as the default build has them, which may not be as this file's does.
        let may_be_imported_otherwise = || {
            let item = if callee.symbol().is(Flags::METHOD) { callee.symbol().parent } else { callee.id };
            let is_elsewhere = callee.file.id != self.resolver.file.id;
            self.resolver.has(Traits::IDS_FOLLOW_TYPE) && own & 1 != 0 && is_elsewhere && has_variants(item)
        };
        (own | other != u64::MAX || callee.file.id == self.resolver.file.id)
            && !(is_conditional && has_variants(callee.id))
            && !may_be_imported_otherwise()
    }
}
