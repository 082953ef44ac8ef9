//! Names that a program of the project writes into source files, which may not be committed.

use aracne_model::Modules;
use rustc_hash::FxHashSet;

use super::notes;
use crate::common::{Builder, Node};

/// By convention, a generator puts this at the top of what it writes.
const STAMP: &[u8] = b"// Code generated ";

/// Notes what a generator's strings declare, and the names that it hands to its own functions as strings.
pub(super) fn note_names(b: &mut Builder<'_>, root: Node<'_>) {
    let source = b.source();
    if !memchr::memmem::find_iter(source, STAMP).any(|at| at > 0 && b"\"`".contains(&source[at - 1])) {
        return;
    }
    let mut noted = FxHashSet::default();
    for literal in root.descendants().filter(|node| node.kind().ends_with("string_literal")) {
        let text = literal.text();
        let text = text.trim_matches(['"', '`']);
        let declared = text.lines().flat_map(|line| line.split("\\n")).filter_map(declared_name);
        let is_passed = literal.parent().is_some_and(|list| list.kind() == "argument_list");
        let is_name = text.contains(char::is_uppercase) && text.chars().all(is_in_name);
        for name in declared.chain((is_passed && is_name).then_some(text)) {
            if noted.insert(name.to_owned()) {
                b.note(&notes::generated(name), "");
            }
        }
    }
}

fn declared_name(line: &str) -> Option<&str> {
    let (keyword, rest) = line.split_once(' ')?;
    let name = rest.split(|letter| !is_in_name(letter)).next()?;
    (super::STARTERS.contains(&keyword) && !name.is_empty()).then_some(name)
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// A generator's own tests hold its output as strings too, and write nothing.
pub(super) fn may_write(name: &str, project: &dyn Modules) -> bool {
    project.noting(&notes::generated(name)).iter().any(|path| !path.ends_with("_test.go"))
}
