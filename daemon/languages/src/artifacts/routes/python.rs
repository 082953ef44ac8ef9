//! Flask, FastAPI and Django.

use aracne_model::{ExprId, Flags, route};

use super::call::{self, Call};
use super::{Route, Router, Routes, contains, method};
use crate::common::Node;

pub fn declare<'t>(routes: &mut Routes<'_, '_, '_>, calls: impl Iterator<Item = Call<'t>>) {
    let source = routes.annotator.source;
    for call in calls {
        let is_decorator = call.node.parent().is_some_and(|parent| parent.kind() == "decorator");
        match call.name.bytes() {
            name if is_decorator && (matches!(name, b"route" | b"api_route") || method(name).is_some()) => {
                endpoints(routes, &call, true)
            }
            b"add_url_rule" | b"add_api_route" => endpoints(routes, &call, false),
            b"Blueprint" | b"APIRouter" => {
                if let Some((prefix, name)) = prefix_option(&call).zip(call.assigned()) {
                    let (name, prefix) = (routes.name_of(name), routes.prefix(prefix));
                    routes.mount(name, &prefix, &Router::default(), route::OWN_PREFIX, &call);
                }
            }
            b"register_blueprint" | b"include_router" => {
                mount(routes, &call, call.argument(0), prefix_option(&call))
            }
            b"mount" => mount(routes, &call, call.argument(1).or(call.keyword("app")), call.argument(0)),
            _ if is_pattern(&call)
                && (contains(source, "django.urls") || contains(source, "django.conf.urls")) =>
            {
                pattern(routes, &call)
            }
            _ => {}
        }
    }
}

fn prefix_option<'t>(call: &Call<'t>) -> Option<Node<'t>> {
    call.keyword("url_prefix").or(call.keyword("prefix")).filter(|value| value.kind() != "none")
}

fn endpoints(routes: &mut Routes<'_, '_, '_>, call: &Call<'_>, is_decorator: bool) {
    let path =
        call.argument(0).or(call.keyword("path")).or(call.keyword("rule")).and_then(|it| routes.text(it));
    let Some(path) = path.filter(|path| call.object.is_some() && matches!(path, [] | [b'/', ..])) else {
        return;
    };
    let methods: Vec<&str> = match (method(call.name.bytes()), call.keyword("methods")) {
        (Some(only), _) => vec![only],
        (None, Some(list)) => routes.texts(list).into_iter().filter_map(method).collect(),
        // A view that is a class says which it takes.
        (None, None) if contains(call.arguments.bytes(), "as_view") => Vec::new(),
        (None, None) => vec!["GET"],
    };
    let on = routes.router(call.object);
    let definition = call.node.parent().and_then(Node::parent).and_then(|whole| whole.field("definition"));
    let handler = definition.map(|it| routes.annotator.node_at(it.start()));
    for method in if methods.is_empty() { vec![route::ANY] } else { methods } {
        let route = Route { method, path, on: &on, span: call.node.span() };
        match handler.filter(|_| is_decorator) {
            Some(handler) => routes.decorate(&route, handler),
            None => routes.register(&route, call, call.rest()),
        }
    }
}

fn mount(
    routes: &mut Routes<'_, '_, '_>,
    call: &Call<'_>,
    mounted: Option<Node<'_>>,
    prefix: Option<Node<'_>>,
) {
    let replaces = prefix.is_some() && call.name.is("register_blueprint");
    let (mounted, on) = (routes.router(mounted).name, routes.router(call.object));
    let prefix = prefix.map(|it| routes.prefix(it)).unwrap_or_default();
    routes.mount(mounted, &prefix, &on, if replaces { route::REPLACES } else { Flags::empty() }, call);
}

fn is_pattern(call: &Call<'_>) -> bool {
    matches!(call.name.bytes(), b"path" | b"re_path" | b"url")
        && call.object.is_none_or(|it| it.bytes().ends_with(b"urls"))
}

/// Without the anchors of a regular expression.
fn pattern_text<'s>(routes: &Routes<'_, '_, 's>, call: &Call<'_>) -> Option<&'s [u8]> {
    let text = routes.text(call.argument(0).or(call.keyword("route"))?)?;
    let text = text.strip_prefix(b"^").unwrap_or(text);
    Some(text.strip_suffix(b"$").unwrap_or(text))
}

fn pattern(routes: &mut Routes<'_, '_, '_>, call: &Call<'_>) {
    let Some(view) = call.argument(1).or(call.keyword("view")) else { return };
    let (path, on) = (pattern_text(routes, call), list_around(routes, call));
    let included = Call::of(view).filter(|it| it.name.is("include")).and_then(|it| it.argument(0));
    let Some(included) = included else {
        if let Some(path) = path.filter(|_| !view.bytes().ends_with(b".urls")) {
            routes.register(
                &Route { method: route::ANY, path, on: &on, span: call.node.span() },
                call,
                view.span(),
            );
        }
        return;
    };
    let included = included.first_child().filter(|_| included.kind() == "tuple").unwrap_or(included);
    let name = match routes.text(included) {
        Some(module) => {
            let module = routes.annotator.b.made_up(&String::from_utf8_lossy(module));
            routes.annotator.b.import(module)
        }
        None => routes.name_of(included),
    };
    // It names a list, or a module that has one.
    if name != ExprId::ABSENT {
        for mounted in [name, routes.annotator.b.implied_member(name, "urlpatterns")] {
            routes.mount(mounted, &super::prefix(path), &on, Flags::empty(), call);
        }
    }
}

/// The variable whose list a pattern is in, and the patterns between that include it in place.
fn list_around(routes: &mut Routes<'_, '_, '_>, call: &Call<'_>) -> Router {
    let mut router = Router::default();
    let around = std::iter::successors(call.node.parent(), |node| node.parent());
    for node in around.take_while(|node| !node.kind().ends_with("statement")) {
        let list = match Call::of(node) {
            Some(outer) if is_pattern(&outer) => {
                router.prefix = route::join(&super::prefix(pattern_text(routes, &outer)), &router.prefix);
                None
            }
            Some(outer) if matches!(outer.name.bytes(), b"append" | b"extend") => outer.object,
            _ => call::assigned(node),
        };
        if let Some(list) = list {
            router.name = routes.name_of(list);
        }
    }
    router
}
