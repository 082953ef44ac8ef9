//! Copies a tree-sitter tree into an array, parents first.
//!
//! tree-sitter's cursor takes a fifth of the time of parsing to do that, so `flat.c` reads the subtrees itself.
//! The test below holds it to what the cursor gives.

use std::ffi::c_void;

use tree_sitter::ffi::TSNode;

#[repr(C)]
#[derive(Debug, PartialEq)]
pub(super) struct Entry {
    pub kind: u16,
    /// Punctuation has none, and no children.
    pub field: u16,
    pub start: u32,
    pub end: u32,
    pub parent: u32,
    /// The index after its last descendant, which is its next sibling if it has one.
    pub after: u32,
}

unsafe extern "C" {
    fn aracne_flatten(
        root: TSNode,
        is_punctuation: *const bool,
        max_depth: u32,
        entries: *mut Entry,
        capacity: u32,
        on_error: unsafe extern "C" fn(*mut c_void, u32),
        context: *mut c_void,
    ) -> u32;
}

/// The entries, and where the errors start. Nothing if the tree is too deep. `is_punctuation` is by kind.
pub(super) fn flatten(
    tree: &tree_sitter::Tree,
    is_punctuation: &[bool],
    max_depth: usize,
) -> Option<(Vec<Entry>, Vec<u32>)> {
    unsafe extern "C" fn note_error(errors: *mut c_void, start: u32) {
        // SAFETY: it is the list below, which nothing else uses during the call.
        unsafe { (*errors.cast::<Vec<u32>>()).push(start) }
    }
    assert_eq!(is_punctuation.len(), tree.language().node_kind_count());
    let (root, capacity) = (tree.root_node(), tree.root_node().descendant_count());
    let (mut entries, mut errors) = (Vec::with_capacity(capacity), Vec::<u32>::new());
    // SAFETY: the table has every kind, and the function initialises as many entries as it says, within the capacity.
    unsafe {
        let count = aracne_flatten(
            root.into_raw(),
            is_punctuation.as_ptr(),
            max_depth as u32,
            entries.as_mut_ptr(),
            capacity as u32,
            note_error,
            (&raw mut errors).cast(),
        );
        entries.set_len(count as usize);
    }
    // The grammar may have supplied a hidden token, which no node shows.
    if root.has_error() && errors.is_empty() {
        errors.push(root.end_byte() as u32);
    }
    (!entries.is_empty()).then_some((entries, errors))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::common::Format;

    fn by_cursor(
        cursor: &mut tree_sitter::TreeCursor<'_>,
        parent: u32,
        entries: &mut Vec<Entry>,
        errors: &mut Vec<u32>,
    ) {
        let (node, index) = (cursor.node(), entries.len());
        let (start, end) = (node.start_byte() as u32, node.end_byte() as u32);
        let field = cursor.field_id().map_or(0, u16::from);
        entries.push(Entry { kind: node.kind_id(), field, start, end, parent, after: 0 });
        errors.extend((node.is_error() || node.is_missing()).then_some(start));
        if cursor.goto_first_child() {
            by_cursor(cursor, index as u32, entries, errors);
            while cursor.goto_next_sibling() {
                by_cursor(cursor, index as u32, entries, errors);
            }
            cursor.goto_parent();
        }
        entries[index].after = entries.len() as u32;
    }

    #[test]
    fn every_grammar_gives_what_the_cursor_does() {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/languages/fixtures");
        let paths = |folder| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let mut compared = 0;
        for fixture in paths(folder).flat_map(paths) {
            for file in std::fs::read_to_string(&fixture).unwrap_or_default().split("//# file: ").skip(1) {
                let (path, text) = file.split_once('\n').unwrap_or_default();
                let format = crate::classify(path.trim()).map(|dialect| &crate::reader(dialect).format);
                let Some(Format::Source { grammar, .. } | Format::Prepared { grammar, .. }) = format else {
                    continue;
                };
                // The marks of expectations are syntax errors in some languages, which is welcome.
                let Some(tree) = grammar.parse(text.as_bytes()) else { continue };
                let (mut entries, mut errors) = (Vec::new(), Vec::new());
                by_cursor(&mut tree.walk(), 0, &mut entries, &mut errors);
                let flat = flatten(&tree, &vec![false; tree.language().node_kind_count()], 1_000).unwrap();
                assert!(
                    flat.0 == entries && (flat.1 == errors || errors.is_empty()),
                    "{path} of {fixture:?}"
                );
                compared += 1;
            }
        }
        assert!(compared > 100);
    }
}
