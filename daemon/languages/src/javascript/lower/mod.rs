//! From a syntax tree to facts. One walk serves every dialect: TypeScript's grammar extends JavaScript's.
//!
//! Invariant: each node of the tree is lowered once, so each identifier is one reference.

mod arrays;
mod assignments;
mod calls;
mod classes;
mod conditions;
mod descriptions;
mod excuses;
mod exports;
mod expressions;
mod functions;
mod guards;
mod holders;
mod imports;
mod interfaces;
mod jsdoc;
mod jsx;
mod namespaces;
mod objects;
mod patterns;
mod statements;
mod templates;
mod types;
mod variables;

use aracne_model::{ExprId, Flags, Kind, Spaces, Span, SymbolId, TextId};
use assignments::FieldWrite;
use exports::Exports;
use holders::Holder;
use rustc_hash::{FxHashMap, FxHashSet};
pub use templates::Template;

use super::markup::Framework;
use crate::common::{Builder, Narrowing, Node, Word};

/// What may stand before the dot in a type's name.
const NAMESPACE: Spaces = Spaces::MACRO;
/// Setters, which only an assignment finds.
const SETTER: Spaces = Spaces::FIELD;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavour {
    JavaScript,
    TypeScript,
    /// A `.d.ts` file, whose declarations need no `export`.
    Declarations,
}

/// What a declaration is a part of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Block,
    /// `var`.
    Hoisted,
    Member(Holder),
    /// Nothing can name it: `window.onload = function () {}`.
    Nowhere,
}

/// A declaration's whole text, from its `export` or first decorator on.
#[derive(Clone, Copy)]
struct Extent<'t> {
    first: Node<'t>,
    end: u32,
}

impl<'t> Extent<'t> {
    fn of(node: Node<'t>) -> Extent<'t> {
        Extent { first: node, end: node.end() }
    }

    fn span(self) -> Span {
        Span { start: self.first.start(), end: self.end }
    }
}

/// What `this` means.
#[derive(Clone, Copy)]
enum Receiver {
    Unknown,
    Holder(Holder),
    Value(ExprId),
}

/// What each function and class decides anew for the code inside it.
#[derive(Clone, Copy)]
struct Context {
    receiver: Receiver,
    /// Whether functions and types declared here are nodes: no named function is around them.
    makes_nodes: bool,
    is_async: bool,
    is_generator: bool,
    /// Inside a `try`, where a module may be absent on purpose.
    is_guarded: bool,
}

struct Lowering<'b, 's> {
    b: &'b mut Builder<'s>,
    /// TypeScript: types are in the syntax, and not in comments or assignments.
    is_typed: bool,
    has_stores: bool,
    context: Context,
    exports: Exports,
    /// Every `/** */` comment of a JavaScript file, in order.
    doc_comments: Vec<Span>,
    members: FxHashMap<(Holder, TextId), SymbolId>,
    /// Variables and fields whose value is a known holder.
    holders: FxHashMap<SymbolId, Holder>,
    field_writes: Vec<FieldWrite>,
    /// Constants made by `Symbol()`, which name members.
    symbol_keys: FxHashSet<SymbolId>,
    /// Variables that began as `[]`, and have had nothing pushed yet.
    empty_arrays: FxHashSet<SymbolId>,
    /// TypeScript variables whose type is fixed by their first value.
    settled: FxHashSet<SymbolId>,
    /// Names that were assigned before any declaration of them was seen.
    assigned_early: FxHashSet<TextId>,
    narrowing: Narrowing,
    /// Texts such as `this.pan` that were ever narrowed.
    narrowed_paths: FxHashMap<&'s [u8], TextId>,
}

pub fn file(b: &mut Builder<'_>, root: Node<'_>, flavour: Flavour) {
    script(b, root, flavour, None);
}

/// A whole file, or the scripts of a component and then its template.
pub fn script(b: &mut Builder<'_>, root: Node<'_>, flavour: Flavour, template: Option<Template<'_>>) {
    let is_typed = flavour != Flavour::JavaScript;
    let searched = root.descendants().take_while(|_| !is_typed);
    let comments = searched.filter(|node| node.is_comment() && node.bytes().starts_with(b"/**"));
    let mut lowering = Lowering {
        b,
        is_typed,
        has_stores: template.is_some_and(|it| it.framework == Framework::Svelte),
        context: Context {
            receiver: Receiver::Unknown,
            makes_nodes: true,
            is_async: false,
            is_generator: false,
            is_guarded: false,
        },
        exports: Exports::new(flavour == Flavour::Declarations),
        doc_comments: comments.map(Node::span).collect(),
        members: FxHashMap::default(),
        holders: FxHashMap::default(),
        field_writes: Vec::new(),
        symbol_keys: FxHashSet::default(),
        empty_arrays: FxHashSet::default(),
        settled: FxHashSet::default(),
        assigned_early: FxHashSet::default(),
        narrowing: Narrowing::default(),
        narrowed_paths: FxHashMap::default(),
    };
    lowering.describe_file(root);
    lowering.comment_declarations();
    lowering.statements(root);
    template.into_iter().for_each(|template| lowering.template(template));
    lowering.finish_fields();
    lowering.finish_exports();
    excuses::excuse_silenced_lines(b, root);
}

impl<'s> Lowering<'_, 's> {
    fn declare(&mut self, home: Home, kind: Kind, name: Word, spaces: Spaces) -> SymbolId {
        let is_type = |kind| matches!(kind, Kind::Class | Kind::Interface | Kind::Module);
        let namesake = (home == Home::Block && is_type(kind)).then(|| self.b.declared_here(name.text));
        let id = match home {
            Home::Block => self.b.declare(kind, name),
            Home::Hoisted => self.b.declare_hoisted(kind, name),
            Home::Member(holder) => self.declare_member(holder, kind, name),
            Home::Nowhere => {
                let id = self.b.anonymous(kind);
                (self.b.symbol(id).name, self.b.symbol(id).at) = (name.text, name.at);
                id
            }
        };
        self.b.symbol(id).spaces = spaces;
        // Declarations of one name merge, so each has members that it does not show.
        if let Some(namesake) = namesake.flatten().filter(|&other| is_type(self.kind(other))) {
            self.b.flag(namesake, Flags::OPEN);
            self.b.flag(id, Flags::OPEN);
        }
        if matches!(home, Home::Block | Home::Hoisted) {
            self.forget(name.text);
            if !self.is(id, Flags::IN_BLOCK) && !self.exports.is_ambient {
                self.b.flag(id, Flags::FILE_PRIVATE);
            }
        }
        id
    }

    /// Makes it a node with a description, unless it is a detail of some function.
    fn publish(&mut self, id: SymbolId, extent: Extent<'_>, body: Option<u32>) {
        if self.context.makes_nodes && self.b.facts().symbol(id).name != TextId::EMPTY {
            self.b.node(id, extent.span(), body);
            self.describe(id, extent.first);
        }
    }

    /// Lowers inside a symbol, and then restores the context.
    fn inside<T>(&mut self, id: SymbolId, lower: impl FnOnce(&mut Self) -> T) -> T {
        let context = self.context;
        self.b.enter(id);
        let result = lower(self);
        self.b.leave();
        self.context = context;
        result
    }

    fn in_block<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.b.enter_block();
        let result = lower(self);
        self.b.leave();
        result
    }

    fn is(&self, id: SymbolId, flags: Flags) -> bool {
        self.b.facts().symbol(id).is(flags)
    }

    fn kind(&self, id: SymbolId) -> Kind {
        self.b.facts().symbol(id).kind
    }

    fn bytes(&self, span: Span) -> &'s [u8] {
        &self.b.source()[span.range()]
    }

    /// The symbol that an identifier names, among those declared so far.
    fn named(&mut self, identifier: Node<'_>) -> Option<SymbolId> {
        let name = self.b.word(identifier).text;
        self.b.declared_around(name)
    }

    fn reference(&mut self, identifier: Node<'_>, spaces: Spaces) -> ExprId {
        let word = self.b.word(identifier);
        self.b.name(word, spaces)
    }

    /// An identifier, or the text between a string's quotes.
    fn spelling(&mut self, node: Node<'_>) -> Word {
        let span = node.span();
        if matches!(node.kind(), "string" | "template_string") && span.end - span.start >= 2 {
            return self.b.word_at(Span { start: span.start + 1, end: span.end - 1 });
        }
        self.b.word(node)
    }

    /// In JavaScript, a comment may use a capitalised value as a type.
    fn value_spaces(&self, name: Word) -> Spaces {
        if !self.is_typed && self.is_capitalised(name) { Spaces::VALUE | Spaces::TYPE } else { Spaces::VALUE }
    }

    fn is_capitalised(&self, name: Word) -> bool {
        self.b.facts().text(name.text).trim_start_matches('_').starts_with(char::is_uppercase)
    }
}

/// The expression inside parentheses, assertions and `!`.
fn bare(node: Node<'_>) -> Node<'_> {
    std::iter::successors(Some(node), |&node| wrapped(node)).last().unwrap_or(node)
}

fn wrapped(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        "parenthesized_expression" | "as_expression" | "satisfies_expression" | "non_null_expression" => {
            node.first_child()
        }
        "type_assertion" => node.children().nth(1),
        _ => None,
    }
}

fn is_function(node: Node<'_>) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression" | "generator_function")
}

/// A string that is known without running anything.
fn is_constant_string(node: Node<'_>) -> bool {
    node.kind() == "string" || (node.kind() == "template_string" && !node.has("template_substitution"))
}

/// The two sides of `object.property`.
fn dotted(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    if node.kind() != "member_expression" {
        return None;
    }
    Some((node.field("object")?, node.field("property")?))
}
