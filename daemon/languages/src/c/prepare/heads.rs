//! Macros in the head of a declaration: `API int WINAPI open(Path path) MUST_USE;`.
//!
//! A declaration has one type and one name. What it has beyond those is a macro, and spelling says which.

use std::ops::Range;

use super::{Class, Editor, Token};

/// What the braces after a head hold.
pub(super) enum Inside<'s> {
    /// Those of a class have its name.
    Declarations(Option<&'s [u8]>),
    Enumerators,
    Statements,
}

/// A type or a name, of one or more tokens.
pub(super) struct Unit {
    pub tokens: Range<usize>,
    /// Keywords show that it is a type.
    pub is_type: bool,
    pub is_like_macro: bool,
    pub follows_pointer: bool,
}

/// The start of a declaration, up to its name.
#[derive(Default)]
pub(super) struct Head {
    pub units: Vec<Unit>,
    /// The last of the macros with arguments, which may stand for the type: `API(int) open()`.
    pub wrapper: Option<Range<usize>>,
    /// Where the units end.
    pub end: usize,
    pub has_pointer: bool,
}

impl Head {
    /// Whether it has a type and then a name already, so that a further word is an annotation.
    fn is_complete(&self) -> bool {
        let [before @ .., last] = &self.units[..] else { return false };
        !last.is_type
            && !last.is_like_macro
            && !before.is_empty()
            && (last.follows_pointer || before.iter().rev().take(8).any(|unit| !unit.is_like_macro))
    }
}

impl<'s> Editor<'_, 's> {
    /// Reads units up to a name's end. Gives what the braces hold, if a keyword has settled that.
    pub(super) fn read_head(
        &mut self,
        head: &mut Head,
        end: usize,
        class: Option<&'s [u8]>,
    ) -> Option<Inside<'s>> {
        while head.end < end {
            let (at, token) = (head.end, self.code[head.end]);
            let mut unit = Unit {
                tokens: at..at + 1,
                is_type: true,
                is_like_macro: false,
                follows_pointer: head.has_pointer,
            };
            head.end += 1;
            match token.text {
                b"namespace" | b"using" | b"static_assert" | b"template" if self.is_cpp => {
                    self.keep_one_type(head, true);
                    if token.text != b"template" {
                        let marks = (at + 2..end)
                            .find(|&it| self.text(it - 1) != b"::" && self.is(it, Token::is_like_macro));
                        marks
                            .filter(|_| token.text == b"namespace" && self.text(end) == b"{")
                            .into_iter()
                            .for_each(|it| self.hide(it..end, false));
                        return Some(Inside::Declarations(None));
                    }
                    head.end = self.after_angles(head.end, end);
                }
                b"extern" if at + 2 == end && self.code[at + 1].class == Class::Literal => {
                    self.keep_one_type(head, true);
                    return Some(Inside::Declarations(None));
                }
                b"*" | b"&" => head.has_pointer = true,
                b"[" if self.text(at + 1) == b"[" => head.end = self.after(at),
                _ if token.is_specifier() || token.class == Class::Literal => {}
                _ if token.is_tag() && (self.is_cpp || token.text != b"class") => {
                    if let Some(inside) = self.class_head(head, at, end) {
                        return Some(inside);
                    }
                    head.end =
                        self.after_name_at(head.end + usize::from(self.is(head.end, Token::is_tag)), end);
                    head.units.push(Unit { tokens: at..head.end, ..unit });
                }
                b"decltype" | b"typeof" | b"__typeof__" => {
                    head.end = self.after_name_at(at, end);
                    head.units.push(unit);
                }
                _ if token.is_primitive() => match head.units.last_mut() {
                    Some(last) if last.is_type => {}
                    _ => head.units.push(unit),
                },
                _ if token.is_name() || token.text == b"::" || (!self.is_cpp && token.is_word()) => {
                    head.end = self.after_name_at(at, end);
                    let is_like_macro =
                        head.end == at + 1 && token.is_like_macro() && Some(token.text) != class;
                    if is_like_macro && self.is_annotation(head, at, end) {
                        head.end = self.after_call(at).min(end);
                        self.hide(
                            at..head.end,
                            head.units.is_empty() && self.is(head.end, |next| next.starts_line),
                        );
                        head.wrapper = Some(at..head.end);
                        if head.is_complete() {
                            head.units.last_mut()?.tokens.end = head.end;
                        }
                    } else if !matches!(self.text(head.end), b"operator" | b"~")
                        || self.text(head.end - 1) != b"::"
                    {
                        (unit.tokens.end, unit.is_type, unit.is_like_macro) =
                            (head.end, false, is_like_macro);
                        head.units.push(unit);
                    }
                }
                _ => {
                    head.end = at;
                    break;
                }
            }
        }
        None
    }

    /// Whether a word that is spelled as a macro is neither the declaration's name nor a plain type.
    fn is_annotation(&self, head: &Head, at: usize, end: usize) -> bool {
        let next = self.after_call(at);
        let goes_on = next < end
            && (matches!(self.text(next), b"*" | b"~" | b"operator")
                || self.is(next, |it| it.is_name() || it.is_primitive() || it.is_tag() || it.is_specifier()));
        let is_only_marked = || {
            let is_mark = |it: &Token<'_>| {
                !it.is_word() || it.is_like_macro() || matches!(it.text, b"const" | b"override" | b"final")
            };
            head.units.iter().rev().take(8).any(|unit| !unit.is_like_macro)
                && self.code[next..end].iter().take(3).all(is_mark)
        };
        head.is_complete() || (next > at + 1 && goes_on && !is_only_marked())
    }

    /// `class API Cart final : Base {` has the macros beside its name taken out.
    fn class_head(&mut self, head: &mut Head, keyword: usize, end: usize) -> Option<Inside<'s>> {
        let (mut at, mut names) =
            (keyword + 1 + usize::from(self.is(keyword + 1, Token::is_tag)), Vec::new());
        while at < end && !matches!(self.text(at), b":" | b"final") {
            let next = match self.code[at] {
                token if token.text == b"[" && self.text(at + 1) == b"[" => self.after(at),
                token if token.is_like_macro() && self.text(at + 1) == b"(" && names.is_empty() => {
                    self.after_call(at)
                }
                token if token.is_word() || token.text == b"::" => self.after_name_at(at, end),
                _ => return None,
            };
            names.extend((self.text(at) != b"[").then_some(at..next));
            at = next;
        }
        let is_announced = self.text(keyword) == b"class" && self.text(end) == b";";
        let is_marked = |name: &Range<usize>| self.code[name.start].is_like_macro();
        if (self.text(end) != b"{" && !is_announced) || names.iter().filter(|it| !is_marked(it)).count() > 1 {
            return None;
        }
        let is_plain = |name: &Range<usize>| self.text(name.end - 1) != b")";
        let name = names.iter().rfind(|it| !is_marked(it)).or(names.iter().rfind(|it| is_plain(it))).cloned();
        for other in names.into_iter().filter(|it| Some(it) != name.as_ref()) {
            self.hide(other, false);
        }
        self.keep_one_type(head, true);
        let own = name.and_then(|name| name.take_while(|&it| self.text(it) != b"<").last());
        Some(match self.text(keyword) {
            b"enum" => Inside::Enumerators,
            _ => Inside::Declarations(Some(own.map_or(&[], |it| self.text(it)))),
        })
    }

    /// Past `a::b<c>::d`; or past the last `::`, before an operator or a destructor.
    fn after_name_at(&self, start: usize, end: usize) -> usize {
        let mut at = start;
        loop {
            if self.is(at, Token::is_word) && (at == start || self.text(at) != b"operator") {
                let is_computed = matches!(self.text(at), b"decltype" | b"typeof" | b"__typeof__");
                at = if is_computed { self.after_call(at) } else { self.after_angles(at + 1, end) };
            }
            if at >= end || self.text(at) != b"::" {
                return at.min(end);
            }
            at += 1;
        }
    }

    fn after_angles(&self, open: usize, end: usize) -> usize {
        let (mut at, mut depth) = (open, 0);
        while at < end && self.text(open) == b"<" {
            depth += i32::from(self.text(at) == b"<") - i32::from(self.text(at) == b">");
            at = self.after(at);
            if depth == 0 {
                break;
            }
        }
        at
    }

    /// Whether parentheses hold a name, as in `(*handler)(int)`, and not parameters.
    pub(super) fn is_group(&self, open: usize) -> bool {
        matches!(self.text(open + 1), b"*" | b"&") || matches!(self.text(self.after(open)), b"(" | b"[")
    }

    pub(super) fn keep_one_type(&mut self, head: &mut Head, needs_none: bool) {
        let rank = |unit: &Unit| (unit.is_type, !unit.follows_pointer, !unit.is_like_macro);
        let best =
            head.units.iter().map(|unit| (rank(unit), unit.tokens.start)).max().filter(|_| !needs_none);
        for unit in std::mem::take(&mut head.units) {
            if unit.is_type || best == Some((rank(&unit), unit.tokens.start)) {
                head.units.push(unit);
            } else {
                let declares = self.is(unit.tokens.end, |next| next.starts_line);
                self.hide(unit.tokens, declares);
            }
        }
    }
}
