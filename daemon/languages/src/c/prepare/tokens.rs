//! The preprocessor's view of a file: words, literals and signs.

use aracne_model::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Word,
    Literal,
    Sign,
}

#[derive(Clone, Copy)]
pub struct Token<'s> {
    pub text: &'s [u8],
    pub start: u32,
    pub class: Class,
    /// It is the first of its line, where a backslash joins two.
    pub starts_line: bool,
}

impl Token<'_> {
    pub fn span(self) -> Span {
        Span { start: self.start, end: self.start + self.text.len() as u32 }
    }

    pub fn is_word(self) -> bool {
        self.class == Class::Word
    }

    /// A word that the language does not reserve.
    pub fn is_name(self) -> bool {
        self.is_word()
            && !self.is_primitive()
            && !self.is_specifier()
            && !self.is_tag()
            && !self.is_other_keyword()
    }

    /// Whether it is spelled as macros are by custom.
    pub fn is_like_macro(self) -> bool {
        self.is_word()
            && self.text.len() > 1
            && (self.text.starts_with(b"__") || !self.text.iter().any(u8::is_ascii_lowercase))
    }

    #[rustfmt::skip]
    pub fn is_primitive(self) -> bool {
        matches!(self.text, b"auto" | b"bool" | b"char" | b"double" | b"float" | b"int" | b"long" | b"short"
            | b"signed" | b"unsigned" | b"void")
    }

    #[rustfmt::skip]
    pub fn is_specifier(self) -> bool {
        matches!(self.text, b"_Atomic" | b"const" | b"consteval" | b"constexpr" | b"constinit" | b"explicit"
            | b"extern" | b"friend" | b"inline" | b"mutable" | b"register" | b"static" | b"thread_local"
            | b"typedef" | b"typename" | b"virtual" | b"volatile")
    }

    pub fn is_tag(self) -> bool {
        matches!(self.text, b"class" | b"enum" | b"struct" | b"union")
    }

    #[rustfmt::skip]
    fn is_other_keyword(self) -> bool {
        matches!(self.text, b"_Alignof" | b"_Generic" | b"alignof" | b"and" | b"break" | b"case" | b"catch"
            | b"continue" | b"decltype" | b"default" | b"do" | b"else" | b"false" | b"for" | b"goto" | b"if"
            | b"noexcept" | b"nullptr" | b"offsetof" | b"operator" | b"or" | b"requires" | b"return" | b"sizeof"
            | b"switch" | b"throw" | b"true" | b"try" | b"while")
    }
}

/// The tokens and the comments of a text.
pub fn scan(source: &[u8]) -> (Vec<Token<'_>>, Vec<Span>) {
    let (mut tokens, mut comments) = (Vec::with_capacity(source.len() / 6), Vec::new());
    let mut at = if source.starts_with("\u{FEFF}".as_bytes()) { 3 } else { 0 };
    let mut starts_line = true;
    while at < source.len() {
        let rest = &source[at..];
        let (class, length) = match rest {
            [b'\n', ..] => {
                starts_line = true;
                (None, 1)
            }
            [b' ' | b'\t' | b'\r' | 0x0B | 0x0C, ..] => (None, 1),
            [b'\\', b'\n', ..] => (None, 2),
            [b'\\', b'\r', b'\n', ..] => (None, 3),
            [b'/', b'/' | b'*', ..] => {
                let length = aracne_model::Lexicon::BASIC.comment_length(rest).unwrap_or(rest.len());
                comments.push(Span { start: at as u32, end: (at + length) as u32 });
                (None, length)
            }
            [b'"' | b'\'', ..] => (Some(Class::Literal), quoted(rest)),
            [b'0'..=b'9', ..] => (Some(Class::Literal), run(rest, |it| is_letter(it) || b".'".contains(&it))),
            [first, ..] if is_letter(*first) => word(rest),
            [b':', b':', ..] | [b'-', b'>', ..] | [b'#', b'#', ..] => (Some(Class::Sign), 2),
            _ => (Some(Class::Sign), 1),
        };
        if let Some(class) = class {
            tokens.push(Token { text: &rest[..length], start: at as u32, class, starts_line });
            starts_line = false;
        }
        at += length;
    }
    (tokens, comments)
}

fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

fn run(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|&byte| !belongs(byte)).unwrap_or(text.len())
}

/// A word, or a literal that starts with one: `L"wide"`, `R"(raw)"`.
fn word(text: &[u8]) -> (Option<Class>, usize) {
    let (prefix, rest) = text.split_at(run(text, is_letter));
    let literal = match (prefix, rest) {
        (b"L" | b"u" | b"U" | b"u8", [b'"' | b'\'', ..]) => quoted(rest),
        (b"R" | b"LR" | b"uR" | b"UR" | b"u8R", [b'"', inside @ ..]) => {
            let mark = &inside[..run(&inside[..inside.len().min(16)], |it| it != b'(')];
            let close = [b")", mark, b"\""].concat();
            memchr::memmem::find(rest, &close).map_or(rest.len(), |end| end + close.len())
        }
        _ => return (Some(Class::Word), prefix.len()),
    };
    (Some(Class::Literal), prefix.len() + literal)
}

/// One that is left open ends with its line.
fn quoted(text: &[u8]) -> usize {
    let mut at = 1;
    loop {
        at += match text.get(at..).unwrap_or_default() {
            [] | [b'\n', ..] => return at.min(text.len()),
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', ..] => 2,
            [byte, ..] if *byte == text[0] => return at + 1,
            _ => 1,
        };
    }
}

/// For each opening bracket, the index of the one that closes it, or of the last token.
pub fn closers(tokens: &[Token<'_>]) -> Vec<usize> {
    let mut closers = vec![tokens.len().saturating_sub(1); tokens.len()];
    let mut open: Vec<usize> = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let is_brace = |&opener: &usize| tokens[opener].text == b"{";
        match token.text {
            b"(" | b"[" | b"{" => open.push(index),
            b")" | b"]" => open.pop_if(|it| !is_brace(it)).into_iter().for_each(|it| closers[it] = index),
            b"}" => {
                while let Some(unclosed) = open.pop_if(|it| !is_brace(it)) {
                    closers[unclosed] = index - 1;
                }
                open.pop().into_iter().for_each(|it| closers[it] = index);
            }
            _ => {}
        }
    }
    closers
}
