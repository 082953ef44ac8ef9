//! Expressions. Operators become calls of the special methods that they stand for.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, SymbolId};
use smallvec::SmallVec;

use super::containers::CONTAINER_CLASSES;
use super::lowerer::{Lowerer, READ, is_camel_case, is_identifier, string_content};
use crate::common::Node;
use crate::common::flow::Flowing;

const TYPING_MODULES: &[&str] = &["typing", "typing_extensions"];

impl Lowerer<'_, '_> {
    pub fn expression(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "identifier" => {
                let name = self.reference(node.span());
                self.body.flow.get(self.text(node)).unwrap_or(name)
            }
            "attribute" => self.attribute(node),
            "call" => self.call(node),
            "subscript" => self.subscript(node),
            "string" | "concatenated_string" => self.string(node),
            "integer" => self.b.literal("int"),
            "float" => self.b.literal("float"),
            "true" | "false" => self.b.literal("bool"),
            "none" => ExprId::NULL,
            "comparison_operator" | "not_operator" => {
                self.operands(node);
                self.b.literal("bool")
            }
            "boolean_operator" => self.logical(node).value,
            "binary_operator" => self.binary(node),
            "conditional_expression" => self.conditional(node),
            // The grammar may read `*a.b()` as `(*a).b()`, so a star leaves its operand's value as it is.
            "parenthesized_expression" | "unary_operator" | "list_splat" | "dictionary_splat" => {
                self.last_operand(node)
            }
            "await" => {
                let pending = self.last_operand(node);
                self.awaited(pending)
            }
            "tuple" | "expression_list" | "pattern_list" | "list" | "set" => self.display(node),
            "dictionary" => self.dictionary(node),
            "list_comprehension" => self.comprehension(node, "list"),
            "set_comprehension" => self.comprehension(node, "set"),
            "dictionary_comprehension" => self.comprehension(node, "dict"),
            "generator_expression" => self.comprehension(node, "Generator"),
            "lambda" => self.lambda(node),
            "yield" => self.yielded(node),
            "named_expression" => {
                let value = self.field_value(node, "value");
                node.field("name").into_iter().for_each(|name| self.bind(name, value, None));
                value
            }
            "as_pattern" => {
                node.field("alias").into_iter().for_each(|target| self.bind(target, ExprId::UNKNOWN, None));
                node.first_child().map_or(ExprId::UNKNOWN, |value| self.expression(value))
            }
            "keyword_argument" => self.field_value(node, "value"),
            "type" => self.annotation(node),
            "ERROR" => {
                self.broken(node);
                ExprId::UNKNOWN
            }
            _ => self.operands(node),
        }
    }

    /// Lowers what is inside something whose own value we cannot tell.
    pub fn operands(&mut self, node: Node<'_>) -> ExprId {
        self.block(node);
        ExprId::UNKNOWN
    }

    fn last_operand(&mut self, node: Node<'_>) -> ExprId {
        node.children().fold(ExprId::UNKNOWN, |_, operand| self.expression(operand))
    }

    pub fn field_value(&mut self, node: Node<'_>, field: &'static str) -> ExprId {
        node.field(field).map_or(ExprId::UNKNOWN, |value| self.expression(value))
    }

    pub fn awaited(&mut self, pending: ExprId) -> ExprId {
        self.through(pending, "__awaited")
    }

    /// What iterating over a value gives.
    pub fn item_of(&mut self, items: ExprId, is_async: bool) -> ExprId {
        let (start, step) = if is_async { ("__aiter__", "__anext__") } else { ("__iter__", "__next__") };
        let iterator = self.b.implied_call(items, start, &[]);
        let item = self.b.implied_call(iterator, step, &[]);
        if is_async { self.awaited(item) } else { item }
    }

    /// One item of a tuple or a named tuple.
    pub fn element(&mut self, value: ExprId, index: u32) -> ExprId {
        let tuple = self.through(value, "__fields");
        self.b.add(Expr::Element { tuple, index })
    }

    fn string(&mut self, node: Node<'_>) -> ExprId {
        for part in node.children() {
            match part.kind() {
                "string" | "format_specifier" => _ = self.string(part),
                "interpolation" | "format_expression" => {
                    self.field_value(part, "expression");
                    self.string(part);
                }
                _ => {}
            }
        }
        self.b.literal(if matches!(node.bytes().first(), Some(b'b' | b'B')) { "bytes" } else { "str" })
    }

    fn attribute(&mut self, node: Node<'_>) -> ExprId {
        let member = self.member(node, READ);
        if !self.body.flow.has_chains() {
            return member;
        }
        self.body.flow.get(self.text(node)).unwrap_or(member)
    }

    /// An attribute, whatever was last assigned to it.
    pub fn member(&mut self, node: Node<'_>, spaces: Spaces) -> ExprId {
        let object = self.field_value(node, "object");
        self.errors_in(node);
        match node.field("attribute") {
            Some(name) if name.is("__class__") => self.b.type_of(object),
            Some(name) if name.end() > name.start() => {
                let word = self.b.word(name);
                self.b.member(object, word, spaces)
            }
            _ => ExprId::UNKNOWN,
        }
    }

    fn subscript(&mut self, node: Node<'_>) -> ExprId {
        // Whoever holds the module itself can add to it.
        if node.is("sys.modules[__name__]") {
            self.b.flag(SymbolId::FILE, Flags::OPEN);
        }
        let object = self.field_value(node, "value");
        let indexes: SmallVec<[ExprId; 2]> =
            node.fields("subscript").map(|index| self.expression(index)).collect();
        self.errors_in(node);
        let (&[index], Some(written)) = (&indexes[..], node.field("subscript")) else {
            return self.b.implied_call(object, "__getitem__", &[ExprId::UNKNOWN]);
        };
        if written.kind() == "slice" {
            let (same, slice) = (self.b.implied_call(object, "__sliced", &[]), self.b.literal("slice"));
            let item = self.b.implied_call(object, "__getitem__", &[slice]);
            return self.b.prefer(same, item);
        }
        let item = self.b.implied_call(object, "__getitem__", &[index]);
        let exact = if let Ok(position) = self.text(written).parse() {
            self.element(object, position)
        } else if let Some(key) = string_content(written).map(|key| self.text_at(key))
            && is_identifier(key)
        {
            let typed_dict = self.b.implied_member(object, "__keyed");
            self.b.implied_member(typed_dict, key)
        } else {
            return item;
        };
        self.b.prefer(exact, item)
    }

    fn binary(&mut self, node: Node<'_>) -> ExprId {
        let (left, right) = (self.field_value(node, "left"), self.field_value(node, "right"));
        self.errors_in(node);
        self.operate(left, node.field("operator").map_or("", Node::kind), right)
    }

    fn operate(&mut self, left: ExprId, operator: &str, right: ExprId) -> ExprId {
        if left == self.b.literal("str") {
            return left;
        }
        let method = match operator {
            "+" => "__add__",
            "-" => "__sub__",
            "*" => "__mul__",
            "/" => "__truediv__",
            "//" => "__floordiv__",
            "%" => "__mod__",
            "@" => "__matmul__",
            "**" => "__pow__",
            "|" => "__or__",
            "&" => "__and__",
            "^" => "__xor__",
            "<<" => "__lshift__",
            ">>" => "__rshift__",
            _ => return ExprId::UNKNOWN,
        };
        self.b.implied_call(left, method, &[right])
    }

    fn conditional(&mut self, node: Node<'_>) -> ExprId {
        let parts: SmallVec<[Node<'_>; 3]> = node.children().collect();
        let [then, condition, otherwise] = parts[..] else { return self.operands(node) };
        let test = self.test(condition);
        let then = self.assuming(&test.when_true, |this| this.expression(then));
        let otherwise = self.assuming(&test.when_false, |this| this.expression(otherwise));
        self.b.either(&[then, otherwise])
    }

    fn yielded(&mut self, node: Node<'_>) -> ExprId {
        let mut value = node.first_child().map_or(ExprId::NULL, |value| self.expression(value));
        if node.has("from") {
            value = self.item_of(value, false);
        }
        self.body.yields.push(value);
        ExprId::UNKNOWN
    }

    fn lambda(&mut self, node: Node<'_>) -> ExprId {
        let parameters = node.field("parameters").map(|list| self.parameters(list)).unwrap_or_default();
        let lambda = self.b.anonymous(Kind::Lambda);
        self.b.enter(lambda);
        self.assuming(&[], |this| {
            parameters.iter().for_each(|parameter| _ = this.declare_parameter(parameter));
            let result = this.field_value(node, "body");
            this.b.returned(result);
        });
        self.b.leave();
        self.b.refer(lambda)
    }

    fn call(&mut self, node: Node<'_>) -> ExprId {
        let Some((function, list)) = node.field("function").zip(node.field("arguments")) else {
            return self.operands(node);
        };
        if let Some(value) = self.cast(function, list) {
            return value;
        }
        let callee = self.callee(function);
        let arguments: SmallVec<[ExprId; 4]> = match list.kind() {
            "argument_list" => list.children().map(|argument| self.argument(argument)).collect(),
            _ => smallvec::smallvec![self.expression(list)],
        };
        self.errors_in(node);
        match (function.bytes(), &arguments[..], self.classes.last()) {
            (b"super", _, Some(own)) => {
                let named = list.first_child().and_then(|name| self.visible(self.text(name)));
                let class = named.filter(|&id| self.kind_of(id) == Kind::Class).unwrap_or(own.symbol);
                return self.b.add(Expr::Super { class });
            }
            (b"type", &[value], _) => return self.b.type_of(value),
            (b"globals" | b"exec", ..) => self.b.flag(SymbolId::FILE, Flags::OPEN),
            (b"locals" | b"vars", [], _) if self.outer.is_empty() => self.b.flag(SymbolId::FILE, Flags::OPEN),
            _ => self.note_method_call(function, list, &arguments),
        }
        self.b.call(callee, &arguments)
    }

    fn callee(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "subscript"
                if is_camel_case(self.last_name(node))
                    || CONTAINER_CLASSES.contains(&self.last_name(node)) =>
            {
                self.annotation(node)
            }
            "attribute" => self.member(node, READ),
            "identifier" => {
                let name = self.reference(node.span());
                self.body.flow.get(self.text(node)).map_or(name, |held| self.b.prefer(held, name))
            }
            _ => self.expression(node),
        }
    }

    fn argument(&mut self, node: Node<'_>) -> ExprId {
        match (node.kind(), node.first_child()) {
            ("keyword_argument", Some(name)) => {
                let (word, value) = (self.b.word(name), self.field_value(node, "value"));
                self.b.add(Expr::Keyword { name: word.text, value, at: word.at })
            }
            _ if node.bytes().starts_with(b"*") || node.kind() == "ERROR" => {
                let value = self.expression(node);
                self.b.add(Expr::Spread { value })
            }
            _ => self.expression(node),
        }
    }

    /// `typing.cast(T, value)`.
    fn cast(&mut self, function: Node<'_>, arguments: Node<'_>) -> Option<ExprId> {
        if self.last_name(function) != "cast" || !self.comes_from(function, TYPING_MODULES) {
            return None;
        }
        let ty = arguments.first_child()?;
        self.expression(function);
        let ty = self.annotation(ty);
        arguments.children().skip(1).for_each(|value| _ = self.expression(value));
        Some(self.b.instance(ty))
    }
}
