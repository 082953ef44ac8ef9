//! Facts, resources and configuration: the words that the daemon's crates share. No I/O.

pub mod config;
mod conventions;
pub mod dotenv;
mod facts;
mod grams;
mod language;
mod lexicon;
pub mod mixins;
mod name;
mod resource;
pub mod route;
mod sources;
mod written;

pub use conventions::{Conventions, TestFile, looks_like_source};
pub use facts::*;
pub use grams::{ASCII_IN_DISGUISE, Gram, Grams};
pub use language::{Checks, Dialect, Imported, Language, Modules, Placement, Profile, Project, Site, Traits};
pub use lexicon::{Lexicon, Quote};
pub use name::{ContentHash, Name};
pub use resource::{Confidence, EdgeKind, ResourceKind, WarningKind};
pub use sources::{Outdated, Sources, Succession};
pub use written::{Description, Subject, Written};
