//! The questions about one place in the code.

mod calls;
mod context;
mod diagram;
mod graph;
mod outline;
mod preflight;
mod refs;

pub use calls::{CallRow, Calls, CallsRequest, Direction};
pub use context::{Context, ContextEntry, ContextMode, ContextRequest, ContextSection};
pub use graph::{GraphEdge, GraphFormat, GraphMode, GraphNode, GraphRequest, Subgraph};
pub use outline::{Outline, OutlineEntry};
pub use preflight::{Preflight, PreflightRequest};
pub use refs::{Refs, RefsRequest, Site};
