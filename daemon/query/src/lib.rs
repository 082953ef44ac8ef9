//! Answers, as functions of one view of the graph.
