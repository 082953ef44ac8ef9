//! From a name to what it refers to.

mod declarations;
mod extensions;
mod members;
mod modules;
mod scopes;
mod supertypes;

pub use declarations::Wanted;
pub(super) use declarations::keep_if_any;
pub(super) use extensions::could_be_same;
