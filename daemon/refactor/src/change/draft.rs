//! The repository as the steps so far would leave it: a graph that nobody publishes, over texts that
//! are on no disk.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use aracne_model::{ContentHash, Grams, NOWHERE, Outdated, Skip, Sources, Succession, Written};
use aracne_query::{Error, Query};
use aracne_topology::{Change, Decl, FileId, Graph};
use rayon::prelude::*;
use typed_arena::Arena;

use super::render::{Rewritten, render};
use super::verify::Comparison;
use super::{FileChange, Outcome, Patch};
use crate::Result;
use crate::code::{Scene, text};

pub(crate) struct Draft<'g> {
    base: Query<'g>,
    graph: Graph,
    files: BTreeMap<String, FileChange>,
    /// From the IDs that declarations have now to those that they had at first, where they differ.
    first_ids: BTreeMap<String, String>,
    outcome: Outcome,
}

impl<'g> Draft<'g> {
    pub fn new(base: Query<'g>) -> Draft<'g> {
        let (files, first_ids, outcome) = Default::default();
        Draft { base, graph: base.graph.clone(), files, first_ids, outcome }
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Takes in the patch that `make` writes, unless it changes what a name means.
    pub fn advance(&mut self, make: impl FnOnce(&Scene<'_>, &mut Patch) -> Result<()>) -> Result<()> {
        let (mut patch, no_descriptions) = (Patch::default(), Written::default());
        let (rewritten, originals) = {
            let query = Query { graph: &self.graph, sources: &*self, written: &no_descriptions, ..self.base };
            let (texts, trees) = (Arena::new(), Arena::new());
            let scene = Scene::new(query, &texts, &trees);
            make(&scene, &mut patch)?;
            crate::code::imports::add(&scene, &mut patch)?;
            if patch.splices.is_empty() && patch.created.is_empty() {
                return Ok(());
            }
            let rewritten = render(&scene, &mut patch)?;
            let original =
                |it: &Rewritten| it.earlier.map(|id| scene.text(scene.file(id)).map(Arc::from)).transpose();
            let originals: Vec<Option<Arc<[u8]>>> = rewritten.iter().map(original).collect::<Result<_>>()?;
            (rewritten, originals)
        };
        let (graph, renamed) = self.resolved(&rewritten, &patch)?;
        self.follow_ids(renamed);
        let old = std::mem::replace(&mut self.graph, graph);
        for (file, before) in rewritten.into_iter().zip(originals) {
            self.record(file.earlier.and_then(|id| old.file(id)).map(|it| &*it.path), before, file);
        }
        if !patch.widened.is_empty() {
            patch.note(format!(
                "made visible where they are now used: {}",
                Vec::from_iter(patch.widened.clone()).join(", ")
            ));
        }
        self.outcome.notes.append(&mut patch.notes);
        self.outcome.leftovers.append(&mut patch.leftovers);
        Ok(())
    }

    /// The graph with these files, and each ID that differs in it with the one before.
    fn resolved(&self, files: &[Rewritten], patch: &Patch) -> Result<(Graph, Vec<(String, String)>)> {
        let mut by_size: Vec<&Rewritten> = files.iter().collect();
        by_size.sort_unstable_by_key(|it| std::cmp::Reverse(it.bytes.len()));
        let mut changes: Vec<Change> =
            by_size.into_iter().par_bridge().map(extracted).collect::<Result<_>>()?;
        let old = &self.graph;
        let left = patch.renamed.iter().filter_map(|it| old.file(it.0));
        changes.extend(left.map(|file| Change::Remove { path: file.path.clone() }));
        let (new, delta) = old.apply(changes);
        let rewritten = files.iter().filter_map(|it| Some((new.file_at(&it.path)?.id, it))).collect();
        let comparison = Comparison { old, new: &new, rewritten, blurs_types: patch.blurs_types };
        if let Some(fault) = comparison.fault(&delta) {
            let file = new.file(fault.file).expect("a fault is in a file");
            let bytes = match comparison.rewritten.get(&fault.file) {
                Some(rewritten) => Arc::from(&rewritten.bytes[..]),
                None => self.indexed(&file.path, file.content)?,
            };
            refuse!("{}, at {}", fault.what, text::site(&file.path, &bytes, fault.at));
        }
        let renamed =
            comparison.rewritten.par_iter().flat_map_iter(|(&id, _)| changed_ids(&comparison, id)).collect();
        Ok((new, renamed))
    }

    fn follow_ids(&mut self, renamed: Vec<(String, String)>) {
        let first = |(now, before): (String, String)| (now, self.first_ids.remove(&before).unwrap_or(before));
        let followed: Vec<_> = renamed.into_iter().map(first).collect();
        self.first_ids.extend(followed.into_iter().filter(|(now, first)| now != first));
    }

    fn record(&mut self, earlier: Option<&str>, before: Option<Arc<[u8]>>, file: Rewritten) {
        let mut entry = |path: &str, before| {
            let blank = || FileChange { path: path.to_owned(), before, ..FileChange::default() };
            self.files.remove(path).unwrap_or_else(blank)
        };
        let mut left = earlier.filter(|it| *it != file.path).map(|path| entry(path, before.clone()));
        let mut change = entry(&file.path, before.filter(|_| left.is_none()));
        if let Some(left) = &mut left {
            change.moved_from = left.moved_from.take().or(left.before.is_some().then(|| left.path.clone()));
            left.after = None;
        }
        change.after = Some(file.bytes.into());
        self.files.extend(left.into_iter().chain([change]).map(|it| (it.path.clone(), it)));
    }

    pub fn finish(mut self) -> Outcome {
        let decl = |graph: &Graph, id: &str| Some(graph.by_id(id)?.decl()?.file.content);
        for (now, first) in self.first_ids {
            let Some((then, later)) = decl(self.base.graph, &first).zip(decl(&self.graph, &now)) else {
                continue;
            };
            self.outcome.successions.extend([
                Succession { earlier: first.clone(), later: now.clone(), content: later },
                Succession { earlier: now, later: first, content: then },
            ]);
        }
        self.outcome.leftovers.sort_unstable();
        self.outcome.leftovers.dedup();
        self.outcome.files = self.files.into_values().filter(|it| it.before != it.after).collect();
        let written = self.outcome.files.iter().filter_map(|it| self.graph.file_at(&it.path));
        self.outcome.facts = written.map(|it| (it.content, it.dialect, it.facts.clone())).collect();
        self.outcome
    }
}

fn extracted(file: &Rewritten) -> Result<Change> {
    let unreadable = |why: &str| Error::Invalid(format!("{} could not be read afterwards: {why}", file.path));
    let dialect = aracne_languages::classify(&file.path).ok_or_else(|| unreadable("it is not source"))?;
    let facts = aracne_languages::extract(dialect, &file.bytes).map_err(|Skip(why)| unreadable(&why))?;
    let content = ContentHash::of(&file.bytes);
    Ok(Change::Put { path: file.path.as_str().into(), dialect, content, facts: Arc::new(facts) })
}

fn changed_ids(comparison: &Comparison<'_>, id: FileId) -> Vec<(String, String)> {
    let Comparison { old, new, .. } = comparison;
    let file = &**new.file(id).expect("it was rewritten");
    let mut by_place = BTreeMap::new();
    let mut found = Vec::new();
    for node in aracne_query::nodes(file).filter(|it| it.is_file() || it.symbol().at != NOWHERE) {
        let Some((origin, at)) = comparison.origin(id, node.symbol().at) else { continue };
        let earlier: &BTreeMap<(u32, bool), Decl<'_>> = by_place.entry(origin).or_insert_with(|| {
            let nodes = aracne_query::nodes(old.file(origin).expect("an origin"));
            let placed = nodes.filter(|it| it.is_file() || it.symbol().at != NOWHERE);
            placed.map(|it| ((it.symbol().at, it.symbol().kind.is_callable()), it)).collect()
        });
        let ids = earlier.get(&(at, node.symbol().kind.is_callable())).map(|&it| (new.id(node), old.id(it)));
        found.extend(ids.filter(|(now, before)| now != before));
    }
    found
}

impl Sources for Draft<'_> {
    fn indexed(&self, path: &str, content: ContentHash) -> std::result::Result<Arc<[u8]>, Outdated> {
        match self.files.get(path).and_then(|it| it.after.clone()) {
            Some(bytes) => Ok(bytes),
            None => self.base.sources.indexed_in_passing(path, content),
        }
    }

    fn read(&self, path: &str) -> io::Result<Arc<[u8]>> {
        self.read_up_to(path, self.base.config.read.max_file_size)
    }

    fn read_up_to(&self, path: &str, limit: u64) -> io::Result<Arc<[u8]>> {
        match self.files.get(path) {
            Some(change) => change.after.clone().ok_or(io::ErrorKind::NotFound.into()),
            None => self.base.sources.read_up_to(path, limit),
        }
    }

    fn real_path(&self, absolute: &Path) -> Option<String> {
        self.base.sources.real_path(absolute)
    }

    fn files_under(&self, folder: &str) -> Vec<Arc<str>> {
        self.sifted_files_under(folder, &|_| true)
    }

    fn sifted_files_under(&self, folder: &str, admits: &dyn Fn(&Grams) -> bool) -> Vec<Arc<str>> {
        let mut paths = self.base.sources.sifted_files_under(folder, admits);
        paths.retain(|path| !self.files.contains_key(&**path));
        let is_under = |path: &str| aracne_languages::common::paths::below(folder, path).is_some();
        let edited = self.files.values().filter(|it| it.after.is_some() && is_under(&it.path));
        paths.extend(edited.map(|it| Arc::from(&*it.path)));
        paths.sort_unstable();
        paths
    }
}
