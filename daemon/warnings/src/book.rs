//! Every file's history, and its passage from one graph to the next.

use std::collections::{BTreeMap, BTreeSet};

use aracne_model::Confidence;
use aracne_topology::Graph;
use rayon::prelude::*;

use crate::history::FileHistory;
use crate::judge::{Verdict, judge};
use crate::{Step, Turnover, Warning, notice};

#[derive(Default)]
pub(crate) struct Book {
    /// By path. None is empty.
    pub files: BTreeMap<String, FileHistory>,
    /// The paths whose stored history is out of date.
    pub unsaved: BTreeSet<String>,
    /// By key. A warning that came and went again leaves no entry.
    pub turnover: BTreeMap<String, Turnover>,
}

/// One file's warnings, before a step and after it.
struct Case {
    path: String,
    history: FileHistory,
    earlier: BTreeMap<String, Warning>,
    verdict: Option<Verdict>,
}

impl Book {
    pub fn follow(&mut self, step: &Step) {
        let touched = touched_paths(step);
        // Calls on unknown receivers are not resolved again when a possible callee changes.
        let is_affected =
            |history: &FileHistory| history.targets().any(|it| touched.binary_search(&&*it.path).is_ok());
        let has_changed = |path: &&String| touched.binary_search(&path.as_str()).is_ok() || step.is_first;
        let known = self.files.iter().filter(|(path, history)| has_changed(path) || is_affected(history));
        let has_problems = |path: &str| {
            [step.old, step.new]
                .iter()
                .any(|it| it.file_at(path).is_some_and(|file| !file.resolution.problems.is_empty()))
        };
        let troubled = touched.iter().copied().filter(|path| !step.is_first && has_problems(path));
        let mut due = notice::suspicions(step, &touched);
        for path in known.map(|(path, _)| &**path).chain(troubled) {
            due.entry(path.to_owned()).or_default();
        }
        let cases = due.into_par_iter().map(|(path, suspicions)| self.review(step, path, suspicions));
        for case in cases.collect::<Vec<_>>() {
            self.settle(step, case);
        }
    }

    fn review(&self, step: &Step, path: String, suspicions: FileHistory) -> Case {
        let mut history = self.files.get(&path).cloned().unwrap_or_default();
        let earlier = by_key(warnings_of(step.old, &path, &history));
        history.merge(suspicions, false);
        let (old, new) = (step.old.file_at(&path), step.new.file_at(&path));
        if let Some((old, new)) = old.zip(new).filter(|(old, new)| old.content != new.content) {
            notice::follow_edit(&mut history, old, new);
        }
        let verdict = new.map(|file| judge(step.new, file, &history));
        Case { path, history, earlier, verdict }
    }

    /// Drops what no longer holds of a file, and notes which of its warnings are new.
    fn settle(&mut self, step: &Step, Case { path, history, mut earlier, verdict }: Case) {
        let before = self.files.remove(&path).unwrap_or_default();
        let (warnings, removals, reshapings) =
            verdict.map(|it| (it.warnings, it.removals, it.reshapings)).unwrap_or_default();
        let mut raised = BTreeMap::new();
        for (warning, _) in warnings {
            let is_new = earlier.remove(&warning.key).is_none() && !step.is_first;
            let is_told = history.raised.get(&warning.key).copied().or(is_new.then_some(false));
            raised.extend(is_told.map(|is_told| (warning.key.clone(), is_told)));
            if is_new {
                self.turn(Turnover::Raised(warning));
            }
        }
        earlier.into_values().for_each(|warning| self.turn(Turnover::Cleared(warning)));

        let history = FileHistory { removals, reshapings, raised };
        if history.lasting() != before.lasting() {
            self.unsaved.insert(path.clone());
        }
        if !history.is_empty() {
            self.files.insert(path, history);
        }
    }

    fn turn(&mut self, turnover: Turnover) {
        let (Turnover::Raised(warning) | Turnover::Cleared(warning)) = &turnover;
        if warning.confidence == Confidence::Resolved && self.turnover.remove(&warning.key).is_none() {
            self.turnover.insert(warning.key.clone(), turnover);
        }
    }
}

fn warnings_of(graph: &Graph, path: &str, history: &FileHistory) -> Vec<Warning> {
    let verdict = graph.file_at(path).map(|file| judge(graph, file, history));
    verdict.into_iter().flat_map(|it| it.warnings).map(|(warning, _)| warning).collect()
}

fn by_key(warnings: Vec<Warning>) -> BTreeMap<String, Warning> {
    warnings.into_iter().map(|warning| (warning.key.clone(), warning)).collect()
}

/// The files that changed, went or were resolved again. Sorted.
fn touched_paths<'g>(Step { old, new, delta, .. }: &Step<'g>) -> Vec<&'g str> {
    let resolved = delta.resolved.iter().filter_map(|&id| new.file(id));
    let removed = delta.removed.iter().filter_map(|&id| old.file(id));
    // A scan of every file starts from nothing, and so reports no file as removed.
    let is_rebuilt = !delta.changed.is_empty() && new.files().nth(delta.changed.len()).is_none();
    let all = is_rebuilt.then(|| old.files()).into_iter().flatten();
    let mut paths: Vec<&str> = resolved.chain(removed).chain(all).map(|file| &*file.path).collect();
    paths.sort_unstable();
    paths.dedup();
    paths
}
