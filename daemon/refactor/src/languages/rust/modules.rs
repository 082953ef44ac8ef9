//! Paths, visibility and conditions in a crate's tree of modules.

use aracne_model::{Kind, SymbolId};
use aracne_topology::{Decl, File};

use super::conditions;
use crate::Result;
use crate::change::Patch;
use crate::code::{Doc, Node, Scene, Walk, paths, target};

/// `crate::a::b`.
pub(super) fn path_of(scene: &Scene<'_>, file: &File) -> String {
    let root =
        scene.graph.file_at(&file.placement().unit).map(|it| &*it.placement().prefix).unwrap_or_default();
    format!("crate{}", file.placement().prefix.strip_prefix(root).unwrap_or_default())
}

pub(super) fn is_within(scene: &Scene<'_>, inner: &File, outer: &File) -> bool {
    format!("{}::", path_of(scene, inner)).starts_with(&format!("{}::", path_of(scene, outer)))
}

/// The `mod` items that lead to a file, its own first.
pub(super) fn declarations<'a>(scene: &Scene<'a>, file: &'a File) -> Vec<(Doc<'a>, Node<'a>)> {
    let declaration = |file: &'a File| {
        let name = file.placement().prefix.rsplit("::").next()?;
        scene
            .spelling(name, file)
            .into_iter()
            .filter(|it| it.placement().unit == file.placement().unit)
            .find_map(|parent| {
                let mut imports = parent.facts.symbol_ids().filter(|&id| {
                    parent.facts.symbol(id).kind == Kind::Import && parent.facts.symbol_text(id) == name
                });
                imports.find_map(|id| {
                    let doc = scene
                        .doc(parent)
                        .ok()
                        .filter(|_| scene.imported_file(parent, id).is_some_and(|it| it.id == file.id))?;
                    Some((doc, doc.statement(doc.node_at(parent.facts.symbol(id).at))))
                        .filter(|it| it.1.is_a("mod_item"))
                })
            })
    };
    std::iter::successors(declaration(file), |it| declaration(it.0.file)).take(64).collect()
}

/// Those of all the `mod` items that lead to it, sorted.
pub(super) fn conditions_of<'a>(scene: &Scene<'a>, file: &'a File) -> Vec<String> {
    let mut all: Vec<String> = declarations(scene, file)
        .into_iter()
        .flat_map(|(doc, item)| conditions(doc, item))
        .map(|it| it.text().into_owned())
        .collect();
    all.sort();
    all.dedup();
    all
}

/// Makes an item, a field or a method visible in all its crate.
pub(super) fn widen(patch: &mut Patch, doc: Doc<'_>, item: Node<'_>) {
    match item.child("visibility_modifier") {
        Some(present) if present.is("pub") || present.is("pub(crate)") => return,
        Some(present) => patch.replace(doc.file, present.span(), "pub(crate)"),
        None => patch.prefix(doc.file, item.span(), "pub(crate) "),
    }
    patch.widened.extend(item.field("name").map(|it| it.text().into_owned()));
}

/// The path by which `user` names a file's module, which is made visible to it.
pub(super) fn open_path<'a>(scene: &Scene<'a>, patch: &mut Patch, file: &'a File, user: &File) -> String {
    for (doc, item) in declarations(scene, file).into_iter().filter(|it| !is_within(scene, user, it.0.file)) {
        widen(patch, doc, item);
    }
    path_of(scene, file)
}

/// The same for one of a file's items.
pub(super) fn open_item<'a>(
    scene: &Scene<'a>,
    patch: &mut Patch,
    decl: Decl<'a>,
    user: &File,
) -> Result<String> {
    let doc = scene.doc(decl.file)?;
    let mut names = Vec::new();
    for step in doc.facts.ancestry(decl.id).filter(|&id| id != SymbolId::FILE).map(|id| doc.decl(id)) {
        let item = doc.statement(doc.node_at(step.symbol().at));
        if item.is_a("macro_definition macro_invocation") {
            refuse!(
                "`{}` is a macro, or is made by one, so we cannot import it into {}",
                step.name(),
                user.path
            );
        }
        if !is_within(scene, user, decl.file) || step.symbol().parent != SymbolId::FILE {
            widen(patch, doc, item);
        }
        names.insert(0, step.name());
    }
    Ok(format!("{}::{}", open_path(scene, patch, decl.file, user), names.join("::")))
}

/// The segments of what one name of a `use` brings in, with `self` and `super` resolved.
pub(super) fn imported_path<'a>(scene: &Scene<'a>, doc: Doc<'a>, name: Node<'a>) -> String {
    let leaf = name
        .and_ancestors()
        .find(|it| it.parent().is_none_or(|it| it.is_a("use_list use_declaration")))
        .unwrap_or(name);
    let stems = leaf.ancestors().filter(|it| it.is_a("scoped_use_list")).filter_map(|it| it.field("path"));
    let mut parts: Vec<String> = [leaf.field("path").filter(|_| leaf.is_a("use_as_clause")).unwrap_or(leaf)]
        .into_iter()
        .chain(stems)
        .map(|it| it.text().into_owned())
        .collect();
    parts.reverse();
    let written = parts.join("::");
    absolute(scene, doc, written.trim_end_matches("::self"))
}

pub(super) fn absolute<'a>(scene: &Scene<'a>, doc: Doc<'a>, written: &str) -> String {
    let first = written.split("::").next().unwrap_or_default();
    let is_own = |it: Decl<'a>| {
        it.symbol().kind != Kind::Import
            || doc.statement(doc.node_at(it.symbol().at)).is_a("mod_item")
            || written.contains("::") && first.starts_with(char::is_uppercase)
    };
    if !["self", "super"].contains(&first)
        && !crate::steps::relocate::bound(doc, first)
            .filter(|it| it.symbol().spaces.intersects(aracne_model::Spaces::TYPE))
            .any(is_own)
    {
        return written.to_owned();
    }
    let module = path_of(scene, doc.file);
    let mut path: Vec<&str> = module.split("::").collect();
    for segment in written.split("::") {
        match segment {
            "self" => {}
            "super" => drop(path.pop()),
            name => path.push(name),
        }
    }
    path.join("::")
}

/// An empty file, and its `mod` item.
pub(super) fn create<'a>(scene: &Scene<'a>, patch: &mut Patch, model: &'a File, path: &str) -> Result<()> {
    let module = paths::without_extension(path).trim_end_matches("/mod");
    let (folder, name) = (paths::folder(module), paths::file_name(module));
    target::check_name(scene, model, name)?;
    let candidates = [paths::child(folder, "mod.rs"), format!("{folder}.rs"), model.placement().unit.clone()];
    let is_above = |it: &&File| {
        it.placement().unit == model.placement().unit
            && (paths::folder(&it.path) == folder || paths::without_extension(&it.path) == folder)
    };
    let Some(parent) = candidates.iter().filter_map(|it| scene.query.source_file(it)).find(is_above) else {
        refuse!("no module of {}'s crate is there to declare {path}", model.path);
    };
    let doc = scene.doc(parent)?;
    if let Some(rival) = crate::steps::relocate::bound(doc, name)
        .find(|it| it.symbol().spaces.intersects(aracne_model::Spaces::TYPE))
    {
        refuse!("`{name}` is taken, at {}", doc.site(rival.symbol().at));
    }
    let inherited = conditions_of(scene, parent);
    let own: String = conditions_of(scene, model)
        .iter()
        .filter(|it| !inherited.contains(it))
        .map(|it| format!("{it}\n"))
        .collect();
    match doc.root.children().filter(|it| it.is_a("mod_item") && it.field("body").is_none()).last() {
        Some(last) => patch.insert(parent, last.end(), format!("\n{own}mod {name};")),
        None => patch.import(parent, format!("{own}mod {name};")),
    }
    patch.create(path, "", model);
    Ok(())
}
