//! Any node, by its kind.

use aracne_model::{Expr, ExprId, Kind, Spaces, SymbolId};

use super::lowering::{Lowering, READ};
use super::types::is_type;
use crate::common::Node;

impl Lowering<'_, '_> {
    /// Gives its value, if it has one.
    pub fn lower(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "simple_identifier" | "navigation_expression" | "prefix_expression" => self.operand(node, READ),
            "call_expression" | "constructor_expression" => self.call(node),
            "self_expression" => self.with_class(|class| Expr::This { class }),
            "super_expression" => self.with_class(|class| Expr::Super { class }),
            "lambda_literal" => self.closure(node),
            "array_literal" | "dictionary_literal" => self.collection(node, false),
            "boolean_literal" => self.b.literal("Bool"),
            "line_string_literal" | "multi_line_string_literal" => {
                self.inner(node);
                self.literal(node, "String")
            }
            "integer_literal" => self.literal(node, "Int"),
            "real_literal" => self.literal(node, "Double"),
            "interpolated_expression" | "value_argument" => self.field(node, "value"),
            "postfix_expression" => node.field("target").map_or(ExprId::UNKNOWN, |it| self.operand(it, READ)),
            "try_expression" | "await_expression" | "directly_assignable_expression" => self.inner(node),
            "tuple_expression" => match node.fields("value").map(|it| self.lower(it)).collect::<Vec<_>>()[..]
            {
                [only] => only,
                ref items => self.b.tuple(items),
            },
            "as_expression" => {
                self.field(node, "expr");
                let ty = self.written_type(node);
                self.b.instance(ty)
            }
            "ternary_expression" => {
                let like = if self.expected.0 == node.start() { self.expected.1 } else { ExprId::UNKNOWN };
                self.field(node, "condition");
                let branches =
                    node.fields("if_true").chain(node.fields("if_false")).filter(|it| it.is_named());
                let values: Vec<ExprId> = branches.map(|it| self.lower_like(it, like)).collect();
                self.b.either(&values)
            }
            "nil_coalescing_expression" => {
                let (first, second) = self.operands(node);
                self.b.prefer(first, second)
            }
            "assignment" | "equality_expression" | "comparison_expression" | "infix_expression" => {
                self.operands(node);
                ExprId::UNKNOWN
            }
            "key_path_expression" => node.child("type_identifier").map_or(ExprId::UNKNOWN, |root| {
                let ty = self.identifier(root, Spaces::TYPE);
                self.b.instance(ty)
            }),
            "statements" => {
                self.b.enter_block();
                let value = self.inner(node);
                self.b.leave();
                value
            }
            _ if is_type(&node) => self.ty(node),
            _ => {
                self.statement(node);
                ExprId::UNKNOWN
            }
        }
    }

    fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "import_declaration" => _ = self.import(node),
            "class_declaration" | "protocol_declaration" => _ = self.type_declaration(node),
            "function_declaration"
            | "protocol_function_declaration"
            | "init_declaration"
            | "deinit_declaration"
            | "subscript_declaration" => _ = self.function(node),
            "property_declaration" | "protocol_property_declaration" => self.properties(node),
            "typealias_declaration" | "associatedtype_declaration" => _ = self.alias(node),
            "enum_entry" => self.cases(node),
            "if_statement" | "guard_statement" | "while_statement" => self.branch(node),
            "for_statement" => self.each(node),
            "switch_statement" => self.switch(node),
            "catch_block" => self.arm(node, ExprId::UNKNOWN),
            "control_transfer_statement" if node.has("return") => {
                if let Some((result, function)) =
                    node.field("result").zip(self.b.enclosing(Kind::is_callable))
                {
                    let like = self.b.add(Expr::Result { function });
                    let value = self.lower_like(result, like);
                    self.b.returned(value);
                }
            }
            "directive"
            | "availability_condition"
            | "operator_declaration"
            | "precedence_group_declaration"
            | "macro_declaration" => {}
            _ => _ = self.inner(node),
        }
    }

    /// The two sides of an operator. The left says what a `.member` on the right is of.
    fn operands(&mut self, node: Node<'_>) -> (ExprId, ExprId) {
        let mut sides = node.children().filter(|it| !matches!(it.kind(), "custom_operator" | "?"));
        let left = sides.next().map_or(ExprId::UNKNOWN, |it| self.lower(it));
        (left, sides.fold(ExprId::UNKNOWN, |_, it| self.lower_like(it, left)))
    }

    /// As an argument, a literal takes the type of its parameter, so it rules none out.
    fn literal(&mut self, node: Node<'_>, class: &str) -> ExprId {
        let is_argument = node.parent().is_some_and(|it| {
            matches!(it.kind(), "value_argument" | "prefix_expression" | "ternary_expression")
        });
        if is_argument { ExprId::UNKNOWN } else { self.b.literal(class) }
    }

    pub fn identifier(&mut self, node: Node<'_>, spaces: Spaces) -> ExprId {
        if node.is("Self") {
            return self.own_type();
        }
        let word = self.word(node);
        if self.implicit.0 != node.start() {
            return self.b.name(word, spaces);
        }
        // `.none` and `.some` are those of an optional, which we take for what it wraps.
        self.b.unchecked(node.span());
        self.b.member(self.implicit.1, word, spaces)
    }

    fn with_class(&mut self, expr: fn(SymbolId) -> Expr) -> ExprId {
        self.b.enclosing(Kind::holds_methods).map_or(ExprId::UNKNOWN, |class| self.b.add(expr(class)))
    }

    pub fn own_type(&mut self) -> ExprId {
        let this = self.with_class(|class| Expr::This { class });
        self.b.type_of(this)
    }
}
