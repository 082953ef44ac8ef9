//! Narrowing: what tests and assignments tell about a variable in the code that follows.

use aracne_model::{ExprId, TextId};

use super::{Lowering, bare, dotted};
use crate::common::Node;

/// Each use of a name searches what is known, so only this much is remembered.
const MAX_KNOWN: usize = 96;

type Known = Vec<(TextId, ExprId)>;

/// A lowered condition, and what each outcome proves.
pub(super) struct Test {
    pub value: ExprId,
    pub when_true: Known,
    pub when_false: Known,
}

impl Test {
    pub fn plain(value: ExprId) -> Test {
        Test { value, when_true: Vec::new(), when_false: Vec::new() }
    }

    fn negated(self) -> Test {
        Test { value: self.value, when_true: self.when_false, when_false: self.when_true }
    }
}

impl Lowering<'_, '_> {
    pub(super) fn if_statement(&mut self, node: Node<'_>) {
        let Some(condition) = node.field("condition") else { return self.statements(node) };
        let test = self.test(condition);
        let (consequence, alternative) = (node.field("consequence"), node.field("alternative"));
        for (known, arm) in [(&test.when_true, consequence), (&test.when_false, alternative)] {
            self.given(known, |this| arm.into_iter().for_each(|arm| this.statement(arm)));
        }
        node.children().filter(|part| part.field_name().is_empty()).for_each(|part| self.statement(part));
        if consequence.is_some_and(leaves) {
            self.assume(&test.when_false);
        } else if alternative.is_some_and(leaves) {
            self.assume(&test.when_true);
        }
    }

    pub(super) fn ternary(&mut self, node: Node<'_>) -> ExprId {
        let Some(condition) = node.field("condition") else { return self.unknown(node) };
        let test = self.test(condition);
        let first = self.given(&test.when_true, |this| this.optional(node.field("consequence")));
        let second = self.given(&test.when_false, |this| this.optional(node.field("alternative")));
        self.b.either(&[first, second])
    }

    pub(super) fn test(&mut self, node: Node<'_>) -> Test {
        match (node.kind(), node.first_child()) {
            ("parenthesized_expression", Some(inner)) if node.children().count() == 1 => self.test(inner),
            ("unary_expression", Some(inner)) if node.has("!") => {
                Test { value: self.b.literal("Boolean"), ..self.test(inner).negated() }
            }
            ("binary_expression", _) => self.binary(node),
            ("call_expression", _) => self.guard_call(node),
            _ => {
                self.may_be_absent(node);
                Test::plain(self.expression(node))
            }
        }
    }

    pub(super) fn binary(&mut self, node: Node<'_>) -> Test {
        let (Some(left), Some(operator), Some(right), false) =
            (node.field("left"), node.field("operator"), node.field("right"), node.has("ERROR"))
        else {
            return Test::plain(self.unknown(node));
        };
        match operator.kind() {
            "&&" => self.conjunction(left, right, false),
            "||" => self.conjunction(left, right, true),
            "===" | "==" if left.has("typeof") => self.typeof_test(left, right),
            "!==" | "!=" if left.has("typeof") => self.typeof_test(left, right).negated(),
            operator => {
                let (first, second) = (self.expression(left), self.expression(right));
                match operator {
                    "instanceof" => self.type_test(left, first, second),
                    "in" => self.key_test(right, second),
                    "===" | "==" => self.tag_test(left, first, right),
                    "!==" | "!=" => self.tag_test(left, first, right).negated(),
                    "??" => Test::plain(self.b.either(&[first, second])),
                    "+" => Test::plain(self.b.literal("String")),
                    _ => Test::plain(self.b.literal("Number")),
                }
            }
        }
    }

    /// `a && b`, or `a || b` as `!(!a && !b)`.
    fn conjunction(&mut self, left: Node<'_>, right: Node<'_>, is_or: bool) -> Test {
        let turn = |test: Test| if is_or { test.negated() } else { test };
        let mut first = turn(self.test(left));
        let second = turn(self.given(&first.when_true, |this| this.test(right)));
        let value = if is_or { self.b.either(&[first.value, second.value]) } else { second.value };
        first.when_true.extend(second.when_true);
        first.when_true.truncate(MAX_KNOWN);
        // It fails where either side does, so a variable is then one of the two things.
        let when_false = match (first.when_false.last(), second.when_false.last()) {
            (Some(&(path, one)), Some(&(other_path, other))) if path == other_path => {
                vec![(path, self.b.either(&[one, other]))]
            }
            _ => Vec::new(),
        };
        turn(Test { value, when_true: first.when_true, when_false })
    }

    /// The key under which a name, or a member of a name or of `this`, is narrowed.
    pub(super) fn path(&mut self, node: Node<'_>) -> Option<TextId> {
        let node = bare(node);
        if node.kind() == "identifier" {
            return Some(self.b.word(node).text);
        }
        let is_simple = node.kind() == "this"
            || dotted(node).is_some_and(|(object, _)| {
                matches!(object.kind(), "identifier" | "this" | "member_expression")
            });
        is_simple.then(|| {
            let path = self.b.word(node).text;
            self.narrowed_paths.insert(self.bytes(node.span()), path);
            path
        })
    }

    /// What is known here of `this` or a member, else `value`.
    pub(super) fn narrowed(&self, node: Node<'_>, value: ExprId) -> ExprId {
        if self.narrowing.is_empty() || node.bytes().len() > 128 {
            return value;
        }
        self.narrowed_paths.get(node.bytes()).and_then(|&path| self.narrowing.get(path)).unwrap_or(value)
    }

    pub(super) fn assume(&mut self, known: &[(TextId, ExprId)]) {
        for &(path, value) in known {
            if self.narrowing.mark() < MAX_KNOWN {
                self.narrowing.set(path, value);
            } else {
                self.forget(path);
            }
        }
    }

    pub(super) fn forget(&mut self, path: TextId) {
        if self.narrowing.get(path).is_some() {
            self.narrowing.set(path, ExprId::ABSENT);
        }
    }

    /// Lowers code that may not run. What it assigned is uncertain afterwards.
    pub(super) fn branch<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.given(&[], lower)
    }

    pub(super) fn given<T>(&mut self, known: &[(TextId, ExprId)], lower: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.narrowing.mark();
        self.assume(known);
        let assumed = self.narrowing.mark();
        let result = lower(self);
        let changed = self.narrowing.undo(assumed);
        self.narrowing.undo(before);
        for (path, _) in changed {
            self.forget(path);
        }
        result
    }
}

/// Whether control never reaches the end of this statement.
pub(super) fn leaves(node: Node<'_>) -> bool {
    match node.kind() {
        "return_statement" | "throw_statement" | "continue_statement" | "break_statement" => true,
        "statement_block" | "else_clause" => node.children().last().is_some_and(leaves),
        _ => false,
    }
}
