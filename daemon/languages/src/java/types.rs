//! Type expressions, annotations and modifiers.

use aracne_model::{ExprId, Flags, Kind, Spaces};
use smallvec::SmallVec;

use super::lowering::Lowering;
use super::names::Segments;
use crate::common::Node;

/// Annotations that register nothing with a framework.
const INERT: [&str; 9] = [
    "Deprecated",
    "FunctionalInterface",
    "NonNull",
    "Nonnull",
    "NotNull",
    "Nullable",
    "Override",
    "SafeVarargs",
    "SuppressWarnings",
];

impl<'t> Lowering<'_, '_, 't> {
    /// Nothing if the node is no type.
    pub fn type_expression(&mut self, node: Node<'t>) -> Option<ExprId> {
        Some(match node.kind() {
            "void_type" => ExprId::NULL,
            "integral_type" | "floating_point_type" | "boolean_type" => self.b.builtin(primitive(node)),
            "type_identifier" => self.identifier(node, Spaces::TYPE),
            "scoped_type_identifier" => match Segments::of(node) {
                Some(path) => self.dotted(&path, Spaces::TYPE),
                None => {
                    let (outer, word) =
                        (self.lower(node.first_child()?), self.b.word(node.children().last()?));
                    self.annotations(node);
                    self.b.member(outer, word, Spaces::TYPE)
                }
            },
            "generic_type" => {
                let generic = self.lower(node.first_child()?);
                self.instantiate(generic, node.child("type_arguments"))
            }
            "array_type" => {
                let element = self.field(node, "element");
                self.with_dimensions(element, node)
            }
            "annotated_type" | "wildcard" => {
                let parts = node.children().filter(|part| part.kind() != "super");
                parts.fold(ExprId::UNKNOWN, |_, part| self.lower(part))
            }
            "catch_type" => {
                let types: SmallVec<[ExprId; 2]> = node.children().map(|ty| self.lower(ty)).collect();
                self.b.either(&types)
            }
            _ => return None,
        })
    }

    pub fn instantiate(&mut self, generic: ExprId, arguments: Option<Node<'t>>) -> ExprId {
        let written = arguments.into_iter().flat_map(Node::children);
        let arguments: SmallVec<[ExprId; 4]> = written.map(|ty| self.lower(ty)).collect();
        if arguments.is_empty() { generic } else { self.b.apply(generic, &arguments) }
    }

    pub fn array_of(&mut self, element: ExprId) -> ExprId {
        let array = self.b.builtin("__array");
        self.b.apply(array, &[element])
    }

    /// Adds the `[]` that `holder` has among its children.
    pub fn with_dimensions(&mut self, element: ExprId, holder: Node<'t>) -> ExprId {
        (0..dimensions(holder)).fold(element, |ty, _| self.array_of(ty))
    }

    /// The type of a variable's declaration; absent for `var`.
    pub fn declared_type(&mut self, ty: Option<Node<'t>>) -> ExprId {
        let is_inferred = |ty: &Node<'_>| ty.is("var") || self.uses_lombok && ty.is("val");
        ty.filter(|ty| !is_inferred(ty)).map_or(ExprId::ABSENT, |ty| self.lower(ty))
    }

    pub fn type_parameters(&mut self, generic: Node<'t>) {
        for declaration in generic.field("type_parameters").into_iter().flat_map(Node::children) {
            let Some(name) = declaration.child("type_identifier") else { continue };
            let parameter = self.declare(Kind::TypeParameter, name, Spaces::TYPE);
            self.annotations(declaration);
            for bound in declaration.child("type_bound").into_iter().flat_map(Node::children) {
                let bound = self.lower(bound);
                self.b.add_base(parameter, bound);
            }
        }
    }

    /// Lowers a declaration's annotations, and gives what its modifiers say.
    pub fn modifiers(&mut self, declaration: Node<'t>) -> Flags {
        let mut flags = Flags::empty();
        for modifier in declaration.child("modifiers").into_iter().flat_map(Node::all_children) {
            flags |= match modifier.kind() {
                "public" | "protected" => Flags::EXPORTED,
                "private" => Flags::PRIVATE,
                "static" => Flags::STATIC,
                "abstract" => Flags::ABSTRACT,
                "annotation" | "marker_annotation" => {
                    self.annotation(modifier);
                    let is_inert =
                        annotation_name(modifier).is_some_and(|name| INERT.iter().any(|it| name.is(it)));
                    if is_inert { Flags::empty() } else { Flags::DECORATED }
                }
                _ => Flags::empty(),
            };
        }
        flags
    }

    pub fn annotations(&mut self, holder: Node<'t>) {
        for annotation in holder.children().filter(|child| child.kind().ends_with("annotation")) {
            self.annotation(annotation);
        }
    }

    pub fn annotation(&mut self, node: Node<'t>) {
        let ty = node.field("name").map_or(ExprId::UNKNOWN, |name| self.type_named(name));
        for argument in node.field("arguments").into_iter().flat_map(Node::children) {
            if let Some(key) = argument.field("key") {
                let word = self.b.word(key);
                self.b.member(ty, word, Spaces::METHOD);
                self.field(argument, "value");
            } else {
                self.lower(argument);
            }
        }
    }
}

pub(super) fn annotation_name(annotation: Node<'_>) -> Option<Node<'_>> {
    let name = annotation.field("name")?;
    name.field("name").or(Some(name))
}

fn primitive(node: Node<'_>) -> &'static str {
    match node.bytes() {
        b"boolean" => "__boolean",
        b"byte" => "__byte",
        b"char" => "__char",
        b"short" => "__short",
        b"long" => "__long",
        b"float" => "__float",
        b"double" => "__double",
        _ => "__int",
    }
}

pub(super) fn dimensions(holder: Node<'_>) -> usize {
    let groups = holder.fields("dimensions");
    groups.map(|group| group.all_children().filter(|part| part.kind() == "[").count()).sum()
}

/// A type as an ID spells it: its simple name and its `[]`.
pub(super) fn spell(ty: Node<'_>, id: &mut String) {
    let inner = match ty.kind() {
        "generic_type" | "array_type" => ty.first_child(),
        "scoped_type_identifier" | "annotated_type" => ty.children().last(),
        _ => None,
    };
    match inner {
        Some(inner) => spell(inner, id),
        None => id.push_str(&ty.text()),
    }
    id.push_str(&"[]".repeat(dimensions(ty)));
}
