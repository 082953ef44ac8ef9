//! From what a step wants to change to checked, whole files.
//!
//! - `patch`: splices, whose text remembers where it came from.
//! - `render`: a patch as new bytes, each with its origin.
//! - `verify`: the comparison of two graphs through those origins.
//! - `draft`: the repository as the steps so far would leave it.
//! - `outcome`: what all of them add up to.

mod draft;
mod outcome;
mod patch;
mod render;
mod verify;

pub(crate) use draft::Draft;
pub use outcome::{FileChange, Leftover, LeftoverKind, Outcome, Replaced};
pub(crate) use patch::{Code, Patch};
