//! `graph`: the files and how they depend on each other, or the neighbourhood of one resource.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use aracne_model::{Confidence, EdgeKind, ResourceKind};
use aracne_query::Error;
use aracne_topology::Resource;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::page::most_rows;
use crate::targets::Scope;
use crate::{Analysis, Dependency, Limit, Page, words};

const DEFAULT_NODES: usize = 60;
/// A neighbourhood is explored no further than this many nodes.
const MAX_EXPLORED: usize = 20_000;

words! {
    GraphMode { Imports = "imports", Semantic = "semantic", Hybrid = "hybrid", }
}

words! {
    GraphFormat { Text = "text", Json = "json", Dot = "dot", Mermaid = "mermaid", }
}

#[derive(Clone, Debug)]
pub struct GraphRequest {
    pub target: Option<String>,
    pub mode: GraphMode,
    pub path: String,
    pub depth: Option<u32>,
    pub format: GraphFormat,
    /// Of nodes.
    pub limit: Limit,
}

#[derive(Clone, Debug, Serialize)]
pub struct Subgraph {
    /// Nearest to the target first or, with none, most connected first.
    pub nodes: Page<GraphNode>,
    /// Between the nodes that are listed.
    pub edges: Vec<GraphEdge>,
    #[serde(skip)]
    pub(super) format: GraphFormat,
}

#[derive(Clone, Debug, Serialize)]
pub struct GraphNode {
    pub id: String,
    pub kind: ResourceKind,
    pub path: String,
    pub is_test: bool,
    /// Steps from the target.
    pub depth: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct GraphEdge {
    pub from: String,
    pub to: String,
    /// Between files, its origin: `imports`, `semantic` or `both`. Otherwise the kind of edge.
    pub kind: String,
    /// Its references; 1 for a bare import or a relation.
    pub weight: u32,
    pub possible: bool,
}

impl<'g> Analysis<'g> {
    pub fn graph(&self, request: &GraphRequest) -> Result<Subgraph, Error> {
        let scope = self.scope(&request.path)?;
        let target = request.target.as_deref().map(|typed| self.target(typed)).transpose()?;
        let (nodes, edges) = match target {
            Some(target) if target.kind() != ResourceKind::File => self.around(target, &scope, request),
            _ => self.file_graph(target.and_then(Resource::decl).map(|it| &*it.file.path), &scope, request),
        };
        Ok(Subgraph { nodes, edges, format: request.format })
    }

    fn file_graph(
        &self,
        centre: Option<&str>,
        scope: &Scope,
        request: &GraphRequest,
    ) -> (Page<GraphNode>, Vec<GraphEdge>) {
        let (files, mode) = (self.files(), request.mode);
        let centre = centre.and_then(|path| files.index(path));
        let is_inside = |unit: u32| scope.holds(files.name(unit)) || Some(unit) == centre;
        let is_of_mode = |edge: &Dependency| match mode {
            GraphMode::Imports => edge.imports > 0,
            GraphMode::Semantic => edge.references > 0,
            GraphMode::Hybrid => true,
        };
        let edges: Vec<_> = files
            .edges
            .iter()
            .filter(|it| is_of_mode(it) && is_inside(it.from) && is_inside(it.to))
            .collect();
        let mut degrees = vec![0; files.units.len()];
        edges.iter().flat_map(|edge| [edge.from, edge.to]).for_each(|unit| degrees[unit as usize] += 1);
        let all = (0..files.units.len() as u32)
            .filter(|&unit| is_inside(unit) && centre.is_none_or(|it| it == unit));
        let mut depths: BTreeMap<u32, u32> = all.map(|unit| (unit, 0)).collect();
        for depth in 1..=centre.map_or(0, |_| request.depth.unwrap_or(1)) {
            let ends = edges.iter().flat_map(|edge| [(edge.from, edge.to), (edge.to, edge.from)]);
            let next: Vec<_> =
                ends.filter(|(near, far)| depths.contains_key(near) && !depths.contains_key(far)).collect();
            if next.is_empty() {
                break;
            }
            depths.extend(next.into_iter().map(|(_, far)| (far, depth)));
        }
        let mut units: Vec<(u32, u32)> = depths.into_iter().collect();
        units.sort_by_key(|&(unit, depth)| {
            (depth, files.units[unit as usize].is_test, Reverse(degrees[unit as usize]))
        });
        let page = Page::of(units, most_rows(request.limit, DEFAULT_NODES));
        let listed: FxHashSet<u32> = page.rows.iter().map(|it| it.0).collect();
        let edge = |edge: &Dependency| GraphEdge {
            from: files.name(edge.from).to_owned(),
            to: files.name(edge.to).to_owned(),
            kind: match (mode, edge.imports, edge.references) {
                (GraphMode::Imports, ..) | (GraphMode::Hybrid, _, 0) => "imports",
                (GraphMode::Semantic, ..) | (GraphMode::Hybrid, 0, _) => "semantic",
                (GraphMode::Hybrid, ..) => "both",
            }
            .to_owned(),
            weight: if mode == GraphMode::Imports { 1 } else { edge.references.max(1) },
            possible: false,
        };
        let edges = edges
            .into_iter()
            .filter(|it| listed.contains(&it.from) && listed.contains(&it.to))
            .map(edge)
            .collect();
        let node = |(unit, depth): (u32, u32)| {
            let (path, is_test) = (files.name(unit).to_owned(), files.units[unit as usize].is_test);
            GraphNode { id: path.clone(), kind: ResourceKind::File, path, is_test, depth }
        };
        (page.map(node), edges)
    }

    fn around(
        &self,
        centre: Resource<'g>,
        scope: &Scope,
        request: &GraphRequest,
    ) -> (Page<GraphNode>, Vec<GraphEdge>) {
        let graph = self.query.graph;
        let is_test = |it: Resource<'_>| it.decl().is_some_and(|decl| decl.is_test());
        let is_inside = |it: &Resource<'_>| it.decl().is_none_or(|decl| scope.holds(&decl.file.path));
        let (mut seen, mut found, mut done) = (FxHashSet::from_iter([centre]), vec![(centre, 0)], 0);
        while let Some(&(node, depth)) =
            found.get(done).filter(|it| it.1 < request.depth.unwrap_or(1) && found.len() < MAX_EXPLORED)
        {
            let possible =
                node.decl().into_iter().flat_map(|it| graph.possible_callers(it)).map(|it| it.from.into());
            let next = graph
                .outgoing(node)
                .into_iter()
                .chain(graph.users(node))
                .map(|edge| edge.other)
                .chain(possible);
            found.extend(next.filter(|&it| is_inside(&it) && seen.insert(it)).map(|it| (it, depth + 1)));
            done += 1;
        }
        found.sort_by_key(|&(node, depth)| (depth, is_test(node)));
        let page = Page::of(found, most_rows(request.limit, DEFAULT_NODES));
        let listed: FxHashSet<Resource<'g>> = page.rows.iter().map(|it| it.0).collect();
        let mut edges = Vec::new();
        for &(from, _) in &page.rows {
            // The other direction says the same.
            let is_mirror = |kind| matches!(kind, EdgeKind::InheritedBy | EdgeKind::ImplementedBy);
            for edge in graph
                .outgoing(from)
                .into_iter()
                .filter(|it| listed.contains(&it.other) && !is_mirror(it.kind))
            {
                let alike =
                    from.decl().into_iter().flat_map(|it| graph.uses(it).chain(graph.possible_calls(it)));
                edges.push(GraphEdge {
                    from: graph.id(from),
                    to: graph.id(edge.other),
                    kind: edge.kind.to_string(),
                    weight: alike.filter(|it| (it.kind, it.other) == (edge.kind, edge.other)).count().max(1)
                        as u32,
                    possible: edge.confidence == Confidence::Possible,
                });
            }
        }
        let node = |(node, depth): (Resource<'g>, u32)| GraphNode {
            id: graph.id(node),
            kind: node.kind(),
            path: node.decl().map(|decl| decl.file.path.to_string()).unwrap_or_default(),
            is_test: is_test(node),
            depth,
        };
        (page.map(node), edges)
    }
}
