//! Express. A client's `api.post("/users", user)` has the same shape, so the receiver must pass for a router.

use aracne_model::{Flags, route};

use super::call::Call;
use super::{Route, Routes, method, without_lone_slash};
use crate::common::Node;

pub fn declare<'t>(routes: &mut Routes<'_, '_, '_>, calls: impl Iterator<Item = Call<'t>>) {
    let mut made: Vec<&[u8]> = Vec::new();
    for call in calls {
        match call.name.bytes() {
            _ if makes_router(&call) => made.extend(call.assigned().map(Node::bytes)),
            b"use" => mount(routes, &call, &made),
            b"all" => endpoints(routes, &call, route::ANY, &made),
            name => method(name).into_iter().for_each(|method| endpoints(routes, &call, method, &made)),
        }
    }
}

fn makes_router(call: &Call<'_>) -> bool {
    call.name.is("express") || call.name.is("Router")
}

/// What a chain of calls starts with.
fn receiver<'t>(call: &Call<'t>) -> Option<Node<'t>> {
    let first = std::iter::successors(Some(*call), Call::previous).last()?;
    if makes_router(&first) {
        return std::iter::successors(Some(*call), Call::next).last()?.assigned().or(Some(first.node));
    }
    first.object
}

/// It was made as one here; or it is named as one, and the result is thrown away, as a request's never is.
fn is_router(call: &Call<'_>, receiver: Node<'_>, made: &[&[u8]]) -> bool {
    let name = receiver.bytes().to_ascii_lowercase();
    let last = std::iter::successors(Some(*call), Call::next).last().unwrap_or(*call);
    let is_statement = last.node.parent().is_some_and(|it| it.kind() == "expression_statement")
        && !matches!(last.name.bytes(), b"then" | b"catch" | b"expect" | b"end" | b"send" | b"subscribe");
    made.contains(&receiver.bytes())
        || std::iter::successors(Some(*call), Call::previous).any(|it| makes_router(&it))
        || is_statement
            && (name == b"app" || [&b".app"[..], b"router", b"routes"].iter().any(|end| name.ends_with(end)))
}

fn endpoints(routes: &mut Routes<'_, '_, '_>, call: &Call<'_>, method: &str, made: &[&[u8]]) {
    let shared = std::iter::successors(call.previous(), Call::previous).find(|it| it.name.is("route"));
    let Some(path) = shared.unwrap_or(*call).argument(0) else { return };
    let is_handler = |it: Node<'_>| !matches!(it.kind(), "object" | "string" | "number" | "template_string");
    let has_handler = call.positional().skip(usize::from(shared.is_none())).last().is_some_and(is_handler);
    let Some(receiver) = receiver(call).filter(|&it| has_handler && is_router(call, it, made)) else {
        return;
    };
    let on = routes.router(Some(receiver));
    let span = if call.previous().is_some() { call.link() } else { call.node.span() };
    let handlers = if shared.is_some() { call.arguments.span() } else { call.rest() };
    for path in routes.texts(path).into_iter().filter(|path| matches!(path, [b'/' | b'*', ..])) {
        routes.register(&Route { method, path: without_lone_slash(path), on: &on, span }, call, handlers);
    }
}

fn mount(routes: &mut Routes<'_, '_, '_>, call: &Call<'_>, made: &[&[u8]]) {
    let Some(receiver) = receiver(call).filter(|&it| is_router(call, it, made)) else { return };
    let (Some(first), Some(last)) = (call.argument(0), call.positional().last()) else { return };
    let is_path = |it: Node<'_>| {
        let name = it.bytes().to_ascii_lowercase();
        !it.kind().ends_with("identifier") && !matches!(it.kind(), "member_expression" | "call_expression")
            || routes.text(it).is_some()
            || ["path", "prefix", "base", "url"].iter().any(|word| super::contains(&name, word))
    };
    let prefix = if first != last && is_path(first) { routes.prefix(first) } else { String::new() };
    let (mounted, on) = (routes.name_of(last), routes.router(Some(receiver)));
    routes.mount(mounted, prefix.trim_end_matches('/'), &on, Flags::empty(), call);
}
