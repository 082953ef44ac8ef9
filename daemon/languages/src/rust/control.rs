//! Branches and loops, and the values that they give.

use aracne_model::{Expr, ExprId};

use super::lowering::Lowering;
use super::types::Exprs;
use crate::common::Node;

impl Lowering<'_, '_> {
    /// A `loop` has the value of a `break` in it.
    pub fn endless_loop(&mut self, node: Node<'_>) -> ExprId {
        let outer = std::mem::take(&mut self.breaks);
        self.expression_in(node, "body");
        let values = std::mem::replace(&mut self.breaks, outer);
        self.branches(values.into_iter())
    }

    pub fn conditional(&mut self, node: Node<'_>) -> ExprId {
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

    pub fn for_loop(&mut self, node: Node<'_>) -> ExprId {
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
