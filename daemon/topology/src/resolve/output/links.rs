//! One link for each reference that reaches something, and a record of each call that does not.

use aracne_model::{Expr, ExprId, Flags, Kind, SymbolId, Traits};

use super::{Use, Writer};
use crate::graph::{Link, OpenCall, Outside, OutsideLink, Role};
use crate::resolve::Resolver;
use crate::resolve::infer::Call;
use crate::resolve::prelude::PRELUDE;
use crate::resolve::types::{External, Module, Named, Ty};
use crate::view::Decl;

impl<'a> Writer<'a> {
    pub(super) fn node_of(&self, expr: ExprId) -> SymbolId {
        let facts = &self.resolver.file.facts;
        facts.node_around(facts.owner(expr))
    }

    pub(super) fn link(&mut self, expr: ExprId, role: Role, target: Decl<'a>) {
        if !target.symbol().is(Flags::PROTOTYPE) {
            return self.link_exactly(expr, role, target);
        }
        let role = if self.is_prototype_name(expr) { Role::Imported } else { role };
        for definition in self.resolver.definitions(target) {
            self.link_exactly(expr, role, definition);
        }
    }

    fn link_exactly(&mut self, expr: ExprId, role: Role, target: Decl<'a>) {
        let symbol = target.symbol();
        let is_local = symbol.is(Flags::IN_BLOCK)
            && symbol.kind != Kind::Parameter
            && target.file.facts.node_of(target.id).is_none();
        if target.file.id != PRELUDE && !is_local && symbol.kind != Kind::TypeParameter {
            let target = self.resolver.touch(target).symbol_ref();
            self.resolution.links.push(Link { from: self.node_of(expr), expr, role, target });
        }
    }

    fn link_outside(&mut self, from: SymbolId, expr: ExprId, role: Role, id: &str, is_package: bool) {
        let all = &mut self.resolution.outside;
        let target = all
            .iter()
            .position(|other| other.id == id && other.is_package == is_package)
            .unwrap_or_else(|| {
                all.push(Outside { id: id.to_owned(), is_package });
                all.len() - 1
            });
        self.resolution.outside_links.push(OutsideLink { from, expr, role, target: target as u32 });
    }

    /// The ID of the package resource that a module is, in a language that has those.
    pub(super) fn package_id(&self, module: &Module<'a>) -> Option<&'a str> {
        let project = &self.resolver.project;
        let key = self.resolver.has(Traits::PACKAGES).then(|| project.record(module.key))?;
        // Every file of a module gives the same answer, so it does not matter which is asked.
        let file = project.graph.offering(key).next()?;
        self.resolver.touch(Decl::of_file(file)).file.placement().package.as_deref()
    }

    pub(super) fn write_imports(&mut self) {
        let facts = &self.resolver.file.facts;
        for (id, symbol) in facts
            .symbol_ids()
            .zip(&facts.symbols)
            .filter(|(_, symbol)| matches!(symbol.kind, Kind::Import | Kind::Glob))
        {
            let path = std::iter::successors(Some(symbol.value), |&step| match facts.expr(step) {
                Expr::Member { object, .. } => Some(object),
                Expr::Prefer { first, .. } => Some(first),
                _ => None,
            });
            // An object's member that merely names a function is a use of it, and no import.
            if facts.symbol(symbol.parent).kind.holds_methods() && !symbol.is(Flags::IN_BLOCK) {
                continue;
            }
            let mut is_linked = false;
            for step in path {
                self.uses[step.index()] = Use::ImportedBy(id);
                let is_implied = matches!(facts.expr(step), Expr::Member { at: aracne_model::NOWHERE, .. });
                is_linked = is_linked || (!is_implied && self.link_import(step));
            }
        }
    }

    /// Links the file to the module that an expression names, if it names one.
    fn link_import(&mut self, expr: ExprId) -> bool {
        let target = match self.meaning(expr) {
            Ty::External(External { dependency: Some(id), .. }) => {
                self.link_outside(SymbolId::FILE, expr, Role::Imports, id, false);
                return true;
            }
            Ty::Module(module) => match (self.package_id(module), module.root) {
                (Some(id), _) => {
                    self.link_outside(SymbolId::FILE, expr, Role::Imports, id, true);
                    return true;
                }
                (None, Some(root)) => root.file,
                (None, None) => return false,
            },
            Ty::Named(named) if self.resolver.has(Traits::PACKAGES) => named.hits[0].decl.file,
            _ => return false,
        };
        if self.resolver.is_foreign(target) {
            let target = self.resolver.touch(Decl::of_file(target)).symbol_ref();
            self.resolution.links.push(Link { from: SymbolId::FILE, expr, role: Role::Imports, target });
        }
        target.id != PRELUDE
    }

    /// The name that a call is made through, past type arguments and narrowing.
    fn called_name(&self, callee: ExprId) -> Option<ExprId> {
        match self.expr(callee) {
            Expr::Apply { generic, .. } => self.called_name(generic),
            Expr::Prefer { first, second } => self.called_name(second).or_else(|| self.called_name(first)),
            expr => expr.position().map(|_| callee),
        }
    }

    pub(super) fn write_references(&mut self) {
        let file = self.resolver.file;
        let all = (0..file.facts.exprs.len() as u32).map(ExprId);
        let mut calls = Vec::new();
        for (id, call) in all.clone().filter_map(|id| Some((id, Call::at(file, id)?))) {
            let name = self.called_name(call.callee).filter(|name| self.uses[name.index()] == Use::Plain);
            if let Some(name) = name {
                self.uses[name.index()] = Use::Called;
            }
            calls.push((id, call, name));
        }
        let mut calls = calls.into_iter().peekable();
        for id in all {
            if let Some((_, call, name)) = calls.next_if(|&(next, ..)| next == id) {
                self.write_call(id, call, name);
            } else if self.expr(id).position().is_some() {
                self.write_mention(id);
            } else if matches!(self.uses[id.index()], Use::ImportedBy(_))
                && matches!(self.expr(id), Expr::Member { .. })
            {
                // A default import names a member without spelling it.
                let meaning = self.meaning(id);
                self.check_reference(id, meaning);
            }
        }
    }

    fn write_mention(&mut self, id: ExprId) {
        let (expr, used) = (self.expr(id), self.uses[id.index()]);
        if matches!(expr, Expr::Import { .. }) {
            self.link_setting(id);
        }
        match expr {
            Expr::Keyword { .. } => return,
            Expr::Artifact { kind, is_sure, .. } => return self.link_artifact(id, kind, is_sure),
            Expr::Bound { symbol, .. } if self.own(symbol).symbol().kind.is_private_detail() => return,
            Expr::Import { .. } if !matches!(used, Use::ImportedBy(_)) && !self.is_start_of_path(id) => {
                self.link_import(id);
            }
            _ => {}
        }
        let meaning = self.meaning(id);
        self.check_reference(id, meaning);
        let is_imported = matches!(used, Use::ImportedBy(_));
        for one in meaning.alternatives() {
            match one {
                Ty::Named(named) => self.write_named(id, named, used),
                Ty::Module(module) if !is_imported && !matches!(expr, Expr::Import { .. }) => {
                    if let Some(package) = self.package_id(module) {
                        self.link_outside(self.node_of(id), id, Role::Mention, package, true);
                    }
                }
                _ => {}
            }
        }
        if let Some(dependency) = self.dependency_named(id, meaning).filter(|_| !is_imported) {
            self.link_outside(self.node_of(id), id, Role::Mention, dependency, false);
        }
    }

    /// Whether the next expression goes on from this module to one inside it.
    fn is_start_of_path(&mut self, import: ExprId) -> bool {
        let next = ExprId(import.0 + 1);
        let goes_on = matches!(self.resolver.file.facts.exprs.get(next.index()), Some(&Expr::Member { object, .. }) if object == import);
        goes_on && matches!(self.meaning(next), Ty::Module(_))
    }

    /// The dependency that a bare name was imported from, also where the prelude describes the name.
    fn dependency_named(&mut self, id: ExprId, meaning: Ty<'a>) -> Option<&'a str> {
        let facts = &self.resolver.file.facts;
        let import = match (self.expr(id), meaning) {
            (Expr::Member { .. }, _) => return None,
            (_, Ty::External(external)) => return external.dependency.filter(|_| external.is_item()),
            (_, Ty::Named(named)) if named.hits[0].decl.file.id != PRELUDE => return None,
            (Expr::Bound { symbol, .. }, _) => symbol,
            (Expr::Name { name, .. }, _) => facts.members_named(SymbolId::FILE, facts.name(name)).next()?,
            _ => return None,
        };
        let Expr::Member { object, .. } =
            facts.expr(Some(facts.symbol(import)).filter(|one| one.kind == Kind::Import)?.value)
        else {
            return None;
        };
        if let Ty::External(external) = self.meaning(object) { external.dependency } else { None }
    }

    fn write_named(&mut self, id: ExprId, named: &Named<'a>, used: Use) {
        let first = named.hits[0].decl;
        let is_function = first.symbol().kind == Kind::Function;
        let role = match used {
            Use::ImportedBy(_) => {
                return named.hits.iter().for_each(|hit| self.link(id, Role::Imported, hit.decl));
            }
            _ if first.symbol().is(Flags::GETTER) => Role::Call,
            // With arguments, it may be what the method gives that is called.
            _ if let Some(index) = self.resolver.bare_call(named)
                && (used != Use::Called || !named.is_ambiguous()) =>
            {
                return self.link(id, Role::Call, named.hits[index].decl);
            }
            // The call links the overload that it chooses.
            Use::Called if is_function => return,
            _ if is_function && named.is_ambiguous() => return,
            _ => Role::Mention,
        };
        self.link(id, role, self.resolver.whole(first));
    }

    fn write_call(&mut self, id: ExprId, call: Call<'a>, name: Option<ExprId>) {
        let has_keywords =
            call.arguments().any(|argument| matches!(self.expr(argument), Expr::Keyword { .. }));
        if name.is_none() && !has_keywords {
            return;
        }
        let callee = self.resolver.callee(call.file, id);
        if let (true, Ty::Named(named)) = (has_keywords, callee) {
            self.write_keywords(call, named);
        }
        let Some(name) = name else { return };
        let meaning = self.meaning(name);
        let Some(role) = self.role_of_call(name, meaning, callee) else {
            return self.count_call(id, name, meaning, callee);
        };
        let mut runs =
            callee.alternatives().filter(|one| one.is_known()).map(|one| one.first_hit().map(|hit| hit.decl));
        let first = runs.next();
        let is_guess = self.resolver.has(Traits::UNTYPED) && runs.any(|other| Some(other) != first);
        for (index, one) in callee.alternatives().enumerate() {
            let Ty::Named(named) = one else { continue };
            let role =
                if role == Role::Mention || (index == 0 && !is_guess && !self.resolver.is_uncertain(named)) {
                    role
                } else {
                    Role::PossibleCall
                };
            for target in named.hits.iter().copied().filter_map(Resolver::runs) {
                self.link(name, role, target);
            }
        }
        if let Ty::Named(named) = callee {
            self.check_arguments(name, call, named);
        }
        self.count_call(id, name, meaning, callee);
    }

    /// How surely a name stands for the function that runs. Nothing if it is a variable that may change.
    fn role_of_call(&mut self, name: ExprId, meaning: Ty<'a>, callee: Ty<'a>) -> Option<Role> {
        let runs = callee.alternatives().find_map(Ty::first_hit)?.decl;
        let Some(named) = meaning.alternatives().find_map(Ty::first_hit).map(|hit| hit.decl) else {
            return Some(Role::IndirectCall);
        };
        let symbol = named.symbol();
        if runs.symbol().kind == Kind::Lambda
            && runs.at(runs.symbol().parent) == named
            && symbol.is(Flags::NODE)
        {
            self.link(name, Role::Call, named);
        }
        // Like an operator's method, the one that runs when an instance is called is not called by name.
        if runs != named && Some(runs.file.facts.symbol_name(runs.id)) == self.resolver.profile.call_member {
            let is_applied = self.resolver.has(Traits::EXTENSION_FUNCTIONS);
            return Some(if is_applied { Role::IndirectCall } else { Role::Mention });
        }
        let is_made = matches!(callee, Ty::Named(Named { makes: Some(_), .. }));
        match symbol.kind {
            Kind::Function if !symbol.is(Flags::GETTER) => Some(Role::Call),
            Kind::Class | Kind::Interface | Kind::Alias | Kind::Variant => Some(Role::IndirectCall),
            _ => (symbol.is(Flags::CONSTANT) || is_made).then_some(Role::IndirectCall),
        }
    }

    fn write_keywords(&mut self, call: Call<'a>, named: &Named<'a>) {
        if named.hits[0].decl.symbol().is(Flags::REST_KEYWORDS) {
            return;
        }
        let takers = self.resolver.takers(named, named.hits[0], call);
        for (argument, taker) in call.arguments().zip(takers) {
            let is_keyword = matches!(self.expr(argument), Expr::Keyword { .. })
                && self.expr(argument).position().is_some();
            if let Some(taker) =
                taker.filter(|taker| is_keyword && !taker.decl.symbol().is(Flags::REST_KEYWORDS))
            {
                self.link(argument, Role::Mention, taker.decl);
            }
        }
    }

    fn count_call(&mut self, call: ExprId, name: ExprId, meaning: Ty<'a>, callee: Ty<'a>) {
        let is_outside = |ty: Ty<'a>| match ty {
            Ty::External(_) => true,
            Ty::Named(named) => named.hits[0].decl.file.id == PRELUDE,
            _ => false,
        };
        let first = meaning.alternatives().next().unwrap_or(Ty::Unknown);
        let is_declared_type = first.first_hit().is_some_and(|hit| {
            !matches!(hit.decl.symbol().kind, Kind::Variable | Kind::Field | Kind::Local | Kind::Parameter)
        });
        let counts = &mut self.resolution.calls;
        if is_outside(first) || matches!(callee, Ty::External(_)) {
            counts.external += 1;
        } else if callee.is_known() || is_declared_type {
            counts.resolved += 1;
        } else {
            counts.unresolved += 1;
        }
        let has_unknown_receiver = matches!(self.expr(name), Expr::Member { .. })
            && meaning.alternatives().any(|one| matches!(one, Ty::Unknown | Ty::Null))
            && !self.is_member_of_module(name);
        if has_unknown_receiver || !(callee.is_known() || is_declared_type || is_outside(first)) {
            self.resolution.open_calls.push(OpenCall {
                from: self.node_of(name),
                expr: name,
                call,
                has_unknown_receiver,
            });
        }
    }

    fn is_member_of_module(&mut self, member: ExprId) -> bool {
        matches!(self.expr(member), Expr::Member { object, .. } if matches!(self.meaning(object), Ty::Module(_)))
    }
}
