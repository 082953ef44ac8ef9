//! Statements, and the ways that control takes through them.

use std::mem::replace;

use aracne_model::{Expr, ExprId};

use super::lowerer::Lowerer;
use crate::common::Node;
use crate::common::flow::{Flowing, Outcome};

impl<'s> Lowerer<'_, 's> {
    pub fn block(&mut self, node: Node<'_>) {
        node.children().for_each(|statement| self.statement(statement));
    }

    pub fn block_in(&mut self, node: Node<'_>) {
        if let Some(block) = node.child("block") {
            self.block(block);
        }
    }

    pub fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "expression_statement" | "block" => self.block(node),
            "assignment" => self.assignment(node),
            "augmented_assignment" => self.augmented_assignment(node),
            "function_definition" => self.function(node, node),
            "class_definition" => self.class(node, node),
            "decorated_definition" => match node.field("definition") {
                Some(inner) if inner.kind() == "class_definition" => self.class(inner, node),
                Some(inner) => self.function(inner, node),
                None => self.block(node),
            },
            "import_statement" => self.import(node),
            "import_from_statement" => self.import_from(node),
            "future_import_statement" | "pass_statement" => {}
            "type_alias_statement" => self.type_statement(node),
            "if_statement" => self.if_statement(node),
            "for_statement" | "while_statement" => self.loop_statement(node),
            "try_statement" => self.try_statement(node),
            "with_statement" => self.with_statement(node),
            "match_statement" => self.match_statement(node),
            "assert_statement" => self.assert_statement(node),
            "return_statement" => {
                let value = node.first_child().map_or(ExprId::NULL, |value| self.expression(value));
                self.body.returns.push(value);
                self.body.flow.has_left = true;
            }
            "raise_statement" | "break_statement" | "continue_statement" => {
                self.operands(node);
                self.body.flow.has_left = true;
            }
            "global_statement" | "nonlocal_statement" => self.outer_names(node),
            "ERROR" => self.broken(node),
            _ => _ = self.expression(node),
        }
    }

    /// Loose pieces of statements. A name that follows `def` or `class` is still a declaration.
    pub fn broken(&mut self, node: Node<'_>) {
        for child in node.children() {
            match child.previous().filter(|_| child.kind() == "identifier") {
                Some(keyword) if matches!(keyword.kind(), "def" | "class") => self.unfinished(keyword, child),
                _ => self.statement(child),
            }
        }
    }

    fn outer_names(&mut self, node: Node<'_>) {
        for name in node.children() {
            self.reference(name.span());
            let text = self.text(name);
            match node.kind() {
                _ if self.outer.is_empty() => {}
                "global_statement" => self.body.globals.push(text),
                _ => self.body.nonlocals.push(text),
            }
        }
    }

    fn assert_statement(&mut self, node: Node<'_>) {
        let mut operands = node.children();
        let Some(condition) = operands.next() else { return };
        let test = self.test(condition);
        operands.for_each(|message| _ = self.expression(message));
        self.body.flow.learn(&test.when_true);
        self.body.flow.has_left |= condition.kind() == "false";
    }

    fn if_statement(&mut self, node: Node<'_>) {
        let fork = self.body.flow.mark();
        let before = (self.is_fallback, self.is_script);
        let mut outcomes: Vec<Outcome<'s>> = Vec::new();
        let mut has_else = false;
        for clause in std::iter::once(node).chain(node.fields("alternative")) {
            let Some(condition) = clause.field("condition") else {
                outcomes.push(self.branch(fork, &[], |this| this.block_in(clause)));
                has_else = true;
                continue;
            };
            let (test, usual) = (self.test(condition), self.usual_outcome(condition));
            let was_fallback = self.is_fallback;
            self.is_fallback |= usual == Some(false);
            self.excuse_if(condition, node);
            self.is_script |= self.outer.is_empty() && self.text(condition).starts_with("__name__ ==");
            outcomes.push(self.branch(fork, &test.when_true, |this| this.block_in(clause)));
            (self.is_fallback, self.is_script) = (was_fallback || usual == Some(true), before.1);
            self.body.flow.learn(&test.when_false);
        }
        if !has_else {
            outcomes.push(self.branch(fork, &[], |_| {}));
        }
        (self.is_fallback, self.is_script) = before;
        self.join(fork, &outcomes);
        self.errors_in(node);
    }

    /// The body is lowered once, as its first round.
    fn loop_statement(&mut self, node: Node<'_>) {
        let items = node.field("right").map(|items| self.expression(items));
        let test = node.field("condition").map(|condition| self.test(condition)).unwrap_or_default();
        let fork = self.body.flow.mark();
        let round = self.branch(fork, &test.when_true, |this| {
            if let Some((target, items)) = node.field("left").zip(items) {
                let item = this.item_of(items, node.has("async"));
                this.bind(target, item, None);
            }
            this.block_in(node);
        });
        self.join(fork, &[round, Some(Vec::new())]);
        if let Some(otherwise) = node.field("alternative") {
            let fork = self.body.flow.mark();
            let unbroken = self.branch(fork, &[], |this| this.block_in(otherwise));
            self.join(fork, &[Some(Vec::new()), unbroken]);
        }
        self.errors_in(node);
    }

    fn try_statement(&mut self, node: Node<'_>) {
        let clauses = |kind: &'static str| node.children().filter(move |clause| clause.kind() == kind);
        let fork = self.body.flow.mark();
        let mut outcomes = vec![self.branch(fork, &[], |this| {
            this.block_in(node);
            clauses("else_clause").for_each(|clause| this.block_in(clause));
        })];
        let was_fallback = replace(&mut self.is_fallback, true);
        for handler in clauses("except_clause") {
            self.excuse_try(handler, node);
            outcomes.push(self.branch(fork, &[], |this| this.handler(handler)));
        }
        self.is_fallback = was_fallback;
        self.join(fork, &outcomes);
        clauses("finally_clause").for_each(|clause| self.block_in(clause));
        self.errors_in(node);
    }

    fn handler(&mut self, node: Node<'_>) {
        for value in node.fields("value") {
            let (caught, target) = aliased(value);
            let class = self.class_test(caught);
            if let Some(target) = target.or(node.field("alias")) {
                let error = self.b.add(Expr::Instance { ty: class });
                self.bind(target, error, None);
            }
        }
        self.block_in(node);
    }

    fn with_statement(&mut self, node: Node<'_>) {
        let items = node.child("with_clause").into_iter().flat_map(Node::children);
        for item in items.filter_map(Node::first_child) {
            let (manager, target) = aliased(item);
            self.excuse_with(manager, node);
            let manager = self.expression(manager);
            let Some(target) = target else { continue };
            let entered = if node.has("async") {
                let pending = self.b.implied_call(manager, "__aenter__", &[]);
                self.awaited(pending)
            } else {
                self.b.implied_call(manager, "__enter__", &[])
            };
            self.bind(target, entered, None);
        }
        self.block_in(node);
        self.errors_in(node);
    }

    /// Lowers what the parser could not fit between the parts of a statement.
    pub fn errors_in(&mut self, node: Node<'_>) {
        node.children().filter(|child| child.kind() == "ERROR").for_each(|error| self.broken(error));
    }
}

/// The two sides of `value as target`.
fn aliased(node: Node<'_>) -> (Node<'_>, Option<Node<'_>>) {
    match (node.kind(), node.first_child()) {
        ("as_pattern", Some(value)) => (value, node.field("alias")),
        ("parenthesized_expression", Some(inner)) => aliased(inner),
        _ => (node, None),
    }
}
