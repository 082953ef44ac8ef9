//! Types, qualified names, and the declarators that wrap a name in pointers, arrays and parameters.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, SymbolId};
use smallvec::SmallVec;

use super::{Lowering, NAME, TAG};
use crate::common::{Node, Word};

/// `*names[4] = …`, taken apart.
#[derive(Default)]
pub(super) struct Declarator<'t> {
    pub name: Option<Node<'t>>,
    /// Pointers, references, arrays and parameter lists, in the order that they apply to the type.
    pub layers: SmallVec<[Node<'t>; 2]>,
    pub value: Option<Node<'t>>,
    pub is_pack: bool,
}

impl<'t> Declarator<'t> {
    pub fn of(mut next: Option<Node<'t>>) -> Declarator<'t> {
        let mut parts = Declarator::default();
        while let Some(node) = next {
            let is_inner = |it: &Node<'_>| !matches!(it.kind(), "attribute_declaration" | "ms_call_modifier");
            let kind = node.kind().trim_start_matches("abstract_");
            next = match kind {
                "init_declarator" => {
                    parts.value = node.field("value");
                    node.field("declarator")
                }
                "pointer_declarator"
                | "pointer_type_declarator"
                | "array_declarator"
                | "function_declarator" => {
                    parts.layers.push(node);
                    node.field("declarator")
                }
                "reference_declarator"
                | "parenthesized_declarator"
                | "attributed_declarator"
                | "variadic_declarator" => {
                    parts.layers.extend((kind == "reference_declarator").then_some(node));
                    parts.is_pack |= kind == "variadic_declarator";
                    node.children().find(is_inner)
                }
                _ => {
                    parts.name = Some(node);
                    Some(last_name(node))
                        .filter(|it| it.kind() == "operator_cast")
                        .and_then(|it| it.field("declarator"))
                }
            };
        }
        parts
    }

    /// The layer with the parameters, if it declares a function and not a pointer to one.
    pub fn function(&self) -> Option<Node<'t>> {
        self.layers.last().copied().filter(|last| last.kind().ends_with("function_declarator"))
    }
}

/// `c` of `a::b::c<d>`.
pub(super) fn last_name(node: Node<'_>) -> Node<'_> {
    let inner = match node.kind() {
        "qualified_identifier" => node.fields("name").last(),
        "template_type" | "template_function" | "template_method" => node.field("name"),
        "dependent_name" | "nested_namespace_specifier" => node.children().last(),
        _ => None,
    };
    inner.map_or(node, last_name)
}

/// `a` and `b` of `a::b::c`.
pub(super) fn scopes(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let levels = std::iter::successors(Some(node), |it| it.fields("name").last());
    levels.take_while(|it| it.kind() == "qualified_identifier").filter_map(|it| it.field("scope"))
}

/// The end of an overload's ID: `(Slice&,vector<int>*)`, with no namespaces and no `const`.
pub(super) fn signature(parameters: Node<'_>) -> String {
    let spelled = |parameter: Node<'_>| {
        let mut text = String::new();
        spell(parameter.field("type").unwrap_or(parameter), &mut text);
        let declarator = Declarator::of(parameter.field("declarator"));
        for layer in declarator.layers {
            text += match layer.all_children().next().map(Node::kind) {
                Some(reference @ ("&" | "&&")) => reference,
                _ => "*",
            };
        }
        text + if declarator.is_pack { "..." } else { "" }
    };
    let all = parameters.all_children().filter(|it| it.is_named() || it.kind() == "...");
    let list = all.map(spelled).collect::<Vec<_>>().join(",");
    format!("({})", if list == "void" { "" } else { &list })
}

fn spell(node: Node<'_>, text: &mut String) {
    match node.kind() {
        "type_qualifier" | "::" | "(" | ")" | "struct" | "class" | "enum" | "union" | "typename" => {}
        _ if node.field_name() == "scope" => {}
        _ if node.all_children().next().is_some() => node.all_children().for_each(|child| spell(child, text)),
        _ => {
            let is_letter = |letter: char| letter.is_alphanumeric();
            text.extend((text.ends_with(is_letter) && node.text().starts_with(is_letter)).then_some('_'));
            text.push_str(&node.text());
        }
    }
}

/// The prelude's class for a built-in type, as a 64-bit Unix has it.
fn primitive(text: &str) -> &'static str {
    let has = |part| text.contains(part);
    let is_unsigned = has("unsigned") || text.starts_with("uint") || text == "size_t";
    let (signed, unsigned) = match () {
        () if has("bool") => return "__bool",
        () if has("double") => return "__double",
        () if has("float") => return "__float",
        () if has("char") || has("int8") => ("__char", "__unsigned_char"),
        () if has("short") || has("int16") => ("__short", "__unsigned_short"),
        () if has("long") || has("64") || has("size") || has("ptr") => ("__long", "__unsigned_long"),
        () => ("__int", "__unsigned"),
    };
    if is_unsigned { unsigned } else { signed }
}

impl<'t> Lowering<'_, '_, 't> {
    /// Absent for `auto`, and null for `void`.
    pub(super) fn ty(&mut self, node: Option<Node<'t>>) -> ExprId {
        let Some(node) = node else { return ExprId::UNKNOWN };
        match node.kind() {
            "primitive_type" if node.is("void") => ExprId::NULL,
            "primitive_type" | "sized_type_specifier" => self.b.builtin(primitive(&node.text())),
            "placeholder_type_specifier" => ExprId::ABSENT,
            "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier" => {
                match (node.field("body"), node.field("name")) {
                    (None, Some(name)) => self.path(name, TAG),
                    _ => self.class(node, node, None),
                }
            }
            "type_descriptor" => {
                let base = self.ty(node.field("type"));
                self.layered(base, &Declarator::of(node.field("declarator")).layers)
            }
            "decltype" => {
                let value = self.inner(node);
                self.b.type_of(value)
            }
            "dependent_type" => self.ty(node.first_child()),
            _ => self.path(node, Spaces::TYPE),
        }
    }

    pub(super) fn layered(&mut self, mut ty: ExprId, layers: &[Node<'t>]) -> ExprId {
        for &layer in layers {
            if let Some(size) = layer.field("size") {
                self.lower(size);
            }
            ty = match (layer.field("parameters"), self.b.facts().expr(ty)) {
                (Some(list), _) => {
                    let written = list.children().filter(|it| it.field("type").is_some() && !it.is("void"));
                    let parameters: Vec<ExprId> = written.map(|it| self.parameter_type(it).0).collect();
                    self.b.signature(&parameters, ty)
                }
                // A reference is what it refers to, and so is a pointer to a function.
                (_, Expr::Absent | Expr::Signature { .. }) => ty,
                _ if layer.kind().ends_with("reference_declarator") => ty,
                _ => self.pointer(ty),
            };
        }
        ty
    }

    pub(super) fn pointer(&mut self, target: ExprId) -> ExprId {
        let target = if target == ExprId::NULL { self.b.builtin("__void") } else { target };
        let pointer = self.b.builtin("__ptr");
        self.b.apply(pointer, &[target])
    }

    pub(super) fn parameter_type(&mut self, parameter: Node<'t>) -> (ExprId, Declarator<'t>) {
        let (base, declarator) =
            (self.ty(parameter.field("type")), Declarator::of(parameter.field("declarator")));
        (self.layered(base, &declarator.layers), declarator)
    }

    /// A name, which may be qualified and have template arguments.
    pub(super) fn path(&mut self, node: Node<'t>, spaces: Spaces) -> ExprId {
        self.path_in(None, node, spaces)
    }

    pub(super) fn path_in(&mut self, outer: Option<ExprId>, node: Node<'t>, spaces: Spaces) -> ExprId {
        match node.kind() {
            "qualified_identifier" => {
                let scope = match node.field("scope") {
                    Some(scope) => self.path_in(outer, scope, Spaces::TYPE),
                    None => self.b.refer(SymbolId::FILE),
                };
                node.fields("name")
                    .last()
                    .map_or(ExprId::UNKNOWN, |name| self.path_in(Some(scope), name, spaces))
            }
            "nested_namespace_specifier" | "dependent_name" => node
                .children()
                .fold(outer, |outer, part| Some(self.path_in(outer, part, spaces)))
                .unwrap_or(ExprId::UNKNOWN),
            "template_type" | "template_function" | "template_method" => {
                let generic =
                    node.field("name").map_or(ExprId::UNKNOWN, |name| self.path_in(outer, name, spaces));
                let arguments = self.template_arguments(node);
                self.b.apply(generic, &arguments)
            }
            "identifier" | "type_identifier" | "namespace_identifier" | "field_identifier" => {
                let word = self.b.word(node);
                match outer {
                    Some(outer) => self.b.member(outer, word, spaces),
                    None => self.b.name(word, spaces),
                }
            }
            "decltype" => self.ty(Some(node)),
            _ => ExprId::UNKNOWN,
        }
    }

    pub(super) fn template_arguments(&mut self, node: Node<'t>) -> Vec<ExprId> {
        let argument = |argument: Node<'t>| match (argument.kind(), argument.field("type")) {
            // The grammar takes a constant for a type.
            ("type_descriptor", Some(only))
                if only.kind() == "type_identifier" && only.span() == argument.span() =>
            {
                self.path(only, NAME)
            }
            ("type_descriptor", _) => self.ty(Some(argument)),
            _ => {
                self.lower(argument);
                ExprId::UNKNOWN
            }
        };
        node.field("arguments").into_iter().flat_map(Node::children).map(argument).collect()
    }

    /// Declares, in the symbol just entered, those of the `template <…>` lines before it.
    pub(super) fn type_parameters(&mut self) -> bool {
        let lines = std::iter::successors(self.template.take(), |outer| outer.child("template_declaration"));
        let parameters: Vec<_> =
            lines.filter_map(|it| it.field("parameters")).flat_map(Node::children).collect();
        for &parameter in &parameters {
            let inner =
                if parameter.field("parameters").is_some() { parameter.children().last() } else { None };
            let parameter = inner.unwrap_or(parameter);
            let name = match parameter.field("type") {
                Some(_) => self.parameter_type(parameter).1.name,
                None => parameter
                    .field("name")
                    .or(parameter.child("type_identifier").filter(|it| it.field_name().is_empty())),
            };
            let word = name.map_or(Word::ANONYMOUS, |name| self.b.word(name));
            let symbol = self.declare(Kind::TypeParameter, word, NAME);
            if let Some(default) = parameter.field("default_type") {
                self.b.symbol(symbol).ty = self.ty(Some(default));
            }
        }
        !parameters.is_empty()
    }

    /// Enters what holds the definitions of `a::B::…`, if a name is qualified. Says whether it did.
    pub(super) fn enter_qualifier(&mut self, name: Node<'t>) -> bool {
        let names: Vec<Node<'t>> = scopes(name).map(last_name).collect();
        let (Some(&first), Some(&last)) = (names.first(), names.last()) else { return false };
        let ty = names.iter().fold(None, |outer, &part| Some(self.path_in(outer, part, Spaces::TYPE)));
        let (root, word) = (self.b.word(first).text, self.b.word(last));
        let is_local = self.b.declared_around(root).is_some_and(|it| self.has(it, Flags::FILE_PRIVATE));
        let spelled = names.iter().map(|it| it.text()).collect::<Vec<_>>().join("::");
        self.enter_extension(ty.unwrap_or(ExprId::UNKNOWN), word, spelled, is_local);
        true
    }

    pub(super) fn enter_extension(&mut self, ty: ExprId, name: Word, spelled: String, is_local: bool) {
        let key = (self.b.current(), spelled);
        let extension = self.extensions.get(&key).copied().unwrap_or_else(|| {
            let extension = self.b.declare(Kind::Extension, name.unplaced());
            let outer = self.b.local_id(key.0);
            self.b.set_local_id(extension, [&outer, "::", &key.1].concat().trim_start_matches("::"));
            self.b.symbol(extension).ty = ty;
            self.b.flag(extension, if is_local { Flags::FILE_PRIVATE } else { Flags::empty() });
            extension
        });
        self.extensions.insert(key, extension);
        self.b.enter(extension);
    }
}
