//! A block that is not closed yet makes the parser lose every declaration after it. The indentation
//! shows where it was meant to end, so a copy of the text is mended there and parsed again.
//!
//! Invariant: the copy is as long as the text, so every position holds for both.

use super::{Builder, Grammar, Node, Tree};

/// Runs `lower` on the tree or, if blocks are left open, on that of the mended text. A line that begins
/// with one of `starters` is a declaration, which ends the blocks that are indented as far as it is.
pub fn lower_mended(
    b: &mut Builder<'_>,
    root: Node<'_>,
    grammar: &'static Grammar,
    starters: &[&str],
    lower: impl FnOnce(&mut Builder<'_>, Node<'_>),
) {
    lower_mended_text(b, b.source(), root, grammar, starters, lower);
}

/// As [`lower_mended`], for a tree that was parsed from `parsed` and not from the file's own text.
pub fn lower_mended_text(
    b: &mut Builder<'_>,
    parsed: &[u8],
    root: Node<'_>,
    grammar: &'static Grammar,
    starters: &[&str],
    lower: impl FnOnce(&mut Builder<'_>, Node<'_>),
) {
    let text = (!b.facts().error_lines.is_empty()).then(|| mend(parsed, root, starters)).flatten();
    match text.as_deref().and_then(|text| Tree::parse(grammar, text).ok()) {
        Some(tree) => lower(b, tree.root()),
        None => lower(b, root),
    }
}

struct Opening {
    at: usize,
    indent: usize,
}

fn mend(source: &[u8], root: Node<'_>, starters: &[&str]) -> Option<Vec<u8>> {
    let tokens = || {
        root.descendants()
            .filter(|node| !node.bytes().trim_ascii().is_empty() && node.all_children().next().is_none())
    };
    let count = |kind: &str| tokens().filter(|token| token.kind() == kind).count();
    let mut lacking = (count("{") + count("${")).checked_sub(count("}")).filter(|&lacking| lacking > 0)?;
    let (mut text, mut open) = (source.to_vec(), Vec::<Opening>::new());
    let (mut indent, mut previous_end) = (0, 0);
    // The blanks after the last token of code, up to any comment.
    let (mut gap, mut follows_code) = (0..0, false);
    for token in tokens() {
        let at = token.start() as usize;
        let newline = source.get(previous_end..at).and_then(|blanks| memchr::memrchr(b'\n', blanks));
        if follows_code {
            gap = previous_end..at;
        }
        if let Some(newline) = newline {
            indent = at - (previous_end + newline + 1);
            let is_closer = token.kind() == "}";
            if is_closer || starters.iter().any(|starter| token.is(starter)) {
                let nearest =
                    open.iter().rev().take(lacking + 1).enumerate().find(|(_, it)| it.indent <= indent);
                let deeper = nearest.filter(|(_, block)| block.indent == indent).map(|(deeper, _)| deeper);
                let unclosed = deeper.map_or(0, |deeper| deeper + usize::from(!is_closer)).min(lacking);
                lacking -= unclosed;
                for block in open.drain(open.len() - unclosed..) {
                    // With no blank to spare, the block is not opened at all.
                    let (at, byte) = gap.next().map_or((block.at, b' '), |at| (at, b'}'));
                    text[at] = byte;
                }
            }
        }
        match token.kind() {
            "{" | "${" => open.push(Opening { at, indent }),
            "}" => drop(open.pop()),
            _ => {}
        }
        (previous_end, follows_code) = (token.end() as usize, !token.is_comment());
    }
    Some(text)
}
