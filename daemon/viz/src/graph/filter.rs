//! Which nodes and edges a request asks for.

use aracne_model::{EdgeKind, ResourceKind};

use crate::Result;
use crate::atlas::{Edge, NodeIndex};
use crate::parameters::Parameters;
use crate::scene::Scene;

#[derive(Clone)]
pub struct Filter {
    /// In lower case.
    pub text: String,
    pub path: String,
    language: String,
    kinds: Vec<ResourceKind>,
    edge_kinds: Vec<EdgeKind>,
    pub strict_edges: bool,
    pub tests: bool,
    possible: bool,
    /// A neighbourhood's own node, which passes whatever else is asked.
    pub centre: Option<NodeIndex>,
}

impl Filter {
    pub fn new(parameters: &Parameters) -> Result<Filter> {
        let path = parameters.text("path").trim_start_matches("./");
        Ok(Filter {
            text: parameters.text("q").trim().to_lowercase(),
            path: if path == "." { "" } else { path }.to_owned(),
            language: parameters.text("language").trim().to_lowercase(),
            kinds: parameters.kinds()?,
            edge_kinds: parameters.edge_kinds()?,
            strict_edges: parameters.flag("strict_edges")?,
            tests: parameters.flag("tests")?,
            possible: parameters.flag("possible")?,
            centre: None,
        })
    }

    /// A test's neighbours are mostly tests.
    pub fn around(self, scene: &Scene, centre: Option<NodeIndex>) -> Filter {
        Filter { centre, tests: self.tests || centre.is_some_and(|it| scene.atlas.nodes[it].is_test), ..self }
    }

    pub fn admits(&self, scene: &Scene, index: NodeIndex) -> bool {
        let node = &scene.atlas.nodes[index];
        self.centre == Some(index)
            || self.admits_code(scene, index)
                && (self.kinds.is_empty() || self.kinds.contains(&node.kind))
                && node.path.contains(&self.path)
                && (self.text.is_empty() || self.closeness(scene, index).is_some())
    }

    /// By language, and by whether it is a test.
    pub fn admits_code(&self, scene: &Scene, index: NodeIndex) -> bool {
        let node = &scene.atlas.nodes[index];
        (self.tests || !node.is_test) && (self.language.is_empty() || self.language == node.language)
    }

    pub fn admits_edge(&self, edge: &Edge) -> bool {
        (self.possible || !edge.is_possible)
            && (self.edge_kinds.is_empty() || self.edge_kinds.contains(&edge.kind))
    }

    /// How well a node matches the text, 0 being best.
    pub fn closeness(&self, scene: &Scene, index: NodeIndex) -> Option<usize> {
        let (resource, text) = (scene.resource(index), &self.text);
        let name = resource.name().to_lowercase();
        let has = |other: &str| other.to_lowercase().contains(text);
        // Few people type the parentheses around a receiver.
        let is_in_id = |id: String| has(&id) || has(&id.replace(['(', ')'], ""));
        let tiers: [&dyn Fn() -> bool; 5] = [
            &|| name == *text,
            &|| name.starts_with(text),
            &|| name.contains(text),
            &|| has(&scene.atlas.nodes[index].path) || is_in_id(scene.id(index)),
            &|| has(scene.query.description(resource)),
        ];
        tiers.iter().position(|matches| matches())
    }
}
