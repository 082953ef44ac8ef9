//! The declarations that appeared of late, which is where a moved or renamed one is looked for.
//!
//! They are remembered for a while, since a move is often two saves: first the copy, then the removal.

use std::collections::VecDeque;

use aracne_topology::{Decl, File, Graph, Resource};
use rustc_hash::FxHashSet;

/// How many are remembered from one step to the next.
const REMEMBERED: usize = 256;

#[derive(Default)]
pub struct Arrivals {
    /// The latest last.
    ids: VecDeque<String>,
}

impl Arrivals {
    /// Takes in one step, of whose new graph `changed` are files. Gives all recent arrivals in those files.
    pub fn step<'g>(&mut self, old: &Graph, new: &'g Graph, changed: &[&'g File]) -> Vec<Resource<'g>> {
        self.ids.drain(..self.ids.len().saturating_sub(REMEMBERED));
        let earlier: FxHashSet<&str> = self.ids.iter().map(String::as_str).collect();
        let differs = |file: &&&File| old.file_at(&file.path).is_none_or(|it| it.content != file.content);
        let (mut found, mut new_ids) = (Vec::new(), Vec::new());
        for node in changed.iter().filter(differs).flat_map(|file| nodes(file)) {
            let id = new.id(node);
            if earlier.contains(id.as_str()) {
                found.push(node.into());
            } else if old.by_id(&id).is_none() {
                found.push(node.into());
                new_ids.push(id);
            }
        }
        self.ids.extend(new_ids);
        found
    }

    /// All that still exist, in any file.
    pub fn recent<'g>(&self, graph: &'g Graph) -> Vec<Resource<'g>> {
        self.ids.iter().filter_map(|id| graph.by_id(id)).collect()
    }
}

pub(crate) fn nodes(file: &File) -> impl Iterator<Item = Decl<'_>> {
    file.facts.nodes().filter(|_| !file.dialect.is_manifest).map(move |id| Decl { file, id })
}
