//! Lists that are cut, and say so; and the other small pieces of every answer's text.

use aracne_query::{Ink, Printer};
use serde::Serialize;

/// The most rows of a list: absent for the answer's own default, 0 for all.
pub type Limit = Option<usize>;

#[derive(Clone, Debug, Serialize)]
pub struct Page<T> {
    pub rows: Vec<T>,
    pub left_out: usize,
}

pub(crate) fn most_rows(limit: Limit, default: usize) -> usize {
    Some(limit.unwrap_or(default)).filter(|&rows| rows > 0).unwrap_or(usize::MAX)
}

impl<T> Page<T> {
    pub(crate) fn of(mut rows: Vec<T>, most: usize) -> Page<T> {
        let left_out = rows.len().saturating_sub(most);
        rows.truncate(most);
        Page { rows, left_out }
    }

    pub fn total(&self) -> usize {
        self.rows.len() + self.left_out
    }

    pub(crate) fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page { rows: self.rows.into_iter().map(convert).collect(), left_out: self.left_out }
    }

    pub(crate) fn try_map<U, E>(self, convert: impl FnMut(T) -> Result<U, E>) -> Result<Page<U>, E> {
        Ok(Page {
            rows: self.rows.into_iter().map(convert).collect::<Result<_, E>>()?,
            left_out: self.left_out,
        })
    }

    /// Each row after `indent`, and then how many were left out.
    pub(crate) fn print(&self, out: &mut Printer, indent: &str, print_row: impl Fn(&mut Printer, &T)) {
        for row in &self.rows {
            print_row(out.put(indent), row);
            out.put("\n");
        }
        print_left_out(out, indent, self.left_out);
    }

    /// As [`Page::print`] under a heading with the count; nothing if there are no rows.
    pub(crate) fn print_section(&self, out: &mut Printer, title: &str, print_row: impl Fn(&mut Printer, &T)) {
        if self.total() > 0 {
            out.ink(Ink::Heading, format!("{title} ({}):", self.total())).put("\n");
            self.print(out, "  ", print_row);
        }
    }
}

pub(crate) fn print_left_out(out: &mut Printer, indent: &str, left_out: usize) {
    if left_out > 0 {
        out.put(indent).ink(Ink::Faint, format!("… {left_out} more (--limit 0 lists all)")).put("\n");
    }
}

pub(crate) fn print_possible(out: &mut Printer, is_possible: bool) {
    if is_possible {
        out.put(" ").ink(Ink::Alert, "[possible]");
    }
}

/// `1 file`, `2 files`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// An ID without its folders, for where its path is shown already. It is still a valid target.
pub(crate) fn short(id: &str) -> &str {
    // What follows a colon may be a route, whose slashes stay.
    let path = id.split(':').next().unwrap_or(id);
    &id[path.rfind('/').map_or(0, |slash| slash + 1)..]
}

pub(crate) fn print_notes<'n>(out: &mut Printer, notes: impl IntoIterator<Item = &'n String>) {
    for note in notes {
        out.ink(Ink::Alert, "Note: ").put(note).put("\n");
    }
}
