//! Calls, infix calls, and the lambdas that `_` stands for.

use aracne_model::{Expr, ExprId, Kind, Spaces};

use super::TERM;
use super::lowering::Lowering;
use super::members::is_implicit;
use crate::common::{Node, Word};
use crate::java::family::{self, CONSTRUCTOR};

fn is_bare_placeholder(node: Node<'_>) -> bool {
    match node.kind() {
        "ascription_expression" | "parenthesized_expression" => {
            node.first_child().is_some_and(is_bare_placeholder)
        }
        kind => kind == "wildcard",
    }
}

/// Whether an expression holds a `_` that no expression inside it takes for its parameter.
fn has_placeholder(node: Node<'_>) -> bool {
    match node.kind() {
        "arguments" | "tuple_expression" => node.children().any(is_bare_placeholder),
        "call_expression"
        | "field_expression"
        | "generic_function"
        | "infix_expression"
        | "instance_expression"
        | "match_expression"
        | "postfix_expression"
        | "prefix_expression" => node.children().any(has_placeholder),
        "assignment_expression" => node.field("left").is_some_and(has_placeholder),
        _ => is_bare_placeholder(node),
    }
}

impl Lowering<'_, '_> {
    /// A whole expression, which is a lambda if it holds placeholders.
    pub fn expression(&mut self, node: Node<'_>) -> ExprId {
        if is_bare_placeholder(node) || !has_placeholder(node) {
            return self.operand(node);
        }
        let lambda = self.b.anonymous(Kind::Lambda);
        self.b.enter(lambda);
        let value = self.operand(node);
        self.b.returned(value);
        self.b.leave();
        self.b.refer(lambda)
    }

    pub fn placeholder(&mut self) -> ExprId {
        if self.b.facts().symbol(self.b.current()).kind != Kind::Lambda {
            return ExprId::UNKNOWN;
        }
        let parameter = self.b.declare(Kind::Parameter, Word::ANONYMOUS);
        self.b.refer(parameter)
    }

    /// `x => body`, in any of its forms.
    pub fn lambda(&mut self, node: Node<'_>) -> ExprId {
        let lambda = self.b.anonymous(Kind::Lambda);
        self.b.enter(lambda);
        let (mut value, mut last) = (ExprId::UNKNOWN, None);
        for part in node.children() {
            if part.field_name().is_empty() {
                value = self.expression(part);
            } else if matches!(part.kind(), "bindings" | "identifier" | "wildcard") {
                for binding in part.children().chain((part.kind() != "bindings").then_some(part)) {
                    let parameter = family::declare(
                        self.b,
                        Kind::Parameter,
                        binding.field("name").unwrap_or(binding),
                        TERM,
                    );
                    self.b.symbol(parameter).ty = self.type_in(binding, "type");
                    last = Some(parameter);
                }
            } else if let Some(parameter) = last {
                self.b.symbol(parameter).ty = self.ty(part);
            }
        }
        self.b.returned(value);
        self.b.leave();
        self.b.refer(lambda)
    }

    pub fn call(&mut self, node: Node<'_>) -> Option<ExprId> {
        let (function, list) = (node.field("function")?, node.field("arguments")?);
        let callee = match function.is("this") && self.is_in_constructor() {
            true => {
                let (this, text) = (self.this(None, false), self.b.text(CONSTRUCTOR));
                self.b.member(this, Word { text, at: function.start() }, Spaces::METHOD)
            }
            false => self.operand(function),
        };
        let arguments = self.arguments(list);
        let is_supplied = is_implicit(list) || function.kind() == "instance_expression";
        Some(if is_supplied { callee } else { self.b.call(callee, &arguments) })
    }

    fn is_in_constructor(&self) -> bool {
        self.b.facts().symbol_text(self.b.current()) == CONSTRUCTOR
    }

    pub fn arguments(&mut self, list: Node<'_>) -> Vec<ExprId> {
        match list.kind() {
            "arguments" | "tuple_expression" => {
                list.children().map(|argument| self.argument(argument)).collect()
            }
            "unit" => Vec::new(),
            _ => vec![self.operand(list)],
        }
    }

    fn argument(&mut self, node: Node<'_>) -> ExprId {
        match (node.kind(), node.field("left")) {
            ("assignment_expression", Some(name)) if name.kind() == "identifier" => {
                let (word, value) = (family::word(self.b, name), self.field(node, "right"));
                self.b.keyword(word, value)
            }
            ("vararg", _) => {
                let value = node.first_child().map_or(ExprId::UNKNOWN, |all| self.operand(all));
                self.b.add(Expr::Spread { value })
            }
            _ => self.expression(node),
        }
    }

    pub fn infix(&mut self, node: Node<'_>) -> Option<ExprId> {
        let (left, name, right) = (node.field("left")?, node.field("operator")?, node.field("right")?);
        let is_symbolic = name.kind() == "operator_identifier";
        if matches!(name.bytes(), b"==" | b"!=" | b"eq" | b"ne" | b"->" | b"&&" | b"||") {
            let sides = [self.operand(left), self.operand(right)];
            if name.is("->") {
                return Some(self.b.tuple(&sides));
            }
            if !name.is("&&") && !name.is("||") {
                return Some(self.b.literal("__boolean"));
            }
            return Some(self.infix_call(sides[0], name, &sides[1..]));
        }
        let first = self.operand(left);
        // Whether `a op (b, c)` has one argument or two depends on the method.
        if matches!(right.kind(), "tuple_expression" | "unit") {
            self.b.unchecked(name.span());
        }
        let rest = if is_symbolic { vec![self.operand(right)] } else { self.arguments(right) };
        Some(match rest[..] {
            [second] if name.bytes().ends_with(b":") => self.infix_call(second, name, &[first]),
            _ => self.infix_call(first, name, &rest),
        })
    }

    fn infix_call(&mut self, object: ExprId, name: Node<'_>, arguments: &[ExprId]) -> ExprId {
        let word = family::word(self.b, name);
        let method = self.b.member(object, word, TERM);
        self.b.call(method, arguments)
    }
}
