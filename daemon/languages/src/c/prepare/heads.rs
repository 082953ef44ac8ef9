//! Macros in the head of a declaration: `API int WINAPI open(Path path) MUST_USE;`.
//!
//! A declaration has one type and one name. What it has beyond those is a macro, and spelling says which.

use std::ops::Range;

use super::{Class, Editor, Token};
use crate::common::MAX_NESTING;

/// What the braces after a head hold.
enum Inside<'s> {
    /// Those of a class have its name.
    Declarations(Option<&'s [u8]>),
    Enumerators,
    Statements,
}

/// A type or a name, of one or more tokens.
struct Unit {
    tokens: Range<usize>,
    /// Keywords show that it is a type.
    is_type: bool,
    is_like_macro: bool,
    follows_pointer: bool,
}

/// The start of a declaration, up to its name.
#[derive(Default)]
struct Head {
    units: Vec<Unit>,
    /// The last of the macros with arguments, which may stand for the type: `API(int) open()`.
    wrapper: Option<Range<usize>>,
    /// Where the units end.
    end: usize,
    has_pointer: bool,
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

    /// Reads units up to a name's end. Gives what the braces hold, if a keyword has settled that.
    fn read_head(&mut self, head: &mut Head, end: usize, class: Option<&'s [u8]>) -> Option<Inside<'s>> {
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
    fn is_group(&self, open: usize) -> bool {
        matches!(self.text(open + 1), b"*" | b"&") || matches!(self.text(self.after(open)), b"(" | b"[")
    }

    fn keep_one_type(&mut self, head: &mut Head, needs_none: bool) {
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
