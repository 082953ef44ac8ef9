//! A type from outside may fit one of the project's interfaces, and never says so.

use aracne_model::Kind;
use aracne_topology::Decl;

use super::types;
use crate::Result;
use crate::code::family::parent;
use crate::code::functions::{Call, Function};
use crate::code::types::{Spelled, Types};
use crate::code::{Doc, Node, Scene, Walk, text};

/// Refuses to change a method of an interface for which the code gives a value of such a type.
pub(super) fn check_has_no_outside_type<'a>(scene: &Scene<'a>, method: Decl<'a>) -> Result<()> {
    let interface = parent(method);
    for reference in scene.graph.references(interface).filter(|_| interface.symbol().kind == Kind::Interface)
    {
        let doc = scene.doc(reference.from.file)?;
        let name = doc.node_at(reference.span().unwrap_or_default().start);
        let written = name.parent().filter(|it| it.is_a("qualified_type")).unwrap_or(name);
        if let Some((doc, value)) = values_given(scene, doc, written, reference.from)
            .into_iter()
            .find(|it| is_outside(scene, it.0, it.1))
        {
            refuse!(
                "a type from outside the project implements {}, at {}",
                interface.name(),
                doc.site(value.start())
            );
        }
    }
    Ok(())
}

/// The values of the variable, parameter or result that a type is written for.
fn values_given<'a>(
    scene: &Scene<'a>,
    doc: Doc<'a>,
    ty: Node<'a>,
    around: Decl<'a>,
) -> Vec<(Doc<'a>, Node<'a>)> {
    let holder = ty.parent().unwrap_or(ty);
    if ty.field_name() == "result" {
        let returned =
            holder.descendants().filter(|it| it.is_a("return_statement")).filter_map(|it| it.first_child());
        return returned.map(|it| (doc, it)).collect();
    }
    let function = Function::of(scene, around).ok();
    let Some(index) = function.and_then(|it| it.explicit().position(|it| it.1.node == holder)) else {
        return holder
            .field("value")
            .filter(|_| holder.is_a("var_spec"))
            .map(|it| (doc, it))
            .into_iter()
            .collect();
    };
    let argument = |it: aracne_topology::Reference<'a>| {
        let doc = scene.doc(it.from.file).ok()?;
        Some((doc, Call::through(doc, doc.node_at(it.span()?.start))?.arguments.get(index)?.value?))
    };
    scene.graph.references(around).filter_map(argument).collect()
}

fn is_outside<'a>(scene: &Scene<'a>, doc: Doc<'a>, value: Node<'a>) -> bool {
    // With no known type, what comes from a package is taken to have one of its types.
    let spelled =
        || Spelled::new(doc, value.bare().text()).filter(|_| value.bare().is_a("selector_expression"));
    let Some(ty) = types::one(&Types::new(scene), doc, value).or_else(spelled) else { return false };
    let Some((package, _)) =
        ty.text.trim_start_matches('*').split_once('.').filter(|it| it.0.bytes().all(text::is_word_byte))
    else {
        return false;
    };
    let imports = ty.file.facts.members_named(aracne_model::SymbolId::FILE, aracne_model::Name::of(package));
    let mut imports = imports.filter(|&id| ty.file.facts.symbol(id).kind == Kind::Import);
    imports.any(|id| super::imports::home_of(scene, Decl { file: ty.file, id }).is_none())
}
