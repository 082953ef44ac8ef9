//! The walk over one file: its namespaces, and the state that the other parts share.

use aracne_model::{ExprId, Flags, Kind, Spaces, Span, SymbolId, TextId};
use rustc_hash::FxHashMap;

use super::modules::{self, GLOBAL};
use super::names::Alias;
use crate::common::flow::{Flow, Flowing};
use crate::common::locals::{HasLocals, Locals};
use crate::common::{Builder, Node, Word};

/// The class around this point.
#[derive(Clone, Copy)]
pub(super) struct Class {
    pub id: SymbolId,
    /// The type that `parent` means.
    pub parent: ExprId,
}

pub(super) struct Lowering<'b, 's> {
    pub b: &'b mut Builder<'s>,
    pub is_prelude: bool,
    /// Empty for the global one.
    pub namespace: &'s str,
    /// The file, or the piece of it that holds the namespace's declarations.
    pub module: SymbolId,
    /// What `use` has brought in, by its name in lower case.
    pub aliases: FxHashMap<String, Alias>,
    /// The names of `@template` that are in scope.
    pub templates: Vec<(&'s str, SymbolId)>,
    pub class: Option<Class>,
    /// What the class around this point declares, and the members that it names through `$this` or `static`.
    pub members: FxHashMap<(TextId, Spaces), SymbolId>,
    pub own_uses: Vec<(Word, Spaces, Option<ExprId>)>,
    pub locals: Locals<'s>,
}

pub(super) fn lower(b: &mut Builder<'_>, root: Node<'_>) {
    Lowering::new(b, false).file(root);
}

pub(super) fn lower_prelude(b: &mut Builder<'_>, root: Node<'_>) {
    Lowering::new(b, true).file(root);
}

impl<'s> Flowing<'s> for Lowering<'_, 's> {
    fn builder(&mut self) -> &mut Builder<'s> {
        self.b
    }

    fn flow(&mut self) -> &mut Flow<'s> {
        &mut self.locals.flow
    }
}

impl<'s> HasLocals<'s> for Lowering<'_, 's> {
    fn names(&mut self) -> &mut FxHashMap<&'s str, SymbolId> {
        &mut self.locals.names
    }
}

impl<'b, 's> Lowering<'b, 's> {
    fn new(b: &'b mut Builder<'s>, is_prelude: bool) -> Self {
        Lowering {
            b,
            is_prelude,
            namespace: "",
            module: SymbolId::FILE,
            aliases: FxHashMap::default(),
            templates: Vec::new(),
            class: None,
            members: FxHashMap::default(),
            own_uses: Vec::new(),
            locals: Locals::default(),
        }
    }

    fn file(&mut self, root: Node<'_>) {
        let has_several = root.children().filter(|it| it.kind() == "namespace_definition").count() > 1;
        for statement in root.children() {
            if statement.kind() != "namespace_definition" {
                self.statement(statement);
                continue;
            }
            self.namespace = statement.field("name").map_or("", |name| self.spelled(name));
            self.aliases.clear();
            let name = if self.namespace.is_empty() { GLOBAL } else { self.namespace };
            if has_several {
                self.leave_piece();
                let name = self.b.made_up(name);
                self.module = self.b.declare(Kind::Module, name);
                self.b.symbol(self.module).spaces = Spaces::MACRO;
                self.b.flag(self.module, Flags::PARTIAL);
                self.b.enter(self.module);
            } else {
                self.b.note(modules::NAMESPACE, name);
            }
            statement.field("body").into_iter().for_each(|body| self.statement(body));
        }
        self.leave_piece();
    }

    fn leave_piece(&mut self) {
        if self.module != SymbolId::FILE {
            self.b.leave();
        }
    }

    /// A class, a function or a constant, which is its namespace's wherever the statement stands.
    pub fn declare_in_namespace(&mut self, kind: Kind, name: Node<'_>, spaces: Spaces) -> SymbolId {
        let (word, text) = (self.b.word(name), self.spelled(name));
        let id = self.b.declare_member(self.module, kind, word);
        self.b.symbol(id).spaces = spaces;
        self.b.set_local_id(id, &self.in_namespace(text));
        self.b.flag(id, Flags::EXPORTED);
        if self.namespace.is_empty() && spaces != Spaces::TYPE {
            self.b.note(&modules::global_key(text), "");
        }
        id
    }

    pub fn in_namespace(&self, name: &str) -> String {
        if self.namespace.is_empty() { name.to_owned() } else { format!("{}\\{name}", self.namespace) }
    }

    pub fn children(&mut self, node: Node<'_>) -> ExprId {
        node.children().for_each(|child| self.statement(child));
        ExprId::UNKNOWN
    }

    pub fn field(&mut self, node: Node<'_>, name: &'static str) -> ExprId {
        node.field(name).map_or(ExprId::UNKNOWN, |child| self.expression(child))
    }

    pub fn excuse(&mut self, word: Word) {
        let end = word.at + self.b.facts().text(word.text).len() as u32;
        self.b.unchecked(Span { start: word.at, end });
    }
}

/// The name after a variable's `$`.
pub(super) fn bare(variable: Node<'_>) -> Option<Node<'_>> {
    match variable.kind() {
        "variable_name" => variable.first_child(),
        "by_ref" => bare(variable.first_child()?),
        _ => None,
    }
}
