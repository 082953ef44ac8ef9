//! TypeScript's type expressions. What takes a type checker to compute is unknown, never approximated.

use aracne_model::{Expr, ExprId, Kind, Spaces, SymbolId};
use smallvec::SmallVec;

use super::{Home, Lowering, NAMESPACE, wrapped};
use crate::common::Node;

pub(super) type Types = SmallVec<[ExprId; 4]>;

impl Lowering<'_, '_> {
    pub(super) fn annotation(&mut self, node: Option<Node<'_>>) -> ExprId {
        node.map_or(ExprId::ABSENT, |node| self.ty(node))
    }

    pub(super) fn ty(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "type_identifier" | "identifier" => self.reference(node, Spaces::TYPE),
            "predefined_type" => self.keyword_type(node.bytes()).unwrap_or(ExprId::UNKNOWN),
            "nested_type_identifier" | "member_expression" => self.qualified(node, Spaces::TYPE),
            "generic_type" => self.generic_type(node),
            "union_type" => {
                let mut items = Types::new();
                self.alternatives(node, &mut items);
                self.b.either(&items)
            }
            "intersection_type" => {
                let items = self.types(node);
                self.b.both(&items)
            }
            "array_type" => {
                let item = self.annotation(node.first_child());
                self.builtin_of("Array", item)
            }
            "tuple_type" => self.tuple_type(node),
            "object_type" => self.object_type(node),
            "function_type" | "constructor_type" => self.in_block(|this| this.function_type(node)),
            "literal_type" => self.literal_type(node),
            "this_type" | "this" => {
                let this = self.this();
                self.b.type_of(this)
            }
            "type_query" => {
                let value = self.optional(node.first_child());
                self.b.type_of(value)
            }
            "call_expression" => self.imported_type(node),
            "lookup_type" => self.lookup_type(node),
            "asserts" if !node.has("type_predicate") => {
                self.statements(node);
                ExprId::NULL
            }
            "type_predicate" => self.predicate(node),
            "type_annotation"
            | "opting_type_annotation"
            | "omitting_type_annotation"
            | "adding_type_annotation"
            | "type_predicate_annotation"
            | "asserts_annotation"
            | "asserts"
            | "parenthesized_type"
            | "readonly_type"
            | "optional_type"
            | "flow_maybe_type"
            | "constraint"
            | "default_type" => self.types(node).first().copied().unwrap_or(ExprId::UNKNOWN),
            "required_parameter" | "optional_parameter" => {
                node.field("type").map_or(ExprId::UNKNOWN, |ty| self.ty(ty))
            }
            "infer_type" => {
                node.children().take(1).for_each(|name| self.opaque_type(name));
                node.children().skip(1).for_each(|bound| _ = self.ty(bound));
                ExprId::UNKNOWN
            }
            "conditional_type" => self.in_block(|this| this.unknown_type(node)),
            _ => self.unknown_type(node),
        }
    }

    fn unknown_type(&mut self, node: Node<'_>) -> ExprId {
        self.types(node);
        ExprId::UNKNOWN
    }

    fn types(&mut self, parent: Node<'_>) -> Types {
        parent.children().map(|child| self.ty(child)).collect()
    }

    fn alternatives(&mut self, node: Node<'_>, items: &mut Types) {
        for child in node.children() {
            if child.kind() == "union_type" {
                self.alternatives(child, items);
            } else {
                items.push(self.ty(child));
            }
        }
    }

    /// The types that are keywords, in TypeScript and in comments.
    pub(super) fn keyword_type(&mut self, word: &[u8]) -> Option<ExprId> {
        Some(match word {
            b"string" => self.b.builtin("String"),
            b"number" | b"bigint" => self.b.builtin("Number"),
            b"boolean" | b"true" | b"false" => self.b.builtin("Boolean"),
            b"symbol" => self.b.builtin("Symbol"),
            b"void" | b"undefined" | b"null" | b"never" => ExprId::NULL,
            b"any" | b"unknown" | b"object" => ExprId::UNKNOWN,
            _ => return None,
        })
    }

    fn literal_type(&mut self, node: Node<'_>) -> ExprId {
        match node.first_child().map(Node::kind) {
            Some("string") => self.b.builtin("String"),
            _ => self.keyword_type(node.bytes()).unwrap_or_else(|| self.b.builtin("Number")),
        }
    }

    pub(super) fn builtin_of(&mut self, generic: &str, argument: ExprId) -> ExprId {
        let generic = self.b.builtin(generic);
        self.b.apply(generic, &[argument])
    }

    /// `A.B.C`, whose last name is looked up in `spaces`.
    pub(super) fn qualified(&mut self, node: Node<'_>, spaces: Spaces) -> ExprId {
        let mut parts = node.children();
        match (node.kind(), parts.next(), parts.last()) {
            ("identifier", ..) => self.reference(node, spaces),
            ("call_expression", ..) => self.imported_type(node),
            (_, Some(qualifier), Some(name)) => {
                let (qualifier, name) = (self.qualified(qualifier, NAMESPACE), self.b.word(name));
                self.b.member(qualifier, name, spaces)
            }
            _ => ExprId::UNKNOWN,
        }
    }

    /// `import("./pan")` in a type is the module itself, not a promise of it.
    pub(super) fn imported_type(&mut self, node: Node<'_>) -> ExprId {
        match node.field("arguments").and_then(Node::first_child) {
            Some(specifier) => self.module_named(specifier),
            None => ExprId::UNKNOWN,
        }
    }

    fn generic_type(&mut self, node: Node<'_>) -> ExprId {
        let (Some(name), Some(arguments)) = (node.field("name"), node.field("type_arguments")) else {
            return self.unknown_type(node);
        };
        let (generic, arguments) = (self.ty(name), self.types(arguments));
        self.applied(name.bytes(), generic, &arguments)
    }

    /// A generic type with its arguments. The standard ones that compute are computed here.
    pub(super) fn applied(&mut self, name: &[u8], generic: ExprId, arguments: &[ExprId]) -> ExprId {
        let (b"ReturnType" | b"InstanceType" | b"Awaited", &[argument]) = (name, arguments) else {
            return self.b.apply(generic, arguments);
        };
        let operand = self.b.instance(argument);
        let value = if name == b"Awaited" {
            self.awaited(operand)
        } else {
            let any = self.b.add(Expr::Spread { value: ExprId::UNKNOWN });
            self.b.call(operand, &[any])
        };
        self.b.type_of(value)
    }

    fn tuple_type(&mut self, node: Node<'_>) -> ExprId {
        let items = self.types(node);
        if items.is_empty() { self.builtin_of("Array", ExprId::UNKNOWN) } else { self.b.tuple(&items) }
    }

    fn lookup_type(&mut self, node: Node<'_>) -> ExprId {
        let (Some(object), Some(key)) = (node.first_child(), node.children().nth(1)) else {
            return self.unknown_type(node);
        };
        let object = self.ty(object);
        let object = self.b.instance(object);
        let value = match key.first_child().filter(|text| text.kind() == "string") {
            Some(text) => {
                let name = self.spelling(text);
                self.b.member(object, name, Spaces::VALUE)
            }
            None => {
                self.ty(key);
                self.b.implied_member(object, "__index")
            }
        };
        self.b.type_of(value)
    }

    /// `x is Pan` narrows at a call only if `x` is the first parameter, or `this`.
    fn predicate(&mut self, node: Node<'_>) -> ExprId {
        let ty = self.annotation(node.field("type"));
        let subject = node.field("name").filter(|name| name.kind() == "identifier");
        subject.into_iter().for_each(|name| _ = self.reference(name, Spaces::VALUE));
        let first = std::iter::successors(node.parent(), |node| node.parent())
            .take(3)
            .find_map(|function| function.field("parameters")?.first_child()?.field("pattern"));
        if subject.is_none() {
            self.builtin_of("__receiver_guard", ty)
        } else if subject.zip(first).is_some_and(|(subject, first)| subject.bytes() == first.bytes()) {
            self.builtin_of("__guard", ty)
        } else {
            self.b.builtin("Boolean")
        }
    }

    fn function_type(&mut self, node: Node<'_>) -> ExprId {
        for parameter in node.field("type_parameters").into_iter().flat_map(Node::children) {
            parameter.fields("name").for_each(|name| self.opaque_type(name));
            self.annotation(parameter.field("constraint"));
            self.annotation(parameter.field("value"));
        }
        let mut parameters = Types::new();
        for parameter in node.field("parameters").into_iter().flat_map(Node::children) {
            let ty = self.ty(parameter);
            match parameter.field("pattern").map(Node::kind) {
                Some("this") => {}
                Some("rest_pattern") => {
                    let all = self.b.instance(ty);
                    let each = self.b.implied_member(all, "__element");
                    parameters.push(self.b.type_of(each));
                }
                _ => parameters.push(ty),
            }
        }
        let result = self.annotation(node.field("return_type").or_else(|| node.field("type")));
        self.b.signature(&parameters, result)
    }

    /// A type variable that nothing infers: it only hides other types of its name.
    pub(super) fn opaque_type(&mut self, name: Node<'_>) {
        let name = self.b.word(name);
        let id = self.declare(Home::Block, Kind::Alias, name, Spaces::TYPE);
        self.b.symbol(id).ty = ExprId::UNKNOWN;
    }

    pub(super) fn type_parameters(&mut self, declaration: Node<'_>) -> Vec<SymbolId> {
        let list = declaration.field("type_parameters").into_iter().flat_map(Node::children);
        let declare = |parameter: Node<'_>| {
            let name = self.name_of(parameter);
            let id = self.declare(Home::Block, Kind::TypeParameter, name, Spaces::TYPE);
            if let Some(constraint) = parameter.field("constraint") {
                let bound = self.ty(constraint);
                self.b.add_base(id, bound);
            }
            self.b.symbol(id).ty = self.annotation(parameter.field("value"));
            id
        };
        list.map(declare).collect()
    }

    pub(super) fn with_type_arguments(&mut self, generic: ExprId, node: Node<'_>) -> ExprId {
        let Some(arguments) = node.field("type_arguments") else { return generic };
        let arguments = self.types(arguments);
        self.b.apply(generic, &arguments)
    }

    /// The type that one wrapper states: `as T`, `<T>`, `satisfies T`, or `@type` before parentheses.
    pub(super) fn stated_type(&mut self, wrapper: Node<'_>) -> ExprId {
        match wrapper.kind() {
            "as_expression" | "satisfies_expression" => self.annotation(wrapper.children().nth(1)),
            "type_assertion" => {
                let ty = wrapper.first_child().and_then(Node::first_child);
                self.annotation(ty.filter(|ty| !ty.is("const")))
            }
            "parenthesized_expression" => {
                self.doc_before(wrapper).map_or(ExprId::ABSENT, |doc| self.tagged_type(&doc, &["type"]))
            }
            _ => ExprId::ABSENT,
        }
    }

    /// Lowers the wrappers around a value, but not the value. Gives the innermost type that they state.
    pub(super) fn asserted_type(&mut self, value: Node<'_>) -> ExprId {
        let stated =
            std::iter::successors(Some(value), |&node| wrapped(node)).map(|node| self.stated_type(node));
        stated.filter(|ty| ty.is_present()).last().unwrap_or(ExprId::ABSENT)
    }
}
