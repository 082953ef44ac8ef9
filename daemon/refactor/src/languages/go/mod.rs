//! Go.

mod extract;
mod imports;
mod interfaces;
mod kinds;
mod relocate;
mod types;

use aracne_model::{Kind, Span};
use aracne_topology::{Decl, File};

use super::{Kinds, Respellings, Syntax};
use crate::Result;
use crate::change::Patch;
use crate::code::effects::access_path;
use crate::code::functions::Function;
use crate::code::types::{Spelled, Types};
use crate::code::{Doc, Node, Scene, Walk};
use crate::steps::extract::Extraction;
use crate::steps::inline::Inlining;

pub(super) struct Go;

fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

fn share_package(one: &File, other: &File) -> bool {
    one.placement().module == other.placement().module
}

/// Whether a method is called on it, or on a part of it, which may take its address.
fn is_receiver(doc: Doc<'_>, name: Node<'_>) -> bool {
    let path = access_path(doc, name);
    path != name && path.field_name() == "function"
}

impl Syntax for Go {
    fn kinds(&self) -> &'static Kinds {
        &kinds::KINDS
    }

    fn check_rename<'a>(
        &self,
        scene: &Scene<'a>,
        decl: Decl<'a>,
        new: &str,
        users: &[&'a File],
    ) -> Result<()> {
        interfaces::check_has_no_outside_type(scene, decl)?;
        if let Some(user) = users.iter().find(|it| !is_exported(new) && !share_package(it, decl.file)) {
            refuse!("`{new}` would not be exported, and {} uses it", user.path);
        }
        if decl.symbol().kind == Kind::Field && is_exported(decl.name()) && !is_exported(new) {
            refuse!("`{new}` would not be exported, and so hidden from encoders and templates");
        }
        Ok(())
    }

    fn check_reshape<'a>(&self, scene: &Scene<'a>, function: &Function<'a>, parameter: &str) -> Result<()> {
        interfaces::check_has_no_outside_type(scene, function.decl)?;
        if function.decl.file.path.ends_with("_test.go")
            && ["Test", "Benchmark", "Example", "Fuzz"].iter().any(|it| function.decl.name().starts_with(it))
        {
            refuse!("`go test` decides how {} is called", function.decl.name());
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
        let [wanted] = &types::results(wanted)[..] else { return Ok(None) };
        let is_ambiguous = wanted.starts_with(['*', '<']) || wanted.starts_with("func");
        let head = if is_ambiguous { format!("({wanted})(") } else { format!("{wanted}(") };
        Ok(types::one(types, doc, value).is_none_or(|it| it.text != *wanted).then(|| [head, ")".to_owned()]))
    }

    fn check_inlining<'a>(&self, scene: &Scene<'a>, inlining: &Inlining<'a>) -> Result<()> {
        let Inlining { doc, value, place_doc, place } = *inlining;
        let types = Types::new(scene);
        let is_copy = match types::one(&types, doc, value) {
            Some(ty) => types::holds_its_parts(&types, &ty).unwrap_or(!value.is_a(doc.kinds.calls)),
            None => !value.is_a(doc.kinds.calls),
        };
        let is_sliced =
            place.field_name() == "operand" && place.parent().is_some_and(|it| it.is_a("slice_expression"));
        if is_copy && !inlining.is_of_function() && (is_receiver(place_doc, place) || is_sliced) {
            refuse!(
                "the variable is a copy whose address may be taken, at {}",
                place_doc.site(place.start())
            );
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
        relocate::carry(scene, patch, from, &[text], to, &[])
    }

    fn create<'a>(&self, scene: &Scene<'a>, patch: &mut Patch, target: Decl<'a>, path: &str) -> Result<()> {
        relocate::create(scene, patch, target, path)
    }

    fn relocate<'a>(&self, scene: &Scene<'a>, patch: &mut Patch, target: Decl<'a>, to: &str) -> Result<()> {
        relocate::relocate(scene, patch, target, to)
    }

    fn add_imports(&self, doc: Doc<'_>, patch: &mut Patch, specs: &[&str]) {
        imports::add(doc, patch, specs);
    }
}
