//! Descriptions: the prose of a comment, without tags, markup, directives or licences.

use aracne_model::SymbolId;

use super::Lowering;
use crate::common::{Node, docs};

/// Tags whose text is the description.
const PROSE_TAGS: &[&str] =
    &["description", "desc", "summary", "classdesc", "fileoverview", "file", "overview"];
/// Tags that take no text, so that prose goes on after them.
const MARKER_TAGS: &[&str] = &["public", "private", "protected", "internal", "class", "packageDocumentation"];
/// Tags that make a comment the file's.
const FILE_TAGS: &[&str] = &["@file", "@overview", "@module", "@packageDocumentation"];
const DIRECTIVES: &[&str] = &[
    "eslint",
    "tslint",
    "jshint",
    "jslint",
    "prettier-",
    "biome-",
    "deno-lint",
    "oxlint",
    "istanbul ",
    "c8 ",
    "v8 ignore",
    "global ",
    "globals ",
    "exported ",
    "<reference",
    "#region",
    "#endregion",
    "#__",
    "TODO",
    "FIXME",
];
const LEGAL_WORDS: &[&str] =
    &["Copyright", "copyright (c)", "@license", "@copyright", "SPDX-", "Licensed ", "(c) "];
/// Far more than any description can hold.
const MAX_PROSE: usize = 600;

impl Lowering<'_, '_> {
    pub(super) fn describe(&mut self, id: SymbolId, first: Node<'_>) {
        let comments = docs::comments_above(first);
        let doc = comments.iter().rposition(|comment| comment.bytes().starts_with(b"/**"));
        let text = joined(doc.map_or(&comments[..], |doc| &comments[doc..=doc]));
        if !is_legal(&text) && !is_about_file(&text) && !text.contains("@typedef") {
            self.b.describe(id, &prose(&text));
        }
    }

    /// The first comment that is tagged as the file's, or that no declaration directly follows.
    pub(super) fn describe_file(&mut self, root: Node<'_>) {
        let is_prologue = |node: &Node<'_>| {
            node.is_comment()
                || node.kind() == "hash_bang_line"
                || node.first_child().is_some_and(|text| text.kind() == "string" && !node.has("import"))
        };
        let mut run = Vec::new();
        for comment in root.all_children().take_while(is_prologue).filter(|node| node.is_comment()) {
            run.push(comment);
            let next = comment.next().filter(|&next| comment.lines_until(next) <= 1);
            let is_line = |node: Node<'_>| node.bytes().starts_with(b"//");
            if is_line(comment) && next.is_some_and(is_line) {
                continue;
            }
            let text = joined(&std::mem::take(&mut run));
            let is_free = next.is_none_or(|next| is_prologue(&next) || next.kind() == "import_statement");
            let is_heading = text.starts_with("//--") || text.starts_with("//==");
            let is_plain = is_free && !is_heading && !is_legal(&text) && !text.contains("@typedef");
            let prose = if is_about_file(&text) || is_plain { prose(&text) } else { String::new() };
            if !prose.trim().is_empty() && !is_legal(&prose) {
                return self.b.describe(SymbolId::FILE, &prose);
            }
        }
    }
}

fn joined(comments: &[Node<'_>]) -> String {
    comments.iter().map(|comment| comment.text()).collect::<Vec<_>>().join("\n")
}

fn is_legal(text: &str) -> bool {
    let head = &text[..text.floor_char_boundary(MAX_PROSE)];
    LEGAL_WORDS.iter().any(|word| head.contains(word))
}

fn is_about_file(text: &str) -> bool {
    FILE_TAGS.iter().any(|tag| text.contains(tag))
}

pub(super) fn prose(comment: &str) -> String {
    let (mut text, mut is_prose) = (String::new(), true);
    for mut line in docs::comment_lines(comment) {
        if let Some(tagged) = line.strip_prefix('@') {
            let (tag, rest) = tagged.split_once(char::is_whitespace).unwrap_or((tagged, ""));
            (is_prose, line) =
                (PROSE_TAGS.contains(&tag) || rest.is_empty() && MARKER_TAGS.contains(&tag), rest);
        }
        if line.starts_with("```")
            || line.starts_with("# ")
            || line.starts_with("## ")
            || text.len() > MAX_PROSE
        {
            break;
        }
        let is_rule = !line.is_empty() && !line.contains(char::is_alphanumeric);
        if is_prose && !is_rule && !DIRECTIVES.iter().any(|directive| line.starts_with(directive)) {
            text.push_str(
                line.split(" @").next().filter(|_| comment.lines().nth(1).is_none()).unwrap_or(line),
            );
            text.push('\n');
        }
    }
    without_markup(&text)
}

/// Keeps the words of `{@link Target words}`, `[words](address)`, `**words**` and `<b>words</b>`.
fn without_markup(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some(start) = rest.find(['{', '[', '<', '*', '`']) {
        plain.push_str(&rest[..start]);
        let (words, after) = markup(&rest[start..]).unwrap_or_else(|| rest[start..].split_at(1));
        plain.push_str(words);
        rest = after;
    }
    plain + rest
}

/// The words of the markup that starts this text, and what follows it.
fn markup(text: &str) -> Option<(&str, &str)> {
    if let Some(tagged) = text.strip_prefix("{@") {
        let (inside, after) = tagged.split_once('}')?;
        let target = inside.split_once(char::is_whitespace).map_or("", |(_, target)| target.trim());
        return Some((target.split_once([' ', '|']).map_or(target, |(_, words)| words), after));
    }
    if let Some(link) = text.strip_prefix('[') {
        let (words, address) = link.split_once(']')?;
        return Some((words.trim_matches('`'), address.strip_prefix('(')?.split_once(')')?.1));
    }
    if let Some(code) = text.strip_prefix('`') {
        return code.split_once('`');
    }
    if let Some(element) = text.strip_prefix('<') {
        let (inside, after) = element.split_once('>')?;
        let name = inside.trim_matches('/').split(' ').next()?;
        return matches!(name, "p" | "b" | "i" | "a" | "em" | "br" | "code" | "span" | "strong")
            .then_some(("", after));
    }
    Some(("", text.strip_prefix("**")?))
}
