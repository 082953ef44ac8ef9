//! Reading code, for every step.
//!
//! - `scene`, `doc`: the files of one draft, each with its tree and its names by position.
//! - `target`, `family`: which declaration is meant, and which others must change with it.
//! - `functions`, `effects`, `mutation`, `types`: parameters and calls, what evaluating does, what may change, and spelled types.
//! - `imports`, `leftovers`, `text`: import lists, places that are left alone, and lines.

mod doc;
pub mod effects;
pub mod family;
pub mod functions;
pub mod imports;
pub mod leftovers;
pub mod mutation;
mod scene;
pub mod target;
pub mod text;
pub mod types;

use aracne_model::NOWHERE;
use aracne_topology::{Decl, FileId};

pub(crate) use aracne_languages::common::{Node, paths};
pub(crate) use doc::{Doc, Walk, binding};
pub(crate) use scene::Scene;

/// A byte of a file.
pub(crate) type Place = (FileId, u32);

/// Where a symbol's name stands or, if it is written nowhere, that of the nearest around it.
pub(crate) fn name_position(decl: Decl<'_>) -> u32 {
    let facts = &decl.file.facts;
    facts.ancestry(decl.id).map(|id| facts.symbol(id).at).find(|&at| at != NOWHERE).unwrap_or(NOWHERE)
}

/// Whether `word` is among some that stand between spaces.
pub(crate) fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|it| it == word)
}
