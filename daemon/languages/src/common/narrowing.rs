//! What is known of a variable at this point of a function, beyond its declaration.

use aracne_model::{ExprId, TextId};

/// A stack that follows the walk: `isinstance` tests and assignments push, and leaving a branch pops.
#[derive(Default)]
pub struct Narrowing {
    known: Vec<(TextId, ExprId)>,
}

impl Narrowing {
    /// From here on, `path` (a name, or text such as `self.pan`) has this value.
    /// [`ExprId::ABSENT`] hides what was known, as a new declaration of the name must.
    pub fn set(&mut self, path: TextId, value: ExprId) {
        self.known.push((path, value));
    }

    pub fn get(&self, path: TextId) -> Option<ExprId> {
        let (_, value) = self.known.iter().rev().find(|&&(other, _)| other == path)?;
        value.is_present().then_some(*value)
    }

    pub fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    pub fn mark(&self) -> usize {
        self.known.len()
    }

    /// Forgets all since `mark`, and gives it back, oldest first, for a caller that merges branches.
    pub fn undo(&mut self, mark: usize) -> Vec<(TextId, ExprId)> {
        self.known.split_off(mark)
    }
}
