//! One parsed file, whose facts and tree meet by position.

use std::borrow::Cow;

use aracne_languages::common::Tree;
use aracne_model::{Expr, ExprId, Facts, Flags, Kind, Lexicon, NOWHERE, Span, SymbolId};
use aracne_topology::{Decl, File};

use super::{Node, is_among, text};
use crate::Result;
use crate::change::Code;
use crate::languages::{Kinds, Syntax};

pub(crate) struct Parsed<'a> {
    tree: Tree<'a>,
    /// Both sorted.
    references: Vec<(u32, ExprId)>,
    symbols: Vec<(u32, SymbolId)>,
}

impl<'a> Parsed<'a> {
    pub fn new(file: &File, tree: Tree<'a>) -> Parsed<'a> {
        let facts = &file.facts;
        let placed = facts.exprs.iter().zip(0..).filter_map(|(it, id)| Some((it.position()?, ExprId(id))));
        let mut references: Vec<_> = placed.collect();
        let declared = facts.symbol_ids().map(|id| (facts.symbol(id).at, id));
        let mut symbols: Vec<_> = declared.filter(|it| it.0 != NOWHERE).collect();
        references.sort_unstable();
        symbols.sort_unstable();
        Parsed { tree, references, symbols }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Doc<'a> {
    pub file: &'a File,
    pub facts: &'a Facts,
    pub text: &'a [u8],
    pub root: Node<'a>,
    pub syntax: &'static dyn Syntax,
    pub kinds: &'static Kinds,
    parsed: &'a Parsed<'a>,
}

fn within<T: Copy>(items: &[(u32, T)], span: Span) -> impl Iterator<Item = (u32, T)> + Clone {
    let first = items.partition_point(|it| it.0 < span.start);
    items[first..].iter().copied().take_while(move |it| it.0 < span.end)
}

impl<'a> Doc<'a> {
    pub fn new(
        file: &'a File,
        text: &'a [u8],
        syntax: &'static dyn Syntax,
        parsed: &'a Parsed<'a>,
    ) -> Doc<'a> {
        Doc {
            file,
            facts: &file.facts,
            text,
            root: parsed.tree.root(),
            syntax,
            kinds: syntax.kinds(),
            parsed,
        }
    }

    pub fn whole(self) -> Span {
        text::span(0, self.text.len() as u32)
    }

    pub fn lexicon(self) -> &'static Lexicon {
        &self.file.profile().lexicon
    }

    pub fn decl(self, id: SymbolId) -> Decl<'a> {
        Decl { file: self.file, id }
    }

    pub fn copy(self, node: Node<'_>) -> Code {
        Code::copy(self.file, node.span())
    }

    pub fn spelled(self, span: Span) -> Cow<'a, str> {
        String::from_utf8_lossy(&self.text[span.range()])
    }

    pub fn site(self, at: u32) -> String {
        text::site(&self.file.path, self.text, at)
    }

    pub fn indentation(self, node: Node<'_>) -> &'a str {
        text::indentation(self.text, node.start())
    }

    /// The smallest node that holds a byte.
    pub fn node_at(self, at: u32) -> Node<'a> {
        let inner = |node: &Node<'a>| node.all_children().find(|child| child.span().contains(at));
        std::iter::successors(Some(self.root), inner).last().unwrap_or(self.root)
    }

    pub fn references(self, span: Span) -> impl Iterator<Item = (u32, ExprId)> + Clone + 'a {
        within(&self.parsed.references, span)
    }

    pub fn symbols(self, span: Span) -> impl Iterator<Item = (u32, SymbolId)> + Clone + 'a {
        within(&self.parsed.symbols, span)
    }

    /// The last reference that starts at an identifier: of a shorthand's two, the variable.
    pub fn reference(self, name: Node<'_>) -> Option<ExprId> {
        let here = self.references(text::span(name.start(), name.start() + 1)).map(|it| it.1);
        here.max_by_key(|&id| matches!(self.facts.expr(id), Expr::Bound { .. } | Expr::Name { .. }))
    }

    /// The local, parameter or local function that an identifier names or declares.
    pub fn local(self, name: Node<'_>) -> Option<SymbolId> {
        let bound = self.reference(name).and_then(|id| binding(self.facts, id));
        let declared = self.symbols(text::span(name.start(), name.start() + 1)).map(|it| it.1);
        bound.into_iter().chain(declared).find(|&id| self.facts.symbol(id).is(Flags::IN_BLOCK))
    }

    /// The identifiers that refer to a symbol of this file by its bare name, in order.
    pub fn uses(self, symbol: SymbolId) -> Vec<Node<'a>> {
        let name = self.facts.symbol_text(symbol);
        let is_use = |id| self.facts.reference_text(id) == name && binding(self.facts, id) == Some(symbol);
        let mut starts: Vec<u32> =
            self.references(self.whole()).filter(|it| is_use(it.1)).map(|it| it.0).collect();
        starts.dedup();
        starts
            .into_iter()
            .filter(|&at| at != self.facts.symbol(symbol).at)
            .map(|at| self.node_at(at))
            .collect()
    }

    /// The statement of a block or file, or the member of a type, that a node stands in.
    pub fn statement(self, node: Node<'a>) -> Node<'a> {
        let is_held = |it: &Node<'a>| {
            it.parent().is_none_or(|it| it.is_a(self.kinds.blocks) || it.is_a(self.kinds.bodies))
        };
        node.and_ancestors().find(is_held).unwrap_or(node)
    }

    /// The child of the file that a node stands in.
    pub fn top(self, node: Node<'a>) -> Node<'a> {
        node.and_ancestors().find(|it| it.parent() == Some(self.root)).unwrap_or(node)
    }

    /// The comments, attributes and decorators that stand right above a statement, the nearest first.
    pub fn preamble(self, statement: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        let above = move |node: &Node<'a>| {
            let previous = node.previous()?;
            let is_attribute = previous.is_a("attribute_item decorator");
            let is_files_own = ["//!", "/*!", "#!"].iter().any(|it| previous.text().starts_with(it));
            let is_attached =
                previous.lines_until(*node) <= 1 && text::starts_line(self.text, previous.start());
            (is_attribute || previous.is_comment() && is_attached && !is_files_own).then_some(previous)
        };
        std::iter::successors(above(&statement), above)
    }

    /// The whole lines of a statement and its preamble.
    pub fn extent(self, statement: Node<'a>) -> Result<Span> {
        let start = self.preamble(statement).last().unwrap_or(statement).start();
        match text::own_lines(self.text, self.lexicon(), text::span(start, statement.end())) {
            Some(lines) => Ok(lines),
            None => refuse!("it shares a line with other code, at {}", self.site(statement.start())),
        }
    }

    pub fn require_sound(self, node: Node<'a>) -> Result<()> {
        let mut errors = self.parsed.tree.error_positions().iter();
        match errors.find(|&&at| node.start() <= at && at <= node.end()) {
            Some(&at) => refuse!("the code has a syntax error at {}", self.site(at)),
            None => Ok(()),
        }
    }
}

/// The symbol of the same file that a bare name stands for.
pub(crate) fn binding(facts: &Facts, expr: ExprId) -> Option<SymbolId> {
    match facts.expr(expr) {
        Expr::Bound { symbol, .. } => Some(symbol),
        Expr::Name { name, scope, spaces, .. } => {
            let module = facts.ancestry(scope).find(|&id| facts.symbol(id).kind == Kind::Module)?;
            facts.members_named(module, facts.name(name)).find(|&id| {
                let symbol = facts.symbol(id);
                symbol.spaces.intersects(spaces)
                    && !symbol.is(Flags::EXPORT_ONLY)
                    && symbol.kind != Kind::Extension
            })
        }
        _ => None,
    }
}

pub(crate) trait Walk<'t>: Copy {
    /// Whether its kind is among some that stand between spaces.
    fn is_a(self, kinds: &str) -> bool;
    fn and_ancestors(self) -> impl Iterator<Item = Node<'t>> + Clone;
    fn and_descendants(self) -> impl Iterator<Item = Node<'t>>;
    fn holds(self, other: Node<'_>) -> bool;
    /// The first of these fields, which stand between spaces, that it has.
    fn either(self, fields: &str) -> Option<Node<'t>>;
    /// Without parentheses, and a statement's or a list's wrapping of one expression.
    fn bare(self) -> Node<'t>;

    fn ancestors(self) -> impl Iterator<Item = Node<'t>> + Clone {
        self.and_ancestors().skip(1)
    }

    /// The nearest node of these kinds around it.
    fn inside(self, kinds: &str) -> Option<Node<'t>> {
        self.ancestors().find(|it| it.is_a(kinds))
    }
}

impl<'t> Walk<'t> for Node<'t> {
    fn is_a(self, kinds: &str) -> bool {
        is_among(self.kind(), kinds)
    }

    fn and_ancestors(self) -> impl Iterator<Item = Node<'t>> + Clone {
        std::iter::successors(Some(self), |node| node.parent())
    }

    fn and_descendants(self) -> impl Iterator<Item = Node<'t>> {
        std::iter::once(self).chain(self.descendants())
    }

    fn holds(self, other: Node<'_>) -> bool {
        text::holds(self.span(), other.span())
    }

    fn either(self, fields: &str) -> Option<Node<'t>> {
        fields
            .split(' ')
            .find_map(|field| self.all_children().find(|it| it.field_name() == field && !it.is_comment()))
    }

    fn bare(self) -> Node<'t> {
        let is_wrapper = self.is_a("parenthesized_expression expression_statement expression_list");
        match (self.first_child(), self.children().nth(1)) {
            (Some(only), None) if is_wrapper && !self.has(",") => only.bare(),
            _ => self,
        }
    }
}
