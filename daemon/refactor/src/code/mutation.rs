//! Which writes there are, and whether one of them can change what an expression reads.

use aracne_model::{Expr, Flags, Kind, Span, Symbol, Traits};

use super::effects::{Effect, access_path, is_addressed, is_written, own_effect};
use super::{Doc, Node, Scene, Walk, is_among, text};

/// The library keeps these up to date, with no assignment in sight.
const COUNTS: &str = "length size";

fn name_of(member: Node<'_>) -> Option<Node<'_>> {
    member.either("field property attribute")
}

/// Whether some code gives a new object its first values.
pub fn is_in_constructor(doc: Doc<'_>, node: Node<'_>) -> bool {
    let Some(function) = node.inside(doc.kinds.functions) else { return false };
    let name = function.field("name").map(|it| it.text()).unwrap_or_default();
    let is_old_style = doc.kinds.this == "this"
        && function.is_a("function_declaration")
        && name.starts_with(char::is_uppercase);
    function.is_a("constructor_declaration") || is_among(&name, "constructor __init__") || is_old_style
}

/// `this.a`, `self.a` or a bare `a`, in a constructor.
pub fn initialises(doc: Doc<'_>, target: Node<'_>) -> bool {
    let is_own = target.is_a("identifier") && doc.file.profile().has(Traits::OVERLOADS)
        || name_of(target).is_some() && target.first_child().is_some_and(|it| it.is("this") || it.is("self"));
    is_own && is_in_constructor(doc, target)
}

/// Whether it names a field of the project's that never changes once its object is made. Where the receiver's
/// type is not known, that must be true of every field of the name.
pub fn is_settled<'a>(scene: &Scene<'a>, doc: Doc<'a>, name: Node<'a>) -> bool {
    let (word, Some(expr)) = (name.text(), doc.reference(name)) else { return false };
    let is_plain_field = |it: &Symbol| it.kind == Kind::Field && !it.is(Flags::GETTER);
    let by_name = || {
        let files = scene.spelling(&word, doc.file);
        let symbols = files
            .iter()
            .flat_map(|file| file.facts.symbols.iter().filter(|it| file.facts.text(it.name) == word));
        let mut members = symbols.filter(|it| !it.is(Flags::IN_BLOCK)).peekable();
        scene.graph.reaches(doc.file, &[expr])[0].is_open
            && members.peek().is_some()
            && members.all(is_plain_field)
    };
    let is_field = scene.named(doc.file, expr).map_or_else(by_name, |it| is_plain_field(it.symbol()));
    is_field && !is_among(&word, COUNTS) && !is_in_constructor(doc, name) && !is_reassigned(scene, doc, name)
}

/// Whether any code of the project may change a member of this name, other than to give it its first value.
pub fn is_reassigned<'a>(scene: &Scene<'a>, doc: Doc<'a>, name: Node<'a>) -> bool {
    // Where an object holds its parts, calling a method on one may change it.
    let holds_parts =
        doc.file.profile().has(Traits::EMBEDDING) || doc.file.profile().has(Traits::IDS_FOLLOW_TYPE);
    let changes = |doc: Doc<'a>, node: Node<'a>| {
        if node.parent().is_some_and(|it| it.is_a("token_tree")) {
            return node.next().is_some_and(|it| it.bytes().ends_with(b"=") && !it.is("=="));
        }
        let is_bare_field = doc.file.profile().has(Traits::OVERLOADS)
            && doc.reference(node).is_some_and(|it| matches!(doc.facts.expr(it), Expr::Name { .. }));
        let Some(member) =
            node.parent().filter(|it| name_of(*it) == Some(node)).or(is_bare_field.then_some(node))
        else {
            return false;
        };
        let path = access_path(doc, member);
        let is_changed_inside =
            is_written(doc, path) || is_addressed(path) || path != member && path.field_name() == "function";
        is_written(doc, member) && !initialises(doc, member) || holds_parts && is_changed_inside
    };
    let word = name.text();
    let has_write = |file| {
        scene
            .doc(file)
            .ok()
            .is_none_or(|doc| text::occurrences(doc.text, &word).any(|at| changes(doc, doc.node_at(at))))
    };
    scene.remembered(&word, || scene.spelling(&word, doc.file).into_iter().any(has_write))
}

/// Whether code that runs within some bytes of `scope` may change the result of `value`, which only reads.
pub fn disturbs<'a>(scene: &Scene<'a>, doc: Doc<'a>, scope: Node<'a>, bytes: Span, value: Node<'a>) -> bool {
    let is_opaque = |it: Node<'a>| {
        let is_getter = |name: Node<'a>| {
            doc.reference(name)
                .and_then(|it| scene.named(doc.file, it))
                .is_some_and(|it| it.symbol().is(Flags::GETTER))
        };
        it.is_a(doc.kinds.calls) && own_effect(scene, doc, it) > Effect::Constant
            || it.has("*") && it.is_a("unary_expression")
            || name_of(it).is_some_and(is_getter)
    };
    let reads_anything = value.and_descendants().any(is_opaque);
    let reads_items = value.and_descendants().any(|it| {
        it.is_a(doc.kinds.members) && name_of(it).is_none_or(|name| is_among(&name.text(), COUNTS))
    });
    let is_read = |name: Node<'a>| value.and_descendants().any(|it| it.bytes() == name.bytes());
    let changes_it = |target: Node<'a>| match name_of(target).or(target.is_a("identifier").then_some(target))
    {
        Some(name) if target == name && doc.local(name).is_some() => is_read(name),
        Some(name) => reads_anything || is_read(name),
        None => reads_anything || reads_items || !target.is_a(doc.kinds.members),
    };
    let within = scope.descendants().filter(|it| text::holds(bytes, it.span()) && it.is_named());
    within.into_iter().any(|it| {
        // An assignment's target is written only once its value is known.
        let is_pending = it.inside(doc.kinds.assignments).is_some_and(|around| around.end() > bytes.end);
        let is_target = (it.is_a("identifier unary_expression") || it.is_a(doc.kinds.members))
            && is_written(doc, it)
            && !is_pending;
        is_target && changes_it(it)
            || is_beyond_writing(doc, it) && own_effect(scene, doc, it) == Effect::Acts
    })
}

/// Whether a node's own effect, if it has one, is more than a write or a jump.
pub fn is_beyond_writing(doc: Doc<'_>, node: Node<'_>) -> bool {
    let is_jump =
        ["return_", "break_", "continue_", "try_expression"].iter().any(|it| node.kind().starts_with(it));
    !is_jump && !node.is_a(doc.kinds.assignments) && !node.is_a(super::effects::UPDATES)
}
