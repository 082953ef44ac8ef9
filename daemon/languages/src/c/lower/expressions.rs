//! Statements and expressions.

use aracne_model::{Expr, ExprId, Kind, Spaces};

use super::{Lowering, NAME};
use crate::common::Node;

impl<'t> Lowering<'_, '_, 't> {
    /// Any node. Gives its value, if it has one.
    pub(super) fn lower(&mut self, node: Node<'t>) -> ExprId {
        match node.kind() {
            "identifier" | "qualified_identifier" | "template_function" => self.path(node, NAME),
            "field_expression" => self.access(node),
            "call_expression" => self.call(node),
            "number_literal" | "char_literal" | "string_literal" | "raw_string_literal" => {
                self.literal(node.bytes())
            }
            "concatenated_string" => {
                self.inner(node);
                self.literal(b"\"")
            }
            "true" | "false" => self.b.literal("__bool"),
            "null" => ExprId::NULL,
            "this" => {
                let this = self.this();
                self.address(this)
            }
            "binary_expression" => self.binary(node),
            "unary_expression" if node.has("!") => {
                self.inner(node);
                self.b.literal("__bool")
            }
            "parenthesized_expression"
            | "unary_expression"
            | "update_expression"
            | "assignment_expression" => self.inner(node),
            "pointer_expression" => {
                let operand = self.inner(node);
                if node.has("&") { self.address(operand) } else { self.b.implied_member(operand, "__star") }
            }
            "subscript_expression" => {
                let indexed = self.inner(node);
                self.b.implied_member(indexed, "__index")
            }
            "conditional_expression" => {
                self.field(node, "condition");
                let branches = [self.field(node, "consequence"), self.field(node, "alternative")];
                self.b.either(&branches)
            }
            "cast_expression" | "compound_literal_expression" => self.cast(node),
            "sizeof_expression" => {
                self.inner(node);
                self.b.literal("__unsigned_long")
            }
            "offsetof_expression" => {
                let ty = self.ty(node.field("type"));
                let holder = self.b.instance(ty);
                node.field("member")
                    .into_iter()
                    .for_each(|it| _ = self.path_in(Some(holder), it, Spaces::VALUE));
                self.b.literal("__unsigned_long")
            }
            "new_expression" => self.new_object(node),
            "lambda_expression" => self.lambda(node),
            "parameter_pack_expansion" => {
                let value = self.inner(node);
                self.b.add(Expr::Spread { value })
            }
            "type_descriptor" => self.ty(Some(node)),
            _ => {
                self.statement(node);
                ExprId::UNKNOWN
            }
        }
    }

    fn statement(&mut self, node: Node<'t>) {
        match node.kind() {
            "declaration" | "field_declaration" => self.declaration(node),
            "function_definition" => self.definition(node),
            "type_definition" => drop(self.typedef(node)),
            "alias_declaration" | "concept_definition" => drop(self.alias(node)),
            "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier" => {
                self.lone_type(node, node)
            }
            "namespace_definition" => drop(self.namespace(node)),
            "using_declaration" | "namespace_alias_definition" => drop(self.using(node)),
            "declaration_list" => self.members(node, node.end()),
            "access_specifier" => self.is_private = node.is("private"),
            "friend_declaration" => self.friend(node),
            "field_initializer" => drop(self.member_initializer(node)),
            "template_declaration" => {
                self.template = self.template.or(Some(node));
                node.children()
                    .filter(|it| it.field_name().is_empty())
                    .last()
                    .into_iter()
                    .for_each(|it| _ = self.lower(it));
                self.template = None;
            }
            "return_statement" => {
                let value = self.inner(node);
                self.b.returned(value);
            }
            "compound_statement" | "if_statement" | "for_statement" | "while_statement"
            | "switch_statement" => {
                self.b.enter_block();
                self.inner(node);
                self.b.leave();
            }
            "for_range_loop" | "catch_clause" => {
                self.b.enter_block();
                self.field(node, "initializer");
                self.bound_by(node);
                self.field(node, "body");
                self.b.leave();
            }
            "attribute_declaration" | "template_instantiation" => {}
            _ => drop(self.inner(node)),
        }
    }

    /// Declares the variable of a range's loop, or of a handler.
    fn bound_by(&mut self, node: Node<'t>) -> Option<()> {
        let range = self.field(node, "right");
        let item = self.b.implied_member(range, "__each");
        let (ty, declarator) =
            self.parameter_type(node.field("parameters").map_or(Some(node), Node::first_child)?);
        let name = declarator.name?;
        if name.kind() == "structured_binding_declarator" {
            self.bindings(name, item);
        } else {
            let word = self.b.word(name);
            let local = self.declare(Kind::Local, word, Spaces::VALUE);
            let symbol = self.b.symbol(local);
            (symbol.ty, symbol.value) = (ty, item);
        }
        Some(())
    }

    pub(super) fn field(&mut self, node: Node<'t>, name: &'static str) -> ExprId {
        node.field(name).map_or(ExprId::UNKNOWN, |child| self.lower(child))
    }

    /// The value of the first child. The others are lowered for their references.
    pub(super) fn inner(&mut self, node: Node<'t>) -> ExprId {
        node.children().map(|child| self.lower(child)).reduce(|first, _| first).unwrap_or(ExprId::UNKNOWN)
    }

    pub(super) fn literal(&mut self, text: &[u8]) -> ExprId {
        let ends_in = |letters: &[u8]| text.iter().rev().take(3).any(|it| letters.contains(it));
        let is_decimal = !text.starts_with(b"0x") && !text.starts_with(b"0X");
        let class = match text {
            _ if text.ends_with(b"\"") && text[0] == b'"' => {
                let string = self.string.unwrap_or_else(|| {
                    let letter = self.b.literal("__char");
                    self.address(letter)
                });
                return *self.string.insert(string);
            }
            [b'\'', ..] => "__char",
            b"0" => "__zero",
            _ if !text.first().is_some_and(|it| it.is_ascii_digit() || b"-+.".contains(it)) => {
                return ExprId::UNKNOWN;
            }
            _ if is_decimal && ends_in(b"fF") => "__float",
            _ if is_decimal && text.iter().any(|it| b".eE".contains(it)) => "__double",
            _ if ends_in(b"lL") => {
                if ends_in(b"uU") {
                    "__unsigned_long"
                } else {
                    "__long"
                }
            }
            _ => {
                if ends_in(b"uU") {
                    "__unsigned"
                } else {
                    "__int"
                }
            }
        };
        self.b.literal(class)
    }

    /// What `this` points to.
    pub(super) fn this(&mut self) -> ExprId {
        self.b
            .enclosing(Kind::holds_methods)
            .map_or(ExprId::UNKNOWN, |class| self.b.add(Expr::This { class }))
    }

    fn address(&mut self, value: ExprId) -> ExprId {
        let target = self.b.type_of(value);
        let pointer = self.pointer(target);
        self.b.instance(pointer)
    }

    fn access(&mut self, node: Node<'t>) -> ExprId {
        let object = match node.field("argument") {
            Some(this) if this.kind() == "this" && self.mode.is_cpp => self.this(),
            _ if node.has("->") => {
                let pointer = self.field(node, "argument");
                self.b.implied_member(pointer, "__arrow")
            }
            _ => self.field(node, "argument"),
        };
        match node.field("field") {
            Some(name) if node.has(".*") || name.kind() == "qualified_identifier" => self.path(name, NAME),
            Some(name) => self.path_in(Some(object), name, Spaces::VALUE),
            None => ExprId::UNKNOWN,
        }
    }

    fn binary(&mut self, node: Node<'t>) -> ExprId {
        let left = self.inner(node);
        match node.field("operator").map_or("", Node::kind) {
            "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" => self.b.literal("__bool"),
            // The difference of two pointers is no pointer.
            "-" if node.field("right").is_some_and(|it| it.kind() != "number_literal") => ExprId::UNKNOWN,
            "+" | "-" | "*" | "/" | "%" => self.b.implied_member(left, "__sum"),
            _ => ExprId::UNKNOWN,
        }
    }
}
