//! The next view, while it is being built.

use std::sync::Arc;

use aracne_model::config::Config;
use aracne_topology::{Answers, Change, Delta, Graph};
use aracne_watch::Listing;

use super::examine::Finding;
use crate::changes::ChangeLog;
use crate::extraction::Extractions;
use crate::saver::Unsaved;
use crate::source::Source;
use crate::{ScanMode, View};

pub(super) struct Revision {
    view: View,
    mode: ScanMode,
    changes: Vec<Change>,
    /// A revision has these or `changes`, never both.
    pub answers: Vec<(Arc<str>, Answers)>,
    /// Files whose record differs, each as it was before.
    replaced: Vec<(Arc<str>, Option<Arc<Source>>)>,
}

impl Revision {
    pub fn new(old: &View, config: Arc<Config>, listing: Listing, mode: ScanMode) -> Self {
        let mut view = View { config, listing, revision: old.revision + 1, ..old.clone() };
        if mode != ScanMode::Incremental {
            view.graph = Graph::default();
        }
        Self { view, mode, changes: Vec::new(), answers: Vec::new(), replaced: Vec::new() }
    }

    pub fn take_in(&mut self, path: Arc<str>, finding: Finding) {
        let (new, skip) = match finding {
            Finding::Absent => (None, None),
            Finding::Skipped(reason) => (None, Some(reason)),
            Finding::Read(source) => {
                let skip = source.extraction.as_ref().err().cloned();
                (Some(Arc::new(source)), skip)
            }
        };
        let was_skipped = match skip.clone() {
            Some(reason) => self.view.skips.insert(path.clone(), reason),
            None => self.view.skips.remove(&path),
        };
        let old = match &new {
            Some(source) => self.view.sources.insert(path.clone(), source.clone()),
            None => self.view.sources.remove(&path),
        };

        let in_graph = self.view.graph.file_at(&path).map(|file| (file.dialect, file.content));
        match self.view.graph_entry(&path) {
            Some((dialect, content, facts)) if in_graph != Some((dialect, content)) => {
                self.changes.push(Change::Put { path: path.clone(), dialect, content, facts })
            }
            None if in_graph.is_some() => self.changes.push(Change::Remove { path: path.clone() }),
            _ => {}
        }
        let record = |source: &Arc<Source>| (source.content, source.stamp);
        if old.as_ref().map(record) != new.as_ref().map(record) || was_skipped != skip {
            self.replaced.push((path, old));
        }
    }

    pub fn resolve(&mut self) -> Delta {
        let (graph, delta) = match (self.changes.is_empty(), self.answers.is_empty()) {
            (true, true) => return Delta::default(),
            (true, false) => self.view.graph.with_answers(std::mem::take(&mut self.answers)),
            (false, _) => self.view.graph.apply(std::mem::take(&mut self.changes)),
        };
        self.view.graph = graph;
        delta
    }

    /// Cannot fail, so `extractions` never gets ahead of the published view.
    pub fn finish(self, delta: &Delta, extractions: &mut Extractions) -> (View, ChangeLog, Unsaved) {
        let mut changed = ChangeLog::default();
        let mut unsaved = Unsaved { everything: self.mode == ScanMode::Hard, ..Unsaved::default() };
        let resolved = delta.resolved.iter().filter_map(|&id| self.view.graph.file(id));
        unsaved.paths.extend(resolved.map(|file| file.path.clone()));
        // New users come first, so that facts which only moved to another file are not stored again.
        for new in self.replaced.iter().filter_map(|(path, _)| self.view.sources.get(path)) {
            if extractions.acquire(new.key(), &new.extraction) {
                unsaved.extractions.insert(new.key(), Some(new.extraction.clone()));
            }
        }
        for (path, old) in self.replaced {
            let new = self.view.sources.get(&path);
            changed.record(&path, old.as_ref().map(|old| old.content), new.map(|new| new.content));
            if let Some(key) = old.map(|old| old.key()).filter(|&key| extractions.release(key)) {
                unsaved.extractions.insert(key, None);
                self.view.recent.forget(key.content);
            }
            unsaved.paths.insert(path);
        }
        if self.mode != ScanMode::Incremental {
            // Every file was parsed again, and the earlier facts should not stay in memory beside the new.
            *extractions = Extractions::of(self.view.sources.values());
        }
        (self.view, changed, unsaved)
    }
}
