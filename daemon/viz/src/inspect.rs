//! `/api/summary`, `/api/search` and `/api/node/<id>`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use aracne_analysis::package_of;
use aracne_model::ResourceKind;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use crate::Result;
use crate::atlas::{Edge, NodeIndex};
use crate::graph::{DEPENDS_ON, Filter};
use crate::parameters::Parameters;
use crate::scene::{EdgeReply, Folder, NodeReply, Scene, Vertex, WarningReply, site_and_cause};

/// Edges listed in each direction, and files listed with syntax errors.
const MOST_LISTED: usize = 1000;

pub fn summary(scene: &Scene) -> Value {
    let atlas = scene.atlas;
    let languages: BTreeSet<&str> = atlas.sheets.iter().map(|sheet| atlas.file_of(sheet).language).collect();
    let errors = scene.query.syntax_errors();
    let listed: BTreeMap<_, _> =
        errors.iter().take(MOST_LISTED).map(|it| (&it.path, it.to_string())).collect();
    json!({
        "root": scene.query.root.to_string_lossy(),
        "language": if languages.len() > 1 { "multi" } else { languages.first().copied().unwrap_or_default() },
        "languages": languages,
        "node_count": atlas.nodes.len(),
        "edge_count": atlas.edges.len(),
        "warning_count": scene.warnings().count(),
        "error_count": errors.len(),
        "errors": listed,
        "kinds": tally(atlas.nodes.iter().map(|node| node.kind)),
        "edge_types": tally(atlas.edges.iter().map(|edge| edge.kind)),
        "generated_at": humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string(),
    })
}

fn tally<T: Ord>(items: impl Iterator<Item = T>) -> BTreeMap<T, u32> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

pub fn search<'a>(scene: &Scene<'a>, parameters: &Parameters) -> Result<Vec<NodeReply<'a>>> {
    let limit = parameters.number("limit", 50, 1..=500)?;
    let (filter, nodes) = (Filter::new(parameters)?, &scene.atlas.nodes);
    let admitted = (0..nodes.len()).into_par_iter().filter(|&node| filter.admits(scene, node));
    let mut hits: Vec<_> =
        admitted.map(|node| ((filter.closeness(scene, node), nodes[node].is_test), node)).collect();
    hits.sort_by(|one, other| {
        one.0.cmp(&other.0).then(nodes[other.1].centrality.total_cmp(&nodes[one.1].centrality))
    });
    Ok(hits.into_iter().take(limit).map(|(_, node)| scene.node_reply(node)).collect())
}

#[derive(Serialize)]
pub struct Details<'a> {
    node: NodeReply<'a>,
    outgoing: Vec<EdgeReply>,
    incoming: Vec<EdgeReply>,
    /// Whether either list was cut.
    truncated: bool,
    warnings: Vec<WarningReply<'a>>,
    code: String,
}

pub fn node<'a>(scene: &Scene<'a>, id: &str, parameters: &Parameters) -> Result<Details<'a>> {
    let mut details = match scene.find(id) {
        Ok(index) => of_resource(scene, index, parameters)?,
        Err(miss) => of_folder(scene, id, &Filter::new(parameters)?).ok_or(miss)?,
    };
    details.truncated |= details.outgoing.len().max(details.incoming.len()) > MOST_LISTED;
    details.outgoing.truncate(MOST_LISTED);
    details.incoming.truncate(MOST_LISTED);
    Ok(details)
}

fn of_resource<'a>(scene: &Scene<'a>, index: NodeIndex, parameters: &Parameters) -> Result<Details<'a>> {
    let nodes = &scene.atlas.nodes;
    let list = |ends: fn(&Edge) -> (NodeIndex, NodeIndex)| -> Vec<EdgeReply> {
        let mut edges: Vec<&Edge> = scene.atlas.edges.iter().filter(|edge| ends(edge).0 == index).collect();
        edges.sort_by_key(|edge| (edge.is_possible, nodes[ends(edge).1].is_test));
        let reply = |edge: &Edge| EdgeReply {
            source: scene.id(edge.from),
            target: scene.id(edge.to),
            kind: edge.kind.as_str(),
            source_kind: nodes[edge.from].kind.as_str(),
            target_kind: nodes[edge.to].kind.as_str(),
            weight: 1,
            possible: edge.is_possible,
        };
        edges.into_iter().take(MOST_LISTED + 1).map(reply).collect()
    };
    let mut node = scene.node_reply(index);
    node.includes = crate::graph::folded_into(scene, index, parameters)?;
    let warnings =
        scene.warnings().filter(|it| site_and_cause(it).1 == node.id || scene.warned_by(it).contains(&index));
    Ok(Details {
        outgoing: list(|edge| (edge.from, edge.to)),
        incoming: list(|edge| (edge.to, edge.from)),
        truncated: false,
        warnings: warnings.map(Into::into).collect(),
        code: code(scene, index)?,
        node,
    })
}

/// Whole lines, from `starts_at` to `ends_at`.
fn code(scene: &Scene, node: NodeIndex) -> Result<String> {
    let Some(decl) = scene.resource(node).decl() else { return Ok(String::new()) };
    let source = scene.query.source(decl.file).map_err(aracne_query::Error::from)?;
    let (source, detail) = (String::from_utf8_lossy(&source), decl.detail());
    let lines = source.trim_start_matches('\u{feff}').split_inclusive('\n').take(detail.end_line as usize);
    Ok(lines.skip(detail.start_line.saturating_sub(1) as usize).collect())
}

/// A folder's edges lead to the other folders that its files rely on, the heaviest first.
fn of_folder<'a>(scene: &Scene<'a>, id: &str, filter: &Filter) -> Option<Details<'a>> {
    let atlas = scene.atlas;
    let prefix = id.strip_suffix('*').unwrap_or(id);
    let holds =
        |path: &str| path.strip_prefix(prefix).is_some_and(|rest| id == prefix || !rest.contains('/'));
    let files = atlas.sheets_under(prefix).iter().map(|sheet| sheet.nodes.start);
    let files = files.filter(|&file| holds(&atlas.nodes[file].path) && filter.admits_code(scene, file));
    let folder = Folder { id: id.to_owned(), files: files.collect() };
    if folder.files.is_empty() || !prefix.ends_with('/') {
        return None;
    }
    let list = |is_outgoing: bool| -> Vec<EdgeReply> {
        let relied = atlas.edges.iter().filter(|edge| edge.is_reliance() && filter.admits_edge(edge));
        let others = relied.filter(|edge| filter.admits_code(scene, edge.from)).filter_map(|edge| {
            let (near, far) = if is_outgoing { (edge.from, edge.to) } else { (edge.to, edge.from) };
            let (near, far) = (&atlas.nodes[atlas.nodes[near].file], &atlas.nodes[atlas.nodes[far].file]);
            let crosses = far.kind == ResourceKind::File && holds(&near.path) && !holds(&far.path);
            crosses.then(|| package_of(&far.path))
        });
        let mut others: Vec<_> = tally(others).into_iter().collect();
        others.sort_by_key(|&(_, weight)| Reverse(weight));
        let reply = |(other, weight)| {
            let (own, other) = (id.to_owned(), format!("{other}/"));
            let (source, target) = if is_outgoing { (own, other) } else { (other, own) };
            let kind = "folder";
            EdgeReply {
                source,
                target,
                kind: DEPENDS_ON,
                source_kind: kind,
                target_kind: kind,
                weight,
                possible: false,
            }
        };
        others.into_iter().map(reply).collect()
    };
    let (outgoing, incoming) = (list(true), list(false));
    let mut node = scene.reply(&Vertex::Folder(Arc::new(folder)));
    (node.in_degree, node.out_degree) = (incoming.len() as u32, outgoing.len() as u32);
    let warnings = scene.warnings().filter(|it| holds(&it.path)).map(Into::into).collect();
    Some(Details { node, outgoing, incoming, truncated: false, warnings, code: String::new() })
}
