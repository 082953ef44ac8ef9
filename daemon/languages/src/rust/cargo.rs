//! Cargo's packages: their targets, and the crates that their code can name.

use aracne_model::{Imported, Project};

use super::manifest::{self, crate_name};
use crate::common::paths;

/// The folders whose files, and whose subfolders' `main.rs`, are each a crate.
const TARGET_FOLDERS: &[&str] = &["src/bin", "examples", "tests", "benches"];

/// Crates whose containers and wrappers the prelude describes.
const DESCRIBED: &[&str] = &[
    "actix_web",
    "ahash",
    "axum",
    "anyhow",
    "arrayvec",
    "color_eyre",
    "dashmap",
    "eyre",
    "fnv",
    "futures",
    "futures_core",
    "futures_util",
    "hashbrown",
    "indexmap",
    "itertools",
    "miette",
    "once_cell",
    "parking_lot",
    "rayon",
    "rustc_hash",
    "smallvec",
];

#[derive(Clone, Copy)]
pub struct Package<'p> {
    pub folder: &'p str,
    pub project: &'p dyn Project,
}

impl<'p> Package<'p> {
    /// The nearest package. A file in none stands in the folder above its `src`, or at the root.
    pub fn around(path: &'p str, project: &'p dyn Project) -> Package<'p> {
        let mut packages = paths::folders_above(path).map(|folder| Package { folder, project });
        packages.find(|package| package.note(manifest::PACKAGE).is_some()).unwrap_or_else(|| {
            let sources = paths::folders_above(path).find(|&folder| paths::file_name(folder) == "src");
            Package { folder: sources.map_or("", paths::folder), project }
        })
    }

    pub fn notes(self, key: &str) -> Vec<&'p str> {
        self.project.notes(&paths::child(self.folder, "Cargo.toml"), key)
    }

    pub fn note(self, key: &str) -> Option<&'p str> {
        self.notes(key).first().copied()
    }

    /// What its IDs start with.
    pub fn name(self) -> String {
        crate_name(self.note(manifest::PACKAGE).unwrap_or("crate"))
    }

    fn library_name(self) -> String {
        self.note(manifest::LIBRARY_NAME).map_or_else(|| self.name(), crate_name)
    }

    pub fn file(self, relative: &str) -> Option<String> {
        paths::join(self.folder, relative).filter(|path| self.project.exists(path))
    }

    pub fn library(self) -> Option<String> {
        self.file(self.note(manifest::LIBRARY_PATH).unwrap_or("src/lib.rs"))
    }

    /// The root that takes the package's own name in IDs.
    pub fn main_root(self) -> Option<String> {
        self.library().or_else(|| self.file("src/main.rs"))
    }

    pub fn relative(self, path: &str) -> &str {
        paths::below(self.folder, path).unwrap_or(path)
    }

    /// Whether Cargo compiles this file as the root of a crate.
    pub fn has_root(self, path: &str) -> bool {
        let relative = self.relative(path);
        let (folder, is_main) = (paths::folder(relative), paths::file_name(relative) == "main.rs");
        matches!(relative, "src/main.rs" | "build.rs")
            || TARGET_FOLDERS.contains(&folder)
            || (is_main && TARGET_FOLDERS.contains(&paths::folder(folder)))
            || self.library().is_some_and(|library| library == path)
            || self
                .notes(manifest::TARGET)
                .iter()
                .any(|target| self.file(target).is_some_and(|it| it == path))
    }

    /// The crate that its code calls `name`.
    pub fn extern_crate(self, name: &str) -> Option<Imported> {
        if matches!(name, "std" | "core" | "alloc") {
            return Some(Imported::Standard(name.to_owned()));
        }
        if self.library_name() == name
            && let Some(library) = self.library()
        {
            return Some(Imported::Module(library));
        }
        if self.note(&manifest::key(manifest::OWN, name)).is_some() {
            let library = self.dependency(name, |package| package.library());
            return Some(library.map_or_else(|| outside(name), Imported::Module));
        }
        // Unless it is renamed, a dependency goes by the name of its library.
        let named = |package: Package<'_>| package.library().filter(|_| package.library_name() == name);
        let is_renamed = |manifest: &&str| self.project.note(manifest, manifest::LIBRARY_NAME) == Some(name);
        self.project.noting(manifest::LIBRARY_NAME).iter().find(|path| is_renamed(path))?;
        self.notes(manifest::OWN).iter().find_map(|key| self.dependency(key, named)).map(Imported::Module)
    }

    /// Asks about the package of this project that a key of `[dependencies]` leads to.
    fn dependency(self, key: &str, ask: impl Fn(Package<'_>) -> Option<String>) -> Option<String> {
        let inside = paths::child(self.folder, "Cargo.toml");
        let above = |table: &str, name: &str| {
            paths::folders_above(&inside).find_map(|folder| {
                let source =
                    self.project.note(&paths::child(folder, "Cargo.toml"), &manifest::key(table, name))?;
                Some((folder, source))
            })
        };
        let mut found = (self.folder, self.note(&manifest::key(manifest::OWN, key))?);
        if found.1 == manifest::SHARED {
            found = above(manifest::SHARED, key)?;
        }
        if !found.1.starts_with(manifest::PATH) {
            found = above(manifest::PATCHED, found.1)?;
        }
        let folder = paths::join(found.0, found.1.strip_prefix(manifest::PATH)?)?;
        ask(Package { folder: &folder, project: self.project })
    }
}

pub fn outside(name: &str) -> Imported {
    let make = if DESCRIBED.contains(&name) { Imported::Standard } else { Imported::Dependency };
    make(name.to_owned())
}
