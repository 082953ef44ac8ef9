//! The operations and schemas of an OpenAPI or Swagger document.

use aracne_model::{Flags, Kind, SymbolId, route};

use super::outline::Item;
use super::{contains, declare, mention, span_of};
use crate::common::{Builder, paths};

const SCHEMAS: [&[&str]; 2] = [&["components", "schemas"], &["definitions"]];

/// By its path alone, so that a repository's other YAML and JSON are not even read.
pub fn may_be_at(path: &str) -> bool {
    let is = |extension| paths::extension(path).eq_ignore_ascii_case(extension);
    let is_yaml = is("yaml") || is("yml");
    if !is_yaml && !is("json") {
        return false;
    }
    let path = path.to_ascii_lowercase();
    let has_word = paths::file_name(&path).split(['.', '-', '_']).any(|word| matches!(word, "api" | "oas"));
    let is_in_folder =
        matches!(paths::file_name(paths::folder(&path)), "api" | "apis" | "spec" | "specs" | "docs");
    path.contains("openapi") || path.contains("swagger") || is_yaml && (has_word || is_in_folder)
}

pub fn read(b: &mut Builder<'_>, _: &str) -> Result<(), String> {
    let source = b.source();
    if !["openapi:", "\"openapi\"", "swagger:", "\"swagger\""].iter().any(|key| contains(source, key)) {
        return Ok(());
    }
    let root = Item::parse(source)?;
    if root.get("openapi").or(root.get("swagger")).is_none() {
        return Ok(());
    }
    let server = root.under(&["servers"]).first().and_then(|server| server.get("url"));
    if let Some(base) = server.or(root.get("basePath")) {
        let path = base
            .text
            .split_once("//")
            .map_or(&*base.text, |(_, rest)| rest.split_once('/').map_or("", |it| it.1));
        b.note(route::BASE_PATH, path);
    }
    for path in root.under(&["paths"]).iter().filter(|path| path.key.starts_with('/')) {
        for operation in &path.items {
            let method = operation.key.to_ascii_uppercase();
            if route::METHODS.contains(&&*method) {
                let id = declare_item(b, Kind::Endpoint, &format!("{method} {}", path.key), operation);
                let parts = [Some(operation), path.get("parameters")];
                parts.into_iter().flatten().for_each(|part| refer(b, id, part, &root, &mut Vec::new()));
            }
        }
    }
    for schema in SCHEMAS.iter().flat_map(|keys| root.under(keys)) {
        let id = declare_item(b, Kind::Schema, &schema.key, schema);
        refer(b, id, schema, &root, &mut Vec::new());
    }
    Ok(())
}

fn declare_item(b: &mut Builder<'_>, kind: Kind, name: &str, item: &Item) -> SymbolId {
    let id = declare(b, kind, name, item.span.start, item.span);
    b.flag(id, Flags::EXPORTED);
    if let Some(summary) = item.get("summary").or(item.get("description")) {
        b.describe(id, &summary.text);
    }
    id
}

/// Mentions each schema under an item, also by way of shared responses, bodies and parameters.
fn refer<'i>(
    b: &mut Builder<'_>,
    owner: SymbolId,
    item: &'i Item,
    root: &'i Item,
    followed: &mut Vec<&'i str>,
) {
    item.items.iter().for_each(|inner| refer(b, owner, inner, root, followed));
    let pointer = item.text.split_once("#/").filter(|_| item.key == "$ref");
    let Some((_, pointer)) = pointer else { return };
    let keys: Vec<&str> = pointer.split('/').collect();
    let source = b.source();
    if let Some(name) = SCHEMAS.iter().find_map(|start| keys.strip_prefix(*start)?.first()) {
        let written = &source[item.written.range()];
        if let Some(at) = memchr::memmem::rfind(written, name.as_bytes()) {
            mention(b, owner, Kind::Schema, span_of(source, &written[at..at + name.len()]), true);
        }
    } else if item.text.starts_with('#') && !followed.contains(&pointer) && followed.len() < 64 {
        followed.push(pointer);
        root.under(&keys).iter().for_each(|inner| refer(b, owner, inner, root, followed));
    }
}
