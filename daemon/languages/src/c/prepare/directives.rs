//! Takes the directives out of the code.
//!
//! Every branch of an `#if` stays where each holds whole declarations or statements. Where the branches
//! cut across the syntax, only one can.

use std::ops::Range;

use super::conditions::{Truth, truth};
use super::tokens::Token;

/// Deeper groups are read as if they had no conditions.
const MAX_DEPTH: usize = 64;
/// Starts the line of a condition that the default build does not meet.
pub const UNMET: &str = "\n-";

#[derive(Default)]
pub struct Split<'s> {
    pub code: Vec<Token<'s>>,
    /// The lines of `#include` and `#define`, as ranges of all the tokens.
    pub directives: Vec<Range<usize>>,
    /// From each of these bytes on, the code is under this condition: a line for each `#if` around it.
    pub conditions: Vec<(u32, String)>,
}

struct Branch {
    /// Where it starts in the code.
    first: usize,
    /// Whether it is the one that is taken.
    truth: Truth,
    /// `#if 0`, or C++ in a header of C.
    is_dead: bool,
}

struct Group {
    branches: Vec<Branch>,
    /// Its directives so far, which tell its branches from those of other groups.
    spelling: String,
    outer_length: usize,
}

pub fn split<'s>(tokens: &[Token<'s>], is_cpp: bool) -> Split<'s> {
    let mut split = Split { code: Vec::with_capacity(tokens.len()), ..Split::default() };
    let (mut groups, mut condition, mut too_deep) = (Vec::<Group>::new(), String::new(), 0);
    let mut next = 0;
    for line in tokens.chunk_by(|_, later| !later.starts_line) {
        let range = next..next + line.len();
        next = range.end;
        if line[0].text != b"#" {
            split.code.extend(line);
            continue;
        }
        let [_, directive, rest @ ..] = line else { continue };
        match directive.text {
            b"define" | b"include" | b"include_next" | b"import" => {
                let is_dead = groups.iter().any(|it| it.branches.last().is_some_and(|branch| branch.is_dead));
                split.directives.extend((!is_dead).then_some(range));
                continue;
            }
            b"if" | b"ifdef" | b"ifndef" if groups.len() == MAX_DEPTH => too_deep += 1,
            b"endif" if too_deep > 0 => too_deep -= 1,
            _ if too_deep > 0 => {}
            b"if" | b"ifdef" | b"ifndef" | b"elif" | b"elifdef" | b"elifndef" | b"else" => {
                if directive.text.starts_with(b"if") {
                    groups.push(Group {
                        branches: Vec::new(),
                        spelling: String::new(),
                        outer_length: condition.len(),
                    });
                }
                let Some(group) = groups.last_mut() else { continue };
                let is_guard = range.start < 4 && is_guard(line, &tokens[next..]);
                let own = if is_guard { Truth::YES } else { truth(directive.text, rest, is_cpp) };
                group.open(line, own, split.code.len(), &mut condition);
            }
            b"endif" => {
                let Some(group) = groups.pop() else { continue };
                condition.truncate(group.outer_length);
                group.choose(&mut split.code);
            }
            _ => continue,
        }
        split.conditions.push((line[0].start, condition.clone()));
    }
    split
}

fn is_guard(line: &[Token<'_>], after: &[Token<'_>]) -> bool {
    matches!(after, [_, define, name, ..] if define.text == b"define" && line.iter().any(|it| it.text == name.text))
}

impl Group {
    fn open(&mut self, line: &[Token<'_>], own: Truth, first: usize, condition: &mut String) {
        let truth = self.branches.iter().fold(own, |truth, earlier| truth.and(earlier.truth.not()));
        self.spelling.extend(line[1..].iter().take(24).map(|token| String::from_utf8_lossy(token.text)));
        let is_dead =
            truth == Truth::NO && (self.spelling.ends_with("if0") || self.spelling.contains("__cplusplus"));
        self.branches.push(Branch { first, truth, is_dead });
        condition.truncate(self.outer_length);
        if truth != Truth::YES {
            let mark = if truth == Truth::NO { UNMET } else { "\n?" };
            *condition += &format!("{mark}{:x}", aracne_model::Name::of(&self.spelling).0 as u32);
        }
        // Only its end matters from here on, and a long chain of `#elif` must not be hashed again each time.
        if self.spelling.len() > 256 {
            self.spelling = condition[self.outer_length..].to_owned();
        }
    }

    /// Drops from the code the branches that cannot be parsed beside the others.
    fn choose(&self, code: &mut Vec<Token<'_>>) {
        let end = code.len();
        let ends = self.branches.iter().skip(1).map(|branch| branch.first).chain([end]);
        let all: Vec<(&Branch, Range<usize>)> =
            self.branches.iter().zip(ends).map(|(it, end)| (it, it.first..end)).collect();
        let live = || all.iter().filter(|(branch, _)| !branch.is_dead);
        let start = self.branches[0].first;
        let keeps_all =
            is_between_items(&code[..start]) && live().all(|(_, range)| is_whole(&code[range.clone()]));
        let chosen = live()
            .find(|(branch, _)| branch.truth.holds)
            .or_else(|| live().find(|(_, range)| is_balanced(&code[range.clone()])));
        let is_kept =
            |branch: &Branch, range| !branch.is_dead && (keeps_all || chosen.is_some_and(|it| it.1 == range));
        let dropped: Vec<_> = all.iter().filter(|(branch, range)| !is_kept(branch, range.clone())).collect();
        for (_, range) in dropped.into_iter().rev() {
            code.drain(range.clone());
        }
    }
}

fn is_between_items(before: &[Token<'_>]) -> bool {
    let Some(last) = before.last() else { return true };
    let mut depth = 0;
    let mut opener = || {
        before.iter().rev().take(400).find(|token| {
            depth +=
                i32::from(matches!(token.text, b")" | b"}")) - i32::from(matches!(token.text, b"(" | b"{"));
            depth < 0
        })
    };
    match last.text {
        b"," => opener().is_none_or(|it| it.text == b"{"),
        text => matches!(text, b";" | b"{" | b"}" | b":" | b")") || last.is_like_macro(),
    }
}

fn is_whole(branch: &[Token<'_>]) -> bool {
    let (Some(first), Some(last)) = (branch.first(), branch.last()) else { return true };
    !matches!(first.text, b"else" | b":" | b"," | b"{")
        && (matches!(last.text, b";" | b"}" | b"," | b":") || (first.is_like_macro() && last.text == b")"))
        && is_balanced(branch)
}

fn is_balanced(branch: &[Token<'_>]) -> bool {
    let mut depth = 0;
    let never_below = branch.iter().all(|token| {
        depth += i32::from(matches!(token.text, b"(" | b"{")) - i32::from(matches!(token.text, b")" | b"}"));
        depth >= 0
    });
    never_below && depth == 0
}
