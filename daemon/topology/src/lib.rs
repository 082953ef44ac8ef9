//! The incremental resolver and the graph.
