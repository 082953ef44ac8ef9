//! The state of the walk over one file.
//!
//! Invariant: a name is bound as Python binds it. A function's names hold in all of its body, and a
//! class's only in the statements of its own body that follow them.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, Span, SymbolId};
use rustc_hash::FxHashMap;

use super::classes::Class;
use super::containers::Containers;
use super::exports::Exports;
use crate::common::flow::Flow;
use crate::common::{Builder, Node, Word};

/// The condition of a declaration that stands in for another: see [`Lowerer::is_fallback`].
pub const FALLBACK: &str = "fallback";

/// An attribute is read in one space and assigned in another, which tells a getter from its setter.
pub const WRITE: Spaces = Spaces::FIELD;
pub const READ: Spaces = Spaces::all().difference(WRITE);

pub struct Lowerer<'b, 's> {
    pub b: &'b mut Builder<'s>,
    pub body: Body<'s>,
    /// The bodies around this one, the module first.
    pub outer: Vec<Body<'s>>,
    pub classes: Vec<Class>,
    /// For each name that an import binds: the module, and its name there.
    pub imported: FxHashMap<&'s str, (&'s str, &'s str)>,
    /// Type variables that a class or method around this point has made its own.
    pub type_variables: Vec<(&'s str, ExprId)>,
    /// What functions assign to `global` names, which the module may declare further down.
    pub global_values: Vec<(Span, ExprId)>,
    pub containers: Containers<'s>,
    pub exports: Exports<'s>,
    /// In code that runs only when the usual way fails: a handler, the branch for an old Python.
    pub is_fallback: bool,

    /// Under `if __name__ == "__main__"`, whose variables are nobody else's concern.
    pub is_script: bool,
    pub is_prelude: bool,
}

/// A module, class or function.
#[derive(Default)]
pub struct Body<'s> {
    pub symbol: SymbolId,
    /// What it has bound so far.
    pub names: FxHashMap<&'s str, SymbolId>,
    pub flow: Flow<'s>,
    pub globals: Vec<&'s str>,
    pub nonlocals: Vec<&'s str>,
    /// The name of `self` or `cls`, and the index of its class in [`Lowerer::classes`].
    pub receiver: Option<(&'s str, usize)>,
    pub returns: Vec<ExprId>,
    pub yields: Vec<ExprId>,
    /// The first signature of a run of `@overload`s whose implementation has not come yet.
    pub overloaded: Option<SymbolId>,
}

pub fn lower(b: &mut Builder<'_>, root: Node<'_>, is_prelude: bool) {
    let mut lowerer = Lowerer {
        b,
        body: Body::default(),
        outer: Vec::new(),
        classes: Vec::new(),
        imported: FxHashMap::default(),
        type_variables: Vec::new(),
        global_values: Vec::new(),
        containers: Containers::default(),
        exports: Exports::default(),
        is_fallback: false,

        is_script: false,
        is_prelude,
    };
    lowerer.describe_by_docstring(SymbolId::FILE, root);
    lowerer.block(root);
    lowerer.excuse_silenced_lines(root);
    lowerer.assign_globals();
    lowerer.fill_containers();
    lowerer.mark_exports();
}

impl<'s> Lowerer<'_, 's> {
    /// Empty if it is not UTF-8, which no name that means something to us is.
    pub fn text(&self, node: Node<'_>) -> &'s str {
        self.text_at(node.span())
    }

    pub fn text_at(&self, span: Span) -> &'s str {
        str::from_utf8(&self.b.source()[span.range()]).unwrap_or_default()
    }

    pub fn kind_of(&self, id: SymbolId) -> Kind {
        self.b.facts().symbol(id).kind
    }

    pub fn has_flag(&self, id: SymbolId, flags: Flags) -> bool {
        self.b.facts().symbol(id).is(flags)
    }

    pub fn in_class_body(&self) -> bool {
        self.kind_of(self.body.symbol).holds_methods()
    }

    pub fn in_function(&self) -> bool {
        self.kind_of(self.body.symbol).is_callable()
    }

    pub fn open_body(&mut self, symbol: SymbolId) {
        let inner = Body { symbol, receiver: self.body.receiver, ..Body::default() };
        self.outer.push(std::mem::replace(&mut self.body, inner));
        self.b.enter(symbol);
    }

    pub fn close_body(&mut self) -> Body<'s> {
        self.b.leave();
        let around = self.outer.pop().unwrap_or_default();
        std::mem::replace(&mut self.body, around)
    }

    /// Binds a name in the current body.
    pub fn declare(&mut self, kind: Kind, name: Node<'_>) -> SymbolId {
        let id = self.declare_unseen(kind, name);
        self.bind_name(name, id);
        id
    }

    /// From here on the body means `id` by this name, unless `id` only stands in for an earlier one.
    pub fn bind_name(&mut self, name: Node<'_>, id: SymbolId) {
        let name = self.text(name);
        if !self.is_fallback || !self.body.names.contains_key(name) {
            self.body.names.insert(name, id);
        }
    }

    /// As [`Lowerer::declare`], but a class's body does not see it yet.
    pub fn declare_unseen(&mut self, kind: Kind, name: Node<'_>) -> SymbolId {
        let (word, text) = (self.b.word(name), self.text(name));
        if !matches!(kind, Kind::Local | Kind::Variable | Kind::Field) {
            self.body.flow.assign(text, ExprId::ABSENT);
        }
        let id = if self.body.globals.contains(&text) {
            self.b.declare_member(SymbolId::FILE, kind, word)
        } else if self.in_function() && self.body.names.contains_key(text) && !self.is_fallback {
            self.b.declare_from_here(kind, word)
        } else if self.in_function() && self.body.names.contains_key(text) {
            self.hidden(kind, word)
        } else {
            self.b.declare_hoisted(kind, word)
        };
        if (self.is_fallback || self.is_script) && !self.in_function() {
            self.b.detail(id).condition = self.b.text(FALLBACK);
        }
        id
    }

    /// A named symbol that no look-up finds.
    pub fn hidden(&mut self, kind: Kind, name: Word) -> SymbolId {
        let id = self.b.anonymous(kind);
        let symbol = self.b.symbol(id);
        (symbol.name, symbol.at) = (name.text, name.at);
        id
    }

    /// Whether what the current body declares can be named from outside: no function is around it.
    pub fn declares_nodes(&self) -> bool {
        !self.in_function() && self.has_flag(self.body.symbol, Flags::NODE)
    }

    /// A reference to a name, with all the values that it ever has.
    pub fn reference(&mut self, span: Span) -> ExprId {
        if self.in_class_body()
            && let Some(&symbol) = self.body.names.get(self.text_at(span))
        {
            return self.b.add(Expr::Bound { symbol, at: span.start });
        }
        let word = self.b.word_at(span);
        self.b.name(word, Spaces::all())
    }

    /// The nearest function's or the module's symbol of this name, among those bound so far.
    pub fn visible(&self, name: &str) -> Option<SymbolId> {
        let around = self.outer.iter().rev().filter(|body| !self.kind_of(body.symbol).holds_methods());
        std::iter::once(&self.body).chain(around).find_map(|body| body.names.get(name).copied())
    }

    /// The last name in `a`, `x.a` or `a[…]`, as the module that it was imported from spells it.
    pub fn last_name(&self, node: Node<'_>) -> &'s str {
        match node.kind() {
            "identifier" => {
                let name = self.text(node);
                self.imported.get(name).map_or(name, |&(_, original)| original)
            }
            "attribute" | "member_type" => node.children().last().map_or("", |name| self.text(name)),
            "subscript" | "generic_type" | "type" => {
                node.first_child().map_or("", |head| self.last_name(head))
            }
            _ => "",
        }
    }

    /// Whether the `a` of `a` or `a.b` was imported from, or is, one of these modules.
    pub fn comes_from(&self, node: Node<'_>, modules: &[&str]) -> bool {
        let head = if node.kind() == "attribute" { node.first_child() } else { Some(node) };
        let origin = head.and_then(|head| self.imported.get(self.text(head)));
        origin.is_some_and(|(module, _)| modules.contains(module))
    }

    /// A value of a prelude type whose type arguments are the types of these values.
    pub fn holding(&mut self, container: &str, values: &[ExprId]) -> ExprId {
        if values.iter().all(|&value| value == ExprId::UNKNOWN) {
            return self.b.literal(container);
        }
        let types: smallvec::SmallVec<[ExprId; 2]> =
            values.iter().map(|&value| self.b.type_of(value)).collect();
        let generic = self.b.builtin(container);
        let ty = self.b.apply(generic, &types);
        self.b.instance(ty)
    }

    pub fn through(&mut self, value: ExprId, member: &str) -> ExprId {
        let name = self.b.text(member);
        self.b.add(Expr::Through { value, name })
    }
}

/// A statement's text without the comments after its last line, which the grammar puts in its block.
pub fn code_span(node: Node<'_>) -> Span {
    let last = std::iter::successors(Some(node), |node| {
        let has_block = node.kind() == "block" || node.kind().ends_with("_definition") || node.has("block");
        node.all_children()
            .filter(|child| has_block && !child.is_comment() && child.end() > child.start())
            .last()
    });
    Span { start: node.start(), end: last.last().map_or(node.end(), Node::end) }
}

/// The text between the quotes of a string that has no `{…}` in it.
pub fn string_content(node: Node<'_>) -> Option<Span> {
    if node.kind() != "string" || node.has("interpolation") {
        return None;
    }
    let (start, end) = (node.child("string_start")?.end(), node.child("string_end")?.start());
    (start <= end).then_some(Span { start, end })
}

pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_numeric())
        && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

/// `Pan` or `_Pan`, as classes are spelled, and not `pan` or `PAN`.
pub fn is_camel_case(name: &str) -> bool {
    name.trim_start_matches('_').starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}
