//! The walk over one file, and the state that the other parts share.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, SymbolId, TextId};
use rustc_hash::FxHashMap;

use crate::common::flow::{Flow, Flowing};
use crate::common::locals::{HasLocals, Locals};
use crate::common::{Builder, Node, Word};

pub(super) const CONSTANT: Spaces = Spaces::TYPE;
/// `name=` is called as `name`, so it bears that name in a space of its own.
pub(super) const SETTER: Spaces = Spaces::FIELD;

/// What `self` is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum This {
    Main,
    Instance(SymbolId),
    Class(SymbolId),
    /// In a block of a class's body, which may be kept and run on an instance.
    Either(SymbolId),
}

/// What a class, a method or a block decides anew for the code inside it.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub this: This,
    /// The class that constants are declared in.
    pub namespace: SymbolId,
    /// The class that methods are declared in.
    pub holder: SymbolId,
    /// Inside `class << self`.
    pub is_singleton: bool,
    pub is_private: bool,
    /// The method that `super` and `yield` are about.
    pub method: Option<SymbolId>,
    /// Inside a lambda, which is all that `return` leaves.
    pub is_lambda: bool,
}

pub(super) struct Lowering<'b, 's> {
    pub b: &'b mut Builder<'s>,
    pub is_prelude: bool,
    pub context: Context,
    pub locals: Locals<'s>,
    /// What the method around this point returns, and yields.
    pub returns: Vec<ExprId>,
    pub yields: Vec<ExprId>,
    /// Superclasses and included modules, in source order.
    pub bases: Vec<(SymbolId, ExprId)>,
    /// Instance and class variables by class, name and whether they are static.
    pub fields: FxHashMap<(SymbolId, TextId, bool), SymbolId>,
}

pub(super) fn lower(b: &mut Builder<'_>, root: Node<'_>, is_prelude: bool) {
    let context = Context {
        this: This::Main,
        namespace: SymbolId::FILE,
        holder: SymbolId::FILE,
        is_singleton: false,
        is_private: false,
        method: None,
        is_lambda: false,
    };
    let mut lowering = Lowering {
        b,
        is_prelude,
        context,
        locals: Locals::default(),
        returns: Vec::new(),
        yields: Vec::new(),
        bases: Vec::new(),
        fields: FxHashMap::default(),
    };
    lowering.statements(root);
    // What is included last is searched first.
    for (class, base) in lowering.bases.into_iter().rev() {
        b.add_base(class, base);
    }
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

impl Lowering<'_, '_> {
    pub fn lower(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "identifier" => self.variable(node).unwrap_or_else(|| self.bare_call(node)),
            "call" => self.call(node),
            "constant" | "class_variable" => {
                let word = self.b.word(node);
                self.b.name(word, CONSTANT)
            }
            "scope_resolution" => self.scoped_constant(node),
            "instance_variable" => self.instance_variable(node),
            "self" => self.this(),
            "super" => self.super_call(node, node),
            "nil" => ExprId::NULL,
            "class" | "module" => self.class(node),
            "singleton_class" => self.singleton_class(node),
            "method" | "singleton_method" => self.method(node),
            "alias" => self.alias(node, node.field("name"), node.field("alias")),
            "assignment" | "operator_assignment" => self.assignment(node),
            "element_reference" => self.element(node),
            "binary" | "unary" => self.test(node).value,
            "if" | "unless" | "elsif" | "if_modifier" | "unless_modifier" | "conditional" => {
                self.conditional(node)
            }
            "case" | "case_match" => self.case(node),
            "while" | "until" | "while_modifier" | "until_modifier" | "for" => self.repetition(node),
            "return" | "break" | "next" | "yield" => self.jump(node),
            "rescue_modifier" => self.rescue_modifier(node),
            "match_pattern" | "test_pattern" => self.match_pattern(node),
            "lambda" => self.lambda(node),
            "begin" | "body_statement" => self.guarded_body(node),
            "then" | "else" | "do" | "block_body" | "parenthesized_statements" => self.statements(node),
            "array" | "right_assignment_list" | "argument_list" => self.array(node),
            "hash" => self.literal(node, "Hash"),
            "string" | "chained_string" | "heredoc_beginning" | "subshell" => self.literal(node, "String"),
            "string_array" | "symbol_array" => self.literal(node, "Array"),
            "integer" | "float" => self.literal(node, "Numeric"),
            "simple_symbol" | "delimited_symbol" => self.literal(node, "Symbol"),
            "regex" => self.literal(node, "Regexp"),
            "undef" => ExprId::NULL,
            _ => {
                self.statements(node);
                ExprId::UNKNOWN
            }
        }
    }

    pub fn field(&mut self, node: Node<'_>, name: &'static str) -> ExprId {
        node.field(name).map_or(ExprId::NULL, |child| self.lower(child))
    }

    /// The value of the last.
    pub fn statements(&mut self, node: Node<'_>) -> ExprId {
        node.children().fold(ExprId::NULL, |last, child| self.statement(child, last))
    }

    /// A heredoc's text stands after the statement that it belongs to.
    pub fn statement(&mut self, node: Node<'_>, before: ExprId) -> ExprId {
        let value = self.lower(node);
        if node.kind() == "heredoc_body" { before } else { value }
    }

    fn literal(&mut self, node: Node<'_>, class: &str) -> ExprId {
        self.statements(node);
        self.b.literal(class)
    }

    fn array(&mut self, node: Node<'_>) -> ExprId {
        let items: Vec<ExprId> = node.children().map(|item| self.lower(item)).collect();
        match items[..] {
            [only] if node.kind() == "argument_list" => only,
            [_, _, ..] if !node.has("splat_argument") => self.b.tuple(&items),
            _ => {
                let item = self.b.either(&items);
                self.array_of(item)
            }
        }
    }

    pub fn array_of(&mut self, item: ExprId) -> ExprId {
        let (array, item) = (self.b.builtin("Array"), self.b.type_of(item));
        let ty = self.b.apply(array, &[item]);
        self.b.instance(ty)
    }

    fn scoped_constant(&mut self, node: Node<'_>) -> ExprId {
        let Some(name) = node.field("name") else { return ExprId::UNKNOWN };
        let (scope, word) = (node.field("scope").map(|scope| self.lower(scope)), self.b.word(name));
        self.constant_in(scope, word)
    }

    /// With no scope, a constant of the top level.
    pub fn constant_in(&mut self, scope: Option<ExprId>, Word { text, at }: Word) -> ExprId {
        self.b.add(match scope {
            Some(object) => Expr::Member { object, name: text, spaces: CONSTANT, at },
            None => Expr::Name { name: text, spaces: CONSTANT, scope: SymbolId::FILE, at },
        })
    }

    pub fn this(&mut self) -> ExprId {
        let (This::Instance(class) | This::Class(class) | This::Either(class)) = self.context.this else {
            return ExprId::UNKNOWN;
        };
        let instance = self.b.add(Expr::This { class });
        match self.context.this {
            This::Class(_) => self.b.type_of(instance),
            This::Either(_) => {
                let class = self.b.type_of(instance);
                self.b.both(&[class, instance])
            }
            _ => instance,
        }
    }

    /// Lowers a class's or a method's body, which sees none of the variables around it.
    pub fn inside<T>(&mut self, id: SymbolId, context: Context, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.context, context), std::mem::take(&mut self.locals));
        self.b.enter(id);
        let result = lower(self);
        self.b.leave();
        (self.context, self.locals) = outer;
        result
    }

    pub fn declare(
        &mut self,
        holder: SymbolId,
        kind: Kind,
        name: Word,
        spaces: Spaces,
        is_static: bool,
    ) -> SymbolId {
        let id = self.b.declare_member(holder, kind, name);
        self.b.symbol(id).spaces = spaces;
        self.b.symbol(id).flags.set(Flags::STATIC, is_static);
        // A class with more than classes in it is no mere wrapper.
        if !kind.holds_methods() {
            self.b.symbol(holder).flags.remove(Flags::IMPLIED);
        }
        id
    }

    /// The name that a symbol, or a string with nothing in it but text, spells.
    pub fn quoted_name(&mut self, node: Node<'_>) -> Option<Word> {
        let mut span = node.span();
        match node.kind() {
            "simple_symbol" => span.start += 1,
            "string" | "delimited_symbol" if node.children().count() == 1 => {
                span = node.child("string_content")?.span()
            }
            _ => return None,
        }
        Some(self.b.word_at(span))
    }
}
