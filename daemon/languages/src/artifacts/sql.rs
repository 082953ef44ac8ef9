//! The tables and indexes that SQL declares and names, in any dialect: it reads words, and no grammar.

use aracne_model::{Flags, Kind, Span, SymbolId};
use rustc_hash::FxHashMap;

use super::{declare, first_word, join_to_first, mention, span_of};
use crate::common::Builder;

/// May stand between `CREATE` and what is made. A temporary table is no resource.
const QUALITIES: &[&str] = &[
    "or",
    "replace",
    "unique",
    "unlogged",
    "virtual",
    "materialized",
    "clustered",
    "nonclustered",
    "fulltext",
];
/// May stand before a name.
const CONDITIONS: &[&str] = &["if", "not", "exists", "only", "concurrently", "table"];
const BEFORE_TABLES: &[&str] = &["from", "join", "into", "update", "table", "view", "references", "truncate"];
/// How a statement starts, and a word that it must have too.
const STATEMENTS: [(&str, &str); 10] = [
    ("select", "from"),
    ("with", "select"),
    ("insert", "into"),
    ("replace", "into"),
    ("merge", "using"),
    ("update", "set"),
    ("delete", "from"),
    ("alter", "table"),
    ("drop", "table"),
    ("truncate", "table"),
];

/// It comes with text that is pasted from a web page, and some databases take it for a space.
const NO_BREAK_SPACE: &[u8] = "\u{A0}".as_bytes();

/// A word, a name without its quotes, or one sign.
type Token<'s> = &'s [u8];

fn is(token: Option<&Token<'_>>, words: &[&str]) -> bool {
    token.is_some_and(|token| words.iter().any(|word| token.eq_ignore_ascii_case(word.as_bytes())))
}

fn tokens(text: &[u8]) -> Vec<Token<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(text));
    while let Some(&first) = rest.first() {
        let until = |end: &str| {
            memchr::memmem::find(&rest[1..], end.as_bytes()).map_or(rest.len(), |at| at + 1 + end.len())
        };
        let length = match rest {
            [b'-', b'-', ..] | [b'#', b' ', ..] => until("\n"),
            [b'/', b'*', ..] => until("*/"),
            [b'\'', ..] => until("'"),
            // An escape in the string of some code.
            [b'\\', _, ..] => 2,
            _ if rest.starts_with(NO_BREAK_SPACE) => NO_BREAK_SPACE.len(),
            _ if first.is_ascii_whitespace() || b"\"`[]".contains(&first) => 1,
            _ => {
                let word = first_word(rest);
                let length = word.windows(2).position(|pair| pair == NO_BREAK_SPACE).unwrap_or(word.len());
                tokens.push(&rest[..length.max(1)]);
                tokens[tokens.len() - 1].len()
            }
        };
        rest = &rest[length..];
    }
    tokens
}

/// The index of the last part of the name that starts at `at`, or after some conditions there.
fn name_at(tokens: &[Token<'_>], mut at: usize) -> Option<usize> {
    while is(tokens.get(at), CONDITIONS) {
        at += 1;
    }
    while is(tokens.get(at + 1), &["."]) {
        at += 2;
    }
    tokens.get(at).filter(|name| !first_word(name).is_empty()).map(|_| at)
}

/// The tables and indexes that some SQL names, each as the index of its token.
fn named(tokens: &[Token<'_>]) -> Vec<(Kind, usize)> {
    let (mut found, mut awaits_table) = (Vec::new(), false);
    for (at, token) in tokens.iter().enumerate().map(|(at, token)| (at, Some(token))) {
        if is(token, &["index", "trigger"]) {
            found.extend(
                name_at(tokens, at + 1).filter(|_| is(token, &["index"])).map(|name| (Kind::Index, name)),
            );
            awaits_table = true;
        } else if is(token, BEFORE_TABLES) || is(token, &["on"]) && std::mem::take(&mut awaits_table) {
            let mut next = name_at(tokens, at + 1);
            while let Some(name) = next {
                found.push((Kind::Table, name));
                // `FROM a, b`, `FROM a x, b`, `FROM a AS x, b`.
                let longest = if is(tokens.get(name + 1), &["as"]) { 3 } else { 2 };
                let comma = (name + 1..=name + longest).find(|&it| is(tokens.get(it), &[",", ")"]));
                let comma = comma.filter(|&it| tokens[it] == b"," && is(token, &["from"]));
                next = comma.and_then(|comma| name_at(tokens, comma + 1));
            }
        }
        awaits_table &= !is(token, &[";"]);
    }
    found.dedup();
    found
}

/// What a string of some code names, if it is a statement, or a piece of one in capitals.
pub fn named_in_string(text: &[u8]) -> Vec<(Kind, &[u8])> {
    let first =
        first_word(&text[text.iter().take_while(|it| it.is_ascii_whitespace() || **it == b'(').count()..]);
    // Prose has one capital.
    let is_one_case = first.iter().all(u8::is_ascii_uppercase) || first.iter().all(u8::is_ascii_lowercase);
    let statement = STATEMENTS.iter().find(|it| is_one_case && is(Some(&first), &[it.0]));
    let has_capitals =
        || text.split(u8::is_ascii_whitespace).any(|it| matches!(it, b"FROM" | b"JOIN" | b"INTO" | b"TABLE"));
    if statement.is_none() && !has_capitals() {
        return Vec::new();
    }
    let tokens = tokens(text);
    if statement.is_some_and(|it| !tokens.iter().any(|token| is(Some(token), &[it.1]))) && !has_capitals() {
        return Vec::new();
    }
    named(&tokens).into_iter().map(|(kind, at)| (kind, tokens[at])).collect()
}

/// A statement that makes or changes something.
struct Declaration {
    kind: Kind,
    first: usize,
    name: usize,
    is_new: bool,
}

fn declaration_at(tokens: &[Token<'_>], first: usize) -> Option<Declaration> {
    let is_new = is(tokens.get(first), &["create"]);
    if !is_new && !is(tokens.get(first), &["alter", "drop"]) {
        return None;
    }
    let what = (first + 1..).find(|&at| !is(tokens.get(at), QUALITIES))?;
    let kind = match tokens.get(what) {
        it if is(it, &["table", "view"]) => Kind::Table,
        it if is_new && is(it, &["index"]) => Kind::Index,
        _ => return None,
    };
    let name = name_at(tokens, what + 1).filter(|&name| !is(tokens.get(name), &["on"]))?;
    if is(tokens.get(name + 1), &["rename"]) && is(tokens.get(name + 2), &["to"]) {
        return Some(Declaration { kind, first, name: name_at(tokens, name + 3)?, is_new: true });
    }
    Some(Declaration { kind, first, name, is_new })
}

/// A table that a file only alters or drops is [`Flags::IMPLIED`], and refers to the one that is made.
pub fn read(b: &mut Builder<'_>, _: &str) -> Result<(), String> {
    let source = b.source();
    let tokens = tokens(source);
    let span = |at: usize| span_of(source, tokens[at]);
    let declarations: Vec<_> = (0..tokens.len()).filter_map(|at| declaration_at(&tokens, at)).collect();
    let mut firsts: FxHashMap<(Kind, String), SymbolId> = FxHashMap::default();
    let mut owners = vec![Some(SymbolId::FILE); tokens.len()];
    for (index, &Declaration { kind, first, name, is_new }) in declarations.iter().enumerate() {
        let next = declarations.get(index + 1).map_or(tokens.len(), |next| next.first).max(name + 1);
        let last = (name..next).find(|&at| tokens[at] == b";").unwrap_or(next - 1);
        let text = String::from_utf8_lossy(tokens[name]);
        let id = declare(b, kind, &text, span(name).start, Span::to(span(first), span(last)));
        b.symbol(id).flags.set(Flags::IMPLIED, !is_new);
        let whole = *firsts.entry((kind, text.to_lowercase())).or_insert(id);
        join_to_first(b, id, whole);
        owners[first..=last].fill(Some(whole));
        if is_new {
            b.symbol(whole).flags.remove(Flags::IMPLIED);
        }
        if !b.symbol(whole).is(Flags::IMPLIED) {
            owners[name] = None;
        }
    }
    let mut named = named(&tokens);
    // One mention stands for all the rows of a dump.
    named.dedup_by(|later, first| {
        is(tokens.get(later.1 - 1), &["into"]) && tokens[later.1] == tokens[first.1]
    });
    for (kind, at) in named {
        if let Some(owner) = owners[at] {
            mention(b, owner, kind, span(at), true);
        }
    }
    Ok(())
}
