//! Packages. A file's `package` line alone places it, so no build file needs to be read: the modules of a
//! Maven or Gradle build see each other, and where two declare one class, the nearer file is meant.

use aracne_model::{Flags, Imported, Modules, Placement, Project};

use crate::common::{Builder, paths};

const PACKAGE: &str = "package";

const PLATFORMS: [&str; 5] = ["android", "java", "javax", "kotlin", "org.w3c"];

/// The packages that the prelude describes.
const IN_PRELUDE: [&str; 8] = [
    "java.io",
    "java.lang",
    "java.util",
    "java.util.concurrent",
    "java.util.concurrent.atomic",
    "java.lang.ref",
    "java.util.function",
    "java.util.stream",
];

pub fn note_package(b: &mut Builder<'_>, package: &str) {
    b.note(PACKAGE, package);
    // An import takes a capitalised segment for a class, and so stops at the package above it.
    if let Some(first) = package.split('.').position(|segment| segment.starts_with(char::is_uppercase)) {
        let ends = package.match_indices('.').map(|(end, _)| end);
        ends.skip(first.saturating_sub(1)).for_each(|end| b.note(&holder(&package[..end]), ""));
    }
}

/// A project's own classes in a platform's package are stubs, with only the members that it needs.
pub fn open_stubs(b: &mut Builder<'_>) {
    let package = b.facts().note(PACKAGE).unwrap_or_default();
    if PLATFORMS
        .iter()
        .any(|root| package.strip_prefix(root).is_some_and(|it| it.is_empty() || it.starts_with('.')))
    {
        b.facts().symbol_ids().for_each(|id| b.flag(id, Flags::OPEN));
    }
}

fn holder(package: &str) -> String {
    format!("below {package}")
}

pub fn place(path: &str, project: &dyn Project) -> Placement {
    let package = project.note(path, PACKAGE).unwrap_or_default();
    Placement {
        prefix: package.into(),
        module: package.into(),
        is_test: is_test(path, package),
        ..Placement::default()
    }
}

/// A source set (`src/main`, `src/integrationTest`) decides; without one, a folder's or the file's name.
fn is_test(path: &str, package: &str) -> bool {
    let folder = paths::folder(path);
    let root = folder.strip_suffix(&package.replace('.', "/")).unwrap_or(folder);
    let is_test_folder = |name: &str| {
        matches!(name, "test" | "tests" | "it" | "testFixtures" | "javatests") || name.ends_with("Test")
    };
    let mut above = root.rsplit('/').peekable();
    while let Some(name) = above.next() {
        if is_test_folder(name) {
            return true;
        }
        if name == "main" && above.peek() == Some(&"src") {
            return false;
        }
    }
    ["Test", "Tests", "IT"].iter().any(|suffix| paths::without_extension(path).ends_with(suffix))
        || ["Spec.kt", "Spec.scala", "Suite.scala", ".test.scala"].iter().any(|suffix| path.ends_with(suffix))
}

pub fn import(package: &str, project: &dyn Modules) -> Imported {
    own_package(package, project).unwrap_or_else(|| {
        if IN_PRELUDE.contains(&package) {
            Imported::Standard(package.into())
        } else {
            Imported::Dependency(package.into())
        }
    })
}

fn own_package(package: &str, project: &dyn Modules) -> Option<Imported> {
    let exists = project.has_module(package) || !project.noting(&holder(package)).is_empty();
    exists.then(|| Imported::Module(package.into()))
}

pub fn submodule(package: &str, name: &str, project: &dyn Modules) -> Option<Imported> {
    own_package(&format!("{package}.{name}"), project)
        .or_else(|| facade(package, name, project))
        .or_else(|| looks_generated(name).then_some(Imported::Unknown))
}

/// Says that a file's top-level functions are, to Java, a class's: `name`, or else one named after the file.
#[cfg(feature = "kotlin")]
pub fn note_facade(b: &mut Builder<'_>, name: Option<&str>) {
    let package = b.facts().note(PACKAGE).unwrap_or_default();
    b.note(&facade_key(package, name.unwrap_or_default()), "");
}

fn facade_key(package: &str, name: &str) -> String {
    format!("facade {package} {name}")
}

fn facade(package: &str, name: &str, project: &dyn Modules) -> Option<Imported> {
    let is_named_after_file = name.strip_suffix("Kt").is_some_and(|stem| {
        let stems = project.noting(&facade_key(package, "")).into_iter().map(paths::without_extension);
        stems.map(paths::file_name).any(|file| file.replace(['.', '-'], "_").eq_ignore_ascii_case(stem))
    });
    (is_named_after_file || !project.noting(&facade_key(package, name)).is_empty())
        .then(|| Imported::Module(package.into()))
}

pub(super) fn global(name: &str, package: &str, project: &dyn Modules) -> Option<Imported> {
    if name.starts_with(char::is_lowercase) {
        return project.has_module(name).then(|| Imported::Module(name.into()));
    }
    facade(package, name, project).or_else(|| looks_generated(name).then_some(Imported::Unknown))
}

/// Annotation processors and schema compilers add classes to a package, which are not in the repository.
fn looks_generated(class: &str) -> bool {
    let has_prefix =
        |prefix: &&str| class.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(char::is_uppercase));
    matches!(class, "R" | "BR" | "BuildConfig")
        || ["AutoValue_", "AutoBuilder_", "Dagger", "Hilt_", "Immutable", "Q"].iter().any(has_prefix)
        || ["_", "Binding", "Grpc", "MapperImpl", "OrBuilder", "OuterClass", "Proto", "Protos"]
            .iter()
            .any(|it| class.ends_with(it))
}
