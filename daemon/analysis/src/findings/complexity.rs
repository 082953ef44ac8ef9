//! Counts a function's branches from its text, since facts keep no control flow.

use aracne_topology::Decl;

/// Fewer bytes than this are hardly a branch with what it guards.
const BYTES_PER_BRANCH: usize = 16;

/// Whether it is long enough to be worth counting.
pub(super) fn may_exceed(function: Decl<'_>, branches: usize) -> bool {
    function.detail().span.range().len() > branches * BYTES_PER_BRANCH
}

/// Conditions, loops, cases, handlers and short-circuit operators, outside comments and strings.
pub(super) fn branches(function: Decl<'_>, source: &[u8]) -> usize {
    let (mut rest, lexicon) = (&source[function.detail().span.range()], &function.file.profile().lexicon);
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let is_branch = |token: &[u8]| lexicon.branches.iter().any(|it| it.as_bytes() == token);
    let mut count = 0;
    while let [first, after @ ..] = rest {
        let length = if is_word(first) || matches!(first, b'.' | b'$') {
            let length = 1 + after.iter().take_while(|it| is_word(it)).count();
            count += usize::from(is_branch(&rest[..length]));
            length
        } else if *first == b' ' {
            let sign = after.iter().take_while(|it| it.is_ascii_punctuation()).count();
            let stands_apart = after.get(sign).is_some_and(u8::is_ascii_whitespace);
            count += usize::from(stands_apart && is_branch(&after[..sign]));
            1
        } else {
            lexicon.comment_length(rest).or_else(|| lexicon.literal_length(rest)).unwrap_or(1)
        };
        rest = &rest[length..];
    }
    count
}
