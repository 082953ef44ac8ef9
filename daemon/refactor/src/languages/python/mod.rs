//! Python.

mod extract;
mod imports;
mod kinds;

use aracne_model::Span;
use aracne_topology::{Decl, File};

use super::{Kinds, Respellings, Syntax};
use crate::Result;
use crate::change::Patch;
use crate::code::family::is_member;
use crate::code::{self, Doc, Scene, paths, text};
use crate::steps::extract::Extraction;
use crate::steps::relocate::Move;
use crate::steps::relocate::modules::{Supply, relink};

const GAP: &str = "\n\n";

pub(super) struct Python;

/// Inside a class, such a name has the class's put before it.
fn is_mangled(name: &str) -> bool {
    name.starts_with("__") && !name.ends_with("__")
}

impl Syntax for Python {
    fn kinds(&self) -> &'static Kinds {
        &kinds::KINDS
    }

    fn check_rename<'a>(&self, _: &Scene<'a>, decl: Decl<'a>, new: &str, _: &[&'a File]) -> Result<()> {
        if is_mangled(new) && !(is_mangled(decl.name()) && is_member(decl)) {
            refuse!("inside a class, `{new}` would be private to that class");
        }
        Ok(())
    }

    fn extract(&self, extraction: &Extraction<'_, '_>, patch: &mut Patch) -> Result<()> {
        extract::write(extraction, patch)
    }

    fn carry<'a>(
        &self,
        scene: &Scene<'a>,
        patch: &mut Patch,
        from: Doc<'a>,
        text: Span,
        to: Doc<'a>,
    ) -> Result<Respellings> {
        Supply { scene, importer: self, from, to, importers: &[], may_defer: false }
            .supply(patch, &[text])?;
        Ok(Vec::new())
    }

    fn relocate<'a>(&self, scene: &Scene<'a>, patch: &mut Patch, target: Decl<'a>, to: &str) -> Result<()> {
        let moving = Move::new(scene, target, to, Move::declaring(scene.doc(target.file)?, target)?)?;
        let (_, first_use) = relink(&moving, patch, self)?;
        imports::keep_annotations_unevaluated(&moving, patch);
        let is_main = |it: &code::Node<'a>| {
            it.field("condition").is_some_and(|it| text::has_word(it.bytes(), "__name__"))
        };
        let code = moving.take_out(patch, GAP);
        moving.put(patch, code, first_use.or(moving.to.root.children().find(is_main)), GAP);
        Ok(())
    }

    fn add_imports(&self, doc: Doc<'_>, patch: &mut Patch, statements: &[&str]) {
        imports::add(doc, patch, statements);
    }

    /// A package's own imports, and `import a as a`, are offered to others.
    fn is_idle<'a>(&self, _: &Scene<'a>, doc: Doc<'a>, import: Decl<'a>) -> bool {
        let statement = &doc.text[import.detail().span.start as usize
            ..text::line_end(doc.text, import.detail().span.end) as usize];
        let is_offered = text::has_word(statement, &format!("{0} as {0}", import.name()))
            || text::has_word(statement, "noqa");
        !is_offered && !paths::file_name(&doc.file.path).starts_with("__init__.")
    }
}
