//! Reads a type in a comment, in TypeScript's syntax or Closure's.
//!
//! The grammar knows neither Closure's forms nor the `*` that starts each line, and a second parse for
//! each tag would cost more than the file's. Whatever is not understood is unknown.

use aracne_model::{ExprId, Flags, Kind, Spaces, Span};

use super::super::holders::Holder;
use super::super::types::Types;
use super::super::{Home, Lowering, NAMESPACE};
use super::tags::is_word_byte;

const MAX_DEPTH: u32 = 32;

/// The text that is left.
pub(super) struct Cursor<'s> {
    text: &'s [u8],
    at: usize,
    depth: u32,
}

impl<'s> Cursor<'s> {
    pub fn new(source: &'s [u8], span: Span) -> Cursor<'s> {
        Cursor { text: &source[..span.end as usize], at: span.start as usize, depth: 0 }
    }

    fn rest(&mut self) -> &'s [u8] {
        let mut starts_line = false;
        while let Some(&byte) = self.text.get(self.at) {
            if !(byte.is_ascii_whitespace() || byte == b'*' && starts_line) {
                break;
            }
            starts_line = byte == b'\n' || starts_line && byte != b'*';
            self.at += 1;
        }
        &self.text[self.at..]
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.rest().starts_with(token.as_bytes());
        self.at += if is_next { token.len() } else { 0 };
        is_next
    }

    fn take(&mut self, length: usize) -> Span {
        self.at += length;
        Span { start: (self.at - length) as u32, end: self.at as u32 }
    }

    pub fn word(&mut self) -> Option<Span> {
        let length = self.rest().iter().take_while(|&&byte| is_word_byte(byte)).count();
        (length > 0).then(|| self.take(length))
    }

    /// The text between quotes.
    pub fn string(&mut self) -> Option<Span> {
        let (&quote, inside) = self.rest().split_first().filter(|(quote, _)| b"\"'`".contains(quote))?;
        let whole = self.take(memchr::memchr(quote, inside)? + 2);
        Some(Span { start: whole.start + 1, end: whole.end - 1 })
    }

    /// Takes `name:` or `name?:` if that comes next.
    fn label(&mut self) -> Option<Span> {
        let start = self.at;
        let name = self.word().or_else(|| self.string());
        if name.is_some() && (self.eat(":") || self.eat("?:")) {
            return name;
        }
        self.at = start;
        None
    }
}

impl<'s> Lowering<'_, 's> {
    pub(super) fn comment_type(&mut self, span: Span) -> ExprId {
        let cursor = &mut Cursor::new(self.b.source(), span);
        let ty = self.union(cursor);
        if cursor.eat("extends ") { ExprId::UNKNOWN } else { ty }
    }

    fn union(&mut self, cursor: &mut Cursor<'s>) -> ExprId {
        if cursor.depth == MAX_DEPTH {
            cursor.at = cursor.text.len();
            return ExprId::UNKNOWN;
        }
        cursor.depth += 1;
        cursor.eat("|");
        let mut items = Types::new();
        while items.is_empty() || cursor.eat("|") {
            let mut parts = Types::new();
            while parts.is_empty() || cursor.eat("&") {
                parts.push(self.modified(cursor));
            }
            items.push(self.b.both(&parts));
        }
        cursor.depth -= 1;
        self.b.either(&items)
    }

    fn modified(&mut self, cursor: &mut Cursor<'s>) -> ExprId {
        let is_rest = cursor.eat("...");
        let _ = cursor.eat("?") || cursor.eat("!") || cursor.eat("readonly ");
        let mut ty = self.operand(cursor);
        while cursor.eat("[") {
            ty = if cursor.eat("]") {
                self.builtin_of("Array", ty)
            } else {
                self.comment_types(cursor, "]");
                ExprId::UNKNOWN
            };
        }
        let _ = cursor.eat("=") || cursor.eat("?") || cursor.eat("!");
        if is_rest { self.builtin_of("Array", ty) } else { ty }
    }

    /// Types separated by commas, each perhaps with a label, up to `close`.
    fn comment_types(&mut self, cursor: &mut Cursor<'s>, close: &str) -> Types {
        let mut items = Types::new();
        while !cursor.eat(close) {
            let is_rest = cursor.eat("...");
            let is_receiver = cursor.label().is_some_and(|name| matches!(self.bytes(name), b"this" | b"new"));
            let ty = self.union(cursor);
            items.extend((!is_receiver && !is_rest).then_some(ty));
            if !cursor.eat(",") {
                cursor.eat(close);
                break;
            }
        }
        items
    }

    fn operand(&mut self, cursor: &mut Cursor<'s>) -> ExprId {
        if cursor.eat("(") {
            let items = self.comment_types(cursor, ")");
            if !cursor.eat("=>") {
                return items.first().copied().unwrap_or(ExprId::UNKNOWN);
            }
            let result = self.union(cursor);
            return self.b.signature(&items, result);
        }
        if cursor.eat("[") {
            let items = self.comment_types(cursor, "]");
            return self.b.tuple(&items);
        }
        if cursor.eat("{") {
            return self.comment_object(cursor);
        }
        if cursor.string().is_some() {
            return self.b.builtin("String");
        }
        let Some(word) = cursor.word() else {
            cursor.eat("*");
            return ExprId::UNKNOWN;
        };
        match self.bytes(word) {
            b"function" if cursor.eat("(") => {
                let parameters = self.comment_types(cursor, ")");
                let result = if cursor.eat(":") { self.union(cursor) } else { ExprId::UNKNOWN };
                self.b.signature(&parameters, result)
            }
            b"typeof" => {
                let value = cursor
                    .word()
                    .map_or(ExprId::UNKNOWN, |word| self.dotted_name(cursor, word, Spaces::VALUE));
                self.b.type_of(value)
            }
            b"this" => {
                let this = self.this();
                self.b.type_of(this)
            }
            b"keyof" | b"asserts" => {
                self.union(cursor);
                ExprId::UNKNOWN
            }
            _ if cursor.eat("is ") => {
                self.union(cursor);
                self.b.builtin("Boolean")
            }
            name if name[0].is_ascii_digit() => self.b.builtin("Number"),
            name => self.named_type(cursor, word, name),
        }
    }

    fn named_type(&mut self, cursor: &mut Cursor<'s>, word: Span, name: &[u8]) -> ExprId {
        let is_vague = matches!(name, b"Object" | b"object" | b"Function" | b"function");
        let generic = match self.keyword_type(name) {
            _ if is_vague => ExprId::UNKNOWN,
            Some(keyword) => keyword,
            None => self.dotted_name(cursor, word, Spaces::TYPE),
        };
        if !(cursor.eat("<") || cursor.eat(".<")) {
            return generic;
        }
        let arguments = self.comment_types(cursor, ">");
        let generic = if is_vague { self.b.builtin("Record") } else { generic };
        self.applied(name, generic, &arguments)
    }

    /// `A.B`, or `import("…").B`. Comments are often out of date, so a miss in one raises no warning.
    fn dotted_name(&mut self, cursor: &mut Cursor<'s>, first: Span, spaces: Spaces) -> ExprId {
        let continues = |cursor: &Cursor<'s>| matches!(cursor.text.get(cursor.at..cursor.at + 2), Some(&[b'.', next]) if is_word_byte(next));
        let is_import = self.bytes(first) == b"import" && cursor.eat("(");
        if !is_import && !continues(cursor) {
            let name = self.b.word_at(first);
            return self.b.name(name, spaces);
        }
        let specifier = is_import.then(|| cursor.string()).flatten().filter(|_| cursor.eat(")"));
        let name = self.b.word_at(specifier.unwrap_or(first));
        let mut value = match specifier {
            Some(_) => self.b.import(name),
            None => self.b.name(name, Spaces::VALUE | NAMESPACE),
        };
        while continues(cursor) && cursor.eat(".") {
            let Some(word) = cursor.word() else { break };
            let name = self.b.word_at(word);
            value = self.b.member(value, name, if continues(cursor) { Spaces::all() } else { spaces });
        }
        self.b.unchecked(Span { start: first.start, end: cursor.at as u32 });
        value
    }

    fn comment_object(&mut self, cursor: &mut Cursor<'s>) -> ExprId {
        let id = self.b.anonymous(Kind::Interface);
        self.b.flag(id, Flags::OPEN);
        loop {
            if cursor.eat("[") {
                self.comment_types(cursor, "]");
                cursor.eat(":");
                let ty = self.union(cursor);
                self.indexed_by(id, ty);
            } else if let Some(name) = cursor.label() {
                let (name, ty) = (self.b.word_at(name), self.union(cursor));
                let field =
                    self.declare(Home::Member(Holder::instance(id)), Kind::Field, name, Spaces::VALUE);
                self.b.symbol(field).ty = ty;
            } else if cursor.word().is_none() {
                break;
            }
            let _ = cursor.eat(",") || cursor.eat(";");
        }
        cursor.eat("}");
        self.b.refer(id)
    }
}
