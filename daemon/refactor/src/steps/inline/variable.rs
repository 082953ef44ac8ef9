//! A local variable's value, in place of each use.

use aracne_model::SymbolId;

use super::{Inlining, Operand};
use crate::Result;
use crate::change::Patch;
use crate::code::effects::{self, Effect};
use crate::code::types::Spelled;
use crate::code::{Doc, Node, Scene, Walk, imports, mutation, text};

const DECLARATIONS: &str =
    "lexical_declaration variable_declaration local_variable_declaration var_declaration const_declaration";

pub(super) fn inline<'a>(scene: &Scene<'a>, patch: &mut Patch, doc: Doc<'a>, id: SymbolId) -> Result<()> {
    let name = doc.node_at(doc.facts.symbol(id).at);
    let (statement, uses, spelled) = (doc.statement(name), doc.uses(id), name.text());
    let holder = name.ancestors().find(|it| it.bare() != name).unwrap_or(statement);
    let is_plain = (statement.bare() == holder || statement.is_a(DECLARATIONS))
        && holder
            .is_a("variable_declarator let_declaration assignment short_var_declaration var_spec const_spec")
        && holder.fields("name").count() <= 1
        && holder.either("alternative dimensions").is_none();
    let Some(value) =
        holder.either("value right").map(Walk::bare).filter(|it| is_plain && !it.is_a(doc.kinds.assignments))
    else {
        refuse!("`{spelled}` is not declared with a value of its own, at {}", doc.site(name.start()));
    };
    let block = statement.parent().unwrap_or(statement);
    doc.require_sound(block)?;
    if uses.is_empty() {
        refuse!("`{spelled}` is never used");
    }
    // Where a variable holds its parts itself, changing one changes it.
    let holds_parts = !doc.file.profile().conventions.is_dynamic
        && !doc.file.profile().has(aracne_model::Traits::OVERLOADS);
    let changes = |it: &&Node<'a>| {
        effects::is_written(doc, **it) || holds_parts && effects::is_changed_in_part(doc, **it)
    };
    if let Some(site) = uses.iter().find(changes).or(holder.has("mutable_specifier").then_some(&name)) {
        refuse!("`{spelled}` may change, at {}", doc.site(site.start()));
    }
    if let Some(site) = uses.iter().find(|it| !block.holds(**it) || it.start() < holder.end()) {
        refuse!("`{spelled}` is used where this value may not be the one, at {}", doc.site(site.start()));
    }
    check_timing(scene, doc, holder, value, &uses)?;
    let written = holder.field("type").or(statement.field("type")).filter(|it| !it.is("var"));
    let operand = Operand::of(doc, value, doc.copy(value)).converted(
        scene,
        doc,
        written.and_then(|it| Spelled::written(doc, it)),
        doc,
    )?;
    for &place in &uses {
        doc.syntax.check_inlining(scene, &Inlining { doc, value, place_doc: doc, place })?;
        let span = if place.is(&spelled) { place.span() } else { text::span(place.start(), place.start()) };
        patch.replace(doc.file, span, operand.clone().placed(doc, place)?);
    }
    if doc.symbols(statement.span()).all(|(at, _)| at == name.start() || holder.span().contains(at)) {
        super::delete(patch, doc, statement.span());
    } else {
        imports::remove(doc, patch, &[(name, String::new())]);
    }
    Ok(())
}

/// Refuses unless evaluating the value at each use gives what evaluating it once, at `holder`, gave.
fn check_timing<'a>(
    scene: &Scene<'a>,
    doc: Doc<'a>,
    holder: Node<'a>,
    value: Node<'a>,
    uses: &[Node<'a>],
) -> Result<()> {
    let (own, block) = (effects::effect(scene, doc, value), doc.statement(holder).parent().unwrap_or(holder));
    if let ([_, second, ..], Effect::Makes | Effect::Acts) = (uses, own) {
        let what = if own == Effect::Acts { "may have a side effect" } else { "is a new object" };
        refuse!("the value {what}, and would be evaluated a second time, at {}", doc.site(second.start()));
    }
    let read = effects::free_locals(doc, value.span());
    for &place in uses.iter().filter(|_| own > Effect::Constant) {
        let site = doc.site(place.start());
        let around = || place.ancestors().take_while(|it| *it != block);
        let is_repeated =
            |it: &Node<'a>| it.is_a(doc.kinds.loops) && effects::is_conditional(doc, place, *it);
        let (is_deferred, repeated) =
            (around().any(|it| it.is_a(doc.kinds.functions)), around().filter(is_repeated).last());
        let end = if is_deferred { doc.whole().end } else { repeated.map_or(place.start(), Node::end) };
        let meanwhile = text::span(holder.end(), end);
        let mut others = read.iter().flat_map(|&it| doc.uses(it)).filter(|it| meanwhile.contains(it.start()));
        // An assignment's own value is evaluated first.
        let has_happened = |it: &Node<'a>| {
            repeated.is_some()
                || is_deferred
                || !it.inside(doc.kinds.assignments).is_some_and(|it| it.holds(place))
        };
        if let Some(write) = others.find(|it| effects::is_written(doc, *it) && has_happened(it)) {
            refuse!("`{}` changes before the value is used, at {}", write.text(), doc.site(write.start()));
        }
        if own == Effect::Local {
            continue;
        }
        let top = around().last().unwrap_or(place);
        if is_deferred
            || own > Effect::Reads && repeated.is_some()
            || own == Effect::Acts && effects::is_conditional(doc, place, top)
        {
            refuse!("the value would be evaluated later, or not exactly once, at {site}");
        }
        let is_guarded = around().any(|it| {
            it.kind().starts_with("try_") && !it.is_a("try_expression")
                || it.is_a("with_statement synchronized_statement")
        });
        let is_disturbed = match own {
            Effect::Acts => !effects::commute(own, effects::between(scene, doc, block, meanwhile)),
            _ => mutation::disturbs(scene, doc, block, meanwhile, value),
        };
        if is_disturbed || is_guarded && effects::is_conditional(doc, place, top) {
            refuse!(
                "the value would be evaluated after other code, and a side effect may change the result, at {site}"
            );
        }
    }
    Ok(())
}
