//! Names as 64-bit hashes of their text.
//!
//! A hash needs no table shared between files: extraction takes no lock, stored facts load without
//! renumbering, and a name that nobody uses any more costs nothing.

use serde::{Deserialize, Serialize};
use xxhash_rust::{const_xxh3, xxh3};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Name(pub u64);

impl Name {
    /// The name of a lambda, an object literal or a file's own module.
    pub const ANONYMOUS: Name = Name::constant("");
    /// The name of every [`Kind::Glob`](crate::Kind::Glob).
    pub const GLOB: Name = Name::constant("*");
    /// The member that stands for its whole module, as `module.exports = x` does.
    pub const MODULE_VALUE: Name = Name::constant("=");
    /// The field of a class whose value is its companion object, and of that object whose value is the class.
    pub const COMPANION: Name = Name::constant("<companion>");

    pub fn of(text: &str) -> Name {
        Name::of_bytes(text.as_bytes())
    }

    pub fn of_bytes(text: &[u8]) -> Name {
        Name(xxh3::xxh3_64(text))
    }

    /// The same value as [`Name::of`], at compile time.
    pub const fn constant(text: &str) -> Name {
        Name(const_xxh3::xxh3_64(text.as_bytes()))
    }

    /// A name for the ordered pair of this one and `other`.
    #[must_use]
    pub const fn with(self, other: u64) -> Name {
        let mixed = (self.0.rotate_left(23) ^ other).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mixed = (mixed ^ (mixed >> 32)).wrapping_add(self.0).wrapping_mul(0xD6E8_FEB8_6659_FD93);
        Name(mixed ^ (mixed >> 29))
    }
}

/// Identifies a file's bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ContentHash(pub u128);

impl ContentHash {
    pub fn of(bytes: &[u8]) -> ContentHash {
        ContentHash(xxh3::xxh3_128(bytes))
    }
}
