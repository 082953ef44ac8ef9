//! One revision's nodes and edges as flat arrays.
//!
//! The graph derives edges when asked, which suits one read but not a view that ranks and filters
//! all of them. An atlas is built on the first request after a change, and holds no text.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use aracne_analysis::{Analysis, package_of};
use aracne_model::{Confidence, EdgeKind, ResourceKind};
use aracne_topology::{Decl, Graph, Resource, SymbolRef};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Subject;

/// A position in [`Atlas::nodes`].
pub type NodeIndex = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Decl(SymbolRef),
    Package(Box<str>),
    Dependency(Box<str>),
}

pub struct Node {
    key: Key,
    pub kind: ResourceKind,
    /// The file that it is or stands in. A package or dependency has itself.
    pub file: NodeIndex,
    /// A package has its folder, and a dependency nothing.
    pub path: Arc<str>,
    pub language: &'static str,
    pub is_test: bool,
    pub centrality: f32,
    pub in_degree: u32,
    pub out_degree: u32,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: NodeIndex,
    pub to: NodeIndex,
    pub kind: EdgeKind,
    pub is_possible: bool,
}

/// A source file.
pub struct Sheet {
    /// The file, then its declarations.
    pub nodes: Range<NodeIndex>,
    pub package: Option<NodeIndex>,
}

pub struct Atlas {
    pub nodes: Vec<Node>,
    /// By source.
    pub edges: Vec<Edge>,
    /// By path.
    pub sheets: Vec<Sheet>,
    indices: FxHashMap<Key, NodeIndex>,
}

/// The atlas of the latest revision that was asked about.
#[derive(Default)]
pub struct Cache(Mutex<Option<(u64, Arc<Atlas>)>>);

impl Cache {
    /// A page asks several things at once, so the others wait for the one that builds.
    pub fn of(&self, subject: &Subject) -> Arc<Atlas> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.take_if(|(revision, _)| *revision != subject.revision);
        kept.get_or_insert_with(|| (subject.revision, Arc::new(Atlas::of(&subject.analysis)))).1.clone()
    }
}

impl Key {
    fn of(resource: Resource) -> Key {
        match resource {
            Resource::Decl(decl) => Key::Decl(decl.symbol_ref()),
            Resource::Package(id) => Key::Package(id.into()),
            Resource::Dependency(id) => Key::Dependency(id.into()),
        }
    }
}

impl Node {
    fn new(resource: Resource, file: NodeIndex, path: Arc<str>, language: &'static str) -> Node {
        let (key, kind, is_test) =
            (Key::of(resource), resource.kind(), resource.decl().is_some_and(Decl::is_test));
        Node { key, kind, file, path, language, is_test, centrality: 0.0, in_degree: 0, out_degree: 0 }
    }

    /// `graph` is the revision that the atlas was built from.
    pub fn resource<'a>(&'a self, graph: &'a Graph) -> Resource<'a> {
        match &self.key {
            Key::Decl(symbol) => graph.decl(*symbol).expect("a symbol of this revision").into(),
            Key::Package(id) => Resource::Package(id),
            Key::Dependency(id) => Resource::Dependency(id),
        }
    }
}

impl Edge {
    /// Neither containment, nor the reverse of another edge.
    pub fn is_use(&self) -> bool {
        use EdgeKind::*;
        let holds = matches!(
            self.kind,
            HasFile
                | HasFunction
                | HasStruct
                | HasClass
                | HasInterface
                | HasNamedType
                | HasExtvar
                | HasResource
        );
        !holds && !matches!(self.kind, ImplementedBy | InheritedBy)
    }

    /// Whether its source names its target. A type may fit an interface that it has never heard of.
    pub fn is_reliance(&self) -> bool {
        self.is_use()
            && !matches!(self.kind, EdgeKind::Methods | EdgeKind::Constructor | EdgeKind::Implements)
    }
}

impl Atlas {
    fn of(analysis: &Analysis) -> Atlas {
        let (graph, centrality) = (analysis.query.graph, analysis.centrality());
        let (mut nodes, mut sheets) = (Vec::new(), Vec::new());
        let files = graph.resource_files();
        for &file in &files {
            let first = nodes.len();
            nodes.extend(file.facts.nodes().map(|id| Decl { file, id }).map(|decl| Node {
                centrality: centrality.of(decl),
                ..Node::new(decl.into(), first, file.path.clone(), file.dialect.label)
            }));
            sheets.push(Sheet { nodes: first..nodes.len(), package: None });
        }
        for resource in graph.packages_and_dependencies() {
            nodes.push(Node::new(resource, nodes.len(), "".into(), ""));
        }
        let indices = nodes.iter().enumerate().map(|(index, node)| (node.key.clone(), index)).collect();
        let mut atlas = Atlas { nodes, edges: Vec::new(), sheets, indices };
        for (sheet, file) in files.into_iter().enumerate() {
            let package =
                file.placement().package.as_deref().and_then(|id| atlas.index(Resource::Package(id)));
            package.into_iter().for_each(|package| atlas.add_to_package(sheet, package));
        }
        atlas.connect(graph);
        atlas
    }

    fn add_to_package(&mut self, sheet: usize, package: NodeIndex) {
        self.sheets[sheet].package = Some(package);
        let [file, package] =
            self.nodes.get_disjoint_mut([self.sheets[sheet].nodes.start, package]).expect("two nodes");
        if package.language.is_empty() {
            (package.path, package.language, package.is_test) =
                (package_of(&file.path).into(), file.language, true);
        }
        package.is_test &= file.is_test;
        package.centrality += if file.is_test { 0.0 } else { file.centrality };
    }

    fn connect(&mut self, graph: &Graph) {
        let atlas = &*self;
        let edges = atlas.nodes.par_iter().enumerate().flat_map_iter(|(from, node)| {
            graph.outgoing(node.resource(graph)).into_iter().filter_map(move |edge| {
                let is_possible = edge.confidence == Confidence::Possible;
                Some(Edge { from, to: atlas.index(edge.other)?, kind: edge.kind, is_possible })
            })
        });
        self.edges = edges.collect();
        for edge in self.edges.iter().filter(|edge| edge.is_use() && !edge.is_possible) {
            let Node { language, is_test, .. } = self.nodes[edge.from];
            self.nodes[edge.from].out_degree += 1;
            let target = &mut self.nodes[edge.to];
            if target.kind == ResourceKind::Dependency {
                target.is_test = is_test && (target.is_test || target.in_degree == 0);
            }
            target.in_degree += 1;
            if target.language.is_empty() {
                target.language = language;
            }
        }
    }

    pub fn index(&self, resource: Resource) -> Option<NodeIndex> {
        self.indices.get(&Key::of(resource)).copied()
    }

    pub fn file_of(&self, sheet: &Sheet) -> &Node {
        &self.nodes[sheet.nodes.start]
    }

    pub fn sheet_at(&self, path: &str) -> Option<&Sheet> {
        let found = self.sheets.binary_search_by(|sheet| (*self.file_of(sheet).path).cmp(path));
        found.ok().map(|index| &self.sheets[index])
    }

    /// The files whose paths start with `prefix`.
    pub fn sheets_under(&self, prefix: &str) -> &[Sheet] {
        let later = &self.sheets[self.sheets.partition_point(|sheet| *self.file_of(sheet).path < *prefix)..];
        &later[..later.partition_point(|sheet| self.file_of(sheet).path.starts_with(prefix))]
    }
}
