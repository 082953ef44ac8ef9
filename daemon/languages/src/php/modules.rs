//! Namespaces, and the folders that PSR-4 maps them to.
//!
//! Any package may add to a namespace, so a class is missing only where the project's own manifest says that
//! its file would be.

use aracne_model::{Imported, Modules, Placement, Project};
use serde_json::Value;

use crate::common::{Builder, paths};

pub(super) const MANIFEST: &str = "composer.json";
/// The module of what is in no namespace.
pub(super) const GLOBAL: &str = "\\";
/// The note of a file that has one namespace.
pub(super) const NAMESPACE: &str = "namespace";

/// Each note is a prefix, a tab and a folder.
const PSR_4: &str = "psr-4";

/// The note of a file that declares a global function or constant.
pub(super) fn global_key(name: &str) -> String {
    format!("global {}", name.to_ascii_lowercase())
}

/// The note of a manifest that maps some namespace of this vendor.
fn vendor_key(namespace: &str) -> String {
    format!("maps {}", namespace.split('\\').next().unwrap_or_default())
}

pub(super) fn read_manifest(b: &mut Builder<'_>, text: &str) -> Result<(), String> {
    let manifest: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
    for section in ["autoload", "autoload-dev"] {
        for (prefix, folders) in manifest[section][PSR_4].as_object().into_iter().flatten() {
            b.note(&vendor_key(prefix), "");
            let folders = folders.as_array().map_or(std::slice::from_ref(folders), Vec::as_slice);
            folders
                .iter()
                .filter_map(Value::as_str)
                .for_each(|folder| b.note(PSR_4, &format!("{prefix}\t{folder}")));
        }
    }
    Ok(())
}

/// Where the autoloader would look for a class or a namespace, less any `.php`.
fn mapped(name: &str, project: &dyn Project) -> Vec<String> {
    let mut found = Vec::new();
    for manifest in project.noting(&vendor_key(name)) {
        for (prefix, folder) in
            project.notes(manifest, PSR_4).into_iter().filter_map(|it| it.split_once('\t'))
        {
            let rest = name.strip_prefix(prefix).map(|rest| rest.replace('\\', "/"));
            found.extend(
                rest.and_then(|rest| paths::join(paths::folder(manifest), &format!("{folder}/{rest}"))),
            );
        }
    }
    found
}

pub(super) fn place(path: &str, project: &dyn Project) -> Placement {
    // A `Test` folder among the sources holds what the library offers to its users' tests.
    let is_test_folder = |name: &str| matches!(name, "test" | "tests" | "Tests" | "spec");
    let folders = || paths::folder(path).split('/');
    let is_source = folders().any(|name| matches!(name, "src" | "app" | "lib"));
    Placement {
        module: project.note(path, NAMESPACE).unwrap_or(GLOBAL).to_owned(),
        is_test: folders().any(is_test_folder) || path.ends_with("Test.php") && !is_source,
        ..Placement::default()
    }
}

pub(super) fn import(specifier: &str, from: &str, project: &dyn Modules) -> Imported {
    if specifier.ends_with(".php") {
        let path = paths::join(paths::folder(from), specifier).unwrap_or_default();
        let is_indexed =
            project.has_folder(paths::folder(&path)) && !paths::file_name(&path).contains("config");
        return match project.exists(&path) {
            true => Imported::File(path),
            false if is_indexed && !path.is_empty() => Imported::Missing(path),
            false => Imported::Unknown,
        };
    }
    match specifier == GLOBAL || project.has_module(specifier) {
        true => Imported::Module(specifier.to_owned()),
        false => Imported::Dependency(specifier.to_owned()),
    }
}

/// What a name means that its namespace does not declare. Nothing if it is missing.
pub(super) fn absent_member(namespace: &str, name: &str, project: &dyn Modules) -> Option<Imported> {
    let whole = format!("{namespace}\\{name}");
    let places = if namespace == GLOBAL { Vec::new() } else { mapped(&whole, project) };
    // It may be a namespace, or an alias that a file of its name makes as it is loaded.
    let is_there = |place: &String| project.has_folder(place) || project.exists(&format!("{place}.php"));
    let is_ours = places.iter().any(|place| project.has_folder(paths::folder(place)));
    (!is_ours || places.iter().any(is_there) || project.has_module(&whole)).then_some(Imported::Unknown)
}
