//! Goes through the declarations of a file, a namespace or a class, and takes the macros out of each.

use std::ops::Range;

use super::heads::{Head, Inside, Unit};
use super::{Editor, Token};
use crate::common::MAX_NESTING;

impl<'s> Editor<'_, 's> {
    pub(super) fn declarations(&mut self, range: Range<usize>, class: Option<&'s [u8]>, depth: usize) {
        let (mut start, mut follows_type) = (range.start, false);
        while start < range.end && depth < MAX_NESTING {
            let mut end = start;
            while end < range.end
                && !matches!(self.text(end), b";" | b"{" | b"}")
                && !self.is_access_label(end)
            {
                end = self.after(end);
            }
            end = end.min(range.end);
            let inside = self.declaration(start..end, class, std::mem::take(&mut follows_type));
            self.note_start(start..end);
            start = self.after(end);
            if self.is_access_label(end) {
                start = self.access_label(end);
            } else if self.text(end) == b"{" {
                follows_type = matches!(inside, Inside::Declarations(Some(_)) | Inside::Enumerators);
                match inside {
                    Inside::Declarations(class) => {
                        self.declarations(end + 1..self.closers[end], class, depth + 1)
                    }
                    Inside::Enumerators => self.enumerators(end),
                    Inside::Statements => self.statements(end + 1..self.closers[end]),
                }
            }
        }
    }

    /// `public:`, and Qt's `public slots:` and `signals:`.
    fn is_access_label(&self, at: usize) -> bool {
        let is_qt = |at| matches!(self.text(at), b"signals" | b"slots" | b"Q_SIGNALS" | b"Q_SLOTS");
        let is_access = matches!(self.text(at), b"public" | b"protected" | b"private");
        self.is_cpp && (is_access || is_qt(at)) && self.text(at + 1 + usize::from(is_qt(at + 1))) == b":"
    }

    fn access_label(&mut self, at: usize) -> usize {
        let colon = if self.text(at + 1) == b":" { at + 1 } else { at + 2 };
        self.erase(at + 1..colon);
        if !self.text(at).starts_with(b"p") {
            self.write(at..at + 1, b"public");
        }
        colon + 1
    }

    /// A declaration takes in the macros that were blanked on its first line.
    fn note_start(&mut self, head: Range<usize>) {
        let Some(seen) = head.clone().find(|&at| self.out.text[self.code[at].start as usize] != b' ') else {
            return;
        };
        let first = (head.start..=seen).rfind(|&at| self.code[at].starts_line).unwrap_or(head.start);
        let first = if first == seen && seen == head.start + 1 { head.start } else { first };
        if first != seen {
            self.out.starts.insert(self.code[seen].start, self.code[first].start);
        }
    }

    fn declaration(
        &mut self,
        range: Range<usize>,
        class: Option<&'s [u8]>,
        follows_type: bool,
    ) -> Inside<'s> {
        let mut head = Head { end: range.start, ..Head::default() };
        head.units.extend(follows_type.then_some(Unit {
            tokens: range.start..range.start,
            is_type: true,
            is_like_macro: false,
            follows_pointer: false,
        }));
        if let Some(inside) = self.read_head(&mut head, range.end, class) {
            return inside;
        }
        // With no semicolon, they are no type and name.
        if head.end == range.end
            && !matches!(self.text(range.end), b";" | b"{")
            && head.units.iter().all(|unit| unit.is_like_macro)
        {
            head.units.into_iter().for_each(|unit| self.hide(unit.tokens, true));
            return Inside::Statements;
        }
        let is_special = matches!(self.text(head.end), b"operator" | b"~");
        let is_function = self.text(head.end) == b"(" && !self.is_group(head.end);
        let name = head.units.pop_if(|last| {
            !last.is_type && !is_special && (is_function || last.tokens.end == head.end || !head.has_pointer)
        });
        let name = match name {
            Some(name) if self.text(head.end) == b"(" && !is_function => {
                head.units.push(name);
                None
            }
            name => name.map(|name| name.tokens),
        };
        let makes = |name: &Range<usize>| match name.len() {
            1 => Some(self.text(name.start)) == class,
            _ => name.clone().rev().skip(1).any(|at| self.text(at) == self.text(name.end - 1)),
        };
        let needs_no_type = self.text(head.end) == b"~" || (is_function && name.as_ref().is_some_and(makes));
        self.keep_one_type(&mut head, needs_no_type);
        match (name, head.wrapper.clone()) {
            _ if !head.units.is_empty() || needs_no_type || is_special => {}
            (Some(name), Some(wrapper)) if !self.code[name.start].is_like_macro() => {
                self.write(wrapper, b"int");
            }
            (Some(name), _) if name.len() == 1 => {
                self.invocation(range.start, name.start, range.end, class);
                return Inside::Statements;
            }
            _ => {}
        }
        self.after_name(head.end..range.end);
        Inside::Statements
    }

    /// A name with no type: a macro that declares something, or that heads a function's body.
    fn invocation(&mut self, start: usize, name: usize, end: usize, class: Option<&'s [u8]>) {
        let after = self.after_call(name).min(end);
        if after == end && self.text(end) == b"{" && after > name + 1 {
            let first = (start..name).find(|&at| self.code[at].is_specifier()).unwrap_or(name);
            if self.write(first..after, b"T T()") {
                self.out.generated.insert(self.code[first].start, self.code[name..after].to_vec());
            }
        } else if after == end && self.text(end) != b"{" {
            self.erase(start..name);
            self.hide(name..end, true);
            if self.text(end) == b";" {
                self.erase(end..end + 1);
            }
        } else if self.is(after, |next| next.starts_line && next.is_word())
            && self.out.hidden.len() < MAX_NESTING
        {
            self.hide(name..after, true);
            self.declaration(after..end, class, false);
        }
    }

    /// The parameters, and the macros after them.
    fn after_name(&mut self, range: Range<usize>) {
        let (mut at, mut has_parameters) = (range.start, false);
        while at < range.end {
            match self.text(at) {
                b"operator" => {
                    at = (at + 2..range.end).find(|&it| self.text(it) == b"(").unwrap_or(range.end) - 1
                }
                b"=" | b":" => return self.statements(at..range.end),
                b"->" | b"requires" => return,
                b"(" if self.is_group(at) => match self.text(at + 2) {
                    b"*" if self.is(at + 1, Token::is_like_macro) => self.hide(at + 1..at + 2, false),
                    b"::" if self.text(at + 3) == b"*" => self.hide(at + 1..at + 3, false),
                    // `int (open)(Path)` only keeps a macro of that name away.
                    b")" => [at, at + 2].into_iter().for_each(|it| self.erase(it..it + 1)),
                    _ => {}
                },
                b"(" if !std::mem::replace(&mut has_parameters, true) => {
                    self.items(at).into_iter().for_each(|parameter| self.parameter(parameter));
                }
                b"," => has_parameters = false,
                _ if (has_parameters || self.text(at.saturating_sub(1)) == b"]")
                    && self.is(at, Token::is_like_macro) =>
                {
                    let next = self.after_call(at).min(range.end);
                    // An old definition declares its parameters here.
                    if next < range.end
                        && (self.text(next) == b"*" || self.is(next, |it| !may_follow_mark(it)))
                    {
                        return;
                    }
                    self.hide(at..next, false);
                    at = next;
                    continue;
                }
                _ => {}
            }
            at = self.after(at);
        }
    }

    fn parameter(&mut self, range: Range<usize>) {
        let mut head = Head { end: range.start, ..Head::default() };
        if range.len() > 2 && self.read_head(&mut head, range.end, None).is_none() {
            let is_named = self.text(head.end) != b"(";
            head.units.pop_if(|last| is_named && !last.is_type && last.tokens.end == head.end);
            self.keep_one_type(&mut head, false);
        }
    }
}

/// What may follow a macro after a function's parameters.
fn may_follow_mark(token: Token<'_>) -> bool {
    !token.is_name() || token.is_like_macro() || matches!(token.text, b"override" | b"final")
}
