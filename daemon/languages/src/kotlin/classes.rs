//! Classes, interfaces, objects and enums, with the members that the compiler adds to them.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, SymbolId};

use super::lowering::Lowering;
use super::respelling;
use super::types::{has_modifier, type_of, variable_spaces};
use crate::common::{Node, Word};
use crate::java::family::{self, CONSTRUCTOR};

fn body_of(class: Node<'_>) -> Option<Node<'_>> {
    class.child("class_body").or(class.child("enum_class_body"))
}

impl Lowering<'_, '_> {
    pub fn class(&mut self, node: Node<'_>) -> Option<()> {
        let word = match node.field("name") {
            Some(name) => family::word(self.b, name),
            None => Word { at: node.child("companion")?.start(), text: self.b.text("Companion") },
        };
        let (outer, is_object) = (self.b.current(), node.kind() != "class_declaration");
        let class = self.b.declare(if node.has("interface") { Kind::Interface } else { Kind::Class }, word);
        self.b.symbol(class).spaces = if is_object { Spaces::VALUE | Spaces::TYPE } else { Spaces::TYPE };
        if self.b.symbol(class).is(Flags::IN_BLOCK) {
            let name = self.b.facts().text(word.text).to_owned();
            self.b.name_local_class(class, &name);
        }
        self.b.node(class, node.span(), body_of(node).map(Node::start));
        self.b.describe(class, &family::doc_above(node));
        self.b.enter(class);
        self.modifiers(class, node);
        self.type_parameters(node);
        if is_object {
            self.b.flag(class, Flags::CONSTANT);
            family::implied_field(self.b, class, "INSTANCE", class);
        }
        if node.kind() == "companion_object" {
            family::implied_field(self.b, outer, "<companion>", class);
        }
        if has_modifier(node, "enum") {
            self.enum_members(class);
        }
        node.child("primary_constructor").map(|header| self.primary_constructor(class, node, header));
        self.bases(class, node);
        self.class_body(class, body_of(node));
        let constructor = self.b.text(CONSTRUCTOR);
        if node.has("interface") {
            self.b.flag(class, Flags::ABSTRACT);
        } else if !is_object && self.b.declared_here(constructor).is_none() {
            family::default_constructor(self.b, class);
        }
        self.b.leave();
        Some(())
    }

    fn class_body(&mut self, class: SymbolId, body: Option<Node<'_>>) {
        self.receivers.push((self.b.symbol(class).name, self.b.add(Expr::This { class })));
        body.map(|body| self.children(body));
        self.receivers.pop();
    }

    fn bases(&mut self, class: SymbolId, node: Node<'_>) {
        let specifiers = node.child("delegation_specifiers").into_iter().flat_map(Node::children);
        for (specifier, written) in specifiers.filter_map(|it| Some((it, it.children().last()?))) {
            if respelling::is_delegate(self.b, specifier) {
                self.delegate(class, written);
                continue;
            }
            let has_more = matches!(written.kind(), "constructor_invocation" | "explicit_delegation");
            let start = self.b.facts().exprs.len();
            let base =
                self.written_type(if has_more { type_of(written) } else { Some(written) }, ExprId::UNKNOWN);
            self.b.look_outside_since(start);
            self.b.add_base(class, base);
            if written.kind() == "explicit_delegation" {
                self.b.flag(class, Flags::OPEN);
                self.optional(written.children().nth(1));
            } else if has_more {
                let arguments = self.arguments(written.child("value_arguments"));
                self.b.construct(base, &arguments);
            }
        }
    }

    /// It provides what the interface before it asks for, so its class is open.
    fn delegate(&mut self, class: SymbolId, written: Node<'_>) {
        self.b.flag(class, Flags::OPEN);
        let list = written.child("value_arguments");
        let names = type_of(written).unwrap_or(written).children().filter(|part| part.kind() == "identifier");
        let spaces = if list.is_some() { Spaces::METHOD } else { Spaces::VALUE };
        let named = family::dotted(self.b, &names.collect::<Vec<_>>(), 0, spaces | Spaces::TYPE);
        if list.is_some() {
            let arguments = self.arguments(list);
            self.b.call(named, &arguments);
        }
    }

    fn primary_constructor(&mut self, class: SymbolId, node: Node<'_>, header: Node<'_>) -> Option<()> {
        let list = header.child("class_parameters")?;
        let constructor = family::declare_constructor(self.b, header);
        self.publish(constructor, None, list, header, None);
        self.b.enter(constructor);
        self.modifiers(constructor, header);
        let types = self.parameters(list);
        self.b.leave();
        let is_data = has_modifier(node, "data");
        let written =
            list.children().filter_map(|parameter| Some((parameter, parameter.child("identifier")?)));
        for (index, ((parameter, name), ty)) in written.zip(types).enumerate() {
            let kind = if parameter.has("val") || parameter.has("var") { Kind::Field } else { Kind::Local };
            let variable = family::declare(self.b, kind, name, variable_spaces(type_of(parameter), None));
            self.b.symbol(variable).ty = ty;
            self.modifiers(variable, parameter);
            if is_data {
                self.b.declare_lenient(class, &format!("component{}", index + 1), ty);
            }
        }
        if is_data {
            let this = self.b.add(Expr::This { class });
            let own = self.b.type_of(this);
            self.b.declare_lenient(class, "copy", own);
        }
        Some(())
    }

    fn enum_members(&mut self, class: SymbolId) {
        let own = self.b.refer(class);
        let (base, all) = (self.b.builtin_of("Enum", &[own]), self.b.builtin_of("__array", &[own]));
        self.b.add_base(class, base);
        // Its entries may be the ones that provide what it lacks.
        self.b.flag(class, Flags::ABSTRACT);
        self.b.declare_lenient(class, "values", all);
        self.b.declare_lenient(class, "valueOf", own);
        let entries = self.b.declare_implied(class, Kind::Field, "entries", Spaces::VALUE);
        self.b.symbol(entries).ty = all;
    }

    pub fn enum_entry(&mut self, node: Node<'_>) -> Option<()> {
        let (name, class) = (node.child("identifier")?, self.b.current());
        let entry = family::declare(self.b, Kind::Field, name, Spaces::VALUE);
        let own = self.b.refer(class);
        self.b.symbol(entry).ty = own;
        self.b.flag(entry, Flags::STATIC);
        self.modifiers(entry, node);
        let instance = self.b.instance(own);
        self.run_constructor(instance, name, node.child("value_arguments"));
        if let Some(body) = node.child("class_body") {
            self.b.enter_block();
            let special = family::declare(self.b, Kind::Class, name, Spaces::empty());
            self.b.name_local_class(special, &name.text());
            self.b.node(special, node.span(), Some(body.start()));
            self.b.add_base(special, own);
            self.b.enter(special);
            self.class_body(special, Some(body));
            self.b.leave();
            self.b.leave();
        }
        Some(())
    }

    pub fn object_literal(&mut self, node: Node<'_>) -> Option<ExprId> {
        let body = node.child("class_body")?;
        let class = family::enter_anonymous_class(self.b, &mut self.anonymous, node, body);
        self.bases(class, node);
        self.class_body(class, Some(body));
        self.b.leave();
        self.b.leave();
        let class = self.b.refer(class);
        Some(self.b.instance(class))
    }

    pub fn alias(&mut self, node: Node<'_>) -> Option<()> {
        let alias = family::declare(self.b, Kind::Alias, node.field("type")?, Spaces::TYPE);
        self.b.node(alias, node.span(), None);
        self.b.describe(alias, &family::doc_above(node));
        self.b.enter(alias);
        self.modifiers(alias, node);
        self.type_parameters(node);
        self.b.symbol(alias).ty = self.written_type(type_of(node), ExprId::UNKNOWN);
        self.b.leave();
        Some(())
    }
}
