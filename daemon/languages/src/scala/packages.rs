//! Packages. A name may be relative to any package that the file's `package` lines open.

use aracne_model::{Imported, Modules, Placement, Project, Site};

use crate::common::Builder;
use crate::java::family;

const OPENED: &str = "opens";

/// The packages below `scala` that the prelude describes, all as one.
const STANDARD: [&str; 5] = ["collection", "concurrent", "immutable", "mutable", "util"];

fn holder(package: &str) -> String {
    format!("holds {package}")
}

fn object(path: &str) -> String {
    format!("object {path}")
}

pub(super) fn inside(package: &str, name: &str) -> String {
    if package.is_empty() { name.into() } else { format!("{package}.{name}") }
}

/// A package exists as soon as one inside it does.
pub(super) fn note_holders(b: &mut Builder<'_>, package: &str) {
    package.match_indices('.').for_each(|(end, _)| b.note(&holder(&package[..end]), ""));
}

pub(super) fn note_opened(b: &mut Builder<'_>, package: &str) {
    b.note(OPENED, package);
}

/// An import takes a name in lower case for a package, unless a file says that it is an object.
pub(super) fn note_object(b: &mut Builder<'_>, package: &str, name: &str) {
    b.note(&object(&inside(package, name)), "");
}

pub(super) fn place(path: &str, project: &dyn Project) -> Placement {
    Placement { unit: project.notes(path, OPENED).join(" "), ..family::place(path, project) }
}

/// The packages whose members a file names with no import, innermost first.
fn opened<'a>(from: Site<'a>) -> impl Iterator<Item = &'a str> {
    from.placement.unit.split_whitespace().rev()
}

fn own(path: &str, project: &dyn Modules) -> Option<Imported> {
    let exists = project.has_module(path) || !project.noting(&holder(path)).is_empty();
    exists.then(|| Imported::Module(path.into()))
}

fn own_or_object(path: &str, project: &dyn Modules) -> Option<Imported> {
    own(path, project).or_else(|| {
        let mut ends = path.match_indices('.').map(|(end, _)| end).chain([path.len()]);
        let end = ends.find(|&end| !project.noting(&object(&path[..end])).is_empty())?;
        let start = path[..end].rfind('.').map_or(0, |dot| dot + 1);
        let names = path[start..].split('.').map(str::to_owned).collect();
        Some(Imported::Inline(path[..start.saturating_sub(1)].into(), names))
    })
}

fn relative(path: &str, from: Site<'_>, project: &dyn Modules) -> Option<Imported> {
    opened(from).chain(["", "scala"]).find_map(|package| own_or_object(&inside(package, path), project))
}

fn standard(path: &str) -> Option<Imported> {
    let first = path.split('.').next()?;
    (first == "scala" || STANDARD.contains(&first)).then(|| Imported::Standard("scala".into()))
}

pub(super) fn import(path: &str, from: Site<'_>, project: &dyn Modules) -> Imported {
    let found = match path.strip_prefix("_root_.") {
        Some(absolute) => own_or_object(absolute, project),
        None => relative(path, from, project),
    };
    let path = path.trim_start_matches("_root_.");
    found.or_else(|| standard(path)).unwrap_or_else(|| family::import(path, project))
}

pub(super) fn submodule(package: &str, name: &str, project: &dyn Modules) -> Option<Imported> {
    let path = inside(package, name);
    // A name in lower case may be a dependency's package below one of ours.
    let may_be_outside = name.starts_with(char::is_lowercase) || name == "BuildInfo";
    own(&path, project)
        .or_else(|| standard(&path))
        .or_else(|| family::submodule(package, name, project))
        .or(may_be_outside.then_some(Imported::Unknown))
}

pub(super) fn global(name: &str, from: Site<'_>, project: &dyn Modules) -> Option<Imported> {
    let mut packages = opened(from).chain(["", "scala"]).filter(|_| name.starts_with(char::is_lowercase));
    packages.find_map(|package| own(&inside(package, name), project)).or_else(|| standard(name))
}

pub(super) fn implied_imports(from: Site<'_>, project: &dyn Modules) -> Vec<Imported> {
    let packages = opened(from).skip(1).chain(["scala"]).filter(|package| project.has_module(package));
    let mut all: Vec<Imported> = packages.map(|package| Imported::Module(package.into())).collect();
    all.push(Imported::Inline("scala".into(), vec!["Predef".into()]));
    all.retain(|it| !matches!(it, Imported::Inline(package, _) if !project.has_module(package)));
    all.push(Imported::Standard("scala".into()));
    all
}
