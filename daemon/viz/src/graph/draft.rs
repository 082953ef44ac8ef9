//! A whole view, before rules and the limit: which dot stands for each node, and the links that follow.

use aracne_model::{EdgeKind, ResourceKind};

use super::{Filter, overview};
use crate::atlas::{Edge, NodeIndex};
use crate::scene::{Scene, Vertex};

/// The type of a link that stands for edges of any kind between files or folders.
pub const DEPENDS_ON: &str = "depends_on";

/// Its ends are positions in [`Draft::vertices`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    pub kind: &'static str,
    pub is_possible: bool,
    pub weight: u32,
}

pub struct Draft {
    pub vertices: Vec<Vertex>,
    /// By source.
    pub links: Vec<Link>,
    /// For each of the atlas's nodes, the vertex that stands for it.
    stand_ins: Vec<Option<usize>>,
}

impl Draft {
    pub fn of(scene: &Scene, mode: &str, filter: &Filter) -> Draft {
        let stand_ins = vec![None; scene.atlas.nodes.len()];
        let mut draft = Draft { vertices: Vec::new(), links: Vec::new(), stand_ins };
        match mode {
            "overview" => overview::fill(&mut draft, scene, filter),
            "packages" => draft.fill_with_packages(scene, filter),
            "data_flow" => draft.fill_with_nodes(scene, filter, is_in_flow, Edge::is_use),
            _ => draft.fill_with_nodes(scene, filter, |_| true, |_| true),
        }
        draft
    }

    pub fn add(&mut self, vertex: Vertex) -> usize {
        self.vertices.push(vertex);
        self.vertices.len() - 1
    }

    pub fn represent(&mut self, nodes: impl IntoIterator<Item = NodeIndex>, vertex: usize) {
        nodes.into_iter().for_each(|node| self.stand_ins[node] = Some(vertex));
    }

    pub fn add_node(&mut self, node: NodeIndex) -> usize {
        let vertex = self.add(Vertex::Node(node));
        self.represent([node], vertex);
        vertex
    }

    /// Makes a link of each edge between two vertices to which `kind_of` gives a type.
    pub fn connect(
        &mut self,
        scene: &Scene,
        filter: &Filter,
        kind_of: impl Fn(&Edge) -> Option<&'static str>,
    ) {
        let links = scene.atlas.edges.iter().filter(|edge| filter.admits_edge(edge)).filter_map(|edge| {
            let (from, to) = (self.stand_ins[edge.from]?, self.stand_ins[edge.to]?);
            let is_drawn = from != to && filter.admits_code(scene, edge.from);
            is_drawn.then_some(Link {
                from,
                to,
                kind: kind_of(edge)?,
                is_possible: edge.is_possible,
                weight: 1,
            })
        });
        self.links = merged(links.collect());
    }

    /// Each vertex's links in and out.
    pub fn degrees(&self) -> Vec<[u32; 2]> {
        let mut degrees = vec![[0, 0]; self.vertices.len()];
        for link in &self.links {
            degrees[link.to][0] += 1;
            degrees[link.from][1] += 1;
        }
        degrees
    }

    fn fill_with_nodes(
        &mut self,
        scene: &Scene,
        filter: &Filter,
        is_drawn: fn(ResourceKind) -> bool,
        is_linked: fn(&Edge) -> bool,
    ) {
        for (index, node) in scene.atlas.nodes.iter().enumerate() {
            if (is_drawn(node.kind) || filter.centre == Some(index)) && filter.admits(scene, index) {
                self.add_node(index);
            }
        }
        self.connect(scene, filter, |edge| is_linked(edge).then_some(edge.kind.as_str()));
    }

    /// Packages where the language has them, and files elsewhere.
    fn fill_with_packages(&mut self, scene: &Scene, filter: &Filter) {
        for sheet in &scene.atlas.sheets {
            let unit = sheet.package.unwrap_or(sheet.nodes.start);
            if filter.admits(scene, unit) {
                let vertex = self.stand_ins[unit].unwrap_or_else(|| self.add_node(unit));
                self.represent(sheet.nodes.clone(), vertex);
            }
        }
        let is_import = |edge: &Edge| matches!(edge.kind, EdgeKind::ImportsModule | EdgeKind::ImportsPackage);
        self.connect(scene, filter, |edge| is_import(edge).then_some(edge.kind.as_str()));
    }
}

fn is_in_flow(kind: ResourceKind) -> bool {
    matches!(
        kind,
        ResourceKind::Function | ResourceKind::Method | ResourceKind::Struct | ResourceKind::Interface
    )
}

/// Sorted, with equal links added up.
pub fn merged(mut links: Vec<Link>) -> Vec<Link> {
    links.sort_unstable();
    links.dedup_by(|next, kept| {
        let is_same = Link { weight: kept.weight, ..*next } == *kept;
        kept.weight += if is_same { next.weight } else { 0 };
        is_same
    });
    links
}
