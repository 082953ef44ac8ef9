//! Destructuring, in declarations and in assignments.

use aracne_model::{Expr, ExprId, Spaces};

use super::Lowering;
use super::variables::Binding;
use crate::common::Node;

impl Lowering<'_, '_> {
    /// Declares the names of a pattern as the parts of `value`.
    pub(super) fn bind(&mut self, pattern: Node<'_>, value: ExprId, binding: Binding<'_>) {
        self.take_apart(pattern, value, &mut |this, target, value| {
            if !matches!(target.kind(), "identifier" | "shorthand_property_identifier_pattern") {
                return this.statement(target);
            }
            let name = this.b.word(target);
            if binding.is_import && matches!(this.b.facts().expr(value), Expr::Member { .. }) {
                let id = this.declare_import(binding.home, name, binding.extent.span());
                this.b.symbol(id).value = value;
            } else {
                let id = this.declare_variable(binding, name);
                this.add_value(id, value);
            }
        });
    }

    /// Gives `leaf` each target of a pattern with its part of `value`.
    pub(super) fn take_apart(
        &mut self,
        pattern: Node<'_>,
        value: ExprId,
        leaf: &mut dyn FnMut(&mut Self, Node<'_>, ExprId),
    ) {
        match pattern.kind() {
            "object_pattern" => {
                for part in pattern.children() {
                    let key = part.field("key").or_else(|| part.field("left")).unwrap_or(part);
                    let member = match key.kind() {
                        "rest_pattern" | "ERROR" => value,
                        "computed_property_name" => {
                            self.statements(key);
                            self.b.implied_member(value, "__index")
                        }
                        _ => {
                            let name = self.spelling(key);
                            self.b.member(value, name, Spaces::VALUE | Spaces::TYPE)
                        }
                    };
                    self.take_apart(part.field("value").unwrap_or(part), member, leaf);
                }
            }
            "array_pattern" => {
                let mut index = 0;
                for part in pattern.all_children().filter(|part| !part.is_comment()) {
                    index += u32::from(part.kind() == ",");
                    if part.is_named() {
                        let item =
                            if part.kind() == "rest_pattern" { value } else { self.item(value, index) };
                        self.take_apart(part, item, leaf);
                    }
                }
            }
            "assignment_pattern" | "object_assignment_pattern" => {
                let default = self.optional(pattern.field("right"));
                let value = self.or_default(value, default, pattern.field("right"));
                pattern.fields("left").for_each(|left| self.take_apart(left, value, leaf));
            }
            "rest_pattern" => pattern.children().for_each(|inner| self.take_apart(inner, value, leaf)),
            _ => leaf(self, pattern, value),
        }
    }

    fn or_default(&mut self, value: ExprId, default: ExprId, written: Option<Node<'_>>) -> ExprId {
        if written.is_some_and(tells_type) { self.b.prefer(value, default) } else { value }
    }

    /// Item number `index` of a tuple, or any item of another collection.
    pub(super) fn item(&mut self, tuple: ExprId, index: u32) -> ExprId {
        let exact = self.b.add(Expr::Element { tuple, index });
        let any = self.b.implied_member(tuple, "__element");
        self.b.prefer(exact, any)
    }
}

/// Whether a default value says what callers pass. A stand-in such as `{}` or a no-op function does not.
pub(super) fn tells_type(default: Node<'_>) -> bool {
    !matches!(default.kind(), "object" | "null" | "undefined" | "arrow_function" | "function_expression")
}
