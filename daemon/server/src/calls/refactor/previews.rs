//! What was last shown of some steps, so that applying them writes that or nothing.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use aracne_indexer::View;
use aracne_model::ContentHash;
use aracne_refactor::{Outcome, Step};

const REMEMBERED: usize = 32;

struct Preview {
    steps: Vec<Step>,
    /// The files that it would change, as they were. `None` is no file.
    files: Vec<(String, Option<ContentHash>)>,
}

#[derive(Default)]
pub struct Previews(Mutex<VecDeque<Preview>>);

impl Previews {
    pub fn keep(&self, steps: &[Step], outcome: &Outcome) {
        let files = outcome
            .files
            .iter()
            .map(|it| (it.path.clone(), it.before.as_deref().map(ContentHash::of)))
            .collect();
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.truncate(REMEMBERED - 1);
        all.push_front(Preview { steps: steps.to_vec(), files });
    }

    /// Forgets the preview of these steps. Gives one of its files that has changed since.
    pub fn take(&self, steps: &[Step], view: &View) -> Option<String> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let index = all.iter().position(|it| it.steps == steps)?;
        let mut files = all.remove(index)?.files.into_iter();
        files.find(|(path, then)| view.graph.file_at(path).map(|it| it.content) != *then).map(|it| it.0)
    }
}
