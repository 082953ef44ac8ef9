//! Whether a value is moved or lent, and the borrows that could then clash. What is not clearly safe is refused.

use super::types::{borrows, is_copy, referent};
use crate::Result;
use crate::change::Patch;
use crate::code::effects::{access_path, is_addressed, is_changed_in_part, is_written};
use crate::code::types::Types;
use crate::code::{Doc, Node, Scene, Walk, is_among, text};
use crate::steps::extract::{Extraction, Variable};
use crate::steps::inline::Inlining;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Passing {
    Value,
    Shared,
    Unique,
}

fn is_borrowed(name: Node<'_>) -> bool {
    name.parent().is_some_and(|it| it.is_a("reference_expression"))
}

/// Whether a dot or an index follows, which looks through any reference.
fn is_looked_into(name: Node<'_>) -> bool {
    name.next().is_some_and(|it| it.is(".") || it.bytes().starts_with(b"["))
}

pub(super) fn may_change(doc: Doc<'_>, name: Node<'_>) -> bool {
    let (path, before) = (access_path(doc, name), name.previous());
    let method = path.field("field").filter(|_| {
        path.field_name() == "function" || path.parent().is_some_and(|it| it.is_a("generic_function"))
    });
    let is_harmless = |it: Node<'_>| {
        is_among(&it.text(), doc.kinds.pure_calls)
            || is_among(&format!("+{}", it.text()), doc.kinds.pure_calls)
    };
    let is_in_macro = name.parent().is_some_and(|it| it.is_a("token_tree"))
        && (is_looked_into(name) || before.is_some_and(|it| it.is("mut") || it.is("(")));
    is_written(doc, name)
        || is_addressed(name)
        || is_changed_in_part(doc, name)
        || is_in_macro
        || name.field_name() == "function"
        || method.is_some_and(|it| !is_harmless(it))
}

pub(super) fn is_declared_mutable(variable: &Variable<'_>) -> bool {
    variable.declaration.previous().is_some_and(|it| it.is("mut"))
}

pub(super) fn passing<'a>(it: &Extraction<'_, 'a>, input: &Variable<'a>, ty: &str) -> Passing {
    let doc = it.doc;
    let changes = is_declared_mutable(input) && input.inside.iter().any(|name| may_change(doc, *name));
    let is_light = is_copy(&it.types, doc, ty) || referent(ty).is_some();
    let is_needed_later = !it.leaves
        && (input.is_live || input.outside.iter().any(|name| it.is_after(*name)))
        || !it.function.holds(input.declaration);
    let is_handed_over = |name: &Node<'a>| {
        name.parent().is_some_and(|it| it.is_a("arguments shorthand_field_initializer field_initializer tuple_expression return_expression for_expression"))
    };
    let is_only_lent = input.inside.iter().all(|name| is_borrowed(*name));
    match (is_light, changes) {
        (true, true)
            if input.is_live
                && referent(ty).is_none()
                && input.inside.iter().any(|name| may_change(doc, *name) && !is_written(doc, *name)) =>
        {
            Passing::Unique
        }
        (true, _) => Passing::Value,
        _ if input.is_written
            || input.inside.iter().any(is_handed_over)
            || !is_needed_later && !is_only_lent =>
        {
            Passing::Value
        }
        (_, true) => Passing::Unique,
        _ => Passing::Shared,
    }
}

/// Rewrites the uses of a variable that becomes a reference.
pub(super) fn dereference(doc: Doc<'_>, input: &Variable<'_>, passing: Passing, patch: &mut Patch) {
    for &name in
        input.inside.iter().filter(|it| it.is(input.name) && it.is_a("identifier") && !is_looked_into(**it))
    {
        match name.parent().filter(|_| is_borrowed(name)) {
            Some(around) if passing == Passing::Shared => {
                patch.replace(doc.file, around.span(), doc.copy(name))
            }
            _ if name.field_name() == "function" => {}
            _ if name.parent().is_some_and(|it| it.is_a("shorthand_field_initializer")) => {
                patch.prefix(doc.file, name.span(), &format!("{}: *", input.name))
            }
            _ => patch.prefix(doc.file, name.span(), "*"),
        }
    }
}

/// A call takes all of `owner`, of which the code around may hold a part.
pub(super) fn check_is_not_lent<'a>(it: &Extraction<'_, 'a>, owner: &str) -> Result<()> {
    let doc = it.doc;
    let earlier = it
        .host
        .descendants()
        .filter(|it| it.is_a("let_declaration let_condition for_expression match_expression"));
    for holder in earlier.filter(|holder| holder.start() < it.lines.start) {
        let Some(value) = holder
            .field("value")
            .filter(|value| text::has_word(value.bytes(), owner) && !value.holds(it.last()))
        else {
            continue;
        };
        let bound =
            doc.symbols(holder.either("pattern body").map(Node::span).unwrap_or_default()).map(|it| it.1);
        let holds_on = |id| {
            let ty = it.types.of_variable(doc.decl(id));
            let is_used = doc.uses(id).iter().any(|name| name.start() >= it.lines.start)
                && doc.facts.symbol(id).at < it.lines.start;
            is_used && ty.is_none_or(|ty| borrows(&ty.text))
        };
        if holder.is_a("for_expression") && holder.holds(it.last()) && !value.is_a("range_expression")
            || bound.into_iter().any(holds_on)
        {
            refuse!(
                "`{owner}` may still be borrowed where the lines start, from {}",
                doc.site(value.start())
            );
        }
    }
    Ok(())
}

pub(super) fn check_inlining<'a>(scene: &Scene<'a>, inlining: &Inlining<'a>) -> Result<()> {
    let Inlining { doc, value, place_doc, place } = *inlining;
    if inlining.is_of_function() {
        return Ok(());
    }
    let (types, statement, site) = (Types::new(scene), doc.statement(place), place_doc.site(place.start()));
    let is_light =
        types.of(doc, value).is_some_and(|it| is_copy(&types, doc, &it.text) || referent(&it.text).is_some());
    let is_temporary =
        !value.is_a("identifier field_expression reference_expression") && !value.is_a(doc.kinds.constants);
    let is_kept = statement.is_a("let_declaration") || statement.bare().is_a("assignment_expression");
    if is_temporary && is_kept && (is_borrowed(place) || is_looked_into(place) && !is_light) {
        refuse!("the value would be dropped while it may be borrowed, at {site}");
    }
    let lent: Vec<Node<'a>> = value
        .and_descendants()
        .filter(|it| it.is_a("self") || it.is_a("identifier") && doc.local(*it).is_some())
        .collect();
    let meanwhile = |it: &Node<'a>| {
        value.end() <= it.start()
            && it.start() < statement.end()
            && *it != place
            && it.is_a("identifier self")
    };
    let clashes = |it: &Node<'a>| {
        let is_moved = it.start() < place.start()
            && !is_looked_into(*it)
            && !is_borrowed(*it)
            && types.of(doc, *it).is_none_or(|ty| !is_copy(&types, doc, &ty.text));
        let is_lent_on = it.start() > place.start() && it.inside("closure_expression").is_some();
        lent.iter().any(|own| own.bytes() == it.bytes())
            && (is_moved || (it.start() < place.start() || is_lent_on) && may_change(doc, *it))
    };
    if let Some(clash) =
        statement.parent().into_iter().flat_map(|it| it.descendants()).filter(meanwhile).find(clashes)
    {
        refuse!("`{}` may be moved or borrowed by then, at {}", clash.text(), doc.site(clash.start()));
    }
    Ok(())
}
