//! Classes, traits, objects, enums and givens, with the members that the compiler adds to them.

use aracne_model::{ExprId, Flags, Kind, Spaces, SymbolId};

use super::TERM;
use super::layout::extent;
use super::lowering::Lowering;
use super::members::is_implicit;
use super::types::{has_modifier, spell};
use crate::common::{Node, Word};
use crate::java::family;

/// The hidden field through which a pattern reads a case class's parameter.
pub(super) fn component_name(index: usize) -> String {
    format!("__component{index}")
}

impl Lowering<'_, '_> {
    pub fn class(&mut self, node: Node<'_>) -> Option<()> {
        let (name, outer) = (node.field("name")?, self.b.current());
        let word = family::word(self.b, name);
        let is_object = node.kind() == "object_definition";
        if is_object {
            self.note_object(name);
        }
        let class = self.enter_class(node, word, is_object);
        if !is_object {
            self.primary_constructor(class, node);
        }
        let written = node.field("extend").into_iter().flat_map(Node::children);
        self.bases(class, written);
        let own = self.b.refer(class);
        match node.kind() {
            "trait_definition" => self.b.flag(class, Flags::ABSTRACT),
            "enum_definition" => {
                self.b.flag(class, Flags::ABSTRACT);
                let all = self.b.builtin_of("__array", &[own]);
                for (name, result) in [("values", all), ("valueOf", own), ("fromOrdinal", own)] {
                    let method = self.b.declare_lenient(class, name, result);
                    self.b.flag(method, Flags::STATIC);
                }
            }
            "full_enum_case" => {
                self.b.flag(class, Flags::STATIC | Flags::UNCHECKED);
                if node.field("extend").is_none() {
                    let base = self.b.refer(outer);
                    self.b.add_base(class, base);
                }
            }
            _ if has_modifier(node, "implicit") && !is_object => self.b.flag(class, Flags::RECEIVER),
            _ => {}
        }
        self.field_body(node.field("body"));
        if node.has("case") {
            self.product_members(class);
        }
        self.b.leave();
        Some(())
    }

    /// What the compiler writes for a case class, where a trait may ask for it.
    fn product_members(&mut self, class: SymbolId) {
        for (name, count) in [("productArity", 0), ("productElement", 1), ("canEqual", 1)] {
            let method = self.b.declare_implied(class, Kind::Function, name, TERM);
            self.b.enter(method);
            (0..count).for_each(|_| _ = self.b.declare(Kind::Parameter, Word::ANONYMOUS));
            self.b.leave();
        }
    }

    fn enter_class(&mut self, node: Node<'_>, word: Word, is_object: bool) -> SymbolId {
        let class = self
            .b
            .declare(if node.kind() == "trait_definition" { Kind::Interface } else { Kind::Class }, word);
        self.b.symbol(class).spaces = if is_object { TERM } else { Spaces::TYPE };
        self.b.flag(class, if is_object { Flags::CONSTANT } else { Flags::empty() });
        if self.b.symbol(class).is(Flags::IN_BLOCK) {
            let name = self.b.facts().text(word.text).to_owned();
            self.b.name_local_class(class, &name);
        } else if is_object && has_class_beside(node) {
            let local_id = self.b.local_id(class) + "$";
            self.b.set_local_id(class, &local_id);
        }
        self.b.node(class, extent(node), node.field("body").map(Node::start));
        self.b.describe(class, &doc_above(node));
        self.b.enter(class);
        self.modifiers(class, node);
        self.type_parameters(node);
        class
    }

    fn field_body(&mut self, body: Option<Node<'_>>) {
        body.map(|body| self.children(body));
    }

    /// Each type may be followed by its constructor's arguments. The last mixin is the nearest base.
    fn bases<'t>(&mut self, class: SymbolId, written: impl Iterator<Item = Node<'t>>) {
        let (mut bases, mut is_called) = (Vec::new(), false);
        for part in written.flat_map(base_parts) {
            if part.kind() == "arguments" {
                let arguments = self.arguments(part);
                let base =
                    bases.last().filter(|_| !std::mem::replace(&mut is_called, true) && !is_implicit(part));
                base.map(|&base| self.b.construct(base, &arguments));
            } else if matches!(part.kind(), "structural_type" | "refinement" | "early_defs") {
                self.children(part);
            } else {
                let start = self.b.facts().exprs.len();
                // Among its bases, `this` and `super` are still those of the class around it.
                let is_outer = part.bytes().starts_with(b"super.") || part.bytes().starts_with(b"this.");
                let outer = self.b.symbol(class).parent;
                is_outer.then(|| self.b.enter(outer));
                bases.push(self.ty(part));
                is_outer.then(|| self.b.leave());
                self.b.look_outside_since(start);
                is_called = false;
            }
        }
        bases.into_iter().rev().for_each(|base| self.b.add_base(class, base));
    }

    fn primary_constructor(&mut self, class: SymbolId, node: Node<'_>) {
        let lists: Vec<Node<'_>> = node.fields("class_parameters").collect();
        let (Some(&first), Some(last)) = (lists.first(), lists.last()) else {
            if node.kind() != "trait_definition" {
                family::default_constructor(self.b, class);
            }
            return;
        };
        let constructor = family::declare_constructor(self.b, first);
        self.publish(constructor, &lists, first.span().to(last.span()), None);
        family::set_visibility(self.b, constructor, false, node.has("access_modifier"));
        self.b.enter(constructor);
        let mut types = self.parameters(first, Kind::Parameter);
        for &later in &lists[1..] {
            types.extend(self.parameters(later, Kind::Local));
        }
        self.b.leave();
        let is_case = node.has("case") || node.kind() == "full_enum_case";
        let written =
            lists.iter().flat_map(|list| list.children()).filter_map(|it| Some((it, it.field("name")?)));
        for (index, ((parameter, name), ty)) in written.zip(types).enumerate() {
            let is_field = is_case || parameter.has("val") || parameter.has("var");
            let variable =
                family::declare(self.b, if is_field { Kind::Field } else { Kind::Local }, name, TERM);
            self.b.symbol(variable).ty = ty;
            self.modifiers(variable, parameter);
            if is_case {
                let component =
                    self.b.declare_implied(class, Kind::Field, &component_name(index), Spaces::VALUE);
                self.b.symbol(component).ty = ty;
            }
        }
        if is_case {
            let this = self.this(None, false);
            let own = self.b.type_of(this);
            self.b.declare_lenient(class, "copy", own);
        }
    }

    pub fn enum_case(&mut self, node: Node<'_>) -> Option<()> {
        let class = self.b.current();
        let case = family::declare(self.b, Kind::Field, node.field("name")?, TERM);
        self.b.symbol(case).ty = self.b.refer(class);
        self.b.flag(case, Flags::STATIC | Flags::EXPORTED);
        self.field_body(node.field("extend"));
        Some(())
    }

    /// `self: Base =>`.
    pub fn self_type(&mut self, node: Node<'_>) -> Option<()> {
        let (name, class, this) = (node.first_child()?, self.b.current(), self.this(None, false));
        if let Some(written) = node.children().nth(1) {
            let start = self.b.facts().exprs.len();
            self.b.symbol(class).ty = self.ty(written);
            self.b.look_outside_since(start);
        }
        let alias = family::declare(self.b, Kind::Local, name, TERM);
        self.b.symbol(alias).value = this;
        Some(())
    }

    pub fn given(&mut self, node: Node<'_>) -> Option<()> {
        let (written, body) = (node.field("return_type")?, node.field("body"));
        let word = match node.field("name") {
            Some(name) => family::word(self.b, name),
            None => Word {
                text: self.b.text(&format!("given_{}", spell(written))),
                at: node.child("given")?.start(),
            },
        };
        let is_object = body.is_some_and(|body| body.kind().ends_with("template_body"));
        let given =
            if is_object { self.enter_class(node, word, true) } else { self.enter_variable(node, word) };
        if !is_object {
            self.type_parameters(node);
        }
        node.fields("parameters").for_each(|list| _ = self.parameters(list, Kind::Local));
        if is_object {
            // Its extension methods apply wherever it is in scope.
            self.b.flag(given, Flags::RECEIVER);
            self.bases(given, node.fields("return_type").filter(|part| part.is_named()));
            self.field_body(body);
        } else {
            let (ty, value) = (self.ty(written), self.field(node, "body"));
            self.b.define(given, ty, value);
        }
        self.b.leave();
        Some(())
    }

    pub fn creation(&mut self, node: Node<'_>) -> Option<ExprId> {
        let written = node.children().filter(|part| !matches!(part.kind(), "template_body" | "end_marker"));
        let parts: Vec<Node<'_>> = written.clone().flat_map(base_parts).collect();
        let body = node.child("template_body");
        if body.is_none() && parts.iter().filter(|part| part.kind() != "arguments").count() == 1 {
            let ty = self.ty(parts[0]);
            let lists: Vec<Vec<ExprId>> = parts[1..].iter().map(|&list| self.arguments(list)).collect();
            return Some(self.b.construct(ty, lists.first().map_or(&[], |first| first)));
        }
        let class = family::enter_anonymous_class(self.b, &mut self.anonymous, node, body.unwrap_or(node));
        self.bases(class, written);
        self.field_body(body);
        self.b.leave();
        self.b.leave();
        let class = self.b.refer(class);
        Some(self.b.instance(class))
    }

    pub fn alias(&mut self, node: Node<'_>) -> Option<()> {
        let alias = family::declare(self.b, Kind::Alias, node.field("name")?, Spaces::TYPE);
        if !self.b.symbol(alias).is(Flags::IN_BLOCK) {
            self.b.node(alias, extent(node), None);
            self.b.describe(alias, &doc_above(node));
        }
        self.b.enter(alias);
        self.modifiers(alias, node);
        self.type_parameters(node);
        if has_modifier(node, "opaque") {
            self.b.flag(alias, Flags::NOMINAL);
        }
        let written = node.field("type").or(node.child("upper_bound"));
        self.b.symbol(alias).ty = written.map_or(ExprId::UNKNOWN, |ty| self.ty(ty));
        self.b.leave();
        Some(())
    }
}

/// Types and argument lists, in order.
fn base_parts(written: Node<'_>) -> Vec<Node<'_>> {
    match written.kind() {
        "compound_type" | "applied_constructor_type" => written.children().flat_map(base_parts).collect(),
        _ => vec![written],
    }
}

fn has_class_beside(object: Node<'_>) -> bool {
    let name = |node: Node<'_>| node.field("name").map(|name| name.text().into_owned());
    let is_type = |it: &Node<'_>| {
        matches!(it.kind(), "class_definition" | "trait_definition" | "enum_definition" | "type_definition")
    };
    let own = name(object);
    object.parent().is_some_and(|scope| scope.children().filter(is_type).any(|other| name(other) == own))
}

pub(super) fn doc_above(declaration: Node<'_>) -> String {
    family::doc_above(declaration).replace("[[", "").replace("]]", "")
}
