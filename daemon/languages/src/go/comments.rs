//! The prose of doc comments.

use crate::common::{Node, docs, licence};

/// The comment above a declaration.
pub(super) fn above(node: Node<'_>) -> String {
    prose(docs::comments_above(node))
}

/// The comment above one line of a group or, failing that, at its end.
pub(super) fn of_line(node: Node<'_>) -> String {
    let doc = above(node);
    if !doc.is_empty() {
        return doc;
    }
    prose(node.next().filter(|next| next.is_comment() && node.lines_until(*next) == 0))
}

/// The comment above the package clause, unless it is a licence or a generator's stamp.
pub(super) fn of_file(clause: Node<'_>) -> String {
    let doc = above(clause);
    if licence::is_licence(&doc) || doc.starts_with("Code generated ") { String::new() } else { doc }
}

fn prose<'t>(comments: impl IntoIterator<Item = Node<'t>>) -> String {
    let mut doc = String::new();
    for comment in comments {
        let text = comment.text();
        if is_directive(&text) {
            continue;
        }
        for line in docs::comment_lines(&text) {
            push_without_links(&mut doc, line);
            doc.push('\n');
        }
    }
    doc
}

/// `//go:noinline`, `//nolint`, `// +build linux`, `// +kubebuilder:object`, `// @Router /a`.
fn is_directive(comment: &str) -> bool {
    let Some(text) = comment.strip_prefix("//") else { return false };
    let is_tool = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase());
    let marker = text.trim_start().strip_prefix(['+', '@']);
    text.split_once(':').is_some_and(|(tool, rest)| is_tool(tool) && !rest.starts_with([' ', '/']))
        || ["line ", "export ", "extern "].iter().any(|word| text.starts_with(word))
        || text.trim_start().starts_with("nolint")
        || marker.is_some_and(|rest| rest.starts_with(char::is_alphabetic))
}

/// `[io.Reader]` is a link, and reads as `io.Reader`; `a[i]` and `[]byte` are code.
fn push_without_links(doc: &mut String, line: &str) {
    let mut rest = line;
    while let Some((before, after)) = rest.split_once('[')
        && let Some((inside, tail)) = after.split_once(']')
    {
        let is_link = !before.ends_with(char::is_alphanumeric)
            && !tail.starts_with(char::is_alphanumeric)
            && inside.trim_start_matches('*').starts_with(char::is_alphabetic)
            && inside.chars().all(|letter| letter.is_alphanumeric() || "*./_".contains(letter));
        doc.extend(if is_link { [before, inside] } else { [&rest[..rest.len() - tail.len()], ""] });
        rest = tail;
    }
    doc.push_str(rest);
}
