//! Expressions. Operators become calls of the prelude's `__` methods.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces};

use super::lowering::Lowering;
use super::paths::last_segment;
use super::types::{Exprs, has_hole, type_arguments};
use crate::common::Node;

impl Lowering<'_, '_> {
    pub fn expression_in(&mut self, node: Node<'_>, field: &'static str) -> ExprId {
        node.field(field).map_or(ExprId::UNKNOWN, |inner| self.expression(inner))
    }

    /// Lowers every child, and gives the value of the last.
    fn operands(&mut self, node: Node<'_>) -> ExprId {
        node.children().fold(ExprId::UNKNOWN, |_, child| self.statement(child))
    }

    pub fn expressions(&mut self, list: Node<'_>) -> Exprs {
        let mut values = Exprs::new();
        let mut is_conditional = false;
        for node in list.children() {
            if node.kind() == "attribute_item" {
                is_conditional = true;
                continue;
            }
            let value = self.expression(node);
            let is_optional = std::mem::take(&mut is_conditional);
            values.push(if is_optional {
                self.b.add(Expr::Spread { value: ExprId::UNKNOWN })
            } else {
                value
            });
        }
        values
    }

    pub fn expression(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "self" => self.receiver(node),
            "identifier" if node.is("_") => ExprId::UNKNOWN,
            "identifier" | "scoped_identifier" => {
                let path = self.path(node, Spaces::VALUE);
                self.path_value(path, last_segment(node))
            }
            "call_expression" => self.call(node),
            "field_expression" => {
                let object = self.expression_in(node, "value");
                node.field("field").map_or(ExprId::UNKNOWN, |name| self.field(object, name))
            }
            "generic_function" => self.callee(node),
            "macro_invocation" => self.macro_call(node),
            "struct_expression" => self.struct_literal(node),
            "closure_expression" => self.closure(node),
            "block" => {
                self.b.enter_block();
                let value = self.statements(node);
                self.b.leave();
                value
            }
            "reference_expression" => self.expression_in(node, "value"),
            "parenthesized_expression" | "unsafe_block" | "const_block" | "else_clause" => {
                self.operands(node)
            }
            "unary_expression" => self.unary(node),
            "binary_expression" => self.binary(node),
            "assignment_expression" => self.assignment(node),
            "index_expression" => {
                let values = self.expressions(node);
                let is_range = node.children().nth(1).is_some_and(|it| it.kind() == "range_expression");
                match values[..] {
                    [object, _] if is_range => object,
                    [object, index] => self.b.implied_call(object, "index", &[index]),
                    _ => ExprId::UNKNOWN,
                }
            }
            "try_expression" => {
                let value = self.operands(node);
                self.payload(value)
            }
            "await_expression" => {
                let value = self.operands(node);
                self.awaited(value)
            }
            "async_block" => self.wrapped("__future", |this| this.operands(node)),
            "range_expression" => self.wrapped("Range", |this| this.operands(node)),
            "array_expression" => self
                .wrapped("__slice", |this| this.expressions(node).first().map_or(ExprId::UNKNOWN, |&it| it)),
            "tuple_expression" => {
                let items = self.expressions(node);
                self.b.tuple(&items)
            }
            "type_cast_expression" => {
                self.expression_in(node, "value");
                let ty = self.type_in(node, "type");
                self.b.instance(ty)
            }
            "if_expression" | "while_expression" => self.conditional(node),
            "let_condition" => {
                let value = self.expression_in(node, "value");
                node.field("pattern").into_iter().for_each(|pattern| self.pattern(pattern, value));
                ExprId::UNKNOWN
            }
            "match_expression" => {
                let value = self.expression_in(node, "value");
                node.field("body").map_or(ExprId::UNKNOWN, |arms| self.arms(arms, value))
            }
            "for_expression" => self.for_loop(node),
            "return_expression" => {
                let value = self.operands(node);
                self.b.returned(value);
                ExprId::NULL
            }
            "break_expression" | "continue_expression" | "unit_expression" => {
                self.operands(node);
                ExprId::NULL
            }
            "label" | "lifetime" | "metavariable" | "token_tree" => ExprId::UNKNOWN,
            "type_identifier" | "generic_type" | "scoped_type_identifier" => self.ty(node),
            _ => self.literal(node).unwrap_or_else(|| {
                self.operands(node);
                ExprId::UNKNOWN
            }),
        }
    }

    pub fn literal(&mut self, node: Node<'_>) -> Option<ExprId> {
        let is_bytes = node.bytes().starts_with(b"b");
        let ty = match node.kind() {
            "string_literal" | "raw_string_literal" if is_bytes => "__slice",
            "string_literal" | "raw_string_literal" => "str",
            "char_literal" if is_bytes => "u8",
            "char_literal" => "char",
            "boolean_literal" => "bool",
            "integer_literal" | "float_literal" => {
                let text = node.text();
                let is_decimal = !text.starts_with("0x");
                let suffix = text.find(|it| matches!(it, 'i' | 'u') || (it == 'f' && is_decimal));
                return Some(suffix.map_or(ExprId::UNKNOWN, |start| self.b.literal(&text[start..])));
            }
            _ => return None,
        };
        Some(self.b.literal(ty))
    }

    pub fn receiver(&mut self, node: Node<'_>) -> ExprId {
        let word = self.word(node).unplaced();
        self.b.name(word, Spaces::VALUE)
    }

    /// An instance of a prelude type of one parameter, which is the type of `inner`'s value.
    pub fn wrapped(&mut self, generic: &str, inner: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        let value = inner(self);
        let argument = self.b.type_of(value);
        let ty = self.builtin_of(generic, &[argument]);
        self.b.instance(ty)
    }

    /// `value?`
    pub fn payload(&mut self, value: ExprId) -> ExprId {
        self.projection(value, "__Payload")
    }

    pub fn awaited(&mut self, value: ExprId) -> ExprId {
        self.b.implied_call(value, "__await", &[])
    }

    /// What a `for` loop takes from `items`.
    pub fn element(&mut self, items: ExprId) -> ExprId {
        self.b.implied_call(items, "__element", &[])
    }

    pub fn field(&mut self, object: ExprId, name: Node<'_>) -> ExprId {
        let word = self.word(name);
        let Some(index) = (name.kind() == "integer_literal").then(|| name.text().parse().ok()).flatten()
        else {
            return self.b.member(object, word, Spaces::FIELD);
        };
        let element = self.b.add(Expr::Element { tuple: object, index });
        let field = self.b.member(object, word.unplaced(), Spaces::FIELD);
        self.b.prefer(element, field)
    }

    pub fn method(&mut self, object: ExprId, name: Node<'_>) -> ExprId {
        let word = self.word(name);
        self.b.member(object, word, Spaces::METHOD)
    }

    fn callee(&mut self, node: Node<'_>) -> ExprId {
        match (node.kind(), node.field("field")) {
            ("identifier" | "scoped_identifier", _) => self.path(node, Spaces::VALUE),
            ("field_expression", Some(name)) if name.kind() == "field_identifier" => {
                let object = self.expression_in(node, "value");
                self.method(object, name)
            }
            ("generic_function", _) => {
                let generic = node.field("function").map_or(ExprId::UNKNOWN, |inner| self.callee(inner));
                self.with_type_arguments(generic, node)
            }
            _ => self.expression(node),
        }
    }

    fn call(&mut self, node: Node<'_>) -> ExprId {
        let Some(function) = node.field("function") else { return self.operands(node) };
        if function.kind() == "generic_function"
            && let Some(method) = function.field("function")
            && method.field("field").is_some_and(|name| name.is("collect"))
            && node.field("arguments").is_some_and(|list| list.first_child().is_none())
            && let Some(target) = type_arguments(function).next().filter(|&target| has_hole(target))
        {
            return self.collect(method, target);
        }
        let callee = self.callee(function);
        let arguments = node.field("arguments").map(|list| self.expressions(list)).unwrap_or_default();
        self.complete_by_call(function, &arguments);
        self.b.call(callee, &arguments)
    }

    fn struct_literal(&mut self, node: Node<'_>) -> ExprId {
        let spaces = Spaces::VALUE | Spaces::TYPE;
        let class = node.field("name").map_or(ExprId::UNKNOWN, |name| self.path(name, spaces));
        let mut arguments = Exprs::new();
        for part in node.field("body").into_iter().flat_map(Node::children) {
            let (name, written) = match part.kind() {
                "field_initializer" => (part.field("field"), part.field("value")),
                "shorthand_field_initializer" => (part.child("identifier"), part.child("identifier")),
                _ => (None, part.first_child()),
            };
            let Some(written) = written else { continue };
            let Some(name) = name.map(|name| self.word(name)) else {
                self.expression_as(written, |_| class);
                continue;
            };
            let value = self.expression_as(written, |this| {
                let whole = this.b.add(Expr::Case { value: ExprId::UNKNOWN, pattern: class });
                let field = this.b.member(whole, name.unplaced(), Spaces::FIELD);
                this.b.type_of(field)
            });
            arguments.push(self.b.add(Expr::Keyword { name: name.text, value, at: name.at }));
        }
        self.b.construct(class, &arguments)
    }

    fn closure(&mut self, node: Node<'_>) -> ExprId {
        let id = self.b.anonymous(Kind::Lambda);
        if node.has("async") {
            self.b.flag(id, Flags::ASYNC);
        }
        self.b.enter(id);
        if let Some(list) = node.field("parameters") {
            self.parameters(list);
        }
        self.b.symbol(id).ty = node.field("return_type").map_or(ExprId::ABSENT, |ty| self.ty(ty));
        let value = self.expression_in(node, "body");
        self.b.returned(value);
        self.b.leave();
        self.b.refer(id)
    }

    /// One `*` is taken for that of a reference, which changes nothing to us; members are found through
    /// `Deref` anyway. A second one must go through a pointer type.
    fn unary(&mut self, node: Node<'_>) -> ExprId {
        let value = self.operands(node);
        if !node.has("*") {
            return value;
        }
        let target = if node.bytes().starts_with(b"**") { "Target" } else { "__Pointee" };
        let target = self.projection(value, target);
        self.b.prefer(target, value)
    }

    fn binary(&mut self, node: Node<'_>) -> ExprId {
        let (left, right) = (self.expression_in(node, "left"), self.expression_in(node, "right"));
        let method = match node.field("operator").map_or("", Node::kind) {
            "+" => "add",
            "-" => "sub",
            "*" => "mul",
            "/" => "div",
            "%" | "&" | "|" | "^" | "<<" | ">>" => return left,
            _ => return self.b.literal("bool"),
        };
        let overloaded = self.b.implied_call(left, method, &[right]);
        self.b.prefer(overloaded, left)
    }

    fn assignment(&mut self, node: Node<'_>) -> ExprId {
        let target = self.expression_in(node, "left");
        if let (Some(left), Some(right)) = (node.field("left"), node.field("right")) {
            let value = self.expression_as(right, |this| this.b.type_of(target));
            self.complete_by_assignment(left, right, value);
        }
        ExprId::NULL
    }

    fn conditional(&mut self, node: Node<'_>) -> ExprId {
        self.b.enter_block();
        self.expression_in(node, "condition");
        let then = node.field("consequence").or(node.field("body")).map(|block| self.expression(block));
        self.b.leave();
        let otherwise = node.field("alternative").map(|block| self.expression(block));
        self.branches(then.into_iter().chain(otherwise))
    }

    /// Branches all have one type, so the first that is known will do. `None` says the least.
    fn branches(&mut self, values: impl DoubleEndedIterator<Item = ExprId>) -> ExprId {
        let mut values: Exprs = values.filter(|&value| value > ExprId::NULL).collect();
        values.sort_by_key(|&value| self.is_empty_case(value));
        values.truncate(4);
        values.into_iter().rev().reduce(|later, first| self.b.prefer(first, later)).unwrap_or(ExprId::UNKNOWN)
    }

    fn is_empty_case(&self, value: ExprId) -> bool {
        let facts = self.b.facts();
        let head = match facts.expr(value) {
            Expr::Call { callee, .. } => callee,
            Expr::Prefer { second, .. } if facts.reference_text(second) == "None" => return true,
            _ => return false,
        };
        match facts.expr(head) {
            Expr::Member { object, .. } => facts.reference_text(object) == "Vec",
            _ => facts.reference_text(head) == "Err",
        }
    }

    pub fn arms(&mut self, arms: Node<'_>, value: ExprId) -> ExprId {
        let mut results = Exprs::new();
        for arm in arms.children() {
            let Some(head) = arm.field("pattern") else {
                self.statement(arm);
                continue;
            };
            self.b.enter_block();
            for part in head.children() {
                match part.field_name() {
                    "condition" => _ = self.expression(part),
                    _ => self.pattern(part, value),
                }
            }
            results.push(self.expression_in(arm, "value"));
            self.b.leave();
        }
        self.branches(results.into_iter())
    }

    fn for_loop(&mut self, node: Node<'_>) -> ExprId {
        let items = self.expression_in(node, "value");
        let item = self.element(items);
        self.b.enter_block();
        if let Some(pattern) = node.field("pattern") {
            self.pattern(pattern, item);
        }
        self.expression_in(node, "body");
        self.b.leave();
        ExprId::NULL
    }
}
