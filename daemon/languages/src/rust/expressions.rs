//! Expressions. Operators become calls of the prelude's `__` methods.

use aracne_model::{Expr, ExprId, Spaces};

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
                    [object, _] if is_range => {
                        let part = self.b.implied_call(object, "__range", &[]);
                        self.b.prefer(part, object)
                    }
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
            "loop_expression" => self.endless_loop(node),
            "break_expression" => {
                let value = self.operands(node);
                self.breaks.extend((!node.has("label")).then_some(value));
                ExprId::NULL
            }
            "continue_expression" | "unit_expression" => ExprId::NULL,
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

    /// `<Self as Trait>::method(self)` means that trait's method, though the type may have a namesake.
    fn qualified_method(&mut self, call: Node<'_>, callee: Node<'_>) -> Option<ExprId> {
        let qualified = callee.field("path")?.child("qualified_type")?;
        call.field("arguments")?.first_child().filter(|first| first.bytes().ends_with(b"self"))?;
        let name = callee.field("name")?;
        qualified.field("type").filter(|ty| ty.is("Self"))?;
        let interface = self.type_in(qualified, "alias");
        Some(self.segment(Some(interface), name, Spaces::VALUE))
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
        // The grammar reads `|n| (a)..(b)` as a call of the closure, so `n` is out of scope in `b`.
        if function.kind() == "closure_expression" {
            self.unchecked(|this| this.expression_in(node, "arguments"));
            return self.closure(function);
        }
        let callee = self.qualified_method(node, function).unwrap_or_else(|| self.callee(function));
        let mut arguments = node.field("arguments").map(|list| self.expressions(list)).unwrap_or_default();
        // In `.map(Id)` the name is a constructor, and no unit struct's instance.
        if let [argument] = &mut arguments[..]
            && function.field("field").is_some_and(|name| name.bytes().starts_with(b"map"))
            && let Expr::Prefer { second, .. } = self.b.facts().expr(*argument)
            && self.b.facts().expr(second).position().is_some()
        {
            *argument = second;
        }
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
}
