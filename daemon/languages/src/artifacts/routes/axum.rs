//! axum, whose routers are values that a chain of calls builds up.

use aracne_model::{ExprId, Flags, route};

use super::call::Call;
use super::{Route, Router, Routes, method, without_lone_slash};
use crate::common::Node;

pub fn declare<'t>(routes: &mut Routes<'_, '_, '_>, calls: impl Iterator<Item = Call<'t>>) {
    // A chain is nested with its last call outermost.
    let mut calls: Vec<_> =
        calls.filter(|it| matches!(it.name.bytes(), b"route" | b"nest" | b"merge")).collect();
    calls.sort_by_key(|call| call.name.start());
    for call in calls {
        let Some(last) = call.positional().last().filter(|_| call.object.is_some()) else { continue };
        let on = router(routes, &call);
        if call.name.is("route") {
            endpoints(routes, &call, last, &on);
        } else {
            let mounted = routes.name_of(start_of_chain(last));
            routes.mount(mounted, &prefix_of(routes, &call), &on, Flags::empty(), &call);
        }
    }
}

fn prefix_of(routes: &Routes<'_, '_, '_>, call: &Call<'_>) -> String {
    call.argument(0).filter(|_| call.name.is("nest")).map(|it| routes.prefix(it)).unwrap_or_default()
}

/// `routes()` in `routes().layer(…).with_state(…)`.
fn start_of_chain(value: Node<'_>) -> Node<'_> {
    let is_method = |call: &Call<'_>| call.name.kind() == "field_identifier";
    let before = |node: &Node<'_>| Call::of(*node).filter(is_method).is_some();
    let chain =
        std::iter::successors(Some(value), |node| before(node).then(|| Call::of(*node)?.object).flatten());
    chain.last().unwrap_or(value)
}

/// The variable that a chain ends up in, or else the function that returns it.
fn router(routes: &mut Routes<'_, '_, '_>, call: &Call<'_>) -> Router {
    let whole = std::iter::successors(Some(*call), Call::next).last().unwrap_or(*call);
    if let Some(outer) = whole.outer().filter(|outer| outer.name.is("nest") || outer.name.is("merge")) {
        let around = router(routes, &outer);
        return Router { prefix: route::join(&around.prefix, &prefix_of(routes, &outer)), ..around };
    }
    let mut around = std::iter::successors(call.node.parent(), |node| node.parent());
    let function = around.find(|node| node.kind() == "function_item").and_then(|it| it.field("name"));
    let function = routes.router(function);
    let variable = routes.router(whole.assigned());
    let is_first = call.previous().is_none_or(|it| !matches!(it.name.bytes(), b"route" | b"nest" | b"merge"));
    if is_first {
        routes.mount(variable.name, "", &function, route::LAST_RESORT, call);
    }
    let own = if variable.name == ExprId::ABSENT { function } else { variable };
    // `let api = api.route(…)` goes on with another.
    if let Some(earlier) = Some(start_of_chain(call.node)).filter(|it| is_first && it.kind() == "identifier")
    {
        let earlier = routes.name_of(earlier);
        let facts = routes.annotator.b.facts();
        if whole.node.parent().is_none_or(|it| it.kind() != "assignment_expression")
            && facts.expr(earlier).position().is_some()
        {
            routes.mount(earlier, "", &own, Flags::empty(), call);
        }
    }
    own
}

/// `get(list).post(create)`.
fn endpoints(routes: &mut Routes<'_, '_, '_>, call: &Call<'_>, methods: Node<'_>, on: &Router) {
    let Some(path) = call.argument(0).and_then(|it| routes.text(it)).filter(|path| path.starts_with(b"/"))
    else {
        return;
    };
    let chain: Vec<_> = std::iter::successors(Call::of(methods), Call::previous).collect();
    for one in chain.iter().rev() {
        let name = one.name.bytes().strip_suffix(b"_service").unwrap_or(one.name.bytes());
        if let Some(method) = method(name).or((name == b"any").then_some(route::ANY)) {
            let route = Route { method, path: without_lone_slash(path), on, span: call.link() };
            routes.register(&route, call, one.arguments.span());
        }
    }
}
