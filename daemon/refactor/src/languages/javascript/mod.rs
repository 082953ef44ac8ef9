//! JavaScript and TypeScript.

mod extract;
mod kinds;
mod modules;
mod narrowing;
mod types;

use aracne_model::Span;
use aracne_topology::{Decl, File};

use self::modules::{Modules, System};
use super::{Kinds, Respellings, Syntax};
use crate::Result;
use crate::change::Patch;
use crate::code::family::{is_member, parent};
use crate::code::functions::Function;
use crate::code::types::{Spelled, Types};
use crate::code::{Doc, Node, Scene, Walk, imports, is_among, text};
use crate::steps::extract::Extraction;
use crate::steps::inline::Inlining;
use crate::steps::relocate::modules::{Importer, Supply, relink};
use crate::steps::relocate::{Move, bound};

const DECLARATIONS: &str = "function_declaration generator_function_declaration function_signature class_declaration \
    abstract_class_declaration lexical_declaration variable_declaration interface_declaration type_alias_declaration enum_declaration";

pub(super) struct JavaScript;

fn is_typed(doc: Doc<'_>) -> bool {
    doc.file.dialect.label == "typescript"
}

/// What the file ends its statements with.
fn semicolon(doc: Doc<'_>) -> &'static str {
    let mut statements = doc.root.descendants().filter(|it| {
        it.is_a("import_statement expression_statement return_statement") || it.field("source").is_some()
    });
    if statements.next().is_none_or(|it| it.bytes().ends_with(b";")) { ";" } else { "" }
}

impl Syntax for JavaScript {
    fn kinds(&self) -> &'static Kinds {
        &kinds::KINDS
    }

    fn check_rename<'a>(&self, scene: &Scene<'a>, decl: Decl<'a>, _: &str, _: &[&'a File]) -> Result<()> {
        let (holder, name) = (parent(decl).name(), decl.name());
        for file in scene.spelling(holder, decl.file).into_iter().filter(|_| is_member(decl)) {
            let source = scene.text(file)?;
            let is_quoted = |at: &u32| {
                source[..*at as usize].last().is_some_and(|it| {
                    b"\"'".contains(it) && source.get(*at as usize + name.len()) == Some(it)
                })
            };
            if let Some(at) = text::occurrences(source, name)
                .find(is_quoted)
                .filter(|_| text::has_word(source, &format!("keyof {holder}")))
            {
                refuse!("a string may be checked against `keyof {holder}`, at {}", scene.site(file, at));
            }
        }
        Ok(())
    }

    fn check_reshape<'a>(&self, _: &Scene<'a>, function: &Function<'a>, parameter: &str) -> Result<()> {
        if let Some(word) = function.node.descendants().find(|it| it.is_a("identifier") && it.is("arguments"))
        {
            refuse!("it reads `arguments`, at {}", function.doc.site(word.start()));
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
        _: &Types<'_, 'a>,
        doc: Doc<'a>,
        value: Node<'a>,
        wanted: &str,
    ) -> Result<Option<[String; 2]>> {
        if wanted.contains(" is ") || wanted.starts_with("asserts ") || wanted == "this" {
            refuse!(
                "its type, `{wanted}`, tells callers more than the expression would, at {}",
                doc.site(value.start())
            );
        }
        Ok((!is_among(wanted, "string number boolean unknown"))
            .then(|| [String::new(), format!(" as {wanted}")]))
    }

    fn check_inlining<'a>(&self, _: &Scene<'a>, inlining: &Inlining<'a>) -> Result<()> {
        let Inlining { doc, value, place_doc, place } = *inlining;
        if place.field_name() == "function" && value.is_a(doc.kinds.members) {
            refuse!("called there, it would get another `this`, at {}", place_doc.site(place.start()));
        }
        let own_this = |node: Node<'a>| {
            node.ancestors().find(|it| it.is_a(doc.kinds.functions) && !it.is_a("arrow_function"))
        };
        let is_tied = value
            .and_descendants()
            .any(|it| (it.is("this") || it.is("arguments")) && own_this(it) == own_this(value));
        if !inlining.is_of_function() && is_tied && own_this(place) != own_this(value) {
            refuse!("`this` or `arguments` means something else at {}", doc.site(place.start()));
        }
        let is_foreign =
            place_doc.file.id != doc.file.id || place.inside("class_body") != value.inside("class_body");
        let is_private = |it: &Node<'a>| {
            it.is_a("private_property_identifier")
                || it.is_a("property_identifier")
                    && value.inside("class_body").is_some_and(|class| is_hidden_in(class, *it))
        };
        match value.descendants().find(is_private).filter(|_| is_foreign) {
            Some(name) => refuse!(
                "it uses `{}`, which a caller cannot see, at {}",
                name.text(),
                place_doc.site(place.start())
            ),
            None => inlining.check_is_not_generic(),
        }
    }

    fn carry<'a>(
        &self,
        scene: &Scene<'a>,
        patch: &mut Patch,
        from: Doc<'a>,
        text: Span,
        to: Doc<'a>,
    ) -> Result<Respellings> {
        Supply { scene, importer: &Modules::between(from, to)?, from, to, importers: &[], may_defer: false }
            .supply(patch, &[text])?;
        Ok(Vec::new())
    }

    fn create<'a>(&self, scene: &Scene<'a>, patch: &mut Patch, target: Decl<'a>, path: &str) -> Result<()> {
        let directives = scene.doc(target.file)?.root.children().take_while(|it| it.bare().is_a("string"));
        patch.create(path, directives.map(|it| format!("{}\n", it.text())).collect::<String>(), target.file);
        Ok(())
    }

    fn relocate<'a>(&self, scene: &Scene<'a>, patch: &mut Patch, target: Decl<'a>, to: &str) -> Result<()> {
        let (from, name) = (scene.doc(target.file)?, target.name());
        let declaring = Move::declaring(from, target)?;
        if declaring
            .iter()
            .any(|it| it.has("default") || !it.field("declaration").unwrap_or(*it).is_a(DECLARATIONS))
        {
            refuse!("{name} is what its file exports as a whole, or has no declaration of its own");
        }
        // `Pan.prototype.heat = …` is part of `Pan`.
        let extends_it = |it: &Node<'a>| {
            it.bare()
                .field("left")
                .is_some_and(|it| it.text().strip_prefix(name).is_some_and(|rest| rest.starts_with('.')))
        };
        let moving = Move::new(
            scene,
            target,
            to,
            declaring.iter().copied().chain(from.root.children().filter(extends_it)).collect(),
        )?;
        let (to, modules) = (moving.to, Modules::between(from, moving.to)?);
        let (is_imported, first_use) = relink(&moving, patch, &modules)?;
        let has_markup =
            moving.statements.iter().flat_map(|it| it.descendants()).any(|it| it.kind().starts_with("jsx_"));
        if let Some(react) =
            bound(from, "React").next().filter(|_| has_markup && bound(to, "React").next().is_none())
        {
            modules.repeated(scene, from, react.id, to)?.into_iter().for_each(|it| patch.import(to.file, it));
        }
        let code = moving.take_out(patch, "\n");
        moving.put(patch, code, first_use, "\n");
        match modules.system {
            System::Common if is_imported => modules.export_at_end(patch, to, name)?,
            // With no import or export, a TypeScript file's names would be global.
            System::Standard if is_imported || System::of(to).is_none() => {
                declaring
                    .iter()
                    .filter(|it| !it.has("export"))
                    .for_each(|it| patch.prefix(from.file, it.span(), "export "));
            }
            _ => {}
        }
        Ok(())
    }

    fn add_imports(&self, doc: Doc<'_>, patch: &mut Patch, statements: &[&str]) {
        let is_outdone =
            |it: &str| it.starts_with("import type ") && statements.contains(&&*it.replacen("type ", "", 1));
        let needed = statements.iter().copied().filter(|it| !is_outdone(it));
        let merged = imports::merged(needed, |it| Some(it.find("{ ")? + 2..it.rfind(" } ")?));
        imports::append(doc, patch, &merged.iter().map(String::as_str).collect::<Vec<_>>());
    }
}

fn is_hidden_in(class: Node<'_>, name: Node<'_>) -> bool {
    let hidden = class.descendants().filter(|it| it.is_a("accessibility_modifier") && !it.is("public"));
    hidden
        .filter_map(|it| it.parent()?.either("name pattern"))
        .any(|it| text::has_word(it.bytes(), &name.text()))
}
