//! gin and `net/http`.

use aracne_model::{Flags, route};

use super::call::Call;
use super::{Route, Router, Routes, contains, method};
use crate::common::Node;

pub fn declare<'t>(routes: &mut Routes<'_, '_, '_>, calls: impl Iterator<Item = Call<'t>>) {
    let source = routes.annotator.source;
    let has_gin = contains(source, "gin-gonic/gin\"");
    if !has_gin && !contains(source, "\"net/http\"") {
        return;
    }
    let mut groups: Vec<&[u8]> = Vec::new();
    for call in calls {
        let name = call.name.bytes();
        // Looking for a constant costs a pass over the file's symbols.
        let takes_path = method(name).is_some() || matches!(name, b"Any" | b"Handle" | b"HandleFunc");
        let first = call.argument(0).filter(|_| takes_path).and_then(|first| routes.text(first));
        match (name, method(name).filter(|method| method.as_bytes() == name)) {
            (_, Some(method)) if has_gin => endpoint(routes, &call, method, first),
            (b"Any", _) if has_gin => endpoint(routes, &call, route::ANY, first),
            (b"Handle" | b"HandleFunc", _) => match first.and_then(method) {
                Some(method) => {
                    endpoint(routes, &call, method, call.argument(1).and_then(|it| routes.text(it)))
                }
                None => pattern(routes, &call, first.unwrap_or_default()),
            },
            (b"Group", _) if has_gin => {
                let whole =
                    std::iter::successors(Some(call), |it| it.next().filter(|next| next.name.is("Use")));
                if let Some(variable) = whole.last().and_then(|it| it.assigned()) {
                    groups.push(variable.bytes());
                    let (group, on) = (routes.name_of(variable), router(routes, Some(call.node)));
                    routes.mount(group, "", &on, route::OWN_PREFIX, &call);
                }
            }
            _ if has_gin => {
                for (argument, index) in call.positional().zip(0..).filter(|it| is_group(it.0, &groups)) {
                    let on = router(routes, Some(argument));
                    routes.pass(&on, &call, index);
                }
            }
            _ => {}
        }
    }
}

/// Made in place, made earlier in this file, or a parameter of one of gin's types for that.
fn is_group(value: Node<'_>, groups: &[&[u8]]) -> bool {
    let declares = |parameter: Node<'_>| {
        let is_router = |ty: Node<'_>| contains(ty.bytes(), "gin.") && contains(ty.bytes(), "Route");
        parameter.field("type").is_some_and(is_router)
            && parameter.fields("name").any(|it| it.bytes() == value.bytes())
    };
    let functions = std::iter::successors(value.parent(), |node| node.parent());
    let mut parameters =
        functions.filter(|it| it.kind().ends_with("declaration")).filter_map(|it| it.field("parameters"));
    Call::of(value).is_some_and(|call| call.name.is("Group"))
        || groups.contains(&value.bytes())
        || value.kind() == "identifier" && parameters.any(|list| list.children().any(declares))
}

fn router(routes: &mut Routes<'_, '_, '_>, value: Option<Node<'_>>) -> Router {
    match value.and_then(Call::of) {
        Some(call) if call.name.is("Group") => {
            let outer = router(routes, call.object);
            let own = call.argument(0).map(|it| routes.prefix(it)).unwrap_or_default();
            Router { prefix: route::join(&outer.prefix, &own), ..outer }
        }
        Some(call) if call.name.is("Use") || method(call.name.bytes()).is_some() => {
            router(routes, call.object)
        }
        _ => routes.router(value),
    }
}

fn endpoint<'s>(routes: &mut Routes<'_, '_, 's>, call: &Call<'_>, method: &str, path: Option<&'s [u8]>) {
    if let Some(path) = path.filter(|_| call.object.is_some() && call.argument(1).is_some()) {
        let (on, span) =
            (router(routes, call.object), call.previous().map_or(call.node.span(), |_| call.link()));
        routes.register(&Route { method, path, on: &on, span }, call, call.rest());
    }
}

/// `[METHOD ][HOST]/PATH`.
fn pattern<'s>(routes: &mut Routes<'_, '_, 's>, call: &Call<'_>, text: &'s [u8]) {
    let stripping = call.argument(1).and_then(Call::of).filter(|it| it.name.is("StripPrefix"));
    if let Some((prefix, mounted)) = stripping.and_then(|it| it.argument(0).zip(it.argument(1))) {
        let (mounted, on) = (routes.name_of(mounted), routes.router(call.object));
        routes.mount(mounted, &routes.prefix(prefix), &on, Flags::empty(), call);
    }
    let Some(slash) = memchr::memchr(b'/', text) else { return };
    let listed =
        call.next().filter(|next| next.name.is("Methods")).into_iter().flat_map(|it| it.positional());
    let words =
        listed.filter_map(|it| routes.text(it).or(routes.annotator.code(it).strip_prefix(b"http.Method")));
    let methods: Vec<&str> = words.chain([super::super::first_word(text)]).filter_map(method).collect();
    for method in if methods.is_empty() { vec![route::ANY] } else { methods } {
        endpoint(routes, call, method, Some(&text[slash..]));
    }
}
