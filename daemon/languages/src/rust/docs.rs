//! From rustdoc's Markdown to plain text.

use crate::common::{Node, docs::comment_lines, licence::is_licence};

/// The `//!` comments at the top of a file.
pub fn inner(file: Node<'_>) -> String {
    let head =
        file.all_children().take_while(|node| node.is_comment() || node.kind() == "inner_attribute_item");
    let text = summary(head.filter(|node| node.is_comment() && node.field("inner").is_some()));
    if is_licence(&text) { String::new() } else { text }
}

/// The first paragraph of prose in these comments and `#[doc = "…"]` strings; failing that, their title.
pub fn summary<'t>(pieces: impl Iterator<Item = Node<'t>>) -> String {
    let (mut prose, mut title, mut is_code) = (String::new(), None, false);
    'pieces: for piece in pieces {
        let text = piece.text();
        let lines: Vec<&str> =
            if piece.is_comment() { comment_lines(&text).collect() } else { vec![text.trim()] };
        for line in lines {
            let is_fence = line.starts_with("```") || line.starts_with("~~~");
            let is_heading = line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
            let is_link = line.starts_with('[') && line.contains("]: ");
            let is_decoration = line.starts_with("[![") || line.starts_with("![") || line.starts_with('<');
            is_code ^= is_fence;
            if is_code || is_fence || is_heading || is_link || is_decoration || line.is_empty() {
                if !prose.is_empty() || (is_heading && !is_code && is_section(line)) {
                    break 'pieces;
                }
                if is_heading && !is_code {
                    title.get_or_insert_with(|| line.trim_start_matches(['#', ' ']).to_owned());
                }
            } else {
                prose.push_str(line);
                prose.push(' ');
            }
        }
    }
    without_markup(if prose.is_empty() { title.as_deref().unwrap_or_default() } else { &prose })
}

fn is_section(heading: &str) -> bool {
    matches!(heading.trim_start_matches(['#', ' ']), "Example" | "Examples" | "Errors" | "Panics" | "Safety")
}

/// Keeps the text of links, code spans and bold words.
fn without_markup(markdown: &str) -> String {
    let (mut plain, mut is_code) = (String::with_capacity(markdown.len()), false);
    let mut letters = markdown.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '`' => is_code = !is_code,
            _ if is_code => plain.push(letter),
            '[' => {}
            ']' => {
                if let Some(opening) = letters.next_if(|&next| matches!(next, '(' | '[')) {
                    let (closing, mut depth) = (if opening == '(' { ')' } else { ']' }, 1);
                    while depth > 0
                        && let Some(next) = letters.next()
                    {
                        depth += i32::from(next == opening) - i32::from(next == closing);
                    }
                }
            }
            '*' if letters.next_if_eq(&'*').is_some() => {}
            _ => plain.push(letter),
        }
    }
    plain
}
