//! Naming one package in a file of another.

use aracne_model::{Kind, SymbolId};
use aracne_topology::{Decl, File};
use rustc_hash::FxHashSet;

use crate::Result;
use crate::change::Patch;
use crate::code::{Doc, Node, Scene, Walk, imports, paths, text};

pub(super) fn package_name(doc: Doc<'_>) -> String {
    doc.root
        .child("package_clause")
        .and_then(|it| it.first_child())
        .map(|it| it.text().into_owned())
        .unwrap_or_default()
}

pub(super) fn path_of(import: Decl<'_>) -> &str {
    import.file.facts.reference_text(import.symbol().value)
}

/// What `doc` calls the package at a path. Imports it as `name` if need be.
pub(super) fn qualifier(patch: &mut Patch, doc: Doc<'_>, path: &str, name: &str) -> Result<String> {
    let members = || doc.facts.list(doc.facts.detail(SymbolId::FILE).members).map(|id| doc.decl(id));
    if let Some(known) =
        members().find(|it| it.symbol().kind == Kind::Import && path_of(*it) == path && it.name() != "_")
    {
        return Ok(known.name().to_owned());
    }
    if path == "C" || members().any(|it| it.name() == name) {
        refuse!("{} cannot import {path} as `{name}`", doc.file.path);
    }
    patch.import(
        doc.file,
        if paths::file_name(path) == name { format!("\"{path}\"") } else { format!("{name} \"{path}\"") },
    );
    Ok(name.to_owned())
}

/// The same for the package of one of the project's files.
pub(super) fn qualifier_of(
    scene: &Scene<'_>,
    patch: &mut Patch,
    doc: Doc<'_>,
    home: &File,
) -> Result<String> {
    let (name, path) = (package_name(scene.doc(scene.file(home.id))?), &*home.placement().prefix);
    let guardian = format!("{path}/").rsplit_once("/internal/").map(|it| it.0.to_owned());
    if name == "main"
        || home.path.ends_with("_test.go")
        || guardian.is_some_and(|it| paths::below(&it, &doc.file.placement().prefix).is_none())
    {
        refuse!("{} may not import what is in {}", doc.file.path, home.path);
    }
    qualifier(patch, doc, path, &name)
}

/// A file of the project's package that an import names.
pub(super) fn home_of<'a>(scene: &Scene<'a>, import: Decl<'_>) -> Option<&'a File> {
    let is_library = |it: &&'a File| it.path.ends_with(".go") && it.placement().module.ends_with('/');
    scene.graph.package_files(path_of(import)).into_iter().find(is_library)
}

/// The packages that these import, however indirectly, and these. Each by its module.
pub(super) fn closure<'a>(scene: &Scene<'a>, first: &[&'a File]) -> FxHashSet<&'a str> {
    let mut open = first.to_vec();
    let mut seen: FxHashSet<&str> = open.iter().map(|it| &*it.placement().module).collect();
    while let Some(member) = open.pop() {
        let files = scene
            .graph
            .package_files(&member.placement().prefix)
            .into_iter()
            .filter(|it| !it.path.ends_with("_test.go"));
        let symbols = files.flat_map(|file| {
            file.facts.list(file.facts.detail(SymbolId::FILE).members).map(move |id| Decl { file, id })
        });
        let homes = symbols
            .filter(|it| matches!(it.symbol().kind, Kind::Import | Kind::Glob))
            .filter_map(|it| home_of(scene, it));
        open.extend(homes.filter(|it| seen.insert(&it.placement().module)));
    }
    seen
}

/// Each goes in order, into the group of its like: the standard library's paths have no dot at the start.
pub(super) fn add(doc: Doc<'_>, patch: &mut Patch, specs: &[&str]) {
    let key = |spec: &str| {
        spec.split('"')
            .nth(1)
            .map(|path| (path.split('/').next().is_some_and(|it| it.contains('.')), path.to_owned()))
            .unwrap_or_default()
    };
    let mut specs = specs.to_vec();
    specs.sort_by_key(|it| key(it));
    let list = doc
        .root
        .children()
        .filter(|it| it.is_a("import_declaration"))
        .find_map(|it| it.child("import_spec_list"));
    let present: Vec<Node<'_>> = list
        .iter()
        .flat_map(|it| it.children())
        .filter(|it| text::own_lines(doc.text, doc.lexicon(), it.span()).is_some())
        .collect();
    let Some(&last) = present.last() else {
        let statement = match &specs[..] {
            [only] => format!("import {only}"),
            _ => format!("import (\n{})", specs.iter().map(|it| format!("\t{it}\n")).collect::<String>()),
        };
        return imports::append(doc, patch, &[&statement]);
    };
    for spec in specs {
        let alike = || present.iter().copied().filter(|it| key(&it.text()).0 == key(spec).0);
        let at = match alike()
            .find(|it| key(&it.text()) > key(spec))
            .or(Some(present[0]).filter(|_| !key(spec).0 && alike().next().is_none()))
        {
            Some(next) => text::line_start(doc.text, doc.preamble(next).last().unwrap_or(next).start()),
            None => text::line_end(doc.text, alike().next_back().unwrap_or(last).end()),
        };
        patch.insert(doc.file, at, format!("\t{spec}\n"));
    }
}
