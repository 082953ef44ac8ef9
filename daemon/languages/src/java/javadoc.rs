//! The prose of a Javadoc comment: its main description, without tags or HTML.

use crate::common::{Node, docs};

/// No description needs more of a comment than this.
const MAX_BYTES: usize = 1_000;

const ENTITIES: [(&str, &str); 6] =
    [("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&"), ("&quot;", "\""), ("&nbsp;", " "), ("&#64;", "@")];

pub fn above(declaration: Node<'_>) -> String {
    let comments = std::iter::successors(token_before(declaration), |&node| token_before(node));
    let comments = comments.take_while(|node| node.is_comment());
    let mut parts: Vec<Node<'_>> =
        comments.clone().take_while(|it| it.bytes().starts_with(b"/// ") || it.is("///")).collect();
    if parts.is_empty() {
        parts.extend(comments.into_iter().find(|comment| comment.bytes().starts_with(b"/**")));
    }
    let mut main = String::new();
    for part in parts.iter().rev() {
        for line in docs::comment_lines(&part.text()) {
            if line.starts_with('@') || main.len() > MAX_BYTES {
                return plain(&main);
            }
            main.extend([line, "\n"]);
        }
    }
    plain(&main)
}

/// Scala's grammar puts a comment into the indented body before it.
fn token_before(node: Node<'_>) -> Option<Node<'_>> {
    std::iter::successors(node.previous(), |outer| {
        outer.all_children().last().filter(|_| !outer.is_comment())
    })
    .last()
}

fn plain(markup: &str) -> String {
    let (mut text, mut rest) = (String::new(), markup);
    while let Some(start) = rest.find(['{', '<', '&', '@']) {
        text.push_str(&rest[..start]);
        rest = &rest[start..];
        // In a comment of one line, the block tags follow the description directly.
        if text.ends_with(' ')
            && ["@param ", "@return ", "@throws ", "@see "].iter().any(|tag| rest.starts_with(tag))
        {
            return text;
        }
        let entity =
            ENTITIES.iter().find_map(|(name, letter)| Some(((*letter).into(), rest.strip_prefix(name)?)));
        let read = entity.or_else(|| inline_tag(rest)).or_else(|| html_tag(rest));
        let (shown, after) = read.unwrap_or_else(|| (rest[..1].into(), &rest[1..]));
        text.push_str(&shown);
        rest = after;
    }
    text + rest
}

/// What `{@code x}` or `{@link A#b label}` shows, and the text after it.
fn inline_tag(text: &str) -> Option<(String, &str)> {
    let tag = text.strip_prefix("{@")?;
    let end = end_of_group(tag, ('{', '}'), |letter| letter == '}')?;
    let (name, content) = tag[..end].split_once(char::is_whitespace).unwrap_or((&tag[..end], ""));
    let content = content.trim();
    let shown = match name {
        "link" | "linkplain" | "value" => match end_of_group(content, ('(', ')'), char::is_whitespace) {
            Some(label) => plain(content[label..].trim()),
            None => content.trim_start_matches('#').replace('#', "."),
        },
        "return" => format!("Returns {}.", plain(content)),
        _ => content.into(),
    };
    Some((shown, &tag[end + 1..]))
}

/// The first letter that passes the test and is outside all brackets.
fn end_of_group(text: &str, (open, close): (char, char), is_end: fn(char) -> bool) -> Option<usize> {
    let mut depth = 0;
    text.find(|letter| {
        let is_found = depth == 0 && is_end(letter);
        depth += i32::from(letter == open) - i32::from(letter == close);
        is_found
    })
}

/// Lower case only, since `List<T>` is often written without escapes.
fn html_tag(text: &str) -> Option<(String, &str)> {
    let (tag, after) = text.strip_prefix('<')?.split_once('>')?;
    let name = tag.trim_start_matches('/').split([' ', '/', '\n']).next()?;
    let shown = match name {
        "p" | "P" | "pre" | "ul" | "ol" | "table" | "h2" | "h3" => "\n\n",
        "br" | "li" => " ",
        _ if name.starts_with(|first: char| first.is_ascii_lowercase() || first == '!') => "",
        _ => return None,
    };
    Some((shown.into(), after))
}
