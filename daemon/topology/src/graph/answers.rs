//! What a compiler said that a file's references reach.

use std::sync::Arc;

use aracne_model::{ContentHash, ExprId, Name};
use serde::{Deserialize, Serialize};

use crate::view::Decl;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answers {
    /// They hold only while the file has these bytes.
    pub content: ContentHash,
    /// Once in the graph, only those that differ from the resolver's own.
    pub sites: Vec<Answer>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    pub expr: ExprId,
    /// None for something outside the project.
    pub(crate) targets: Vec<Target>,
    /// What the resolver made of this reference when the answer came.
    pub(crate) own: Option<Name>,
}

/// A symbol, by what outlives both edits around it and the numbering of files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Target {
    pub path: Arc<str>,
    pub slot: u32,
    pub key: u32,
}

impl Answer {
    pub fn new(expr: ExprId, targets: &[Decl<'_>]) -> Answer {
        let target = |decl: &Decl<'_>| Target {
            path: decl.file.path.clone(),
            slot: decl.file.facts.slot_of(decl.id),
            key: decl.symbol().key,
        };
        Answer { expr, targets: targets.iter().map(target).collect(), own: None }
    }
}
