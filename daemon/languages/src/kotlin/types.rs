//! Type expressions, annotations and modifiers.

use aracne_model::{ExprId, Flags, Kind, Spaces, SymbolId};

use super::lowering::{Lowering, jvm_name};
use super::respelling;
use crate::common::Node;
use crate::java::family;

/// Annotations that register nothing with a framework.
const INERT: &str = "Deprecated JvmField JvmName JvmOverloads JvmStatic OptIn PublishedApi Suppress Synchronized \
                     Throws Volatile";

pub(super) fn is_type(node: &Node<'_>) -> bool {
    node.kind().ends_with("_type") || node.kind() == "dynamic"
}

pub(super) fn type_of(holder: Node<'_>) -> Option<Node<'_>> {
    holder.children().find(is_type)
}

pub(super) fn has_modifier(declaration: Node<'_>, word: &str) -> bool {
    declaration.child("modifiers").is_some_and(|all| all.children().any(|modifier| modifier.is(word)))
}

/// The type inside `(…)` and `?`.
fn bare(ty: Node<'_>) -> Node<'_> {
    match ty.kind() {
        "nullable_type" | "parenthesized_type" | "non_nullable_type" => type_of(ty).map_or(ty, bare),
        _ => ty,
    }
}

/// Only a variable that holds a function hides the functions of its name.
pub(super) fn variable_spaces(ty: Option<Node<'_>>, value: Option<Node<'_>>) -> Spaces {
    let is_function = match (ty, value) {
        (Some(ty), _) => bare(ty).kind() == "function_type",
        (None, Some(value)) => {
            matches!(value.kind(), "lambda_literal" | "anonymous_function" | "callable_reference")
        }
        (None, None) => false,
    };
    if is_function { Spaces::VALUE | Spaces::METHOD } else { Spaces::VALUE }
}

/// A type as an ID spells it: its simple name.
pub(super) fn spell(ty: Node<'_>) -> String {
    let ty = bare(ty);
    let name = ty.children().filter(|part| part.kind() == "identifier").last();
    name.map_or_else(|| "Function".into(), |name| name.text().into_owned())
}

/// Java's name for a standard class.
fn java_name(name: Node<'_>) -> Option<&'static str> {
    Some(match name.bytes() {
        b"Array" => "__array",
        b"MutableCollection" => "Collection",
        b"MutableIterable" => "Iterable",
        b"MutableIterator" => "Iterator",
        b"MutableList" => "List",
        b"MutableMap" => "Map",
        b"MutableSet" => "Set",
        _ => return family::primitive(name),
    })
}

impl Lowering<'_, '_> {
    pub fn ty(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "user_type" => self.user_type(node),
            "function_type" => self.function_type(node),
            "nullable_type" if node.is("Int?") => self.b.builtin("Integer"),
            "nullable_type" if ["Boolean?", "Double?", "Long?"].iter().any(|it| node.is(it)) => {
                self.b.builtin(node.text().trim_end_matches('?'))
            }
            _ => self.written_type(type_of(node), ExprId::UNKNOWN),
        }
    }

    pub fn written_type(&mut self, ty: Option<Node<'_>>, otherwise: ExprId) -> ExprId {
        ty.map_or(otherwise, |ty| self.ty(ty))
    }

    fn user_type(&mut self, node: Node<'_>) -> ExprId {
        node.child("type_modifiers").map(|modifiers| self.children(modifiers));
        let path: Vec<Node<'_>> = node.children().filter(|part| part.kind() == "identifier").collect();
        let generic = match path[..] {
            [only] if only.is("Nothing") => ExprId::NULL,
            [only] if let Some(name) = java_name(only) => self.b.builtin(name),
            _ => {
                let package = family::leading_lower_case(&path).min(path.len().saturating_sub(1));
                family::dotted(self.b, &path, package, Spaces::TYPE)
            }
        };
        self.instantiate(generic, node.children().filter(|part| part.kind() == "type_arguments").last())
    }

    pub fn instantiate(&mut self, generic: ExprId, list: Option<Node<'_>>) -> ExprId {
        let arguments: Vec<ExprId> =
            list.into_iter().flat_map(Node::children).map(|it| self.ty(it)).collect();
        if arguments.is_empty() { generic } else { self.b.apply(generic, &arguments) }
    }

    fn function_type(&mut self, node: Node<'_>) -> ExprId {
        let (mut receiver, mut parameters, mut last) = (None, Vec::new(), None);
        for part in node.children() {
            if part.kind() == "function_type_parameters" {
                receiver = last.take();
                parameters.extend(part.children().map(|parameter| self.ty(parameter)));
            } else if is_type(&part) {
                last = Some(self.ty(part));
            }
        }
        let signature = self.b.signature(&parameters, last.unwrap_or(ExprId::UNKNOWN));
        let Some(receiver) = receiver else { return signature };
        let receiver = self.b.tuple(&[receiver]);
        self.b.both(&[signature, receiver])
    }

    pub fn type_parameters(&mut self, generic: Node<'_>) {
        for declaration in generic.child("type_parameters").into_iter().flat_map(Node::children) {
            let Some(name) = declaration.child("identifier") else { continue };
            let parameter = family::declare(self.b, Kind::TypeParameter, name, Spaces::TYPE);
            let constraints = generic.child("type_constraints").into_iter().flat_map(Node::children);
            let own =
                constraints.filter(|it| it.first_child().is_some_and(|other| other.bytes() == name.bytes()));
            for bound in own.chain([declaration]).filter_map(type_of) {
                let bound = self.ty(bound);
                self.b.add_base(parameter, bound);
            }
        }
    }

    /// Lowers a declaration's annotations, and flags it as they and its modifiers say.
    pub fn modifiers(&mut self, symbol: SymbolId, declaration: Node<'_>) {
        let is_class = self.b.symbol(symbol).kind == Kind::Class;
        for modifier in declaration.child("modifiers").into_iter().flat_map(Node::children) {
            if let Some(tree) = respelling::hidden_annotations(self.b.source(), modifier) {
                for annotation in tree.root().descendants().filter(|node| node.kind() == "annotation") {
                    let flags = self.annotate(symbol, annotation);
                    self.b.flag(symbol, flags);
                }
            }
            let flags = match modifier.bytes() {
                b"abstract" | b"sealed" if is_class || declaration.kind() == "function_declaration" => {
                    Flags::ABSTRACT
                }
                // The other of the pair has the bodies, or the default arguments.
                b"expect" | b"actual" => Flags::UNCHECKED | Flags::OPEN,
                [b'@', ..] => self.annotate(symbol, modifier),
                _ => Flags::empty(),
            };
            self.b.flag(symbol, flags);
        }
        let has = |word| has_modifier(declaration, word);
        family::set_visibility(self.b, symbol, has("private"), has("internal"));
    }

    fn annotate(&mut self, symbol: SymbolId, annotation: Node<'_>) -> Flags {
        self.annotation(annotation);
        if let Some(name) = jvm_name(annotation) {
            let parent = self.b.symbol(symbol).parent;
            if parent != SymbolId::FILE {
                self.b.flag(parent, Flags::OPEN);
            } else if self.b.facts().symbol_text(symbol) != name {
                let alias = self.b.declare_implied(parent, Kind::Import, &name, Spaces::METHOD);
                self.b.symbol(alias).value = self.b.refer(symbol);
            }
        }
        let holder = annotation.child("constructor_invocation").unwrap_or(annotation);
        match type_of(holder).map(spell).as_deref() {
            Some(name) if INERT.split(' ').any(|it| it == name) => Flags::empty(),
            Some("Test" | "ParameterizedTest") => Flags::DECORATED | Flags::TEST,
            // Compiler plug-ins add members to these.
            Some("Parcelize" | "Serializable") => Flags::DECORATED | Flags::OPEN,
            _ => Flags::DECORATED,
        }
    }

    pub fn annotation(&mut self, node: Node<'_>) -> Option<()> {
        let holder = node.child("constructor_invocation").unwrap_or(node);
        self.ty(type_of(holder)?);
        self.arguments(holder.child("value_arguments"));
        Some(())
    }
}
