//! Facts, resources and configuration: the words that the daemon's crates share. No I/O.

pub mod config;
mod facts;
mod grams;
mod language;
mod name;
mod resource;
mod sources;
mod written;

pub use facts::*;
pub use grams::{ASCII_IN_DISGUISE, Gram, Grams};
pub use language::{Checks, Dialect, Imported, Language, Modules, Placement, Profile, Project, Site, Traits};
pub use name::{ContentHash, Name};
pub use resource::{Confidence, EdgeKind, ResourceKind, WarningKind};
pub use sources::{Outdated, Sources};
pub use written::{Description, Subject, Written};
