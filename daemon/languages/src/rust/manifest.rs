//! `Cargo.toml`, as notes.

use toml::{Table, Value};

use crate::common::Builder;

pub const PACKAGE: &str = "package";
pub const LIBRARY_NAME: &str = "lib.name";
pub const LIBRARY_PATH: &str = "lib.path";
/// The root file of a target other than the library, where the manifest spells it.
pub const TARGET: &str = "target";
/// A feature that the default build has.
pub const FEATURE: &str = "feature";

/// Where a table of dependencies stands, which starts the key of each one's note.
pub const OWN: &str = "dependency";
pub const SHARED: &str = "workspace";
pub const PATCHED: &str = "patch";

/// A dependency's note is its folder after `PATH`, `SHARED`, or else the name that it is published under.
pub const PATH: &str = "path=";

pub fn crate_name(package: &str) -> String {
    package.replace('-', "_")
}

pub fn key(table: &str, name: &str) -> String {
    format!("{table} {}", crate_name(name))
}

pub fn read(b: &mut Builder<'_>, text: &str) -> Result<(), String> {
    let manifest = Value::Table(text.parse::<Table>().map_err(|error| {
        let line =
            error.span().map_or(1, |span| text.as_bytes()[..span.start].split(|&it| it == b'\n').count());
        format!("line {line}: {}", error.message())
    })?);
    let string = |table: &str, key: &str| manifest.get(table)?.get(key)?.as_str();
    let settings = [
        (PACKAGE, string("package", "name")),
        (LIBRARY_NAME, string("lib", "name")),
        (LIBRARY_PATH, string("lib", "path")),
        (TARGET, string("package", "build")),
    ];
    for (key, value) in settings {
        value.into_iter().for_each(|value| b.note(key, value));
    }
    for kind in ["bin", "example", "test", "bench"] {
        let targets = manifest.get(kind).and_then(Value::as_array).into_iter().flatten();
        targets.filter_map(|target| target.get("path")?.as_str()).for_each(|path| b.note(TARGET, path));
    }
    for platform in entries(manifest.get("target")).map(|(_, platform)| platform).chain([&manifest]) {
        for (_, table) in entries(Some(platform)).filter(|(name, _)| name.ends_with("dependencies")) {
            dependencies(b, OWN, Some(table));
        }
    }
    dependencies(b, SHARED, manifest.get("workspace").and_then(|workspace| workspace.get("dependencies")));
    entries(manifest.get("patch")).for_each(|(_, table)| dependencies(b, PATCHED, Some(table)));
    default_features(manifest.get("features")).into_iter().for_each(|feature| b.note(FEATURE, feature));
    Ok(())
}

fn entries(table: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    table.and_then(Value::as_table).into_iter().flatten()
}

fn dependencies(b: &mut Builder<'_>, place: &str, table: Option<&Value>) {
    for (name, source) in entries(table) {
        let string = |key: &str| source.get(key).and_then(Value::as_str);
        let value = match string("path") {
            Some(path) => format!("{PATH}{path}"),
            None if source.get("workspace").is_some() => SHARED.to_owned(),
            None => string("package").unwrap_or(name).to_owned(),
        };
        b.note(&key(place, name), &value);
        if place == OWN && string("package").is_none() {
            b.note(OWN, &crate_name(name));
        }
    }
}

fn default_features(table: Option<&Value>) -> Vec<&str> {
    let (mut enabled, mut next) = (vec!["default"], 0);
    while let Some(&feature) = enabled.get(next) {
        let implied = table.and_then(|table| table.get(feature)?.as_array()).into_iter().flatten();
        for entry in implied.filter_map(Value::as_str) {
            // `serde/std` turns on the optional dependency `serde`, and so the feature of that name.
            let name = entry.split_once('/').map_or(entry, |(dependency, _)| dependency);
            if !enabled.contains(&name) {
                enabled.push(name);
            }
        }
        next += 1;
    }
    enabled
}
