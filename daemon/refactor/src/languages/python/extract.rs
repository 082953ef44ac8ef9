//! The function or method that some lines become.

use aracne_model::{Flags, Kind};

use super::is_mangled;
use crate::Result;
use crate::change::{Code, Patch};
use crate::code::effects::is_written;
use crate::code::{Walk, is_among, text};
use crate::steps::extract::{Extraction, Variable};

/// They see which function they are called from.
const INTROSPECTING: &str = "locals eval exec _getframe currentframe stacklevel __class__";
const CLASS_METHODS: &str = "__new__ __init_subclass__ __class_getitem__";

pub(super) fn write<'a>(it: &Extraction<'_, 'a>, patch: &mut Patch) -> Result<()> {
    let (doc, (_, level)) = (it.doc, it.indentation());
    let is_bare_name = |node: &crate::code::Node<'a>| {
        node.is_a("identifier") && (node.field_name() != "attribute" || !node.is("__class__"))
    };
    if let Some(word) = it.nodes().filter(is_bare_name).find(|it| is_among(&it.text(), INTROSPECTING)) {
        refuse!("`{}` depends on the function around it, at {}", word.text(), doc.site(word.start()));
    }
    let is_in_class =
        it.anchor.parent().and_then(|it| it.parent()).is_some_and(|it| it.is_a("class_definition"));
    let needs_class =
        it.has_word("super") || it.nodes().any(|it| it.is_a("identifier") && is_mangled(&it.text()));
    let receiver = it.receiver().filter(|own| is_in_class && (needs_class || !own.inside.is_empty()));
    if needs_class && receiver.is_none() && it.anchor.inside("class_definition").is_some()
        || receiver.as_ref().is_some_and(|own| own.inside.iter().any(|it| is_written(doc, *it)))
    {
        refuse!("the lines are tied to their class or its receiver, and cannot become a method");
    }
    let class = it
        .anchor
        .ancestors()
        .take_while(|it| !it.is_a("function_definition"))
        .filter(|it| it.is_a("class_definition"))
        .last();
    let beside = class.filter(|_| receiver.is_none()).map_or(it.anchor, |class| doc.statement(class));
    let outer = doc.indentation(beside);
    let inner = format!("{outer}{level}");

    // What the function imports is imported again.
    let is_import = |it: &Variable<'a>| {
        doc.facts.symbol(it.id).kind == Kind::Import
            && !it.is_written
            && !it.outside.iter().any(|it| is_written(doc, *it))
    };
    let (imported, inputs): (Vec<_>, Vec<_>) = it.inputs.iter().cloned().partition(is_import);
    let mut statements: Vec<_> = imported.iter().map(|it| doc.statement(it.declaration)).collect();
    statements.dedup();
    let imports = Code::joined(statements.into_iter().map(|it| code![&inner, doc.copy(it), "\n"]), "");
    // An annotation is evaluated in the scope of its `def`.
    let annotated = |variable: &Variable<'a>| {
        let holder =
            variable.declaration.parent().filter(|it| it.is_a("typed_parameter typed_default_parameter"));
        let is_as_given = !variable.outside.iter().any(|it| is_written(doc, *it));
        let is_the_classes = |ty: &crate::code::Node<'a>| {
            let mut named =
                doc.references(ty.span()).filter_map(|reference| it.types.scene.named(doc.file, reference.1));
            named.any(|decl| {
                decl.symbol().is(Flags::IN_BLOCK)
                    || beside != it.anchor && crate::code::family::is_member(decl)
            })
        };
        match holder.and_then(|it| it.field("type")).filter(|ty| is_as_given && !is_the_classes(ty)) {
            Some(ty) => code![variable.code(doc), ": ", doc.copy(ty)],
            None => variable.code(doc),
        }
    };
    let parameters =
        Code::joined(receiver.iter().map(|own| own.code(doc)).chain(inputs.iter().map(annotated)), ", ");
    let head = &doc.text[it.anchor.start() as usize..it.host.start() as usize];
    let is_of_class = text::has_word(head, "classmethod")
        || it.host.field("name").is_some_and(|it| is_among(&it.text(), CLASS_METHODS));
    let decorator =
        if is_of_class && receiver.is_some() { format!("{outer}@classmethod\n") } else { String::new() };

    let (asynchronous, awaited) = if it.awaits() { ("async ", "await ") } else { ("", "") };
    let object = receiver.map(|own| code![own.code(doc), "."]).unwrap_or_default();
    let call = code![awaited, object, it.name, "(", it.names(&inputs), ")"];
    let (call, ending) = match (it.leaves, it.outputs.is_empty()) {
        (true, _) => (code!["return ", call], Code::default()),
        (_, true) => (call, Code::default()),
        _ => {
            (code![it.names(&it.outputs), " = ", call], code![&inner, "return ", it.names(&it.outputs), "\n"])
        }
    };
    let body = it.take_out(patch, call, &inner);
    let gap = if outer.is_empty() { "\n" } else { "" };
    it.put_after(
        patch,
        beside,
        code![
            gap,
            decorator,
            outer,
            asynchronous,
            "def ",
            it.name,
            "(",
            parameters,
            "):\n",
            imports,
            body,
            ending
        ],
    )
}
