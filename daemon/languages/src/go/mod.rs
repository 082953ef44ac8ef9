//! go.

use crate::common::Reader;

pub static READERS: &[Reader] = &[];
