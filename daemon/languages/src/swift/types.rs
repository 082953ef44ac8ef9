//! Types and generic parameters. An optional is taken for what it wraps.

use aracne_model::{ExprId, Kind, Spaces, SymbolId};

use super::lowering::Lowering;
use crate::common::Node;

/// The grammar gives most types the field name of a name, so they are told by kind.
pub fn is_type(node: &Node<'_>) -> bool {
    node.kind().ends_with("_type") && node.kind() != "lambda_function_type" || node.kind() == "metatype"
}

pub fn type_in(node: Node<'_>) -> Option<Node<'_>> {
    node.children().filter(is_type).last()
}

impl Lowering<'_, '_> {
    /// The type that a node has as a child. Absent if it has none.
    pub fn written_type(&mut self, node: Node<'_>) -> ExprId {
        type_in(node).map_or(ExprId::ABSENT, |ty| self.ty(ty))
    }

    pub fn ty(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "user_type" if node.is("Void") => ExprId::NULL,
            "user_type" => self.user_type(node, Spaces::TYPE),
            "array_type" => self.container("Array", node),
            "dictionary_type" => self.container("Dictionary", node),
            "optional_type" | "opaque_type" | "existential_type" | "tuple_type_item" => {
                type_in(node).map_or(ExprId::UNKNOWN, |inner| self.ty(inner))
            }
            "protocol_composition_type" => {
                let parts = self.types_in(node);
                self.b.both(&parts)
            }
            "tuple_type" => match self.types_in(node)[..] {
                [] => ExprId::NULL,
                [only] => only,
                ref items => self.b.tuple(items),
            },
            "function_type" => {
                let list = node.field("params").filter(|it| it.kind() == "tuple_type");
                let parameters = list.map(|it| self.types_in(it)).unwrap_or_default();
                let result = self.written_type(node);
                self.b.signature(&parameters, result)
            }
            "metatype" => {
                let inner = self.written_type(node);
                self.b.type_of(inner)
            }
            _ => ExprId::UNKNOWN,
        }
    }

    fn types_in(&mut self, node: Node<'_>) -> Vec<ExprId> {
        node.children()
            .filter(|it| is_type(it) || it.kind() == "tuple_type_item")
            .map(|it| self.ty(it))
            .collect()
    }

    fn container(&mut self, name: &str, node: Node<'_>) -> ExprId {
        let (generic, arguments) = (self.b.builtin(name), self.types_in(node));
        self.b.apply(generic, &arguments)
    }

    /// `A.B<C>`. The grammar also reads some chains of values so, and then `spaces` says more than types.
    pub fn user_type(&mut self, node: Node<'_>, spaces: Spaces) -> ExprId {
        let mut ty = ExprId::ABSENT;
        for part in node.children() {
            ty = match part.bytes() {
                _ if part.kind() == "type_arguments" => {
                    let arguments = self.types_in(part);
                    self.b.apply(ty, &arguments)
                }
                b"Type" if ty.is_present() => self.b.type_of(ty),
                _ if ty.is_present() => {
                    let word = self.word(part);
                    self.b.member(ty, word, spaces)
                }
                _ => self.identifier(part, spaces),
            };
        }
        ty
    }

    /// Declares the generic parameters of the symbol just entered, with their bounds.
    pub fn type_parameters(&mut self, node: Node<'_>) {
        for parameter in node.child("type_parameters").into_iter().flat_map(Node::children) {
            let Some(name) = parameter.child("type_identifier") else { continue };
            let word = self.word(name);
            let symbol = self.declare(Kind::TypeParameter, word, Spaces::TYPE);
            self.bound(symbol, parameter);
        }
        for (name, constraint) in constraints(node) {
            let word = self.word(name);
            match self
                .b
                .declared_here(word.text)
                .filter(|&it| self.b.facts().symbol(it).kind == Kind::TypeParameter)
            {
                Some(parameter) => self.bound(parameter, constraint),
                None => _ = self.written_type(constraint),
            }
        }
    }

    fn bound(&mut self, parameter: SymbolId, holder: Node<'_>) {
        let bound = self.written_type(holder);
        if bound.is_present() {
            self.b.add_base(parameter, bound);
        }
    }
}

/// Each part of a `where`, with what it is about.
pub fn constraints(node: Node<'_>) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
    let all =
        node.child("type_constraints").into_iter().flat_map(Node::children).filter_map(Node::first_child);
    all.filter_map(|constraint| Some((constraint.field("constrained_type")?, constraint)))
}
