//! Counts a function's branches from its text, since facts keep no control flow.

use aracne_topology::Decl;
use memchr::memmem;

use crate::conventions::family;

/// Fewer bytes than this are hardly a branch with what it guards.
const BYTES_PER_BRANCH: usize = 16;

/// Whether it is long enough to be worth counting.
pub(super) fn may_exceed(function: Decl<'_>, branches: usize) -> bool {
    function.detail().span.range().len() > branches * BYTES_PER_BRANCH
}

/// Conditions, loops, cases, handlers and short-circuit operators, outside comments and strings.
pub(super) fn branches(function: Decl<'_>, source: &[u8]) -> usize {
    let (mut rest, language) = (&source[function.detail().span.range()], family(function.file));
    let (is_rust, has_hash_comments) = (language == "rust", matches!(language, "python" | "ruby" | "bash"));
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let past = |text: &[u8], from: usize, end: &[u8]| {
        memmem::find(&text[from..], end).map_or(text.len(), |at| from + at + end.len())
    };
    let mut count = 0;
    while !rest.is_empty() {
        let length = match rest {
            [first, ..] if is_word(first) || *first == b'.' => {
                let length = 1 + rest[1..].iter().take_while(|it| is_word(it)).count();
                count += usize::from(match &rest[..length] {
                    b"if" | b"elif" | b"elsif" | b"for" | b"while" | b"case" | b"catch" | b"except"
                    | b"rescue" => true,
                    b"and" | b"or" => has_hash_comments,
                    _ => false,
                });
                length
            }
            [b'#', ..] if has_hash_comments => past(rest, 1, b"\n"),
            [b'/', b'/', ..] if !has_hash_comments => past(rest, 2, b"\n"),
            [b'/', b'*', ..] if !has_hash_comments => past(rest, 2, b"*/"),
            [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => past(rest, 3, &rest[..3]),
            [b'`', ..] => past(rest, 1, b"`"),
            // A lifetime, not a character.
            [b'\'', first, second, ..] if is_rust && *first != b'\\' && *second != b'\'' => 1,
            [b'"' | b'\'', ..] => quoted(rest),
            [b' ', b'&', b'&', b' ' | b'\r' | b'\n', ..] | [b' ', b'|', b'|', b' ' | b'\r' | b'\n', ..] => {
                count += 1;
                3
            }
            [b'=', b'>', ..] => {
                count += usize::from(is_rust);
                2
            }
            _ => 1,
        };
        rest = &rest[length..];
    }
    count
}

/// The length of the string that `text` starts with. It ends with its line at the latest.
fn quoted(text: &[u8]) -> usize {
    let mut at = 1;
    while text.get(at).is_some_and(|&byte| byte != text[0] && byte != b'\n') {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    (at + 1).min(text.len())
}
