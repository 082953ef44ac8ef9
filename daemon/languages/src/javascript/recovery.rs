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

const RESERVED: &str = "break case catch class const continue debugger default delete do else export extends finally \
                        for function if import in instanceof new return super switch this throw try typeof var void \
                        while with";

pub(super) fn lower(b: &mut Builder<'_>, root: Node<'_>, grammar: &'static Grammar, flavour: Flavour) {
    respelling::lower_respelled(b, root, grammar, respell, |b, root| {
        braces::lower_mended(b, root, grammar, &STARTERS, |b, root| lower::file(b, root, flavour));
    });
}

fn respell(source: &[u8]) -> Option<Vec<u8>> {
    let mut text = source.to_vec();
    separate_signatures(source, &mut text);
    disguise_attributes(&mut text);
    (text != source).then_some(text)
}

/// JavaScript's grammar refuses a reserved word as the name of a JSX attribute: `<label class="a" for="b">`.
pub(super) fn disguise_attributes(text: &mut [u8]) {
    for at in memchr::memchr_iter(b'=', text).collect::<Vec<_>>() {
        let start = at - text[..at].iter().rev().take_while(|byte| byte.is_ascii_lowercase()).count();
        let is_attribute = text[..start].last().is_some_and(u8::is_ascii_whitespace)
            && matches!(text.get(at + 1), Some(b'"' | b'\'' | b'{'));
        if is_attribute && RESERVED.split(' ').any(|word| word.as_bytes() == &text[start..at]) {
            text[start] = b'_';
        }
    }
}

/// Without a semicolon before it, the `<T>` of a call signature is taken for the arguments of the type above.
fn separate_signatures(source: &[u8], text: &mut [u8]) {
    let mut above = &b""[..];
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
}

fn opens_type_parameters(code: &[u8]) -> bool {
    let Some(rest) = code.strip_prefix(b"<") else { return false };
    let rest = rest.strip_prefix(b"const ").unwrap_or(rest);
    let after = &rest[rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count()..];
    rest.is_empty() || [&b">("[..], b",", b" =", b" extends "].iter().any(|next| after.starts_with(next))
}
