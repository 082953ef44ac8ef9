//! Calls, their arguments, and lambdas.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, TextId};

use super::lowering::Lowering;
use super::types::{type_of, variable_spaces};
use crate::common::{Node, Word};
use crate::java::family;

impl Lowering<'_, '_> {
    pub fn call(&mut self, node: Node<'_>) -> Option<ExprId> {
        // The grammar reads `f(a) { … }` as a call of what `f(a)` gives.
        let trailing = node.child("annotated_lambda");
        let is_split = |inner: &Node<'_>| {
            inner.kind() == "call_expression"
                && !inner.has("annotated_lambda")
                && !node.has("value_arguments")
        };
        let call = node.first_child().filter(is_split).unwrap_or(node);
        let function = call.first_child()?;
        let callee = self.callee(function);
        let callee = self.instantiate(callee, call.child("type_arguments"));
        let mut arguments = self.arguments(call.child("value_arguments"));
        if let Some(lambda) = trailing.and_then(|trailing| trailing.child("lambda_literal")) {
            let label =
                trailing.and_then(|it| it.child("label")).or(function.children().last()).unwrap_or(function);
            let label = if label.kind() == "identifier" || label.kind() == "label" {
                label.text()
            } else {
                "".into()
            };
            let label = self.b.text(label.trim_end_matches('@'));
            let lambda = self.lambda(lambda, label);
            arguments.push(self.b.keyword(Word::ANONYMOUS, lambda));
        }
        let result = self.b.call(callee, &arguments);
        // True also of a receiver that we know nothing of.
        Some(if function.bytes().ends_with(b".toString") { self.b.literal("String") } else { result })
    }

    /// The grammar may read `make<Pan>(size)` as two comparisons.
    pub fn generic_call(&mut self, node: Node<'_>) -> Option<ExprId> {
        let (left, right) =
            (node.field("left").filter(|it| it.has("<") && node.has(">"))?, node.field("right")?);
        let (function, argument) = (left.field("left")?, left.field("right")?);
        let is_call = matches!(right.kind(), "parenthesized_expression" | "lambda_literal");
        if !is_call || argument.kind() != "identifier" || function.end() + 1 != argument.start() {
            return None;
        }
        let callee = self.callee(function);
        let ty = match family::primitive(argument) {
            Some(name) => self.b.builtin(name),
            None => family::dotted(self.b, &[argument], 0, Spaces::TYPE),
        };
        let (callee, mut value) = (self.b.apply(callee, &[ty]), self.lower(right));
        if right.kind() == "lambda_literal" {
            value = self.b.keyword(Word::ANONYMOUS, value);
        }
        Some(self.b.call(callee, &[value]))
    }

    fn callee(&mut self, function: Node<'_>) -> ExprId {
        match function.kind() {
            "identifier" => self.identifier(function, Spaces::METHOD),
            "navigation_expression" => self.navigation(function, Spaces::METHOD).unwrap_or(ExprId::UNKNOWN),
            // The grammar reads `!done()` as a call of `!done`.
            "unary_expression" if !function.has("!!") => {
                function.field("argument").map_or(ExprId::UNKNOWN, |inner| self.callee(inner))
            }
            _ => self.lower(function),
        }
    }

    pub fn arguments(&mut self, list: Option<Node<'_>>) -> Vec<ExprId> {
        let mut arguments = Vec::new();
        for argument in list.into_iter().flat_map(Node::children) {
            let value = self.optional(argument.children().last());
            let name = argument.first_child().filter(|_| argument.has("="));
            let is_spread = matches!(self.b.facts().expr(value), Expr::Spread { .. });
            arguments.push(match name.filter(|_| !is_spread).map(|name| family::word(self.b, name)) {
                Some(name) => self.b.keyword(name, value),
                None => value,
            });
        }
        arguments
    }

    /// A call of the method that an operator stands for.
    pub fn operator(&mut self, object: ExprId, name: &str, arguments: &[ExprId]) -> ExprId {
        let word = self.b.made_up(name);
        let method = self.b.member(object, word, Spaces::METHOD);
        self.b.call(method, arguments)
    }

    pub fn infix(&mut self, node: Node<'_>) -> Option<ExprId> {
        let mut parts = node.children();
        let (left, name, right) = (parts.next()?, parts.next()?, parts.next()?);
        let (left, word) = (self.lower(left), family::word(self.b, name));
        let method = self.b.member(left, word, Spaces::METHOD);
        let right = self.lower(right);
        Some(self.b.call(method, &[right]))
    }

    /// Its `this` and `it` are those of the code around it, unless its context gives it others.
    pub fn lambda(&mut self, node: Node<'_>, label: TextId) -> ExprId {
        let (lambda, known) = (self.b.anonymous(Kind::Lambda), self.narrowing.mark());
        let it = self.b.made_up("it");
        let outer_it = self.b.declared_around(it.text).map_or(ExprId::UNKNOWN, |outer| self.b.refer(outer));
        self.b.enter(lambda);
        let this = self.b.declare(Kind::Parameter, Word::ANONYMOUS);
        self.b.flag(this, Flags::RECEIVER);
        self.b.symbol(this).value = self.receivers.last().map_or(ExprId::UNKNOWN, |&(_, outer)| outer);
        self.receivers.push((label, self.b.refer(this)));
        if let Some(list) = node.child("lambda_parameters") {
            list.children().for_each(|parameter| self.lambda_parameter(parameter));
        } else if !node.has("->") {
            let parameter = self.b.declare(Kind::Parameter, it);
            self.b.flag(parameter, Flags::OPTIONAL);
            self.b.symbol(parameter).value = outer_it;
            self.narrowing.set(it.text, ExprId::ABSENT);
        }
        let body = node.children().filter(|part| part.kind() != "lambda_parameters");
        let value = body.fold(ExprId::UNKNOWN, |_, statement| self.lower(statement));
        self.b.returned(value);
        self.b.leave();
        self.receivers.pop();
        self.narrowing.undo(known);
        self.b.refer(lambda)
    }

    fn lambda_parameter(&mut self, node: Node<'_>) {
        if let Some(name) = node.child("identifier") {
            let parameter = self.variable(Kind::Parameter, name, variable_spaces(type_of(node), None));
            self.b.symbol(parameter).ty = self.written_type(type_of(node), ExprId::ABSENT);
        } else {
            let whole = self.b.declare(Kind::Parameter, Word::ANONYMOUS);
            let whole = self.b.refer(whole);
            self.bind(node, whole);
        }
    }
}
