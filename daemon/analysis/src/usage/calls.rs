//! Callers and callees. A function that is handed on as a value is a possible call.

use std::collections::BTreeMap;

use aracne_model::{Expr, ExprId, Flags, Kind, Span, SymbolId};
use aracne_topology::{Decl, Graph, Role};

use super::{Use, dispatches, has_few_namesakes, overriders, unlinked_reads, uses};

#[derive(Clone, Debug)]
pub struct Call<'g> {
    /// The caller or the callee, whichever was asked for.
    pub other: Decl<'g>,
    /// In the caller's file, sorted. Of a resolved call, only the resolved sites.
    pub sites: Vec<Span>,
    pub possible: bool,
    /// The interface or overridden method that the first site names.
    pub through: Option<Decl<'g>>,
    /// The first site does not call it, but hands it on as a value.
    pub is_value: bool,
}

pub(crate) fn is_callable(decl: Decl<'_>) -> bool {
    decl.symbol().kind.is_callable() && decl.symbol().is(Flags::NODE)
}

/// Resolved ones first, and of each tests last.
pub fn callers<'g>(graph: &'g Graph, callee: Decl<'g>) -> Vec<Call<'g>> {
    callers_among(callee, &uses(graph, callee).sites)
}

pub(crate) fn callers_among<'g>(callee: Decl<'g>, sites: &[Use<'g>]) -> Vec<Call<'g>> {
    let may_run = |it: &&Use<'g>| match it.role {
        Role::Imported | Role::Imports => false,
        Role::Mention if is_callable(callee) => !is_export(it.from, it.expr),
        Role::Mention | Role::PossibleMention => is_called(it.from, it.expr),
        _ => true,
    };
    let mut calls = grouped(sites.iter().filter(may_run).map(|&it| (it.from, callee, it)));
    calls.sort_by_key(|call| (call.possible, call.other.is_test()));
    calls
}

/// Resolved ones first, and of each in the order of the source.
pub fn callees<'g>(graph: &'g Graph, caller: Decl<'g>) -> Vec<Call<'g>> {
    let (mut found, facts) = (Vec::new(), &caller.file.facts);
    let is_shown = |callee: &Decl<'_>| caller.is_test() || !callee.is_test();
    for link in caller.links().iter().filter(|link| !matches!(link.role, Role::Imported | Role::Imports)) {
        let Some(target) = graph.decl(link.target) else { continue };
        let Some(target) = target.file.facts.node_of(target.id).map(|id| target.at(id)) else { continue };
        let has_constructor = || caller.links().iter().any(|it| it.expr == link.expr && it.role.is_call());
        let is_made =
            target.symbol().kind == Kind::Class && !has_constructor() && is_called(caller, link.expr);
        if link.role.is_call() || is_made || is_callable(target) && !is_export(caller, link.expr) {
            let site = Use::of(aracne_topology::Reference { from: caller, expr: link.expr, role: link.role });
            found.push((target, site));
            if dispatches(caller.file, link.expr) {
                let dispatched = Use { possible: true, through: Some(target), ..site };
                found.extend(
                    overriders(graph, target).into_iter().filter(is_shown).map(|it| (it, dispatched)),
                );
            }
        }
    }
    for call in caller.open_calls() {
        let site = Use::guess(caller, call.expr, Role::PossibleCall);
        found.extend(graph.possible_callees(caller, call).into_iter().map(|callee| (callee, site)));
    }
    if crate::conventions::is_dynamic(caller.file) {
        let span = caller.detail().span;
        for (from, expr) in
            unlinked_reads(caller.file, |_, at| span.contains(at)).into_iter().filter(|it| it.0 == caller)
        {
            let namesakes = graph.named(facts.reference_text(expr)).filter(is_shown);
            let likely = namesakes.filter(|&it| it.file.profile().family == from.file.profile().family);
            let likely = likely.filter(|&it| has_few_namesakes(graph, it));
            found.extend(likely.map(|callee| (callee, Use::guess(from, expr, Role::Mention))));
        }
    }
    let mut calls = grouped(found.into_iter().map(|(callee, site)| (callee, callee, site)));
    calls.sort_by_key(|call| (call.possible, call.sites.first().copied()));
    calls
}

/// One call for each far end, from its surest sites. Each item is the far end, the callee and a site.
fn grouped<'g>(sites: impl Iterator<Item = (Decl<'g>, Decl<'g>, Use<'g>)>) -> Vec<Call<'g>> {
    let mut by_end: BTreeMap<Decl<'g>, Vec<(bool, bool, Use<'g>)>> = BTreeMap::new();
    for (other, callee, site) in sites {
        let is_value =
            site.role == Role::Mention && is_callable(callee) && !callee.symbol().is(Flags::GETTER);
        by_end.entry(other).or_default().push((site.possible || is_value, is_value, site));
    }
    let call = |(other, mut all): (Decl<'g>, Vec<(bool, bool, Use<'g>)>)| {
        all.sort_by_key(|&(possible, _, site)| (possible, site.at()));
        let (possible, is_value, first) = all[0];
        let mut sites: Vec<Span> =
            all.iter().filter(|it| it.0 == possible).filter_map(|it| it.2.span()).collect();
        sites.dedup();
        Call { other, sites, possible, through: first.through, is_value }
    };
    by_end.into_iter().map(call).collect()
}

fn is_called(from: Decl<'_>, name: ExprId) -> bool {
    let facts = &from.file.facts;
    let plain = |callee| if let Expr::Apply { generic, .. } = facts.expr(callee) { generic } else { callee };

    facts.exprs[name.index()..].iter().any(|it| matches!(*it, Expr::Call { callee, .. } | Expr::New { class: callee, .. } if plain(callee) == name))
}

/// Whether a mention only lists a name among its module's exports, as in `__all__`.
pub(crate) fn is_export(from: Decl<'_>, expr: ExprId) -> bool {
    let facts = &from.file.facts;
    matches!(facts.expr(expr), Expr::Member { object, .. } if matches!(facts.expr(object), Expr::Bound { symbol: SymbolId::FILE, .. }))
}
