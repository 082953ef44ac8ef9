//! Valid code that a grammar misreads, spelled in a way that it reads well.

use super::{Builder, Grammar, Node, Tree};

/// Runs `lower` on the tree or, if that has errors and the respelled text has fewer, on the tree of that.
/// `respell` keeps the text's length, so every position holds for both.
pub fn lower_respelled(
    b: &mut Builder<'_>,
    root: Node<'_>,
    grammar: &'static Grammar,
    respell: fn(&[u8]) -> Option<Vec<u8>>,
    lower: impl FnOnce(&mut Builder<'_>, Node<'_>),
) {
    let errors = b.facts().error_lines.len();
    let text = (errors > 0).then(|| respell(b.source())).flatten();
    let tree = text.as_deref().and_then(|text| Tree::parse(grammar, text).ok());
    match tree.filter(|tree| tree.error_positions().len() < errors) {
        Some(tree) => {
            b.syntax_errors(tree.error_positions());
            lower(b, tree.root());
        }
        None => lower(b, root),
    }
}
