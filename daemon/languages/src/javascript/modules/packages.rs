//! Packages whose source is in the project: workspaces, `exports`, `imports` and `main`.

use super::files::Finder;
use super::manifests::{link_key, package_key};
use super::{mapped, nearest, tsconfig};
use crate::common::paths;

/// Folders that builds usually write to, and read from.
const OUTPUT_FOLDERS: &[&str] =
    &["dist", "build", "lib", "out", "es", "esm", "cjs", "commonjs", "umd", "types", "typings", "dts"];
const SOURCE_FOLDERS: &[&str] = &["src", "source", "lib", ""];

/// A package's name, and the path inside it. Nothing if no package can be called that, as with `@/x`.
pub fn split(specifier: &str) -> Option<(&str, &str)> {
    let is_scoped = specifier.starts_with('@');
    let starts_well =
        specifier[usize::from(is_scoped)..].starts_with(|first: char| first.is_ascii_alphanumeric());
    let slash = specifier.match_indices('/').nth(usize::from(is_scoped)).map(|(at, _)| at);
    let (name, subpath) = slash.map_or((specifier, ""), |at| (&specifier[..at], &specifier[at + 1..]));
    (starts_well && !name.ends_with(':')).then_some((name, subpath))
}

fn manifest(folder: &str) -> String {
    paths::child(folder, "package.json")
}

/// The folder of the package that the importer would get under this name, if that is in the project.
pub fn local(finder: &Finder<'_>, name: &str) -> Option<String> {
    let link = paths::folders_above(finder.from)
        .find_map(|folder| Some((folder, finder.project.note(&manifest(folder), &link_key(name))?)));
    if let Some((folder, path)) = link.filter(|(_, path)| !path.is_empty()) {
        return paths::join(folder, path);
    }
    let mut manifests = finder.project.noting(&package_key(name));
    manifests.retain(|manifest| {
        let folder = paths::folder(manifest);
        link.is_some() || paths::below(folder, finder.from).is_some() || is_in_workspace(finder, folder)
    });
    nearest(&manifests, finder.from).map(|manifest| paths::folder(manifest).to_owned())
}

fn is_in_workspace(finder: &Finder<'_>, package: &str) -> bool {
    paths::folders_above(finder.from).any(|root| {
        let patterns = finder.project.notes(&manifest(root), "workspaces");
        paths::below(root, package)
            .is_some_and(|inside| patterns.iter().any(|pattern| covers(pattern, inside)))
    })
}

/// Whether a pattern such as `packages/*` or `apps/**` has this folder.
fn covers(pattern: &str, folder: &str) -> bool {
    let mut names = folder.split('/');
    for part in pattern.split('/').filter(|part| !matches!(*part, "" | ".")) {
        let Some(name) = names.next() else { return false };
        let fits = match part.split_once('*') {
            Some(("", "*")) => return true,
            Some((before, after)) => name.starts_with(before) && name.ends_with(after),
            None => name == part,
        };
        if !fits {
            return false;
        }
    }
    names.next().is_none()
}

/// The source file behind `name` or `name/subpath`.
pub fn entry(finder: &Finder<'_>, folder: &str, subpath: &str) -> Option<String> {
    let exports = finder.project.notes(&manifest(folder), "exports");
    first_source(finder, folder, &mapped(&exports, &paths::child(".", subpath))).or_else(|| match subpath {
        "" => main(finder, folder).or_else(|| source_of(finder, folder, "index")),
        _ => source_of(finder, folder, subpath),
    })
}

pub fn main(finder: &Finder<'_>, folder: &str) -> Option<String> {
    first_source(finder, folder, &finder.project.notes(&manifest(folder), "main"))
}

/// `#name`, from the `imports` of the package around the importer.
pub fn private(finder: &Finder<'_>, specifier: &str) -> Option<String> {
    specifier.strip_prefix('#')?;
    let folder = paths::folders_above(finder.from).find(|folder| finder.project.exists(&manifest(folder)))?;
    first_source(finder, folder, &mapped(&finder.project.notes(&manifest(folder), "imports"), specifier))
}

fn first_source(finder: &Finder<'_>, folder: &str, targets: &[impl AsRef<str>]) -> Option<String> {
    targets.iter().find_map(|target| source_of(finder, folder, target.as_ref()))
}

/// The file that a package's target is, or is built from.
fn source_of(finder: &Finder<'_>, package: &str, target: &str) -> Option<String> {
    let find = |path: &str| finder.file(path).or_else(|| finder.index(path));
    let path = paths::join(package, target)?;
    let inside = paths::below(package, &path)?;
    let name = paths::file_name(inside);
    // Bundlers add to the name: `index.esm.js`, `index.d.ts`.
    let stem = &inside[..inside.len() - name.len() + name.find('.').unwrap_or(name.len())];
    let stems = [paths::without_extension(inside).trim_end_matches(".d"), stem];
    let configured = || stems.iter().find_map(|stem| find(&unbuilt(finder, package, stem)?));
    let customary = || {
        stems.iter().find_map(|stem| {
            let rest: Vec<_> = stem.split('/').skip_while(|part| OUTPUT_FOLDERS.contains(part)).collect();
            let rest = if rest.is_empty() { "index".to_owned() } else { rest.join("/") };
            SOURCE_FOLDERS
                .iter()
                .find_map(|source| find(&paths::child(&paths::child(package, source), &rest)))
        })
    };
    // A build that is checked in is still not where the code is written.
    if inside.starts_with("dist/") || inside.starts_with("build/") {
        return configured().or_else(customary).or_else(|| find(&path));
    }
    find(&path).or_else(configured).or_else(customary)
}

/// Follows the package's `outDir` back to its `rootDir`.
fn unbuilt(finder: &Finder<'_>, package: &str, stem: &str) -> Option<String> {
    let chain = tsconfig::chain(finder, &tsconfig::config_in(finder, package)?);
    let output = tsconfig::folder_setting(finder, &chain, "outDir")?;
    let source = tsconfig::folder_setting(finder, &chain, "rootDir").unwrap_or(paths::child(package, "src"));
    Some(paths::child(&source, paths::below(&output, &paths::child(package, stem))?))
}
