//! What the name at a byte of a file means.
//!
//! Invariant: a meaning comes from a binding or a link, never from a matching name. The few methods
//! that a call on an unknown receiver may mean are marked.

use aracne_model::{Expr, ExprId, Facts, Flags, Kind, NOWHERE, Span, SymbolId};
use aracne_topology::{Decl, File, Graph, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meaning<'g> {
    pub decl: Decl<'g>,
    pub possible: bool,
}

impl<'g> Meaning<'g> {
    pub(crate) fn sure(decl: Decl<'g>) -> Meaning<'g> {
        Meaning { decl, possible: false }
    }
}

pub(crate) fn exprs(facts: &Facts) -> impl Iterator<Item = ExprId> + use<> {
    (0..facts.exprs.len() as u32).map(ExprId)
}

/// Its name in the source. A constructor with a made-up name, such as `<init>`, is written as its type.
pub(crate) fn spelling(decl: Decl<'_>) -> &str {
    let is_made_up = decl.symbol().is(Flags::CONSTRUCTOR) && decl.name().starts_with('<');
    if is_made_up { decl.at(decl.symbol().parent).name() } else { decl.name() }
}

/// Where a symbol's name stands. One that is made up, such as a generated getter's, may point at other text.
pub(crate) fn name_span(decl: Decl<'_>) -> Option<Span> {
    let start = Some(decl.symbol().at).filter(|&at| at != NOWHERE && !decl.is_file())?;
    Some(Span { start, end: start + spelling(decl).len() as u32 }).filter(|span| span.end > start)
}

/// Every name of a file, be it declared or referred to.
pub(crate) fn all_names(file: &File) -> impl Iterator<Item = (Span, &str)> {
    let facts = &file.facts;
    let decls = facts.symbol_ids().map(move |id| Decl { file, id });
    let declared = decls.filter_map(|decl| Some((name_span(decl)?, spelling(decl))));
    declared.chain(exprs(facts).filter_map(|id| Some((facts.reference_span(id)?, facts.reference_text(id)))))
}

/// What is declared at a name, then what is referred to there. A shorthand such as `{ pan }` is both.
pub(crate) fn meanings<'g>(graph: &'g Graph, file: &'g File, name: Span) -> Vec<Meaning<'g>> {
    let facts = &file.facts;
    let here = facts.symbol_ids().map(|id| Decl { file, id }).filter(|&decl| name_span(decl) == Some(name));
    let (imports, declared): (Vec<_>, Vec<_>) = here
        .filter(|decl| !matches!(decl.symbol().kind, Kind::Extension | Kind::Glob))
        .partition(|decl| decl.symbol().kind == Kind::Import);
    // Such a constructor's name also mentions its type.
    if let [constructor] = declared[..]
        && spelling(constructor) != constructor.name()
    {
        return vec![Meaning::sure(constructor)];
    }
    let referring = exprs(facts).filter(|&id| facts.reference_span(id) == Some(name));

    let mut all: Vec<Meaning<'g>> = declared.into_iter().map(Meaning::sure).collect();
    all.extend(referring.flat_map(|expr| referred(graph, file, expr)));
    if all.is_empty() {
        all.extend(imports.into_iter().flat_map(|import| imported(graph, import)));
    }
    all.sort_by_key(|meaning| meaning.possible);
    let mut distinct: Vec<Meaning<'g>> = Vec::new();
    for meaning in all {
        if distinct.iter().all(|earlier| earlier.decl != meaning.decl) {
            distinct.push(meaning);
        }
    }
    distinct
}

fn referred<'g>(graph: &'g Graph, file: &'g File, expr: ExprId) -> Vec<Meaning<'g>> {
    let bound = binding(&file.facts, expr).map(|id| Decl { file, id });
    if let Some(local) =
        bound.filter(|it| it.symbol().is(Flags::IN_BLOCK) && it.symbol().kind != Kind::Import)
    {
        return vec![Meaning::sure(local)];
    }
    let mut meanings = linked(graph, file, expr);
    if let Some(import) = bound.filter(|it| meanings.is_empty() && it.symbol().kind == Kind::Import) {
        return imported(graph, import);
    }
    for call in file.resolution.open_calls.iter().filter(|call| call.expr == expr) {
        let callees = graph.possible_callees(Decl { file, id: call.from }, call);
        meanings.extend(callees.into_iter().map(|decl| Meaning { decl, possible: true }));
    }
    meanings
}

/// The symbol of this file that a bare name stands for, if it is a local or an import.
pub(crate) fn binding(facts: &Facts, expr: ExprId) -> Option<SymbolId> {
    match facts.expr(expr) {
        Expr::Bound { symbol, .. } => Some(symbol),
        Expr::Name { name, scope, spaces, .. } => {
            let modules = facts.ancestry(scope).filter(|&id| facts.symbol(id).kind == Kind::Module);
            let mut members =
                modules.take(1).flat_map(|module| facts.members_named(module, facts.name(name)));
            let nearest = members.find(|&id| facts.symbol(id).spaces.intersects(spaces));
            nearest.filter(|&id| facts.symbol(id).kind == Kind::Import)
        }
        _ => None,
    }
}

/// What an import brings in or, if that is not in the project, the import itself.
fn imported<'g>(graph: &'g Graph, import: Decl<'g>) -> Vec<Meaning<'g>> {
    let meanings = linked(graph, import.file, import.symbol().value);
    if meanings.is_empty() { vec![Meaning::sure(import)] } else { meanings }
}

fn linked<'g>(graph: &'g Graph, file: &'g File, expr: ExprId) -> Vec<Meaning<'g>> {
    let links = file.resolution.links.iter().filter(|link| link.expr == expr);
    let mut reached: Vec<_> = links.filter_map(|link| Some((link.role, graph.decl(link.target)?))).collect();
    let is_named_constructor = |&(role, decl): &(Role, Decl<'_>)| {
        let is_written = decl.detail().span.contains(decl.symbol().at);
        role == Role::IndirectCall && is_written && spelling(decl) != decl.name()
    };
    // A class's name also links its constructor, and an imported name its file. The one spelled is meant.
    if reached.iter().any(is_named_constructor) {
        reached.retain(is_named_constructor);
    } else if reached.iter().any(|(role, _)| matches!(role, Role::Call | Role::Mention | Role::Imported)) {
        reached.retain(|(role, _)| !matches!(role, Role::IndirectCall | Role::Imports));
    }
    reached.into_iter().map(|(role, decl)| Meaning { decl, possible: role.is_possible() }).collect()
}
