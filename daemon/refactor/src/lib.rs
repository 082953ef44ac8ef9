//! Structural edits, as functions of one view. Nothing here writes.
//!
//! Invariant: each edit is resolved in memory before it is handed on. Every reference must reach what it
//! reached before and no warning may be new, or the step is refused with the site.
//! Held by `tests/e2e/refactor`, and measured by `tests/refactorings/run`.
//!
//! - `steps`: one module an operation, for all languages.
//! - `languages`: what those must be told about each. `rename` needs none of it.
//! - `code`: reading a file's tree, names and effects.
//! - `change`: patches, the draft that they add up to, and the comparison.
//! - `declaration`: edits that address a declaration by its ID.

/// Ends a step, and says why.
macro_rules! refuse {
    ($($why:tt)*) => {
        return Err(aracne_query::Error::Invalid(format!($($why)*)))
    };
}

/// Joins strings and [`change::Code`].
macro_rules! code {
    ($($part:expr),* $(,)?) => {
        $crate::change::Code::default()$(.then($part))*
    };
}

mod change;
mod code;
mod declaration;
mod languages;
mod steps;

use aracne_query::{Error, Query};

use change::Draft;
pub use change::{FileChange, Leftover, LeftoverKind, Outcome, Replaced};
pub use declaration::{Addressed, Placing};

type Result<T> = std::result::Result<T, Error>;

/// More would take longer than anyone waits.
pub const MAX_STEPS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Rename {
        target: String,
        name: String,
        possible: Possible,
    },
    Signature {
        target: String,
        change: Reshape,
        possible: Possible,
    },
    Move {
        target: String,
        file: String,
    },
    /// `types` are `NAME=TYPE`, for variables whose type the code does not spell.
    Extract {
        lines: String,
        name: String,
        types: Vec<String>,
    },
    Inline {
        line: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reshape {
    /// The present numbers of the first parameters, from 1, in their new order.
    Order(Vec<usize>),
    /// `PARAMETER=ARGUMENT`.
    Add(String),
    Remove(String),
}

/// What a rename, or a change of signature, does with a site that may or may not mean its target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Possible {
    /// As `Leave`, but one in a macro's text is refused: it would certainly be compiled.
    #[default]
    Unsaid,
    Leave,
    Change,
    Refuse,
}

/// Each step works on the result of those before. Needs a rayon pool whose threads can parse.
pub fn run(query: Query<'_>, steps: &[Step]) -> Result<Outcome> {
    if !(1..=MAX_STEPS).contains(&steps.len()) {
        refuse!("a plan holds 1 to {MAX_STEPS} steps, not {}", steps.len());
    }
    let mut draft = Draft::new(query);
    for (index, step) in steps.iter().enumerate() {
        steps::take(&mut draft, step).map_err(|error| match error {
            Error::Invalid(why) if steps.len() > 1 => {
                Error::Invalid(format!("step {} of {}: {why}", index + 1, steps.len()))
            }
            error => error,
        })?;
    }
    Ok(draft.finish())
}
