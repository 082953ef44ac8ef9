//! Under [`Traits::OPEN_CLASSES`](crate::Traits::OPEN_CLASSES), a class lists the modules that are not plain
//! bases as static fields of these names, each with one module as its type.

/// Its methods come before those of the class.
pub const PREPENDED: &str = "<prepended>";
/// Its methods are the class's own static ones.
pub const EXTENDED: &str = "<extended>";
/// Its methods are static ones of each class that has this module as a base.
pub const PASSED_ON: &str = "<passed on>";
