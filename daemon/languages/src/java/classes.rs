//! Classes, interfaces, enums and records, with the members that the compiler adds to them.

use aracne_model::{ExprId, Flags, Kind, Spaces, SymbolId};

use super::javadoc;
use super::lowering::Lowering;
use super::members::{self, CONSTRUCTOR, parameter_parts};
use crate::common::{Node, Word};

/// The hidden field through which a record pattern reads a component.
pub(super) fn component_name(index: usize) -> String {
    format!("__component{index}")
}

impl<'t> Lowering<'_, '_, 't> {
    pub fn class(&mut self, node: Node<'t>) -> Option<()> {
        let name = node.field("name")?;
        let is_interface = matches!(node.kind(), "interface_declaration" | "annotation_type_declaration");
        let class =
            self.declare(if is_interface { Kind::Interface } else { Kind::Class }, name, Spaces::TYPE);
        if self.b.facts().symbol(class).is(Flags::IN_BLOCK) {
            self.name_inner_class(class, &name.text());
        }
        self.b.node(class, node.span(), node.field("body").map(Node::start));
        self.b.describe(class, &javadoc::above(node));
        self.b.enter(class);
        self.apply_modifiers(class, node);
        if is_interface {
            self.b.flag(class, Flags::ABSTRACT);
        }
        self.type_parameters(node);
        for part in node.children() {
            match part.kind() {
                "superclass" | "super_interfaces" | "extends_interfaces" => self.bases(class, part),
                "permits" | "ERROR" => self.children(part),
                _ => {}
            }
        }
        match node.kind() {
            "enum_declaration" => self.enum_members(class),
            "record_declaration" => self.record_members(class, node),
            _ => {}
        }
        self.field(node, "body");
        if self.uses_lombok {
            self.lombok_members(class, node);
        }
        let constructor = self.b.text(CONSTRUCTOR);
        if node.kind() == "class_declaration" && self.b.declared_here(constructor).is_none() {
            let default = self.implicit(class, Kind::Function, CONSTRUCTOR, ExprId::ABSENT);
            self.b.flag(default, Flags::CONSTRUCTOR);
        }
        self.b.leave();
        Some(())
    }

    fn bases(&mut self, class: SymbolId, clause: Node<'t>) {
        for ty in clause.child("type_list").unwrap_or(clause).children() {
            let base = self.lower(ty);
            self.b.add_base(class, base);
        }
    }

    pub fn enclosing_class(&self) -> Option<SymbolId> {
        self.b.enclosing(Kind::holds_methods)
    }

    /// `Outer$Name`, for a class that is no member.
    fn name_inner_class(&mut self, class: SymbolId, name: &str) {
        let outer = self.enclosing_class().map(|outer| self.b.local_id(outer)).unwrap_or_default();
        self.b.set_local_id(class, &format!("{outer}${name}"));
    }

    /// Numbered before the arguments of its `new` are lowered, which may hold others.
    pub fn next_anonymous_name(&mut self) -> Word {
        let outer = self.enclosing_class().unwrap_or(SymbolId::FILE);
        let count = self.anonymous_counts.entry(outer).or_default();
        *count += 1;
        let name = format!("anon{count}");
        self.b.made_up(&name)
    }

    /// The class that the body of a `new` expression or of an enum constant declares.
    pub fn body_class(&mut self, name: Word, base: ExprId, whole: Node<'t>, body: Node<'t>) -> SymbolId {
        self.b.enter_block();
        let class = self.b.declare(Kind::Class, name);
        self.b.symbol(class).spaces = Spaces::empty();
        let name = self.b.facts().text(name.text).to_owned();
        self.name_inner_class(class, &name);
        self.b.node(class, whole.span(), Some(body.start()));
        self.b.add_base(class, base);
        self.b.enter(class);
        self.children(body);
        self.b.leave();
        self.b.leave();
        class
    }

    fn enum_members(&mut self, class: SymbolId) {
        let (own, base) = (self.b.refer(class), self.b.builtin("Enum"));
        let base = self.b.apply(base, &[own]);
        self.b.add_base(class, base);
        let (all, string) = (self.array_of(own), self.b.builtin("String"));
        for (name, parameters, result) in [("values", &[][..], all), ("valueOf", &[string][..], own)] {
            let method = self.implicit_method(class, name, parameters, result);
            self.b.flag(method, Flags::STATIC);
        }
    }

    pub fn implicit_method(
        &mut self,
        class: SymbolId,
        name: &str,
        parameters: &[ExprId],
        result: ExprId,
    ) -> SymbolId {
        let method = self.implicit(class, Kind::Function, name, result);
        self.b.enter(method);
        for &ty in parameters {
            let parameter = self.b.declare(Kind::Parameter, Word::ANONYMOUS);
            self.b.symbol(parameter).ty = ty;
        }
        self.b.leave();
        method
    }

    pub fn enum_constant(&mut self, node: Node<'t>) -> Option<()> {
        let (name, class) = (node.field("name")?, self.enclosing_class()?);
        let constant = self.declare(Kind::Field, name, Spaces::VALUE);
        self.b.enter(constant);
        let flags = self.modifiers(node);
        self.b.flag(constant, flags | Flags::STATIC | Flags::EXPORTED);
        let own = self.b.refer(class);
        self.b.symbol(constant).ty = own;
        let instance = self.b.instance(own);
        self.run_constructor(instance, name, node);
        if let Some(body) = node.field("body") {
            // Its constants may be the ones that provide what the enum lacks.
            self.b.flag(class, Flags::ABSTRACT);
            let word = self.b.word(name);
            let special = self.body_class(word, own, node, body);
            self.b.describe(special, &javadoc::above(node));
        }
        self.b.leave();
        Some(())
    }

    fn record_members(&mut self, class: SymbolId, node: Node<'t>) {
        let base = self.b.builtin("Record");
        self.b.add_base(class, base);
        let (Some(header), Some(body)) = (node.field("parameters"), node.field("body")) else { return };
        let mut types = Vec::new();
        for (index, component) in header.children().enumerate() {
            let Some((name, _)) = parameter_parts(component) else { continue };
            let field = self.declare(Kind::Field, name, Spaces::VALUE);
            let ty = self.parameter_type(component);
            self.b.symbol(field).ty = ty;
            self.b.flag(field, Flags::PRIVATE);
            self.implicit(class, Kind::Field, &component_name(index), ty);
            types.push((component, ty));
            let is_written = body.children().any(|member| {
                member.field("name").is_some_and(|other| other.bytes() == name.bytes())
                    && member.field("parameters").is_some_and(|list| list.first_child().is_none())
            });
            if !is_written {
                let accessor = self.declare(Kind::Function, name, Spaces::METHOD);
                self.b.symbol(accessor).ty = ty;
                self.b.flag(accessor, Flags::EXPORTED);
                self.publish_method(accessor, "()", component, None);
            }
        }
        self.canonical_constructor(class, header, body, &types);
    }

    fn canonical_constructor(
        &mut self,
        class: SymbolId,
        header: Node<'t>,
        body: Node<'t>,
        components: &[(Node<'t>, ExprId)],
    ) {
        let signature = members::signature(header);
        let mut constructors = body.children().filter(|member| member.kind() == "constructor_declaration");
        if constructors
            .any(|it| it.field("parameters").is_some_and(|list| members::signature(list) == signature))
        {
            return;
        }
        let constructor = self.implicit(class, Kind::Function, CONSTRUCTOR, ExprId::ABSENT);
        self.b.flag(constructor, Flags::CONSTRUCTOR);
        let compact = body.child("compact_constructor_declaration");
        if let Some(compact) = compact {
            self.publish_method(constructor, &signature, compact, compact.field("body"));
        }
        self.b.enter(constructor);
        for &(component, ty) in components {
            self.declare_parameter(component, ty);
        }
        if let Some(compact) = compact {
            self.apply_modifiers(constructor, compact);
            self.constructor_name(constructor, compact);
            self.field(compact, "body");
        }
        self.b.leave();
    }
}
