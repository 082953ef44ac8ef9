//! Descriptions, from docstrings or else from the comments above a declaration.

use aracne_model::{Span, SymbolId};

use super::lowerer::{Lowerer, string_content};
use crate::common::{Node, docs};

/// Far more than any description needs, so that a long docstring costs no more than a short one.
const MAX_LINES: usize = 12;

const SECTIONS: &[&str] = &[
    "Args",
    "Arguments",
    "Attributes",
    "Example",
    "Examples",
    "Keyword Args",
    "Note",
    "Notes",
    "Parameters",
    "Raises",
    "Return",
    "Returns",
    "See Also",
    "Usage",
    "Yields",
];

/// Comments that are for tools.
const DIRECTIVES: &[&str] = &[
    "-*-",
    "FIXME",
    "TODO",
    "endregion",
    "flake8:",
    "fmt:",
    "isort:",
    "mypy:",
    "noinspection",
    "noqa",
    "pragma",
    "pylint:",
    "pyright:",
    "region",
    "ruff:",
    "type:",
];

impl Lowerer<'_, '_> {
    /// Whether the block had a docstring.
    pub fn describe_by_docstring(&mut self, id: SymbolId, block: Node<'_>) -> bool {
        self.describe_by_string(id, block.first_child())
    }

    pub fn describe_definition(&mut self, id: SymbolId, definition: Node<'_>, whole: Node<'_>) {
        if !definition.child("block").is_some_and(|block| self.describe_by_docstring(id, block)) {
            self.describe_by_comments(id, whole);
        }
    }

    /// A variable's docstring follows it.
    pub fn describe_variable(&mut self, id: SymbolId, statement: Node<'_>) {
        let below = statement.next().filter(|&next| statement.lines_until(next) == 1);
        if !self.describe_by_string(id, below) {
            self.describe_by_comments(id, statement);
        }
    }

    fn describe_by_string(&mut self, id: SymbolId, statement: Option<Node<'_>>) -> bool {
        let string = statement
            .filter(|statement| statement.kind() == "expression_statement")
            .and_then(Node::first_child);
        let content: Option<Span> = string.and_then(string_content);
        if let Some(content) = content {
            let text = String::from_utf8_lossy(&self.b.source()[content.range()]);
            self.b.describe(id, &prose(text.trim_start().lines()));
        }
        content.is_some()
    }

    fn describe_by_comments(&mut self, id: SymbolId, node: Node<'_>) {
        let comments: Vec<_> = docs::comments_above(node).into_iter().map(Node::text).collect();
        let lines = comments.iter().filter(|comment| !comment.starts_with("#!"));
        let lines = lines.map(|comment| comment.trim_start_matches(['#', ':']).trim());
        let text = prose(lines.filter(|line| !DIRECTIVES.iter().any(|start| line.starts_with(start))));
        self.b.describe(id, &text);
    }
}

/// The text before the first section, field or example, without markup. Empty for a licence.
fn prose<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut text = String::new();
    for line in lines.take(MAX_LINES).map(str::trim) {
        let is_licence =
            ["Copyright", "SPDX-", "Licensed ", "(c) "].iter().any(|start| line.starts_with(start));
        let is_field =
            line.starts_with([':', '@']) && !line.split(' ').next().is_some_and(|word| word.contains('`'));
        let is_section = SECTIONS.contains(&line.split(':').next().unwrap_or(line)) && !text.is_empty();
        if is_licence
            || is_field
            || is_section
            || [">>>", ".. ", "```"].iter().any(|start| line.starts_with(start))
        {
            break;
        }
        if line.contains(char::is_alphanumeric) {
            line.trim_end_matches('\\').split(' ').for_each(|word| push_plain(&mut text, word));
        }
        text.push('\n');
    }
    text.trim_end().trim_end_matches(':').to_owned()
}

/// Adds a word without its role, back quotes and emphasis: `` :class:`~a.Pan` `` gives `a.Pan`.
fn push_plain(text: &mut String, word: &str) {
    let (before, word) =
        match word.split_once(":`").and_then(|(role, rest)| Some((role.split_once(':')?.0, rest))) {
            Some((before, rest)) => (before, rest.trim_start_matches(['~', '.', '!'])),
            None => ("", word.strip_prefix("`~").unwrap_or(word)),
        };
    let is_bold = word.starts_with("**") && word[2..].contains("**");
    text.push_str(before);
    text.extend(word.chars().filter(|&letter| letter != '`' && !(is_bold && letter == '*')));
    text.push(' ');
}
