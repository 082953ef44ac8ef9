//! Giving a value a name. A name for a function, a class or a module is that thing, not a variable.

use aracne_model::{ExprId, Flags, Kind, Spaces, SymbolId};

use super::imports::is_required;
use super::{Extent, Home, Lowering, bare, is_function};
use crate::common::{Node, Word};

/// How the names of one declarator, property or pattern are declared.
#[derive(Clone, Copy)]
pub(super) struct Binding<'t> {
    pub home: Home,
    pub is_constant: bool,
    /// Taken from a `require`, so each name is an import.
    pub is_import: bool,
    pub extent: Extent<'t>,
}

impl<'t> Binding<'t> {
    pub fn of(keyword: Node<'_>, extent: Extent<'t>) -> Binding<'t> {
        let home = if keyword.is("var") { Home::Hoisted } else { Home::Block };
        Binding { home, is_constant: !keyword.is("var") && !keyword.is("let"), is_import: false, extent }
    }

    pub fn local(node: Node<'t>) -> Binding<'t> {
        Binding { home: Home::Block, is_constant: false, is_import: false, extent: Extent::of(node) }
    }

    pub fn constant(home: Home, extent: Extent<'t>) -> Binding<'t> {
        Binding { home, is_constant: true, is_import: false, extent }
    }
}

impl Lowering<'_, '_> {
    pub(super) fn variables(&mut self, node: Node<'_>, whole: Extent<'_>) {
        let Some(keyword) = node.all_children().next() else { return };
        let is_alone = node.children().nth(1).is_none();
        for (index, declarator) in node.children().enumerate() {
            let (Some(name), "variable_declarator") = (declarator.field("name"), declarator.kind()) else {
                self.statement(declarator);
                continue;
            };
            let (annotation, value) = (declarator.field("type"), declarator.field("value"));
            let is_import = value.is_some_and(is_required);
            let extent = match index {
                _ if is_alone || is_import => whole,
                0 => Extent { end: declarator.end(), ..whole },
                _ => Extent::of(declarator),
            };
            let binding = Binding { is_import, ..Binding::of(keyword, extent) };
            if name.kind() == "identifier" {
                let name = self.b.word(name);
                self.define(binding, name, annotation, value);
            } else {
                self.destructure(binding, name, annotation, value);
            }
            declarator.child("ERROR").into_iter().for_each(|error| self.statements(error));
        }
    }

    fn destructure(
        &mut self,
        mut binding: Binding<'_>,
        pattern: Node<'_>,
        annotation: Option<Node<'_>>,
        value: Option<Node<'_>>,
    ) {
        let ty = self.declared_type(annotation, binding.extent);
        let source = value.filter(|value| value.kind() == "identifier").and_then(|value| self.named(value));
        binding.is_import |= binding.is_constant
            && source.is_some_and(|source| self.is_module_alias(source))
            && pattern.kind() == "object_pattern";
        let value = self.optional(value);
        let value = if ty.is_present() { self.b.instance(ty) } else { value };
        self.bind(pattern, value, binding);
    }

    /// Declares `name` as whatever `value` is.
    pub(super) fn define(
        &mut self,
        binding: Binding<'_>,
        name: Word,
        annotation: Option<Node<'_>>,
        value: Option<Node<'_>>,
    ) -> SymbolId {
        match value.map(|value| (value, bare(value))) {
            Some((value, function)) if is_function(function) => {
                let id = self.named_function(binding.home, name, function, binding.extent);
                let (ty, asserted) = self.inside(id, |this| {
                    (this.declared_type(annotation, binding.extent), this.asserted_type(value))
                });
                if let Some(ty) = [ty, asserted].into_iter().find(|ty| ty.is_present()) {
                    self.b.detail(id).expected = self.b.instance(ty);
                    // It is called as that type, which may have more parameters than were written.
                    self.b.flag(id, Flags::UNCHECKED);
                }
                id
            }
            Some((value, class)) if class.kind() == "class" => {
                self.annotation(annotation);
                self.asserted_type(value);
                self.class(binding.home, name, class, binding.extent)
            }
            _ if binding.is_import && annotation.is_none() => {
                let id = self.declare_import(binding.home, name, binding.extent.span());
                self.b.symbol(id).value = self.inside(id, |this| this.optional(value));
                id
            }
            _ => self.variable(binding, name, annotation, value),
        }
    }

    fn variable(
        &mut self,
        binding: Binding<'_>,
        name: Word,
        annotation: Option<Node<'_>>,
        initial: Option<Node<'_>>,
    ) -> SymbolId {
        let id = self.declare_variable(binding, name);
        let lower = |this: &mut Self| {
            let ty = this.declared_type(annotation, binding.extent);
            (ty, initial.map(|value| this.expression(value)))
        };
        // A local lends its name to the nodes inside its value, if there are any.
        let is_plain = self.kind(id) == Kind::Local && !self.context.makes_nodes;
        let (ty, value) = if is_plain { lower(self) } else { self.inside(id, lower) };
        if ty.is_present() {
            self.b.symbol(id).ty = ty;
        }
        let Some((initial, value)) = initial.zip(value) else { return id };
        // It stays so until an assignment is seen.
        if self.is_unassigned(id) {
            self.b.flag(id, Flags::CONSTANT);
        }
        if self.is_typed && value != ExprId::NULL && !initial.is("[]") {
            self.settled.insert(id);
        }
        if ty.is_present() {
            self.b.expect_with(value, |b| b.instance(ty));
        } else {
            self.add_value(id, value);
            self.remember_holder(id, initial, value);
        }
        if self.kind(id) == Kind::Local && initial.kind() == "new_expression" && self.is_union(ty) {
            self.assume(&[(name.text, value)]);
        }
        if initial.is("[]") && !ty.is_present() {
            self.empty_arrays.insert(id);
        } else if initial
            .field("function")
            .is_some_and(|callee| callee.is("Symbol") || callee.is("Symbol.for"))
        {
            self.symbol_keys.insert(id);
        }
        if self.is(id, Flags::NODE) && matches!(bare(initial).kind(), "object" | "array") {
            self.b.detail(id).body = bare(initial).start();
        }
        id
    }

    pub(super) fn is_unassigned(&self, id: SymbolId) -> bool {
        let symbol = self.b.facts().symbol(id);
        matches!(symbol.kind, Kind::Local | Kind::Variable)
            && !symbol.value.is_present()
            && !self.assigned_early.contains(&symbol.name)
    }

    /// A local, a field or a module's variable, as its home makes it.
    pub(super) fn declare_variable(&mut self, binding: Binding<'_>, name: Word) -> SymbolId {
        if binding.home == Home::Hoisted
            && let Some(earlier) = self.b.declared_around(name.text)
            && self.b.facts().symbol(earlier).parent == self.b.current()
            && matches!(self.kind(earlier), Kind::Local | Kind::Variable | Kind::Parameter)
        {
            self.b.name(name, Spaces::VALUE);
            self.forget(name.text);
            return earlier;
        }
        let id = self.declare(binding.home, Kind::Variable, name, self.value_spaces(name));
        if binding.is_constant {
            self.b.flag(id, Flags::CONSTANT);
        }
        if self.is(id, Flags::IN_BLOCK) {
            self.b.symbol(id).kind = Kind::Local;
        } else if self.kind(self.b.facts().symbol(id).parent) == Kind::Module {
            self.publish(id, binding.extent, None);
        } else {
            self.b.symbol(id).kind = Kind::Field;
        }
        id
    }

    /// One more value that a variable or field without a declared type may have.
    pub(super) fn add_value(&mut self, id: SymbolId, value: ExprId) {
        let symbol = self.b.symbol(id);
        if symbol.ty.is_present() || !matches!(symbol.kind, Kind::Local | Kind::Variable | Kind::Field) {
            return;
        }
        if symbol.value.is_present() {
            symbol.flags.remove(Flags::CONSTANT);
            self.b.assign(id, value);
        } else {
            symbol.value = value;
        }
    }

    /// The type in an annotation, or in the `@type` of the comment above.
    fn declared_type(&mut self, annotation: Option<Node<'_>>, extent: Extent<'_>) -> ExprId {
        match self.doc_before(extent.first) {
            Some(doc) => self.tagged_type(&doc, &["type"]),
            None => self.annotation(annotation),
        }
    }
}
