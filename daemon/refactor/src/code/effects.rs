//! What evaluating code does, and when it is evaluated.
//!
//! Invariant: what is not known to be harmless counts as an effect.

use aracne_model::{Flags, Kind, Span, SymbolId};
use aracne_topology::{Decl, Role};

use super::family::Namesakes;
use super::functions::{Argument, Function, called_name};
use super::mutation::{initialises, is_beyond_writing, is_reassigned, is_settled};
use super::{Doc, Node, Scene, Walk, is_among, text};

/// How far functions are followed to see that they change nothing.
const MAX_DEPTH: usize = 3;

const PATTERNS: &str = "expression_list pattern_list tuple_pattern list_pattern tuple list parenthesized_expression \
    array_pattern object_pattern rest_pattern list_splat_pattern tuple_expression";
pub(super) const UPDATES: &str =
    "update_expression inc_statement dec_statement delete_statement as_pattern_target";
const SHORT_CIRCUITS: &str = "&& || ?? and or &&= ||= ??=";
/// Macros that evaluate each argument once, in order.
const EAGER_MACROS: &str = "format print println eprint eprintln write writeln vec";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Constant,
    /// Reads variables that no call can change.
    Local,
    /// Reads what a call may change.
    Reads,
    /// Also gives a new object each time.
    Makes,
    Acts,
}

pub fn effect<'a>(scene: &Scene<'a>, doc: Doc<'a>, node: Node<'a>) -> Effect {
    effect_at(scene, doc, node, 0)
}

pub fn of_argument<'a>(scene: &Scene<'a>, doc: Doc<'a>, argument: &Argument<'a>) -> Effect {
    match argument.value {
        Some(value) if value.is_a(doc.kinds.functions) => Effect::Local,
        Some(value) => effect(scene, doc, value),
        None if doc.text[argument.span.range()].iter().any(|it| b"(!?={".contains(it)) => Effect::Acts,
        None => Effect::Reads,
    }
}

/// Whether two things give the same in either order.
pub fn commute(one: Effect, other: Effect) -> bool {
    one.max(other) < Effect::Acts || one.min(other) <= Effect::Local
}

fn effect_at<'a>(scene: &Scene<'a>, doc: Doc<'a>, node: Node<'a>, depth: usize) -> Effect {
    let own = own_effect_at(scene, doc, node, depth);
    let is_whole = node.is_a("scoped_identifier")
        || node.is_a(doc.kinds.functions)
        || node.is_a(doc.kinds.members) && is_fixed_member(scene, doc, node);
    // A variable stays where it is, whatever becomes of its value.
    let is_address = node.is_a("unary_expression")
        && node.has("&")
        && node.first_child().is_some_and(|it| it.is_a("identifier"));
    if is_whole || is_address || own == Effect::Acts {
        return own;
    }
    let is_evaluated = |it: &Node<'a>| {
        !matches!(it.field_name(), "type" | "field" | "property" | "attribute" | "name" | "macro")
    };
    node.children().filter(is_evaluated).map(|it| effect_at(scene, doc, it, depth)).fold(own, Effect::max)
}

/// Apart from what its parts do.
pub fn own_effect<'a>(scene: &Scene<'a>, doc: Doc<'a>, node: Node<'a>) -> Effect {
    own_effect_at(scene, doc, node, 0)
}

fn own_effect_at<'a>(scene: &Scene<'a>, doc: Doc<'a>, node: Node<'a>, depth: usize) -> Effect {
    let kinds = doc.kinds;
    let is_awaited =
        node.has("await") || node.is_a("unary_expression") && (node.has("<-") || node.has("delete"));
    let is_steady = |name: Node<'a>| node.field_name() == "function" || is_settled(scene, doc, name);
    match node.kind() {
        "identifier" | "shorthand_property_identifier" => of_name(scene, doc, node),
        "this" | "self" => Effect::Local,
        _ if node.is_a(kinds.acts) || node.is_a(kinds.assignments) || node.is_a(UPDATES) || is_awaited => {
            Effect::Acts
        }
        "token_tree" if node.descendants().any(|it| it.is_a("token_tree ? =")) => Effect::Acts,
        _ if node.is_a(kinds.makers) || node.is_a(kinds.functions) => Effect::Makes,
        _ if node.is_a(kinds.calls) => of_call(scene, doc, node, depth),
        _ if node.is_a(kinds.members)
            && (is_fixed_member(scene, doc, node)
                || node.either("field property attribute").is_some_and(is_steady)) =>
        {
            Effect::Constant
        }
        _ if node.is_a(kinds.members) || node.is_a("unary_expression") && node.has("*") => Effect::Reads,
        _ => Effect::Constant,
    }
}

fn is_shouted(name: Node<'_>) -> bool {
    name.bytes().iter().any(u8::is_ascii_uppercase) && !name.bytes().iter().any(u8::is_ascii_lowercase)
}

fn is_fixed_member<'a>(scene: &Scene<'a>, doc: Doc<'a>, member: Node<'a>) -> bool {
    let (Some(object), Some(name)) = (member.first_child(), member.either("field property attribute")) else {
        return false;
    };
    let is_static = object.is_a("identifier")
        && doc.local(object).is_none()
        && of_name(scene, doc, object) == Effect::Constant;
    let is_patched = || doc.file.profile().conventions.is_dynamic && is_reassigned(scene, doc, name);
    is_static
        && !is_patched()
        && (name.text().starts_with(char::is_uppercase) && doc.file.profile().conventions.is_dynamic
            || is_shouted(name)
            || of_name(scene, doc, name) == Effect::Constant
                && doc.reference(name).is_some_and(|it| scene.named(doc.file, it).is_some()))
}

fn of_name<'a>(scene: &Scene<'a>, doc: Doc<'a>, name: Node<'a>) -> Effect {
    if let Some(local) = doc.local(name) {
        let home = doc.node_at(doc.facts.symbol(local).at).inside(doc.kinds.functions);
        let is_shared = |it: &Node<'a>| {
            is_written(doc, *it) && it.inside(doc.kinds.functions) != home || is_addressed(*it)
        };
        return if doc.uses(local).iter().any(is_shared) { Effect::Reads } else { Effect::Local };
    }
    let named = doc.reference(name).and_then(|it| scene.named(doc.file, it));
    match named.map(|it| (it, it.symbol())) {
        Some((decl, symbol))
            if matches!(symbol.kind, Kind::Variable | Kind::Field) || symbol.is(Flags::GETTER) =>
        {
            let is_left_alone = || {
                scene
                    .doc(decl.file)
                    .is_ok_and(|home| home.uses(decl.id).into_iter().all(|it| !is_written(home, it)))
            };
            let is_fixed = symbol.kind == Kind::Variable
                && (symbol.is(Flags::CONSTANT) || is_shouted(name) && is_left_alone());
            match is_fixed {
                true => Effect::Constant,
                false if symbol.kind == Kind::Field && is_settled(scene, doc, name) => Effect::Local,
                false => Effect::Reads,
            }
        }
        _ => Effect::Constant,
    }
}

fn of_call<'a>(scene: &Scene<'a>, doc: Doc<'a>, call: Node<'a>, depth: usize) -> Effect {
    let Some(name) = called_name(call) else { return Effect::Acts };
    let called = doc.reference(name).and_then(|it| {
        scene.links(doc.file, it).find(|it| it.0 == Role::Call).map(|it| it.1).or(scene.named(doc.file, it))
    });
    let Some(callee) = called else {
        let is_variant = doc.file.dialect.label == "rust" && name.text().starts_with(char::is_uppercase);
        let is_listed = |mark: &str| is_among(&format!("{mark}{}", name.text()), doc.kinds.pure_calls);
        let by_mark = [("=", Effect::Constant), ("", Effect::Reads), ("+", Effect::Makes)]
            .into_iter()
            .find(|it| is_listed(it.0));
        let is_librarys =
            || doc.reference(name).is_some_and(|it| !scene.graph.reaches(doc.file, &[it])[0].is_open);
        let by_mark = by_mark.or((is_listed("?") && is_librarys()).then_some(("?", Effect::Reads)));
        return by_mark.map_or(if is_variant { Effect::Makes } else { Effect::Acts }, |it| it.1);
    };
    let symbol = callee.symbol();
    match symbol.kind {
        Kind::Variant | Kind::Alias => Effect::Makes,
        Kind::Function if depth < MAX_DEPTH && !symbol.is(Flags::ASYNC) && !is_wrapped(callee) => {
            let is_new = symbol.is(Flags::CONSTRUCTOR) || call.field("constructor").is_some();
            let own =
                of_body(scene, callee, depth + 1).max(if is_new { Effect::Makes } else { Effect::Reads });
            let others = || {
                Namesakes::of(scene, callee)
                    .family(callee)
                    .into_iter()
                    .skip(1)
                    .map(|it| of_body(scene, it, MAX_DEPTH))
            };
            if own == Effect::Acts || is_new { own } else { others().fold(own, Effect::max) }
        }
        _ => Effect::Acts,
    }
}

/// Whether a decorator may have put another function in its place.
pub fn is_wrapped(function: Decl<'_>) -> bool {
    function.symbol().is(Flags::UNCHECKED) && function.symbol().is(Flags::DECORATED)
}

/// What a call does that its caller could notice. Its own locals, and a new object's fields, are its to write.
fn of_body<'a>(scene: &Scene<'a>, function: Decl<'a>, depth: usize) -> Effect {
    let Ok(Function { doc, node, .. }) = Function::of(scene, function) else { return Effect::Acts };
    let Some(body) = node.field("body") else { return Effect::Acts };
    let is_own = |it: Node<'a>| {
        it.is_a("identifier") && doc.local(it).is_some_and(|id| node.span().contains(doc.facts.symbol(id).at))
            || initialises(doc, it)
    };
    let mut most = Effect::Reads;
    for it in body.and_descendants().filter(|it| it.is_named()) {
        let is_target =
            (it.is_a("identifier unary_expression") || it.is_a(doc.kinds.members)) && is_written(doc, it);
        let is_chained = it.is_a("explicit_constructor_invocation");
        most = match is_target && !is_own(it) || is_chained {
            true => Effect::Acts,
            false if is_beyond_writing(doc, it) && !it.is_a("identifier") && !it.is_a(doc.kinds.members) => {
                most.max(own_effect_at(scene, doc, it, depth))
            }
            false => most,
        };
        if most == Effect::Acts {
            break;
        }
    }
    most
}

/// The assignment, update or loop that a node is a target of.
fn writer<'a>(doc: Doc<'a>, node: Node<'a>) -> Option<Node<'a>> {
    let is_part = |it: &Node<'a>| {
        it.parent().is_some_and(|around| {
            around.is_a(PATTERNS)
                || around.kind().ends_with("_pattern") && matches!(it.field_name(), "value" | "left")
        })
    };
    let target = node.and_ancestors().find(|it| !is_part(it))?;
    let around = target.parent()?;
    let writes = match target.field_name() {
        "left" => {
            around.is_a(doc.kinds.assignments)
                || around.is_a(doc.kinds.loops)
                || around.is_a("range_clause for_in_clause receive_statement")
        }
        "name" => {
            around.is_a("named_expression variable_declarator function_definition class_definition")
                && (around.has("=") || !around.is_a("variable_declarator"))
        }
        _ => around.is_a(UPDATES),
    };
    writes.then_some(around)
}

pub fn is_written(doc: Doc<'_>, node: Node<'_>) -> bool {
    writer(doc, node).is_some()
}

/// Whether it is given a value that does not build on the one it had.
pub fn is_overwritten(doc: Doc<'_>, node: Node<'_>) -> bool {
    writer(doc, node).is_some_and(|it| {
        let is_compound = it.field("operator").is_some_and(|it| !it.is("=") && !it.is("in") && !it.is("of"));
        !is_compound && (!it.is_a(UPDATES) || it.is_a("as_pattern_target"))
    })
}

/// The longest `node.a[i].b` that starts with it.
pub fn access_path<'a>(doc: Doc<'a>, node: Node<'a>) -> Node<'a> {
    let goes_on = |it: &Node<'a>| {
        it.parent().is_some_and(|around| {
            (around.is_a(doc.kinds.members) || around.is_a("parenthesized_expression"))
                && around.first_child() == Some(*it)
        })
    };
    node.and_ancestors().find(|it| !goes_on(it)).unwrap_or(node)
}

/// `&node`, where that lets others write to it.
pub fn is_addressed(node: Node<'_>) -> bool {
    node.parent().is_some_and(|it| {
        it.is_a("unary_expression") && it.has("&")
            || it.is_a("reference_expression") && it.has("mutable_specifier")
    })
}

pub fn is_changed_in_part(doc: Doc<'_>, node: Node<'_>) -> bool {
    let path = access_path(doc, node);
    path != node && is_written(doc, path) || is_addressed(path)
}

/// Whether `node` may run any other number of times than `top`, which holds it, does.
pub fn is_conditional(doc: Doc<'_>, node: Node<'_>, top: Node<'_>) -> bool {
    let kinds = doc.kinds;
    node.and_ancestors().take_while(|it| *it != top).any(|child| {
        let Some(around) = child.parent() else { return false };
        let is_head = matches!(child.field_name(), "condition" | "value" | "subject" | "initializer");
        match around.kind() {
            "conditional_expression" => around.children().nth(1) != Some(child),
            "token_tree" => !around
                .inside("macro_invocation")
                .and_then(called_name)
                .is_some_and(|it| is_among(&it.text(), EAGER_MACROS)),
            "range_clause" => child.field_name() != "right",
            _ if around.is_a(kinds.loops) => {
                !matches!(child.field_name(), "right" | "value" | "initializer" | "init")
                    && !child.is_a("range_clause")
            }
            _ if around.is_a(kinds.branches) => !is_head,
            _ if around.is_a(kinds.functions) => child.field_name() != "name",
            _ if around.is_a(kinds.blocks) => true,
            _ if around.field("operator").is_some_and(|it| is_among(&it.text(), SHORT_CIRCUITS)) => {
                child.field_name() == "right"
            }
            _ => {
                child.field_name() == "arguments"
                    && around.descendants().any(|it| it.is_a("optional_chain") && it.start() < child.start())
            }
        }
    })
}

/// The most that anything does which is evaluated wholly within some bytes of `scope`. Leaving counts as acting.
pub fn between<'a>(scene: &Scene<'a>, doc: Doc<'a>, scope: Node<'a>, bytes: Span) -> Effect {
    let overlaps = |it: &Node<'a>| it.start() < bytes.end && bytes.start < it.end();
    let of = |it: Node<'a>| match text::holds(bytes, it.span()) {
        // Of a call that comes later, only the receiver is evaluated here.
        true if matches!(it.field_name(), "function" | "left")
            && it.is_a(doc.kinds.members)
            && (it.field_name() == "function" || is_written(doc, it)) =>
        {
            it.first_child().map_or(Effect::Constant, |object| effect(scene, doc, object))
        }
        true if matches!(it.field_name(), "name" | "type" | "pattern" | "macro") || is_written(doc, it) => {
            Effect::Constant
        }
        true => of_statement(scene, doc, it),
        false => between(scene, doc, it, bytes),
    };
    scope.children().filter(overlaps).map(of).max().unwrap_or(Effect::Constant)
}

/// Giving a local a value changes nothing that another's expression could see, but for that local.
fn of_statement<'a>(scene: &Scene<'a>, doc: Doc<'a>, node: Node<'a>) -> Effect {
    let inner = node.bare();
    let is_local = |left: Node<'a>| {
        left.and_descendants()
            .filter(|it| it.is_named())
            .all(|it| it.is_a(PATTERNS) || it.is_a("identifier") && doc.local(it).is_some())
    };
    match (inner.field("left"), inner.field("right")) {
        (Some(left), Some(right)) if inner.is_a(doc.kinds.assignments) && is_local(left) => {
            effect(scene, doc, right)
        }
        _ => effect(scene, doc, node),
    }
}

/// The locals that some code names, and that are declared outside it.
pub fn free_locals(doc: Doc<'_>, code: Span) -> Vec<SymbolId> {
    let bound = doc.references(code).filter_map(|it| super::binding(doc.facts, it.1));
    let mut locals: Vec<_> = bound
        .filter(|&id| doc.facts.symbol(id).is(Flags::IN_BLOCK) && !code.contains(doc.facts.symbol(id).at))
        .collect();
    locals.sort_unstable_by_key(|&id| (doc.facts.symbol(id).at, id));
    locals.dedup();
    locals
}
