//! Values. The grammar cannot always tell a type from a value, so one function lowers both.
//!
//! Literals and comparisons are left unknown: their types have no methods, and an untyped constant
//! takes the type of what it is used with.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, SymbolId};
use smallvec::SmallVec;

use super::lowering::Lowering;
use crate::common::Node;

impl<'t> Lowering<'_, '_, 't> {
    pub fn lower(&mut self, node: Node<'t>) -> ExprId {
        self.value(node).or_else(|| self.type_expression(node)).unwrap_or_else(|| {
            self.statement(node);
            ExprId::UNKNOWN
        })
    }

    fn value(&mut self, node: Node<'t>) -> Option<ExprId> {
        Some(match node.kind() {
            "identifier" | "type_identifier" | "package_identifier" => self.identifier(node),
            "nil" => ExprId::NULL,
            "int_literal" | "interpreted_string_literal" | "raw_string_literal" => ExprId::UNKNOWN,
            "selector_expression" => self.selection(node.field("operand")?, node.field("field")?),
            "call_expression" => self.call(node)?,
            "type_conversion_expression" => self.conversion(node),
            "parenthesized_expression" | "literal_element" | "slice_expression" => self.inner(node),
            "unary_expression" if node.has("<-") => {
                let channel = self.inner(node);
                self.b.implied_member(channel, "__element")
            }
            "unary_expression" => self.inner(node),
            "binary_expression" => self.binary(node),
            "index_expression" => {
                let operand = self.inner(node);
                self.b.implied_member(operand, "__element")
            }
            "type_assertion_expression" => {
                self.field(node, "operand");
                let ty = self.field(node, "type");
                self.b.instance(ty)
            }
            "type_instantiation_expression" => {
                let parts: SmallVec<[ExprId; 4]> = node.children().map(|part| self.lower(part)).collect();
                let (&generic, arguments) = parts.split_first()?;
                self.b.apply(generic, arguments)
            }
            "variadic_argument" => {
                let value = self.inner(node);
                self.b.add(Expr::Spread { value })
            }
            "composite_literal" => {
                let (written, body) = (node.field("type")?, node.field("body")?);
                let ty = self.lower(written);
                self.composite(ty, Some(written), body)
            }
            "func_literal" => {
                let lambda = self.b.anonymous(Kind::Lambda);
                self.callable(lambda, node);
                self.b.refer(lambda)
            }
            _ => return None,
        })
    }

    fn identifier(&mut self, node: Node<'t>) -> ExprId {
        match node.bytes() {
            b"_" | b"" => ExprId::UNKNOWN,
            b"nil" => ExprId::NULL,
            _ => {
                let word = self.b.word(node);
                self.b.name(word, Spaces::all())
            }
        }
    }

    fn binary(&mut self, node: Node<'t>) -> ExprId {
        let (left, right) = (self.field(node, "left"), self.field(node, "right"));
        match node.field("operator").map_or("", Node::kind) {
            "==" | "!=" | "<" | "<=" | ">" | ">=" | "&&" | "||" => ExprId::UNKNOWN,
            "<<" | ">>" => left,
            _ if left == ExprId::UNKNOWN => right,
            _ if right == ExprId::UNKNOWN => left,
            _ => self.b.prefer(left, right),
        }
    }

    fn call(&mut self, node: Node<'t>) -> Option<ExprId> {
        let (function, list) = (node.field("function")?, node.field("arguments")?);
        let callee = match (function.kind(), node.field("type_arguments")) {
            (_, Some(indexes)) => self.indexed_callee(function, indexes.children()),
            ("index_expression", None) => {
                self.indexed_callee(function.field("operand")?, function.fields("index"))
            }
            _ => self.lower(function),
        };
        let arguments: SmallVec<[ExprId; 4]> = list.children().map(|argument| self.lower(argument)).collect();
        let call = self.b.call(callee, &arguments);
        let is_allocation = (function.is("new") || function.is("make")) && !self.is_declared(function);
        Some(match arguments.first() {
            Some(&ty) if is_allocation => self.b.instance(ty),
            _ => call,
        })
    }

    fn conversion(&mut self, node: Node<'t>) -> ExprId {
        let generic = node.field("type").filter(|ty| ty.kind() == "generic_type");
        let parts = generic.and_then(|ty| Some((ty.field("type")?, ty.field("type_arguments")?)));
        let Some((operand, indexes)) = parts else {
            let ty = self.inner(node);
            return self.b.instance(ty);
        };
        let callee = self.indexed_callee(operand, indexes.children());
        let argument = self.field(node, "operand");
        self.b.call(callee, &[argument])
    }

    /// In `a[b](…)`, `a` is generic, or holds functions. It can be generic only if a package declares it.
    fn indexed_callee(
        &mut self,
        operand: Node<'t>,
        indexes: impl Iterator<Item = Node<'t>> + Clone,
    ) -> ExprId {
        let is_generic = self.may_be_type(operand) && indexes.clone().all(|index| self.may_be_type(index));
        let object = self.lower(operand);
        let arguments: SmallVec<[ExprId; 4]> = indexes.map(|index| self.lower(index)).collect();
        if is_generic { self.b.apply(object, &arguments) } else { self.b.implied_member(object, "__element") }
    }

    fn may_be_type(&mut self, node: Node<'t>) -> bool {
        match node.kind() {
            "identifier" | "type_identifier" | "package_identifier" => {
                let name = self.b.word(node).text;
                let kind = self.b.declared_around(name).map(|symbol| self.b.facts().symbol(symbol).kind);
                !matches!(kind, Some(Kind::Local | Kind::Parameter | Kind::Variable))
            }
            "selector_expression"
            | "qualified_type"
            | "type_elem"
            | "unary_expression"
            | "index_expression" => node.first_child().is_some_and(|first| self.may_be_type(first)),
            kind => kind.ends_with("_type") || kind == "type_instantiation_expression",
        }
    }

    fn is_declared(&mut self, name: Node<'t>) -> bool {
        let name = self.b.word(name).text;
        self.b.declared_around(name).is_some()
    }

    fn is_local(&mut self, name: Node<'t>) -> bool {
        let name = self.b.word(name).text;
        self.b.declared_around(name).is_some_and(|symbol| self.b.facts().symbol(symbol).is(Flags::IN_BLOCK))
    }

    /// `{…}` of the type `ty`, which the file spells as `written` if it does at all.
    fn composite(&mut self, ty: ExprId, written: Option<Node<'t>>, body: Node<'t>) -> ExprId {
        let shape = written.map(|written| self.shape(written));
        let keys_are_values =
            shape.is_some_and(|shape| shape.field("key").or(shape.field("element")).is_some());
        let instance = self.b.instance(ty);
        let mut keys = Part { member: "__key", written: shape.and_then(|map| map.field("key")), ty: None };
        let element = shape.and_then(|shape| shape.field("element").or(shape.field("value")));
        let mut elements = Part { member: "__element", written: element, ty: None };
        let mut holder = None;
        for item in body.children() {
            let Some((key, value)) = item.field("key").zip(item.field("value")) else {
                self.element(item, instance, &mut elements);
                continue;
            };
            match key.first_child().filter(|name| name.kind() == "identifier" && !keys_are_values) {
                Some(name) => {
                    let holder = if shape.is_some_and(|shape| shape.kind() == "struct_type") {
                        instance
                    } else if self.is_local(name) {
                        let ty = self.b.builtin("__keyed");
                        self.b.add(Expr::Without { value: instance, ty })
                    } else {
                        *holder.get_or_insert_with(|| self.holder_of_keys(instance))
                    };
                    let word = self.b.word(name);
                    self.b.member(holder, word, Spaces::all());
                }
                None => drop(self.element(key, instance, &mut keys)),
            }
            self.element(value, instance, &mut elements);
        }
        instance
    }

    /// Another file defines the type: if as a map or a slice, the keys are the package's names.
    fn holder_of_keys(&mut self, instance: ExprId) -> ExprId {
        let package = self.b.refer(SymbolId::FILE);
        let scope = self.b.implied_call(instance, "__scope", &[package]);
        self.b.prefer(scope, instance)
    }

    /// A key or an element, which may be a literal whose type is left out.
    fn element(&mut self, item: Node<'t>, container: ExprId, part: &mut Part<'t>) -> ExprId {
        let Some(body) = item.child("literal_value") else { return self.lower(item) };
        let ty = *part.ty.get_or_insert_with(|| {
            let value = self.b.implied_member(container, part.member);
            self.b.type_of(value)
        });
        self.composite(ty, part.written, body)
    }

    /// What this file defines a type as, else the type itself.
    fn shape(&self, written: Node<'t>) -> Node<'t> {
        match written.kind() {
            "pointer_type" | "generic_type" => {
                written.first_child().map_or(written, |inner| self.shape(inner))
            }
            "type_identifier" => self.definitions.get(written.bytes()).copied().unwrap_or(written),
            _ => written,
        }
    }
}

/// The keys, or the elements, of a composite literal.
struct Part<'t> {
    member: &'static str,
    written: Option<Node<'t>>,
    /// Lowered once, when the first of them needs it.
    ty: Option<ExprId>,
}
