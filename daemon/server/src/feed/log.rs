//! The recent steps of the index, each under a number.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use serde::Serialize;

/// How many paths are remembered, over all steps. It also bounds the size of an answer.
const KEPT_PATHS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Changed,
    Removed,
    Affected,
}

pub type Step = Vec<(Arc<str>, Fate)>;

/// What happened after some revision. Paths start at the root, and each list is sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Update {
    /// What to ask from next time. Below 2^53, so JavaScript holds it exactly.
    pub revision: u64,
    /// The lists are empty, and anything may have changed.
    pub reload: bool,
    /// New, or with other bytes.
    pub changed: Vec<String>,
    pub removed: Vec<String>,
    /// With the same bytes, though what they refer to may differ.
    pub affected: Vec<String>,
}

pub struct Log {
    /// That of the last step.
    revision: u64,
    steps: VecDeque<Step>,
    paths: usize,
}

impl Log {
    pub fn starting_at(revision: u64) -> Log {
        Log { revision, steps: VecDeque::new(), paths: 0 }
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn push(&mut self, step: Step) {
        self.revision += 1;
        self.paths += step.len();
        self.steps.push_back(step);
        while self.paths > KEPT_PATHS {
            self.paths -= self.steps.pop_front().map_or(0, |oldest| oldest.len());
        }
    }

    /// A step that no list of paths describes.
    pub fn push_everything(&mut self) {
        *self = Log::starting_at(self.revision + 1);
    }

    pub fn since(&self, revision: u64) -> Update {
        let mut update = Update { revision: self.revision, ..Update::default() };
        let missed = self.revision.checked_sub(revision).and_then(|missed| usize::try_from(missed).ok());
        let Some(first) = missed.and_then(|missed| self.steps.len().checked_sub(missed)) else {
            return Update { reload: true, ..update };
        };
        let mut fates = BTreeMap::new();
        for (path, fate) in self.steps.range(first..).flatten() {
            let known = fates.entry(path).or_insert(*fate);
            if *fate != Fate::Affected {
                *known = *fate;
            }
        }
        for (path, fate) in fates {
            let list = match fate {
                Fate::Changed => &mut update.changed,
                Fate::Removed => &mut update.removed,
                Fate::Affected => &mut update.affected,
            };
            list.push(path.to_string());
        }
        update
    }
}

#[cfg(test)]
mod tests {
    use super::Fate::{Affected, Changed, Removed};
    use super::*;

    #[test]
    fn steps_merge_into_the_last_fate_of_each_file() {
        let mut log = Log::starting_at(10);
        log.push(vec![("a".into(), Changed), ("b".into(), Changed), ("c".into(), Removed)]);
        log.push(vec![("a".into(), Affected), ("b".into(), Removed), ("c".into(), Changed)]);
        let (changed, removed) = (vec!["a".into(), "c".into()], vec!["b".into()]);
        assert_eq!(log.since(10), Update { revision: 12, changed, removed, ..Update::default() });
        assert_eq!(log.since(11).affected, ["a"]);
        assert_eq!(log.since(12), Update { revision: 12, ..Update::default() });
    }

    #[test]
    fn a_revision_that_is_not_remembered_means_reload() {
        let mut log = Log::starting_at(10);
        (0..=KEPT_PATHS).for_each(|_| log.push(vec![("a".into(), Changed)]));
        let reloads = [0, 10, 11, log.revision() + 1, u64::MAX].map(|since| log.since(since).reload);
        assert_eq!(reloads, [true, true, false, true, true]);
    }
}
