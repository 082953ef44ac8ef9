//! Recognising a reference, or its caller, in another version of a file, where every position differs.

use std::hash::BuildHasher;
use std::ops::Range;

use aracne_model::{Expr, ExprId, Facts, List, Name, SymbolId};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// How much of a chain such as `a.b().c` tells references apart.
const MAX_LINKS: usize = 4;

pub(crate) fn node_of(facts: &Facts, expr: ExprId) -> SymbolId {
    facts.node_around(facts.owner(expr))
}

/// Empty for the file itself.
pub(crate) fn local_id(facts: &Facts, node: SymbolId) -> &str {
    facts.text(facts.detail(node).local_id)
}

pub(crate) fn all_exprs(facts: &Facts) -> impl Iterator<Item = ExprId> + use<> {
    (0..facts.exprs.len() as u32).map(ExprId)
}

/// A reference, and what it is a member of, and so on.
pub(crate) fn chain(facts: &Facts, reference: ExprId) -> impl Iterator<Item = ExprId> {
    std::iter::successors(Some(reference), |&link| match facts.expr(link) {
        Expr::Member { object: inner, .. }
        | Expr::Call { callee: inner, .. }
        | Expr::New { class: inner, .. }
        | Expr::Apply { generic: inner, .. } => Some(inner),
        _ => None,
    })
}

pub(crate) fn spelling(facts: &Facts, reference: ExprId) -> String {
    let names =
        chain(facts, reference).map(|link| facts.reference_text(link)).filter(|name| !name.is_empty());
    let mut names: Vec<&str> = names.take(MAX_LINKS).collect();
    names.reverse();
    names.join(".")
}

/// By local ID, a hash that an edit to that node changes, and an edit elsewhere does not.
pub(crate) fn prints(facts: &Facts) -> FxHashMap<&str, Name> {
    let mut prints = FxHashMap::default();
    for id in all_exprs(facts) {
        let (node, expr) = (node_of(facts, id), facts.expr(id));
        let span = facts.detail(node).span;
        let offset = expr.position().map_or(0, |at| at.wrapping_sub(span.start));
        let text =
            if let Expr::Builtin { name } = expr { facts.text(name) } else { facts.reference_text(id) };
        let print = prints.entry(local_id(facts, node)).or_insert(Name(u64::from(span.end - span.start)));
        *print = print.with(FxBuildHasher.hash_one((std::mem::discriminant(&expr), offset, text)));
    }
    prints
}

/// A file's calls and their arguments, by the name that each is made through.
pub(crate) struct Calls(FxHashMap<ExprId, (ExprId, List<ExprId>)>);

impl Calls {
    pub fn of(facts: &Facts) -> Calls {
        let calls = all_exprs(facts).filter_map(|id| match facts.expr(id) {
            Expr::Call { callee, arguments } | Expr::New { class: callee, arguments } => {
                Some((called_name(facts, callee)?, (id, arguments)))
            }
            _ => None,
        });
        Calls(calls.collect())
    }

    pub fn names(&self) -> impl Iterator<Item = ExprId> {
        self.0.keys().copied()
    }

    /// A getter has none, though reading it is a call.
    pub fn arguments(&self, name: ExprId) -> List<ExprId> {
        self.0.get(&name).map_or(List::EMPTY, |&(_, arguments)| arguments)
    }

    /// Whether a call's result is its function's, as that of a final expression is. A getter's always counts.
    pub fn is_returned(&self, facts: &Facts, name: ExprId) -> bool {
        self.0.get(&name).is_none_or(|&(call, _)| facts.symbol(facts.owner(call)).value == call)
    }
}

fn called_name(facts: &Facts, callee: ExprId) -> Option<ExprId> {
    match facts.expr(callee) {
        Expr::Apply { generic, .. } => called_name(facts, generic),
        Expr::Prefer { first, second } => called_name(facts, second).or_else(|| called_name(facts, first)),
        expr => expr.position().map(|_| callee),
    }
}

/// Whether the call of the name at these bytes is a statement of its own, so that its result is dropped.
/// Facts keep only the expressions that carry types, so the text around it has to say.
pub(crate) fn is_statement(text: &[u8], name: Range<usize>) -> bool {
    text.get(..name.start).is_some_and(opens_statement) && text.get(name.end..).is_some_and(closes_statement)
}

fn opens_statement(before: &[u8]) -> bool {
    let is_receiver = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$.:".contains(byte);
    let before = &before[..before.iter().rposition(|byte| !is_receiver(byte)).map_or(0, |at| at + 1)];
    let (earlier, line) = before.split_at(memchr::memrchr(b'\n', before).map_or(0, |at| at + 1));
    match line.trim_ascii() {
        b"" | b"await" | b"go" | b"defer" => {
            !earlier.trim_ascii_end().last().is_some_and(|it| b"([,=+&|".contains(it))
        }
        line => line.ends_with(b"{") || line.ends_with(b";"),
    }
}

fn closes_statement(after: &[u8]) -> bool {
    let mut depth = 0;
    let close = after.iter().position(|&byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        byte == b')' && depth == 0
    });
    let rest = close.map_or(&[][..], |close| &after[close + 1..]);
    !rest.trim_ascii_start().first().is_some_and(|next| b".?[,)+-<>=&|".contains(next))
}
