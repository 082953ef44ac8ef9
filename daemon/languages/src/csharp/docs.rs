//! The prose of a documentation comment: its summary, without the XML.

use crate::common::{Node, docs};

const ENTITIES: [(&str, &str); 4] = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&amp;", "&")];

pub(super) fn above(declaration: Node<'_>) -> String {
    let comments = std::iter::successors(declaration.previous(), |node| node.previous());
    let mut comments: Vec<Node<'_>> = comments.take_while(|node| node.is_comment()).collect();
    comments.retain(|comment| comment.bytes().starts_with(b"///") || comment.bytes().starts_with(b"/**"));
    let mut xml = String::new();
    for comment in comments.iter().rev() {
        xml.extend(docs::comment_lines(&comment.text()).flat_map(|line| [line, "\n"]));
        if xml.contains("</summary>") {
            break;
        }
    }
    match xml.split_once("<summary>") {
        Some((_, rest)) => plain(rest.split("</summary>").next().unwrap_or_default()),
        None if xml.starts_with('<') => String::new(),
        None => plain(&xml),
    }
}

fn plain(mut xml: &str) -> String {
    let mut text = String::new();
    while let Some((before, (tag, after))) =
        xml.split_once('<').and_then(|(before, rest)| Some((before, rest.split_once('>')?)))
    {
        text.push_str(before);
        // `<see cref="T:Cart"/>` and `<paramref name="item"/>` show what they name.
        let named = tag.split('"').nth(1).filter(|_| tag.ends_with('/'));
        text.push_str(named.map_or(if tag == "para" { "\n\n" } else { "" }, |name| {
            name.split_once(':').map_or(name, |(_, name)| name)
        }));
        xml = after;
    }
    ENTITIES.iter().fold(text + xml, |text, (entity, letter)| text.replace(entity, letter))
}
