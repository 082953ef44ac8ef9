//! The references and calls of one declaration.

use std::collections::BTreeMap;

use aracne_model::{Confidence, EdgeKind, Span};
use aracne_topology::{Decl, Graph, Reference, Role};

pub struct Call<'g> {
    pub other: Decl<'g>,
    pub sites: Vec<Span>,
    pub possible: bool,
}

pub(crate) fn uses<'g>(graph: &'g Graph, target: Decl<'g>) -> impl Iterator<Item = Reference<'g>> {
    graph.references(target).chain(graph.possible_callers(target))
}

pub fn callers<'g>(graph: &'g Graph, target: Decl<'g>) -> Vec<Call<'g>> {
    grouped(
        uses(graph, target)
            .filter(|it| it.role.is_call())
            .map(|it| (it.from, it.role == Role::PossibleCall, it.span())),
    )
}

pub fn callees<'g>(graph: &'g Graph, node: Decl<'g>) -> Vec<Call<'g>> {
    let calls = graph.uses(node).chain(graph.possible_calls(node)).filter(|it| it.kind == EdgeKind::Calls);
    grouped(calls.filter_map(|it| {
        Some((
            it.other.decl()?,
            it.confidence == Confidence::Possible,
            node.file.facts.reference_span(it.expr),
        ))
    }))
}

fn grouped<'g>(calls: impl Iterator<Item = (Decl<'g>, bool, Option<Span>)>) -> Vec<Call<'g>> {
    let mut all: BTreeMap<_, Vec<Span>> = BTreeMap::new();
    calls.for_each(|(other, possible, span)| all.entry((other, possible)).or_default().extend(span));
    all.into_iter().map(|((other, possible), sites)| Call { other, sites, possible }).collect()
}
