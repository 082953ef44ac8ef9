//! `/api/graph` and `/api/neighborhood`: a view is drafted whole, folded by rule, ranked and cut.

mod draft;
mod filter;
mod fold;
mod overview;

use std::collections::VecDeque;

use serde::Serialize;

pub use self::draft::DEPENDS_ON;
use self::draft::{Draft, Link};
pub use self::filter::Filter;
use self::fold::Folding;
use crate::atlas::NodeIndex;
use crate::parameters::Parameters;
use crate::scene::{EdgeReply, NodeReply, Scene, Vertex};
use crate::settings::rules;
use crate::{Error, Result};

const MOST_NODES: i64 = 3000;

#[derive(Serialize)]
pub struct GraphReply<'a> {
    nodes: Vec<NodeReply<'a>>,
    edges: Vec<EdgeReply>,
    truncated: bool,
    limit: usize,
    total_match: usize,
}

pub fn graph<'a>(scene: &Scene<'a>, parameters: &Parameters) -> Result<GraphReply<'a>> {
    let limit = parameters.number("limit", 300, 1..=MOST_NODES)?;
    let filter = Filter::new(parameters)?;
    let draft = Draft::of(scene, parameters.text("mode"), &filter);
    let degrees = draft.degrees();
    let is_linked = |&vertex: &usize| !filter.strict_edges || degrees[vertex] != [0, 0];
    let chosen = (0..draft.vertices.len()).filter(is_linked).map(|vertex| (0, vertex)).collect();
    reply(scene, parameters, &draft, chosen, None, limit)
}

pub fn neighborhood<'a>(scene: &Scene<'a>, parameters: &Parameters) -> Result<GraphReply<'a>> {
    let limit = parameters.number("limit", 500, 1..=MOST_NODES)?;
    let depth = parameters.number("depth", 1, 0..=4)?;
    let (follows_in, follows_out) = match parameters.text("direction") {
        "" | "both" => (true, true),
        "in" => (true, false),
        "out" => (false, true),
        other => return Err(Error::invalid(format!("direction: `{other}` is none of both, in, out"))),
    };
    let id = parameters.text("id");
    let node = scene.find(id);
    let filter = Filter::new(parameters)?.around(scene, node.as_ref().ok().copied());
    let mut draft = Draft::of(scene, parameters.text("mode"), &filter);
    let is_centre = |vertex: &Vertex| match vertex {
        Vertex::Node(index) => filter.centre == Some(*index),
        Vertex::Folder(folder) => folder.id == id,
    };
    let centre = match draft.vertices.iter().position(is_centre) {
        Some(centre) => centre,
        None => draft.add(Vertex::Node(node?)),
    };

    let mut next = vec![Vec::new(); draft.vertices.len()];
    for link in &draft.links {
        next[link.from].extend(follows_out.then_some(link.to));
        next[link.to].extend(follows_in.then_some(link.from));
    }
    let mut is_reached = vec![false; next.len()];
    is_reached[centre] = true;
    let (mut reached, mut frontier) = (Vec::new(), VecDeque::from([(0, centre)]));
    while let Some((distance, vertex)) = frontier.pop_front() {
        reached.push((distance, vertex));
        for &other in next[vertex].iter().filter(|_| distance < depth) {
            if !std::mem::replace(&mut is_reached[other], true) {
                frontier.push_back((distance + 1, other));
            }
        }
    }
    reply(scene, parameters, &draft, reached, Some(centre), limit)
}

/// The IDs that the request's rules fold into one node, in the data flow unless it names a mode.
pub fn folded_into(scene: &Scene, node: NodeIndex, parameters: &Parameters) -> Result<Vec<String>> {
    let rules = rules_of(parameters)?;
    if rules.is_empty() {
        return Ok(Vec::new());
    }
    let mode = Some(parameters.text("mode")).filter(|mode| !mode.is_empty()).unwrap_or("data_flow");
    let draft = Draft::of(scene, mode, &Filter::new(parameters)?.around(scene, Some(node)));
    let centre = draft.vertices.iter().position(|it| matches!(it, Vertex::Node(index) if *index == node));
    let folding = Folding::new(scene, &draft, 0..draft.vertices.len(), &rules, centre);
    Ok(centre.into_iter().flat_map(|centre| folding.absorbed_by(centre).0).map(|it| scene.id(it)).collect())
}

fn rules_of(parameters: &Parameters) -> Result<Vec<rules::Rule>> {
    rules::parse(parameters.text("optimization_rules").as_bytes(), "optimization_rules")
}

/// `chosen` holds vertices with their distances. The nearest come first, and of those the most central.
fn reply<'a>(
    scene: &Scene<'a>,
    parameters: &Parameters,
    draft: &Draft,
    mut chosen: Vec<(usize, usize)>,
    centre: Option<usize>,
    limit: usize,
) -> Result<GraphReply<'a>> {
    let folding = Folding::new(scene, draft, chosen.iter().map(|it| it.1), &rules_of(parameters)?, centre);
    chosen.retain(|&(_, vertex)| !folding.is_folded[vertex]);
    let centrality: Vec<f32> = draft.vertices.iter().map(|vertex| scene.centrality(vertex)).collect();
    chosen.sort_by(|one, other| one.0.cmp(&other.0).then(centrality[other.1].total_cmp(&centrality[one.1])));
    let total_match = chosen.len();
    chosen.truncate(limit);

    let mut places = vec![None; draft.vertices.len()];
    chosen.iter().enumerate().for_each(|(place, &(_, vertex))| places[vertex] = Some(place));
    let (mut nodes, mut links) = (Vec::new(), Vec::new());
    for (from, &(_, vertex)) in chosen.iter().enumerate() {
        let (included, inherited) = folding.absorbed_by(vertex);
        links.extend(
            inherited.into_iter().filter_map(|link| Some(Link { from, to: places[link.to]?, ..link })),
        );
        let mut node = scene.reply(&draft.vertices[vertex]);
        [node.in_degree, node.out_degree] = folding.degrees[vertex];
        node.includes = included.into_iter().map(|node| scene.id(node)).collect();
        nodes.push(node);
    }
    let edges =
        draft::merged(links).into_iter().map(|Link { from, to, kind, is_possible, weight }| EdgeReply {
            source: nodes[from].id.clone(),
            target: nodes[to].id.clone(),
            kind,
            source_kind: nodes[from].kind,
            target_kind: nodes[to].kind,
            weight,
            possible: is_possible,
        });
    let edges = edges.collect();
    Ok(GraphReply { nodes, edges, truncated: total_match > limit, limit, total_match })
}
