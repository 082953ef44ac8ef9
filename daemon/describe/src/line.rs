//! A description as one line, within its limit.

use aracne_model::ResourceKind;
pub use aracne_query::plain;

/// Also cut to the kind's limit, as a long doc comment is.
pub fn fitted(text: &str, kind: ResourceKind) -> String {
    aracne_languages::common::docs::one_line(&plain(text), kind.description_budget())
}

pub fn is_oversized(text: &str, kind: ResourceKind) -> bool {
    text.chars().count() > kind.description_budget()
}
