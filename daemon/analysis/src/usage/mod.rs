//! The uses of one declaration: those that are known, those that may be, and those that cannot be told.

mod calls;
mod overrides;
mod unlinked;

use aracne_model::{ExprId, Flags, Span};
use aracne_topology::{Decl, Graph, Reference, Role};
use rayon::prelude::*;

pub use calls::{Call, callees, callers};
pub(crate) use calls::{callers_among, is_callable, is_export};
pub(crate) use overrides::{dispatches, has_outside_base};
pub use overrides::{overridden, overriders};
pub(crate) use unlinked::{has_few_namesakes, is_linked, spelled, unlinked_reads};

use crate::targets::is_field;

#[derive(Clone, Copy, Debug)]
pub struct Use<'g> {
    /// The node that it stands in.
    pub from: Decl<'g>,
    pub expr: ExprId,
    pub role: Role,
    pub possible: bool,
    /// The overridden or interface method that it names, if not the target itself.
    pub through: Option<Decl<'g>>,
}

#[derive(Debug, Default)]
pub struct Uses<'g> {
    /// Resolved ones first, and of each those in tests last; then by path and position.
    pub sites: Vec<Use<'g>>,
    /// Uses of the same name that reach nothing known, in the same order. Some may mean the target.
    pub unlinked: Vec<Use<'g>>,
}

impl<'g> Use<'g> {
    fn of(reference: Reference<'g>) -> Use<'g> {
        let Reference { from, expr, role } = reference;
        Use { from, expr, role, possible: role.is_possible(), through: None }
    }

    fn guess(from: Decl<'g>, expr: ExprId, role: Role) -> Use<'g> {
        Use { from, expr, role, possible: true, through: None }
    }

    /// The identifier's bytes. Nothing for a call that is only implied.
    pub fn span(self) -> Option<Span> {
        self.from.file.facts.reference_span(self.expr)
    }

    pub(crate) fn at(self) -> u32 {
        self.span().map_or(crate::lines::declared_at(self.from), |span| span.start)
    }
}

pub fn uses<'g>(graph: &'g Graph, target: Decl<'g>) -> Uses<'g> {
    let mut found = Uses { sites: graph.references(target).map(Use::of).collect(), unlinked: Vec::new() };
    for base in overridden(graph, target) {
        let dispatched = graph.references(base).filter(|it| dispatches(it.from.file, it.expr));
        found.sites.extend(dispatched.map(|it| Use { possible: true, through: Some(base), ..Use::of(it) }));
    }
    if !target.is_file() && !target.kind().is_artifact() {
        add_guesses(graph, target, &mut found);
    }
    for list in [&mut found.sites, &mut found.unlinked] {
        // A call of a class is also a mention of it; the call sorts first, and stays.
        list.sort_by_key(|it| (it.from.file.id, it.at(), it.possible, it.role));
        list.dedup_by_key(|it| (it.from.file.id, it.at()));
        list.sort_by_key(|it| (it.possible, it.from.is_test(), &*it.from.file.path));
    }
    found
}

fn add_guesses<'g>(graph: &'g Graph, target: Decl<'g>, found: &mut Uses<'g>) {
    let family = target.file.profile().family;
    let is_member = target.symbol().is(Flags::METHOD) || is_field(target);
    for (from, call) in graph.open_calls_of(target.name()).filter(|it| it.0.file.profile().family == family) {
        let is_possible = is_member && graph.possible_callees(from, call).contains(&target);
        let list = if is_possible { &mut found.sites } else { &mut found.unlinked };
        list.push(Use::guess(from, call.expr, Role::PossibleCall));
    }
    if is_member {
        let list = if has_few_namesakes(graph, target) { &mut found.sites } else { &mut found.unlinked };
        let name = aracne_model::Name::of(target.name());
        let files: Vec<_> = graph.files().filter(|file| file.profile().family == family).collect();
        let spelling =
            files.into_par_iter().with_min_len(256).filter(|it| it.facts.texts.names().contains(&name));
        let reads = spelling.flat_map_iter(|file| unlinked_reads(file, |other, _| other == name));
        list.par_extend(reads.map(|(from, expr)| Use::guess(from, expr, Role::Mention)));
    }
}
