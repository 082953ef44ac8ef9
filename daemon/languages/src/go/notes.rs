//! The keys of the notes that sources and manifests leave for the module rules.

/// A source file's package name.
pub(super) const PACKAGE: &str = "package";
/// A build constraint; all of a file's must hold.
pub(super) const CONSTRAINT: &str = "constraint";
/// The path of an import that the file uses under none of its usual names.
pub(super) const NAMELESS_IMPORT: &str = "nameless import";
/// A name before a dot that may be such an import's.
pub(super) const QUALIFIER: &str = "qualifier";
/// A `go.mod`'s module path.
pub(super) const MODULE: &str = "module";
/// A folder that a `go.work` uses.
pub(super) const USE: &str = "use";

pub(super) fn package_named(name: &str) -> String {
    format!("package {name}")
}

pub(super) fn module_named(path: &str) -> String {
    format!("module {path}")
}

pub(super) fn requirement(module: &str) -> String {
    format!("require {module}")
}

/// Its value is the folder, or the other module, that stands in.
pub(super) fn replacement(module: &str) -> String {
    format!("replace {module}")
}

/// A name that a generator may declare.
pub(super) fn generated(name: &str) -> String {
    format!("generates {name}")
}
