//! Namespaces, and the `using` lines that hold for a whole project.

use aracne_model::{Imported, Modules, Site};

use crate::common::{Builder, paths};

/// The note of a file whose types are all in one namespace.
pub(super) const NAMESPACE: &str = "namespace";
const GLOBAL_USING: &str = "global using";

/// `a.b.c`, `a.b`, `a`.
pub(super) fn outward(namespace: &str) -> impl Iterator<Item = &str> {
    let own = Some(namespace).filter(|it| !it.is_empty());
    std::iter::successors(own, |inner| inner.rsplit_once('.').map(|(outer, _)| outer))
}

fn holder(namespace: &str) -> String {
    format!("below {namespace}")
}

/// A namespace exists as soon as one inside it does.
pub(super) fn note_holders(b: &mut Builder<'_>, namespace: &str) {
    outward(namespace).skip(1).for_each(|outer| b.note(&holder(outer), ""));
}

pub(super) fn note_global_using(b: &mut Builder<'_>, path: &str, alias: Option<&str>, is_static: bool) {
    let path = path.trim_start_matches("global::").split('<').next().unwrap_or_default();
    match alias {
        Some(alias) => b.note(&format!("{GLOBAL_USING} {alias}"), path),
        None if is_static || !is_standard(path) => b.note(GLOBAL_USING, path),
        None => {}
    }
}

fn is_standard(namespace: &str) -> bool {
    namespace.split('.').next() == Some("System")
}

fn own(namespace: &str, project: &dyn Modules) -> Option<Imported> {
    let exists = project.has_module(namespace) || !project.noting(&holder(namespace)).is_empty();
    exists.then(|| Imported::Module(namespace.into()))
}

fn relative(name: &str, from: Site<'_>, project: &dyn Modules) -> Option<Imported> {
    outward(&from.placement.module).find_map(|outer| own(&format!("{outer}.{name}"), project))
}

fn outside(namespace: &str) -> Imported {
    let id = namespace.to_owned();
    if is_standard(namespace) { Imported::Standard(id) } else { Imported::Dependency(id) }
}

pub(super) fn import(namespace: &str, from: Site<'_>, project: &dyn Modules) -> Imported {
    if namespace.is_empty() {
        return Imported::Module(String::new());
    }
    let found = own(namespace, project).or_else(|| relative(namespace, from, project));
    found.unwrap_or_else(|| outside(namespace))
}

pub(super) fn submodule(namespace: &str, name: &str, project: &dyn Modules) -> Option<Imported> {
    let inner = if namespace.is_empty() { name.to_owned() } else { format!("{namespace}.{name}") };
    own(&inner, project).or_else(|| is_standard(&inner).then(|| outside(&inner)))
}

pub(super) fn global(name: &str, from: Site<'_>, project: &dyn Modules) -> Option<Imported> {
    let aliased = global_usings(&format!("{GLOBAL_USING} {name}"), from, project).pop();
    aliased.or_else(|| relative(name, from, project)).or_else(|| submodule("", name, project))
}

pub(super) fn implied_imports(from: Site<'_>, project: &dyn Modules) -> Vec<Imported> {
    let own = &from.placement.module;
    let around = outward(own).chain([""]).filter(|outer| outer != own && project.has_module(outer));
    let mut all: Vec<Imported> = around.map(|outer| Imported::Module(outer.into())).collect();
    all.extend(global_usings(GLOBAL_USING, from, project));
    all
}

fn global_usings(key: &str, from: Site<'_>, project: &dyn Modules) -> Vec<Imported> {
    let unit = |path| project.placement(path).map_or(paths::folder(path), |placement| &placement.unit);
    let files = project.noting(key).into_iter().filter(|&path| unit(path) == from.placement.unit);
    files.flat_map(|path| project.notes(path, key)).map(|path| namespace_or_type(path, project)).collect()
}

fn namespace_or_type(path: &str, project: &dyn Modules) -> Imported {
    let in_namespace = || {
        let (namespace, name) =
            path.rsplit_once('.').filter(|(namespace, _)| project.has_module(namespace))?;
        Some(Imported::Inline(namespace.into(), vec![name.into()]))
    };
    own(path, project).or_else(in_namespace).unwrap_or_else(|| outside(path))
}
