//! What became of one index.

use std::sync::Arc;

use aracne_topology::Graph;
use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum State {
    #[default]
    Taken,
    /// The files before the cut were taken.
    Truncated,
    Missing,
    Failed,
}

impl From<State> for &str {
    fn from(state: State) -> Self {
        match state {
            State::Taken => "taken",
            State::Truncated => "truncated",
            State::Missing => "missing",
            State::Failed => "failed",
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Refusal {
    pub path: String,
    pub reason: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Outcome {
    /// The indexer's program, or the index's path.
    pub source: String,
    pub project: String,
    pub state: State,
    pub message: String,
    pub files: u64,
    pub references: u64,
    pub corrections: u64,
    pub refused: Vec<Refusal>,
    #[serde(skip)]
    pub(crate) taken: Vec<Arc<str>>,
}

impl Outcome {
    pub fn of(source: &str, project: &str) -> Outcome {
        Outcome { source: source.to_owned(), project: project.to_owned(), ..Outcome::default() }
    }

    #[must_use]
    pub fn ended(self, state: State, message: impl Into<String>) -> Outcome {
        Outcome { state, message: message.into(), ..self }
    }

    /// Counts what the graph kept of its answers.
    pub fn count(&mut self, graph: &Graph) {
        let kept = self.taken.iter().filter_map(|path| graph.file_at(path)?.resolution.answers.as_ref());
        (self.files, self.corrections) =
            kept.fold((0, 0), |sum, it| (sum.0 + 1, sum.1 + it.sites.len() as u64));
    }

    fn name(&self) -> String {
        if self.project.is_empty() {
            self.source.clone()
        } else {
            format!("{} in {}", self.source, self.project)
        }
    }

    /// One line, if anything was taken.
    pub fn summary(&self) -> Option<String> {
        let Outcome { files, references, corrections, .. } = self;
        (*files > 0).then(|| {
            format!("{}: {files} files, {references} references, {corrections} corrected\n", self.name())
        })
    }

    pub fn complaints(&self, most: usize) -> String {
        let mut text = if self.message.is_empty() {
            String::new()
        } else {
            format!("{}: {}\n", self.name(), self.message)
        };
        text.extend(
            self.refused.iter().take(most).map(|it| format!("{}: refused: {}\n", it.path, it.reason)),
        );
        if self.refused.len() > most {
            text += &format!("… {} more refused; --json lists them all\n", self.refused.len() - most);
        }
        text
    }
}

/// An indexer that is missing is no failure, so long as another gave something.
pub fn has_failed(outcomes: &[Outcome]) -> bool {
    outcomes.iter().any(|it| matches!(it.state, State::Failed | State::Truncated))
        || !outcomes.is_empty() && outcomes.iter().all(|it| it.files == 0)
}
