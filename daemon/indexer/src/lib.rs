//! Keeps the graph equal to the disk.
