//! Where the grammar misjudges how far a declaration reaches.

use aracne_model::Span;

use super::GRAMMAR;
use crate::common::{Builder, Node, Tree};

/// A declaration's text. An indented body takes in the blank lines and comments up to the next declaration.
pub(super) fn extent(declaration: Node<'_>) -> Span {
    let mut last = declaration;
    while let Some(inner) = last_code(last) {
        last = inner;
    }
    Span { end: last.start() + last.bytes().trim_ascii_end().len() as u32, ..declaration.span() }
}

/// Nothing if a node has text of its own after its children, as a string has.
fn last_code(node: Node<'_>) -> Option<Node<'_>> {
    let after = &node.bytes()[(node.all_children().last()?.end() - node.start()) as usize..];
    let code = node.all_children().filter(|it| !it.is_comment() && !it.bytes().trim_ascii().is_empty());
    code.last().filter(|_| after.trim_ascii().is_empty())
}

/// Runs `lower` on the tree or, if that misreads valid code, on the tree of a text that spells it otherwise.
pub(super) fn lower_respelled(b: &mut Builder<'_>, root: Node<'_>, lower: fn(&mut Builder<'_>, Node<'_>)) {
    let text = respell(b, root);
    let tree = text.as_deref().and_then(|text| Tree::parse(&GRAMMAR, text).ok());
    match tree.filter(|tree| tree.error_positions().len() <= b.facts().error_lines.len()) {
        Some(tree) => {
            b.syntax_errors(tree.error_positions());
            lower(b, tree.root());
        }
        None => lower(b, root),
    }
}

fn respell(b: &Builder<'_>, root: Node<'_>) -> Option<Vec<u8>> {
    let (source, mut text) = (b.source(), None);
    let mut write = |at: usize, bytes: &[u8]| {
        text.get_or_insert_with(|| source.to_vec())[at..at + bytes.len()].copy_from_slice(bytes);
    };
    for node in root.descendants() {
        let (start, end) = (node.start() as usize, node.end() as usize);
        match node.kind() {
            // On a line of its own, `{ self: Cart =>` is read as a lambda that follows the class.
            "class_definition" | "trait_definition" | "object_definition" if node.field("body").is_none() => {
                let has_room = source.get(end).is_some_and(u8::is_ascii_whitespace);
                if let Some(body) = node.next().filter(|next| next.kind() == "block" && has_room) {
                    write(body.start() as usize, b" ");
                    write(end, b"{");
                }
            }
            // The type `super[Base].Item` becomes `Base#Item`.
            "generic_type" if node.bytes().starts_with(b"super[") && source[end - 1..].starts_with(b"].") => {
                write(start, b"      ");
                write(end - 1, b" #");
            }
            _ => {}
        }
    }
    text
}
