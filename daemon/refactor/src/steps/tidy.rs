//! After a step: takes out the imports that only the moved or deleted code needed.

use aracne_model::{Expr, ExprId, Facts, Flags, Kind, SymbolId, Traits};
use aracne_topology::{File, Graph};

use crate::Result;
use crate::change::{Draft, Patch};
use crate::code::{Doc, Scene, Walk, binding, effects, imports, text};

pub(super) fn tidy(draft: &mut Draft<'_>, before: &Graph) -> Result<()> {
    let differs = |file: &File| before.file_at(&file.path).is_some_and(|it| it.content != file.content);
    let changed: Vec<_> = draft.graph().files().filter(|it| differs(it)).cloned().collect();
    for file in changed {
        let earlier = before.file_at(&file.path).expect("it was there");
        let outcome = draft.advance(|scene, patch| tidy_file(scene, patch, scene.file(file.id), earlier));
        // Other files may reach something through an import, which then stays. Go's compiler allows no such thing.
        if file.profile().has(Traits::EMBEDDING) || matches!(outcome, Err(aracne_query::Error::Outdated(_))) {
            outcome?;
        }
    }
    Ok(())
}

/// Whether a bare name, or a path that is no import's own, starts at a symbol.
fn is_used(facts: &Facts, symbol: SymbolId) -> bool {
    let name = facts.symbol(symbol).name;
    (0..facts.exprs.len() as u32).map(ExprId).any(|id| match facts.expr(id) {
        Expr::Name { name: it, .. } => it == name && binding(facts, id) == Some(symbol),
        Expr::Bound { symbol: it, .. } => it == symbol,
        _ => false,
    })
}

fn tidy_file<'a>(scene: &Scene<'a>, patch: &mut Patch, file: &'a File, earlier: &File) -> Result<()> {
    let Ok(doc) = scene.doc(file) else { return Ok(()) };
    if file.profile().has(Traits::EMBEDDING) {
        check_variables_are_read(doc, &earlier.facts)?;
    }
    let names_of =
        |facts: &Facts, id| (facts.symbol_name(id), facts.reference_text(facts.symbol(id).value).to_owned());
    let was_used = |id| {
        let mut namesakes = earlier.facts.members_named(SymbolId::FILE, doc.facts.symbol_name(id));
        namesakes.any(|it| is_used(&earlier.facts, it))
    };
    // Go's import is named by its use, so it is known again by its path.
    let lost_its_name = |id| {
        let mut all = earlier.facts.symbol_ids().filter(|&it| earlier.facts.symbol(it).kind == Kind::Import);
        doc.facts.symbol(id).at == aracne_model::NOWHERE
            && all.any(|it| {
                names_of(&earlier.facts, it).1 == names_of(doc.facts, id).1 && is_used(&earlier.facts, it)
            })
    };
    let mut idle = Vec::new();
    for id in doc.facts.list(doc.facts.detail(SymbolId::FILE).members) {
        let symbol = doc.facts.symbol(id);
        if symbol.kind != Kind::Import || symbol.is(Flags::EXPORT_ONLY) || is_used(doc.facts, id) {
            continue;
        }
        let Some(name) = imports::name_of(doc, id).filter(|_| was_used(id) || lost_its_name(id)) else {
            continue;
        };
        let statement = doc.statement(name);
        let is_spelled = |at: &u32| {
            !statement.span().contains(*at)
                && doc.node_at(*at).is_a("identifier type_identifier")
                && doc.reference(doc.node_at(*at)).is_none()
        };
        let is_unseen = text::occurrences(doc.text, doc.facts.symbol_text(id))
            .any(|at| is_spelled(&at) && doc.local(doc.node_at(at)).is_none());
        if imports::is_import(doc, statement)
            && doc.syntax.is_idle(scene, doc, doc.decl(id))
            && (!is_unseen || file.profile().has(Traits::EMBEDDING))
        {
            idle.push((name, String::new()));
        }
    }
    if !idle.is_empty() {
        imports::remove(doc, patch, &idle);
    }
    Ok(())
}

fn check_variables_are_read(doc: Doc<'_>, earlier: &Facts) -> Result<()> {
    let is_variable = |facts: &Facts, id| {
        facts.symbol(id).kind == Kind::Local && facts.symbol(id).at != aracne_model::NOWHERE
    };
    for id in
        doc.facts.symbol_ids().filter(|&id| is_variable(doc.facts, id) && doc.facts.symbol_text(id) != "_")
    {
        let name = doc.node_at(doc.facts.symbol(id).at);
        let is_declared =
            name.ancestors().take(2).any(|it| it.is_a("short_var_declaration var_spec range_clause"));
        let is_unread = || doc.uses(id).into_iter().all(|it| effects::is_overwritten(doc, it));
        let was_so = || {
            earlier.symbol_ids().any(|it| {
                is_variable(earlier, it)
                    && earlier.symbol_name(it) == doc.facts.symbol_name(id)
                    && !is_used(earlier, it)
            })
        };
        if is_declared && is_unread() && !was_so() {
            refuse!(
                "`{}` would no longer be used, which does not compile, at {}",
                name.text(),
                doc.site(name.start())
            );
        }
    }
    Ok(())
}
