//! Type expressions, attributes and modifiers.

use aracne_model::{ExprId, Flags, Kind, Spaces, SymbolId};

use super::lowering::Lowering;
use crate::common::Node;

/// The short name of an attribute class: `Route` for `RouteAttribute`.
pub(super) const ATTRIBUTE: Spaces = Spaces::EXTENSION;

/// Attributes that register nothing with a framework.
const INERT: [&str; 6] =
    ["DebuggerStepThrough", "MethodImpl", "NotNull", "Obsolete", "Pure", "SuppressMessage"];
const TESTS: [&str; 6] = ["Fact", "Test", "TestCase", "TestCaseSource", "TestMethod", "Theory"];

/// `Cart`, `Cart<T>` and `Cart<T, U>` are different types, so each has a space of its own.
pub(super) fn type_space(arity: usize) -> Spaces {
    match arity {
        0 => Spaces::TYPE,
        _ if arity % 2 == 1 => Spaces::FIELD,
        _ => Spaces::MACRO,
    }
}

/// The named children and the token `this`, less comments and directives, which may stand anywhere.
pub(super) fn parts(node: Node<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    node.all_children().filter(|child| match child.kind() {
        "this" => true,
        kind => child.is_named() && !child.is_comment() && !kind.starts_with("preproc_"),
    })
}

pub(super) fn has_modifier(node: Node<'_>, word: &str) -> bool {
    node.children().any(|part| part.kind() == "modifier" && part.is(word))
}

/// The identifier and the type arguments of a simple or generic name.
pub(super) fn name_parts(name: Node<'_>) -> (Node<'_>, Option<Node<'_>>) {
    match name.kind() {
        "generic_name" => (name.first_child().unwrap_or(name), name.child("type_argument_list")),
        _ => (name, None),
    }
}

pub(super) fn arity(arguments: Node<'_>) -> usize {
    1 + arguments.all_children().filter(|part| part.kind() == ",").count()
}

/// A variable can be called unless its type plainly is no delegate.
pub(super) fn variable_spaces(ty: Option<Node<'_>>) -> Spaces {
    let is_data = ty.is_some_and(|ty| matches!(ty.kind(), "predefined_type" | "array_type" | "tuple_type"));
    if is_data { Spaces::VALUE } else { Spaces::VALUE | Spaces::METHOD }
}

impl Lowering<'_, '_> {
    /// Absent for `var`.
    pub fn ty(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "implicit_type" => ExprId::ABSENT,
            "identifier" if node.is("dynamic") => ExprId::UNKNOWN,
            "predefined_type" => self.predefined(node),
            "identifier" | "generic_name" => self.type_name(None, node, Spaces::empty()),
            "qualified_name" | "alias_qualified_name" | "member_access_expression" => {
                self.qualified(node, Spaces::empty())
            }
            "array_type" => {
                let element = self.type_in(node, "type");
                node.field("rank").into_iter().for_each(|rank| self.children(rank));
                self.b.builtin_of("__array", &[element])
            }
            "nullable_type" => match node.field("type").and_then(nullable_class) {
                Some(class) => self.b.builtin(class),
                None => self.type_in(node, "type"),
            },
            "ref_type" | "scoped_type" | "tuple_element" | "function_pointer_parameter" => {
                self.type_in(node, "type")
            }
            "tuple_type" => {
                let items = self.types(node);
                self.b.tuple(&items)
            }
            _ => {
                self.types(node);
                ExprId::UNKNOWN
            }
        }
    }

    pub fn type_in(&mut self, node: Node<'_>, field: &'static str) -> ExprId {
        node.field(field).map_or(ExprId::ABSENT, |ty| self.ty(ty))
    }

    pub fn types(&mut self, list: Node<'_>) -> Vec<ExprId> {
        parts(list).filter(|ty| ty.kind() != "calling_convention").map(|ty| self.ty(ty)).collect()
    }

    fn predefined(&mut self, keyword: Node<'_>) -> ExprId {
        match &*keyword.text() {
            "void" => ExprId::NULL,
            "object" => self.b.builtin("Object"),
            "string" => self.b.builtin("String"),
            "nint" => self.b.builtin("IntPtr"),
            "nuint" => self.b.builtin("UIntPtr"),
            other => self.b.builtin(&format!("__{other}")),
        }
    }

    fn qualified(&mut self, node: Node<'_>, also: Spaces) -> ExprId {
        let Some(name) = node.field("name") else { return self.type_name(None, node, also) };
        let holder = match node.first_child() {
            Some(root) if root.is("global") => {
                let word = self.b.made_up("");
                Some(self.b.import(word))
            }
            outer => outer.map(|outer| self.ty(outer)),
        };
        if name.is("System") && node.kind() == "alias_qualified_name" {
            return self.type_name(None, name, also);
        }
        self.type_name(holder, name, also)
    }

    /// A simple or generic name, which may also be in some other spaces.
    pub fn type_name(&mut self, holder: Option<ExprId>, name: Node<'_>, also: Spaces) -> ExprId {
        let (identifier, list) = name_parts(name);
        let arguments = list.map(|list| self.types(list)).unwrap_or_default();
        match (identifier.bytes(), &arguments[..]) {
            (b"Func", [parameters @ .., result]) => return self.b.signature(parameters, *result),
            (b"Action", [_, ..]) => return self.b.signature(&arguments, ExprId::NULL),
            (b"Expression" | b"Nullable", &[only]) => return only,
            (b"", _) => return ExprId::UNKNOWN,
            _ => {}
        }
        let (word, spaces) = (self.b.word(identifier), type_space(list.map_or(0, arity)) | also);
        let generic = match holder {
            Some(holder) => self.b.member(holder, word, spaces),
            None => self.b.name(word, spaces),
        };
        if arguments.is_empty() { generic } else { self.b.apply(generic, &arguments) }
    }

    pub fn type_parameters(&mut self, generic: Node<'_>) {
        let list = generic.child("type_parameter_list").into_iter().flat_map(parts);
        for name in list.filter_map(|parameter| parameter.field("name")) {
            let parameter = self.b.declare_named(Kind::TypeParameter, name, Spaces::TYPE);
            let is_for_it = |clause: &Node<'_>| {
                clause.kind() == "type_parameter_constraints_clause"
                    && clause.first_child().is_some_and(|it| it.bytes() == name.bytes())
            };
            let constraints = generic.children().filter(is_for_it).flat_map(parts);
            for bound in constraints.filter_map(|constraint| constraint.field("type")) {
                let bound = self.ty(bound);
                self.b.add_base(parameter, bound);
            }
        }
    }

    /// Lowers a declaration's attributes, and flags it as they and its modifiers say.
    pub fn modifiers(&mut self, symbol: SymbolId, declaration: Node<'_>) {
        let facts = self.b.facts();
        let (kind, around) = (facts.symbol(symbol).kind, facts.symbol(facts.symbol(symbol).parent).kind);
        let (mut flags, mut is_internal) = (Flags::empty(), false);
        for part in declaration.children() {
            flags |= match (part.kind(), part.bytes()) {
                ("modifier", b"public" | b"protected") => Flags::EXPORTED,
                ("modifier", b"private") => Flags::PRIVATE,
                ("modifier", b"static" | b"const") => Flags::STATIC,
                ("modifier", b"abstract") => Flags::ABSTRACT,
                ("modifier", b"file") => Flags::FILE_PRIVATE,
                ("modifier", b"partial") if kind.holds_methods() => Flags::PARTIAL,
                ("attribute_list", _) => self.attributes(part),
                (kind, word) => {
                    is_internal |= kind == "modifier" && word == b"internal";
                    Flags::empty()
                }
            };
        }
        if flags.contains(Flags::EXPORTED) {
            flags -= Flags::PRIVATE;
        } else if around == Kind::Interface && !flags.contains(Flags::PRIVATE) {
            flags |= Flags::EXPORTED;
        } else if around == Kind::Class && !is_internal {
            flags |= Flags::PRIVATE;
        }
        self.b.flag(symbol, flags);
    }

    pub fn attributes(&mut self, list: Node<'_>) -> Flags {
        let mut flags = Flags::empty();
        for (attribute, name) in
            parts(list).filter_map(|attribute| Some((attribute, attribute.field("name")?)))
        {
            let class = self.qualified(name, ATTRIBUTE);
            for argument in attribute.child("attribute_argument_list").into_iter().flat_map(parts) {
                if let Some(property) = argument.field("name").filter(|_| argument.has("=")) {
                    let word = self.b.word(property);
                    self.b.member(class, word, Spaces::VALUE);
                }
                parts(argument).last().map(|value| self.lower(value));
            }
            let is_among = |names: &[&str]| names.iter().any(|it| name.field("name").unwrap_or(name).is(it));
            flags.set(Flags::DECORATED, flags.contains(Flags::DECORATED) || !is_among(&INERT));
            flags.set(Flags::TEST, flags.contains(Flags::TEST) || is_among(&TESTS));
        }
        flags
    }
}

/// The prelude's class that stands for `int?` and its like.
fn nullable_class(keyword: Node<'_>) -> Option<&'static str> {
    const CLASSES: &str = "bool Boolean byte Byte sbyte SByte char Char short Int16 ushort UInt16 int Int32 \
                           uint UInt32 long Int64 ulong UInt64 float Single double Double decimal Decimal";
    let mut words = CLASSES.split(' ').filter(|_| keyword.kind() == "predefined_type");
    words.find(|word| keyword.is(word)).and_then(|_| words.next())
}

/// A type as an ID spells it: its simple name, and its `[]` and `*`.
pub(super) fn spell(ty: Node<'_>) -> String {
    let inner = |field| ty.field(field).map(spell).unwrap_or_default();
    match ty.kind() {
        "array_type" => inner("type") + "[]",
        "nullable_type" if ty.field("type").and_then(nullable_class).is_some() => inner("type") + "?",
        "pointer_type" => inner("type") + "*",
        "nullable_type" | "ref_type" | "scoped_type" => inner("type"),
        "qualified_name" | "alias_qualified_name" => inner("name"),
        "tuple_type" => "ValueTuple".into(),
        "function_pointer_type" => "delegate*".into(),
        _ => name_parts(ty).0.text().into_owned(),
    }
}
