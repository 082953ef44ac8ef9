//! Spelling and placing import statements.

use aracne_model::SymbolId;
use aracne_topology::File;

use super::Python;
use crate::Result;
use crate::change::Patch;
use crate::code::{Doc, Node, Scene, Walk, imports, paths, text};
use crate::steps::relocate::modules::{Importer, Wanted};
use crate::steps::relocate::{Move, bound, is_deferred, relative_path};

const POSTPONE: &str = "from __future__ import annotations";
const GUARD: &str = "if TYPE_CHECKING:";

fn postpones_annotations(doc: Doc<'_>) -> bool {
    doc.root
        .children()
        .any(|it| it.is_a("future_import_statement") && text::has_word(it.bytes(), "annotations"))
}

fn is_guard(node: &Node<'_>) -> bool {
    node.is_a("if_statement")
        && node
            .field("condition")
            .is_some_and(|it| it.is_a("identifier attribute") && it.text().ends_with("TYPE_CHECKING"))
}

/// The nearest folder above a file in which absolute imports are looked for.
fn root_of(file: &File) -> &str {
    let roots = file.placement().unit.split("//");
    roots
        .filter(|root| paths::below(root, &file.path).is_some())
        .max_by_key(|it| it.len())
        .unwrap_or_default()
}

/// How `into` names the module at `stem`, a path without its extension below `root`.
fn module_name(root: &str, stem: &str, into: &File, wants_relative: bool) -> Result<String> {
    let stem = stem.strip_suffix("/__init__").unwrap_or(stem);
    let absolute = paths::below(root, stem).unwrap_or(stem);
    if absolute.split('/').any(|it| text::words(it).ne([it]) || it.starts_with(char::is_numeric)) {
        refuse!("no import statement can name {stem}");
    }
    let package = paths::child(root, absolute.split('/').next().unwrap_or_default());
    if !wants_relative || paths::below(&package, &into.path).is_none() {
        return Ok(absolute.replace('/', "."));
    }
    let relative = relative_path(&into.path, stem);
    let names: Vec<&str> = relative.split('/').filter(|it| !it.starts_with('.')).collect();
    Ok(".".repeat(1 + relative.matches("..").count()) + &names.join("."))
}

fn is_relative(statement: Node<'_>) -> bool {
    statement.has("relative_import")
}

impl Importer for Python {
    fn named<'a>(&self, scene: &Scene<'a>, wanted: Wanted<'_, 'a>, into: Doc<'a>) -> Result<String> {
        let Wanted { decl, home, local, like } = wanted;
        let mut models = [Ok(into), scene.doc(decl.file)].into_iter().flatten();
        let usual = models.any(|doc| doc.root.children().any(is_relative));
        let wants_relative = like.map_or(usual, |it| is_relative(into.statement(it)));
        let module =
            module_name(root_of(home), paths::without_extension(&home.path), into.file, wants_relative)?;
        let is_aliased =
            local != decl.name() || like.is_some_and(|it| imports::entry(into, it).is_a("aliased_import"));
        Ok(format!(
            "from {module} import {}{}",
            decl.name(),
            if is_aliased { format!(" as {local}") } else { String::new() }
        ))
    }

    fn repeated<'a>(
        &self,
        _: &Scene<'a>,
        from: Doc<'a>,
        import: SymbolId,
        into: Doc<'a>,
    ) -> Result<Option<String>> {
        let Some(name) = imports::name_of(from, import) else { return Ok(None) };
        let (statement, top) = (from.statement(name), from.top(name));
        if top != statement && (!is_guard(&top) || top.has("else_clause")) {
            return Ok(None);
        }
        let entry = imports::entry(from, name).text();
        let Some(module) = statement.field("module_name") else {
            // `import a.b` and `import a.c` both bind `a`.
            let entries =
                from.root.children().filter(|it| it.is_a("import_statement")).flat_map(|it| it.children());
            let same = entries.filter(|it| {
                it.is_a("dotted_name") && it.first_child().is_some_and(|it| it.bytes() == name.bytes())
            });
            let all: Vec<String> = same.map(|it| format!("import {}", it.text())).collect();
            return Ok(Some(if all.is_empty() { format!("import {entry}") } else { all.join("\n") }));
        };
        let written = module.text();
        let rest = written.trim_start_matches('.');
        let Some(climbs) = (written.len() - rest.len()).checked_sub(1) else {
            return Ok(Some(format!("from {written} import {entry}")));
        };
        let stem =
            paths::join(paths::folder(&from.file.path), &("../".repeat(climbs) + &rest.replace('.', "/")));
        let module = stem.map(|stem| module_name(root_of(from.file), &stem, into.file, true)).transpose()?;
        Ok(module.map(|module| format!("from {module} import {entry}")))
    }

    fn is_for_types(&self, doc: Doc<'_>, name: Node<'_>) -> bool {
        let is_guarded = name
            .ancestors()
            .any(|it| it.field_name() == "consequence" && it.parent().is_some_and(|it| is_guard(&it)));
        let is_postponed = |ty: Node<'_>| {
            let is_a_locals = ty.parent().is_some_and(|it| it.is_a("assignment")) && is_deferred(doc, ty);
            // Those of a plain function can be postponed; a class's fields and a decorator may read theirs.
            let function = ty
                .inside("function_definition")
                .filter(|it| it.field("body").is_some_and(|body| body.start() > ty.start()));
            let decorators = function
                .and_then(|it| it.parent())
                .into_iter()
                .flat_map(|it| it.children())
                .filter(|it| it.is_a("decorator"));
            let is_plain = function.is_some()
                && decorators.into_iter().all(|it| {
                    ["overload", "property", "method"].iter().any(|name| it.text().ends_with(name))
                });
            postpones_annotations(doc) || is_a_locals || is_plain || name.inside("string").is_some()
        };
        name.is_comment()
            || is_guarded
            || name.ancestors().filter(|it| it.is_a("type")).last().is_some_and(is_postponed)
    }

    fn tolerates_cycles(&self, _: Doc<'_>) -> bool {
        false
    }

    fn for_types_only(&self, _: Doc<'_>, statement: String) -> String {
        format!("{GUARD}{statement}")
    }
}

/// Postpones the moved code's annotations if they were, and else quotes those with a name that only type checkers import.
pub(super) fn keep_annotations_unevaluated(moving: &Move<'_, '_>, patch: &mut Patch) {
    let Move { from, to, .. } = *moving;
    let all = moving.statements.iter().flat_map(|it| it.descendants());
    let annotations: Vec<Node<'_>> = all
        .filter(|it| it.is_a("type") && it.inside("type").is_none() && !postpones_annotations(to))
        .collect();
    let guarded: Vec<String> = patch
        .imports
        .get(&to.file.id)
        .into_iter()
        .flatten()
        .filter(|it| it.starts_with(GUARD))
        .cloned()
        .collect();
    let has_no_value = |name: Node<'_>| {
        let is_weak = |it: aracne_topology::Decl<'_>| {
            imports::name_of(to, it.id).is_some_and(|it| is_guard(&to.top(it)))
        };
        guarded.iter().any(|it| it.ends_with(&format!(" {}", name.text())))
            || bound(to, &name.text()).any(is_weak)
    };
    for annotation in annotations {
        let is_needed = annotation
            .descendants()
            .any(|it| it.is_a("identifier") && it.field_name() != "attribute" && has_no_value(it));
        let quote = ["\"", "'"]
            .into_iter()
            .find(|it| !annotation.text().contains(it) && !annotation.text().contains('\n'));
        match quote.filter(|_| !postpones_annotations(from)) {
            Some(quote) if is_needed => {
                patch.replace(from.file, annotation.span(), from.copy(annotation).within(quote, quote))
            }
            None if is_needed || postpones_annotations(from) => patch.import(to.file, POSTPONE.to_owned()),
            _ => {}
        }
    }
}

pub(super) fn add(doc: Doc<'_>, patch: &mut Patch, statements: &[&str]) {
    let guarded =
        statements.iter().filter_map(|it| it.strip_prefix(GUARD)).filter(|it| !statements.contains(it));
    let guarded: Vec<&str> = guarded.flat_map(str::lines).collect();
    let mut plain: Vec<String> = statements
        .iter()
        .filter(|it| !it.starts_with(GUARD) && **it != POSTPONE)
        .map(|it| (*it).to_owned())
        .collect();
    let last_guarded =
        doc.root.children().find(is_guard).and_then(|it| it.field("consequence")?.children().last());
    if last_guarded.is_none() && !guarded.is_empty() && bound(doc, "TYPE_CHECKING").next().is_none() {
        plain.push("from typing import TYPE_CHECKING".to_owned());
    }
    plain.sort_by_key(|it| (it.starts_with("from ."), it.starts_with("from"), it.clone()));
    plain.dedup();
    let names = |it: &str| {
        Some(it.find(" import ")? + " import ".len()..it.len()).filter(|_| it.starts_with("from "))
    };
    let (mut plain, guarded) = (
        imports::merged(plain.iter().map(String::as_str), names),
        imports::merged(guarded.into_iter(), names),
    );
    match last_guarded {
        Some(last) => patch.insert(
            doc.file,
            text::line_end(doc.text, last.end()),
            guarded.iter().map(|it| format!("{}{it}\n", doc.indentation(last))).collect::<String>(),
        ),
        None if guarded.is_empty() => {}
        None => plain.push(format!("\n{GUARD}\n    {}", guarded.join("\n    "))),
    }
    if statements.contains(&POSTPONE) {
        let first = doc
            .root
            .children()
            .find(|it| !it.bare().is_a("string"))
            .filter(|it| imports::is_import(doc, *it));
        match first {
            Some(first) => patch.insert_first(doc.file, first.start(), format!("{POSTPONE}\n\n")),
            None => plain.insert(0, format!("{POSTPONE}{}", if plain.is_empty() { "" } else { "\n" })),
        }
    }
    if !plain.is_empty() {
        imports::append(doc, patch, &plain.iter().map(String::as_str).collect::<Vec<_>>());
    }
}
