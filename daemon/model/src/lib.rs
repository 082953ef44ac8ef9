//! Facts, resources and configuration: the words that the daemon's crates share.

pub mod config;
