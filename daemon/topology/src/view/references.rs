//! Single references: where a symbol is used, and what an open call may mean.
//!
//! `possible` callees are found when asked for, never stored: one new method of a common name would
//! otherwise re-resolve every file that calls that name on something unknown.

use aracne_model::{ExprId, Flags, Name, Span, SymbolId};

use super::Decl;
use super::ids::sorted;
use crate::graph::{File, Graph, Key, Link, OpenCall, Role, by_path};
use crate::resolve::arguments;

/// With more methods that fit, a name says too little to show any of them.
const MAX_POSSIBLE: usize = 5;
/// With more methods of a name, it is not worth asking which fit.
const MAX_NAMESAKES: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference<'g> {
    /// The node that it stands in.
    pub from: Decl<'g>,
    pub expr: ExprId,
    pub role: Role,
}

impl Reference<'_> {
    /// The identifier's bytes. Nothing for a call that is only implied.
    pub fn span(self) -> Option<Span> {
        self.from.file.facts.reference_span(self.expr)
    }
}

/// The part of a list, sorted by node, that belongs to one.
pub(super) fn of_node<T>(items: &[T], node: SymbolId, from: impl Fn(&T) -> SymbolId) -> &[T] {
    &items[items.partition_point(|item| from(item) < node)..items.partition_point(|item| from(item) <= node)]
}

impl<'g> Decl<'g> {
    /// The references in a node, less those in nodes inside it.
    pub fn links(self) -> &'g [Link] {
        of_node(&self.file.resolution.links, self.id, |link| link.from)
    }

    pub fn open_calls(self) -> &'g [OpenCall] {
        of_node(&self.file.resolution.open_calls, self.id, |call| call.from)
    }
}

impl Graph {
    /// The files that may refer to a symbol, by path: a cheap superset of those that do.
    pub fn files_near<'g>(&'g self, target: Decl<'g>) -> Vec<&'g File> {
        let file = target.file;
        // A parameter is reached only through its function.
        let is_detail = target.symbol().kind.is_private_detail();
        let target = if is_detail { target.at(target.symbol().parent) } else { target };
        let key = if target.is_file() {
            Key::file(file.id)
        } else {
            Key::slot(file.id, file.facts.slot_of(target.id))
        };
        by_path(self.reading(key).chain(self.file(file.id)))
    }

    /// Every resolved reference to a symbol or its pieces, lazily, by path and then by node.
    pub fn references<'g>(&'g self, target: Decl<'g>) -> impl Iterator<Item = Reference<'g>> {
        let facts = &target.file.facts;
        let pieces =
            facts.in_slot(facts.slot_of(target.id)).filter(|&id| facts.detail(id).part_of == target.id);
        let pieces = pieces.filter(|_| !target.is_file());
        let keys: Vec<u32> = pieces.chain([target.id]).map(|id| facts.symbol(id).key).collect();
        self.files_near(target).into_iter().flat_map(move |file| {
            let reaches =
                |link: &&Link| link.target.file == target.file.id && keys.contains(&link.target.key);
            let links = file.resolution.links.iter().filter(reaches);
            let found = links.map(|link| Reference {
                from: Decl { file, id: link.from },
                expr: link.expr,
                role: link.role,
            });
            found.collect::<Vec<_>>()
        })
    }

    /// The few methods that a call on a receiver of unknown type may mean, sorted.
    pub fn possible_callees<'g>(&'g self, from: Decl<'g>, call: &OpenCall) -> Vec<Decl<'g>> {
        let facts = &from.file.facts;
        let name = facts.reference_text(call.expr);
        let key = Key::method(from.file.profile(), Name::of(name));
        if !call.has_unknown_receiver || self.offers.get(key).len() > MAX_NAMESAKES {
            return Vec::new();
        }
        let fits = |method: &Decl<'_>| {
            let is_hidden = method.symbol().is(Flags::PRIVATE) || method.is_test();
            method.name() == name
                && (!is_hidden || method.file.id == from.file.id)
                && arguments::may_fit(from.file, call.call, *method)
        };
        let found: Vec<Decl<'_>> = self.offered(key).filter(fits).take(MAX_POSSIBLE + 1).collect();
        if found.len() > MAX_POSSIBLE { Vec::new() } else { sorted(found) }
    }

    /// The calls of this name that reach nothing known, by path.
    pub fn open_calls_of<'g>(&'g self, name: &'g str) -> impl Iterator<Item = (Decl<'g>, &'g OpenCall)> {
        by_path(self.reading(Key::open_call(Name::of(name)))).into_iter().flat_map(move |file| {
            let calls = file
                .resolution
                .open_calls
                .iter()
                .filter(move |call| file.facts.reference_text(call.expr) == name);
            calls.map(move |call| (Decl { file, id: call.from }, call))
        })
    }

    /// The calls on unknown receivers that may mean this method, by path.
    pub fn possible_callers<'g>(&'g self, method: Decl<'g>) -> impl Iterator<Item = Reference<'g>> {
        let calls = method
            .symbol()
            .is(Flags::METHOD | Flags::RECEIVER)
            .then(|| self.open_calls_of(method.name()))
            .into_iter()
            .flatten();
        calls
            .filter(move |(from, call)| self.possible_callees(*from, call).contains(&method))
            .map(|(from, call)| Reference { from, expr: call.expr, role: Role::PossibleCall })
    }
}
