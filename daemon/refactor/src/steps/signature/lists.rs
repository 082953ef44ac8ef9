//! Rewrites a list between parentheses, and keeps the layout of what stays.

use aracne_model::Span;

use crate::change::{Code, Patch};
use crate::code::{Doc, Node, text};

pub(super) enum Entry {
    /// By its index in the list as it is.
    Kept(usize),
    New(Code),
}

pub(super) fn rewrite(patch: &mut Patch, doc: Doc<'_>, list: Node<'_>, items: &[Span], next: Vec<Entry>) {
    let stays = |entry: &Entry, index: usize| matches!(entry, Entry::Kept(it) if *it == index);
    let head = next.iter().zip(0..).take_while(|(entry, index)| stays(entry, *index)).count();
    let from_end = next[head..].iter().rev().zip((head..items.len()).rev());
    let tail = from_end.take_while(|(entry, index)| stays(entry, *index)).count();
    let (old_end, new_length) = (items.len() - tail, next.len() - tail - head);
    let mut codes = next.into_iter().skip(head).take(new_length).map(|entry| match entry {
        Entry::Kept(index) => Code::copy(doc.file, items[index]),
        Entry::New(code) => code,
    });
    let filled = old_end.min(head + new_length);
    items[head..filled].iter().zip(&mut codes).for_each(|(&slot, code)| patch.cut(doc.file, slot, code));
    let between = match items.last().filter(|it| text::starts_line(doc.text, it.start)) {
        Some(last) => format!(",\n{}", text::indentation(doc.text, last.start)),
        None => ", ".to_owned(),
    };
    let earlier = filled.checked_sub(1).map(|it| items[it]);
    if new_length > filled - head {
        let added = Code::joined(codes, &between);
        match (earlier, items.first()) {
            (Some(earlier), _) => patch.insert(doc.file, earlier.end, code![&between, added]),
            (None, Some(first)) => patch.insert(doc.file, first.start, code![added, &between]),
            (None, None) => patch.insert(doc.file, list.start() + 1, added),
        }
    } else if filled < old_end {
        let gone = match (items.get(old_end), earlier) {
            (Some(next), _) => text::span(items[filled].start, next.start),
            (None, Some(earlier)) => text::span(earlier.end, items[old_end - 1].end),
            (None, None) => text::span(list.start() + 1, list.end() - 1),
        };
        patch.cut(doc.file, gone, "");
    }
}
