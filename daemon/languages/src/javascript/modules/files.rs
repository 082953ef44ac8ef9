//! From a path as an import spells it to the file that it means.

use aracne_model::{Imported, Project};

use super::{TYPED, packages};
use crate::common::paths;

/// In the order that an import without an extension tries them.
pub const EXTENSIONS: &[&str] = &["ts", "tsx", "js", "jsx", "mts", "cts", "mjs", "cjs"];
const FROM_TYPESCRIPT: &[&str] = &["ts", "tsx", "d.ts", "js", "jsx", "mts", "cts", "mjs", "cjs", "vue"];
const FROM_JAVASCRIPT: &[&str] = &["ts", "tsx", "js", "jsx", "mts", "cts", "mjs", "cjs", "d.ts", "vue"];
const COMPONENTS: &[&str] = &["vue", "svelte"];

/// `a.native.tsx` is what `./a` means on one platform.
const PLATFORMS: &[&str] = &["native", "ios", "android", "web"];
/// Usually ignored by git or by us.
const UNINDEXED_FOLDERS: &[&str] = &["dist", "build", "lib", "out", "pkg", "vendor"];

pub fn is_declaration(path: &str) -> bool {
    is_typescript(path) && paths::without_extension(path).ends_with(".d")
}

fn is_typescript(path: &str) -> bool {
    matches!(paths::extension(path), "ts" | "tsx" | "mts" | "cts")
}

/// Looks for files on behalf of one importer.
pub struct Finder<'p> {
    pub project: &'p dyn Project,
    pub from: &'p str,
}

impl<'p> Finder<'p> {
    pub fn new(project: &'p dyn Project, from: &'p str) -> Finder<'p> {
        Finder { project, from }
    }

    pub fn relative(&self, specifier: &str) -> Imported {
        let Some(path) = paths::join(paths::folder(self.from), specifier) else { return Imported::Unknown };
        let is_folder = matches!(paths::file_name(specifier), "" | "." | "..");
        let variant = || PLATFORMS.iter().find_map(|platform| self.file(&format!("{path}.{platform}")));
        match if is_folder { self.folder(&path) } else { self.file_or_folder(&path).or_else(variant) } {
            Some(file) => Imported::Module(file),
            None if self.is_surely_source(&path) => Imported::Missing(path),
            None => Imported::Unknown,
        }
    }

    /// An import may also mean what we do not index: data, a style sheet, or the output of a build.
    fn is_surely_source(&self, path: &str) -> bool {
        let extension = paths::extension(path);
        let could_be_data = extension.is_empty() && !is_typescript(self.from);
        (extension.is_empty() || EXTENSIONS.contains(&extension) || COMPONENTS.contains(&extension))
            && !could_be_data
            && !paths::file_name(path).starts_with(['$', '+', '.'])
            && !path.contains("generated")
            && !path.ends_with(".min.js")
            && !UNINDEXED_FOLDERS.contains(&paths::file_name(path))
            && (paths::folder(path).is_empty() || self.project.has_folder(paths::folder(path)))
    }

    pub fn file_or_folder(&self, path: &str) -> Option<String> {
        self.file(path).or_else(|| self.folder(path))
    }

    fn folder(&self, folder: &str) -> Option<String> {
        packages::main(self, folder).or_else(|| self.index(folder))
    }

    pub fn index(&self, folder: &str) -> Option<String> {
        self.file(&paths::child(folder, "index"))
    }

    /// `a.js` also names the `a.ts` that it would be compiled from.
    pub fn file(&self, path: &str) -> Option<String> {
        let is_component = COMPONENTS.contains(&paths::extension(self.from));
        let is_typed =
            is_typescript(self.from) || is_component && self.project.note(self.from, TYPED).is_some();
        let written = paths::extension(path);
        let (stem, extensions): (&str, &[&str]) = match written {
            "js" | "jsx" | "mjs" | "cjs" if !is_typed && self.project.exists(path) => {
                return Some(path.to_owned());
            }
            // With no such file, `a.svelte` is short for `a.svelte.ts`.
            _ if COMPONENTS.contains(&written) && self.project.exists(path) => {
                let declared = Some(format!("{path}.d.ts")).filter(|it| is_typed && self.project.exists(it));
                return Some(declared.unwrap_or_else(|| path.to_owned()));
            }
            "js" | "jsx" => (paths::without_extension(path), &["ts", "tsx", "d.ts", "js", "jsx"]),
            "mjs" => (paths::without_extension(path), &["mts", "d.mts", "mjs"]),
            "cjs" => (paths::without_extension(path), &["cts", "d.cts", "cjs"]),
            "ts" | "tsx" | "mts" | "cts" => (paths::without_extension(path), &[written]),
            _ => (path, if is_typed { FROM_TYPESCRIPT } else { FROM_JAVASCRIPT }),
        };
        extensions
            .iter()
            .map(|extension| format!("{stem}.{extension}"))
            .find(|file| self.project.exists(file))
    }
}
