//! Python's import system, with the import path worked out from the layout of the repository.
//!
//! A module is identified by its file's path. A namespace package has no file, and is identified by
//! its folders, each followed by [`FOLDER_END`].

use aracne_model::{Imported, Modules, Placement, Project, Site};

use super::manifest::SOURCE_ROOT;
use super::pytest::FIXTURE;
use super::standard;
use crate::common::paths;

/// The key of a note that gives the first name of a module that the file imports; empty if relative.
pub const IMPORTS_FROM: &str = "imports from";

/// Starts the key of a note that the file assigns this attribute of something that it imports.
pub const SETS: &str = "sets ";

/// The key of a note that names a module beside the file, from which the file imports.
pub const LOADS: &str = "loads";

const FOLDER_END: &str = "//";

/// Code wins over its stub, since that is what a reader is after.
const EXTENSIONS: [&str; 2] = ["py", "pyi"];

const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.cfg", "setup.py"];

pub fn place(path: &str, project: &dyn Project) -> Placement {
    let stem = paths::without_extension(path);
    let is_shadowed = paths::extension(path) == "pyi" && project.exists(&format!("{stem}.py"));
    Placement {
        prefix: if is_shadowed { path } else { stem }.to_owned(),
        module: path.to_owned(),
        unit: import_path(path, project).join(FOLDER_END),
        is_test: is_test(path, project),
        ..Placement::default()
    }
}

fn is_test(path: &str, project: &dyn Project) -> bool {
    let stem = paths::without_extension(paths::file_name(path));
    // A package's own `test` folder holds what it offers to others' tests.
    let holds_tests = |folder: &str| match paths::file_name(folder) {
        "tests" => true,
        "test" => !is_package(paths::folder(folder), project),
        _ => false,
    };
    stem.starts_with("test_")
        || stem.ends_with("_test")
        || matches!(stem, "conftest" | "tests")
        || paths::folders_above(path).any(holds_tests)
}

fn is_package(folder: &str, project: &dyn Project) -> bool {
    source_file(&paths::child(folder, "__init__"), project).is_some()
}

fn source_file(stem: &str, project: &dyn Project) -> Option<String> {
    EXTENSIONS.iter().map(|extension| format!("{stem}.{extension}")).find(|path| project.exists(path))
}

/// The folders where a file's absolute imports are looked for, nearest first: each folder above it that
/// is in no package, with the source roots that it declares.
fn import_path(path: &str, project: &dyn Project) -> Vec<String> {
    let imports = project.notes(path, IMPORTS_FROM);
    let above: Vec<&str> = paths::folders_above(path).collect();
    let mut nearest_last = Vec::new();
    let mut in_package = false;
    for &folder in above.iter().rev() {
        let declared = MANIFESTS.iter().flat_map(|name| declared_roots(&paths::child(folder, name), project));
        let mut roots: Vec<String> = declared.collect();
        // A folder with no `__init__.py` is a package too, if the file imports it as one.
        let is_imported =
            imports.contains(&paths::file_name(folder)) && !has_package_of_its_name(folder, project);
        let is_relative = folder == above[0] && imports.contains(&"");
        in_package = !folder.is_empty()
            && roots.is_empty()
            && (in_package || is_imported || is_relative || is_package(folder, project));
        if !in_package {
            roots.insert(0, folder.to_owned());
            roots.extend(Some(paths::child(folder, "src")).filter(|src| project.has_folder(src)));
            nearest_last.extend(roots.into_iter().rev());
        } else if is_package(folder, project) && project.exists(&paths::child(folder, "manage.py")) {
            nearest_last.push(folder.to_owned());
        }
    }
    let mut roots: Vec<String> = Vec::new();
    for root in nearest_last.into_iter().rev() {
        if !roots.contains(&root) {
            roots.push(root);
        }
    }
    roots
}

/// As in `shop/shop/` or `shop/src/shop/`, where the outer folder only holds the project.
fn has_package_of_its_name(folder: &str, project: &dyn Project) -> bool {
    let name = paths::file_name(folder);
    [format!("{folder}/{name}"), format!("{folder}/src/{name}")].iter().any(|inner| project.has_folder(inner))
        || project.exists(&format!("{folder}/{name}.py")) && !is_package(folder, project)
}

fn declared_roots(manifest: &str, project: &dyn Project) -> Vec<String> {
    let notes = project.notes(manifest, SOURCE_ROOT);
    notes.iter().filter_map(|root| paths::join(paths::folder(manifest), root)).collect()
}

/// The source roots of all the repository's projects, which are taken to be installed.
fn installed_roots(project: &dyn Project) -> Vec<String> {
    let manifests =
        project.noting(SOURCE_ROOT).into_iter().filter(|path| MANIFESTS.contains(&paths::file_name(path)));
    let roots = manifests.flat_map(|manifest| {
        let src = paths::child(paths::folder(manifest), "src");
        let mut roots = declared_roots(manifest, project);
        if project.has_folder(&src) {
            roots.retain(|root| root != paths::folder(manifest));
            roots.push(src);
        }
        roots
    });
    roots.collect()
}

pub fn import(specifier: &str, from: Site<'_>, project: &dyn Modules) -> Imported {
    let specifier: String =
        specifier.chars().filter(|&letter| !letter.is_whitespace() && letter != '\\').collect();
    let name = specifier.trim_start_matches('.');
    let relative = name.replace('.', "/");
    if let Some(levels_up) = (specifier.len() - name.len()).checked_sub(1) {
        let Some(package) = paths::folders_above(from.path).nth(levels_up) else { return Imported::Unknown };
        let stem = paths::child(package, &relative);
        let found = if name.is_empty() {
            let own = source_file(&paths::child(package, "__init__"), project);
            Some(Imported::Module(own.unwrap_or_else(|| format!("{package}{FOLDER_END}"))))
        } else {
            find(std::slice::from_ref(&stem), project)
        };
        return found.unwrap_or_else(|| missing(stem, project));
    }
    let top = name.split('.').next().unwrap_or(name);
    // A neighbour never hides a standard module, but an application may have a package called `calendar`.
    let is_standard = standard::is_module(top);
    if is_standard && top == name {
        return standard::import(name);
    }
    let own_roots: Vec<String> = from.placement.unit.split(FOLDER_END).map(str::to_owned).collect();
    let tops = |roots: &[String]| -> Vec<String> {
        let tops = roots.iter().map(|root| paths::child(root, top));
        // A file that imports its own name means the library that it wraps.
        tops.filter(|top| {
            project.has_folder(top) || source_file(top, project).is_some_and(|file| file != from.path)
        })
        .collect()
    };
    let inside = |tops: &[String]| -> Vec<String> {
        tops.iter().map(|folder| format!("{folder}{}", &relative[top.len()..])).collect()
    };
    let own = tops(&own_roots);
    if let Some(file) = inside(&own).iter().find_map(|stem| module_file(stem, project)) {
        return Imported::Module(file);
    }
    if is_standard {
        return standard::import(name);
    }
    let everywhere = [own.clone(), tops(&installed_roots(project))].concat();
    find(&inside(&everywhere), project).unwrap_or_else(|| {
        let is_ours = |top: &&String| is_package(top, project) || paths::below(top, from.path).is_some();
        match everywhere.iter().find(is_ours) {
            Some(folder) => missing(format!("{folder}{}", &relative[top.len()..]), project),
            None => standard::import(name),
        }
    })
}

fn module_file(stem: &str, project: &dyn Project) -> Option<String> {
    source_file(&paths::child(stem, "__init__"), project).or_else(|| source_file(stem, project))
}

/// The first of these that is a module, or else the namespace package made of those that are folders.
fn find(stems: &[String], project: &dyn Project) -> Option<Imported> {
    let module = stems.iter().find_map(|stem| module_file(stem, project)).unwrap_or_else(|| {
        let mut folders: Vec<&str> =
            stems.iter().map(String::as_str).filter(|stem| project.has_folder(stem)).collect();
        folders.sort_unstable();
        folders.dedup();
        folders.iter().flat_map(|folder| [folder, FOLDER_END]).collect()
    });
    (!module.is_empty()).then_some(Imported::Module(module))
}

fn missing(stem: String, project: &dyn Project) -> Imported {
    // A plain module has no submodules, unless it makes them up as it runs.
    let is_made_up = paths::folders_above(&stem).any(|parent| source_file(parent, project).is_some());
    if is_made_up || may_be_built(&stem, project) {
        Imported::Unknown
    } else {
        Imported::Missing(format!("{stem}.py"))
    }
}

/// Whether a module with no source here is likely to be compiled, generated or kept out of version control.
fn may_be_built(stem: &str, project: &dyn Project) -> bool {
    let name = paths::file_name(stem);
    name.starts_with('_')
        || name.contains("_pb2")
        || matches!(name, "version" | "local" | "local_settings" | "settings_local")
        || project.exists(&format!("{stem}.pyx"))
}

pub fn submodule(module: &str, name: &str, project: &dyn Modules) -> Option<Imported> {
    let is_namespace = module.ends_with(FOLDER_END);
    let stems: Vec<String> = if is_namespace {
        module.split_terminator(FOLDER_END).map(|folder| paths::child(folder, name)).collect()
    } else if paths::file_name(module).starts_with("__init__.") {
        vec![paths::child(paths::folder(module), name)]
    } else {
        Vec::new()
    };
    find(&stems, project).or_else(|| {
        // Every module has `__file__` and the like, other files can give it attributes, and other
        // distributions can add to a namespace package.
        let is_implicit = name.starts_with("__") && name.ends_with("__")
            || !project.noting(&format!("{SETS}{name}")).is_empty();
        (is_namespace || is_implicit || stems.iter().any(|stem| may_be_built(stem, project)))
            .then_some(Imported::Unknown)
    })
}

pub fn global(name: &str, from: Site<'_>, project: &dyn Modules) -> Option<Imported> {
    let is_injected = || {
        project
            .noting(&format!("{SETS}{name}"))
            .iter()
            .any(|path| project.notes(path, IMPORTS_FROM).contains(&"builtins"))
    };
    let found = fixture(name, from, project).or_else(|| loaded(name, from, project));
    found.or_else(|| is_injected().then_some(Imported::Unknown))
}

/// In a package's own file, `from .cart import total` also binds `cart`.
fn loaded(name: &str, from: Site<'_>, project: &dyn Modules) -> Option<Imported> {
    let is_bound = paths::file_name(from.path).starts_with("__init__.")
        && project.notes(from.path, LOADS).contains(&name);
    is_bound.then(|| submodule(from.path, name, project))?
}

/// The nearest `conftest.py` that provides a fixture.
fn fixture(name: &str, from: Site<'_>, project: &dyn Modules) -> Option<Imported> {
    if !name.starts_with(FIXTURE) {
        return None;
    }
    let mut above = paths::folders_above(from.path).map(|folder| paths::child(folder, "conftest.py"));
    above.find(|conftest| project.notes(conftest, FIXTURE).contains(&name)).map(Imported::MemberOf)
}
