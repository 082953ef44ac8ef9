//! Where a file stands, and what the first segment of a path means.
//!
//! A file is a module of its own, named by its path. Its `Placement::unit` is its crate's root file.

use aracne_model::{Imported, Modules, Placement, Project, Site};

use super::cargo::{self, Package};
use super::conditions::{self, Build};
use super::manifest;
use super::module_tree::{self, Declaration};
use crate::common::paths;

/// Notes a file under `#![cfg(test)]`.
pub const ONLY_TESTS: &str = "only tests";
/// Notes each name that `extern crate` declares.
pub const EXTERN_CRATE: &str = "extern crate";
/// Notes each crate under `#[macro_use]`.
pub const MACRO_USE: &str = "macro use";
/// Notes the first segment of each `use`.
pub const USED_ROOT: &str = "use";
/// Notes the first segment of each other path.
pub const PATH_ROOT: &str = "path";

/// Notes a macro, with the predicate that it puts on the items given to it.
pub fn macro_key(name: &str) -> String {
    format!("macro {name}")
}

struct Builds<'p> {
    package: Package<'p>,
    /// Stands for every build that needs no `--cfg` flag, and not just for the default one.
    is_any: bool,
}

impl Build for Builds<'_> {
    fn setting(&self, name: &str) -> Option<bool> {
        if self.is_any {
            return (!conditions::is_ordinary(name)).then_some(false);
        }
        Some(match name.strip_prefix("feature=") {
            Some(feature) => self.package.notes(manifest::FEATURE).contains(&feature.trim_matches('"')),
            None => conditions::is_set_by_default_target(name),
        })
    }

    fn macro_condition(&self, name: &str) -> Option<&str> {
        let (Package { folder, project }, key) = (self.package, macro_key(name));
        let file = project.noting(&key).into_iter().find(|file| paths::below(folder, file).is_some())?;
        project.note(file, &key)
    }
}

pub fn enabled(condition: &str, path: &str, project: &dyn Project) -> bool {
    Builds { package: Package::around(path, project), is_any: false }.allows(condition)
}

/// The ID of a file or folder of the package that no `mod` item names.
fn conventional_prefix(package: Package<'_>, path: &str) -> String {
    let relative = package.relative(path);
    let mut segments: Vec<&str> = relative.trim_end_matches(".rs").split('/').collect();
    if matches!(segments[0], "src" | "examples" | "") {
        segments.remove(0);
    }
    let names_folder = |last: &mut &str| *last == "mod" || (*last == "main" && relative != "src/main.rs");
    segments.pop_if(names_folder);
    segments.iter().fold(package.name(), |prefix, segment| prefix + "::" + &manifest::crate_name(segment))
}

pub fn place(path: &str, project: &dyn Project) -> Placement {
    let chain = module_tree::ancestors(path, project);
    let top = chain.last().map_or(path, |&(file, _)| file);
    let package = Package::around(top, project);
    let (main_root, is_root) = (package.main_root(), package.has_root(top));
    let mut prefix = match &main_root {
        Some(root) if root == top => package.name(),
        _ if is_root && top != path => conventional_prefix(package, paths::folder(top)),
        _ => conventional_prefix(package, top),
    };
    for (_, declaration) in chain.iter().rev() {
        for segment in [declaration.inside, declaration.name].into_iter().filter(|it| !it.is_empty()) {
            prefix = prefix + "::" + segment;
        }
    }
    // A file that is not declared yet is taken for a module of the crate whose folder it is in.
    let adopter = main_root.filter(|root| !is_root && paths::below(paths::folder(root), top).is_some());
    let files = || chain.iter().map(|&(file, _)| file).chain([path]);
    let is_test = package.relative(top).split('/').any(|folder| matches!(folder, "tests" | "benches"))
        || chain.iter().any(|(_, declaration)| conditions::needs_test(declaration.condition))
        || files().any(|file| project.note(file, ONLY_TESTS).is_some());
    let is_built = |is_any| {
        let builds = |file| Builds { package: Package::around(file, project), is_any };
        chain.iter().all(|(file, it)| it.condition.is_empty() || builds(file).allows(it.condition))
    };
    let excluded_from = if is_root && is_built(true) { u64::from(!is_built(false)) } else { u64::MAX };
    Placement {
        prefix,
        module: path.to_owned(),
        package: None,
        unit: adopter.unwrap_or_else(|| top.to_owned()),
        is_test,
        excluded_from,
    }
}

/// A specifier is `crate`, `super::super::…`, a crate's name, with `::` before it if nothing else can be meant,
/// or a `mod` item by its name or in full.
pub fn import(specifier: &str, from: Site<'_>, project: &dyn Modules) -> Imported {
    if specifier == "crate" {
        return Imported::Module(from.placement.unit.clone());
    }
    if specifier.split("::").all(|segment| segment == "super") {
        return above(from.path, specifier.split("::").count(), project).unwrap_or(Imported::Unknown);
    }
    let declaration = match specifier.contains('\t') {
        true => Some(Declaration::parse(specifier)),
        false => Declaration::named(specifier, from.path, project),
    };
    let Some(declaration) = declaration else {
        let name = specifier.trim_start_matches("::");
        let found = extern_crate(name, from, project).or_else(|| root_module(name, from, project));
        return found.unwrap_or_else(|| cargo::outside(name));
    };
    match declaration.target(from.path, project) {
        Some(file) => Imported::Module(file),
        None if declaration.path.is_empty() && declaration.condition.is_empty() => {
            Imported::Missing(format!("{}::{}", from.placement.prefix, declaration.name))
        }
        None => Imported::Unknown,
    }
}

/// The module so many levels above a file.
fn above(path: &str, mut levels: usize, project: &dyn Modules) -> Option<Imported> {
    let chain = module_tree::ancestors(path, project);
    for &(file, declaration) in &chain {
        let inline = declaration.inside.split("::").filter(|name| !name.is_empty());
        let depth = inline.clone().count() + 1;
        if levels <= depth {
            return Some(Imported::Inline(
                file.to_owned(),
                inline.take(depth - levels).map(str::to_owned).collect(),
            ));
        }
        levels -= depth;
    }
    let top = chain.last().map_or(path, |&(file, _)| file);
    let folder = paths::folders_above(top).nth(levels - usize::from(paths::file_name(top) != "mod.rs"))?;
    let mut candidates = vec![format!("{folder}.rs")];
    candidates.extend(["mod.rs", "lib.rs", "main.rs"].map(|name| paths::child(folder, name)));
    candidates.into_iter().find(|file| project.exists(file)).map(Imported::Module)
}

fn extern_crate(name: &str, from: Site<'_>, project: &dyn Modules) -> Option<Imported> {
    Package::around(&from.placement.unit, project).extern_crate(name)
}

/// Before the 2018 edition, the paths of `use` start at the crate's root.
fn root_module(name: &str, from: Site<'_>, project: &dyn Modules) -> Option<Imported> {
    let root = &from.placement.unit;
    Declaration::named(name, root, project)?.target(root, project).map(Imported::Module)
}

/// The file of this crate that defines a macro.
pub fn macro_in(root: &str, name: &str, project: &dyn Modules) -> Option<Imported> {
    let files = project.noting(&macro_key(name)).into_iter();
    let placed = files.filter_map(|file| Some((file, project.placement(file).filter(|it| it.unit == root)?)));
    let (file, _) = placed.min_by_key(|(_, placement)| placement.excluded_from)?;
    Some(Imported::MemberOf(file.to_owned()))
}

pub fn global(name: &str, from: Site<'_>, project: &dyn Modules) -> Option<Imported> {
    let root = &from.placement.unit;
    if name.starts_with(char::is_uppercase) {
        let is_crate = || extern_crate(name, from, project);
        return macro_in(root, name, project).or_else(is_crate);
    }
    if project.notes(root, EXTERN_CRATE).contains(&name) {
        return Some(Imported::MemberOf(root.clone()));
    }
    if let Some(found) = extern_crate(name, from, project).or_else(|| macro_in(root, name, project)) {
        return Some(found);
    }
    if project.notes(from.path, USED_ROOT).contains(&name) {
        return Some(root_module(name, from, project).unwrap_or_else(|| cargo::outside(name)));
    }
    if project.notes(from.path, PATH_ROOT).contains(&name) {
        // A dependency's library may have a name that its manifest entry does not show.
        return Some(Imported::Unknown);
    }
    project.notes(root, MACRO_USE).into_iter().find_map(|source| match extern_crate(source, from, project)? {
        Imported::Module(library) => macro_in(&library, name, project),
        _ => None,
    })
}
