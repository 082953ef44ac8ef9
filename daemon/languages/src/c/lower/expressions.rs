//! Statements and expressions.

use aracne_model::{Expr, ExprId, Kind, Spaces};

use super::types::Declarator;
use super::{CALLED, Lowering, NAME};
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

    fn call(&mut self, node: Node<'t>) -> ExprId {
        let (Some(function), Some(list)) = (node.field("function"), node.field("arguments")) else {
            return self.inner(node);
        };
        let is_cast = |name: Node<'_>| {
            matches!(name.bytes(), b"static_cast" | b"dynamic_cast" | b"reinterpret_cast" | b"const_cast")
        };
        let cast_to = match function.kind() {
            "primitive_type" => Some(self.ty(Some(function))),
            "template_function" if function.field("name").is_some_and(is_cast) => {
                self.template_arguments(function).pop()
            }
            _ => None,
        };
        if let Some(ty) = cast_to {
            self.inner(list);
            return self.b.instance(ty);
        }
        let callee =
            if function.kind() == "identifier" { self.path(function, CALLED) } else { self.lower(function) };
        let arguments = self.arguments(list);
        self.b.call(callee, &arguments)
    }

    fn arguments(&mut self, list: Node<'t>) -> Vec<ExprId> {
        let argument =
            |argument: Node<'t>| match argument.field("type").filter(|_| list.kind() == "parameter_list") {
                Some(name) => self.misread_argument(name, Declarator::of(argument.field("declarator"))),
                None => self.lower(argument),
            };
        list.children().map(argument).collect()
    }

    /// An argument of `Lock lock(a, b(c), d[e])`, which the grammar takes for a parameter.
    fn misread_argument(&mut self, name: Node<'t>, declarator: Declarator<'t>) -> ExprId {
        let mut value = self.path(name, if declarator.function().is_some() { CALLED } else { NAME });
        for &layer in declarator.layers.iter().rev() {
            value = match (layer.field("parameters"), layer.field("size")) {
                (Some(list), _) => {
                    let arguments = self.arguments(list);
                    self.b.call(value, &arguments)
                }
                (_, Some(index)) => {
                    self.lower(index);
                    self.b.implied_member(value, "__index")
                }
                _ => ExprId::UNKNOWN,
            };
        }
        // `f(x)` is read as a parameter `x` of the type `f`, and `a * b` as one of the type `a*`.
        match declarator.name.map(|inner| self.path(inner, NAME)) {
            Some(inner) if declarator.layers.is_empty() => self.b.call(value, &[inner]),
            _ => value,
        }
    }

    /// A call of a constructor, with arguments in parentheses or braces.
    pub(super) fn construct(&mut self, class: ExprId, list: Node<'t>) -> ExprId {
        if list.has("initializer_pair") {
            let made = self.b.instance(class);
            self.initializer(list, made);
            return made;
        }
        let arguments = self.arguments(list);
        // Braces may also fill one `initializer_list`.
        if list.kind() == "initializer_list" {
            let start = list.parent().and_then(Node::parent).unwrap_or(list).start();
            self.b.unchecked(aracne_model::Span { start, end: list.start() });
        }
        self.b.construct(class, &arguments)
    }

    /// `{ .name = …, { … } }`, whose designators are references to the fields of `holder`.
    pub(super) fn initializer(&mut self, list: Node<'t>, holder: ExprId) {
        for item in list.children() {
            let (mut part, value) =
                (holder, item.field("value").filter(|_| item.kind() == "initializer_pair"));
            for designator in item.fields("designator") {
                part = match designator.child("field_identifier") {
                    Some(name) => self.path_in(Some(part), name, Spaces::VALUE),
                    None => {
                        self.inner(designator);
                        self.b.implied_member(part, "__index")
                    }
                };
            }
            match value.unwrap_or(item) {
                inner if inner.kind() != "initializer_list" => drop(self.lower(inner)),
                inner if value.is_some() || !inner.has("initializer_pair") => {
                    self.initializer(inner, if value.is_some() { part } else { ExprId::UNKNOWN })
                }
                inner => {
                    let element = self.b.implied_member(holder, "__index");
                    self.initializer(inner, element);
                }
            }
        }
    }

    fn cast(&mut self, node: Node<'t>) -> ExprId {
        let (written, ty) = (node.field("type"), self.ty(node.field("type")));
        match node.field("value") {
            Some(list) if written.is_some_and(|it| it.kind() != "type_descriptor") => {
                self.construct(ty, list)
            }
            value => {
                let made = self.b.instance(ty);
                match value {
                    Some(list) if list.kind() == "initializer_list" => self.initializer(list, made),
                    _ => drop(self.field(node, "value")),
                }
                made
            }
        }
    }

    fn new_object(&mut self, node: Node<'t>) -> ExprId {
        let class = self.ty(node.field("type"));
        for part in ["placement", "declarator"] {
            self.field(node, part);
        }
        match node.field("arguments") {
            Some(list) => drop(self.construct(class, list)),
            None if node.field("declarator").is_some() => {}
            None => drop(self.b.construct(class, &[])),
        }
        let pointer = self.pointer(class);
        self.b.instance(pointer)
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
