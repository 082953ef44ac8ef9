//! The module rules of Node, TypeScript and the bundlers that follow them. A module is one file.

mod files;
pub mod manifests;
mod packages;
mod tsconfig;

use aracne_model::{Imported, Modules, Placement, Project, Site};
use files::Finder;

use crate::common::paths;

/// The note of a file that neither imports nor exports.
pub const SCRIPT: &str = "script";
/// The note of a component whose script is TypeScript.
pub const TYPED: &str = "typed";

/// Packages that the prelude describes.
const DESCRIBED: &[&str] = &["react", "vue", "@angular/core"];
const TEST_FOLDERS: &[&str] = &["test", "tests", "__tests__", "__mocks__", "e2e", "cypress"];
const TEST_INFIXES: &[&str] = &["test", "spec", "test-d", "e2e-spec", "e2e", "cy"];

/// The note of a file that declares a global of this name.
pub fn global_key(name: &str) -> String {
    format!("global {name}")
}

pub fn place(path: &str, project: &dyn Project) -> Placement {
    let stem = paths::without_extension(path);
    let mut preferred = files::EXTENSIONS.iter().take_while(|&&other| other != paths::extension(path));
    let is_shadowed = preferred.any(|other| project.exists(&format!("{stem}.{other}")));
    let name = paths::file_name(stem);
    Placement {
        prefix: if is_shadowed { path } else { stem }.to_owned(),
        module: path.to_owned(),
        is_test: paths::folder(path).split('/').any(|folder| TEST_FOLDERS.contains(&folder))
            || TEST_INFIXES.contains(&paths::extension(name))
            || name == "test",
        ..Placement::default()
    }
}

pub fn import(specifier: &str, from: &str, project: &dyn Project) -> Imported {
    let specifier = specifier.split('?').next().unwrap_or(specifier);
    let finder = Finder::new(project, from);
    if specifier.split('/').next().is_some_and(|first| matches!(first, "." | "..")) {
        return finder.relative(specifier);
    }
    if let Some(file) = tsconfig::find(&finder, specifier).or_else(|| packages::private(&finder, specifier)) {
        return Imported::Module(file);
    }
    if let Some(file) = by_framework_alias(&finder, specifier) {
        return Imported::Module(file);
    }
    let specifier = specifier.strip_prefix("node:").unwrap_or(specifier);
    let Some((name, subpath)) = packages::split(specifier) else { return Imported::Unknown };
    match packages::local(&finder, name) {
        Some(folder) => {
            packages::entry(&finder, &folder, subpath).map_or(Imported::Unknown, Imported::Module)
        }
        None if DESCRIBED.contains(&name) => Imported::Standard(name.to_owned()),
        None => Imported::Dependency(name.to_owned()),
    }
}

pub fn setting_behind(specifier: &str, from: &str, project: &dyn Project) -> Option<(String, String)> {
    let alias = Some(specifier).filter(|it| !it.starts_with('.'))?;
    let (config, pattern) = tsconfig::pattern_behind(&Finder::new(project, from), alias)?;
    Some((config, format!("compilerOptions.paths.{pattern}")))
}

/// SvelteKit's `$lib`, and the `@` of Vue's tools, which only generated or executable configuration declares.
fn by_framework_alias(finder: &Finder<'_>, specifier: &str) -> Option<String> {
    let is_vue = [finder.from, specifier].iter().any(|path| paths::extension(path) == "vue");
    let (folder, rest) = match specifier.split_once('/').unwrap_or((specifier, "")) {
        ("$lib", rest) => ("src/lib", rest),
        ("@", rest) if is_vue => ("src", rest),
        _ => return None,
    };
    let mut above = paths::folders_above(finder.from);
    above.find_map(|root| finder.file_or_folder(&paths::join(&paths::child(root, folder), rest)?))
}

/// A name from `declare global` or a `.d.ts` script; between scripts, any top-level name.
/// If several files declare it, the nearest must be nearer than all the others.
pub fn global(name: &str, from: Site<'_>, project: &dyn Modules) -> Option<Imported> {
    // Its types are global in any project that has it.
    if name == "React" {
        return Some(Imported::Standard("react".to_owned()));
    }
    let is_script = |path: &str| project.note(path, SCRIPT).is_some();
    let mut files = project.noting(&global_key(name));
    files.retain(|&path| {
        (!is_script(path) || files::is_declaration(path) || is_script(from.path))
            && (from.placement.is_test || project.placement(path).is_some_and(|place| !place.is_test))
    });
    nearest(&files, from.path).map(|path| Imported::MemberOf(path.to_owned()))
}

/// The one path that shares the most folders with `from`.
fn nearest<'a>(candidates: &[&'a str], from: &str) -> Option<&'a str> {
    let shared =
        |path: &str| path.split('/').zip(from.split('/')).take_while(|(one, other)| one == other).count();
    let most = candidates.iter().map(|path| shared(path)).max()?;
    let mut best = candidates.iter().filter(|path| shared(path) == most);
    best.next().copied().filter(|_| best.next().is_none())
}

/// The targets of the pattern that fits best, with `*` filled in. Each note is a pattern, a tab and a target.
fn mapped(notes: &[&str], text: &str) -> Vec<String> {
    let matches = notes.iter().filter_map(|note| {
        let (pattern, target) = note.split_once('\t')?;
        let Some((before, after)) = pattern.split_once('*') else {
            return (pattern == text).then(|| (usize::MAX, target.to_owned()));
        };
        Some((before.len(), target.replace('*', text.strip_prefix(before)?.strip_suffix(after)?)))
    });
    let matches: Vec<_> = matches.collect();
    let best = matches.iter().map(|&(rank, _)| rank).max();
    matches.into_iter().filter(|&(rank, _)| Some(rank) == best).map(|(_, target)| target).collect()
}
