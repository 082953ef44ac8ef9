//! Statements: blocks, branches and loops, and the way to each kind of declaration.

use aracne_model::{ExprId, Spaces};

use super::variables::Binding;
use super::{Extent, Home, Lowering};
use crate::common::Node;

impl Lowering<'_, '_> {
    pub(super) fn statements(&mut self, parent: Node<'_>) {
        for child in parent.children() {
            self.statement(child);
        }
    }

    pub(super) fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "expression_statement" => self.expression_statement(node),
            "else_clause" | "throw_statement" => self.statements(node),
            "statement_block" => self.in_block(|this| this.statements(node)),
            "return_statement" => {
                if let Some(value) = node.first_child() {
                    let value = self.expression(value);
                    self.returned(value);
                }
            }
            "if_statement" => self.if_statement(node),
            "for_in_statement" => self.branch(|this| this.in_block(|this| this.for_each(node))),
            "for_statement" | "while_statement" | "do_statement" => {
                self.branch(|this| this.in_block(|this| this.conditional_loop(node)));
            }
            "switch_statement" => self.in_block(|this| this.switch_statement(node)),
            "try_statement" => {
                let was_guarded = std::mem::replace(&mut self.context.is_guarded, true);
                node.children().for_each(|part| self.branch(|this| this.statement(part)));
                self.context.is_guarded = was_guarded;
            }
            "catch_clause" => self.in_block(|this| this.catch_clause(node)),
            "import_statement" => self.import_statement(node),
            "export_statement" => self.export_statement(node),
            _ => self.declaration(node, Extent::of(node)),
        }
    }

    /// Anything that may follow `export`.
    pub(super) fn declaration(&mut self, node: Node<'_>, extent: Extent<'_>) {
        match node.kind() {
            "lexical_declaration" | "variable_declaration" | "using_declaration" => {
                self.variables(node, extent);
            }
            "function_declaration" | "generator_function_declaration" | "function_signature" => {
                let name = self.name_of(node);
                self.named_function(Home::Block, name, node, extent);
            }
            "class_declaration" | "abstract_class_declaration" => {
                let name = self.name_of(node);
                self.class(Home::Block, name, node, extent);
            }
            "interface_declaration" => self.interface(node, extent, None),
            "type_alias_declaration" => self.type_alias(node, extent),
            "enum_declaration" => self.enumeration(node, extent),
            "internal_module" | "module" => self.namespace(node),
            "ambient_declaration" => self.ambient(node, extent),
            "import_alias" => self.import_alias(node, extent),
            _ => _ = self.expression(node),
        }
    }

    /// A loop's condition holds in all that is written after it.
    fn conditional_loop(&mut self, node: Node<'_>) {
        for part in node.children() {
            if part.field_name() == "condition" {
                let test = self.test(part);
                self.assume(&test.when_true);
            } else {
                self.statement(part);
            }
        }
    }

    fn for_each(&mut self, node: Node<'_>) {
        let source = self.optional(node.field("right"));
        let mut item = if node.has("of") { self.element_of(source) } else { self.b.literal("String") };
        if node.has("await") {
            item = self.awaited(item);
        }
        if let Some(left) = node.field("left") {
            match node.field("kind") {
                Some(keyword) => self.bind(left, item, Binding::of(keyword, Extent::of(left))),
                None => self.assign_to(left, item),
            }
        }
        node.fields("body").for_each(|body| self.statement(body));
    }

    fn catch_clause(&mut self, node: Node<'_>) {
        self.annotation(node.field("type"));
        if let Some(parameter) = node.field("parameter") {
            self.bind(parameter, ExprId::UNKNOWN, Binding::local(parameter));
        }
        node.fields("body").for_each(|body| self.statements(body));
    }

    /// What `for … of` takes from a value.
    pub(super) fn element_of(&mut self, source: ExprId) -> ExprId {
        let direct = self.b.implied_member(source, "__element");
        let name = self.b.made_up("[Symbol.iterator]");
        let method = self.b.member(source, name, Spaces::VALUE);
        let iterator = self.b.call(method, &[]);
        let iterated = self.b.implied_member(iterator, "__element");
        self.b.prefer(direct, iterated)
    }
}
