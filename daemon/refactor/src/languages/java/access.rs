//! Making a declaration visible to code that has moved away from it.

use aracne_model::{Flags, Kind};
use aracne_topology::Decl;

use super::has_modifier;
use crate::Result;
use crate::change::Patch;
use crate::code::family::{Namesakes, parent};
use crate::code::{Doc, Node, Scene, Walk, text};

/// How far from a declaration its user is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Distance {
    File,
    Package,
    Subclass,
    World,
}

fn declaration<'a>(doc: Doc<'a>, decl: Decl<'a>) -> Node<'a> {
    doc.statement(doc.node_at(decl.symbol().at))
}

pub(super) fn reach<'a>(doc: Doc<'a>, decl: Decl<'a>) -> Distance {
    let node = declaration(doc, decl);
    match node.parent() {
        _ if has_modifier(node, "private") => Distance::File,
        _ if has_modifier(node, "public") || decl.symbol().kind == Kind::Variant => Distance::World,
        _ if has_modifier(node, "protected") => Distance::Subclass,
        Some(body) if body.is_a("interface_body annotation_type_body") => Distance::World,
        _ => Distance::Package,
    }
}

/// With the types around it, and its overrides, which may not be less visible.
pub(super) fn widen<'a>(
    scene: &Scene<'a>,
    patch: &mut Patch,
    decl: Decl<'a>,
    distance: Distance,
) -> Result<()> {
    if decl.is_file()
        || decl.symbol().is(Flags::IN_BLOCK)
        || decl.symbol().at == aracne_model::NOWHERE
        || decl.symbol().kind == Kind::Import
    {
        return Ok(());
    }
    let needed = if distance == Distance::Subclass { Distance::World } else { distance };
    widen(scene, patch, parent(decl), needed)?;
    if reach(scene.doc(decl.file)?, decl) >= distance {
        return Ok(());
    }
    let is_method =
        decl.symbol().kind == Kind::Function && !decl.symbol().is(Flags::CONSTRUCTOR | Flags::STATIC);
    for member in if is_method { Namesakes::of(scene, decl).family(decl) } else { vec![decl] } {
        let doc = scene.doc(member.file)?;
        let (node, is_public) = (declaration(doc, member), needed == Distance::World);
        if is_public
            && parent(member).is_file()
            && !member.file.path.ends_with(&format!("/{}.java", member.name()))
            && *member.file.path != format!("{}.java", member.name())
        {
            refuse!("{} would have to be public, and so in a file of its own", member.name());
        }
        if reach(doc, member) < needed {
            set_access(patch, doc, node, if is_public { "public " } else { "" });
            patch.widened.insert(scene.graph.id(member));
        }
    }
    Ok(())
}

fn set_access(patch: &mut Patch, doc: Doc<'_>, declaration: Node<'_>, word: &str) {
    let modifiers = declaration.child("modifiers");
    let mut tokens = modifiers
        .iter()
        .flat_map(|it| it.all_children())
        .chain(declaration.all_children().filter(|it| Some(*it) != modifiers));
    let present = tokens.clone().find(|it| it.is_a("private protected"));
    match (present, tokens.find(|it| !it.kind().ends_with("annotation") && !it.is_comment())) {
        (Some(old), _) => patch.replace(
            doc.file,
            text::span(old.start(), old.end() + u32::from(doc.text[old.end() as usize] == b' ')),
            word,
        ),
        (None, Some(first)) => patch.prefix(doc.file, first.span(), word),
        _ => {}
    }
}
