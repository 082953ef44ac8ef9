//! What the shell makes of one typed word.

use std::path::Path;

use glob::{MatchOptions, Pattern};
use tree_sitter::Node;

use super::children;

const MAX_EXPANDED: usize = 2000;

/// The arguments that a word becomes. Nothing if only the shell can know.
pub fn expand(node: Node<'_>, text: &str, folder: Option<&Path>) -> Option<Vec<String>> {
    let node = if node.kind() == "command_name" { node.child(0)? } else { node };
    let typed = &text[node.byte_range()];
    let mut has_wildcard = false;
    for piece in if node.kind() == "concatenation" { children(node) } else { vec![node] } {
        let spelled = &text[piece.byte_range()];
        let is_text = |it: &Node<'_>| !it.is_named() || it.kind() == "string_content";
        match piece.kind() {
            "word" | "number" if !spelled.contains(['{', '$', '`']) && !spelled.starts_with('~') => {
                has_wildcard |= spelled.contains(['*', '?', '[']);
            }
            "raw_string" => {}
            "string" if children(piece).iter().all(is_text) => {}
            _ => return None,
        }
    }
    let literal = shlex::split(typed).filter(|words| words.len() == 1)?;
    // No file is named like `--include=*.py`.
    if !has_wildcard || typed.starts_with('-') {
        return Some(literal);
    }
    let found = matching_paths(typed, folder.filter(|_| literal[0] == typed)?)?;
    Some(if found.is_empty() { literal } else { found })
}

fn matching_paths(pattern: &str, folder: &Path) -> Option<Vec<String>> {
    // Unless told otherwise, the shell reads `**` as `*`.
    let pattern = Path::new(&Pattern::escape(folder.to_str()?)).join(pattern.replace("**", "*"));
    let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
    let paths = glob::glob_with(pattern.to_str()?, options).ok()?.flatten().take(MAX_EXPANDED + 1);
    let found = paths.map(|path| Some(path.strip_prefix(folder).unwrap_or(&path).to_str()?.to_owned()));
    found.collect::<Option<Vec<_>>>().filter(|found| found.len() <= MAX_EXPANDED)
}
