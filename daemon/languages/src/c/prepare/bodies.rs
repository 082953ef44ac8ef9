//! Macros in statements and enumerations that no expression could stand for.

use std::ops::Range;

use super::{Class, Editor, Token};

impl Editor<'_, '_> {
    pub(super) fn statements(&mut self, range: Range<usize>) {
        // The grammar lacks `new const Item*[size]` and `object->*member`.
        for sign in range.clone() {
            if matches!([self.text(sign), self.text(sign + 1)], [b"*", b"["] | [b"->", b"*"]) {
                self.erase(sign..sign + 1);
            } else if self.text(sign) == b"new" && self.text(sign + 1) == b"const" {
                self.erase(sign + 1..sign + 2);
            }
        }
        for word in range.filter(|&word| word > 0 && self.code[word].is_name()).collect::<Vec<_>>() {
            let (token, before) = (self.code[word], self.code[word - 1]);
            if self.is_cpp && matches!(token.text, b"new" | b"delete") {
                continue;
            }
            // Macros for strings stand side by side.
            let is_beside = matches!(before.text, b"(" | b",") && self.is(word + 1, Token::is_like_macro);
            if (before.text.ends_with(b"\"") && before.span().end < token.start)
                || (is_beside && token.is_like_macro())
            {
                let end = (word + 1..).find(|&it| !self.is(it, Token::is_like_macro)).unwrap_or(word + 1);
                let end = if is_beside { end - 1 } else { self.after_call(word) };
                self.hide(word..end, false);
                continue;
            }
            let starts_statement = matches!(before.text, b";" | b"{" | b"}" | b")" | b"else");
            let (after, is_call) = (self.after_call(word), self.text(word + 1) == b"(");
            let is_declared = self.text(after) == b"("
                || before.is_word() && !matches!(before.text, b"return" | b"else" | b"case");
            if is_call && !is_declared && (!self.is_cpp || token.is_like_macro() || token.text == b"va_arg") {
                self.items(word + 1).into_iter().for_each(|argument| self.argument(argument));
            }
            // `for_each(item, list) {`, or a macro that brings its own semicolon.
            let is_unended = match (is_call, self.code.get(after)) {
                (true, Some(next)) => {
                    let is_constructor =
                        self.is_cpp && !token.is_like_macro() && token.text[0].is_ascii_uppercase();
                    !is_constructor
                        && (next.text == b"{" || next.text == b"}" && token.is_like_macro() || next.is_word())
                        && !matches!(next.text, b"and" | b"or" | b"noexcept")
                }
                (false, Some(next)) => {
                    token.is_like_macro() && next.starts_line && next.is_word() && before.text != b")"
                }
                (_, None) => false,
            };
            let opens_block = word > 1 && matches!(self.text(word - 2), b")" | b"else") && token.starts_line;
            let is_in_list =
                (before.text == b"{" && !opens_block) || (before.text == b")" && self.text(after) == b"}");
            if starts_statement && is_unended && !(is_in_list && self.text(after) != b"{") {
                self.end_statement(word, after);
            }
        }
    }

    fn end_statement(&mut self, word: usize, next: usize) {
        let end = self.code[next - 1].span().end;
        if end < self.code[next].start {
            self.out.text[end as usize] = b';';
        } else if next - word > 3 {
            self.write(word + 1..word + 2, b",");
            self.write(next - 1..next, b";");
        } else if next - word == 3 {
            self.write(word + 1..next, b";");
        }
    }

    /// A macro may be given a type or an operator: `va_arg(list, const char *)`, `compare(<, a, b)`.
    fn argument(&mut self, range: Range<usize>) {
        let is_keyword = |token: Token<'_>| token.is_primitive() || token.is_specifier() || token.is_tag();
        let tokens = &self.code[range.clone()];
        let is_type = (is_keyword(tokens[0]) && tokens[0].text != b"class"
            || tokens[tokens.len() - 1].text == b"*")
            && tokens.iter().all(|it| it.is_word() || it.text == b"*");
        let is_operator =
            || tokens.iter().all(|it| it.class == Class::Sign && !b"([{.".contains(&it.text[0]));
        if tokens[tokens.len() - 1].text == b";" {
            self.erase(range.end - 1..range.end);
        } else if is_type || is_operator() {
            match range.clone().rfind(|&index| self.code[index].is_name()) {
                Some(name) => {
                    [range.start..name, name + 1..range.end].into_iter().for_each(|rest| self.erase(rest))
                }
                None => drop(self.write(range, b"0")),
            }
        }
    }

    /// `ERRORS(AS_VARIANT)` stands for many, and `Old DEPRECATED` for one.
    pub(super) fn enumerators(&mut self, open: usize) {
        for item in self.items(open) {
            let mut name = item.start;
            while name < item.end && self.text(name + 1) == b"(" {
                let next = self.after_call(name);
                self.hide(name..next, true);
                name = next;
            }
            if name >= item.end && self.text(item.end) == b"," {
                self.erase(item.end..item.end + 1);
            } else if name + 1 < item.end && self.is(name + 1, Token::is_like_macro) {
                self.hide(name + 1..self.after_call(name + 1), false);
            } else if name < item.end {
                self.statements(name + 1..item.end);
            }
        }
    }
}
