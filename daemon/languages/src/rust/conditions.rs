//! `cfg` predicates, as text with no spaces.
//!
//! Invariant: the default build is the same on every machine: 64-bit Linux, debug, default features.

use crate::common::Node;

/// Deeper predicates count as false.
const MAX_DEPTH: usize = 32;

const TARGET: &[&str] = &[
    "true",
    "unix",
    "debug_assertions",
    "panic=\"unwind\"",
    "target_arch=\"x86_64\"",
    "target_endian=\"little\"",
    "target_env=\"gnu\"",
    "target_family=\"unix\"",
    "target_os=\"linux\"",
    "target_pointer_width=\"64\"",
];

/// A token tree's text, without spaces and comments.
pub fn spelled(tokens: Node<'_>) -> String {
    let mut text = String::new();
    for token in tokens.all_children().filter(|token| !token.is_comment()) {
        text += &if token.kind() == "token_tree" { spelled(token).into() } else { token.text() };
    }
    text
}

/// The predicates of a list, split at its own commas.
fn parts(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_separator = move |letter: char| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ',' && depth == 0
    };
    list.split(is_separator).filter(|part| !part.is_empty())
}

fn operator(predicate: &str) -> Option<(&str, &str)> {
    predicate.strip_suffix(')')?.split_once('(')
}

/// Whether a list of predicates can hold only when tests are built.
pub fn needs_test(list: &str) -> bool {
    fn needs(predicate: &str, depth: usize) -> bool {
        match operator(predicate).filter(|_| depth < MAX_DEPTH) {
            Some(("all", list)) => parts(list).any(|part| needs(part, depth + 1)),
            Some(("any", list)) => !list.is_empty() && parts(list).all(|part| needs(part, depth + 1)),
            _ => predicate == "test",
        }
    }
    list.contains("test") && parts(list).any(|part| needs(part, 0))
}

/// The settings that predicates are tested against.
pub trait Build {
    /// Nothing if it may be either on or off.
    fn setting(&self, name: &str) -> Option<bool>;

    /// The predicate that a macro puts on each item given to it.
    fn macro_condition(&self, name: &str) -> Option<&str>;

    /// Whether no predicate of the list is false. `macro(name)` stands for that macro's predicate.
    fn allows(&self, list: &str) -> bool {
        self.combined(list, false, 0) != Some(false)
    }

    /// `all` of a list if `decisive` is false, `any` if it is true.
    fn combined(&self, list: &str, decisive: bool, depth: usize) -> Option<bool> {
        let mut result = Some(!decisive);
        for part in parts(list) {
            match self.holds(part, depth + 1) {
                Some(value) if value == decisive => return Some(decisive),
                Some(_) => {}
                None => result = None,
            }
        }
        result
    }

    fn holds(&self, predicate: &str, depth: usize) -> Option<bool> {
        match operator(predicate).filter(|_| depth < MAX_DEPTH) {
            Some(("all", list)) => self.combined(list, false, depth),
            Some(("any", list)) => self.combined(list, true, depth),
            Some(("not", list)) => self.combined(list, false, depth).map(|value| !value),
            Some(("macro", name)) => {
                self.combined(self.macro_condition(name).unwrap_or_default(), false, depth)
            }
            _ => self.setting(predicate),
        }
    }
}

pub fn is_set_by_default_target(name: &str) -> bool {
    TARGET.contains(&name) || name.starts_with("target_has_atomic")
}

/// Whether Cargo or the compiler decides this setting, as opposed to a `--cfg` flag.
pub fn is_ordinary(name: &str) -> bool {
    TARGET.contains(&name)
        || matches!(name, "test" | "windows")
        || ["feature=", "target_", "panic="].iter().any(|start| name.starts_with(start))
}
