//! What can be said of an `#if` without a build.
//!
//! Invariant: the default build is the same on every machine: 64-bit Linux with GCC. Of any other
//! macro nothing is sure, since a header or a flag may define it.

use super::tokens::Token;

/// Deeper conditions are unknown.
const MAX_DEPTH: usize = 32;

const DEFINED: &str = "__GNUC__ __STDC__ __linux __linux__ __unix __unix__ __x86_64__";
const UNDEFINED: &str = "WIN32 _AIX _MSC_VER _WIN32 _WIN64 __ANDROID__ __APPLE__ __BORLANDC__ __CYGWIN__ \
    __DragonFly__ __FreeBSD__ __HAIKU__ __MINGW32__ __MVS__ __NetBSD__ __OpenBSD__ __sun";

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Truth {
    /// If nothing else is defined.
    pub holds: bool,
    pub is_sure: bool,
}

impl Truth {
    pub const YES: Truth = Truth { holds: true, is_sure: true };
    pub const NO: Truth = Truth { holds: false, is_sure: true };
    const UNKNOWN: Truth = Truth { holds: false, is_sure: false };

    pub fn not(self) -> Truth {
        Truth { holds: !self.holds, ..self }
    }

    pub fn and(self, other: Truth) -> Truth {
        match self == Truth::NO || other == Truth::NO {
            true => Truth::NO,
            false => Truth { holds: self.holds && other.holds, is_sure: self.is_sure && other.is_sure },
        }
    }

    pub fn or(self, other: Truth) -> Truth {
        self.not().and(other.not()).not()
    }
}

/// `directive` is `if`, `ifndef`, `else` and so on, and `condition` the rest of its line.
pub fn truth(directive: &[u8], condition: &[Token<'_>], is_cpp: bool) -> Truth {
    match directive {
        b"else" => Truth::YES,
        b"ifndef" | b"elifndef" => evaluate(condition, is_cpp, 0).not(),
        _ => evaluate(condition, is_cpp, 0),
    }
}

fn evaluate(tokens: &[Token<'_>], is_cpp: bool, depth: usize) -> Truth {
    if depth > MAX_DEPTH {
        return Truth::UNKNOWN;
    }
    let part = |tokens| evaluate(tokens, is_cpp, depth + 1);
    if let Some(at) = operator(tokens, b"|") {
        return part(&tokens[..at]).or(part(&tokens[at + 2..]));
    }
    if let Some(at) = operator(tokens, b"&") {
        return part(&tokens[..at]).and(part(&tokens[at + 2..]));
    }
    let is_among = |names: &str, token: &Token<'_>| names.split(' ').any(|it| it.as_bytes() == token.text);
    match tokens {
        [first, rest @ ..] if first.text == b"!" => part(rest).not(),
        [first, rest @ ..] if first.text == b"defined" => part(rest),
        [first, inside @ .., last] if first.text == b"(" && last.text == b")" => part(inside),
        [name, ..] if name.text == b"__cplusplus" && !is_cpp => Truth::NO,
        [only] if is_among("1 __cplusplus", only) || is_among(DEFINED, only) => Truth::YES,
        [only] if only.text == b"0" || is_among(UNDEFINED, only) => Truth::NO,
        _ => Truth::UNKNOWN,
    }
}

/// Where a sign first stands twice, outside parentheses.
fn operator(tokens: &[Token<'_>], sign: &[u8]) -> Option<usize> {
    let mut depth = 0;
    tokens.windows(2).position(|pair| {
        depth += i32::from(pair[0].text == b"(") - i32::from(pair[0].text == b")");
        depth == 0 && pair[0].text == sign && pair[1].text == sign
    })
}
