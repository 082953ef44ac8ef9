//! The arguments of every call of a function whose parameters change.

use aracne_model::{Expr, Flags, Kind, Traits};
use aracne_topology::{Decl, File, Role};

use super::Shape;
use super::lists::{self, Entry};
use crate::change::Patch;
use crate::code::effects::{self, Effect};
use crate::code::family::{heirs, is_member, parent};
use crate::code::functions::{Call, Function, Passing};
use crate::code::{Doc, Node, Scene, Walk, leftovers};
use crate::{LeftoverKind, Possible, Result};

pub(super) fn rewrite<'a>(
    scene: &Scene<'a>,
    patch: &mut Patch,
    functions: &[Function<'a>],
    shape: &Shape<'_>,
    possible: Possible,
) -> Result<()> {
    let mut done = Vec::new();
    for function in functions {
        let (graph, decl) = (scene.graph, function.decl);
        check_implied_calls(scene, function)?;
        for reference in
            graph.references(decl).filter(|it| !matches!(it.role, Role::Imported | Role::Imports))
        {
            let file = reference.from.file;
            let Some(span) = reference.span() else {
                refuse!("{} calls it without naming it", graph.id(reference.from));
            };
            let doc = scene.doc(file)?;
            let name = doc.node_at(span.start);
            let Some(call) = Call::through(doc, name) else {
                if is_only_named(doc, name, decl) {
                    continue;
                }
                refuse!("it is used as a value, whose calls we cannot follow, at {}", doc.site(span.start));
            };
            if done.contains(&(file.id, span)) {
                continue;
            }
            done.push((file.id, span));
            let others = scene
                .links(file, reference.expr)
                .filter(|it| it.0.is_call() && it.1.symbol().kind == Kind::Function);
            if let Some((_, other)) =
                others.into_iter().find(|it| functions.iter().all(|own| own.decl != it.1))
            {
                refuse!("a call may also mean {}, at {}", graph.id(other), call.site());
            }
            let is_direct = reference.role != Role::IndirectCall && !name.is("super");
            let is_unbound =
                is_direct && function.has_receiver() && !graph.reaches(file, &[reference.expr])[0].is_bound;
            rewrite_call(scene, patch, function, shape, &call, usize::from(is_unbound))?;
        }
    }
    let first = functions[0].decl;
    let may_mean_it = is_member(first) || first.file.profile().conventions.is_dynamic;
    let open = scene.graph.open_calls_of(first.name()).filter(|it| {
        may_mean_it && it.1.has_unknown_receiver && it.0.file.profile().family == first.file.profile().family
    });
    let mut doubtful: Vec<(&File, u32)> = open
        .filter_map(|(from, call)| Some((from.file, from.file.facts.expr(call.expr).position()?)))
        .collect();
    doubtful.retain(|(file, at)| !done.iter().any(|it| it.0 == file.id && it.1.start == *at));
    for mention in leftovers::mentions(scene, first.name(), first.file)
        .into_iter()
        .filter(|it| it.leftover.kind == LeftoverKind::Possible)
    {
        let Some(doc) = scene.query.source_file(&mention.leftover.path).and_then(|it| scene.doc(it).ok())
        else {
            continue;
        };
        let name = doc.node_at(mention.at);
        doubtful.extend(
            (name.inside("macro_definition").is_some() && Call::through(doc, name).is_some())
                .then_some((doc.file, mention.at)),
        );
    }
    for (file, at) in doubtful {
        match possible {
            Possible::Unsaid if leftovers::is_in_macro_definition(scene, file, at) => {
                refuse!(
                    "a macro's text may call it, at {}\nChoose with --possible change or --possible leave.",
                    scene.site(file, at)
                )
            }
            Possible::Refuse => {
                refuse!("a call of unknown meaning has that name, at {}", scene.site(file, at))
            }
            Possible::Change => {
                let doc = scene.doc(file)?;
                let Some(call) = Call::through(doc, doc.node_at(at)) else {
                    refuse!("its arguments cannot be told apart, at {}", doc.site(at))
                };
                rewrite_call(scene, patch, &functions[0], shape, &call, 0)?;
            }
            _ => {
                patch.leftovers.push(leftovers::at(&file.path, scene.text(file)?, at, LeftoverKind::Possible))
            }
        }
    }
    Ok(())
}

/// Whether a mention neither calls a function nor hands it on: a list of exports, a comment, a use as a class.
fn is_only_named(doc: Doc<'_>, name: Node<'_>, function: Decl<'_>) -> bool {
    let around = name.parent().unwrap_or(name);
    let has_member = around
        .field("property")
        .is_some_and(|it| it != name && !["call", "apply", "bind"].iter().any(|word| it.is(word)));
    let is_exported = doc
        .symbols(doc.statement(name).span())
        .any(|(_, id)| doc.facts.symbol(id).is(Flags::EXPORT_ONLY) && !is_member(doc.decl(id)))
        && doc.statement(name).parent() == Some(doc.root)
        && name.inside(doc.kinds.functions).is_none();
    name.and_ancestors().any(|it| it.is_comment() || it.is_a("string") && !name.is_a("identifier"))
        || has_member
        || is_exported
        || around.field("operator").is_some_and(|it| it.is("instanceof"))
        || function.symbol().at == name.start() && function.file.id == doc.file.id
}

/// A class with no constructor, and a constructor that names no other, call their base's with no arguments.
fn check_implied_calls<'a>(scene: &Scene<'a>, function: &Function<'a>) -> Result<()> {
    let decl = function.decl;
    if !decl.symbol().is(Flags::CONSTRUCTOR) || !decl.symbol().is(Flags::METHOD) {
        return Ok(());
    }
    let is_bare = decl.file.profile().has(Traits::OVERLOADS) && function.parameters.is_empty();
    if let Some(heir) = heirs(scene.graph, parent(decl)).first().filter(|_| is_bare) {
        refuse!("{} may call it without saying so", scene.graph.id(*heir));
    }
    if !decl.file.profile().conventions.is_dynamic {
        return Ok(());
    }
    // A class that is handed to other code is called there.
    for reference in scene.graph.references(parent(decl)).filter(|it| it.role == Role::Mention) {
        let (Some(span), Ok(doc)) = (reference.span(), scene.doc(reference.from.file)) else { continue };
        let name = doc.node_at(span.start);
        let is_member = matches!(doc.facts.expr(reference.expr), Expr::Member { .. });
        let value = if is_member { name.parent().unwrap_or(name) } else { name };
        let test =
            value.ancestors().take(3).find(|it| it.is_a(doc.kinds.calls)).and_then(|it| it.field("function"));
        let is_tested = test.is_some_and(|it| {
            ["isinstance", "issubclass", "raises", "Raises", "cast"]
                .iter()
                .any(|word| it.text().ends_with(word))
        });
        let is_passed = value.parent().is_some_and(|it| {
            it.is_a("argument_list arguments keyword_argument return_statement pair")
                && it.field_name() != "superclasses"
                || matches!(value.field_name(), "right" | "value")
                    && !it.is_a("binary_expression comparison_operator subscript")
        });
        if is_passed && !is_tested && !is_only_named(doc, name, decl) {
            refuse!(
                "its class is used as a value, whose calls we cannot follow, at {}",
                doc.site(span.start)
            );
        }
    }
    Ok(())
}

/// `receivers` is 1 if the first argument is the object.
fn rewrite_call<'a>(
    scene: &Scene<'a>,
    patch: &mut Patch,
    function: &Function<'a>,
    shape: &Shape<'_>,
    call: &Call<'a>,
    receivers: usize,
) -> Result<()> {
    let (doc, arguments) = (call.doc, &call.arguments);
    let parameters: Vec<_> = function.explicit().map(|it| it.1).collect();
    let slots = shape.slots_for(parameters.len());
    let has_keywords = doc.file.profile().has(Traits::LAST_DECLARATION_WINS);
    let plain = arguments
        .iter()
        .take_while(|it| it.keyword.is_none() && !it.is_spread)
        .count()
        .saturating_sub(receivers);
    let positions = parameters.iter().take_while(|it| it.is_positional()).count();
    let is_short = plain < shape.reach().min(positions);
    let is_open = arguments.iter().any(|it| it.is_spread)
        && (is_short || shape.removed().is_some_and(|it| it >= plain));
    let is_miscounted = !doc.file.profile().conventions.is_dynamic
        && (is_short || plain > positions && positions == parameters.len());
    if is_open || is_miscounted || arguments.len() < receivers || call.list.is_a("generator_expression") {
        refuse!("its arguments cannot be told apart, at {}", call.site());
    }
    let given = plain.min(positions);
    let (mut next, mut named, mut is_in_order) =
        (Vec::from_iter((0..receivers).map(Entry::Kept)), Vec::new(), true);
    let last_needed = slots.iter().rposition(|slot| slot.is_none_or(|it| it < given));
    for slot in &slots[..last_needed.map_or(0, |it| it + 1)] {
        let (entry, name) = match (*slot, &shape.added) {
            (Some(index), _) if index < given => {
                (Entry::Kept(receivers + index), parameters[index].name.map(|it| it.text()))
            }
            (None, Some(added)) => (Entry::New(added.argument.into()), Some(added.name.into())),
            _ if has_keywords => {
                is_in_order = false;
                continue;
            }
            _ => (Entry::New("undefined".into()), None),
        };
        match (entry, name) {
            (Entry::Kept(index), Some(name))
                if !is_in_order && parameters[index - receivers].passing == Passing::Either =>
            {
                named.push((
                    Some(index),
                    code![name, "=", crate::change::Code::copy(doc.file, arguments[index].span)],
                ));
            }
            (Entry::New(code), Some(name)) if !is_in_order => named.push((None, code![name, "=", code])),
            (entry, _) if is_in_order => next.push(entry),
            _ => refuse!("its arguments cannot be put in that order, at {}", call.site()),
        }
    }
    let index_of = |entry: &Entry| if let Entry::Kept(index) = entry { Some(*index) } else { None };
    let mut order: Vec<usize> =
        next.iter().filter_map(index_of).chain(named.iter().filter_map(|it| it.0)).collect();
    next.extend(named.into_iter().map(|it| Entry::New(it.1)));
    let gone = shape.removed().and_then(|it| parameters[it].name);
    for (index, argument) in arguments.iter().enumerate().skip(receivers + given) {
        if argument.keyword.zip(gone).is_none_or(|(keyword, gone)| keyword.bytes() != gone.bytes()) {
            next.push(Entry::Kept(index));
            order.push(index);
        }
    }
    check_effects(scene, call, &order)?;
    if let Some(added) = &shape.added {
        crate::code::target::check_encoding(scene, doc.file, added.argument)?;
    }
    lists::rewrite(patch, doc, call.list, &arguments.iter().map(|it| it.span).collect::<Vec<_>>(), next);
    Ok(())
}

/// `order` has the arguments that stay, as they will be evaluated.
fn check_effects<'a>(scene: &Scene<'a>, call: &Call<'a>, order: &[usize]) -> Result<()> {
    let (doc, arguments) = (call.doc, &call.arguments);
    let effect = |index: usize| effects::of_argument(scene, doc, &arguments[index]);
    let quoted = |index: usize| doc.spelled(arguments[index].span);
    if let Some(gone) = (0..arguments.len()).find(|it| !order.contains(it) && effect(*it) == Effect::Acts) {
        refuse!("the argument `{}` may have a side effect, at {}", quoted(gone), call.site());
    }
    let locals = |index: usize| effects::free_locals(doc, arguments[index].span);
    // Handing a variable over may move it, and an argument may assign it.
    let is_touchy = |index: usize| {
        let mut names = doc.references(arguments[index].span).map(|it| doc.node_at(it.0));
        doc.file.profile().has(Traits::IDS_FOLLOW_TYPE) || names.any(|it| effects::is_written(doc, it))
    };
    for (place, &first) in order.iter().enumerate() {
        for &second in order[place..].iter().filter(|&&it| it < first) {
            let share = (is_touchy(first) || is_touchy(second))
                && locals(first).iter().any(|it| locals(second).contains(it));
            if share || !effects::commute(effect(first), effect(second)) {
                refuse!(
                    "`{}` would be evaluated before `{}`, and may have a side effect on it, at {}",
                    quoted(first),
                    quoted(second),
                    call.site()
                );
            }
        }
    }
    Ok(())
}
