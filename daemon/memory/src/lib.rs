//! Project memory, anchored to code.
