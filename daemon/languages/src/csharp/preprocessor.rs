//! The grammar reads only the first branch of an `#if`. Where all of them make sense one after another,
//! all are read, so that nothing that some build uses looks unused or missing.

use aracne_model::{Flags, Kind};

use super::GRAMMAR;
use crate::common::{Builder, Node, Tree};

pub(super) fn lower_all_branches(b: &mut Builder<'_>, root: Node<'_>, lower: fn(&mut Builder<'_>, Node<'_>)) {
    let (mut open, mut skipped) = (Vec::new(), Vec::new());
    let has_conditions = memchr::memmem::find(b.source(), b"endif").is_some();
    for node in root.descendants().take_while(|_| has_conditions) {
        match node.kind() {
            "preproc_if" => open.push(node.span()),
            "preproc_else" => skipped.push(node.start()),
            // It may be for a build that no longer compiles, or that sees other declarations.
            "preproc_endif" => open.pop().into_iter().for_each(|start| b.unchecked(start.to(node.span()))),
            _ => {}
        }
    }
    let text = (!skipped.is_empty()).then(|| without_conditions(b.source()));
    let tree = text.as_deref().and_then(|text| Tree::parse(&GRAMMAR, text).ok());
    if let Some(tree) = tree.filter(|tree| tree.error_positions().is_empty()) {
        return lower(b, tree.root());
    }
    lower(b, root);
    for id in b.facts().symbol_ids().take_while(|_| !skipped.is_empty()) {
        let (kind, span) = (b.facts().symbol(id).kind, b.facts().detail(id).span);
        if matches!(kind, Kind::Class | Kind::Interface) && skipped.iter().any(|&at| span.contains(at)) {
            b.flag(id, Flags::OPEN);
        }
    }
}

fn without_conditions(source: &[u8]) -> Vec<u8> {
    let mut text = source.to_vec();
    for line in text.split_mut(|&byte| byte == b'\n') {
        let directive = line.trim_ascii_start().strip_prefix(b"#").map(<[u8]>::trim_ascii_start);
        if directive
            .is_some_and(|it| ["if", "el", "endif"].iter().any(|word| it.starts_with(word.as_bytes())))
        {
            line.fill(b' ');
        }
    }
    text
}
