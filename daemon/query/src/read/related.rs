//! What builds on the code that was read: implementers, subtypes and users.

use aracne_model::config::ContextFilter;
use aracne_model::{Checks, Confidence, EdgeKind, Flags, Kind, ResourceKind};
use aracne_topology::{Decl, Edge, Problem, Resource};
use rustc_hash::FxHashMap;

use super::Relation;
use super::entries::{MAX_ENTRIES, Neighbour, Neighbours};
use super::excerpt::Shown;
use crate::Query;

/// Users are counted no further, since a popular type has thousands.
const MAX_USERS: usize = MAX_ENTRIES + 100;

impl<'g> Query<'g> {
    /// `relations` are the subject's own, if it is a type.
    pub(super) fn related(
        &self,
        subject: Resource<'g>,
        relations: &[Edge<'g>],
        shown: &[Shown<'g>],
    ) -> Vec<(Relation, Neighbours<'g>)> {
        let mut lists = Vec::new();
        for (edge, relation) in [
            (EdgeKind::ImplementedBy, Relation::ImplementedBy),
            (EdgeKind::InheritedBy, Relation::InheritedBy),
        ] {
            let mut subtypes: Vec<_> =
                far_ends(relations, edge).filter(|&ty| !is_left_out(ty, shown)).collect();
            subtypes.sort_by_cached_key(|ty| !ty.symbol().is(Flags::EXPORTED));
            let mut list: Vec<_> = subtypes.into_iter().map(|ty| Neighbour::new(ty, None)).collect();
            for neighbour in list.iter_mut().take(MAX_ENTRIES) {
                let lacking = neighbour.resource.decl().map(|ty| self.unprovided(ty)).unwrap_or_default();
                neighbour.need_to_implement =
                    lacking.iter().any(|&(interface, _)| subject == interface.into());
            }
            lists.push((relation, Neighbours { list, is_partial: false }));
        }
        if let Some(method) = subject.decl().filter(|decl| decl.kind() == ResourceKind::Method) {
            lists.push((Relation::ImplementedBy, self.implementations(method, shown)));
        }
        if self.lists_users(subject) {
            lists.push((Relation::UsedBy, users(self.graph.users(subject), shown, false)));
        }
        lists.retain(|(_, neighbours)| !neighbours.list.is_empty());
        lists
    }

    /// With the full context, a declaration's users have a section of their own.
    fn lists_users(&self, subject: Resource<'g>) -> bool {
        match subject.kind() {
            ResourceKind::NamedType => self.config.read.context_filter != ContextFilter::Full,
            kind => kind == ResourceKind::Dependency || kind.is_artifact(),
        }
    }

    /// Whatever refers to the subjects, possible callers last.
    pub(super) fn referrers(&self, subjects: &[Resource<'g>], shown: &[Shown<'g>]) -> Neighbours<'g> {
        let graph = self.graph;
        let known = subjects.iter().filter(|&&it| !self.lists_users(it)).flat_map(|&it| graph.users(it));
        let callers = subjects.iter().filter_map(|it| it.decl()).flat_map(|it| graph.possible_callers(it));
        let possible = callers.map(|call| Edge {
            kind: EdgeKind::Calls,
            other: call.from.into(),
            confidence: Confidence::Possible,
            expr: call.expr,
        });
        users(known.chain(possible), shown, true)
    }

    /// The members that a type must provide and lacks, each after its interface.
    pub(super) fn unprovided(&self, ty: Decl<'g>) -> Vec<(Decl<'g>, Decl<'g>)> {
        if !ty.file.profile().checks.contains(Checks::OBLIGATIONS) {
            return Vec::new();
        }
        let mut files: Vec<_> =
            self.graph.extensions(ty).into_iter().map(|extension| extension.file).collect();
        files.retain(|file| file.id != ty.file.id);
        files.dedup_by_key(|file| file.id);
        let problems = std::iter::once(ty.file).chain(files).flat_map(|file| &file.resolution.problems);
        let lacking = problems.filter_map(|problem| match *problem {
            Problem::Unprovided { implementer, interface, member, .. } if implementer == ty.symbol_ref() => {
                Some((self.graph.decl(interface)?, self.graph.decl(member)?))
            }
            _ => None,
        });
        lacking.collect()
    }

    /// The methods that stand for an abstract one in the types that directly build on its own.
    fn implementations(&self, method: Decl<'g>, shown: &[Shown<'g>]) -> Neighbours<'g> {
        let is_open =
            |owner: &Decl<'g>| owner.symbol().kind == Kind::Interface || method.symbol().is(Flags::ABSTRACT);
        let relations =
            self.graph.owner(method).filter(is_open).map(|it| self.graph.relations(it)).unwrap_or_default();
        let subtypes =
            far_ends(&relations, EdgeKind::ImplementedBy).chain(far_ends(&relations, EdgeKind::InheritedBy));
        let arity = |it: Decl<'g>| {
            let parameters = it.file.facts.list(it.detail().parameters);
            parameters.filter(|&id| !it.at(id).symbol().is(Flags::RECEIVER)).count()
        };
        let mut list = Vec::new();
        for ty in subtypes.filter(|ty| !ty.is_test()) {
            let namesakes = self.graph.named_in(ty.name(), method.name());
            let mut own: Vec<_> = namesakes.filter(|&it| self.graph.owner(it) == Some(ty)).collect();
            if own.len() > 1 {
                own.retain(|&overload| arity(overload) == arity(method));
                own.sort_unstable();
            }
            let confidence = if own.len() > 1 { Confidence::Possible } else { Confidence::Resolved };
            own.retain(|&it| !is_left_out(it, shown) && !it.symbol().is(Flags::ABSTRACT));
            list.extend(own.into_iter().map(|it| Neighbour { confidence, ..Neighbour::new(it, None) }));
        }
        Neighbours { list, is_partial: false }
    }
}

fn far_ends<'g>(relations: &[Edge<'g>], kind: EdgeKind) -> impl Iterator<Item = Decl<'g>> {
    relations.iter().filter(move |edge| edge.kind == kind).filter_map(|edge| edge.other.decl())
}

pub fn is_left_out<'g>(node: Decl<'g>, shown: &[Shown<'g>]) -> bool {
    node.is_test() || shown.iter().any(|shown| shown.has(node))
}

/// The distinct sources of some incoming edges.
fn users<'g>(
    edges: impl Iterator<Item = Edge<'g>>,
    shown: &[Shown<'g>],
    names_kinds: bool,
) -> Neighbours<'g> {
    let (mut users, mut places) = (Neighbours::default(), FxHashMap::default());
    for edge in edges.filter(|edge| !edge.other.decl().is_some_and(|user| is_left_out(user, shown))) {
        let place = *places.entry(edge.other).or_insert(users.list.len());
        if let Some(known) = users.list.get_mut(place) {
            known.confidence = known.confidence.min(edge.confidence);
        } else if place == MAX_USERS {
            users.is_partial = true;
            break;
        } else {
            let role = names_kinds.then(|| edge.other.kind().as_str());
            users.list.push(Neighbour { confidence: edge.confidence, ..Neighbour::new(edge.other, role) });
        }
    }
    users
}
