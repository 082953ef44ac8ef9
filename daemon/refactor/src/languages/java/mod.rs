//! Java.

mod access;
mod extract;
mod kinds;
mod names;
mod relocate;
mod types;

use aracne_model::{Kind, Span};
use aracne_topology::Decl;

use super::{Kinds, Respellings, Syntax};
use crate::Result;
use crate::change::Patch;
use crate::code::family::parent;
use crate::code::functions::Function;
use crate::code::types::{Spelled, Types};
use crate::code::{Doc, Node, Scene, Walk, imports};
use crate::steps::extract::Extraction;
use crate::steps::inline::Inlining;

pub(super) struct Java;

fn has_modifier(declaration: Node<'_>, word: &str) -> bool {
    declaration.child("modifiers").is_some_and(|it| it.has(word))
}

impl Syntax for Java {
    fn kinds(&self) -> &'static Kinds {
        &kinds::KINDS
    }

    fn check_reshape<'a>(&self, scene: &Scene<'a>, function: &Function<'a>, parameter: &str) -> Result<()> {
        let is_abstract = |it: &Node<'a>| it.is_a("method_declaration") && it.field("body").is_none();
        let is_sole = is_abstract(&function.node)
            && function.node.parent().is_some_and(|body| body.children().filter(is_abstract).count() == 1);
        if is_sole && parent(function.decl).symbol().kind == Kind::Interface {
            refuse!("lambdas may implement {}, and do not name it", scene.graph.id(function.decl));
        }
        if has_modifier(function.node, "native")
            || function.node.child("modifiers").is_some_and(|it| it.text().contains("Test"))
        {
            refuse!("code that we cannot see decides how {} is called", scene.graph.id(function.decl));
        }
        super::check_is_inferable(function, parameter)
    }

    fn type_of<'a>(&self, types: &Types<'_, 'a>, doc: Doc<'a>, expression: Node<'a>) -> Option<Spelled<'a>> {
        types::of_expression(types, doc, expression)
    }

    fn type_of_variable<'a>(
        &self,
        types: &Types<'_, 'a>,
        doc: Doc<'a>,
        name: Node<'a>,
    ) -> Option<Spelled<'a>> {
        types::of_variable(types, doc, name)
    }

    fn extract(&self, extraction: &Extraction<'_, '_>, patch: &mut Patch) -> Result<()> {
        extract::write(extraction, patch)
    }

    fn conversion<'a>(
        &self,
        types: &Types<'_, 'a>,
        doc: Doc<'a>,
        value: Node<'a>,
        wanted: &str,
    ) -> Result<Option<[String; 2]>> {
        types::conversion(types, doc, value, wanted)
    }

    fn check_inlining<'a>(&self, _: &Scene<'a>, inlining: &Inlining<'a>) -> Result<()> {
        let Inlining { doc, value, place_doc, place } = *inlining;
        let is_in_other_class =
            !inlining.is_of_function() && place.inside("class_body") != value.inside("class_body");
        if is_in_other_class && value.and_descendants().any(|it| it.is_a("this super")) {
            refuse!("`this` means something else at {}", place_doc.site(place.start()));
        }
        // A `catch` of what nothing throws does not compile.
        let throws = value.inside(doc.kinds.functions).is_some_and(|it| it.has("throws"));
        if inlining.is_of_function()
            && throws
            && place.inside("try_statement try_with_resources_statement").is_some()
        {
            refuse!("what it declares to throw may be caught, at {}", place_doc.site(place.start()));
        }
        inlining.check_is_not_generic()
    }

    fn carry<'a>(
        &self,
        scene: &Scene<'a>,
        patch: &mut Patch,
        from: Doc<'a>,
        text: Span,
        to: Doc<'a>,
    ) -> Result<Respellings> {
        if from.file.id == to.file.id {
            return Ok(Vec::new());
        }
        names::carry(scene, patch, from, &[text], names::Home::of(to))
    }

    fn create<'a>(&self, scene: &Scene<'a>, patch: &mut Patch, target: Decl<'a>, path: &str) -> Result<()> {
        relocate::create(scene, patch, target, path)
    }

    fn relocate<'a>(&self, scene: &Scene<'a>, patch: &mut Patch, target: Decl<'a>, to: &str) -> Result<()> {
        relocate::relocate(scene, patch, target, to)
    }

    /// In order among their like, static or not.
    fn add_imports(&self, doc: Doc<'_>, patch: &mut Patch, statements: &[&str]) {
        let is_static = |text: &str| text.starts_with("import static ");
        let mut rest = Vec::new();
        for &statement in statements.iter().filter(|new| !doc.root.children().any(|it| it.is(new))) {
            let mut alike = doc
                .root
                .children()
                .filter(|it| imports::is_import(doc, *it) && is_static(&it.text()) == is_static(statement));
            match alike.find(|it| *it.text() > *statement) {
                Some(next) => patch.insert(doc.file, next.start(), format!("{statement}\n")),
                None => rest.push(statement),
            }
        }
        if !rest.is_empty() {
            imports::append(doc, patch, &rest);
        }
    }

    /// A documentation comment may link to it.
    fn is_idle<'a>(&self, _: &Scene<'a>, doc: Doc<'a>, import: Decl<'a>) -> bool {
        let is_linked = |it: Node<'a>| {
            it.is_comment()
                && ["{@link ", "@see ", "@throws "]
                    .iter()
                    .any(|tag| it.text().contains(&format!("{tag}{}", import.name())))
        };
        !doc.root.descendants().any(is_linked)
    }
}
