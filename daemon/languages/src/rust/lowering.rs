//! The state of one walk over a file, and the lists of statements and items that drive it.

use aracne_model::{ExprId, Flags, Kind, Spaces, Span, SymbolId, TextId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::attributes::Attributes;
use super::docs;
use super::inference::Pending;
use crate::common::{Builder, Node, Word};

pub struct Lowering<'b, 's> {
    pub b: &'b mut Builder<'s>,
    /// The prelude's functions have no bodies, and yet nobody has to provide them.
    pub is_prelude: bool,
    /// The `cfg` predicates around this point, joined by commas.
    pub condition: TextId,
    /// The folders that the inline modules around this point stand for, with their names.
    pub inline_modules: Vec<(String, String)>,
    /// How many macros' arguments were parsed again to get here.
    pub fragment_depth: u8,
    /// The prelude type that the macro around this point wraps its statics in.
    pub static_wrapper: Option<&'static str>,
    /// What the innermost `loop` breaks with.
    pub breaks: Vec<ExprId>,
    /// The first segments of paths that were noted, each with its note's key.
    pub noted_roots: FxHashSet<(&'static str, TextId)>,
    /// Locals whose type a later statement completes.
    pub pending: FxHashMap<SymbolId, Pending>,
}

pub fn lower(builder: &mut Builder<'_>, root: Node<'_>) {
    Lowering::new(builder, false).file(root);
}

pub fn lower_prelude(builder: &mut Builder<'_>, root: Node<'_>) {
    Lowering::new(builder, true).file(root);
}

fn has_condition(statement: Node<'_>) -> bool {
    statement.previous().is_some_and(|above| above.bytes().starts_with(b"#[cfg("))
}

impl<'b, 's> Lowering<'b, 's> {
    fn new(b: &'b mut Builder<'s>, is_prelude: bool) -> Self {
        Lowering {
            b,
            is_prelude,
            condition: TextId::EMPTY,
            inline_modules: Vec::new(),
            fragment_depth: 0,
            static_wrapper: None,
            breaks: Vec::new(),
            noted_roots: FxHashSet::default(),
            pending: FxHashMap::default(),
        }
    }

    fn file(&mut self, root: Node<'_>) {
        self.b.describe(SymbolId::FILE, &docs::inner(root));
        if Attributes::inside(root).is_test {
            self.b.note(super::modules::ONLY_TESTS, "");
        }
        self.statements(root);
    }

    /// Lowers the items and statements of a file, block or body, and gives the value of the last.
    pub fn statements(&mut self, list: Node<'_>) -> ExprId {
        let mut value = ExprId::NULL;
        for node in list.children() {
            value = self.statement(node);
        }
        value
    }

    pub fn statement(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            // It may name what only its own build declares.
            "expression_statement" | "macro_invocation" if has_condition(node) && self.is_in_body() => {
                self.unchecked(|this| {
                    match node.first_child().filter(|_| node.kind() != "macro_invocation") {
                        Some(inner) => this.expression(inner),
                        None => this.macro_call(node),
                    }
                });
                return ExprId::UNKNOWN;
            }
            "expression_statement" => {
                let value = node.first_child().map_or(ExprId::UNKNOWN, |inner| self.statement(inner));
                return if node.has(";") { ExprId::NULL } else { value };
            }
            "let_declaration" => self.let_declaration(node),
            "attribute_item" | "inner_attribute_item" | "empty_statement" | "label" | "shebang" => {}
            "macro_invocation" if self.is_in_body() && self.b.current() != self.current_module() => {
                return self.macro_call(node);
            }
            "macro_invocation" => self.item(node, Self::item_macro),
            "function_item" | "function_signature_item" => self.item(node, Self::function),
            "struct_item" | "union_item" | "enum_item" => self.item(node, Self::data_type),
            "trait_item" => self.item(node, Self::interface),
            "impl_item" => self.item(node, Self::implementation),
            "type_item" => self.item(node, Self::alias),
            "associated_type" => self.item(node, Self::associated_type),
            "const_item" | "static_item" => self.item(node, Self::variable),
            "mod_item" => self.item(node, Self::module),
            "foreign_mod_item" => self.item(node, Self::foreign_block),
            "use_declaration" => self.item(node, Self::use_declaration),
            "extern_crate_declaration" => self.item(node, Self::extern_crate),
            "macro_definition" => self.item(node, Self::macro_definition),
            "ERROR" => self.broken(node),
            _ => return self.expression(node),
        }
        ExprId::NULL
    }

    fn item<'t>(&mut self, node: Node<'t>, lower: fn(&mut Self, Node<'t>, &Attributes<'t>)) {
        let attributes = Attributes::above(node);
        self.under(&attributes.condition, |this| lower(this, node, &attributes));
    }

    /// Runs `lower` with one more `cfg` predicate in force.
    pub fn under(&mut self, predicate: &str, lower: impl FnOnce(&mut Self)) {
        let outer = self.condition;
        if !predicate.is_empty() {
            let joined = format!("{}{predicate},", self.b.facts().text(outer));
            self.condition = self.b.text(&joined);
        }
        lower(self);
        self.condition = outer;
    }

    /// What the parser could not place. A function that is still being typed keeps its node and its calls.
    fn broken(&mut self, error: Node<'_>) {
        let is_head = |node: &Node<'_>| {
            node.kind() == "identifier" && node.previous().is_some_and(|before| before.kind() == "fn")
        };
        let mut open: Option<SymbolId> = None;
        for node in error.children() {
            let is_item = node.kind().ends_with("_item");
            if (is_item || is_head(&node)) && open.take().is_some() {
                self.b.leave();
            }
            if is_head(&node) {
                let head = node.previous().unwrap_or(node).span().to(node.span());
                let id = self.declare_item(Kind::Function, node, node, Spaces::VALUE | Spaces::METHOD);
                self.b.detail(id).span = head;
                self.b.flag(id, Flags::UNCHECKED);
                self.b.symbol(id).ty = ExprId::UNKNOWN;
                self.b.enter(id);
                open = Some(id);
            } else if let Some(id) = open {
                self.b.detail(id).span.end = node.end();
                if node.kind() == "parameters" {
                    self.parameters(node)
                } else {
                    self.statement(node);
                }
            } else {
                self.statement(node);
            }
        }
        if open.is_some() {
            self.b.leave();
        }
    }

    /// Whether this point is inside a function or an initializer, where declarations are no nodes.
    pub fn is_in_body(&self) -> bool {
        self.b.enclosing(|kind| kind.is_callable() || matches!(kind, Kind::Variable | Kind::Field)).is_some()
    }

    /// Declares what `item` names by `name`, with its span, visibility and build condition.
    pub fn declare_item(&mut self, kind: Kind, item: Node<'_>, name: Node<'_>, spaces: Spaces) -> SymbolId {
        let is_node = !self.is_in_body() && !matches!(kind, Kind::Module | Kind::Import);
        let word = self.word(name);
        let id = self.b.declare(kind, word);
        self.b.symbol(id).spaces = spaces;
        self.place(id, item);
        let parent = self.b.current();
        let is_associated = self.b.facts().symbol(parent).kind.holds_methods();
        if is_node && !name.is("_") && (kind == Kind::Function || !is_associated) {
            self.name_after_type(id, parent);
            let body = item.field("body").filter(|body| body.has("{")).map(Node::start);
            self.b.node(id, item.span(), body);
        }
        id
    }

    /// Records the statement that declares a symbol, who may see it, and in which builds.
    pub fn place(&mut self, id: SymbolId, item: Node<'_>) {
        let condition = self.condition;
        let detail = self.b.detail(id);
        (detail.span, detail.condition) = (item.span(), condition);
        if item.child("visibility_modifier").is_some_and(|visibility| visibility.is("pub")) {
            self.b.flag(id, Flags::EXPORTED);
        }
        let is_in_module = self.b.facts().symbol(self.b.current()).kind == Kind::Module;
        if is_in_module && item.kind() != "macro_definition" && !item.has("visibility_modifier") {
            self.b.flag(id, Flags::NOT_GLOBBED);
        }
        if super::conditions::needs_test(self.b.facts().text(condition)) {
            self.b.flag(id, Flags::TEST);
        }
    }

    /// An `impl` block's own ID is its whole header, which its methods' IDs leave out.
    fn name_after_type(&mut self, id: SymbolId, parent: SymbolId) {
        if self.b.facts().symbol(parent).kind == Kind::Extension {
            let block = self.b.local_id(parent);
            let owner = block.split_once(' ').map_or(&*block, |(owner, _)| owner);
            let local_id = format!("{owner}::{}", self.b.facts().symbol_text(id));
            self.b.set_local_id(id, &local_id);
        }
    }

    /// Gives a declaration what its attributes and doc comment say.
    pub fn annotate(&mut self, id: SymbolId, attributes: &Attributes<'_>) {
        if attributes.is_test {
            self.b.flag(id, Flags::TEST);
        }
        if attributes.is_decorated {
            self.b.flag(id, Flags::DECORATED);
        }
        if attributes.may_generate {
            self.may_declare_anything();
        }
        if !attributes.docs.is_empty() {
            self.b.describe(id, &docs::summary(attributes.docs.iter().copied()));
        }
    }

    /// Records that a macro may declare names here that we cannot see.
    pub fn may_declare_anything(&mut self) {
        let around = self.b.enclosing(|kind| kind == Kind::Function || kind == Kind::Module);
        match around.filter(|&id| self.b.facts().symbol(id).kind == Kind::Function) {
            Some(_) => _ = self.b.glob(ExprId::UNKNOWN),
            None => self.b.flag(self.current_module(), Flags::OPEN),
        }
    }

    /// An identifier, less the `r#` that lets a keyword be one.
    pub fn word(&mut self, node: Node<'_>) -> Word {
        let skipped = if node.bytes().starts_with(b"r#") { 2 } else { 0 };
        self.b.word_at(Span { start: node.start() + skipped, end: node.end() })
    }

    /// The module, inline or not, that this point is in.
    pub fn current_module(&self) -> SymbolId {
        self.b.enclosing(|kind| kind == Kind::Module).unwrap_or(SymbolId::FILE)
    }

    /// Lowers code that may not mean what it seems to, so that it raises no warning.
    pub fn unchecked<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let shield = self.b.anonymous(Kind::Lambda);
        self.b.flag(shield, Flags::UNCHECKED);
        self.b.enter(shield);
        let result = lower(self);
        self.b.leave();
        result
    }
}
