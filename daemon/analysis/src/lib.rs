//! Who uses what, what a change reaches, and the shape of a project, as functions of one view.
//!
//! Invariant: a list that may be incomplete says so. Each is a [`Page`] that counts the rows left out, a
//! guess is marked `possible`, and uses of the same name that reach nothing are counted.
//!
//! - `usage`: references, calls and overrides of one declaration.
//! - `structure`: files and packages as graphs; cycles, layers, metrics, centrality.
//! - `queries`: `outline`, `refs`, `calls`, `graph`, `context`, `preflight`.
//! - `impact`: from targets or git's changes to all that they reach.
//! - `findings`: what is wrong or suspect, also as SARIF.
//!
//! The only I/O of its own is asking git, and the baseline's file.

mod conventions;
mod findings;
mod impact;
mod lines;
pub mod markdown;
mod page;
mod queries;
mod structure;
mod targets;
mod usage;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use aracne_query::Query;

pub use findings::*;
pub use impact::*;
pub use page::{Limit, Page};
pub use queries::*;
pub use structure::*;
pub use usage::{Call, Use, Uses, callees, callers, overridden, overriders, uses};

/// One view, and what has been derived from the whole of it.
pub struct Analysis<'g> {
    pub query: Query<'g>,
    derived: Arc<Derived>,
}

/// Keeps the derivations of the latest revision that was asked about.
#[derive(Default)]
pub struct Cache {
    latest: Mutex<Arc<Derived>>,
}

/// Each part is worked out when it is first needed.
#[derive(Default)]
struct Derived {
    revision: u64,
    files: OnceLock<Dependencies>,
    packages: OnceLock<Dependencies>,
    centrality: OnceLock<Arc<Centrality>>,
    earlier_centrality: Option<Arc<Centrality>>,
}

impl Cache {
    /// That of this revision or of an earlier one, if any was worked out. Costs nothing.
    pub fn latest_centrality(&self) -> Option<Arc<Centrality>> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).latest_centrality()
    }
}

impl Derived {
    fn latest_centrality(&self) -> Option<Arc<Centrality>> {
        self.centrality.get().or(self.earlier_centrality.as_ref()).cloned()
    }
}

impl<'g> Analysis<'g> {
    /// `revision` numbers the query's view: equal numbers must mean the same graph.
    pub fn new(query: Query<'g>, cache: &Cache, revision: u64) -> Analysis<'g> {
        let mut latest = cache.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if latest.revision == revision {
            return Analysis { query, derived: latest.clone() };
        }
        let earlier_centrality = latest.latest_centrality();
        let derived = Arc::new(Derived { revision, earlier_centrality, ..Derived::default() });
        if revision > latest.revision {
            *latest = derived.clone();
        }
        Analysis { query, derived }
    }
}

/// Declares an enum whose cases are words in `--json`, in gRPC and on the command line.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$case_meta:meta])* $case:ident = $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        pub enum $name {
            $($(#[$case_meta])* #[serde(rename = $word)] $case,)*
        }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$case,)*];

            pub fn as_str(self) -> &'static str {
                match self {
                    $($name::$case => $word,)*
                }
            }
        }

        impl std::str::FromStr for $name {
            type Err = aracne_query::Error;

            fn from_str(word: &str) -> Result<$name, Self::Err> {
                $name::ALL.iter().copied().find(|case| case.as_str() == word).ok_or_else(|| {
                    aracne_query::Error::Invalid(format!("`{word}` is none of {}", [$($word),*].join(", ")))
                })
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str(self.as_str())
            }
        }
    };
}
use words;
