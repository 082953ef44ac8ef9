//! The markup of a Vue or Svelte file, as the pieces of it that are code.

use aracne_model::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Framework {
    Vue,
    Svelte,
}

/// In the order that they must be lowered.
#[derive(Clone, Copy)]
pub enum Piece {
    /// Until its `Close`, what is bound is in scope.
    Open,
    Close,
    Expression(Span),
    Statements(Span),
    /// `name = value`.
    Constant(Span),
    /// A list of parameters. The first is an item of `items`, if that is given.
    Bind {
        names: Span,
        items: Option<Span>,
    },
    Tag(Span),
    /// The `focus` of Vue's `v-focus`.
    Directive(Span),
}

#[derive(Default)]
pub struct Markup {
    pub scripts: Vec<Span>,
    pub is_typed: bool,
    /// Whether the template names what the script's top level declares.
    pub sees_script: bool,
    /// From the first byte of markup to the last.
    pub template: Option<Span>,
    pub pieces: Vec<Piece>,
}

const VOID: &str = "area base br col embed hr img input link meta source track wbr";
const VUE_DIRECTIVES: &str = "bind cloak else else-if html if memo model once pre show text";

struct Attribute {
    name: Span,
    /// Without its quotes. In Svelte, with its braces.
    value: Option<Span>,
}

struct Scanner<'s> {
    text: &'s [u8],
    at: usize,
    framework: Framework,
    /// The names of the elements that are open.
    open: Vec<&'s [u8]>,
    markup: Markup,
}

pub fn scan(text: &[u8], framework: Framework) -> Markup {
    let markup = Markup { sees_script: framework == Framework::Svelte, ..Markup::default() };
    let at = if text.starts_with(b"\xEF\xBB\xBF") { 3 } else { 0 };
    let mut scanner = Scanner { text, at, framework, open: Vec::new(), markup };
    while let Some(&byte) = text.get(scanner.at) {
        let start = scanner.at;
        if scanner.step(byte) {
            let seen = span(start, scanner.at.min(text.len()));
            scanner.markup.template = Some(scanner.markup.template.map_or(seen, |so_far| so_far.to(seen)));
        }
    }
    scanner.markup
}

fn span(start: usize, end: usize) -> Span {
    Span { start: start as u32, end: end.max(start) as u32 }
}

fn is_among(list: &str, name: &[u8]) -> bool {
    list.split(' ').any(|it| it.as_bytes() == name)
}

impl<'s> Scanner<'s> {
    /// Reads one tag, expression or byte of text, and tells whether that belongs to the template.
    fn step(&mut self, byte: u8) -> bool {
        let (rest, is_svelte) = (self.rest(), self.framework == Framework::Svelte);
        let is_in_template = is_svelte || !self.open.is_empty();
        match rest {
            [b'<', b'!', b'-', b'-', ..] => {
                self.until(b"-->");
                return false;
            }
            [b'<', b'/', ..] => self.end_tag(),
            [b'<', first, ..] if first.is_ascii_alphabetic() => return self.start_tag(),
            [b'{', ..] if is_svelte => {
                let inside = self.braced();
                self.svelte_tag(inside);
            }
            [b'{', b'{', ..] if is_in_template => {
                self.at += 2;
                let inside = self.until(b"}}");
                self.markup.pieces.push(Piece::Expression(inside));
            }
            _ => self.at += 1,
        }
        is_in_template && !byte.is_ascii_whitespace()
    }

    fn rest(&self) -> &'s [u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn bytes(&self, piece: Span) -> &'s [u8] {
        &self.text[piece.range()]
    }

    /// Goes past `end`, and gives what stood before it.
    fn until(&mut self, end: &[u8]) -> Span {
        let (start, rest) = (self.at.min(self.text.len()), self.rest());
        let length = memchr::memmem::find(rest, end).unwrap_or(rest.len());
        self.at = start + length + end.len();
        span(start, start + length)
    }

    fn take_while(&mut self, is_part: impl Fn(u8) -> bool) -> Span {
        let start = self.at.min(self.text.len());
        self.at = start + self.rest().iter().take_while(|&&byte| is_part(byte)).count();
        span(start, self.at)
    }

    /// From a `{` past its `}`. Gives what is between them.
    fn braced(&mut self) -> Span {
        let (start, lexicon, mut depth) = (self.at + 1, &super::conventions::LEXICON, 0);
        while let rest @ [byte, ..] = self.rest() {
            self.at += lexicon.literal_length(rest).or_else(|| lexicon.comment_length(rest)).unwrap_or(1);
            depth += i32::from(*byte == b'{') - i32::from(*byte == b'}');
            if depth == 0 {
                return span(start, self.at - 1);
            }
        }
        span(start, self.text.len())
    }

    fn end_tag(&mut self) {
        self.at += 2;
        let name = self.until(b">");
        let name = self.bytes(name).trim_ascii();
        // A `<p>` or an `<li>` may be left open.
        if let Some(depth) = self.open.iter().rev().take(16).position(|&open| open == name) {
            self.open.truncate(self.open.len() - depth - 1);
            self.markup.pieces.extend(std::iter::repeat_n(Piece::Close, depth + 1));
        }
    }

    fn start_tag(&mut self) -> bool {
        self.at += 1;
        let tag = self.take_while(|byte| !byte.is_ascii_whitespace() && !matches!(byte, b'>' | b'/'));
        let (name, attributes) = (self.bytes(tag), self.attributes());
        let is_empty = self.text[..self.at.min(self.text.len())].ends_with(b"/>") || is_among(VOID, name);
        let value_of = |wanted: &str| {
            let found = attributes.iter().find(|it| self.bytes(it.name) == wanted.as_bytes())?;
            Some(found.value.map_or(&b""[..], |value| self.bytes(value)))
        };
        let (language, is_setup) = (value_of("lang"), value_of("setup").is_some());
        let is_html = name == b"template" && language.is_none_or(|it| it == b"html");
        let is_block = self.framework == Framework::Vue && self.open.is_empty() && !is_html;
        if is_block || matches!(name, b"script" | b"style") {
            let inside = if is_empty { span(0, 0) } else { self.until(&[b"</", name].concat()) };
            _ = (!is_empty).then(|| self.until(b">"));
            if name == b"script" && self.open.is_empty() {
                self.markup.scripts.push(inside);
                self.markup.is_typed |= matches!(language, Some(b"ts" | b"tsx" | b"typescript"));
                self.markup.sees_script |= is_setup;
            } else if name == b"style" {
                self.style_bindings(inside);
            }
            return name == b"template";
        }
        self.markup.pieces.push(Piece::Open);
        self.element(tag, &attributes);
        if is_empty {
            self.markup.pieces.push(Piece::Close)
        } else {
            self.open.push(name)
        }
        true
    }

    fn style_bindings(&mut self, style: Span) {
        for found in memchr::memmem::find_iter(self.bytes(style), b"v-bind(") {
            let start = style.start as usize + found + "v-bind(".len();
            let length = self.text[start..].iter().take(200).position(|&byte| byte == b')').unwrap_or(0);
            let quote = usize::from(matches!(self.text.get(start), Some(b'"' | b'\'')) && length > 1);
            self.markup.pieces.push(Piece::Expression(span(start + quote, start + length - quote)));
        }
    }

    /// Up to and with the `>`.
    fn attributes(&mut self) -> Vec<Attribute> {
        let (mut attributes, is_svelte) = (Vec::new(), self.framework == Framework::Svelte);
        loop {
            self.take_while(|byte| byte.is_ascii_whitespace() || byte == b'/');
            let name = self.take_while(|byte| !byte.is_ascii_whitespace() && !b"=>/{".contains(&byte));
            self.take_while(|byte| byte.is_ascii_whitespace());
            let value = match self.rest().first() {
                Some(b'=') => {
                    self.at += 1;
                    self.take_while(|byte| byte.is_ascii_whitespace());
                    Some(self.value(is_svelte))
                }
                Some(b'{') if name.start == name.end => Some(self.value(true)),
                None | Some(b'>') if name.start == name.end => {
                    self.at += 1;
                    return attributes;
                }
                _ => None,
            };
            attributes.push(Attribute { name, value });
        }
    }

    fn value(&mut self, has_braces: bool) -> Span {
        let quote = self.rest().first().copied().filter(|byte| matches!(byte, b'"' | b'\''));
        self.at += usize::from(quote.is_some());
        let start = self.at;
        while let Some(&byte) = self.rest().first() {
            match byte {
                b'{' if has_braces => drop(self.braced()),
                _ if quote.map_or(byte.is_ascii_whitespace() || byte == b'>', |quote| byte == quote) => break,
                _ => self.at += 1,
            }
        }
        let value = span(start, self.at.min(self.text.len()));
        self.at += usize::from(quote.is_some());
        value
    }

    /// A loop's variables are in scope in the other attributes, and a slot's only in the children.
    fn element(&mut self, tag: Span, attributes: &[Attribute]) {
        let mut pieces = vec![Piece::Tag(tag)];
        for attribute in attributes {
            match self.framework {
                Framework::Vue => self.vue_attribute(attribute, &mut pieces),
                Framework::Svelte => self.svelte_attribute(attribute, &mut pieces),
            }
        }
        pieces.sort_by_key(|piece| {
            if let Piece::Bind { items, .. } = piece { 2 * u8::from(items.is_none()) } else { 1 }
        });
        self.markup.pieces.extend(pieces);
    }

    /// What stands before and after the first `word`.
    fn split(&self, whole: Span, word: &str) -> Option<(Span, Span)> {
        let text = self.bytes(whole);
        let stands_apart = |&at: &usize| {
            at > 0
                && text[at - 1].is_ascii_whitespace()
                && text.get(at + word.len()).is_none_or(|it| !it.is_ascii_alphanumeric())
        };
        let at =
            whole.start as usize + memchr::memmem::find_iter(text, word.as_bytes()).find(stands_apart)?;
        Some((span(whole.start as usize, at), span(at + word.len(), whole.end as usize)))
    }

    fn vue_attribute(&self, &Attribute { name, value }: &Attribute, pieces: &mut Vec<Piece>) {
        let text = self.bytes(name);
        let directive =
            text.strip_prefix(b"v-").and_then(|rest| rest.split(|byte| b":.".contains(byte)).next());
        match (text, directive, value) {
            (_, Some(b"for"), Some(value)) => {
                let parts = self.split(value, "in").or_else(|| self.split(value, "of"));
                pieces.extend(parts.map(|(names, items)| Piece::Bind { names, items: Some(items) }));
            }
            ([b'#', ..] | b"slot-scope", ..) | (_, Some(b"slot"), _) => {
                pieces.extend(value.map(|names| Piece::Bind { names, items: None }));
            }
            ([b'@', ..], ..) | (_, Some(b"on"), _) => pieces.extend(value.map(Piece::Statements)),
            ([b':', ..], _, None) => pieces.push(Piece::Expression(Span { start: name.start + 1, ..name })),
            ([b':', ..], ..) => pieces.extend(value.map(Piece::Expression)),
            (b"ref", ..) if self.markup.sees_script => pieces.extend(value.map(Piece::Expression)),
            (_, Some(directive), _) => {
                let own = Span { start: name.start, end: name.start + 2 + directive.len() as u32 };
                pieces.extend((!is_among(VUE_DIRECTIVES, directive)).then_some(Piece::Directive(own)));
                pieces.extend(value.map(Piece::Expression));
            }
            _ => {}
        }
    }

    fn svelte_attribute(&mut self, &Attribute { name, value }: &Attribute, pieces: &mut Vec<Piece>) {
        let text = self.bytes(name).split(|&byte| byte == b'|').next().unwrap_or_default();
        let colon = text.iter().position(|&byte| byte == b':').unwrap_or(0);
        let argument = span(name.start as usize + colon + 1, name.start as usize + text.len());
        let (resume, mut insides) = (self.at, Vec::new());
        self.at = value.map_or(resume, |value| value.start as usize);
        while value.is_some_and(|value| self.at < value.end as usize) {
            if self.text[self.at] == b'{' { insides.push(self.braced()) } else { self.at += 1 }
        }
        self.at = resume;
        match &text[..colon] {
            b"let" => {
                return pieces.push(Piece::Bind { names: insides.pop().unwrap_or(argument), items: None });
            }
            b"use" | b"transition" | b"in" | b"out" | b"animate" => pieces.push(Piece::Expression(argument)),
            b"bind" | b"class" | b"style" if value.is_none() => pieces.push(Piece::Expression(argument)),
            _ => {}
        }
        pieces.extend(insides.into_iter().map(|inside| Piece::Expression(self.keyword(inside).1)));
    }

    /// The `#each` or `@html` that Svelte's braces start with, if any, and the rest.
    fn keyword(&self, inside: Span) -> (&'s [u8], Span) {
        let text = self.bytes(inside).trim_ascii_start();
        let length = match text {
            [b'/', b'/' | b'*', ..] => 0,
            [b'#' | b':' | b'/' | b'@', rest @ ..] => {
                1 + rest.iter().take_while(|it| it.is_ascii_lowercase()).count()
            }
            _ => 0,
        };
        (&text[..length], Span { start: inside.end - (text.len() - length) as u32, ..inside })
    }

    fn svelte_tag(&mut self, inside: Span) {
        let (keyword, rest) = self.keyword(inside);
        let bind = |names| Piece::Bind { names, items: None };
        let pieces = match keyword {
            b"#each" => match self.split(rest, "as") {
                Some((items, names)) => {
                    // The key stands in parentheses at the end.
                    let key = self
                        .bytes(names)
                        .windows(2)
                        .position(|it| it[0].is_ascii_whitespace() && it[1] == b'(');
                    let end = key.map_or(names.end, |at| names.start + at as u32);
                    let bound = Piece::Bind { names: Span { end, ..names }, items: Some(items) };
                    vec![Piece::Open, bound, Piece::Expression(Span { start: end, ..names })]
                }
                None => vec![Piece::Open, Piece::Expression(rest)],
            },
            b"#await" => match self.split(rest, "then").or_else(|| self.split(rest, "catch")) {
                Some((promise, names)) => vec![Piece::Open, Piece::Expression(promise), bind(names)],
                None => vec![Piece::Open, Piece::Expression(rest)],
            },
            b"#snippet" => {
                let end = self
                    .bytes(rest)
                    .iter()
                    .position(|byte| b"(<".contains(byte))
                    .map_or(rest.end, |at| rest.start + at as u32);
                vec![bind(Span { end, ..rest }), Piece::Open, bind(Span { start: end, ..rest })]
            }
            [b'#', ..] => vec![Piece::Open, Piece::Expression(rest)],
            b":then" | b":catch" => vec![Piece::Close, Piece::Open, bind(rest)],
            b":else" => {
                let condition = self.split(rest, "if").map(|(_, condition)| Piece::Expression(condition));
                [Piece::Close, Piece::Open].into_iter().chain(condition).collect()
            }
            [b'/', ..] => vec![Piece::Close],
            b"@const" => vec![Piece::Constant(rest)],
            _ => vec![Piece::Expression(rest)],
        };
        self.markup.pieces.extend(pieces);
    }
}
