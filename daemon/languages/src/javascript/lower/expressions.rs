//! Expressions, as far as they decide a type or refer to something.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, Span, SymbolId};

use super::{Extent, Home, Lowering, Receiver, dotted, is_constant_string, wrapped};
use crate::common::{Node, Word};

impl Lowering<'_, '_> {
    pub(super) fn optional(&mut self, node: Option<Node<'_>>) -> ExprId {
        node.map_or(ExprId::UNKNOWN, |node| self.expression(node))
    }

    pub(super) fn expression(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "identifier" | "shorthand_property_identifier" => self.identifier(node),
            "member_expression" if node.is("module.exports") => self.escaped_exports(),
            "member_expression" => {
                let value = self.member(node, Spaces::VALUE);
                self.narrowed(node, value)
            }
            "call_expression" => self.call(node),
            "string" => self.b.literal("String"),
            "number" => self.b.literal("Number"),
            "true" | "false" => self.b.literal("Boolean"),
            "regex" => self.b.literal("RegExp"),
            "null" | "undefined" => ExprId::NULL,
            "this" => {
                let value = self.this();
                self.narrowed(node, value)
            }
            "super" => self.of_receiver(|class| Expr::Super { class }),
            "binary_expression" => self.binary(node).value,
            "ternary_expression" => self.ternary(node),
            "assignment_expression" => self.assignment(node),
            "augmented_assignment_expression" => self.augmented_assignment(node),
            "subscript_expression" => self.subscript(node),
            "new_expression" => self.construction(node),
            "arrow_function" | "function_expression" | "generator_function" => {
                self.lambda(node, Receiver::Unknown)
            }
            "class" => {
                let name = self.name_of(node);
                let id = self.in_block(|this| this.class(Home::Block, name, node, Extent::of(node)));
                self.b.refer(id)
            }
            "object" => self.object(node),
            "array" => self.array(node),
            "await_expression" => {
                let value = self.optional(node.first_child());
                self.awaited(value)
            }
            "yield_expression" => self.yielded(node),
            "spread_element" => {
                let value = self.optional(node.first_child());
                self.b.add(Expr::Spread { value })
            }
            "parenthesized_expression"
            | "as_expression"
            | "satisfies_expression"
            | "non_null_expression"
            | "type_assertion" => self.wrapper(node),
            "sequence_expression" | "jsx_expression" => {
                node.children().map(|part| self.expression(part)).last().unwrap_or(ExprId::UNKNOWN)
            }
            "instantiation_expression" => {
                let generic = self.optional(node.first_child());
                self.with_type_arguments(generic, node)
            }
            "template_string" => self.primitive(node, "String"),
            "unary_expression" if node.has("void") => {
                self.statements(node);
                ExprId::NULL
            }
            "unary_expression" | "update_expression" => self.primitive(node, "Number"),
            "jsx_element" | "jsx_self_closing_element" => self.jsx(node),
            "type_annotation" | "type_arguments" | "type_identifier" => {
                self.ty(node);
                ExprId::UNKNOWN
            }
            _ => self.unknown(node),
        }
    }

    /// Finds what is declared and named inside a node that has no value of its own.
    pub(super) fn unknown(&mut self, node: Node<'_>) -> ExprId {
        self.statements(node);
        ExprId::UNKNOWN
    }

    fn primitive(&mut self, node: Node<'_>, ty: &str) -> ExprId {
        self.statements(node);
        self.b.literal(ty)
    }

    fn identifier(&mut self, node: Node<'_>) -> ExprId {
        if self.is_exports(node) {
            return self.escaped_exports();
        }
        if let Some(value) = self.has_stores.then(|| self.store_value(node)).flatten() {
            return value;
        }
        let word = self.b.word(node);
        let value = self.b.name(word, Spaces::VALUE);
        self.narrowing.get(word.text).unwrap_or(value)
    }

    /// Whoever is handed `exports` can add to it.
    fn escaped_exports(&mut self) -> ExprId {
        self.exports.uses_commonjs();
        self.b.flag(SymbolId::FILE, Flags::OPEN);
        self.b.refer(SymbolId::FILE)
    }

    pub(super) fn this(&mut self) -> ExprId {
        self.of_receiver(|class| Expr::This { class })
    }

    fn of_receiver(&mut self, instance: fn(SymbolId) -> Expr) -> ExprId {
        match self.context.receiver {
            Receiver::Unknown => ExprId::UNKNOWN,
            Receiver::Value(value) => value,
            Receiver::Holder(holder) => match (self.kind(holder.symbol), holder.is_static) {
                // Its methods may be mixed into another object, which has more.
                (Kind::Module, _) => {
                    let facts = self.b.facts();
                    self.b.unchecked(facts.detail(facts.node_around(self.b.current())).span);
                    self.b.refer(holder.symbol)
                }
                (Kind::Function, true) => self.b.refer(holder.symbol),
                (kind, is_static) => {
                    // A literal's methods, too, may be meant for another object.
                    if kind == Kind::Object {
                        self.b.flag(holder.symbol, Flags::OPEN);
                    }
                    let value = self.b.add(instance(holder.symbol));
                    if is_static { self.b.type_of(value) } else { value }
                }
            },
        }
    }

    pub(super) fn member(&mut self, node: Node<'_>, spaces: Spaces) -> ExprId {
        let Some((object, property)) = dotted(node).filter(|_| !node.has("ERROR")) else {
            return self.unknown(node);
        };
        let object = self.receiver_of_member(object);
        match property.bytes() {
            b"prototype" => self.b.instance(object),
            b"constructor" if self.is_typed => ExprId::UNKNOWN,
            b"constructor" => self.b.type_of(object),
            b"" => ExprId::UNKNOWN,
            _ => {
                let name = self.b.word(property);
                self.b.member(object, name, spaces)
            }
        }
    }

    /// What stands before a dot.
    pub(super) fn receiver_of_member(&mut self, node: Node<'_>) -> ExprId {
        if self.is_exports(node) { self.b.refer(SymbolId::FILE) } else { self.expression(node) }
    }

    fn subscript(&mut self, node: Node<'_>) -> ExprId {
        let object = self.optional(node.field("object"));
        let Some(index) = node.field("index") else { return ExprId::UNKNOWN };
        if let Ok(position) = index.text().parse() {
            return self.item(object, position);
        }
        if is_constant_string(index) {
            let name = self.spelling(index);
            return self.b.member(object, name, Spaces::VALUE);
        }
        self.expression(index);
        if !self.names_member(index, node) {
            return self.b.implied_member(object, "__index");
        }
        let name = self.bracketed(node, index);
        self.b.member(object, name, Spaces::VALUE)
    }

    /// The name of a member with a computed key: `[key]`.
    pub(super) fn bracketed(&mut self, subscript: Node<'_>, index: Node<'_>) -> Word {
        let start = index.previous().unwrap_or(index).start();
        self.b.word_at(Span { start, end: subscript.end() })
    }

    /// JavaScript may add a member to a module that it required, or test whether there is one.
    pub(super) fn may_be_absent(&mut self, member: Node<'_>) {
        if let Some((object, property)) = dotted(member)
            && (self.is_exports(object)
                || object.kind() == "identifier"
                    && self.named(object).is_some_and(|id| self.is_module_alias(id)))
        {
            self.b.unchecked(property.span());
        }
    }

    /// Whether an index is a symbol, as in `pan[Symbol.iterator]`, or likely one, as in `this[imported]()`.
    fn names_member(&mut self, index: Node<'_>, subscript: Node<'_>) -> bool {
        if index.kind() != "identifier" {
            return dotted(index).is_some_and(|(object, _)| object.is("Symbol"));
        }
        let is_called = subscript.field_name() == "function" && !self.is_typed;
        self.named(index).is_some_and(|key| {
            self.symbol_keys.contains(&key) || (is_called && self.kind(key) == Kind::Import)
        })
    }

    fn wrapper(&mut self, node: Node<'_>) -> ExprId {
        if node.has("ERROR") {
            return self.unknown(node);
        }
        let is_postfix = node.kind() == "non_null_expression";
        let inner = wrapped(node).map(|inner| if is_postfix { self.last_operand(inner) } else { inner });
        let value = self.optional(inner);
        let ty = self.stated_type(node);
        if !ty.is_present() {
            return value;
        }
        let stated = self.b.instance(ty);
        self.b.expect_with(value, |_| stated);
        if node.kind() == "satisfies_expression" { value } else { stated }
    }

    /// The grammar reads `a + b!.c` as `(a + b)!.c`, and `!f<T>()` as `(!f)<T>()`. This lowers what was
    /// wrongly taken in, and gives the operand that was meant.
    pub(super) fn last_operand<'t>(&mut self, mut node: Node<'t>) -> Node<'t> {
        while matches!(node.kind(), "binary_expression" | "unary_expression")
            && let Some(last) = node.children().last()
        {
            self.optional(node.field("left").filter(|&left| left != last));
            node = last;
        }
        node
    }

    /// An instance of a prelude container of such values.
    pub(super) fn holding(&mut self, container: &str, value: ExprId) -> ExprId {
        let item = self.b.type_of(value);
        let ty = self.builtin_of(container, item);
        self.b.instance(ty)
    }

    pub(super) fn awaited(&mut self, value: ExprId) -> ExprId {
        let name = self.b.text("__awaited");
        self.b.add(Expr::Through { value, name })
    }
}
