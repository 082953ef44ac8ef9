//! Indexes into the flat arrays of one file's [`Facts`](super::Facts).

use std::marker::PhantomData;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The position of something that the source does not spell out.
pub const NOWHERE: u32 = u32::MAX;

macro_rules! index_type {
    ($name:ident) => {
        #[derive(
            Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
        )]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl From<u32> for $name {
            fn from(index: u32) -> $name {
                $name(index)
            }
        }

        impl From<$name> for u32 {
            fn from(id: $name) -> u32 {
                id.0
            }
        }
    };
}

index_type!(SymbolId);
index_type!(ExprId);
index_type!(TextId);

impl SymbolId {
    /// The file's own module.
    pub const FILE: SymbolId = SymbolId(0);
}

impl ExprId {
    pub const ABSENT: ExprId = ExprId(0);
    pub const UNKNOWN: ExprId = ExprId(1);
    pub const NULL: ExprId = ExprId(2);

    pub fn is_present(self) -> bool {
        self != ExprId::ABSENT
    }
}

impl TextId {
    pub const EMPTY: TextId = TextId(0);
}

/// Where a length, and then that many items, stand in [`Facts::lists`](super::Facts::lists). 0 is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct List<T>(pub u32, PhantomData<T>);

impl<T> List<T> {
    pub const EMPTY: List<T> = List::at(0);

    pub const fn at(offset: u32) -> List<T> {
        List(offset, PhantomData)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// A range of a file's raw bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, position: u32) -> bool {
        self.start <= position && position < self.end
    }

    /// The smallest span that covers both.
    #[must_use]
    pub fn to(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}
