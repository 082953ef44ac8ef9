//! The operations. Each writes a patch from one draft, for any language that `languages` describes.

pub mod extract;
pub mod inline;
pub mod relocate;
mod rename;
mod signature;
mod tidy;

use crate::change::Draft;
use crate::{Result, Step};

pub(crate) fn take(draft: &mut Draft<'_>, step: &Step) -> Result<()> {
    let before = draft.graph().clone();
    match step {
        Step::Rename { target, name, possible } => {
            return draft.advance(|scene, patch| rename::rename(scene, patch, target, name, *possible));
        }
        Step::Signature { target, change, possible } => {
            draft.advance(|scene, patch| signature::reshape(scene, patch, target, change, *possible))?;
        }
        Step::Move { target, file } => {
            let mut id = String::new();
            draft.advance(|scene, patch| relocate::prepare(scene, patch, target, file).map(|it| id = it))?;
            draft.advance(|scene, patch| relocate::relocate(scene, patch, &id, file))?;
        }
        Step::Extract { lines, name, types } => {
            draft.advance(|scene, patch| extract::extract(scene, patch, lines, name, types))?;
        }
        Step::Inline { line } => draft.advance(|scene, patch| inline::inline(scene, patch, line))?,
    }
    tidy::tidy(draft, &before)
}
