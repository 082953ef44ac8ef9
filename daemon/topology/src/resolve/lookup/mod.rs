//! From a name to what it refers to.

mod declarations;
mod extensions;
mod includes;
mod indirect;
mod members;
mod modules;
mod namespaces;
mod open_classes;
mod overloading;
mod parts;
mod prototypes;
mod receivers;
mod scopes;
mod supertypes;

pub use declarations::Wanted;
pub(super) use declarations::keep_if_any;
pub(super) use extensions::could_be_same;
pub(super) use includes::Sight;
pub(super) use namespaces::{condition, is_macro};
pub use open_classes::open_class_key;
