//! `/api/overlay/<name>`: findings, each with the places to mark for it.

use aracne_analysis::{ImpactRequest, Level};
use aracne_topology::Resource;
use serde::Serialize;

use crate::scene::{Scene, site_and_cause};
use crate::{Error, Result};

const MOST_FINDINGS: usize = 500;
const WEAK_SPOTS: usize = 50;

#[derive(Serialize)]
pub struct Overlay {
    /// One sentence on the whole.
    note: String,
    findings: Vec<Finding>,
    truncated: bool,
}

#[derive(Default, Serialize)]
struct Finding {
    title: String,
    detail: String,
    /// Whether it only follows from another finding.
    indirect: bool,
    nodes: Vec<Place>,
    edges: Vec<[Place; 2]>,
}

/// The path lets a view that does not draw the node itself mark its file or folder.
#[derive(Serialize)]
struct Place {
    id: String,
    path: String,
}

fn place(id: &str, path: &str) -> Place {
    Place { id: id.to_owned(), path: path.to_owned() }
}

fn file(path: &str) -> Place {
    place(path, path)
}

pub fn overlay(scene: &Scene, name: &str) -> Result<Overlay> {
    let (note, mut findings) = match name {
        "warnings" => warnings(scene),
        "cycles" => cycles(scene)?,
        "layers" => layers(scene)?,
        "weak_spots" => weak_spots(scene),
        "impact" => impact(scene)?,
        _ => {
            return Err(Error::invalid(format!(
                "`{name}` is none of warnings, cycles, layers, weak_spots, impact"
            )));
        }
    };
    let truncated = findings.len() > MOST_FINDINGS;
    findings.truncate(MOST_FINDINGS);
    Ok(Overlay { note, findings, truncated })
}

fn noted(findings: Vec<Finding>, if_none: &str, if_some: &str) -> (String, Vec<Finding>) {
    (if findings.is_empty() { if_none } else { if_some }.to_owned(), findings)
}

fn warnings(scene: &Scene) -> (String, Vec<Finding>) {
    let findings = scene.warnings().map(|warning| {
        let (site, cause) = site_and_cause(warning);
        let cause = scene.find(cause).map(|it| place(cause, &scene.atlas.nodes[it].path));
        let site = || place(site, &warning.path);
        Finding {
            title: warning
                .lines
                .first()
                .map_or(warning.path.clone(), |line| format!("{}:{line}", warning.path)),
            detail: warning.message.clone(),
            nodes: vec![site()],
            edges: cause.into_iter().map(|cause| [site(), cause]).collect(),
            ..Finding::default()
        }
    });
    noted(findings.collect(), "No warnings.", "Code that no longer fits what it refers to.")
}

fn cycles(scene: &Scene) -> Result<(String, Vec<Finding>)> {
    let findings = scene.subject.analysis.cycles(Level::File)?.into_iter().map(|cycle| {
        let way: Vec<&str> =
            cycle.shortest.iter().chain(cycle.shortest.first()).map(|it| &*it.from).collect();
        Finding {
            title: format!("{} files import each other", cycle.members.len()),
            detail: format!("Shortest loop: {}", way.join(" → ")),
            nodes: cycle.members.iter().map(|path| file(path)).collect(),
            edges: cycle.shortest.iter().map(|import| [file(&import.from), file(&import.to)]).collect(),
            ..Finding::default()
        }
    });
    Ok(noted(findings.collect(), "No import cycles.", "Sets of files in which each reaches all the others."))
}

fn layers(scene: &Scene) -> Result<(String, Vec<Finding>)> {
    let findings = scene.subject.analysis.layer_violations()?.into_iter().map(|it| Finding {
        title: format!("{} imports {}", it.layer, it.imported_layer),
        detail: format!("{}:{} → {}", it.path, it.line, it.imported_path),
        nodes: vec![file(&it.path)],
        edges: vec![[file(&it.path), file(&it.imported_path)]],
        ..Finding::default()
    });
    let if_none = match scene.query.config.verify.layers.is_empty() {
        true => "No layers are declared. Add verify.layers to .aracne/config.json.",
        false => "Every import keeps to the layers.",
    };
    Ok(noted(findings.collect(), if_none, "Imports that verify.layers forbids."))
}

fn weak_spots(scene: &Scene) -> (String, Vec<Finding>) {
    let findings = scene.subject.analysis.weak_spots(WEAK_SPOTS).into_iter().map(|spot| Finding {
        detail: format!("{} users · {}:{}", spot.fan_in, spot.resource.path, spot.resource.start_line),
        nodes: vec![place(&spot.resource.id, &spot.resource.path)],
        title: spot.resource.name,
        ..Finding::default()
    });
    noted(
        findings.collect(),
        "No weak spots.",
        "The most used code that no test reaches through known edges.",
    )
}

fn impact(scene: &Scene) -> Result<(String, Vec<Finding>)> {
    let search_path = Some(scene.subject.search_path.to_owned());
    let request = ImpactRequest { limit: Some(0), search_path, ..ImpactRequest::default() };
    let impact = scene.subject.analysis.impact(&request)?;
    let (changed, reached) = (impact.changed.rows, impact.files.rows);
    let note = match changed.len() {
        0 => "No uncommitted change touches a declaration.".to_owned(),
        count => format!("{count} changed since the last commit, reaching {} other files.", reached.len()),
    };
    let changed = changed.into_iter().map(|it| Finding {
        detail: format!("{} in {}", it.change, it.resource.path),
        nodes: vec![place(&it.resource.id, &it.resource.path)],
        title: it.resource.name,
        ..Finding::default()
    });
    let reached = reached.into_iter().map(|it| Finding {
        detail: format!(
            "{} through {}",
            if it.possible { "possibly reached" } else { "reached" },
            by_names(scene, &it.chain)
        ),
        indirect: true,
        nodes: vec![file(&it.path)],
        title: it.path,
        edges: Vec::new(),
    });
    Ok((note, changed.chain(reached).collect()))
}

fn by_names(scene: &Scene, ids: &[String]) -> String {
    let names = ids.iter().map(|id| scene.query.graph.by_id(id).map_or(id.as_str(), Resource::name));
    names.collect::<Vec<_>>().join(" → ")
}
