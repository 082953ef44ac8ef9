//! Which declarations the rest leans on, and which of those no test reaches.

use std::sync::Arc;

use aracne_query::{Summary, nodes};
use aracne_topology::{Decl, Graph, Role, SymbolRef};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::usage::{is_callable, is_export};
use crate::{Analysis, conventions, overriders};

const DAMPING: f32 = 0.85;
const ROUNDS: usize = 20;
/// With fewer users, an untested function is no weak spot.
const WEAK_FAN_IN: u32 = 3;

/// PageRank over the references between declarations that are not tests. It outlives its revision.
#[derive(Debug, Default)]
pub struct Centrality {
    /// The rank and the fan-in.
    scores: FxHashMap<SymbolRef, (f32, u32)>,
}

#[derive(Clone, Debug, Serialize)]
pub struct WeakSpot {
    pub resource: Summary,
    pub fan_in: u32,
}

impl Centrality {
    /// The mean is 1, and a test has 0. A file has the sum of its declarations'.
    pub fn of(&self, decl: Decl<'_>) -> f32 {
        self.scores.get(&decl.symbol_ref()).map_or(0.0, |score| score.0)
    }

    /// The other declarations, less tests, that refer to it.
    pub fn fan_in(&self, decl: Decl<'_>) -> u32 {
        self.scores.get(&decl.symbol_ref()).map_or(0, |score| score.1)
    }

    fn new(graph: &Graph) -> Centrality {
        let all: Vec<Decl<'_>> =
            graph.sources().into_iter().flat_map(nodes).filter(|it| !it.is_test()).collect();
        let indexes: FxHashMap<SymbolRef, u32> = all.iter().map(|it| it.symbol_ref()).zip(0..).collect();
        let mut edges: Vec<(u32, u32)> = Vec::new();
        for (node, from) in all.iter().zip(0..) {
            let used = node.links().iter().filter(|it| !matches!(it.role, Role::Imports | Role::Imported));
            let used = used.filter(|link| !is_export(*node, link.expr));
            edges.extend(used.filter_map(|link| Some((from, *indexes.get(&link.target)?))));
        }
        edges.retain(|(from, to)| from != to);
        edges.sort_unstable();
        edges.dedup();

        let mut ranks = vec![1.0f32; all.len()];
        for _ in 0..ROUNDS {
            let mut next = vec![1.0 - DAMPING; all.len()];
            for outgoing in edges.chunk_by(|one, other| one.0 == other.0) {
                let share = DAMPING * ranks[outgoing[0].0 as usize] / outgoing.len() as f32;
                outgoing.iter().for_each(|&(_, to)| next[to as usize] += share);
            }
            ranks = next;
        }
        let mean = (ranks.iter().map(|&rank| f64::from(rank)).sum::<f64>() / all.len() as f64) as f32;
        let mut scores: Vec<(f32, u32)> = ranks.iter().map(|rank| (rank / mean, 0)).collect();
        edges.iter().for_each(|&(_, to)| scores[to as usize].1 += 1);
        let mut file = 0;
        for (index, node) in all.iter().enumerate() {
            if node.is_file() {
                (file, scores[index].0) = (index, 0.0);
            } else {
                scores[file].0 += scores[index].0;
            }
        }
        Centrality { scores: all.iter().map(|it| it.symbol_ref()).zip(scores).collect() }
    }
}

impl<'g> Analysis<'g> {
    pub fn centrality(&self) -> Arc<Centrality> {
        self.derived.centrality.get_or_init(|| Centrality::new(self.query.graph).into()).clone()
    }

    /// Functions with many users that no chain of references from a test reaches, `possible` ones
    /// included. Most users first.
    pub fn weak_spots(&self, limit: usize) -> Vec<WeakSpot> {
        let (graph, centrality) = (self.query.graph, self.centrality());
        let all = || graph.sources().into_iter().flat_map(nodes);
        let mut pending: Vec<Decl<'g>> = all().filter(|node| node.is_test()).collect();
        let mut reached: FxHashSet<Decl<'g>> = pending.iter().copied().collect();
        while let Some(node) = pending.pop() {
            let used = node.links().iter().filter(|it| !matches!(it.role, Role::Imports | Role::Imported));
            let used = used.filter_map(|link| Some(graph.decl(link.target)?.node()));
            let possible = node.open_calls().iter().flat_map(|call| graph.possible_callees(node, call));
            let is_type = node.symbol().kind.holds_methods();
            let hooks = is_type.then(|| graph.members(node)).into_iter().flatten();
            let implied = hooks.filter(|&member| conventions::may_be_called_from_outside(graph, member));
            let next = used.chain(possible).chain(implied).chain(overriders(graph, node));
            pending.extend(next.filter(|&other| reached.insert(other)));
        }
        let is_weak = |it: &Decl<'g>| {
            is_callable(*it) && centrality.fan_in(*it) >= WEAK_FAN_IN && !reached.contains(it)
        };
        let mut weak: Vec<Decl<'g>> = all().filter(is_weak).collect();
        weak.sort_by_key(|&node| std::cmp::Reverse(centrality.fan_in(node)));
        let spot = |node| WeakSpot { resource: self.summary(node), fan_in: centrality.fan_in(node) };
        weak.into_iter().take(limit).map(spot).collect()
    }
}
