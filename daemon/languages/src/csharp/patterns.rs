//! Patterns and deconstruction: the variables that they declare, and the members that they name.

use aracne_model::{Expr, ExprId, Spaces};

use super::lowering::Lowering;
use super::members::component_name;
use super::types::parts;
use crate::common::Node;

impl Lowering<'_, '_> {
    /// What is no pattern is lowered as it is, and gives its value.
    pub fn pattern(&mut self, node: Node<'_>, subject: ExprId) -> ExprId {
        match node.kind() {
            "declaration_pattern" | "var_pattern" | "type_pattern" => self.designate(node, subject),
            "recursive_pattern" => self.recursive(node, subject),
            // A bare name may be a constant or a type.
            "constant_pattern" => parts(node).for_each(|name| _ = self.value_or_type(name)),
            "list_pattern" => {
                let element = self.element_of(subject);
                parts(node)
                    .filter(|it| it.field_name().is_empty())
                    .for_each(|it| _ = self.pattern(it, element));
                node.field("name").into_iter().for_each(|name| self.bind(name, ExprId::ABSENT, subject));
            }
            kind if kind.ends_with("_pattern") => {
                parts(node).for_each(|inner| _ = self.pattern(inner, subject))
            }
            _ => return self.lower(node),
        }
        ExprId::UNKNOWN
    }

    /// `Cart cart`, `var (a, b)`: declares the names, for this value unless a type is written.
    pub fn designate(&mut self, node: Node<'_>, value: ExprId) {
        let ty = self.type_in(node, "type");
        if let Some(name) = node.field("name") {
            self.bind(name, ty, value);
        }
        if let Some(names) = node.child("parenthesized_variable_designation") {
            self.deconstruct(names, value);
        }
    }

    pub fn deconstruct(&mut self, target: Node<'_>, value: ExprId) {
        match target.kind() {
            "declaration_expression" => self.designate(target, value),
            "identifier" if target.field_name() == "name" => self.bind(target, ExprId::ABSENT, value),
            "argument" => parts(target).last().into_iter().for_each(|inner| self.deconstruct(inner, value)),
            "parenthesized_variable_designation" | "tuple_expression" => {
                for (index, part) in parts(target).enumerate() {
                    let component = self.component(value, index);
                    self.deconstruct(part, component);
                }
            }
            _ => _ = self.lower(target),
        }
    }

    fn component(&mut self, value: ExprId, index: usize) -> ExprId {
        let item = self.b.add(Expr::Element { tuple: value, index: index as u32 });
        let field = self.b.implied_member(value, &component_name(index));
        self.b.prefer(item, field)
    }

    fn recursive(&mut self, node: Node<'_>, subject: ExprId) {
        let ty = self.type_in(node, "type");
        let value = if ty.is_present() { self.b.instance(ty) } else { subject };
        for clause in parts(node).filter(|part| part.kind().ends_with("_clause")) {
            for (index, subpattern) in parts(clause).enumerate() {
                let inner = match parts(subpattern).next().filter(|_| subpattern.has(":")) {
                    Some(path) if clause.kind() == "property_pattern_clause" => {
                        self.property_path(value, path)
                    }
                    _ => self.component(value, index),
                };
                parts(subpattern).last().map(|pattern| self.pattern(pattern, inner));
            }
        }
        if let Some(name) = node.field("name") {
            self.bind(name, ExprId::ABSENT, value);
        }
    }

    pub fn property_path(&mut self, value: ExprId, path: Node<'_>) -> ExprId {
        let (object, name) = match path.field("expression").zip(path.field("name")) {
            Some((outer, name)) => (self.property_path(value, outer), name),
            None => (value, path),
        };
        let word = self.b.word(name);
        self.b.member(object, word, Spaces::VALUE)
    }

    pub fn switch(&mut self, node: Node<'_>) -> ExprId {
        let mut all = parts(node);
        let subject = all.next().map_or(ExprId::UNKNOWN, |subject| self.lower(subject));
        let mut values = Vec::new();
        for arm in all {
            self.b.enter_block();
            values.push(parts(arm).fold(ExprId::UNKNOWN, |_, part| self.pattern(part, subject)));
            self.b.leave();
        }
        self.b.either(&values)
    }
}
