//! Makes a file readable for a grammar that knows no macros, without seeing any other file.
//!
//! Directives and comments are blanked, and so are the macros that stand where the syntax has no room for
//! a name. What was taken out is handed to the lowering beside the text.
//!
//! Invariant: the text is as long as the file, so every position holds for both.

mod bodies;
mod conditions;
mod declarations;
mod directives;
mod heads;
mod tokens;

use std::ops::Range;

use aracne_model::Span;
pub use directives::UNMET;
use rustc_hash::FxHashMap;
pub use tokens::{Class, Token, closers};

/// An identifier that was blanked, and is a reference all the same.
pub struct Hidden {
    pub span: Span,
    /// It is a macro that may declare members.
    pub declares: bool,
}

#[derive(Default)]
pub struct Prepared<'s> {
    pub text: Vec<u8>,
    pub tokens: Vec<Token<'s>>,
    pub comments: Vec<Span>,
    pub directives: Vec<Range<usize>>,
    conditions: Vec<(u32, String)>,
    /// In source order.
    pub hidden: Vec<Hidden>,
    /// Where a declaration really starts, by where the parser sees it start.
    starts: FxHashMap<u32, u32>,
    /// `TEST(Cart, Adds) {`: the macro's name and arguments, by where the function starts.
    pub generated: FxHashMap<u32, Vec<Token<'s>>>,
}

impl<'s> Prepared<'s> {
    pub fn new(source: &'s [u8], is_cpp: bool) -> Prepared<'s> {
        let (tokens, comments) = tokens::scan(source);
        let directives::Split { code, directives, conditions } = directives::split(&tokens, is_cpp);
        let code = without_extensions(code, is_cpp);
        let mut text: Vec<u8> = source.iter().map(|&byte| if byte == b'\n' { byte } else { b' ' }).collect();
        for token in &code {
            text[token.span().range()].copy_from_slice(token.text);
            if !is_cpp && is_reserved_in_cpp(token.text) {
                text[token.start as usize] = b'_';
            }
        }
        let mut prepared = Prepared { text, tokens, comments, directives, conditions, ..Prepared::default() };
        let mut editor = Editor { code: &code, closers: closers(&code), is_cpp, out: &mut prepared };
        editor.declarations(0..code.len(), None, 0);
        prepared.hidden.sort_by_key(|hidden| hidden.span.start);
        prepared
    }

    /// Empty for code that every build has.
    pub fn condition(&self, at: u32) -> &str {
        let after = self.conditions.partition_point(|&(from, _)| from <= at);
        after.checked_sub(1).map_or("", |last| &self.conditions[last].1)
    }

    /// A declaration's text, with the macros that it starts with.
    pub fn whole(&self, parsed: Span) -> Span {
        Span { start: self.starts.get(&parsed.start).copied().unwrap_or(parsed.start), ..parsed }
    }
}

#[rustfmt::skip]
fn is_reserved_in_cpp(word: &[u8]) -> bool {
    matches!(word, b"class" | b"delete" | b"explicit" | b"friend" | b"namespace" | b"new" | b"operator"
        | b"private" | b"protected" | b"public" | b"template" | b"this" | b"typename" | b"using" | b"virtual")
}

/// Drops the compilers' own annotations, which may stand anywhere and tell us nothing.
#[rustfmt::skip]
fn without_extensions(mut code: Vec<Token<'_>>, is_cpp: bool) -> Vec<Token<'_>> {
    let (mut depth, mut takes_arguments) = (0, false);
    code.retain(|token| {
        if std::mem::take(&mut takes_arguments) && token.text == b"(" || depth > 0 && token.text != b"}" {
            depth += i32::from(token.text == b"(") - i32::from(token.text == b")");
            return false;
        }
        depth = 0;
        takes_arguments = matches!(token.text, b"_Alignas" | b"_Pragma" | b"__attribute" | b"__attribute__"
            | b"__declspec" | b"__pragma" | b"alignas");
        let is_noise = matches!(token.text, b"_Complex" | b"_Noreturn" | b"_Nonnull" | b"_Nullable" | b"_Thread_local"
            | b"__cdecl" | b"__extension__" | b"__forceinline" | b"__inline" | b"__inline__" | b"__restrict"
            | b"__restrict__" | b"__stdcall" | b"__thread");
        !(takes_arguments || is_noise || (!is_cpp && token.text == b"restrict"))
    });
    code
}

/// Whether a `.h` file is C++. What it keeps for C++ alone, behind `__cplusplus`, does not count.
pub fn is_cpp_header(source: &[u8]) -> bool {
    let (tokens, _) = tokens::scan(source);
    directives::split(&tokens, false).code.windows(3).any(|three| match [three[0].text, three[1].text] {
        [b"class" | b"namespace" | b"using", _] => {
            three[1].is_word() && three[2].text != b")" || three[1].text == b"{"
        }
        [b"template", b"<"] | [b"public" | b"private" | b"protected", b":"] | [b"extern", b"\"C++\""] => {
            three[2].class != Class::Literal
        }
        [_, b"::"] => three[0].is_name() && three[2].is_word(),
        _ => false,
    })
}

/// Edits the text, by the indexes of the code's tokens.
struct Editor<'e, 's> {
    code: &'e [Token<'s>],
    closers: Vec<usize>,
    is_cpp: bool,
    out: &'e mut Prepared<'s>,
}

impl<'s> Editor<'_, 's> {
    /// Empty past the end.
    fn text(&self, index: usize) -> &'s [u8] {
        self.code.get(index).map_or(&[], |token| token.text)
    }

    fn is(&self, index: usize, test: fn(Token<'s>) -> bool) -> bool {
        self.code.get(index).is_some_and(|&token| test(token))
    }

    /// The index after a token, or after all that it opens.
    fn after(&self, index: usize) -> usize {
        if matches!(self.text(index), b"(" | b"[" | b"{") { self.closers[index] + 1 } else { index + 1 }
    }

    /// The index after a word and its arguments, if it has any.
    fn after_call(&self, word: usize) -> usize {
        if self.text(word + 1) == b"(" { self.after(word + 1) } else { word + 1 }
    }

    /// The parts between the commas of the bracket at `open`.
    fn items(&self, open: usize) -> Vec<Range<usize>> {
        let (mut items, mut first, mut at, close) = (Vec::new(), open + 1, open + 1, self.closers[open]);
        while at <= close {
            if at == close || self.text(at) == b"," {
                items.extend((first < at).then_some(first..at));
                first = at + 1;
            }
            at = self.after(at);
        }
        items
    }

    fn erase(&mut self, range: Range<usize>) {
        for token in &self.code[range] {
            self.out.text[token.span().range()].fill(b' ');
        }
    }

    /// Erases tokens, and keeps the names among them as references.
    fn hide(&mut self, range: Range<usize>, declares: bool) {
        for index in range.clone() {
            if self.code[index].is_name()
                && (index == range.start || !matches!(self.text(index - 1), b"." | b"->" | b"::"))
            {
                self.out.hidden.push(Hidden { span: self.code[index].span(), declares });
            }
        }
        self.erase(range);
    }

    /// Puts other text in the place of tokens, if there is room.
    fn write(&mut self, range: Range<usize>, text: &[u8]) -> bool {
        let (start, end) =
            (self.code[range.start].start as usize, self.code[range.end - 1].span().end as usize);
        let has_room = text.len() <= end - start;
        if has_room {
            self.erase(range);
            self.out.text[start..start + text.len()].copy_from_slice(text);
        }
        has_room
    }
}
