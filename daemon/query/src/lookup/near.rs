//! What someone may have meant by an ID that matches nothing. Only a miss pays for this scan.

use aracne_model::{EdgeKind, Flags, Kind, Name, ResourceKind};
use aracne_topology::{Decl, File, Resource, id_tokens};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{MAX_CANDIDATES, Wanted};
use crate::Query;
use crate::query::{is_test, nodes};

/// The cost of one wrong letter. Wrong case or underscores cost 1, and a name that only contains the
/// typed one costs as much as two letters.
const TYPO: usize = 3;
/// The cost of a qualifier, such as the `Cart` of `Cart.add`, that is nowhere in the ID.
const FOREIGN_QUALIFIER: usize = 5;
/// The cost of taking the name for a file's, less its extension.
const BY_STEM: usize = 2;
/// Candidates this much worse than the best are noise.
const SPREAD: usize = 3;

/// Orders candidates that fit equally well: public, top-level, shallow code first.
pub fn prominence(resource: Resource<'_>) -> impl Ord + '_ {
    let is_hidden = resource.decl().is_some_and(|decl| !decl.symbol().is(Flags::EXPORTED));
    let depth = resource.decl().map_or(0, |decl| decl.file.path.bytes().filter(|&byte| byte == b'/').count());
    let is_method = resource.kind() == ResourceKind::Method;
    (is_test(resource), is_hidden, is_method, depth, resource)
}

/// A typed word, to be compared with many names.
struct Word<'t> {
    text: &'t str,
    folded: String,
}

impl<'t> Word<'t> {
    fn new(text: &'t str) -> Word<'t> {
        let mut folded = String::new();
        fold(text, &mut folded);
        Word { text, folded }
    }

    /// Nothing if the name is too unlike it.
    fn cost(&self, name: &str, scratch: &mut String) -> Option<usize> {
        if name == self.text {
            return Some(0);
        }
        fold(name, scratch);
        let (typed, allowed) = (self.folded.as_str(), (self.folded.len() / 4).clamp(1, 3));
        let is_comparable = typed.len().abs_diff(scratch.len()) <= allowed && !scratch.is_empty();
        match is_comparable.then(|| strsim::osa_distance(typed, scratch)) {
            Some(0) => Some(1),
            Some(distance) if distance <= allowed && distance < typed.len() => Some(distance * TYPO),
            _ => (typed.len() >= 4 && scratch.contains(typed)).then_some(2 * TYPO),
        }
    }
}

fn fold(text: &str, folded: &mut String) {
    folded.clear();
    folded.extend(text.chars().filter(|&character| character != '_').flat_map(char::to_lowercase));
}

impl<'g> Query<'g> {
    /// The few nodes of these files that are most like what was typed, best first.
    pub(super) fn near(&self, typed: &str, files: &[&'g File], wanted: Wanted<'_>) -> Vec<Resource<'g>> {
        let words: Vec<Word<'_>> = id_tokens(typed).map(Word::new).collect();
        let Some((name, qualifiers)) = words.split_last() else { return Vec::new() };
        let file_name = Word::new(typed.rsplit(['/', '\\']).next().unwrap_or_default());
        let bases = qualifiers.last().map(|ty| self.bases_of(ty.text)).unwrap_or_default();
        let cost = |node: Decl<'g>, scratch: &mut String| {
            if holds(node, qualifiers, name) {
                return Some(0);
            }
            let own = if node.is_file() {
                let stem = node.name().split('.').next().unwrap_or_default();
                let by_stem =
                    name.cost(stem, scratch).filter(|&cost| cost <= TYPO).map(|cost| cost + BY_STEM);
                file_name.cost(node.name(), scratch).or(by_stem)
            } else {
                name.cost(node.name(), scratch)
            }?;
            let is_inherited =
                !bases.is_empty() && self.graph.owner(node).is_some_and(|it| bases.contains(&it));
            Some(own + if is_inherited { 1 } else { self.qualifier_cost(node, qualifiers, scratch) })
        };
        let in_file = |&file: &&'g File| {
            let (mut scratch, cost) = (String::new(), &cost);
            let admitted = nodes(file).filter(move |&node| wanted.admits(node.into()));
            admitted.filter_map(move |node| Some((cost(node, &mut scratch)?, node.into())))
        };
        let mut scored: Vec<(usize, Resource<'g>)> = files.par_iter().flat_map_iter(in_file).collect();
        let best = scored.iter().map(|&(cost, _)| cost).min().unwrap_or(0);
        scored.retain(|&(cost, _)| cost <= best + SPREAD);
        scored.sort_by_cached_key(|&(cost, resource)| (cost, prominence(resource)));
        scored.into_iter().take(MAX_CANDIDATES).map(|(_, resource)| resource).collect()
    }

    /// What the types of this name build on, since `Type.name` may mean an inherited member.
    fn bases_of(&self, name: &str) -> FxHashSet<Decl<'g>> {
        let mut bases = FxHashSet::default();
        let mut waiting: Vec<Decl<'g>> =
            self.graph.named(name).filter(|it| it.symbol().kind.holds_methods()).collect();
        while let Some(ty) = waiting.pop() {
            let edges = self.graph.relations(ty).into_iter();
            let upward = edges.filter(|edge| matches!(edge.kind, EdgeKind::Inherits | EdgeKind::Implements));
            waiting.extend(upward.filter_map(|edge| edge.other.decl()).filter(|&base| bases.insert(base)));
        }
        bases
    }

    fn qualifier_cost(&self, node: Decl<'g>, qualifiers: &[Word<'_>], scratch: &mut String) -> usize {
        if qualifiers.is_empty() {
            return 0;
        }
        let id = self.graph.id(node);
        let cost = |word: &Word<'_>| {
            let best = id_tokens(&id).rev().skip(1).filter_map(|token| word.cost(token, scratch)).min();
            best.map_or(FOREIGN_QUALIFIER, |cost| cost.min(FOREIGN_QUALIFIER - 1))
        };
        qualifiers.iter().rev().take(3).map(cost).sum()
    }
}

/// Whether `Type.name` means a field or variant of this type. Those are read with it.
fn holds(ty: Decl<'_>, qualifiers: &[Word<'_>], name: &Word<'_>) -> bool {
    let facts = &ty.file.facts;
    qualifiers.last().is_some_and(|parent| parent.text == ty.name())
        && facts
            .members_named(ty.id, Name::of(name.text))
            .any(|id| matches!(facts.symbol(id).kind, Kind::Field | Kind::Variant))
}
