//! `tsconfig.json` and `package.json` as notes. A mapping is one note a target: pattern, tab, target.

use serde_json::Value;

use crate::common::{Builder, paths};

/// The note of the `package.json` of this name.
pub fn package_key(name: &str) -> String {
    format!("package {name}")
}

/// The note of a dependency on a package of the project: its folder, or empty for a workspace's.
pub fn link_key(name: &str) -> String {
    format!("link {name}")
}

pub fn is_tsconfig(path: &str) -> bool {
    let name = paths::file_name(path);
    let is_shared = matches!(paths::file_name(paths::folder(path)), "tsconfig" | "typescript-config");
    let is_named = name.starts_with("tsconfig") || name.starts_with("jsconfig");
    name.ends_with(".json") && name != "package.json" && (is_named || is_shared)
}

fn parse(text: &str) -> Result<Value, String> {
    jsonc_parser::parse_to_serde_value(text, &jsonc_parser::ParseOptions::default())
        .map_err(|error| error.to_string())
}

/// Every string in a value, in order: lists are fallbacks, and objects are conditions.
fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(conditions) => conditions.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

fn note_all(b: &mut Builder<'_>, key: &str, value: &Value) {
    for text in strings(value) {
        b.note(key, text);
    }
}

fn note_mapping(b: &mut Builder<'_>, key: &str, pattern: &str, targets: &Value) {
    for target in strings(targets) {
        b.note(key, &format!("{pattern}\t{target}"));
    }
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub fn read_tsconfig(b: &mut Builder<'_>, text: &str) -> Result<(), String> {
    let config = parse(text)?;
    #[cfg(feature = "artifacts")]
    crate::artifacts::settings::declare_compiler_keys(b);
    let options = &config["compilerOptions"];
    note_all(b, "extends", &config["extends"]);
    note_all(b, "references", &config["references"]);
    for key in ["baseUrl", "outDir", "rootDir"] {
        note_all(b, key, &options[key]);
    }
    // Even an empty table hides an inherited one.
    if options["paths"].is_object() {
        b.note("paths", "");
    }
    entries(&options["paths"]).for_each(|(pattern, targets)| note_mapping(b, "paths", pattern, targets));
    Ok(())
}

pub fn read_package(b: &mut Builder<'_>, text: &str) -> Result<(), String> {
    let package = parse(text)?;
    #[cfg(feature = "artifacts")]
    crate::artifacts::settings::declare_scripts(b);
    if let Some(name) = package["name"].as_str() {
        b.note(&package_key(name), "");
    }
    let workspaces = &package["workspaces"];
    note_all(b, "workspaces", workspaces.get("packages").unwrap_or(workspaces));
    for key in ["source", "module", "main", "types", "typings"] {
        note_all(b, "main", &package[key]);
    }
    if !entries(&package["exports"]).any(|(subpath, _)| subpath.starts_with('.')) {
        note_mapping(b, "exports", ".", &package["exports"]);
    }
    for key in ["exports", "imports"] {
        let subpaths = entries(&package[key]).filter(|(pattern, _)| pattern.starts_with(['.', '#']));
        subpaths.for_each(|(pattern, targets)| note_mapping(b, key, pattern, targets));
    }
    for table in ["dependencies", "devDependencies", "peerDependencies"] {
        for (name, version) in entries(&package[table]) {
            match version.as_str().and_then(|version| version.split_once(':')) {
                Some(("workspace", _)) => b.note(&link_key(name), ""),
                Some(("file" | "link" | "portal", folder)) => b.note(&link_key(name), folder),
                _ => {}
            }
        }
    }
    Ok(())
}
