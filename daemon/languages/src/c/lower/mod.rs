//! The walk over one file: what its parts share, and what stands at the level of a namespace.

mod calls;
mod classes;
mod declarations;
mod directives;
mod expressions;
mod functions;
mod types;

use aracne_model::{ExprId, Flags, Kind, Spaces, Span, SymbolId};
pub use functions::CONSTRUCTOR;
use rustc_hash::FxHashMap;

use super::prepare::Prepared;
use crate::common::{Builder, Node, Word, docs, licence};

/// An identifier in an expression, which may also name a type.
const NAME: Spaces = Spaces::VALUE.union(Spaces::TYPE);
/// One that is called, and so may be a macro with parameters.
const CALLED: Spaces = NAME.union(Spaces::MACRO);
/// One after `struct`, which no typedef answers to.
const TAG: Spaces = Spaces::FIELD;

#[derive(Clone, Copy)]
pub struct Mode {
    pub is_cpp: bool,
    pub is_header: bool,
}

struct Lowering<'b, 's, 't> {
    b: &'b mut Builder<'s>,
    prepared: &'b Prepared<'b>,
    mode: Mode,
    /// The first of the blanked identifiers that is not lowered yet.
    next_hidden: usize,
    /// Inside a namespace with no name.
    is_internal: bool,
    /// After `private:`.
    is_private: bool,
    /// The outermost `template <…>` before the declaration in hand.
    template: Option<Node<'t>>,
    /// What holds the definitions that are made outside a class, by scope and the class's name.
    extensions: FxHashMap<(SymbolId, String), SymbolId>,
    /// The value of every string literal.
    string: Option<ExprId>,
}

pub fn lower(b: &mut Builder<'_>, prepared: &Prepared<'_>, mode: Mode, root: Node<'_>) {
    let mut lowering = Lowering {
        b,
        prepared,
        mode,
        next_hidden: 0,
        is_internal: false,
        is_private: false,
        template: None,
        extensions: FxHashMap::default(),
        string: None,
    };
    lowering.describe_file();
    lowering.directives();
    lowering.members(root, u32::MAX);
}

impl<'t> Lowering<'_, '_, 't> {
    /// The declarations of a file, namespace or class, whose text ends at `end`.
    fn members(&mut self, list: Node<'t>, end: u32) {
        for child in list.children() {
            self.mention_hidden(self.prepared.whole(child.span()).start);
            self.lower(child);
        }
        self.mention_hidden(end);
    }

    fn mention_hidden(&mut self, before: u32) {
        while let Some(hidden) =
            self.prepared.hidden.get(self.next_hidden).filter(|it| it.span.start < before)
        {
            self.next_hidden += 1;
            let (word, around) = (self.b.word_at(hidden.span), self.b.current());
            self.b.name(word, CALLED);
            if hidden.declares && self.kind_of(around) == Kind::Class {
                self.b.flag(around, Flags::OPEN);
            }
        }
    }

    fn kind_of(&self, symbol: SymbolId) -> Kind {
        self.b.facts().symbol(symbol).kind
    }

    fn has(&self, symbol: SymbolId, flags: Flags) -> bool {
        self.b.facts().symbol(symbol).is(flags)
    }

    fn is_in_function(&self) -> bool {
        !matches!(self.kind_of(self.b.current()), Kind::Module | Kind::Class | Kind::Extension)
    }

    fn namespace(&mut self, node: Node<'t>) -> Option<()> {
        let (body, was_internal) = (node.field("body")?, self.is_internal);
        // The members of an inline namespace, or of one with no name, are those of the one around it.
        let written = node.field("name").filter(|_| !node.has("inline"));
        let parts = written.into_iter().flat_map(|name| [name].into_iter().chain(name.descendants()));
        let names: Vec<Node<'t>> = parts.filter(|part| part.kind() == "namespace_identifier").collect();
        self.is_internal |= node.field("name").is_none();
        for &name in &names {
            let word = self.b.word(name);
            let earlier = self.b.declared_here(word.text).filter(|&it| self.kind_of(it) == Kind::Module);
            let namespace = earlier.unwrap_or_else(|| self.declare(Kind::Module, word, Spaces::TYPE));
            self.b.enter(namespace);
        }
        self.members(body, body.end());
        names.iter().for_each(|_| self.b.leave());
        self.is_internal = was_internal;
        Some(())
    }

    fn using(&mut self, node: Node<'t>) -> Option<()> {
        let path = node.children().last()?;
        let symbol = if node.has("namespace") && node.kind() == "using_declaration" || node.has("enum") {
            let source = self.path(path, Spaces::TYPE);
            self.b.glob(source)
        } else {
            let (value, name) = (self.path(path, NAME), node.field("name").unwrap_or(types::last_name(path)));
            let around = self.b.current();
            if types::scopes(path).last().is_some_and(|class| types::last_name(class).bytes() == name.bytes())
            {
                // The constructors of a base.
                self.b.flag(around, Flags::OPEN);
                return None;
            }
            let word = self.b.word(name);
            let import = self.declare(Kind::Import, word, NAME);
            self.b.symbol(import).value = value;
            import
        };
        self.b.detail(symbol).span = node.span();
        Some(())
    }

    fn declare(&mut self, kind: Kind, word: Word, spaces: Spaces) -> SymbolId {
        let symbol = match kind {
            Kind::Local => self.b.declare_from_here(kind, word),
            _ => self.b.declare(kind, word),
        };
        self.b.symbol(symbol).spaces = spaces;
        symbol
    }

    /// The text of a declaration, with its `template <…>` and its macros.
    fn whole(&self, node: Node<'t>) -> Span {
        self.prepared.whole(self.template.unwrap_or(node).span())
    }

    /// Gives a symbol the condition that it is under, and the comment above it.
    fn annotate(&mut self, symbol: SymbolId, start: u32) {
        let condition = self.prepared.condition(start);
        if !condition.is_empty() {
            self.b.detail(symbol).condition = self.b.text(condition);
        }
        let doc = self.doc_above(start);
        self.b.describe(symbol, &doc);
    }

    /// Makes it a resource. One that `is_local` cannot be named outside its file, unless that is a header.
    fn publish(&mut self, symbol: SymbolId, span: Span, body: Option<u32>, is_local: bool) {
        let parent = self.b.facts().symbol(symbol).parent;
        let is_confined = (is_local || self.is_internal) && !self.mode.is_header;
        if is_confined || self.has(parent, Flags::FILE_PRIVATE) {
            self.b.flag(symbol, Flags::FILE_PRIVATE);
        } else if !self.is_private {
            self.b.flag(symbol, Flags::EXPORTED);
        }
        if self.is_internal && self.kind_of(parent) == Kind::Module {
            self.b.flag(symbol, Flags::STATIC);
        }
        self.b.node(symbol, span, body);
        self.annotate(symbol, span.start);
    }

    /// The comments on the lines directly above a byte, up to their first Doxygen section.
    fn doc_above(&self, start: u32) -> String {
        let (source, comments) = (self.b.source(), &self.prepared.comments);
        let is_adjacent =
            |gap: &[u8]| gap.trim_ascii().is_empty() && memchr::memchr_iter(b'\n', gap).count() <= 1;
        let (end, mut below) = (comments.partition_point(|it| it.end <= start), start);
        let above = comments[..end].iter().rev().take_while(|comment| {
            let mut before = source[..comment.start as usize].iter().rev().take_while(|&&byte| byte != b'\n');
            let gap = comment.end as usize..std::mem::replace(&mut below, comment.start) as usize;
            is_adjacent(&source[gap]) && before.all(|byte| !byte.is_ascii_graphic())
        });
        self.doc_text(&comments[end - above.count()..end])
    }

    fn doc_text(&self, comments: &[Span]) -> String {
        let mut doc = String::new();
        for comment in comments {
            for line in docs::comment_lines(&String::from_utf8_lossy(&self.b.source()[comment.range()])) {
                let line =
                    match line.strip_prefix(['@', '\\']).map(|it| it.split_once(' ').unwrap_or((it, ""))) {
                        Some(("brief" | "short", rest)) => rest,
                        Some(("file", _)) => "",
                        Some(_) => return doc,
                        None => line,
                    };
                doc.extend([if line.contains(char::is_alphanumeric) { line } else { "" }, "\n"]);
            }
        }
        doc
    }

    /// By the comment that it starts with, unless that is a licence or belongs to the first declaration.
    fn describe_file(&mut self) {
        let first =
            self.prepared.tokens.first().filter(|token| token.text == b"#").map_or(0, |token| token.start);
        let leading = &self.prepared.comments[..self.prepared.comments.partition_point(|it| it.end <= first)];
        let blocks = leading.chunk_by(|one, next| next.start - one.end <= 2);
        let doc = blocks.map(|block| self.doc_text(block)).find(|doc| !licence::is_licence(doc));
        self.b.describe(SymbolId::FILE, &doc.unwrap_or_default());
    }
}
