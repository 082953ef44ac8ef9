//! Reads a file that has syntax errors: its own, or those that the grammar only imagines.

use super::lower::{self, Flavour};
use crate::common::{Builder, Grammar, Node, braces, respelling};

/// The words that a declaration can begin with.
const STARTERS: [&str; 13] = [
    "@",
    "async",
    "class",
    "const",
    "export",
    "function",
    "interface",
    "let",
    "private",
    "protected",
    "public",
    "static",
    "var",
];

pub(super) fn lower(b: &mut Builder<'_>, root: Node<'_>, grammar: &'static Grammar, flavour: Flavour) {
    respelling::lower_respelled(b, root, grammar, separate_signatures, |b, root| {
        braces::lower_mended(b, root, grammar, &STARTERS, |b, root| lower::file(b, root, flavour));
    });
}

/// Without a semicolon before it, the `<T>` of a call signature is taken for the arguments of the type above.
fn separate_signatures(source: &[u8]) -> Option<Vec<u8>> {
    let (mut text, mut above) = (source.to_vec(), &b""[..]);
    for (line, copy) in source.split(|&byte| byte == b'\n').zip(text.split_mut(|&byte| byte == b'\n')) {
        let code = line.trim_ascii();
        if code.is_empty() || [&b"//"[..], b"/*", b"*"].iter().any(|mark| code.starts_with(mark)) {
            continue;
        }
        let goes_on = above.ends_with(b"=>") || above.last().is_none_or(|last| b"{([,;=:|&?".contains(last));
        if !goes_on && opens_type_parameters(code) && line[0].is_ascii_whitespace() {
            copy[0] = b';';
        }
        above = code;
    }
    (text != source).then_some(text)
}

fn opens_type_parameters(code: &[u8]) -> bool {
    let Some(rest) = code.strip_prefix(b"<") else { return false };
    let rest = rest.strip_prefix(b"const ").unwrap_or(rest);
    let after = &rest[rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count()..];
    rest.is_empty() || [&b">("[..], b",", b" =", b" extends "].iter().any(|next| after.starts_with(next))
}
