//! Methods, constructors, initialisers and fields.

use aracne_model::{ExprId, Flags, Kind, Spaces, SymbolId};

use super::lowering::Lowering;
use super::{javadoc, types};
use crate::common::Node;

pub const CONSTRUCTOR: &str = "<init>";

impl<'t> Lowering<'_, '_, 't> {
    /// A method, a constructor, or an element of an annotation type.
    pub fn method(&mut self, node: Node<'t>) -> Option<()> {
        let (name, body) = (node.field("name")?, node.field("body"));
        let is_constructor = node.kind() == "constructor_declaration";
        let word = if is_constructor { self.b.made_up(CONSTRUCTOR) } else { self.b.word(name) };
        let method = self.b.declare(Kind::Function, word);
        self.b.symbol(method).spaces = Spaces::METHOD;
        let signature = node.field("parameters").map_or_else(|| "()".into(), signature);
        self.publish_method(method, &signature, node, body);
        self.b.enter(method);
        self.apply_modifiers(method, node);
        if self.is_in_interface(method) && is_obligation(node, name, &signature) {
            self.b.flag(method, Flags::ABSTRACT);
        }
        self.type_parameters(node);
        if is_constructor {
            self.b.flag(method, Flags::CONSTRUCTOR);
            self.constructor_name(method, node);
        } else {
            let result = self.field(node, "type");
            self.b.symbol(method).ty = self.with_dimensions(result, node);
        }
        if let Some(parameters) = node.field("parameters") {
            self.parameters(parameters);
        }
        let is_rest = |part: &Node<'_>| {
            matches!(part.field_name(), "" | "body" | "value") && part.kind() != "modifiers"
        };
        for part in node.children().filter(is_rest) {
            self.lower(part);
        }
        self.b.leave();
        Some(())
    }

    /// A constructor's name is a mention of its class.
    pub fn constructor_name(&mut self, constructor: SymbolId, node: Node<'t>) {
        if let Some(name) = node.field("name") {
            self.b.symbol(constructor).at = name.start();
            self.identifier(name, Spaces::TYPE);
        }
    }

    pub fn publish_method(
        &mut self,
        method: SymbolId,
        signature: &str,
        whole: Node<'t>,
        body: Option<Node<'t>>,
    ) {
        let local_id = self.b.local_id(method) + signature;
        self.b.set_local_id(method, &local_id);
        self.b.node(method, whole.span(), body.map(Node::start));
        self.b.describe(method, &javadoc::above(whole));
    }

    /// An interface's members are public unless they say otherwise.
    pub fn apply_modifiers(&mut self, symbol: SymbolId, declaration: Node<'t>) {
        let flags = self.modifiers(declaration);
        let is_public = self.is_in_interface(symbol) && !flags.contains(Flags::PRIVATE);
        self.b.flag(symbol, if is_public { flags | Flags::EXPORTED } else { flags });
    }

    fn is_in_interface(&self, member: SymbolId) -> bool {
        let facts = self.b.facts();
        facts.symbol(facts.symbol(member).parent).kind == Kind::Interface
    }

    pub fn parameters(&mut self, list: Node<'t>) {
        for parameter in list.children() {
            let ty = self.parameter_type(parameter);
            self.declare_parameter(parameter, ty);
        }
    }

    pub fn parameter_type(&mut self, parameter: Node<'t>) -> ExprId {
        self.modifiers(parameter);
        let written = self.declared_type(parameter_parts(parameter).and_then(|(_, ty)| ty));
        let ty = self.with_dimensions(written, parameter);
        if parameter.kind() == "spread_parameter" { self.array_of(ty) } else { ty }
    }

    pub fn declare_parameter(&mut self, parameter: Node<'t>, ty: ExprId) {
        let Some((name, _)) = parameter_parts(parameter) else { return };
        let symbol = self.declare(Kind::Parameter, name, Spaces::VALUE);
        self.b.symbol(symbol).ty = ty;
        if parameter.kind() == "spread_parameter" {
            self.b.flag(symbol, Flags::REST);
        }
    }

    pub fn initialiser(&mut self, node: Node<'t>) {
        let (name, flags) = match node.kind() {
            "static_initializer" => ("<clinit>", Flags::STATIC),
            _ => ("<instance-init>", Flags::empty()),
        };
        let word = self.b.made_up(name);
        let method = self.b.declare(Kind::Function, word);
        let symbol = self.b.symbol(method);
        (symbol.at, symbol.spaces, symbol.ty) = (node.start(), Spaces::METHOD, ExprId::NULL);
        self.b.flag(method, flags | Flags::PRIVATE);
        self.publish_method(method, "()", node, node.child("block").or(Some(node)));
        self.b.enter(method);
        self.children(node);
        self.b.leave();
    }

    pub fn fields(&mut self, node: Node<'t>) {
        let mut shared = None;
        for declarator in node.fields("declarator") {
            let Some(name) = declarator.field("name") else { continue };
            let field = self.declare(Kind::Field, name, Spaces::VALUE);
            self.b.enter(field);
            let (flags, written) =
                *shared.get_or_insert_with(|| (self.modifiers(node), self.field(node, "type")));
            let implied =
                if self.is_in_interface(field) { Flags::STATIC | Flags::EXPORTED } else { Flags::empty() };
            self.b.flag(field, flags | implied);
            let ty = self.with_dimensions(written, declarator);
            self.b.symbol(field).ty = ty;
            self.initial_value(declarator, ty);
            self.b.leave();
            if declarator.field("value").is_some() && node.field("type").is_some_and(may_be_constant) {
                let name = self.b.symbol(field).name;
                self.constants.insert(name);
            }
        }
    }
}

fn may_be_constant(ty: Node<'_>) -> bool {
    ty.kind() == "integral_type" || ty.is("String")
}

/// Every class has `Object`'s methods already, so an interface that repeats one asks for nothing.
fn is_obligation(method: Node<'_>, name: Node<'_>, signature: &str) -> bool {
    let is_inherited =
        matches!((name.bytes(), signature), (b"equals", "(Object)") | (b"hashCode" | b"toString", "()"));
    let has_default = method.child("modifiers").is_some_and(|it| it.has("default") || it.has("static"));
    method.kind() == "method_declaration" && method.field("body").is_none() && !is_inherited && !has_default
}

/// A parameter's name and its written type.
pub(super) fn parameter_parts(parameter: Node<'_>) -> Option<(Node<'_>, Option<Node<'_>>)> {
    match parameter.kind() {
        "identifier" | "underscore_pattern" => Some((parameter, None)),
        "formal_parameter" => Some((parameter.field("name")?, parameter.field("type"))),
        "spread_parameter" => {
            let ty = parameter.children().find(|part| part.kind() != "modifiers");
            Some((parameter.child("variable_declarator")?.field("name")?, ty))
        }
        _ => None,
    }
}

/// The end of a member's ID: `(Item,int[])`.
pub(super) fn signature(parameters: Node<'_>) -> String {
    let mut text = String::from("(");
    for parameter in parameters.children() {
        let Some((_, Some(ty))) = parameter_parts(parameter) else { continue };
        if text.len() > 1 {
            text.push(',');
        }
        types::spell(ty, &mut text);
        text.push_str(&"[]".repeat(types::dimensions(parameter) + usize::from(parameter.has("..."))));
    }
    text + ")"
}
