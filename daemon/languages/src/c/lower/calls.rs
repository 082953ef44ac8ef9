//! Calls, and the other ways to make a value of a type: constructors, initialisers, casts.

use aracne_model::{ExprId, Spaces};

use super::types::Declarator;
use super::{CALLED, Lowering, NAME};
use crate::common::Node;

impl<'t> Lowering<'_, '_, 't> {
    pub(super) fn call(&mut self, node: Node<'t>) -> ExprId {
        let (Some(function), Some(list)) = (node.field("function"), node.field("arguments")) else {
            return self.inner(node);
        };
        let is_cast = |name: Node<'_>| {
            matches!(name.bytes(), b"static_cast" | b"dynamic_cast" | b"reinterpret_cast" | b"const_cast")
        };
        let cast_to = match function.kind() {
            "primitive_type" => Some(self.ty(Some(function))),
            "template_function" if function.field("name").is_some_and(is_cast) => {
                self.template_arguments(function).pop()
            }
            _ => None,
        };
        if let Some(ty) = cast_to {
            self.inner(list);
            return self.b.instance(ty);
        }
        let callee =
            if function.kind() == "identifier" { self.path(function, CALLED) } else { self.lower(function) };
        let arguments = self.arguments(list);
        self.b.call(callee, &arguments)
    }

    fn arguments(&mut self, list: Node<'t>) -> Vec<ExprId> {
        let argument =
            |argument: Node<'t>| match argument.field("type").filter(|_| list.kind() == "parameter_list") {
                Some(name) => self.misread_argument(name, Declarator::of(argument.field("declarator"))),
                None => self.lower(argument),
            };
        list.children().map(argument).collect()
    }

    /// An argument of `Lock lock(a, b(c), d[e])`, which the grammar takes for a parameter.
    fn misread_argument(&mut self, name: Node<'t>, declarator: Declarator<'t>) -> ExprId {
        let mut value = self.path(name, if declarator.function().is_some() { CALLED } else { NAME });
        for &layer in declarator.layers.iter().rev() {
            value = match (layer.field("parameters"), layer.field("size")) {
                (Some(list), _) => {
                    let arguments = self.arguments(list);
                    self.b.call(value, &arguments)
                }
                (_, Some(index)) => {
                    self.lower(index);
                    self.b.implied_member(value, "__index")
                }
                _ => ExprId::UNKNOWN,
            };
        }
        // `f(x)` is read as a parameter `x` of the type `f`, and `a * b` as one of the type `a*`.
        match declarator.name.map(|inner| self.path(inner, NAME)) {
            Some(inner) if declarator.layers.is_empty() => self.b.call(value, &[inner]),
            _ => value,
        }
    }

    /// A call of a constructor, with arguments in parentheses or braces.
    pub(super) fn construct(&mut self, class: ExprId, list: Node<'t>) -> ExprId {
        if list.has("initializer_pair") {
            let made = self.b.instance(class);
            self.initializer(list, made);
            return made;
        }
        let arguments = self.arguments(list);
        // Braces may also fill one `initializer_list`.
        if list.kind() == "initializer_list" {
            let start = list.parent().and_then(Node::parent).unwrap_or(list).start();
            self.b.unchecked(aracne_model::Span { start, end: list.start() });
        }
        self.b.construct(class, &arguments)
    }

    /// `{ .name = …, { … } }`, whose designators are references to the fields of `holder`.
    pub(super) fn initializer(&mut self, list: Node<'t>, holder: ExprId) {
        for item in list.children() {
            let (mut part, value) =
                (holder, item.field("value").filter(|_| item.kind() == "initializer_pair"));
            for designator in item.fields("designator") {
                part = match designator.child("field_identifier") {
                    Some(name) => self.path_in(Some(part), name, Spaces::VALUE),
                    None => {
                        self.inner(designator);
                        self.b.implied_member(part, "__index")
                    }
                };
            }
            match value.unwrap_or(item) {
                inner if inner.kind() != "initializer_list" => drop(self.lower(inner)),
                inner if value.is_some() || !inner.has("initializer_pair") => {
                    self.initializer(inner, if value.is_some() { part } else { ExprId::UNKNOWN })
                }
                inner => {
                    let element = self.b.implied_member(holder, "__index");
                    self.initializer(inner, element);
                }
            }
        }
    }

    pub(super) fn cast(&mut self, node: Node<'t>) -> ExprId {
        let (written, ty) = (node.field("type"), self.ty(node.field("type")));
        match node.field("value") {
            Some(list) if written.is_some_and(|it| it.kind() != "type_descriptor") => {
                self.construct(ty, list)
            }
            value => {
                let made = self.b.instance(ty);
                match value {
                    Some(list) if list.kind() == "initializer_list" => self.initializer(list, made),
                    _ => drop(self.field(node, "value")),
                }
                made
            }
        }
    }

    pub(super) fn new_object(&mut self, node: Node<'t>) -> ExprId {
        let class = self.ty(node.field("type"));
        for part in ["placement", "declarator"] {
            self.field(node, part);
        }
        match node.field("arguments") {
            Some(list) => drop(self.construct(class, list)),
            None if node.field("declarator").is_some() => {}
            None => drop(self.b.construct(class, &[])),
        }
        let pointer = self.pointer(class);
        self.b.instance(pointer)
    }
}
