//! Which files differ from some earlier moment.

use std::collections::BTreeMap;
use std::sync::Arc;

use aracne_model::ContentHash;

/// Root-relative paths, each list sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    pub added: Vec<String>,
    pub modified: Vec<String>,
    pub deleted: Vec<String>,
}

/// For each file that differs, its content then and now. A change that was undone leaves no entry.
#[derive(Clone, Default)]
pub(crate) struct ChangeLog(BTreeMap<Arc<str>, [Option<ContentHash>; 2]>);

impl ChangeLog {
    pub fn record(&mut self, path: &Arc<str>, before: Option<ContentHash>, now: Option<ContentHash>) {
        let then = self.0.remove(path).map_or(before, |[then, _]| then);
        if then != now {
            self.0.insert(path.clone(), [then, now]);
        }
    }

    pub fn extend(&mut self, later: &Self) {
        for (path, &[before, now]) in &later.0 {
            self.record(path, before, now);
        }
    }

    pub fn changes(&self) -> Changes {
        let mut changes = Changes::default();
        for (path, contents) in &self.0 {
            let list = match contents {
                [None, _] => &mut changes.added,
                [_, None] => &mut changes.deleted,
                _ => &mut changes.modified,
            };
            list.push(path.to_string());
        }
        changes
    }
}
