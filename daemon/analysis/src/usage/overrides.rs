//! Which methods stand for each other, through bases and interfaces.

use aracne_model::{EdgeKind, Expr, ExprId, Flags, Kind, Traits};
use aracne_topology::{Decl, File, Graph};
use rustc_hash::FxHashSet;

const UP: [EdgeKind; 2] = [EdgeKind::Inherits, EdgeKind::Implements];
const DOWN: [EdgeKind; 2] = [EdgeKind::InheritedBy, EdgeKind::ImplementedBy];

/// The methods of its type's bases and interfaces that a method overrides or implements. Sorted.
pub fn overridden<'g>(graph: &'g Graph, method: Decl<'g>) -> Vec<Decl<'g>> {
    namesakes(graph, method, UP)
}

/// The methods that override or implement one. Sorted.
pub fn overriders<'g>(graph: &'g Graph, method: Decl<'g>) -> Vec<Decl<'g>> {
    namesakes(graph, method, DOWN)
}

fn namesakes<'g>(graph: &'g Graph, method: Decl<'g>, along: [EdgeKind; 2]) -> Vec<Decl<'g>> {
    let is_virtual =
        |it: Decl<'_>| it.symbol().is(Flags::METHOD) && !it.symbol().is(Flags::CONSTRUCTOR | Flags::PRIVATE);
    let Some(owner) = graph.owner(method).filter(|_| is_virtual(method)) else { return Vec::new() };
    let profile = method.file.profile();
    let arity = |it: Decl<'_>| it.file.facts.list(it.detail().parameters).len();
    let mut found = Vec::new();
    for ty in related(graph, owner, along) {
        // An embedded struct's method is hidden, not overridden: a call of it runs it.
        let base = if along == UP { ty } else { owner };
        if profile.has(Traits::EMBEDDING) && base.symbol().kind != Kind::Interface {
            continue;
        }
        found.extend(graph.named_in(ty.name(), method.name()).filter(|&other| {
            is_virtual(other)
                && graph.owner(other) == Some(ty)
                && (!profile.has(Traits::OVERLOADS) || arity(other) == arity(method))
        }));
    }
    if profile.has(Traits::EMBEDDING) && (along == UP || owner.symbol().is(Flags::STRUCTURAL)) {
        let may_fit = |other: &Decl<'g>| {
            let (wanted, given) = if along == UP { (*other, method) } else { (method, *other) };
            is_virtual(*other) && may_satisfy(graph, given, wanted)
        };
        found.extend(graph.named(method.name()).filter(may_fit));
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// An interface that embeds one from outside the project has no known implementers. A type may be one if
/// it has the methods that we can see.
fn may_satisfy<'g>(graph: &'g Graph, given: Decl<'g>, wanted: Decl<'g>) -> bool {
    let arity = |it: Decl<'_>| {
        it.file
            .facts
            .list(it.detail().parameters)
            .filter(|&id| !it.at(id).symbol().is(Flags::RECEIVER))
            .count()
    };
    let interface = wanted.at(wanted.symbol().parent);
    let has_methods = |ty: Decl<'g>| {
        let has = |member: &Decl<'g>| {
            graph.named_in(ty.name(), member.name()).any(|it| graph.owner(it) == Some(ty))
        };
        ty.symbol().kind != Kind::Interface && graph.members(interface).iter().all(has)
    };
    interface.symbol().is(Flags::STRUCTURAL)
        && arity(given) == arity(wanted)
        && has_outside_base(graph, interface)
        && graph.owner(given).is_some_and(has_methods)
}

/// The types that are reached from one, however far, without itself.
fn related<'g>(graph: &'g Graph, ty: Decl<'g>, along: [EdgeKind; 2]) -> Vec<Decl<'g>> {
    let (mut seen, mut all, mut done) = (FxHashSet::from_iter([ty]), vec![ty], 0);
    while let Some(&next) = all.get(done) {
        all.extend(far_ends(graph, next, along).filter(|&other| seen.insert(other)));
        done += 1;
    }
    all.split_off(1)
}

fn far_ends<'g>(graph: &'g Graph, ty: Decl<'g>, along: [EdgeKind; 2]) -> impl Iterator<Item = Decl<'g>> {
    graph
        .relations(ty)
        .into_iter()
        .filter(move |edge| along.contains(&edge.kind))
        .filter_map(|edge| edge.other.decl())
}

/// Whether a type or extension builds, however far up, on something that is not the project's.
pub(crate) fn has_outside_base<'g>(graph: &'g Graph, holder: Decl<'g>) -> bool {
    let written = |ty: Decl<'_>| ty.file.facts.list(ty.detail().bases).len();
    if holder.symbol().kind == Kind::Extension {
        let facts = &holder.file.facts;
        let is_ours = |base| {
            let base = if let Expr::Apply { generic, .. } = facts.expr(base) { generic } else { base };
            super::is_linked(holder.at(facts.node_around(facts.owner(base))), base)
        };
        return !facts.list(holder.detail().bases).all(is_ours);
    }
    let lacks_one = |ty: Decl<'g>| written(ty) > 0 && written(ty) > far_ends(graph, ty, UP).count();
    written(holder) > 0 && (lacks_one(holder) || related(graph, holder, UP).into_iter().any(lacks_one))
}

/// Whether a reference to a method may run an override of it, which `super.method()` never does.
pub(crate) fn dispatches(file: &File, expr: ExprId) -> bool {
    !matches!(file.facts.expr(expr), Expr::Member { object, .. } if matches!(file.facts.expr(object), Expr::Super { .. }))
}
