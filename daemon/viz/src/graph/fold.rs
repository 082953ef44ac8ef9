//! Folding: a node that meets a rule disappears into those that refer to it, which inherit its edges.
//!
//! Invariant: nothing is lost. Every folded node is reached from one that stays.

use rustc_hash::FxHashSet;

use super::draft::{Draft, Link};
use crate::atlas::NodeIndex;
use crate::scene::{Scene, Vertex};
use crate::settings::rules::{Condition, Rule};

pub struct Folding<'d> {
    draft: &'d Draft,
    pub degrees: Vec<[u32; 2]>,
    pub is_folded: Vec<bool>,
}

impl<'d> Folding<'d> {
    /// Folds among the `chosen` vertices, and never the `centre`.
    pub fn new(
        scene: &Scene,
        draft: &'d Draft,
        chosen: impl Iterator<Item = usize>,
        rules: &[Rule],
        centre: Option<usize>,
    ) -> Folding<'d> {
        let mut folding =
            Folding { draft, degrees: draft.degrees(), is_folded: vec![false; draft.vertices.len()] };
        let active: Vec<Vec<Condition>> = rules.iter().filter_map(Rule::conditions_if_active).collect();
        let mut meets = vec![false; draft.vertices.len()];
        let mut staying = Vec::new();
        for vertex in chosen {
            let holds = |it: &Condition| match draft.vertices[vertex] {
                Vertex::Node(node) => holds(it, scene, node, folding.degrees[vertex]),
                Vertex::Folder(_) => false,
            };
            let is_referred_to = folding.degrees[vertex][0] > 0 && centre != Some(vertex);
            meets[vertex] = is_referred_to && active.iter().any(|rule| rule.iter().all(holds));
            staying.extend((!meets[vertex]).then_some(vertex));
        }
        while let Some(vertex) = staying.pop() {
            for link in links_from(draft, vertex).iter().filter(|link| meets[link.to]) {
                if !std::mem::replace(&mut folding.is_folded[link.to], true) {
                    staying.push(link.to);
                }
            }
        }
        folding
    }

    /// The nodes folded into a vertex, and its links and theirs to other vertices that stay.
    pub fn absorbed_by(&self, vertex: usize) -> (Vec<NodeIndex>, Vec<Link>) {
        let (mut included, mut links) = (Vec::new(), Vec::new());
        let (mut seen, mut waiting) = (FxHashSet::default(), vec![vertex]);
        while let Some(from) = waiting.pop() {
            for link in links_from(self.draft, from).iter().filter(|link| link.to != vertex) {
                match self.draft.vertices[link.to] {
                    Vertex::Node(node) if self.is_folded[link.to] => {
                        if seen.insert(node) {
                            included.push(node);
                            waiting.push(link.to);
                        }
                    }
                    _ => links.push(*link),
                }
            }
        }
        included.sort_unstable();
        (included, links)
    }
}

fn links_from(draft: &Draft, vertex: usize) -> &[Link] {
    let start = |vertex| draft.links.partition_point(|link| link.from < vertex);
    &draft.links[start(vertex)..start(vertex + 1)]
}

fn holds(condition: &Condition, scene: &Scene, node: NodeIndex, [incoming, outgoing]: [u32; 2]) -> bool {
    match *condition {
        Condition::NonExported => !scene.is_exported(node),
        Condition::Kind(kind) => scene.atlas.nodes[node].kind == kind,
        Condition::Incoming(most) => incoming <= most,
        Condition::Outgoing(most) => outgoing <= most,
        Condition::Connections(most) => incoming + outgoing <= most,
        Condition::Lines(most) => scene
            .resource(node)
            .decl()
            .is_some_and(|it| it.detail().end_line.saturating_sub(it.detail().start_line) < most),
    }
}
