//! Lists of declarations: those of a file, and those that fit what was typed.

use aracne_model::{Flags, Kind, SymbolId};
use aracne_topology::{Decl, File, Graph, id_tokens};

use crate::names::name_span;

/// Nodes, and the fields, variants and namespaces around them. Each comes with its depth, before its members.
pub fn outline(file: &File) -> Vec<(Decl<'_>, u32)> {
    let facts = &file.facts;
    let mut entries: Vec<(Vec<(u32, SymbolId)>, Decl<'_>)> = listed(file)
        .map(|decl| {
            let around = facts.ancestry(decl.id).map(|id| decl.at(id)).filter(|&it| is_listed(it));
            let mut way: Vec<_> = around.map(|it| (it.symbol().at.min(end_of(it)), it.id)).collect();
            way.reverse();
            (way, decl)
        })
        .collect();
    entries.sort_unstable();
    entries.into_iter().map(|(way, decl)| (decl, way.len() as u32 - 1)).collect()
}

/// Places a declaration that has no name. Past everything if it has no text either.
fn end_of(decl: Decl<'_>) -> u32 {
    Some(decl.detail().span.end).filter(|&end| end > 0).unwrap_or(u32::MAX)
}

fn listed(file: &File) -> impl Iterator<Item = Decl<'_>> {
    file.facts.symbol_ids().map(move |id| Decl { file, id }).filter(|&decl| is_listed(decl))
}

fn is_listed(decl: Decl<'_>) -> bool {
    let (symbol, parent) = (decl.symbol(), decl.at(decl.symbol().parent));
    if decl.is_file() || decl.name().is_empty() {
        return false;
    }
    let is_member = !matches!(symbol.kind, Kind::Import | Kind::Glob | Kind::Extension | Kind::TypeParameter);
    let holds_members = || {
        parent.is_file()
            || (parent.symbol().is(Flags::NODE) || parent.symbol().kind == Kind::Module)
                && !parent.symbol().kind.is_callable()
    };
    let is_piece = decl.detail().part_of != SymbolId::FILE;
    symbol.is(Flags::NODE)
        || is_member
            && !is_piece
            && !symbol.is(Flags::IN_BLOCK)
            && name_span(decl).is_some()
            && holds_members()
}

/// Whole names first, then by where the letters stand; code before tests, and short names before long.
pub fn find<'g>(graph: &'g Graph, typed: &str) -> Vec<Decl<'g>> {
    let mut parts: Vec<String> = id_tokens(typed.trim()).map(str::to_lowercase).collect();
    let wanted = parts.pop().unwrap_or_default();
    let is_inside = |decl: Decl<'g>| {
        let around = graph.id(decl).to_lowercase();
        let around = around.strip_suffix(&decl.name().to_lowercase()).unwrap_or(&around);
        parts.iter().all(|part| around.contains(part))
    };
    let mut found = Vec::new();
    for decl in graph.sources().into_iter().flat_map(listed) {
        if let Some(fit) = fit(&decl.name().to_lowercase(), &wanted)
            && (parts.is_empty() || is_inside(decl))
        {
            found.push(((fit, decl.is_test(), !typed.ends_with(decl.name()), decl.name().len()), decl));
        }
    }
    found.sort_by_key(|&(rank, _)| rank);
    found.into_iter().map(|(_, decl)| decl).collect()
}

/// Lower is better.
fn fit(name: &str, wanted: &str) -> Option<u8> {
    let mut letters = name.chars();
    wanted.chars().all(|letter| letters.any(|other| other == letter)).then(|| match name.find(wanted) {
        Some(0) if name.len() == wanted.len() => 0,
        Some(0) => 1,
        Some(_) => 2,
        None => 3,
    })
}
