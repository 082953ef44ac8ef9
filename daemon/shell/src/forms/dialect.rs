//! Patterns of `grep`, in the syntax of Rust's `regex`.
//!
//! Invariant: a translation matches the lines that the pattern does. Where greps differ, or there is
//! no equivalent, there is no translation.

use aracne_proto::readers::bracket_length;

const SPECIAL: &str = r"\.+*?()|[]{}^$";
/// Operators of an extended pattern, which a basic one spells with a backslash.
const EXTENDED: &str = "+?(){}|";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Fixed,
    Basic,
    Extended,
    Rust,
}

pub fn translate(pattern: &str, dialect: Dialect) -> Option<String> {
    let mut out = String::new();
    match dialect {
        _ if pattern.is_empty() || pattern.contains('\n') => return None,
        // Older ripgreps refuse these.
        Dialect::Rust if [r"\<", r"\>", r"\b{"].iter().any(|it| pattern.contains(it)) => return None,
        Dialect::Rust => out.push_str(pattern),
        Dialect::Fixed => pattern.chars().for_each(|character| push_literal(&mut out, character)),
        Dialect::Basic | Dialect::Extended => posix(&mut out, pattern, dialect == Dialect::Basic)?,
    }
    Some(out)
}

fn push_literal(out: &mut String, character: char) {
    out.extend(SPECIAL.contains(character).then_some('\\'));
    out.push(character);
}

fn posix(out: &mut String, pattern: &str, is_basic: bool) -> Option<()> {
    let mut characters = pattern.chars();
    let (mut is_at_start, mut follows_repeat) = (true, false);
    while let Some(first) = characters.next() {
        let is_escaped = first == '\\';
        let character = if is_escaped { characters.next()? } else { first };
        let rest = characters.as_str();
        let is_operator = if EXTENDED.contains(character) { is_escaped == is_basic } else { !is_escaped };
        let is_repeat = is_operator && "*+?{".contains(character);
        let ends_branch = || rest.is_empty() || rest.starts_with(r"\)") || rest.starts_with(r"\|");
        match character {
            '*' if is_repeat && is_at_start && is_basic => out.push_str(r"\*"),
            // `a+?` and `(?i)` would mean something else to us.
            _ if is_repeat && (is_at_start || follows_repeat) => return None,
            '^' if is_operator && is_basic && !is_at_start => out.push_str(r"\^"),
            '$' if is_operator && is_basic && !ends_branch() => out.push_str(r"\$"),
            '[' if is_operator => {
                let length = bracket_length(rest.as_bytes())?;
                push_bracket(out, &rest[..length - 1])?;
                characters = rest[length..].chars();
            }
            _ if is_operator => out.push(character),
            'w' | 'W' | 's' | 'S' | 'b' | 'B' | '<' | '>' => out.extend(['\\', character]),
            _ if character.is_alphanumeric() || "`'".contains(character) => return None,
            _ => push_literal(out, character),
        }
        follows_repeat = is_operator && "*+?}".contains(character);
        is_at_start = is_operator && ("(|".contains(character) || character == '^' && is_at_start);
    }
    Some(())
}

fn push_bracket(out: &mut String, inside: &str) -> Option<()> {
    if ["[.", "[=", "--"].iter().any(|it| inside.contains(it)) || inside.starts_with(':') {
        return None;
    }
    out.push('[');
    for (at, character) in inside.char_indices() {
        let is_of_class = inside[at..].starts_with("[:") || character == ']' && inside[..at].ends_with(':');
        out.extend((r"\[]&~".contains(character) && !is_of_class).then_some('\\'));
        out.push(character);
    }
    out.push(']');
    Some(())
}
