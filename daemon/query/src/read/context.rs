//! Which neighbours the context names, and in what order.
//!
//! Invariant: code on the page and tests are left out, and a neighbour that only `possible` edges reach
//! is marked so and comes last.

use aracne_model::config::ContextFilter;
use aracne_model::{Confidence, EdgeKind, ExprId, Flags, Kind, ResourceKind};
use aracne_topology::{Decl, Edge, Resource};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Relation;
use super::entries::{Neighbour, Neighbours};
use super::excerpt::Shown;
use super::related::is_left_out;
use crate::Query;
use crate::query::nodes;

/// The order of a context's entries.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// How the code that was read relates to other types.
    Structure,
    /// Its parts that are not on the page.
    Contents,
    Type,
    Function,
    Value,
    /// A type's methods that are declared apart from it. There may be more than a section holds.
    Method,
    Possible,
}

struct Found<'g> {
    neighbour: Neighbour<'g>,
    rank: Rank,
    /// The entry that it stands under, if any.
    owner: Option<usize>,
}

struct Context<'q, 'g> {
    query: &'q Query<'g>,
    shown: &'q [Shown<'g>],
    is_full: bool,
    /// A file is being read, so entries say their kind.
    names_kinds: bool,
    found: Vec<Found<'g>>,
    places: FxHashMap<Resource<'g>, usize>,
}

pub type Lists<'g> = Vec<(Resource<'g>, Relation, Neighbours<'g>)>;

impl<'g> Query<'g> {
    /// What the shown code refers to, and the lists of what builds on each subject.
    pub(super) fn neighbourhood(
        &self,
        subjects: &[Resource<'g>],
        shown: &[Shown<'g>],
    ) -> (Neighbours<'g>, Lists<'g>) {
        let mut context = Context {
            query: self,
            shown,
            is_full: self.config.read.context_filter == ContextFilter::Full,
            names_kinds: subjects
                .iter()
                .any(|it| matches!(it.kind(), ResourceKind::File | ResourceKind::Package)),
            found: Vec::new(),
            places: FxHashMap::default(),
        };
        let mut lists = Lists::new();
        for &subject in subjects {
            let is_type =
                |node: &Decl<'g>| matches!(node.symbol().kind, Kind::Class | Kind::Interface | Kind::Alias);
            let relations =
                subject.decl().filter(is_type).map(|ty| self.graph.relations(ty)).unwrap_or_default();
            match subject {
                Resource::Decl(node) if node.is_file() => {}
                Resource::Decl(node) if is_type(&node) => context.add_type_structure(node, &relations),
                Resource::Decl(node) => context.add_enclosing_type(node),
                Resource::Package(id) => context.add_package(id),
                Resource::Dependency(_) => {
                    _ = context.add(Neighbour::new(subject, Some("dependency")), Rank::Structure)
                }
            }
            subject.decl().into_iter().for_each(|node| context.add_namesakes(node));
            lists.extend(
                self.related(subject, &relations, shown)
                    .into_iter()
                    .map(|(kind, list)| (subject, kind, list)),
            );
        }
        for part in shown {
            context.add_folded(part);
        }
        for part in shown {
            context.add_mentions(part);
        }
        (context.ordered(), lists)
    }
}

impl<'g> Context<'_, 'g> {
    fn is_left_out(&self, node: Decl<'g>) -> bool {
        is_left_out(node, self.shown)
    }

    fn is_worth_naming(&self, node: Decl<'g>) -> bool {
        self.query.want_description(node);
        self.is_full
            || node.kind() == ResourceKind::Variable
            || node.kind().is_artifact()
            || !self.query.description(node).is_empty()
    }

    /// The first mention of a resource decides its role and place.
    fn add(&mut self, mut neighbour: Neighbour<'g>, rank: Rank) -> usize {
        *self.places.entry(neighbour.resource).or_insert_with(|| {
            neighbour.role = neighbour.role.or(self.names_kinds.then(|| neighbour.resource.kind().as_str()));
            neighbour.shows_source = self.is_full && !matches!(rank, Rank::Contents | Rank::Method);
            self.found.push(Found { neighbour, rank, owner: None });
            self.found.len() - 1
        })
    }

    fn add_under(&mut self, owner: Option<usize>, neighbour: Neighbour<'g>, rank: Rank) {
        let count = self.found.len();
        if self.add(neighbour, rank) == count {
            self.found[count].owner = owner.filter(|&owner| self.found[owner].owner.is_none());
        }
    }

    fn add_enclosing_type(&mut self, member: Decl<'g>) {
        if let Some(owner) =
            self.query.graph.owner(member).filter(|&it| !self.shown.iter().any(|shown| shown.has(it)))
        {
            let place = self.add(Neighbour::new(owner, Some("enclosing type")), Rank::Structure);
            // Its text may well hold the member's.
            self.found[place].neighbour.shows_source &= member.container() != Some(owner);
        }
    }

    /// Declarations that would have the same ID, such as those for other platforms.
    fn add_namesakes(&mut self, node: Decl<'g>) {
        let (graph, id) = (self.query.graph, self.query.graph.id(node));
        for other in (2..).map_while(|number| graph.by_id(&format!("{id}#{number}"))?.decl()) {
            if !self.is_left_out(other) {
                self.add(Neighbour::new(other, Some("same name")), Rank::Structure);
            }
        }
    }

    fn add_type_structure(&mut self, ty: Decl<'g>, relations: &[Edge<'g>]) {
        let graph = self.query.graph;
        let role_of = |base: Decl<'g>| match base.kind() {
            ResourceKind::Interface => base.file.profile().interface_word,
            _ => "base class",
        };
        for (interface, member) in self.query.unprovided(ty) {
            let owner = self.add(Neighbour::new(interface, Some(role_of(interface))), Rank::Structure);
            let lacking = Neighbour { need_to_implement: true, ..Neighbour::new(member, None) };
            self.add_under(Some(owner), lacking, Rank::Structure);
        }
        for edge in relations {
            let Some(other) = edge.other.decl().filter(|&other| !self.is_left_out(other)) else { continue };
            let role = match edge.kind {
                EdgeKind::Inherits | EdgeKind::Implements => role_of(other),
                EdgeKind::Constructor => "constructor",
                _ => continue,
            };
            // A type may fit a structural interface by chance; one that nobody described is seldom meant.
            if !other.symbol().is(Flags::STRUCTURAL) || self.is_worth_naming(other) {
                self.add(Neighbour::new(other, Some(role)), Rank::Structure);
            }
        }
        // Nothing on the page tells of methods that are declared apart, so they count even undescribed.
        let mut apart: Vec<_> = graph.members(ty).into_iter().filter(|&it| !self.is_left_out(it)).collect();
        apart.sort_by_key(|it| (!it.symbol().is(Flags::CONSTRUCTOR), !it.symbol().is(Flags::EXPORTED)));
        for member in apart {
            let role = member.symbol().is(Flags::CONSTRUCTOR).then_some("constructor");
            self.add(Neighbour::new(member, role), Rank::Method);
        }
    }

    fn add_package(&mut self, id: &'g str) {
        let package = self.add(Neighbour::new(Resource::Package(id), None), Rank::Structure);
        let files = self.query.graph.package_files(id).into_iter().filter(|file| !file.placement().is_test);
        let (mut names, mut own) = (Vec::new(), Vec::new());
        for node in files.flat_map(nodes) {
            match node.kind() {
                ResourceKind::File => own.push(node),
                ResourceKind::Method => {}
                _ => names.extend(node.symbol().is(Flags::EXPORTED).then_some(node)),
            }
        }
        names.sort_by_key(|node| node.kind() == ResourceKind::Variable);
        for node in names.into_iter().chain(own) {
            self.add_under(Some(package), Neighbour::new(node, None), Rank::Contents);
        }
    }

    /// What a skeleton hides: each folded declaration's description, and a folded type's members.
    fn add_folded(&mut self, shown: &Shown<'g>) {
        let folded = shown.folds.iter().filter(|fold| !fold.is_oversized && !fold.node.is_test());
        for node in folded.map(|fold| fold.node).filter(|node| !shown.nodes.contains(node)) {
            let members = node.file.facts.list(node.detail().members).map(|id| node.at(id));
            let members: Vec<_> =
                members.filter(|&it| it.symbol().is(Flags::NODE) && !self.is_left_out(it)).collect();
            self.query.want_description(node);
            let description = self.query.description(node);
            if !members.is_empty() || !description.is_empty() && !self.query.is_comment_shown(node, shown) {
                let owner = self.add(Neighbour::new(node, None), Rank::Contents);
                members
                    .into_iter()
                    .for_each(|it| self.add_under(Some(owner), Neighbour::new(it, None), Rank::Contents));
            }
        }
    }

    fn add_mentions(&mut self, shown: &Shown<'g>) {
        let (graph, facts) = (self.query.graph, &shown.file.facts);
        let mut seen = FxHashSet::default();
        let mut guesses = Vec::new();
        for node in shown.nodes.iter().flat_map(|&node| with_contents(node)) {
            // What a folded function refers to is the best summary of it that there is.
            let is_summed_up = node.symbol().kind.is_callable() && shown.nodes.contains(&node);
            let is_seen = |expr: ExprId| {
                is_summed_up
                    || shown.has_byte(
                        facts.expr(expr).position().unwrap_or(node.detail().span.end.saturating_sub(1)),
                    )
            };
            for link in node.links().iter().filter(|link| is_seen(link.expr)) {
                let is_guess = link.role.is_possible();
                let target = seen.insert((link.target, is_guess)).then(|| graph.decl(link.target)).flatten();
                match target.and_then(|it| Some(it.at(it.file.facts.node_of(it.id)?))) {
                    Some(target) if is_guess => guesses.push(target),
                    Some(target) if !target.is_file() || node.is_file() => self.add_mention(target),
                    _ => {}
                }
            }
            for call in
                node.open_calls().iter().filter(|call| call.has_unknown_receiver && is_seen(call.expr))
            {
                guesses.extend(graph.possible_callees(node, call));
            }
        }
        for guess in guesses {
            if !self.is_left_out(guess) && self.is_worth_naming(guess) {
                self.add(
                    Neighbour { confidence: Confidence::Possible, ..Neighbour::new(guess, None) },
                    Rank::Possible,
                );
            }
        }
    }

    fn add_mention(&mut self, node: Decl<'g>) {
        if self.is_left_out(node) || !self.is_worth_naming(node) {
            return;
        }
        let rank = match node.kind() {
            ResourceKind::Function | ResourceKind::Method => Rank::Function,
            ResourceKind::Variable | ResourceKind::File => Rank::Value,
            kind if kind.is_artifact() => Rank::Value,
            _ => Rank::Type,
        };
        // Another file's code may have reached it by a guess only.
        if let Some(found) = self.places.get(&node.into()).map(|&place| &mut self.found[place]) {
            (found.neighbour.confidence, found.rank) = (Confidence::Resolved, found.rank.min(rank));
            return;
        }
        let owner = self.query.graph.owner(node).filter(|_| rank == Rank::Function).and_then(|owner| {
            let is_new = !self.is_left_out(owner) && self.is_worth_naming(owner);
            let place = self.places.get(&owner.into()).copied();
            place.or_else(|| is_new.then(|| self.add(Neighbour::new(owner, None), Rank::Type)))
        });
        // The member's code is what was used, so the type around it is only named.
        if let Some(owner) = owner
            .filter(|&it| node.container().map(Resource::Decl) == Some(self.found[it].neighbour.resource))
        {
            self.found[owner].neighbour.shows_source = false;
        }
        let role = node.symbol().is(Flags::CONSTRUCTOR).then_some("constructor").filter(|_| owner.is_some());
        self.add_under(owner, Neighbour::new(node, role), rank);
    }

    fn ordered(self) -> Neighbours<'g> {
        let found = &self.found;
        let mut order: Vec<usize> = (0..found.len()).collect();
        order.sort_by_key(|&place| {
            let head = found[place].owner.unwrap_or(place);
            (found[head].rank, head, place != head)
        });
        let neighbour =
            |place: usize| Neighbour { is_member: found[place].owner.is_some(), ..found[place].neighbour };
        Neighbours { list: order.into_iter().map(neighbour).collect(), is_partial: false }
    }
}

impl<'g> Query<'g> {
    /// Whether a folded declaration's description can be read off the comment that stands above it.
    fn is_comment_shown(&self, node: Decl<'g>, shown: &Shown<'g>) -> bool {
        let description = self.description(node).as_bytes();
        let start = node.detail().span.start as usize;
        let above =
            shown.ranges.iter().find(|range| range.contains(&start)).map_or(start, |range| range.start);
        let opening = &description[..description.len().min(24)];
        self.source(node.file)
            .is_ok_and(|source| memchr::memmem::rfind(&source[above..start], opening).is_some())
    }
}

/// A node and the nodes whose text is inside its own.
fn with_contents(node: Decl<'_>) -> impl Iterator<Item = Decl<'_>> {
    let (facts, span) = (&node.file.facts, node.detail().span);
    let later = (node.id.0 + 1..facts.symbols.len() as u32).map(move |id| node.at(id.into()));
    let inside = later
        .filter(|it| it.symbol().is(Flags::NODE))
        .take_while(move |it| it.detail().span.start < span.end);
    std::iter::once(node).chain(inside)
}
