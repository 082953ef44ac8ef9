//! Collects one file's facts as a language walks its tree.
//!
//! A language declares symbols, enters and leaves them, and lowers expressions. The builder does what
//! is the same everywhere: it binds names to locals, gives lambdas their context, and indexes.

mod exprs;
mod finish;
mod owners;
mod scopes;
mod shorthand;
mod symbols;

use aracne_model::{
    Detail, Expr, ExprId, Facts, Flags, Kind, List, NOWHERE, Name, Profile, Spaces, Span, Symbol, SymbolId,
    TextId, Texts,
};
use rustc_hash::FxHashMap;
use scopes::Scopes;

use super::Node;

/// An identifier, and where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    pub text: TextId,
    pub at: u32,
}

impl Word {
    pub const ANONYMOUS: Word = Word { text: TextId::EMPTY, at: NOWHERE };

    /// The same name, as no reference.
    #[must_use]
    pub fn unplaced(self) -> Word {
        Word { at: NOWHERE, ..self }
    }
}

pub struct Builder<'s> {
    source: &'s [u8],
    profile: &'static Profile,
    facts: Facts,
    line_ends: Vec<u32>,
    interned: FxHashMap<Name, TextId>,
    scopes: Scopes,
    assignments: Vec<(SymbolId, ExprId)>,
    bases: Vec<(SymbolId, ExprId)>,
    /// The type and the instance of each prelude type used so far, since literals are many.
    builtins: FxHashMap<TextId, (ExprId, ExprId)>,
}

impl<'s> Builder<'s> {
    pub fn new(source: &'s [u8], profile: &'static Profile) -> Builder<'s> {
        let file = Symbol {
            name: TextId::EMPTY,
            kind: Kind::Module,
            spaces: Spaces::all(),
            flags: Flags::NODE | Flags::EXPORTED,
            parent: SymbolId::FILE,
            at: NOWHERE,
            key: 0,
            ty: ExprId::ABSENT,
            value: ExprId::ABSENT,
            detail: 1,
        };
        let whole = Detail { span: Span { start: 0, end: source.len() as u32 }, ..Detail::default() };
        let mut exprs = Vec::with_capacity(source.len() / 8);
        exprs.extend([Expr::Absent, Expr::Unknown, Expr::Null]);
        Builder {
            source,
            profile,
            facts: Facts {
                texts: Texts::default(),
                symbols: vec![file],
                details: vec![Detail::default(), whole],
                exprs,
                lists: vec![0],
                owners: Vec::new(),
                notes: Vec::new(),
                unchecked: Vec::new(),
                error_lines: Vec::new(),
                slots: Vec::new(),
                keys: Vec::new(),
            },
            line_ends: memchr::memchr_iter(b'\n', source).map(|at| at as u32).collect(),
            interned: FxHashMap::from_iter([(Name::ANONYMOUS, TextId::EMPTY)]),
            scopes: Scopes::default(),
            assignments: Vec::new(),
            bases: Vec::new(),
            builtins: FxHashMap::default(),
        }
    }

    pub fn source(&self) -> &'s [u8] {
        self.source
    }

    /// What is built so far. Lists of members and parameters, and bound names, come only at the end.
    pub fn facts(&self) -> &Facts {
        &self.facts
    }

    pub fn text(&mut self, text: &str) -> TextId {
        self.text_of_bytes(text.as_bytes())
    }

    fn text_of_bytes(&mut self, bytes: &[u8]) -> TextId {
        let texts = &mut self.facts.texts;
        *self
            .interned
            .entry(Name::of_bytes(bytes))
            .or_insert_with(|| texts.push(&String::from_utf8_lossy(bytes)))
    }

    pub fn word(&mut self, node: Node<'_>) -> Word {
        self.word_at(node.span())
    }

    /// An identifier that is no node of its own: one inside a string or a comment.
    pub fn word_at(&mut self, span: Span) -> Word {
        Word { text: self.text_of_bytes(&self.source[span.range()]), at: span.start }
    }

    /// A name that the source does not spell.
    pub fn made_up(&mut self, text: &str) -> Word {
        Word { text: self.text(text), at: NOWHERE }
    }

    /// Tells the module rules something; see `Project::notes` and `Project::noting`.
    pub fn note(&mut self, key: &str, value: &str) {
        let note = (self.text(key), self.text(value));
        self.facts.notes.push(note);
    }

    /// No reference or call in this text raises a warning.
    pub fn unchecked(&mut self, span: Span) {
        self.facts.unchecked.push(span);
    }

    pub fn syntax_errors(&mut self, positions: &[u32]) {
        let mut lines: Vec<u32> = positions.iter().map(|&at| self.line(at)).collect();
        lines.dedup();
        lines.truncate(aracne_model::MAX_ERROR_LINES);
        self.facts.error_lines = lines;
    }

    fn line(&self, at: u32) -> u32 {
        self.line_ends.partition_point(|&end| end < at) as u32 + 1
    }

    pub fn list<T: Copy + Into<u32>>(&mut self, items: &[T]) -> List<T> {
        if items.is_empty() {
            return List::EMPTY;
        }
        let list = List::at(self.facts.lists.len() as u32);
        self.facts.lists.push(items.len() as u32);
        self.facts.lists.extend(items.iter().map(|&item| item.into()));
        list
    }
}
