//! The incremental resolver and the graph. Knows no parser, no I/O and no language by name.
//!
//! - `graph`: one immutable revision, whose parts are shared with the revisions around it.
//! - `resolve`: one file's references, followed through scopes, imports and types.
//! - `update`: from changed files to the next revision, redoing only the look-ups that they touch.
//! - `view`: resources, IDs, edges and problems, as queries see them.

mod graph;
mod resolve;
mod update;
mod view;

pub use graph::{
    Answer, Answers, CallCounts, File, FileId, Graph, Link, OpenCall, Outside, OutsideLink, Placed, Problem,
    Resolution, Role, SymbolRef,
};
pub use resolve::{Heritage, Reach};
pub use update::{Change, Delta};
pub use view::{Decl, Edge, Finding, Reference, Resource, id_tokens, outside_edge, reference_edge};
