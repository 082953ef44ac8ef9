//! The `verify` section: the rules that a change must keep.

use serde::{Deserialize, Serialize};

use super::section;

section! {
    Verify {
        layers: Vec<Layer> = Vec::new(),
        policies: Policies = Policies::default(),
    }
}

/// A part of the project, and the other parts that it may import.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(expecting = "an object with `name`, `paths` and `canImport`")]
pub struct Layer {
    pub name: String,
    /// Globs from the root. A file belongs to the first layer that matches it.
    pub paths: Vec<String>,
    #[serde(default, rename = "canImport", alias = "can_import")]
    pub can_import: Vec<String>,
}

section! {
    /// Limits on how far the metrics may move from the baseline.
    Policies {
        deny_new_cycles: bool = false,
        /// Public declarations that one package may gain.
        max_public_api_growth: Option<u32> = None,
        /// Other packages that one package may newly import or be imported by.
        max_coupling_increase: Option<u32> = None,
    }
}

impl Verify {
    /// The index of the first layer that is at fault, and why.
    pub(super) fn faulty_layer(&self) -> Option<(usize, String)> {
        let count = |name: &str| self.layers.iter().filter(|layer| layer.name == name).count();
        self.layers.iter().enumerate().find_map(|(index, layer)| {
            let unknown = layer.can_import.iter().find(|name| count(name) == 0);
            let unknown = unknown.map(|name| format!("`canImport` names `{name}`, which is no layer"));
            let repeated = (count(&layer.name) > 1).then(|| format!("two layers are named `{}`", layer.name));
            Some((index, repeated.or(unknown)?))
        })
    }
}
