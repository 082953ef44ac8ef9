//! A syntax tree as one flat array.
//!
//! tree-sitter's own nodes find a child or a field by walking. So one pass, without recursion,
//! copies the tree here and refuses one that is too deep; the languages may then recurse freely.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::OnceLock;

use aracne_model::{Skip, Span};
use tree_sitter::{ParseOptions, ParseState, Parser};

use super::flat::{self, Entry};

/// The deepest syntax tree that is indexed.
pub const MAX_NESTING: usize = 4_000;

/// The parser reports once in a hundred steps. Error recovery can take quadratic time, so it gets a
/// number of steps in proportion to the text: many times what any readable file needs.
const REPORTS_PER_KILOBYTE: usize = 400;

pub struct Grammar {
    load: fn() -> tree_sitter::Language,
    tables: OnceLock<Tables>,
}

struct Tables {
    language: tree_sitter::Language,
    kinds: Vec<KindInfo>,
    is_punctuation: Vec<bool>,
    fields: Vec<&'static str>,
}

#[derive(Clone, Copy)]
struct KindInfo {
    name: &'static str,
    is_named: bool,
    is_comment: bool,
}

const ERROR_KIND: KindInfo = KindInfo { name: "ERROR", is_named: true, is_comment: false };

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

impl Grammar {
    pub const fn new(load: fn() -> tree_sitter::Language) -> Grammar {
        Grammar { load, tables: OnceLock::new() }
    }

    fn tables(&self) -> &Tables {
        self.tables.get_or_init(|| {
            let language = (self.load)();
            let keep =
                |name: Option<&str>| -> &'static str { String::leak(name.unwrap_or_default().to_owned()) };
            let kinds = (0..language.node_kind_count() as u16).map(|id| {
                let name = keep(language.node_kind_for_id(id));
                KindInfo {
                    name,
                    is_named: language.node_kind_is_named(id),
                    is_comment: name.ends_with("comment"),
                }
            });
            let fields = (0..=language.field_count() as u16).map(|id| keep(language.field_name_for_id(id)));
            let kinds: Vec<KindInfo> = kinds.collect();
            let is_punctuation =
                |kind: &KindInfo| matches!(kind.name, "(" | ")" | "{" | "}" | "[" | "]" | "," | "." | "\"");
            Tables {
                is_punctuation: kinds.iter().map(is_punctuation).collect(),
                kinds,
                fields: fields.collect(),
                language,
            }
        })
    }

    pub(super) fn parse(&self, source: &[u8]) -> Option<tree_sitter::Tree> {
        PARSER.with_borrow_mut(|parser| {
            parser.set_language(&self.tables().language).expect("the grammar fits tree-sitter");
            let mut reports_left = (source.len() / 1024 + 16) * REPORTS_PER_KILOBYTE;
            let mut spend = |_: &ParseState| {
                reports_left = reports_left.saturating_sub(1);
                if reports_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let options = ParseOptions::new().progress_callback(&mut spend);
            parser.parse_with_options(&mut |at, _| source.get(at..).unwrap_or_default(), None, Some(options))
        })
    }
}

pub struct Tree<'s> {
    source: &'s [u8],
    tables: &'static Tables,
    entries: Vec<Entry>,
    errors: Vec<u32>,
}

impl<'s> Tree<'s> {
    pub fn parse(grammar: &'static Grammar, source: &'s [u8]) -> Result<Tree<'s>, Skip> {
        Tree::flatten(grammar, source, source)
    }

    /// Parses a piece of `source` again, between two made-up strings: a macro's arguments, a type in a
    /// string. Positions are the file's; those of the made-up text are empty, at the piece's ends.
    pub fn fragment(
        grammar: &'static Grammar,
        source: &'s [u8],
        before: &str,
        piece: Span,
        after: &str,
    ) -> Result<Tree<'s>, Skip> {
        let text = [before.as_bytes(), &source[piece.range()], after.as_bytes()].concat();
        let mut tree = Tree::flatten(grammar, source, &text)?;
        let place = |at: u32| (at.saturating_sub(before.len() as u32) + piece.start).min(piece.end);
        for entry in &mut tree.entries {
            (entry.start, entry.end) = (place(entry.start), place(entry.end));
        }
        Ok(tree)
    }

    fn flatten(grammar: &'static Grammar, source: &'s [u8], text: &[u8]) -> Result<Tree<'s>, Skip> {
        let parsed = grammar.parse(text).ok_or_else(|| Skip("too many syntax errors to parse".into()))?;
        let tables = grammar.tables();
        let (entries, errors) = flat::flatten(&parsed, &tables.is_punctuation, MAX_NESTING)
            .ok_or_else(|| Skip(format!("nested more than {MAX_NESTING} levels deep")))?;
        Ok(Tree { source, tables, entries, errors })
    }

    fn kind(&self, id: u16) -> &'static KindInfo {
        self.tables.kinds.get(usize::from(id)).unwrap_or(&ERROR_KIND)
    }

    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }

    pub fn error_positions(&self) -> &[u32] {
        &self.errors
    }
}

#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree<'t>,
    index: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'t> Node<'t> {
    fn entry(self) -> &'t Entry {
        &self.tree.entries[self.index as usize]
    }

    fn at(self, index: u32) -> Node<'t> {
        Node { tree: self.tree, index }
    }

    /// The grammar's name for it; for a token, its text; `ERROR` where parsing failed.
    pub fn kind(self) -> &'static str {
        self.tree.kind(self.entry().kind).name
    }

    pub fn is_named(self) -> bool {
        self.tree.kind(self.entry().kind).is_named
    }

    pub fn is_comment(self) -> bool {
        self.tree.kind(self.entry().kind).is_comment
    }

    /// The field of its parent that it fills, or `""`.
    pub fn field_name(self) -> &'static str {
        self.tree.tables.fields[usize::from(self.entry().field)]
    }

    pub fn span(self) -> Span {
        Span { start: self.entry().start, end: self.entry().end }
    }

    pub fn start(self) -> u32 {
        self.span().start
    }

    pub fn end(self) -> u32 {
        self.span().end
    }

    pub fn bytes(self) -> &'t [u8] {
        &self.tree.source[self.span().range()]
    }

    pub fn text(self) -> Cow<'t, str> {
        String::from_utf8_lossy(self.bytes())
    }

    pub fn is(self, text: &str) -> bool {
        self.bytes() == text.as_bytes()
    }

    /// Every child: tokens and comments too.
    pub fn all_children(self) -> impl Iterator<Item = Node<'t>> + Clone {
        let end = self.entry().after;
        let within = move |index: u32| (index < end).then(|| self.at(index));
        std::iter::successors(within(self.index + 1), move |child| within(child.entry().after))
    }

    /// The named children that are not comments.
    pub fn children(self) -> impl Iterator<Item = Node<'t>> + Clone {
        self.all_children().filter(|child| child.is_named() && !child.is_comment())
    }

    /// Everything under it, in source order.
    pub fn descendants(self) -> impl Iterator<Item = Node<'t>> {
        (self.index + 1..self.entry().after).map(move |index| self.at(index))
    }

    pub fn first_child(self) -> Option<Node<'t>> {
        self.children().next()
    }

    pub fn field(self, name: &'static str) -> Option<Node<'t>> {
        self.fields(name).next()
    }

    pub fn fields(self, name: &'static str) -> impl Iterator<Item = Node<'t>> + Clone {
        self.all_children().filter(move |child| child.field_name() == name && !child.is_comment())
    }

    /// The first child of this kind, which may be a token such as `async`.
    pub fn child(self, kind: &str) -> Option<Node<'t>> {
        self.all_children().find(|child| child.kind() == kind)
    }

    pub fn has(self, kind: &str) -> bool {
        self.child(kind).is_some()
    }

    pub fn parent(self) -> Option<Node<'t>> {
        (self.index != 0).then(|| self.at(self.entry().parent))
    }

    /// The sibling before it, which may be a token or a comment.
    pub fn previous(self) -> Option<Node<'t>> {
        let parent = self.entry().parent;
        let before = self.index.checked_sub(1).filter(|&before| before != parent)?;
        std::iter::successors(Some(self.at(before)), |node| node.parent())
            .find(|node| node.entry().parent == parent)
    }

    /// The sibling after it, which may be a token or a comment.
    pub fn next(self) -> Option<Node<'t>> {
        (self.entry().after < self.parent()?.entry().after).then(|| self.at(self.entry().after))
    }

    /// How many line breaks stand between the text of this node and a later one.
    pub fn lines_until(self, later: Node<'_>) -> usize {
        let end = self.start() as usize + self.bytes().trim_ascii_end().len();
        memchr::memchr_iter(b'\n', self.tree.source.get(end..later.start() as usize).unwrap_or_default())
            .count()
    }
}

impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if !self.field_name().is_empty() {
            write!(formatter, "{}: ", self.field_name())?;
        }
        if self.all_children().next().is_none() {
            return write!(formatter, "{} {:?}", if self.is_named() { self.kind() } else { "" }, self.text());
        }
        write!(formatter, "{} ", self.kind())?;
        formatter.debug_list().entries(self.all_children()).finish()
    }
}
