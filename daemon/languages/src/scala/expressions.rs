//! Values. Literals have their types, since those choose among overloads.

use aracne_model::{Expr, ExprId};

use super::TERM;
use super::lowering::Lowering;
use crate::common::Node;
use crate::java::family;

impl Lowering<'_, '_> {
    /// A part of an expression. See also [`Lowering::expression`].
    pub fn operand(&mut self, node: Node<'_>) -> ExprId {
        self.value(node).unwrap_or_else(|| {
            self.definition(node);
            ExprId::UNKNOWN
        })
    }

    fn value(&mut self, node: Node<'_>) -> Option<ExprId> {
        Some(match node.kind() {
            "identifier" | "operator_identifier" => match node.bytes() {
                b"this" | b"super" => self.this(None, node.is("super")),
                b"???" => ExprId::NULL,
                b"" => ExprId::UNKNOWN,
                _ => {
                    let word = family::word(self.b, node);
                    self.b.name(word, family::or_type(node, TERM))
                }
            },
            "field_expression" => self.selection(node.field("value")?, node.field("field")?),
            "postfix_expression" => self.selection(node.first_child()?, node.children().nth(1)?),
            "call_expression" => self.call(node)?,
            "infix_expression" => self.infix(node)?,
            "generic_function" => self.generic(node)?,
            "instance_expression" => self.creation(node)?,
            "wildcard" => self.placeholder(),
            "lambda_expression" => self.lambda(node),
            "colon_argument" if node.field("lambda_start").is_some() => self.lambda(node),
            "case_block" | "indented_cases" => self.partial_function(node),
            "match_expression" => {
                let subject = self.operand(node.field("value")?);
                node.field("body").map_or(ExprId::UNKNOWN, |cases| self.cases(cases, subject))
            }
            "for_expression" => self.comprehension(node)?,
            "block" | "indented_block" => {
                self.b.enter_block();
                let value = self.children(node);
                self.b.leave();
                value
            }
            "parenthesized_expression" | "colon_argument" => self.children(node),
            "prefix_expression" => {
                let value = self.operand(node.first_child()?);
                if node.has("!") { self.b.literal("__boolean") } else { value }
            }
            "if_expression" => {
                self.field(node, "condition");
                let branches = [self.field(node, "consequence"), self.field(node, "alternative")];
                self.b.either(&branches)
            }
            "try_expression" => {
                let value = self.field(node, "body");
                node.children()
                    .filter(|part| part.field_name() != "body")
                    .for_each(|part| _ = self.operand(part));
                value
            }
            "catch_clause" => self.case(node, ExprId::UNKNOWN),
            "throw_expression" | "return_expression" => {
                self.children(node);
                ExprId::NULL
            }
            "assignment_expression" => self.assignment(node)?,
            "ascription_expression" => {
                let value = self.operand(node.first_child()?);
                let ty = self.type_in(node, "type");
                if !ty.is_present() {
                    return Some(value);
                }
                let typed = self.b.instance(ty);
                self.b.expect_with(value, |_| typed);
                typed
            }
            "method_value" => self.operand(node.first_child()?),
            "tuple_expression" => {
                let items: Vec<ExprId> = node.children().map(|item| self.expression(item)).collect();
                self.b.tuple(&items)
            }
            "interpolated_string_expression" => {
                node.child("interpolated_string").map(|text| self.children(text));
                let is_plain =
                    node.field("interpolator").is_some_and(|it| it.is("s") || it.is("f") || it.is("raw"));
                if is_plain { self.b.literal("String") } else { ExprId::UNKNOWN }
            }
            "null_literal" => ExprId::NULL,
            "unit" => self.b.literal("Unit"),
            "string" => self.b.literal("String"),
            "boolean_literal" => self.b.literal("__boolean"),
            "character_literal" => self.b.literal("__char"),
            "integer_literal" => self.b.literal(family::number_type(node, true)),
            "floating_point_literal" => self.b.literal(family::number_type(node, false)),
            _ => return None,
        })
    }

    fn selection(&mut self, object: Node<'_>, name: Node<'_>) -> ExprId {
        if name.is("this") || name.is("super") {
            return self.this(Some(object), name.is("super"));
        }
        let (object, word) = (self.operand(object), family::word(self.b, name));
        if let [b'_', digit @ b'1'..=b'9'] = *name.bytes() {
            return self.b.add(Expr::Element { tuple: object, index: u32::from(digit - b'1') });
        }
        // A case class has these through a companion that nobody wrote.
        if matches!(name.bytes(), b"apply" | b"unapply" | b"tupled" | b"curried") {
            self.b.unchecked(name.span());
        }
        let member = self.b.member(object, word, family::or_type(name, TERM));
        // True also of a receiver that we know nothing of.
        let is_called = name.parent().is_some_and(|selection| selection.field_name() == "function");
        if name.is("toString") && !is_called { self.b.literal("String") } else { member }
    }

    fn generic(&mut self, node: Node<'_>) -> Option<ExprId> {
        let function = node.field("function")?;
        let is_cast =
            function.is("super") || function.field("field").is_some_and(|name| name.is("asInstanceOf"));
        let generic = self.operand(function);
        if !is_cast {
            return Some(self.instantiate(generic, node));
        }
        let ty = node
            .field("type_arguments")
            .and_then(Node::first_child)
            .map_or(ExprId::UNKNOWN, |ty| self.ty(ty));
        Some(self.b.instance(ty))
    }

    fn assignment(&mut self, node: Node<'_>) -> Option<ExprId> {
        let left = node.field("left")?;
        if let Some((object, list)) = left.field("function").zip(left.field("arguments")) {
            // It runs `update`, and not the `apply` that it looks like.
            self.operand(object);
            self.arguments(list);
            self.field(node, "right");
        } else {
            let (target, value) = (self.operand(left), self.field(node, "right"));
            self.b.expect_with(value, |_| target);
        }
        Some(self.b.literal("Unit"))
    }
}
