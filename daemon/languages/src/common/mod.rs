//! What every language is written with.

pub mod braces;
mod builder;
pub mod docs;
mod flat;
pub mod flow;
pub mod licence;
pub mod locals;
mod narrowing;
pub mod paths;
mod reader;
pub mod respelling;
mod syntax;
pub mod tags;

pub use builder::{Builder, Word};
pub use narrowing::Narrowing;
pub use reader::{Format, Reader};
pub use syntax::{Grammar, MAX_NESTING, Node, Tree};
