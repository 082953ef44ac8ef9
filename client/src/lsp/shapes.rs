//! A symbol in each of the protocol's shapes.

use aracne_proto::v1::{SourceSymbol, file_outline_reply, rename_edits_reply, symbol_at_reply::Meaning};
use serde_json::{Value, json};

use super::workspace::{Positions, Workspace};

/// The protocol's `SymbolKind`.
fn kind(symbol: &SourceSymbol) -> u8 {
    match &*symbol.kind {
        "file" => 1,
        "module" | "import" => 2,
        "class" | "named_type" => 5,
        "method" => 6,
        "field" => 8,
        "constructor" => 9,
        "enum" => 10,
        "interface" => 11,
        "function" => 12,
        "variant" => 22,
        "struct" => 23,
        "type_parameter" => 26,
        _ => 13,
    }
}

/// A `SymbolInformation`.
pub fn information(positions: &mut Positions, symbol: &SourceSymbol) -> Value {
    let location = positions.location(&symbol.path, symbol.name_range);
    json!({ "name": symbol.name, "kind": kind(symbol), "containerName": symbol.container, "location": location })
}

/// A `DocumentSymbol` with no children.
fn outlined(positions: &mut Positions, symbol: &SourceSymbol, detail: &str) -> Value {
    let [range, name] = [symbol.range, symbol.name_range].map(|range| positions.range(&symbol.path, range));
    json!({ "name": symbol.name, "kind": kind(symbol), "detail": detail, "range": range, "selectionRange": name })
}

/// `DocumentSymbol`s, from entries that are each followed by their members.
pub fn tree(positions: &mut Positions, entries: &[file_outline_reply::Entry]) -> Value {
    let top = entries.first().map_or(0, |first| first.depth);
    let families = entries.chunk_by(|_, next| next.depth > top).filter_map(|family| {
        let symbol = family[0].symbol.as_ref()?;
        let mut parent = outlined(positions, symbol, symbol.signature.lines().next().unwrap_or_default());
        parent["children"] = tree(positions, &family[1..]);
        Some(parent)
    });
    families.collect()
}

/// A `CallHierarchyItem`. Its ID comes back with the next request, however the lines have moved.
pub fn call_item(positions: &mut Positions, symbol: &SourceSymbol, possible: bool) -> Value {
    let mark = if possible { "possible: " } else { "" };
    let mut item = outlined(positions, symbol, &format!("{mark}{}", symbol.id));
    item["uri"] = positions.location(&symbol.path, None)["uri"].take();
    item["data"] = json!({ "id": symbol.id });
    item
}

/// A `WorkspaceEdit`, in the older form unless a file is renamed.
pub fn workspace_edit(workspace: &Workspace, files: &[rename_edits_reply::File]) -> Result<Value, String> {
    let mut positions = workspace.positions();
    let edited = files.iter().map(|file| {
        let edits = file
            .edits
            .iter()
            .map(|it| json!({ "range": positions.range(&file.path, it.range), "newText": it.text }));
        (workspace.uri_of(&file.path), edits.collect::<Value>())
    });
    let renamed: Vec<_> = files.iter().filter(|it| !it.new_path.is_empty()).collect();
    let Some(first) = renamed.first() else {
        return Ok(json!({ "changes": edited.collect::<serde_json::Map<_, _>>() }));
    };
    let operations = workspace.capabilities["workspace"]["workspaceEdit"]["resourceOperations"].as_array();
    if !operations.is_some_and(|all| all.iter().any(|it| it == "rename")) {
        return Err(format!(
            "{} must be renamed too, which this editor cannot do; use `arac refactor rename`",
            first.path
        ));
    }
    let edits =
        edited.map(|(uri, edits)| json!({ "textDocument": { "uri": uri, "version": null }, "edits": edits }));
    let moves = renamed.iter().map(|it| json!({ "kind": "rename", "oldUri": workspace.uri_of(&it.path), "newUri": workspace.uri_of(&it.new_path) }));
    Ok(json!({ "documentChanges": edits.chain(moves).collect::<Value>() }))
}

/// A `MarkupContent` with a paragraph or two for each meaning.
pub fn hover(meanings: &[Meaning], is_markdown: bool) -> Value {
    let prose = |text: &str| if is_markdown { inert(text) } else { text.to_owned() };
    let mut paragraphs = Vec::new();
    for (symbol, possible) in meanings.iter().filter_map(|it| Some((it.symbol.as_ref()?, it.possible))) {
        let mark = if possible { "possibly the " } else { "" };
        let title = match (&*symbol.id, &*symbol.container) {
            ("", "") => symbol.name.clone(),
            ("", container) => format!("{} of {container}", symbol.name),
            (id, _) => id.to_owned(),
        };
        paragraphs.push(prose(&format!("{mark}{} {title}", symbol.kind.replace('_', " "))));
        if !symbol.signature.is_empty() {
            paragraphs.push(if is_markdown { fenced(symbol) } else { symbol.signature.clone() });
        }
        paragraphs.extend((!symbol.description.is_empty()).then(|| prose(&symbol.description)));
    }
    json!({ "kind": if is_markdown { "markdown" } else { "plaintext" }, "value": paragraphs.join("\n\n") })
}

fn fenced(SourceSymbol { path, signature, .. }: &SourceSymbol) -> String {
    let longest_run = signature.split(|it| it != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run.max(2) + 1);
    let extension = path.rsplit(|it: char| !it.is_ascii_alphanumeric()).next().unwrap_or_default();
    format!("{fence}{extension}\n{signature}\n{fence}")
}

/// Markdown that shows as this text: a comment cannot put a link, an image or HTML into a hover.
fn inert(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    let mut escaped = String::new();
    for (index, &character) in characters.iter().enumerate() {
        let is_letter = |at: usize| characters.get(at).is_some_and(|it| it.is_alphanumeric());
        let is_in_word = character == '_' && is_letter(index.wrapping_sub(1)) && is_letter(index + 1);
        if "\\`*_[<&#~|".contains(character) && !is_in_word {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
