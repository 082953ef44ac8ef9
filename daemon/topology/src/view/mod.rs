//! The graph as queries see it.
//!
//! Invariant: whatever is given as sorted, or by path, is in an order that depends on the sources alone.

mod edges;
mod findings;
mod ids;
mod references;
mod resource;

pub use edges::{Edge, outside_edge, reference_edge};
pub use findings::Finding;
pub use ids::id_tokens;
pub(crate) use ids::{artifact_id, plain_id};
pub use references::Reference;
pub use resource::{Decl, Resource};
