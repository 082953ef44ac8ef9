//! Which `mod` item brings a file into which crate.
//!
//! Invariant: a file is placed by climbing, so only the files above it and their manifest matter.

use std::fmt;

use aracne_model::Project;

use super::cargo::Package;
use crate::common::paths;

/// A `mod name;` item, kept as a note of the file that has it.
#[derive(Clone, Copy, Default)]
pub struct Declaration<'a> {
    pub name: &'a str,
    /// From `#[path]`, or empty.
    pub path: &'a str,
    /// The folders that the inline modules around it stand for.
    pub folder: &'a str,
    /// The inline modules around it, as `a::b`.
    pub inside: &'a str,
    pub condition: &'a str,
}

impl fmt::Display for Declaration<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Declaration { name, path, folder, inside, condition } = self;
        write!(formatter, "{name}\t{path}\t{folder}\t{inside}\t{condition}")
    }
}

/// The name that a file has as a module unless `#[path]` gives it another.
fn stem(path: &str) -> &str {
    match paths::without_extension(paths::file_name(path)) {
        "mod" => paths::file_name(paths::folder(path)),
        stem => stem,
    }
}

fn key(stem: &str) -> String {
    format!("mod {stem}")
}

impl<'a> Declaration<'a> {
    pub fn parse(text: &'a str) -> Declaration<'a> {
        let mut fields = text.split('\t');
        let [name, path, folder, inside, condition] =
            std::array::from_fn(|_| fields.next().unwrap_or_default());
        Declaration { name, path, folder, inside, condition }
    }

    /// The key of its note, which the file that it names can work out from its own path.
    pub fn key(&self) -> String {
        key(if self.path.is_empty() { self.name } else { stem(self.path) })
    }

    /// The one with no `#[path]` at the top level of a file.
    pub fn named(name: &str, file: &str, project: &'a dyn Project) -> Option<Declaration<'a>> {
        let all = project.notes(file, &key(name)).into_iter().map(Declaration::parse);
        all.into_iter().find(|it| it.name == name && it.path.is_empty() && it.inside.is_empty())
    }

    /// The files that it may name, likeliest first. A file that `#[path]` loads keeps its modules beside
    /// it, as a root does; which files those are is not worth a second climb.
    fn candidates(&self, file: &str, is_root: bool) -> Vec<String> {
        let (beside, under) = (paths::folder(file), paths::without_extension(file));
        let is_beside = is_root
            || paths::file_name(file) == "mod.rs"
            || (!self.path.is_empty() && self.folder.is_empty());
        let names = match self.path {
            "" => vec![format!("{}.rs", self.name), format!("{}/mod.rs", self.name)],
            path => vec![path.to_owned()],
        };
        let bases = [under, beside].into_iter().skip(usize::from(is_beside));
        let inside =
            |base| names.iter().filter_map(move |name| paths::join(base, &paths::child(self.folder, name)));
        bases.flat_map(inside).collect()
    }

    /// The file that it names when it stands in `file`.
    pub fn target(&self, file: &str, project: &dyn Project) -> Option<String> {
        let is_root = Package::around(file, project).has_root(file);
        self.candidates(file, is_root).into_iter().find(|path| path != file && project.exists(path))
    }
}

/// The file that declares this one as a module, and how.
pub fn parent<'p>(path: &str, project: &'p dyn Project) -> Option<(&'p str, Declaration<'p>)> {
    let key = key(stem(path));
    let mut found = Vec::new();
    for file in project.noting(&key) {
        for declaration in project.notes(file, &key).into_iter().map(Declaration::parse) {
            let may_fit = declaration.candidates(file, false).iter().any(|candidate| candidate == path);
            if may_fit && declaration.target(file, project).is_some_and(|target| target == path) {
                found.push((file, declaration));
            }
        }
    }
    // A file that several crates share belongs to the one that keeps it in its usual place.
    found.into_iter().min_by_key(|(file, it)| (!it.path.is_empty(), paths::file_name(file) != "lib.rs"))
}

/// The way from a file up to the topmost file that leads to it, nearest first.
pub fn ancestors<'p>(path: &'p str, project: &'p dyn Project) -> Vec<(&'p str, Declaration<'p>)> {
    let (mut chain, mut file) = (Vec::new(), path);
    while Package::around(file, project).main_root().is_none_or(|root| root != file)
        && let Some(step) = parent(file, project)
        && step.0 != path
        && chain.iter().all(|&(seen, _)| seen != step.0)
    {
        chain.push(step);
        file = step.0;
    }
    chain
}
