//! Layers that describe a repository as it is today.
//!
//! Invariant: the `layers` check passes on what is suggested, since the check itself says who imports whom.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use aracne_analysis::Analysis;
use aracne_model::config::{Config, Layer};
use aracne_query::{Error, Query};
use aracne_topology::Decl;

use crate::find_projects;

/// A folder with more of the code than this says nothing as one layer, and is split into its folders.
const MOST: f64 = 0.8;

pub fn suggest_layers(analysis: &Analysis<'_>) -> Result<Vec<Layer>, Error> {
    let query = analysis.query;
    let sources = query.graph.sources().into_iter().filter(|file| !Decl::of_file(file).is_test());
    let paths: Vec<&str> = sources.map(|file| &*file.path).collect();
    let projects = find_projects(&query);
    let mut folders = folders(&paths, projects.iter().map(|it| it.folder.as_str()).collect());
    // The first layer that matches holds a file.
    folders.sort_by_key(|folder| Reverse(Path::new(folder).components().count()));

    let last_part =
        |folder: &str| folder.rsplit('/').next().filter(|it| !it.is_empty()).unwrap_or("root").to_owned();
    let layer = |folder: &&str| {
        let is_unique = folders.iter().filter(|other| last_part(other) == last_part(folder)).count() == 1;
        Layer {
            name: if is_unique || folder.is_empty() { last_part(folder) } else { format!("{folder}/") },
            paths: vec![if folder.is_empty() {
                "**".to_owned()
            } else {
                format!("{}/**", globset::escape(folder))
            }],
            can_import: Vec::new(),
        }
    };
    let mut strict = Config::clone(query.config);
    strict.verify.layers = folders.iter().map(layer).collect();
    let cache = Default::default();
    let violations = Analysis::new(Query { config: &strict, ..query }, &cache, 0).layer_violations()?;
    let mut layers = strict.verify.layers;
    for layer in &mut layers {
        let imported =
            violations.iter().filter(|it| it.layer == layer.name).map(|it| it.imported_layer.clone());
        layer.can_import = imported.collect::<BTreeSet<_>>().into_iter().collect();
    }
    Ok(layers)
}

/// One for each sub-project that has code, and finer ones inside any that has nearly all of it.
fn folders<'p>(paths: &[&'p str], mut chosen: BTreeSet<&'p str>) -> Vec<&'p str> {
    chosen.insert("");
    loop {
        let mut held: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for path in paths {
            let mut above = path.rmatch_indices('/').map(|(end, _)| &path[..end]);
            held.entry(above.find(|folder| chosen.contains(folder)).unwrap_or("")).or_default().push(path);
        }
        let largest = held.iter().find(|(_, files)| files.len() as f64 > MOST * paths.len() as f64);
        let inner = largest.into_iter().flat_map(|(folder, files)| {
            let start = if folder.is_empty() { 0 } else { folder.len() + 1 };
            files.iter().filter_map(move |path| Some(&path[..start + path[start..].find('/')?]))
        });
        let count = chosen.len();
        chosen.extend(inner);
        if chosen.len() == count {
            return held.into_keys().collect();
        }
    }
}
