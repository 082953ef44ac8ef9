//! Where a project's manifests say that its packages are.

use toml::{Table, Value};

use crate::common::Builder;

/// The key of a note that names a folder on the import path, relative to the noting file's.
pub const SOURCE_ROOT: &str = "source root";

/// Settings under `tool` whose strings are folders on the import path. `*` is every item of a list.
const ROOT_SETTINGS: &[&[&str]] = &[
    &["setuptools", "package-dir", ""],
    &["setuptools", "packages", "find", "where"],
    &["poetry", "packages", "*", "from"],
    &["pdm", "build", "package-dir"],
    &["maturin", "python-source"],
    &["uv", "build-backend", "module-root"],
    &["hatch", "build", "sources"],
    &["hatch", "build", "targets", "wheel", "sources"],
    &["pytest", "ini_options", "pythonpath"],
    &["pytest", "pythonpath"],
    &["pyright", "extraPaths"],
    &["mypy", "mypy_path"],
];

/// Settings whose strings are the folders of packages themselves.
const PACKAGE_SETTINGS: &[&[&str]] =
    &[&["hatch", "build", "packages"], &["hatch", "build", "targets", "wheel", "packages"]];

pub fn pyproject(b: &mut Builder<'_>, text: &str) -> Result<(), String> {
    let manifest: Table = text.parse().map_err(|error: toml::de::Error| {
        let line = error.span().map_or(0, |span| text[..span.start].matches('\n').count()) + 1;
        format!("line {line}: {}", error.message())
    })?;
    b.note(SOURCE_ROOT, "");
    let Some(tools) = manifest.get("tool") else { return Ok(()) };
    for folder in ROOT_SETTINGS.iter().flat_map(|keys| strings(tools, keys)) {
        b.note(SOURCE_ROOT, folder);
    }
    for package in PACKAGE_SETTINGS.iter().flat_map(|keys| strings(tools, keys)) {
        b.note(SOURCE_ROOT, crate::common::paths::folder(package.trim_end_matches('/')));
    }
    Ok(())
}

fn strings<'a>(value: &'a Value, keys: &[&str]) -> Vec<&'a str> {
    match (value, keys) {
        (Value::String(text), []) => vec![text],
        (Value::Array(items), [] | ["*", ..]) => {
            items.iter().flat_map(|item| strings(item, keys.get(1..).unwrap_or_default())).collect()
        }
        (Value::Table(table), [key, rest @ ..]) => {
            table.get(*key).map_or(Vec::new(), |inner| strings(inner, rest))
        }
        _ => Vec::new(),
    }
}

/// `setup.cfg`, whose `package_dir` has a line `= folder` for the folder that holds every package.
pub fn setup_cfg(b: &mut Builder<'_>, text: &str) -> Result<(), String> {
    b.note(SOURCE_ROOT, "");
    if let Some((_, setting)) = text.split_once("\npackage_dir")
        && let Some(entries) = setting.trim_start().strip_prefix('=')
        && let Some(folder) = entries.trim_start().strip_prefix('=').and_then(|rest| rest.lines().next())
    {
        b.note(SOURCE_ROOT, folder.trim());
    }
    Ok(())
}
