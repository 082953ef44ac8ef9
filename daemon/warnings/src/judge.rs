//! One file's warnings: the resolver's findings, and those of its history that still hold in a graph.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use aracne_model::{Confidence, Expr, ExprId, Flags, Kind, List, Name, SymbolId, Traits, WarningKind};
use aracne_topology::{Decl, File, Graph, Problem, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Warning;
use crate::history::{FileHistory, Removal, Reshaping, Target};
use crate::signature::Signature;
use crate::sites::{self, Calls, local_id};

pub(crate) struct Verdict {
    /// With no lines yet, and the bytes of the file that each is about.
    pub warnings: Vec<(Warning, BTreeSet<u32>)>,
    /// What is still worth remembering.
    pub removals: BTreeSet<Removal>,
    pub reshapings: Vec<Reshaping>,
}

pub(crate) fn judge(graph: &Graph, file: &File, history: &FileHistory) -> Verdict {
    let mut judge =
        Judge { graph, file, calls: OnceCell::new(), found: BTreeMap::new(), named: FxHashSet::default() };
    // In this order: a site gets only the first, and most telling, of the warnings that fit it.
    let removals = judge.removals(&history.removals);
    for finding in graph.findings(file) {
        if !judge.named.contains(&finding.at) || finding.kind == WarningKind::InterfaceConflict {
            let words = [finding.source, finding.target, finding.message];
            judge.report(finding.kind, Confidence::Resolved, words, finding.at);
        }
    }
    let mut by_caller: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (index, record) in history.reshapings.iter().enumerate().filter(|it| it.1.content == file.content) {
        by_caller.entry(&record.from).or_default().push(index);
    }
    // Several nodes may share a local ID, and a record that each kept would multiply with every save.
    let mut kept: BTreeMap<usize, Reshaping> = BTreeMap::new();
    for node in file.facts.nodes().take_while(|_| !by_caller.is_empty()) {
        for &index in by_caller.get(local_id(&file.facts, node)).into_iter().flatten() {
            let Some(record) = judge.reshaping(&history.reshapings[index], Decl { file, id: node }) else {
                continue;
            };
            let is_dormant = record.is_dormant;
            kept.entry(index).or_insert(record).is_dormant &= is_dormant;
        }
    }
    let reshapings = kept.into_values().collect();
    Verdict { warnings: judge.found.into_values().collect(), removals, reshapings }
}

struct Judge<'g> {
    graph: &'g Graph,
    file: &'g File,
    calls: OnceCell<Calls>,
    /// By key.
    found: BTreeMap<String, (Warning, BTreeSet<u32>)>,
    /// The bytes that some warning is about.
    named: FxHashSet<u32>,
}

impl<'g> Judge<'g> {
    fn calls(&self) -> &Calls {
        self.calls.get_or_init(|| Calls::of(&self.file.facts))
    }

    fn arguments(&self, name: ExprId) -> List<ExprId> {
        self.calls().arguments(name)
    }

    fn report(
        &mut self,
        kind: WarningKind,
        confidence: Confidence,
        [source, target, message]: [String; 3],
        at: u32,
    ) {
        let path = self.file.path.to_string();
        let key = format!("{:016x}", Name::of(&path).with(Name::of(&message).0).0);
        let warning =
            Warning { key: key.clone(), kind, confidence, source, target, message, path, lines: Vec::new() };
        self.found.entry(key).or_insert((warning, BTreeSet::new())).1.insert(at);
        self.named.extend((confidence == Confidence::Resolved).then_some(at));
    }

    /// While the target's file is half written, nothing can be said either way.
    fn is_obscured(&self, target: &Target) -> bool {
        self.graph.file_at(&target.path).is_some_and(|file| file.facts.error_lines.len() > target.errors)
    }

    fn removals(&mut self, removals: &BTreeSet<Removal>) -> BTreeSet<Removal> {
        let facts = &*self.file.facts;
        let mut by_name: FxHashMap<&str, Vec<&Removal>> = FxHashMap::default();
        for removal in removals.iter().filter(|removal| self.graph.by_id(&removal.target.id).is_none()) {
            by_name.entry(&removal.name).or_default().push(removal);
        }
        let mut dangling = Vec::new();
        for expr in sites::all_exprs(facts).take_while(|_| !by_name.is_empty()) {
            let Some((at, namesakes)) =
                facts.expr(expr).position().zip(by_name.get(facts.reference_text(expr)))
            else {
                continue;
            };
            let from = Decl { file: self.file, id: sites::node_of(facts, expr) };
            let spelling = sites::spelling(facts, expr);
            let is_it = |it: &&&Removal| it.from == local_id(facts, from.id) && it.spelling == spelling;
            let own = namesakes.iter().filter(is_it).filter(|it| self.dangles(from, expr, it, removals));
            dangling.extend(own.map(|&removal| (from, at, removal)));
        }
        // A Java import names a class, and through it a file. The class says more.
        dangling.sort_by_key(|(.., removal)| removal.target.id == removal.target.path);
        for &(from, at, Removal { target, .. }) in &dangling {
            if !self.is_obscured(target) && !self.named.contains(&at) {
                let source = self.graph.id(from);
                let message = format!("{source} refers to {}, which was removed", target.id);
                self.report(
                    WarningKind::NodeRemoved,
                    Confidence::Resolved,
                    [source, target.id.clone(), message],
                    at,
                );
            }
        }
        let hidden = by_name.into_values().flatten().filter(|_| !facts.error_lines.is_empty());
        dangling.into_iter().map(|(.., removal)| removal).chain(hidden).cloned().collect()
    }

    /// Whether a reference has found nothing else to mean.
    fn dangles(&self, from: Decl<'g>, expr: ExprId, removal: &Removal, all: &BTreeSet<Removal>) -> bool {
        let (facts, resolution) = (&*self.file.facts, &*self.file.resolution);
        // A call of a deleted overload is linked to the nearest that is left, which it does not fit.
        let is_problem = |problem: &Problem| matches!(problem, Problem::Missing { expr: at, .. } | Problem::Arguments { expr: at, .. } if *at == expr);
        if resolution.problems.iter().any(is_problem) {
            return true;
        }
        let is_linked =
            from.links().iter().chain(Decl::of_file(self.file).links()).any(|link| link.expr == expr);
        let reach = if removal.owner.is_some() { 1 } else { usize::MAX };
        let is_outside = sites::chain(facts, expr).take(reach).any(|part| {
            resolution.outside_links.iter().filter(|link| link.expr == part).any(|link| {
                let outside = &resolution.outside[link.target as usize];
                if outside.is_package { part == expr } else { !removal.mistaken_for.contains(&outside.id) }
            })
        });
        if is_linked || is_outside {
            return false;
        }
        let is_open = from.open_calls().iter().any(|call| call.expr == expr);
        let prelude = self.file.dialect.language.prelude();
        let name = Name::of(&removal.name);
        match (facts.expr(expr), &removal.owner) {
            (Expr::Bound { symbol, .. }, _) => facts.symbol(symbol).kind == Kind::Import,
            _ if is_open => true,
            (Expr::Name { .. }, None) => prelude.members_named(SymbolId::FILE, name).next().is_none(),
            (_, None) => true,
            (_, Some(owner)) if self.graph.by_id(owner).is_none() => {
                all.iter().any(|it| it.target.id == *owner)
            }
            // What is left of a deleted `toString` or `clone` is the language's own.
            _ if self.file.profile().has(Traits::IDS_FOLLOW_TYPE) => !self.graph.is_builtin(self.file, expr),
            _ => !prelude.symbols.iter().any(|it| it.is(Flags::METHOD) && prelude.name(it.name) == name),
        }
    }

    /// Reports the first breach, and gives the record back if it still has a use.
    fn reshaping(&mut self, record: &Reshaping, caller: Decl<'g>) -> Option<Reshaping> {
        let facts = &*self.file.facts;
        let by_id = |id| self.graph.by_id(id).and_then(|found| found.decl());
        let callee = by_id(&record.target.id).or_else(|| by_id(&record.successor));
        let calls = self.calls_of(record, caller, callee);
        let mut standing = None;
        let mut words = None;
        for (expr, now, is_fitting) in calls {
            let signature = now.map(Signature::of);
            if signature.as_ref() == Some(&record.earlier) {
                continue;
            }
            let breach = match &signature {
                None => Some("was removed".to_owned()),
                Some(_) if record.is_possible && !record.earlier.admits(self.file, self.arguments(expr)) => {
                    None
                }
                Some(_) if !is_fitting => Some("now takes other arguments".to_owned()),
                Some(now) => record.earlier.breach(now, self.file, self.arguments(expr), record.uses_result),
            };
            let kept = standing.get_or_insert_with(|| Reshaping { is_dormant: true, ..record.clone() });
            let Some((breach, at)) = breach.zip(facts.expr(expr).position()) else { continue };
            kept.is_dormant = false;
            if self.is_obscured(&record.target) || self.named.contains(&at) {
                continue;
            }
            let (kind, words) = words.get_or_insert_with(|| self.words(record, caller, now, &breach)).clone();
            let confidence = if record.is_possible { Confidence::Possible } else { Confidence::Resolved };
            self.report(kind, confidence, words, at);
        }
        standing.or_else(|| self.is_obscured(&record.target).then(|| record.clone()))
    }

    /// Each call that a record is about, what it would run, and whether its arguments can be counted to fit.
    fn calls_of(
        &self,
        record: &Reshaping,
        caller: Decl<'g>,
        callee: Option<Decl<'g>>,
    ) -> Vec<(ExprId, Option<Decl<'g>>, bool)> {
        let is_named = |expr| self.file.facts.reference_text(expr) == record.name;
        let links = caller.links().iter().filter(|link| is_named(link.expr) && link.role.is_call());
        let linked =
            links.filter(|link| (link.role == Role::PossibleCall) == record.is_possible).filter_map(|link| {
                let now = self.graph.decl(link.target)?;
                let is_overload = now.file.path[..] == record.target.path
                    && self.graph.id(now).starts_with(record.target.stem());
                let is_meant = callee.map_or(is_overload, |callee| now.node() == callee.node());
                // Of several signatures of one function, we cannot tell which this call had.
                (is_meant && now.symbol().kind.is_callable() && now == now.node())
                    .then(|| (link.expr, Some(now), !self.has_stopped_fitting(record, link.expr, now)))
            });
        // A call that fits no overload in sight is taken for one of a base from outside, and so loses its link.
        let overloaded = callee.filter(|_| !record.is_possible && self.file.profile().has(Traits::OVERLOADS));
        let unlinked = overloaded.into_iter().flat_map(|callee| {
            let is_lost = move |&name: &ExprId| {
                is_named(name)
                    && sites::node_of(&self.file.facts, name) == caller.id
                    && caller.links().iter().all(|link| link.expr != name)
                    && self.has_stopped_fitting(record, name, callee)
            };
            self.calls().names().filter(is_lost).map(move |name| (name, Some(callee), false))
        });
        let open = caller
            .open_calls()
            .iter()
            .filter(|call| record.is_possible && call.has_unknown_receiver && is_named(call.expr));
        let open = open.map(|call| {
            (
                call.expr,
                callee,
                callee.is_some_and(|it| self.graph.possible_callees(caller, call).contains(&it)),
            )
        });
        linked.chain(unlinked).chain(open).collect()
    }

    /// The resolver is silent where it may not see every callee. That the call fitted before says more.
    fn has_stopped_fitting(&self, record: &Reshaping, name: ExprId, callee: Decl<'g>) -> bool {
        let arguments = self.arguments(name);
        self.file.facts.expr(name).position().is_some_and(|at| !self.named.contains(&at))
            && record.earlier.admits(self.file, arguments)
            && !Signature::of(callee).admits(self.file, arguments)
            && self.graph.misfits(self.file, name, arguments, callee)
    }

    fn words(
        &self,
        record: &Reshaping,
        caller: Decl,
        now: Option<Decl>,
        breach: &str,
    ) -> (WarningKind, [String; 3]) {
        let (caller, callee) =
            (self.graph.id(caller), now.map_or_else(|| record.target.id.clone(), |now| self.graph.id(now)));
        let calls = if record.is_possible { "may call" } else { "calls" };
        let message = format!("{caller} {calls} {callee}, which {breach}");
        match now {
            Some(_) => (WarningKind::SignatureChanged, [callee, caller, message]),
            None => (WarningKind::NodeRemoved, [caller, callee, message]),
        }
    }
}
