//! Which of the listed files belong in the index. The rest are still searched as text.

use ignore::gitignore::Gitignore;

use crate::{Listing, ignores, path};

const FOREIGN_FOLDERS: [&str; 4] = ["node_modules", "vendor", "__pycache__", "venv"];

/// A folder that a build tool fills. Elsewhere the same name is an ordinary package.
struct BuildOutput {
    folders: &'static [&'static str],
    /// Names of manifests. One that starts with a dot is the end of a name.
    beside: &'static [&'static str],
    /// The ends of the names left out. Scripts in a Java project's `bin/` are written by people.
    suffixes: &'static [&'static str],
}

impl BuildOutput {
    fn is_manifest(&self, name: &str) -> bool {
        self.beside.iter().any(|&it| name == it || it.starts_with('.') && name.ends_with(it))
    }

    fn has_manifest_in(&self, folder: &str, listing: &Listing) -> bool {
        self.beside.iter().any(|manifest| match manifest.starts_with('.') {
            true => {
                listing.under(folder).any(|(it, _)| it.ends_with(manifest) && path::split(it).0 == folder)
            }
            false => listing.get(&path::join(folder, manifest)).is_some(),
        })
    }
}

const BUILD_OUTPUTS: [BuildOutput; 3] = [
    BuildOutput { folders: &["target"], beside: &["Cargo.toml", "pom.xml", "build.sbt"], suffixes: &[""] },
    BuildOutput { folders: &["obj", "bin"], beside: &[".csproj"], suffixes: &[".cs"] },
    BuildOutput {
        folders: &["build", "out", "bin"],
        beside: &["pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"],
        suffixes: &[".java", ".kt"],
    },
];

/// The built-in exclusions, and the user's.
pub struct Scope {
    ignored: Gitignore,
}

impl Scope {
    pub fn new(ignored_globs: &[String]) -> Self {
        Self { ignored: ignores::compile(ignored_globs.iter().map(String::as_str)) }
    }

    pub fn includes(&self, path: &str, listing: &Listing) -> bool {
        !(is_minified(path::split(path).1)
            || is_in_foreign_folder(path, listing)
            || self.ignored.matched_path_or_any_parents(path, false).is_ignore())
    }

    /// The folders whose files enter or leave the scope when `path` appears or disappears.
    pub fn folders_decided_by(path: &str) -> impl Iterator<Item = std::sync::Arc<str>> {
        let (folder, name) = path::split(path);
        BUILD_OUTPUTS
            .iter()
            .filter(move |output| output.is_manifest(name))
            .flat_map(move |output| output.folders.iter().map(move |name| path::join(folder, name)))
    }
}

fn is_minified(name: &str) -> bool {
    name.rsplit_once(".min.")
        .is_some_and(|(_, extension)| extension.contains("js") || extension.contains("ts"))
}

fn is_in_foreign_folder(file: &str, listing: &Listing) -> bool {
    file.match_indices('/').any(|(end, _)| {
        let (parent, name) = path::split(&file[..end]);
        let is_output = |output: &BuildOutput| {
            output.folders.contains(&name)
                && output.suffixes.iter().any(|suffix| file.ends_with(suffix))
                && output.has_manifest_in(parent, listing)
        };
        name.starts_with('.') || FOREIGN_FOLDERS.contains(&name) || BUILD_OUTPUTS.iter().any(is_output)
    })
}
