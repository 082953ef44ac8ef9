//! What evaluating code does, and when it is evaluated.
//!
//! Invariant: what is not known to be harmless counts as an effect.

use aracne_model::{Flags, Kind, Span, SymbolId};

use super::family::Namesakes;
use super::functions::{Argument, Function, called_name, sole_expression};
use super::{Doc, Node, Scene, Walk, is_among, text};

/// How far one-expression functions are followed to see that they change nothing.
const MAX_DEPTH: usize = 3;

const PATTERNS: &str = "expression_list pattern_list tuple_pattern list_pattern tuple list parenthesized_expression \
    array_pattern object_pattern rest_pattern list_splat_pattern tuple_expression";
const UPDATES: &str = "update_expression inc_statement dec_statement delete_statement as_pattern_target";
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
    let kinds = doc.kinds;
    let is_awaited =
        node.has("await") || node.is_a("unary_expression") && (node.has("<-") || node.has("delete"));
    let own = match node.kind() {
        "identifier" | "shorthand_property_identifier" => return of_name(scene, doc, node),
        "this" | "self" => return Effect::Local,
        "scoped_identifier" => return Effect::Constant,
        _ if node.is_a(kinds.functions) => return Effect::Makes,
        _ if node.is_a(kinds.acts) || node.is_a(kinds.assignments) || node.is_a(UPDATES) || is_awaited => {
            return Effect::Acts;
        }
        "token_tree" if node.descendants().any(|it| it.is_a("token_tree ? =")) => return Effect::Acts,
        _ if node.is_a(kinds.makers) => Effect::Makes,
        _ if node.is_a(kinds.calls) => of_call(scene, doc, node, depth),
        _ if node.is_a(kinds.members) && is_fixed_member(scene, doc, node) => return Effect::Constant,
        _ if node.is_a(kinds.members) || node.is_a("unary_expression") && node.has("*") => Effect::Reads,
        _ => Effect::Constant,
    };
    let is_evaluated = |it: &Node<'a>| {
        !matches!(it.field_name(), "type" | "field" | "property" | "attribute" | "name" | "macro")
    };
    let parts = node.children().filter(is_evaluated).map(|it| effect_at(scene, doc, it, depth));
    parts.fold(own, Effect::max)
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
    is_static
        && (is_shouted(name)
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
    match doc.reference(name).and_then(|it| scene.named(doc.file, it)).map(|it| it.symbol()) {
        Some(symbol) if matches!(symbol.kind, Kind::Variable | Kind::Field) || symbol.is(Flags::GETTER) => {
            let is_fixed = is_shouted(name) || symbol.is(Flags::CONSTANT) && symbol.kind == Kind::Variable;
            if is_fixed { Effect::Constant } else { Effect::Reads }
        }
        _ => Effect::Constant,
    }
}

fn of_call<'a>(scene: &Scene<'a>, doc: Doc<'a>, call: Node<'a>, depth: usize) -> Effect {
    let Some(name) = called_name(call) else { return Effect::Acts };
    let Some(callee) = doc.reference(name).and_then(|it| scene.named(doc.file, it)) else {
        let is_variant = doc.file.dialect.label == "rust" && name.text().starts_with(char::is_uppercase);
        return match name.text() {
            text if is_among(&text, doc.kinds.pure_calls) => Effect::Reads,
            text if is_variant || is_among(&format!("+{text}"), doc.kinds.pure_calls) => Effect::Makes,
            _ => Effect::Acts,
        };
    };
    match callee.symbol().kind {
        Kind::Variant | Kind::Alias => Effect::Makes,
        Kind::Function if depth < MAX_DEPTH && !callee.symbol().is(Flags::ASYNC | Flags::UNCHECKED) => {
            let function = Function::of(scene, callee).ok();
            let body = function
                .and_then(|it| Some(effect_at(scene, it.doc, sole_expression(it.doc, it.node)?, depth + 1)));
            let is_final = || Namesakes::of(scene, callee).family(callee).len() == 1;
            body.filter(|&it| it < Effect::Acts && is_final())
                .map_or(Effect::Acts, |it| it.max(Effect::Reads))
        }
        _ => Effect::Acts,
    }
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
            _ if around.is_a(kinds.functions) || around.is_a(kinds.blocks) => true,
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
