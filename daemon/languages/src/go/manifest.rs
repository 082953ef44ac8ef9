//! `go.mod` and `go.work`, which share a syntax: one directive a line, or a verb and a group of lines.

use super::notes;
use crate::common::Builder;

pub(super) fn read(b: &mut Builder<'_>, text: &str) -> Result<(), String> {
    let mut group = None;
    for line in text.lines() {
        let words = words(line);
        match (group, &words[..]) {
            (None, &[verb, "("]) => group = Some(verb),
            (Some(_), [")"]) => group = None,
            (Some(verb), arguments) => directive(b, verb, arguments),
            (None, [verb, arguments @ ..]) => directive(b, verb, arguments),
            (None, []) => {}
        }
    }
    Ok(())
}

fn directive(b: &mut Builder<'_>, verb: &str, arguments: &[&str]) {
    match (verb, arguments) {
        ("module", [path]) => {
            b.note(notes::MODULE, path);
            b.note(&notes::module_named(path), "");
        }
        ("use", [folder]) => b.note(notes::USE, folder),
        ("require", [module, _version]) => b.note(&notes::requirement(module), ""),
        ("replace", [module, "=>", target, ..] | [module, _, "=>", target, ..]) => {
            b.note(&notes::replacement(module), target);
        }
        _ => {}
    }
}

/// A line's words, without quotes or its comment.
fn words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = line.split("//").next().unwrap_or_default().trim();
    while let Some(first) = rest.chars().next() {
        let (word, after) = match first {
            '"' | '`' => rest[1..].split_once(first).unwrap_or((&rest[1..], "")),
            '(' | ')' => rest.split_at(1),
            _ => rest
                .split_at(rest.find(|c: char| c.is_whitespace() || "()".contains(c)).unwrap_or(rest.len())),
        };
        words.push(word);
        rest = after.trim_start();
    }
    words
}
