//! Declarations and statements: the scopes that they open and the variables that they declare.

use aracne_model::{Expr, ExprId, Kind, Spaces};

use super::lowering::Lowering;
use super::types::{parts, variable_spaces};
use crate::common::Node;

impl Lowering<'_, '_> {
    /// Anything unknown or half-written is searched for what it holds.
    pub fn statement(&mut self, node: Node<'_>) {
        let lowered = match node.kind() {
            "namespace_declaration" | "file_scoped_namespace_declaration" => self.namespace(node),
            "using_directive" => self.using(node),
            "class_declaration"
            | "struct_declaration"
            | "record_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "union_declaration" => self.class(node),
            "delegate_declaration" => self.delegate(node),
            "method_declaration"
            | "constructor_declaration"
            | "destructor_declaration"
            | "operator_declaration"
            | "conversion_operator_declaration"
            | "local_function_statement" => self.method(node, None),
            "property_declaration" | "indexer_declaration" | "event_declaration" => self.property(node, None),
            "field_declaration" | "event_field_declaration" => self.fields(node),
            "enum_member_declaration" => self.enum_member(node),
            "extension_declaration" => self.extension(node),
            "foreach_statement" => self.for_each(node),
            _ => return self.simple_statement(node),
        };
        if lowered.is_none() {
            self.children(node);
        }
    }

    fn simple_statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "variable_declaration" => self.locals(node),
            "block" | "for_statement" | "catch_clause" | "using_statement" | "fixed_statement" => {
                self.b.enter_block();
                self.children(node);
                self.b.leave();
            }
            "catch_declaration" => self.designate(node, ExprId::UNKNOWN),
            "switch_statement" => {
                let subject = self.field(node, "value");
                self.b.enter_block();
                for part in node.field("body").into_iter().flat_map(parts).flat_map(parts) {
                    self.pattern(part, subject);
                }
                self.b.leave();
            }
            "return_statement" => self.give_back(parts(node).next()),
            "attribute_list" | "global_attribute" => _ = self.attributes(node),
            "labeled_statement" => parts(node).skip(1).for_each(|body| _ = self.lower(body)),
            "goto_statement" if !node.has("case") => {}
            "modifier" | "break_statement" | "continue_statement" | "extern_alias_directive" => {}
            _ => self.children(node),
        }
    }

    fn extension(&mut self, block: Node<'_>) -> Option<()> {
        for member in parts(block.child("extension_body")?) {
            match member.kind() {
                "property_declaration" | "indexer_declaration" => self.property(member, Some(block)),
                _ => self.method(member, Some(block)),
            };
        }
        Some(())
    }

    pub fn give_back(&mut self, value: Option<Node<'_>>) {
        let (Some(value), function) = (value, self.b.enclosing(Kind::is_callable)) else { return };
        let expected = function.map(|function| Expr::Result { function });
        let value = self.value_like(value, |b| b.add(expected.unwrap_or(Expr::Unknown)));
        self.b.returned(value);
    }

    fn locals(&mut self, node: Node<'_>) {
        let ty = self.type_in(node, "type");
        for declarator in parts(node).filter(|part| part.field_name() != "type") {
            let Some(name) = declarator.field("name") else {
                self.children(declarator);
                continue;
            };
            let local = self.b.declare_named(Kind::Local, name, variable_spaces(node.field("type")));
            let value = self.initial_value(declarator, ty);
            self.b.define(local, ty, value);
        }
    }

    pub fn initial_value(&mut self, declarator: Node<'_>, ty: ExprId) -> ExprId {
        let Some(value) = parts(declarator).skip(1).last() else { return ExprId::UNKNOWN };
        if ty.is_present() { self.value_like(value, |b| b.instance(ty)) } else { self.lower(value) }
    }

    fn for_each(&mut self, node: Node<'_>) -> Option<()> {
        let target = node.field("left")?;
        let collection = self.field(node, "right");
        let element = self.element_of(collection);
        self.b.enter_block();
        if target.kind() == "identifier" {
            let ty = self.type_in(node, "type");
            self.bind(target, ty, element);
        } else {
            self.deconstruct(target, element);
        }
        self.field(node, "body");
        self.b.leave();
        Some(())
    }

    pub fn element_of(&mut self, collection: ExprId) -> ExprId {
        self.b.implied_member(collection, "__element")
    }

    pub fn bind(&mut self, name: Node<'_>, ty: ExprId, value: ExprId) {
        let local = self.b.declare_named(Kind::Local, name, Spaces::VALUE | Spaces::METHOD);
        self.b.define(local, ty, value);
    }

    /// `from … select …`, which gives a sequence of what its last clause does.
    pub fn query(&mut self, node: Node<'_>) -> ExprId {
        self.b.enter_block();
        let mut item = ExprId::UNKNOWN;
        for clause in parts(node) {
            let mut operands = parts(clause).filter(|part| part.field_name().is_empty());
            match (clause.kind(), clause.field("name")) {
                ("identifier", _) => self.bind(clause, ExprId::ABSENT, item),
                ("from_clause" | "join_clause" | "let_clause", Some(name)) => {
                    let source = operands.next().map_or(ExprId::UNKNOWN, |source| self.lower(source));
                    let value = if clause.kind() == "let_clause" { source } else { self.element_of(source) };
                    let ty = self.type_in(clause, "type");
                    self.bind(name, ty, value);
                    for rest in operands {
                        match rest.field("name").filter(|_| rest.kind() == "join_into_clause") {
                            Some(group) => self.bind(group, ExprId::ABSENT, source),
                            None => _ = self.lower(rest),
                        }
                    }
                }
                ("group_clause", _) => {
                    let values: Vec<ExprId> = operands.map(|operand| self.lower(operand)).collect();
                    let types: Vec<ExprId> = values.into_iter().rev().map(|it| self.b.type_of(it)).collect();
                    let group = self.b.builtin_of("IGrouping", &types);
                    item = self.b.instance(group);
                }
                ("select_clause", _) => item = self.inner(clause),
                _ => self.children(clause),
            }
        }
        self.b.leave();
        self.collection_of("IOrderedEnumerable", item)
    }

    pub fn collection_of(&mut self, class: &str, item: ExprId) -> ExprId {
        let item = self.b.type_of(item);
        let ty = self.b.builtin_of(class, &[item]);
        self.b.instance(ty)
    }
}
