//! Which package a file is in, and which one an import path means.
//!
//! Invariant: a package is known by its folder, never by its import path, which two modules may share.

use aracne_model::{Imported, Modules, Placement, Project, Site};

use super::{constraints, notes};
use crate::common::paths;

/// The standard packages that the prelude describes.
const IN_PRELUDE: [&str; 7] = ["cmp", "iter", "maps", "slices", "sync", "sync/atomic", "unsafe"];

/// The module of the standard library, whose import paths have no prefix.
const STANDARD: &str = "std";

pub(super) fn place(path: &str, project: &dyn Project) -> Placement {
    let (folder, file_name) = (paths::folder(path), paths::file_name(path));
    let name = project.note(path, notes::PACKAGE).unwrap_or_default();
    let manifest = nearest("go.mod", path, project).unwrap_or_default();
    let import_path = match project.note(&manifest, notes::MODULE) {
        Some(module) => {
            let inside = paths::below(paths::folder(&manifest), folder).unwrap_or_default();
            paths::child(if module == STANDARD { "" } else { module }, inside)
        }
        None => folder.to_owned(),
    };
    let mut prefix = if import_path.is_empty() { name.trim_end_matches("_test").into() } else { import_path };
    let is_test = file_name.ends_with("_test.go");
    let is_external_test = is_test && name.ends_with("_test");
    if is_external_test {
        prefix.push_str("_test");
    }
    let conditions = project.notes(path, notes::CONSTRAINT);
    let module = if file_name.starts_with('_') || conditions.iter().any(|text| constraints::is_ignored(text))
    {
        path.to_owned()
    } else if is_external_test {
        format!("{folder}/:test")
    } else if name == "main" {
        program_in(folder)
    } else {
        library_in(folder)
    };
    Placement {
        package: Some(prefix.clone()),
        prefix,
        module,
        unit: manifest,
        is_test: is_test || is_test_data(path),
        excluded_from: constraints::excluded_from(file_name, &conditions),
    }
}

fn library_in(folder: &str) -> String {
    format!("{folder}/")
}

fn program_in(folder: &str) -> String {
    format!("{folder}/:main")
}

fn is_test_data(path: &str) -> bool {
    path.split('/').any(|segment| segment == "testdata")
}

fn nearest(file_name: &str, path: &str, project: &dyn Project) -> Option<String> {
    paths::folders_above(path).map(|folder| paths::child(folder, file_name)).find(|file| project.exists(file))
}

fn package_in(folder: &str, project: &dyn Modules) -> Option<Imported> {
    [library_in, program_in]
        .iter()
        .map(|key| key(folder))
        .find(|key| project.has_module(key))
        .map(Imported::Module)
}

pub(super) fn import(specifier: &str, from: Site<'_>, project: &dyn Modules) -> Imported {
    if specifier.starts_with('.') {
        let folder = paths::join(paths::folder(from.path), specifier);
        return folder.and_then(|folder| package_in(&folder, project)).unwrap_or(Imported::Unknown);
    }
    let build =
        Build { manifest: &from.placement.unit, workspace: nearest("go.work", from.path, project), project };
    let mut is_missing = false;
    let longest_first = std::iter::successors(Some(specifier), |path| Some(path.rsplit_once('/')?.0));
    for module in longest_first {
        match build.source_of(module) {
            Some(Source::Folder(root)) => {
                let folder = paths::child(&root, paths::below(module, specifier).unwrap_or_default());
                if let Some(package) = package_in(&folder, project) {
                    return package;
                }
                is_missing = true;
            }
            Some(Source::Download) if !is_missing => return Imported::Dependency(specifier.into()),
            _ => {}
        }
    }
    // The compiler itself provides `unsafe`; its source is only documentation.
    let standard =
        project.noting(&notes::module_named(STANDARD)).into_iter().filter(|_| specifier != "unsafe");
    let mut roots = standard.map(paths::folder).filter(|root| paths::below(root, from.path).is_some());
    match roots.find_map(|root| package_in(&paths::child(root, specifier), project)) {
        Some(package) => package,
        None if IN_PRELUDE.contains(&specifier) => Imported::Standard(specifier.into()),
        None if is_missing => Imported::Missing(specifier.into()),
        None => Imported::Dependency(specifier.into()),
    }
}

/// A name that nothing declares may be that of an imported package which is not named after its path.
pub(super) fn global(name: &str, from: Site<'_>, project: &dyn Modules) -> Option<Imported> {
    if !project.notes(from.path, notes::QUALIFIER).contains(&name) {
        return None;
    }
    let namesakes = project.noting(&notes::package_named(name));
    let mut outside = Vec::new();
    for specifier in project.notes(from.path, notes::NAMELESS_IMPORT) {
        match import(specifier, from, project) {
            Imported::Module(module) => {
                if namesakes.iter().any(|file| library_in(paths::folder(file)) == module) {
                    return Some(Imported::Module(module));
                }
            }
            other => outside.push(other),
        }
    }
    if outside.len() > 1 { Some(Imported::Unknown) } else { outside.pop() }
}

/// The manifests that govern one file.
struct Build<'a> {
    manifest: &'a str,
    workspace: Option<String>,
    project: &'a dyn Modules,
}

enum Source {
    Folder(String),
    Download,
}

impl Build<'_> {
    /// Where the build takes a module from. Nothing if it knows of no module with this path.
    fn source_of(&self, module: &str) -> Option<Source> {
        let providers = self.project.noting(&notes::module_named(module));
        let beside = |manifest: &str| Source::Folder(paths::folder(manifest).into());
        if providers.contains(&self.manifest) {
            return Some(beside(self.manifest));
        }
        if let Some(used) = providers.iter().find(|provider| self.is_in_workspace(provider)) {
            return Some(beside(used));
        }
        for manifest in self.workspace.as_deref().into_iter().chain([self.manifest]) {
            if let Some(target) = self.project.note(manifest, &notes::replacement(module)) {
                let folder = paths::join(paths::folder(manifest), target).filter(|_| target.starts_with('.'));
                return Some(
                    folder.filter(|at| self.project.has_folder(at)).map_or(Source::Download, Source::Folder),
                );
            }
        }
        if self.project.note(self.manifest, &notes::requirement(module)).is_some() {
            return Some(Source::Download);
        }
        // With no requirement, only a workspace that is not committed can provide it.
        match providers[..] {
            [only] if !is_test_data(only) && module.contains('.') => Some(beside(only)),
            _ => None,
        }
    }

    fn is_in_workspace(&self, manifest: &str) -> bool {
        self.workspace.as_deref().is_some_and(|workspace| {
            let used = self.project.notes(workspace, notes::USE);
            let mut folders = used.iter().filter_map(|folder| paths::join(paths::folder(workspace), folder));
            folders.any(|folder| folder == paths::folder(manifest))
        })
    }
}
