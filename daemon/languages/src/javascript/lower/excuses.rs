//! Comments that tell the compiler to accept what follows, and so tell us too.

use aracne_model::{Flags, Span, SymbolId};

use crate::common::{Builder, Node};

pub(super) fn excuse_silenced_lines(b: &mut Builder<'_>, root: Node<'_>) {
    let source = b.source();
    if memchr::memmem::find(source, b"@ts-").is_none() {
        return;
    }
    for comment in root.descendants().filter(|node| node.is_comment()) {
        let text = comment.text();
        let text = text.trim_start_matches(['/', '*', ' ']);
        if text.starts_with("@ts-nocheck") {
            b.flag(SymbolId::FILE, Flags::UNCHECKED);
        } else if text.starts_with("@ts-ignore") || text.starts_with("@ts-expect-error") {
            b.unchecked(next_code_line(source, comment.end() as usize));
        }
    }
}

fn next_code_line(source: &[u8], mut start: usize) -> Span {
    let mut end = start;
    for (index, line) in source[start..].split_inclusive(|&byte| byte == b'\n').enumerate() {
        (start, end) = (end, end + line.len());
        let code = line.trim_ascii();
        if index > 0 && !code.is_empty() && !code.starts_with(b"//") {
            break;
        }
    }
    Span { start: start as u32, end: end as u32 }
}
