//! Statements and patterns: the scopes that they open and the variables that they declare.

use aracne_model::{Expr, ExprId, Kind, Spaces};

use super::classes::component_name;
use super::lowering::Lowering;
use crate::common::Node;

impl<'t> Lowering<'_, '_, 't> {
    /// A declaration or a statement. Anything unknown or half-written is searched for what it holds.
    pub fn statement(&mut self, node: Node<'t>) {
        let lowered = match node.kind() {
            "class_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "record_declaration"
            | "annotation_type_declaration" => self.class(node),
            "method_declaration" | "constructor_declaration" | "annotation_type_element_declaration" => {
                self.method(node)
            }
            "enum_constant" => self.enum_constant(node),
            "enhanced_for_statement" => self.for_each(node),
            "resource" | "catch_formal_parameter" => self.lone_variable(node),
            _ => return self.simple_statement(node),
        };
        if lowered.is_none() {
            self.children(node);
        }
    }

    fn simple_statement(&mut self, node: Node<'t>) {
        let is_member = || self.b.facts().symbol(self.b.current()).kind.holds_methods();
        match node.kind() {
            "package_declaration" => self.package(node),
            "import_declaration" => self.defer_import(node),
            "annotation" | "marker_annotation" => self.annotation(node),
            "field_declaration" | "constant_declaration" => self.fields(node),
            "static_initializer" | "block" if is_member() => self.initialiser(node),
            "local_variable_declaration" => self.locals(node),
            "explicit_constructor_invocation" => self.constructor_call(node),
            "block"
            | "constructor_body"
            | "for_statement"
            | "catch_clause"
            | "try_with_resources_statement" => {
                self.b.enter_block();
                self.children(node);
                self.b.leave();
            }
            "if_statement" | "while_statement" => self.conditional(node),
            "return_statement" => {
                let value = self.inner(node);
                self.b.returned(value);
            }
            "yield_statement" => {
                let value = self.inner(node);
                self.yielded.push(value);
            }
            "labeled_statement" => node.children().skip(1).for_each(|body| _ = self.lower(body)),
            "module_declaration" => self.module(node),
            // A compact constructor is lowered with its record's components.
            "break_statement" | "continue_statement" | "compact_constructor_declaration" => {}
            _ => self.children(node),
        }
    }

    /// Of a module's directives, only `uses` and `provides` name types.
    fn module(&mut self, node: Node<'t>) {
        let directives = node.field("body").into_iter().flat_map(Node::children);
        for ty in directives.filter(|it| it.has("uses") || it.has("provides")).flat_map(Node::children) {
            self.type_named(ty);
        }
    }

    /// A pattern's variable ends with the branch that it guards, unless the test is negated.
    fn conditional(&mut self, node: Node<'t>) {
        let is_negated = node.field("condition").is_some_and(negates);
        if !is_negated {
            self.b.enter_block();
        }
        for part in node.children().filter(|part| part.field_name() != "alternative") {
            self.lower(part);
        }
        if !is_negated {
            self.b.leave();
        }
        self.field(node, "alternative");
    }

    fn locals(&mut self, node: Node<'t>) {
        self.modifiers(node);
        let written = self.declared_type(node.field("type"));
        for part in node.children() {
            match part.kind() {
                "variable_declarator" => drop(self.local(part, written)),
                "ERROR" => self.children(part),
                _ => {}
            }
        }
    }

    fn lone_variable(&mut self, node: Node<'t>) -> Option<()> {
        node.field("name")?;
        self.modifiers(node);
        let written = self.declared_type(node.field("type").or(node.child("catch_type")));
        self.local(node, written)
    }

    fn local(&mut self, declarator: Node<'t>, written: ExprId) -> Option<()> {
        let local = self.declare(Kind::Local, declarator.field("name")?, Spaces::VALUE);
        let ty = self.with_dimensions(written, declarator);
        self.b.symbol(local).ty = ty;
        let value = self.initial_value(declarator, ty);
        if !ty.is_present() {
            self.b.symbol(local).value = value;
        }
        Some(())
    }

    pub fn initial_value(&mut self, declarator: Node<'t>, ty: ExprId) -> ExprId {
        let value = self.field(declarator, "value");
        self.b.expect_with(value, |b| b.instance(ty));
        value
    }

    fn for_each(&mut self, node: Node<'t>) -> Option<()> {
        let name = node.field("name")?;
        let collection = self.field(node, "value");
        self.b.enter_block();
        self.modifiers(node);
        let written = self.declared_type(node.field("type"));
        let ty = self.with_dimensions(written, node);
        let element = self.b.implied_member(collection, "__element");
        self.bind(name, ty, element);
        self.field(node, "body");
        self.b.leave();
        Some(())
    }

    pub fn bind(&mut self, name: Node<'t>, ty: ExprId, value: ExprId) {
        let local = self.declare(Kind::Local, name, Spaces::VALUE);
        let symbol = self.b.symbol(local);
        if ty.is_present() { symbol.ty = ty } else { symbol.value = value }
    }

    /// Declares the variables of a pattern that is matched against `subject`.
    pub fn pattern(&mut self, node: Node<'t>, subject: ExprId) -> Option<()> {
        let first = node.first_child()?;
        match node.kind() {
            "pattern" => self.pattern(first, subject)?,
            "record_pattern" => {
                let ty = self.type_named(first);
                let record = self.b.instance(ty);
                for (index, component) in node.child("record_pattern_body")?.children().enumerate() {
                    let value = self.b.implied_member(record, &component_name(index));
                    self.pattern(component, value);
                }
            }
            _ => {
                let name = node.children().nth(1)?;
                let ty = self.declared_type(Some(first));
                self.bind(name, ty, subject);
            }
        }
        Some(())
    }

    pub fn switch(&mut self, node: Node<'t>) -> ExprId {
        let (subject, mark) = (self.field(node, "condition"), self.yielded.len());
        self.b.enter_block();
        for case in node.field("body").into_iter().flat_map(Node::children) {
            // The groups of an old-style switch share one scope.
            let is_rule = case.kind() == "switch_rule";
            if is_rule {
                self.b.enter_block();
            }
            for part in case.children() {
                match part.kind() {
                    "switch_label" => part.children().for_each(|label| self.label(label, subject)),
                    "expression_statement" if is_rule => {
                        let value = self.inner(part);
                        self.yielded.push(value);
                    }
                    _ => drop(self.lower(part)),
                }
            }
            if is_rule {
                self.b.leave();
            }
        }
        self.b.leave();
        let values = self.yielded.split_off(mark);
        self.b.either(&values)
    }

    /// A bare name is a constant of the subject's enum, or else one that is in scope.
    fn label(&mut self, label: Node<'t>, subject: ExprId) {
        match label.kind() {
            "pattern" => drop(self.pattern(label, subject)),
            // The grammar has no rule for `case null, default`.
            "identifier" if label.is("default") => {}
            "identifier" => {
                let word = self.b.word(label);
                if self.constants.contains(&word.text) || self.b.declared_around(word.text).is_some() {
                    self.lower(label);
                    return;
                }
                let class = self.enclosing_class().map(|class| self.b.add(Expr::This { class }));
                let holders = self.b.both(&[subject, class.unwrap_or(subject)]);
                self.b.member(holders, word, Spaces::VALUE);
            }
            _ => drop(self.lower(label)),
        }
    }
}

fn negates(condition: Node<'_>) -> bool {
    match condition.kind() {
        "unary_expression" => true,
        "parenthesized_expression" | "binary_expression" => condition.children().any(negates),
        _ => false,
    }
}
