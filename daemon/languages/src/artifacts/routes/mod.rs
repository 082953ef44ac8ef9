//! HTTP routes and the mounts of routers, by the shape of the calls and annotations that declare them.
//! `aracne_model::route` says what they become.

mod axum;
mod call;
mod express;
mod go;
mod python;
mod spring;

use aracne_model::{Expr, ExprId, Flags, Kind, Span, SymbolId, route};
use call::Call;

use super::annotator::Annotator;
use super::{contains, mention, span_of};
use crate::common::{Node, Word};

pub fn declare(annotator: &mut Annotator<'_, '_>, root: Node<'_>, family: &str) {
    let (source, calls) = (annotator.source, root.descendants().filter_map(Call::of));
    let mut routes = Routes { annotator, adopted: Vec::new() };
    match family {
        "python" => python::declare(&mut routes, calls),
        "javascript" => express::declare(&mut routes, calls),
        "go" => go::declare(&mut routes, calls),
        "rust" if contains(source, "axum") => axum::declare(&mut routes, calls),
        _ if contains(source, "org.springframework.web") => spring::declare(&mut routes, root),
        _ => {}
    }
    routes.annotator.b.change_owners(&routes.adopted);
}

struct Routes<'a, 'b, 's> {
    annotator: &'a mut Annotator<'b, 's>,
    /// The references that name a handler, each with its route.
    adopted: Vec<(ExprId, SymbolId)>,
}

/// What something is registered on.
#[derive(Clone, Default)]
struct Router {
    /// Absent if it has no name.
    name: ExprId,
    /// Of the groups that are written around it in place.
    prefix: String,
}

struct Route<'r, 's> {
    method: &'r str,
    /// A slice of the source.
    path: &'s [u8],
    on: &'r Router,
    span: Span,
}

impl<'s> Routes<'_, '_, 's> {
    /// A route whose handlers stand in `handlers`, as names or in place. What they refer to becomes its own.
    fn register(&mut self, route: &Route<'_, 's>, call: &Call<'_>, handlers: Span) {
        let Some(callee) = self.annotator.reference_at(call.name.start()) else { return };
        let parent = self.annotator.b.facts().owner(callee);
        let id = self.endpoint(route, parent);
        let inside = call.node.descendants().filter(|node| handlers.contains(node.start()));
        for node in inside.filter(|node| node.all_children().next().is_none()) {
            let Some(expr) = self.annotator.reference_at(node.start()) else { continue };
            let facts = self.annotator.b.facts();
            match facts.ancestry(facts.owner(expr)).take_while(|&owner| owner != parent).last() {
                None => self.adopted.push((expr, id)),
                Some(inner) if facts.symbol(inner).kind.is_callable() && facts.node_of(inner).is_none() => {
                    self.annotator.b.detail(inner).part_of = id
                }
                Some(_) => {}
            }
        }
    }

    /// A route that is a decorator or an annotation of its handler.
    fn decorate(&mut self, route: &Route<'_, 's>, handler: SymbolId) {
        if self.annotator.b.symbol(handler).kind.is_callable() {
            let id = self.endpoint(route, handler);
            let b = &mut *self.annotator.b;
            b.flag(id, Flags::DECORATED);
            b.detail(id).description = b.detail(handler).description;
        }
    }

    fn endpoint(&mut self, route: &Route<'_, 's>, parent: SymbolId) -> SymbolId {
        let (b, path) = (&mut *self.annotator.b, span_of(self.annotator.source, route.path));
        let whole = route::join(&route.on.prefix, &String::from_utf8_lossy(route.path));
        // A constant's text stands elsewhere.
        let path =
            if route.span.contains(path.start) { path } else { Span { end: route.span.start, ..route.span } };
        let name = Word { text: b.text(&format!("{} {whole}", route.method)), at: path.start };
        let id = b.declare_member(parent, Kind::Endpoint, name);
        b.flag(id, Flags::IN_BLOCK | Flags::EXPORTED);
        b.node(id, route.span, None);
        b.detail(id).expected = route.on.name;
        b.symbol(id).value = mention(b, id, Kind::Endpoint, path, true);
        self.annotator.paths.push(path.start);
        id
    }

    fn mount(&mut self, mounted: ExprId, prefix: &str, on: &Router, flags: Flags, call: &Call<'_>) {
        if !mounted.is_present() {
            return;
        }
        let around = self.annotator.reference_at(call.name.start());
        let b = &mut *self.annotator.b;
        let test =
            around.map_or(Flags::empty(), |it| b.facts().symbol(b.facts().owner(it)).flags & Flags::TEST);
        let name = b.made_up(route::MOUNT);
        let id = b.declare_member(SymbolId::FILE, Kind::Mount, name);
        b.flag(id, flags | test | Flags::IN_BLOCK);
        b.set_local_id(id, &route::join(&on.prefix, prefix));
        b.symbol(id).value = mounted;
        b.detail(id).expected = on.name;
    }

    /// Hands the router `on` to a function, as its argument number `index`.
    fn pass(&mut self, on: &Router, call: &Call<'_>, index: u32) {
        let function = self.name_of(call.name);
        let parameter = self.annotator.b.add(Expr::Element { tuple: function, index });
        self.mount(parameter, "", on, Flags::empty(), call);
    }

    /// The last name in some code: `router`, `users.router`, `routes()`, `require("./users")`. Or absent.
    fn name_of(&mut self, node: Node<'_>) -> ExprId {
        let at = match (Call::of(node), node.children().last()) {
            (Some(call), _) if call.name.is("require") => call.arguments.start() + 2,
            (Some(call), _) => call.name.start(),
            (None, Some(last)) if call::is_wrapper(node) => return self.name_of(last),
            (None, Some(_)) => return ExprId::ABSENT,
            (None, None) => node.start(),
        };
        self.annotator.reference_at(at).unwrap_or_else(|| {
            let b = &mut *self.annotator.b;
            let declared = b.facts().symbol_ids().find(|&id| b.facts().symbol(id).at == at);
            declared.map_or(ExprId::ABSENT, |id| b.refer(id))
        })
    }

    fn router(&mut self, node: Option<Node<'_>>) -> Router {
        Router { name: node.map_or(ExprId::ABSENT, |node| self.name_of(node)), prefix: String::new() }
    }

    fn text(&self, node: Node<'_>) -> Option<&'s [u8]> {
        self.annotator.constant(self.annotator.code(node))
    }

    /// One string, or each of a list.
    fn texts(&self, node: Node<'_>) -> Vec<&'s [u8]> {
        match node.kind() {
            "list" | "tuple" | "set" | "array" => {
                node.children().filter_map(|item| self.text(item)).collect()
            }
            _ => self.text(node).into_iter().collect(),
        }
    }

    fn prefix(&self, node: Node<'_>) -> String {
        prefix(self.text(node))
    }
}

fn prefix(text: Option<&[u8]>) -> String {
    text.map_or(route::UNKNOWN_PREFIX.into(), String::from_utf8_lossy).into_owned()
}

/// The HTTP method that a word spells, in any case.
fn method(word: &[u8]) -> Option<&'static str> {
    route::METHODS.into_iter().find(|method| word.eq_ignore_ascii_case(method.as_bytes()))
}

/// For frameworks in which `/` under a prefix is the prefix itself.
fn without_lone_slash(path: &[u8]) -> &[u8] {
    if path == b"/" { &path[..0] } else { path }
}
