//! Rust.

mod borrows;
mod extract;
mod kinds;
mod modules;
mod relocate;
mod traits;
mod types;

use aracne_model::Span;
use aracne_topology::Decl;

use super::{Kinds, Respellings, Syntax};
use crate::Result;
use crate::change::Patch;
use crate::code::functions::Function;
use crate::code::types::{Spelled, Types};
use crate::code::{Doc, Node, Scene, Walk, imports};
use crate::steps::extract::Extraction;
use crate::steps::inline::Inlining;

pub(super) struct Rust;

/// The `#[cfg(…)]`s above an item.
fn conditions<'a>(doc: Doc<'a>, item: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    doc.preamble(item).filter(|it| it.bytes().starts_with(b"#[cfg("))
}

impl Syntax for Rust {
    fn kinds(&self) -> &'static Kinds {
        &kinds::KINDS
    }

    fn check_reshape<'a>(&self, _: &Scene<'a>, function: &Function<'a>, parameter: &str) -> Result<()> {
        let is_borrowing = |text: &str| text.contains('&') || text.contains("'_");
        let is_elided = function
            .result()
            .is_some_and(|it| it.text().contains("'_") || it.text().replace("&'", "").contains('&'));
        if is_elided
            && is_borrowing(parameter)
            && !function.list.child("self_parameter").is_some_and(|it| it.has("&"))
        {
            refuse!("that parameter decides what the result borrows from");
        }
        if function.doc.preamble(function.node).any(|it| it.is("#[test]") || it.is("#[no_mangle]")) {
            refuse!("code that we cannot see decides how {} is called", function.decl.name());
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
        types::of_pattern(types, doc, name)
    }

    fn extract(&self, extraction: &Extraction<'_, '_>, patch: &mut Patch) -> Result<()> {
        extract::write(extraction, patch)
    }

    fn conversion<'a>(
        &self,
        _: &Types<'_, 'a>,
        doc: Doc<'a>,
        value: Node<'a>,
        wanted: &str,
    ) -> Result<Option<[String; 2]>> {
        types::conversion(doc, value, wanted)
    }

    fn check_inlining<'a>(&self, scene: &Scene<'a>, inlining: &Inlining<'a>) -> Result<()> {
        borrows::check_inlining(scene, inlining)?;
        inlining.check_is_not_generic()
    }

    fn respell_for<'a>(
        &self,
        scene: &Scene<'a>,
        patch: &mut Patch,
        inlining: &Inlining<'a>,
    ) -> Result<Respellings> {
        let Inlining { doc, value, place_doc, place } = *inlining;
        let block = value.inside("impl_item trait_item");
        let names: Vec<Node<'a>> =
            value.and_descendants().filter(|it| it.is("Self") && it.kind().ends_with("identifier")).collect();
        if names.is_empty()
            || doc.file.id == place_doc.file.id && block == place.inside("impl_item trait_item")
        {
            return Ok(Vec::new());
        }
        let ty = block
            .filter(|it| it.field("trait").is_none())
            .and_then(|it| it.field("type"))
            .filter(|it| it.is_a("type_identifier"));
        let Some(ty) = ty else {
            refuse!("`Self` means something else at {}", place_doc.site(place.start()))
        };
        self.carry(scene, patch, doc, ty.span(), place_doc)?;
        Ok(names.into_iter().map(|it| (it.span(), doc.copy(ty))).collect())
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
        relocate::carry(scene, patch, from, &[text], to)
    }

    fn create<'a>(&self, scene: &Scene<'a>, patch: &mut Patch, target: Decl<'a>, path: &str) -> Result<()> {
        modules::create(scene, patch, target.file, path)
    }

    fn relocate<'a>(&self, scene: &Scene<'a>, patch: &mut Patch, target: Decl<'a>, to: &str) -> Result<()> {
        relocate::relocate(scene, patch, target, to)
    }

    fn is_idle<'a>(&self, scene: &Scene<'a>, doc: Doc<'a>, import: Decl<'a>) -> bool {
        let is_private =
            imports::name_of(doc, import.id).is_some_and(|it| !doc.statement(it).has("visibility_modifier"));
        is_private && !traits::may_serve(scene, import, doc, &[doc.whole()])
    }
}
