//! The rules of `verify.layers`, and the imports that break them.
//!
//! Invariant: a file belongs to the first layer that matches it. Tests, and files in no layer, are free.

use std::collections::BTreeMap;
use std::fmt;

use aracne_model::config::Layer;
use aracne_query::{Error, Ink, Printer};
use aracne_topology::File;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Serialize;

use super::dependencies::Ties;
use crate::Analysis;

pub struct Layers<'c> {
    globs: GlobSet,
    /// For each glob, its layer.
    owners: Vec<&'c Layer>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LayerViolation {
    pub path: String,
    pub line: u32,
    pub layer: String,
    pub imported_path: String,
    pub imported_layer: String,
}

/// What a change to some files of a layer must keep to.
#[derive(Clone, Debug, Serialize)]
pub struct LayerRule {
    pub layer: String,
    pub can_import: Vec<String>,
    /// The layers that may import it.
    pub importers: Vec<String>,
    /// In those files.
    pub violations: Vec<LayerViolation>,
}

impl<'c> Layers<'c> {
    /// A glob that matches a folder matches all that is in it.
    pub fn new(layers: &'c [Layer]) -> Result<Layers<'c>, Error> {
        let invalid = |error| Error::Invalid(format!("verify.layers in .aracne/config.json: {error}"));
        let (mut globs, mut owners) = (GlobSetBuilder::new(), Vec::new());
        for layer in layers {
            for path in &layer.paths {
                let path = path.trim_start_matches("./").trim_matches('/');
                let inside = if matches!(path, "" | ".") { "**".to_owned() } else { format!("{path}/**") };
                for pattern in [path, &inside] {
                    globs.add(GlobBuilder::new(pattern).literal_separator(true).build().map_err(invalid)?);
                    owners.push(layer);
                }
            }
        }
        Ok(Layers { globs: globs.build().map_err(invalid)?, owners })
    }

    pub fn of(&self, path: &str) -> Option<&'c Layer> {
        self.globs.matches(path).into_iter().min().map(|glob| self.owners[glob])
    }
}

impl<'g> Analysis<'g> {
    /// By path and line.
    pub fn layer_violations(&self) -> Result<Vec<LayerViolation>, Error> {
        let rules = self.layer_rules(&self.query.graph.sources())?;
        let mut all: Vec<_> = rules.into_iter().flat_map(|rule| rule.violations).collect();
        all.sort_by(|one, other| (&one.path, one.line).cmp(&(&other.path, other.line)));
        Ok(all)
    }

    /// The rule of each layer that holds one of these files, by name.
    pub(crate) fn layer_rules(&self, files: &[&'g File]) -> Result<Vec<LayerRule>, Error> {
        let (configured, graph) = (&self.query.config.verify.layers, self.query.graph);
        let (layers, mut ties, mut reader) = (Layers::new(configured)?, Ties::new(graph), self.reader());
        let mut rules: BTreeMap<&str, LayerRule> = BTreeMap::new();
        for &file in files.iter().filter(|file| !file.placement().is_test) {
            let Some(layer) = layers.of(&file.path) else { continue };
            let importers =
                configured.iter().filter(|it| it.name != layer.name && it.can_import.contains(&layer.name));
            let rule = rules.entry(&layer.name).or_insert_with(|| LayerRule {
                layer: layer.name.clone(),
                can_import: layer.can_import.clone(),
                importers: importers.map(|it| it.name.clone()).collect(),
                violations: Vec::new(),
            });
            let forbidden = ties.of(file).into_iter().filter_map(|(other, tie)| {
                let (at, path) = (tie.import?, &*graph.file(other)?.path);
                let imported = &layers.of(path)?.name;
                (*imported != layer.name && !layer.can_import.contains(imported))
                    .then_some((at, imported, path))
            });
            let mut forbidden: Vec<_> = forbidden.collect();
            forbidden.sort_unstable();
            // One import of a package is one violation, however many of its files are used.
            forbidden.dedup_by_key(|&mut (at, imported, _)| (at, imported));
            for (at, imported_layer, imported_path) in forbidden {
                rule.violations.push(LayerViolation {
                    path: file.path.to_string(),
                    line: reader.of(file)?.position(at).0,
                    layer: layer.name.clone(),
                    imported_path: imported_path.to_owned(),
                    imported_layer: imported_layer.clone(),
                });
            }
        }
        Ok(rules.into_values().collect())
    }
}

impl LayerViolation {
    pub(crate) fn message(&self) -> String {
        let LayerViolation { layer, imported_path, imported_layer, .. } = self;
        format!("imports {imported_path}, but layer {layer} may not import layer {imported_layer}")
    }
}

impl fmt::Display for LayerViolation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{} {}", self.path, self.line, self.message())
    }
}

impl LayerRule {
    pub(crate) fn print_all(rules: &[LayerRule], out: &mut Printer) {
        const VIOLATIONS_SHOWN: usize = 5;
        let listed =
            |names: &[String]| if names.is_empty() { "no other layer".to_owned() } else { names.join(", ") };
        for LayerRule { layer, can_import, importers, violations } in rules {
            out.ink(Ink::Heading, format!("Layer {layer}:"));
            out.put(format!(
                " may import {}; may be imported by {}\n",
                listed(can_import),
                listed(importers)
            ));
            for violation in violations.iter().take(VIOLATIONS_SHOWN) {
                out.put("  ").ink(Ink::Alert, "broken:").put(format!(" {violation}\n"));
            }
            if violations.len() > VIOLATIONS_SHOWN {
                out.put(format!(
                    "  … {} more (`arac findings --rule layer`)\n",
                    violations.len() - VIOLATIONS_SHOWN
                ));
            }
        }
    }
}
