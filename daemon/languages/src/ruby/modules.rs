//! What `require` and `require_relative` load, and which files are tests.

use aracne_model::{Imported, Modules};

use crate::common::paths;

/// The note of each path that a file gives to `require_relative`.
pub(super) const RELATIVE: &str = "relative";

/// The folders that Bundler, Rails and the test runners put on the load path.
const LOAD_PATH: [&str; 3] = ["lib", "test", "spec"];

/// `lib/rack/test/` is a library for tests, and no test.
pub(super) fn is_test(path: &str) -> bool {
    let mut folders = paths::folder(path).split('/');
    match folders.find(|name| matches!(*name, "lib" | "app" | "test" | "tests" | "spec" | "features")) {
        Some(first) => !matches!(first, "lib" | "app"),
        None => path.ends_with("_test.rb") || path.ends_with("_spec.rb"),
    }
}

pub(super) fn import(specifier: &str, from: &str, project: &dyn Modules) -> Imported {
    let file = format!("{}.rb", specifier.strip_suffix(".rb").unwrap_or(specifier));
    if project.notes(from, RELATIVE).contains(&specifier) {
        return relative(&file, from, project);
    }
    let roots =
        paths::folders_above(from).flat_map(|folder| LOAD_PATH.map(|root| paths::child(folder, root)));
    let own = roots.filter_map(|root| paths::join(&root, &file)).find(|path| project.exists(path));
    // Another gem of the same repository.
    let sibling = || {
        let end = format!("/lib/{file}");
        let mut all = project.files_named(paths::file_name(&file)).into_iter();
        all.find(|path| path.ends_with(&end) && !is_test(path)).map(str::to_owned)
    };
    match own.or_else(sibling) {
        Some(path) => Imported::Module(path),
        None if specifier.starts_with(['.', '/']) || specifier.is_empty() => Imported::Unknown,
        None => Imported::Dependency(specifier.split('/').next().unwrap_or(specifier).to_owned()),
    }
}

fn relative(file: &str, from: &str, project: &dyn Modules) -> Imported {
    let Some(path) = paths::join(paths::folder(from), file) else { return Imported::Unknown };
    if project.exists(&path) {
        return Imported::Module(path);
    }
    // It may be a native extension, or in a folder that is not indexed.
    let is_native = paths::without_extension(paths::file_name(file)).contains('.')
        || paths::folders_above(from).any(|folder| project.has_folder(&paths::child(folder, "ext")));
    if !is_native && project.has_folder(paths::folder(&path)) {
        Imported::Missing(path)
    } else {
        Imported::Unknown
    }
}
