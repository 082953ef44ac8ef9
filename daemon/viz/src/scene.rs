//! One revision with its atlas, and how replies spell its nodes and edges.

use std::sync::Arc;

use aracne_analysis::package_of;
use aracne_model::{Confidence, Flags, ResourceKind, WarningKind};
use aracne_query::{Properties, Query};
use aracne_topology::Resource;
use aracne_warnings::Warning;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::atlas::{Atlas, NodeIndex};
use crate::{Error, Result, Subject};

/// The files that speak for their folder, by stem.
const FRONT_FILES: [&str; 6] = ["__init__", "doc", "index", "lib", "mod", "package-info"];

pub struct Scene<'a> {
    pub subject: &'a Subject<'a>,
    pub query: Query<'a>,
    pub atlas: &'a Atlas,
    warning_counts: FxHashMap<NodeIndex, u32>,
}

/// What a view draws as one dot.
#[derive(Clone)]
pub enum Vertex {
    Node(NodeIndex),
    Folder(Arc<Folder>),
}

/// Files that are drawn as one. Its ID is `path/`, or `path/*` for only some of those directly in it.
pub struct Folder {
    pub id: String,
    pub files: Vec<NodeIndex>,
}

#[derive(Serialize)]
pub struct NodeReply<'a> {
    pub id: String,
    name: String,
    pub kind: &'static str,
    language: &'static str,
    path: String,
    starts_at: u32,
    ends_at: u32,
    description: &'a str,
    properties: Properties<'a>,
    pub in_degree: u32,
    pub out_degree: u32,
    warning_count: u32,
    /// The IDs of the nodes that rules have folded into it.
    pub includes: Vec<String>,
    centrality: f32,
    test: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    files: Option<usize>,
}

#[derive(Serialize)]
pub struct EdgeReply {
    pub source: String,
    pub target: String,
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub source_kind: &'static str,
    pub target_kind: &'static str,
    /// How many of the graph's edges it stands for.
    pub weight: u32,
    pub possible: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
pub struct WarningReply<'a> {
    #[serde(rename = "ID")]
    id: &'a str,
    #[serde(rename = "SourceID")]
    source: &'a str,
    kind: &'static str,
    #[serde(rename = "TargetID")]
    target: &'a str,
    message: &'a str,
    path: &'a str,
    lines: &'a [u32],
}

impl<'a> From<&'a Warning> for WarningReply<'a> {
    fn from(warning: &'a Warning) -> Self {
        let Warning { key, kind, source, target, message, path, lines, .. } = warning;
        WarningReply { id: key, source, kind: kind.as_str(), target, message, path, lines }
    }
}

/// The IDs of the code to mend, and of what it no longer fits.
pub fn site_and_cause(warning: &Warning) -> (&str, &str) {
    match warning.kind {
        WarningKind::UseMissingNode | WarningKind::NodeRemoved => (&warning.source, &warning.target),
        WarningKind::SignatureChanged | WarningKind::InterfaceConflict => (&warning.target, &warning.source),
    }
}

impl Folder {
    pub fn path(&self) -> &str {
        self.id.trim_end_matches('*').trim_end_matches('/')
    }
}

impl<'a> Scene<'a> {
    pub fn new(subject: &'a Subject<'a>, atlas: &'a Atlas) -> Scene<'a> {
        let mut scene =
            Scene { subject, query: subject.analysis.query, atlas, warning_counts: FxHashMap::default() };
        for warning in scene.warnings() {
            for node in scene.warned_by(warning) {
                *scene.warning_counts.entry(node).or_default() += 1;
            }
        }
        scene
    }

    /// Those that are certain.
    pub fn warnings(&self) -> impl Iterator<Item = &'a Warning> + use<'a> {
        self.subject.warnings.iter().filter(|warning| warning.confidence == Confidence::Resolved)
    }

    /// The declaration to mend, its file and its package.
    pub fn warned_by(&self, warning: &Warning) -> Vec<NodeIndex> {
        let sheet = self.atlas.sheet_at(&warning.path);
        let holders = [sheet.map(|it| it.nodes.start), sheet.and_then(|it| it.package)];
        let mut nodes: Vec<_> = self
            .find(site_and_cause(warning).0)
            .ok()
            .into_iter()
            .chain(holders.into_iter().flatten())
            .collect();
        nodes.dedup();
        nodes
    }

    pub fn find(&self, id: &str) -> Result<NodeIndex> {
        let found = self.query.graph.by_id(id).and_then(|resource| self.atlas.index(resource));
        found.ok_or_else(|| Error::invalid(format!("no node has the ID `{id}`")))
    }

    pub fn resource(&self, node: NodeIndex) -> Resource<'a> {
        self.atlas.nodes[node].resource(self.query.graph)
    }

    pub fn id(&self, node: NodeIndex) -> String {
        self.query.graph.id(self.resource(node))
    }

    pub fn is_exported(&self, node: NodeIndex) -> bool {
        self.resource(node).decl().is_none_or(|decl| decl.is_file() || decl.symbol().is(Flags::EXPORTED))
    }

    pub fn centrality(&self, vertex: &Vertex) -> f32 {
        match vertex {
            Vertex::Node(index) => match &self.atlas.nodes[*index] {
                node if node.kind == ResourceKind::Dependency => (node.in_degree as f32).sqrt(),
                node => node.centrality,
            },
            Vertex::Folder(folder) => {
                folder.files.iter().map(|&file| self.atlas.nodes[file].centrality).sum()
            }
        }
    }

    pub fn reply(&self, vertex: &Vertex) -> NodeReply<'a> {
        match vertex {
            Vertex::Node(index) => self.node_reply(*index),
            Vertex::Folder(folder) => {
                NodeReply { centrality: self.centrality(vertex), ..self.folder_reply(folder) }
            }
        }
    }

    pub fn node_reply(&self, index: NodeIndex) -> NodeReply<'a> {
        let (node, resource) = (&self.atlas.nodes[index], self.resource(index));
        let summary = self.query.known_summary(resource);
        NodeReply {
            id: summary.id,
            name: summary.name,
            kind: node.kind.as_str(),
            language: node.language,
            path: node.path.to_string(),
            starts_at: summary.start_line,
            ends_at: summary.end_line,
            description: self.query.description(resource),
            properties: resource
                .decl()
                .map(|decl| Properties::of(self.query.graph, decl))
                .unwrap_or_default(),
            in_degree: node.in_degree,
            out_degree: node.out_degree,
            warning_count: self.warning_count(index),
            includes: Vec::new(),
            centrality: self.centrality(&Vertex::Node(index)),
            test: node.is_test,
            files: None,
        }
    }

    fn warning_count(&self, node: NodeIndex) -> u32 {
        self.warning_counts.get(&node).copied().unwrap_or_default()
    }

    fn folder_reply(&self, folder: &Folder) -> NodeReply<'a> {
        let (path, count) = (folder.path(), folder.files.len());
        let files = || folder.files.iter().map(|&file| &self.atlas.nodes[file]);
        let language = files().next().map_or("", |file| file.language);
        let is_front = |&&file: &&NodeIndex| {
            let stem = self.resource(file).name().split('.').next().unwrap_or_default();
            FRONT_FILES.contains(&stem) && package_of(&self.atlas.nodes[file].path) == path
        };
        let mut descriptions =
            folder.files.iter().filter(is_front).map(|&it| self.query.description(self.resource(it)));
        NodeReply {
            id: folder.id.clone(),
            name: match folder.id.ends_with('*') {
                true => format!("{count} more files"),
                false => path.rsplit('/').next().unwrap_or_default().to_owned(),
            },
            kind: "folder",
            language: if files().all(|file| file.language == language) { language } else { "multi" },
            path: path.to_owned(),
            starts_at: 0,
            ends_at: 0,
            description: descriptions.find(|it| !it.is_empty()).unwrap_or_default(),
            properties: Properties::default(),
            in_degree: 0,
            out_degree: 0,
            warning_count: folder.files.iter().map(|&file| self.warning_count(file)).sum(),
            includes: Vec::new(),
            centrality: 0.0,
            test: files().all(|file| file.is_test),
            files: Some(count),
        }
    }
}
