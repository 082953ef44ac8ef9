//! The imports that the shown code needs.

use std::ops::Range;

use aracne_model::{Expr, ExprId, Facts, Flags, Kind, Span, SymbolId};
use aracne_topology::{Decl, File, Graph};
use rustc_hash::FxHashSet;

use super::excerpt::Shown;
use crate::text;

/// A declaration's expressions stand together, but for a few, such as the types in a comment above it.
const MAX_STRAYS: usize = 8;

pub fn write(out: &mut Vec<u8>, source: &[u8], shown: &Shown<'_>, graph: &Graph) {
    let facts = &*shown.file.facts;
    let needed = needed(shown, graph);
    let mut statements: Vec<Span> = needed.iter().map(|&id| facts.detail(id).span).collect();
    statements.retain(|span| span.end > span.start && !shown.has_byte(span.start));
    statements.sort_unstable();
    statements.dedup();
    if statements.is_empty() {
        return;
    }
    let brackets = shown.file.profile().import_brackets;
    brackets.into_iter().for_each(|(open, _)| text::push_lines(out, open.as_bytes()));
    for statement in statements {
        out.extend(brackets.map(|_| b'\t'));
        write_statement(out, source, facts, statement, &needed);
    }
    brackets.into_iter().for_each(|(_, close)| text::push_lines(out, close.as_bytes()));
}

/// A statement of several lines loses its indent, and the lines that only list names which are not needed.
fn write_statement(out: &mut Vec<u8>, source: &[u8], facts: &Facts, statement: Span, needed: &[SymbolId]) {
    if text::count_lines(&source[statement.range()]) == 1 {
        return text::push_lines(out, &source[statement.range()]);
    }
    let first = needed.iter().find(|&&id| facts.detail(id).span == statement).copied().unwrap_or_default();
    let siblings = facts.list(facts.detail(facts.symbol(first).parent).members);
    let names: Vec<SymbolId> = siblings.filter(|&id| statement.contains(facts.symbol(id).at)).collect();
    let start = statement.start as usize;
    let indent = source
        .get(text::line_start(source, start)..start)
        .filter(|it| it.trim_ascii().is_empty())
        .unwrap_or_default();
    for line in text::lines(source, statement.range()) {
        let mut listed =
            names.iter().filter(|&&id| line.contains(&(facts.symbol(id).at as usize))).peekable();
        let is_unneeded = listed.peek().is_some() && !listed.any(|id| needed.contains(id));
        let count =
            |brackets: &[u8]| source[line.clone()].iter().filter(|byte| brackets.contains(byte)).count();
        let is_inner = line.start != start && line.end != statement.end as usize;
        if !(is_unneeded && is_inner && count(b"({") == count(b")}")) {
            let line = &source[line];
            text::push_lines(out, line.strip_prefix(indent).unwrap_or(line));
        }
    }
}

fn needed(shown: &Shown<'_>, graph: &Graph) -> Vec<SymbolId> {
    let (file, facts) = (shown.file, &*shown.file.facts);
    let (mut needed, mut seen) = (Vec::new(), FxHashSet::default());
    for id in shown.nodes.iter().flat_map(|&node| expressions(node, shown)).map(ExprId) {
        let Expr::Name { name, scope, at, .. } = facts.expr(id) else { continue };
        if !shown.has_byte(at) || !seen.insert(name) {
            continue;
        }
        let modules = || facts.ancestry(scope).filter(|&id| facts.symbol(id).kind == Kind::Module);
        let visible = |&id: &SymbolId| !facts.symbol(id).is(Flags::EXPORT_ONLY);
        let mut declared =
            modules().map(|module| facts.members_named(module, facts.name(name)).filter(visible).peekable());
        if let Some(mut declared) = declared.find_map(|mut it| it.peek().is_some().then_some(it)) {
            // One further down, as in a script's main block, counts only if nothing above declares the name.
            let first = declared.next();
            let all = first.into_iter().chain(declared.filter(|&id| facts.symbol(id).at < at));
            needed.extend(all.filter(|&id| facts.symbol(id).kind == Kind::Import));
        } else if let Some(module) = modules().find(|&id| facts.symbol(id).is(Flags::HAS_GLOBS))
            && comes_from_afar(file, id, graph)
        {
            needed.extend(facts.members_named(module, aracne_model::Name::GLOB).filter(visible));
        }
    }
    needed
}

/// Whether a name that the file does not declare reaches outside its module, as through a glob import.
fn comes_from_afar(file: &File, name: ExprId, graph: &Graph) -> bool {
    let node = Decl { file, id: file.facts.owner(name) }.node();
    let is_afar = |other: &File| other.placement().module != file.placement().module;
    match node.links().iter().find(|link| link.expr == name) {
        Some(link) => graph.file(link.target.file).is_some_and(|other| is_afar(other)),
        None => file.resolution.outside_links.iter().any(|link| link.expr == name),
    }
}

/// A range of expressions that holds all of a node's, found without looking at the rest of the file's.
fn expressions(node: Decl<'_>, shown: &Shown<'_>) -> Range<u32> {
    let facts = &*node.file.facts;
    let (all, span) = (facts.exprs.len() as u32, node.detail().span);
    let last_member = facts.list(node.detail().members).next_back().unwrap_or(node.id);
    let is_own = |&(_, owner): &(ExprId, SymbolId)| (node.id..=last_member).contains(&owner);
    let (Some(first), Some(last)) =
        (facts.owners.iter().position(is_own), facts.owners.iter().rposition(is_own))
    else {
        return 0..all;
    };
    let (start, end) = (facts.owners[first].0.0, facts.owners.get(last + 1).map_or(all, |&(next, _)| next.0));
    let is_stray = |&id: &u32| {
        facts.expr(ExprId(id)).position().is_some_and(|at| !span.contains(at) && !shown.has_byte(at))
    };
    let start = (0..start).rev().filter(is_stray).nth(MAX_STRAYS).unwrap_or(0);
    start..(end..all).filter(is_stray).nth(MAX_STRAYS).unwrap_or(all)
}
