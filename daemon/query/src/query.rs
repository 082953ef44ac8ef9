//! One view of a repository, and what every answer says about a resource.

use std::path::Path;
use std::sync::Arc;

use aracne_model::config::{Config, Mode};
use aracne_model::{Outdated, ResourceKind, Sources, Written};
use aracne_topology::{Decl, File, Graph, Resource};
use serde::Serialize;

/// No annotated answer is larger, however large the plain one.
const MAX_ANNOTATED_BYTES: usize = 32 * 1024;

/// What a question is put to, and where the one who asks stands.
#[derive(Clone, Copy)]
pub struct Query<'g> {
    pub graph: &'g Graph,
    pub sources: &'g dyn Sources,
    pub config: &'g Config,
    /// Numbered by `graph`'s symbols: in a file whose bytes differ from the view's, they mean nothing.
    pub written: &'g Written,
    /// Absolute.
    pub root: &'g Path,
    /// Absolute. Relative paths start here; one that is empty or outside the root stands for the root.
    pub working_folder: &'g Path,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The request is at fault.
    #[error("{0}")]
    Invalid(String),
    #[error("{} changed while it was being read", .0.path)]
    Outdated(Outdated),
}

impl From<Outdated> for Error {
    fn from(outdated: Outdated) -> Error {
        Error::Outdated(outdated)
    }
}

/// A resource, as answers name it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Summary {
    pub id: String,
    pub kind: ResourceKind,
    pub name: String,
    /// Empty, as the lines are 0, for a package or a dependency.
    pub path: String,
    pub start_line: u32,
    pub end_line: u32,
    pub description: String,
}

impl<'g> Query<'g> {
    /// For a resource that an answer names with its description, which a lazy fill may then write.
    pub fn summary(&self, resource: impl Into<Resource<'g>>) -> Summary {
        let resource = resource.into();
        self.want_description(resource);
        self.known_summary(resource)
    }

    /// For one whose description is not worth waiting for.
    pub fn known_summary(&self, resource: impl Into<Resource<'g>>) -> Summary {
        let resource = resource.into();
        let decl = resource.decl();
        Summary {
            id: self.graph.id(resource),
            kind: resource.kind(),
            name: resource.name().to_owned(),
            path: decl.map(|decl| String::from(&*decl.file.path)).unwrap_or_default(),
            start_line: decl.map_or(0, |decl| decl.detail().start_line),
            end_line: decl.map_or(0, |decl| decl.detail().end_line),
            description: self.shown_description(resource),
        }
    }

    /// The bytes that a file was indexed from.
    pub fn source(&self, file: &File) -> Result<Arc<[u8]>, Outdated> {
        self.sources.indexed(&file.path, file.content)
    }

    /// The indexed source file at a root-relative path. A manifest is none.
    pub fn source_file(&self, path: &str) -> Option<&'g File> {
        self.graph.file_at(path).map(|file| &**file).filter(|file| !file.dialect.is_manifest)
    }

    /// A source file, or a manifest that declares or names artifacts.
    pub fn resource_file(&self, path: &str) -> Option<&'g File> {
        self.graph.file_at(path).map(|file| &**file).filter(|file| file.is_resource())
    }

    /// Every resource: files and their nodes by path, then packages and dependencies.
    pub fn resources(&self) -> Vec<Resource<'g>> {
        let nodes = self.graph.resource_files().into_iter().flat_map(nodes).map(Resource::Decl);
        nodes.chain(self.graph.packages_and_dependencies()).collect()
    }

    /// The most bytes that an answer may have with its annotations, given its size without them.
    pub fn size_budget(&self, plain_bytes: usize, floor: usize) -> usize {
        match self.config.terminal.max_overserve {
            ..=0.0 => usize::MAX,
            factor => ((factor * plain_bytes as f64) as usize).clamp(floor, MAX_ANNOTATED_BYTES),
        }
    }

    /// Whether answers address code as `path:12-30`.
    pub fn speaks_in_lines(&self) -> bool {
        self.config.mode == Mode::InterceptLineRanges
    }
}

/// A file's nodes in source order, the file itself first.
pub fn nodes(file: &File) -> impl Iterator<Item = Decl<'_>> {
    file.facts.nodes().map(move |id| Decl { file, id })
}

pub(crate) fn is_test(resource: Resource<'_>) -> bool {
    resource.decl().is_some_and(Decl::is_test)
}

pub fn parse_kind(text: &str) -> Result<ResourceKind, Error> {
    ResourceKind::parse(text.trim()).ok_or_else(|| {
        Error::Invalid(format!("unknown kind `{text}`; use one of {}", kind_list(ResourceKind::ALL)))
    })
}

pub(crate) fn kind_list(kinds: &[ResourceKind]) -> String {
    kinds.iter().map(|kind| kind.as_str()).collect::<Vec<_>>().join(", ")
}
