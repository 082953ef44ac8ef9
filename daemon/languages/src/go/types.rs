//! Type expressions. A pointer is lowered as what it points to, since both have the same members.

use aracne_model::{ExprId, Flags, Kind, Spaces, SymbolId};
use smallvec::SmallVec;

use super::comments;
use super::lowering::Lowering;
use crate::common::Node;

/// A parameter or a result.
pub(super) struct Slot<'t> {
    pub name: Option<Node<'t>>,
    pub ty: ExprId,
    pub is_variadic: bool,
}

/// The hidden member of a generic type that gives its methods the constraint on a type parameter.
pub(super) fn bound_name(index: usize) -> String {
    format!("__bound{index}")
}

/// `T` in `*T`, `T[K]` and `pkg.T`.
pub(super) fn type_name(ty: Node<'_>) -> Option<Node<'_>> {
    match ty.kind() {
        "type_identifier" => Some(ty),
        "qualified_type" => ty.field("name"),
        "pointer_type" | "parenthesized_type" | "generic_type" => type_name(ty.first_child()?),
        _ => None,
    }
}

impl<'t> Lowering<'_, '_, 't> {
    pub fn container(&mut self, name: &str, arguments: &[ExprId]) -> ExprId {
        let generic = self.b.builtin(name);
        self.b.apply(generic, arguments)
    }

    /// Nothing if the node is no type.
    pub fn type_expression(&mut self, node: Node<'t>) -> Option<ExprId> {
        Some(match node.kind() {
            "pointer_type" | "parenthesized_type" | "negated_type" => self.inner(node),
            "qualified_type" => self.selection(node.field("package")?, node.field("name")?),
            "generic_type" => {
                let generic = self.field(node, "type");
                self.instantiate(generic, node.field("type_arguments"))
            }
            "slice_type" | "array_type" | "implicit_length_array_type" => {
                self.field(node, "length");
                let element = self.field(node, "element");
                self.container("__slice", &[element])
            }
            "map_type" => {
                let arguments = [self.field(node, "key"), self.field(node, "value")];
                self.container("__map", &arguments)
            }
            "channel_type" => {
                let element = self.field(node, "value");
                self.container("__channel", &[element])
            }
            "function_type" => self.function_type(node),
            "interface_type" if node.first_child().is_none() => self.b.builtin("any"),
            "interface_type" => {
                self.anonymous_type(Kind::Interface, Flags::STRUCTURAL | Flags::ABSTRACT, node)
            }
            "struct_type" => self.anonymous_type(Kind::Class, Flags::empty(), node),
            "type_elem" | "type_constraint" if node.children().nth(1).is_none() => self.inner(node),
            _ => return None,
        })
    }

    pub fn instantiate(&mut self, generic: ExprId, arguments: Option<Node<'t>>) -> ExprId {
        let Some(arguments) = arguments else { return generic };
        let arguments: SmallVec<[ExprId; 4]> = arguments.children().map(|ty| self.lower(ty)).collect();
        self.b.apply(generic, &arguments)
    }

    fn function_type(&mut self, node: Node<'t>) -> ExprId {
        let parameters: SmallVec<[ExprId; 4]> =
            self.slots(node.field("parameters")).iter().map(|slot| slot.ty).collect();
        let results = self.slots(node.field("result"));
        let result = self.result_type(&results);
        self.b.signature(&parameters, result)
    }

    fn anonymous_type(&mut self, kind: Kind, flags: Flags, node: Node<'t>) -> ExprId {
        let symbol = self.b.anonymous(kind);
        self.b.flag(symbol, flags);
        self.b.enter(symbol);
        self.members(symbol, node);
        self.b.leave();
        self.b.refer(symbol)
    }

    /// What a parameter list, or a lone result type, holds.
    pub fn slots(&mut self, list: Option<Node<'t>>) -> SmallVec<[Slot<'t>; 4]> {
        let mut slots = SmallVec::new();
        let Some(list) = list else { return slots };
        if list.kind() != "parameter_list" {
            slots.push(Slot { name: None, ty: self.lower(list), is_variadic: false });
            return slots;
        }
        // The grammar takes the first of a long run of names for types: `(a, b, …, z int)`.
        let has_names = list.children().any(|declaration| declaration.field("name").is_some());
        let mut waiting = SmallVec::<[Node<'t>; 4]>::new();
        for declaration in list.children() {
            if has_names && declaration.field("name").is_none() {
                waiting.extend(declaration.field("type").filter(|ty| ty.kind() == "type_identifier"));
                continue;
            }
            let is_variadic = declaration.kind() == "variadic_parameter_declaration";
            let written = self.field(declaration, "type");
            let ty = if is_variadic { self.container("__slice", &[written]) } else { written };
            let before = slots.len();
            let names = waiting.drain(..).chain(declaration.fields("name"));
            slots.extend(names.map(|name| Slot { name: Some(name), ty, is_variadic }));
            if slots.len() == before {
                slots.push(Slot { name: None, ty, is_variadic });
            }
        }
        slots
    }

    pub fn result_type(&mut self, results: &[Slot<'t>]) -> ExprId {
        match results {
            [] => ExprId::NULL,
            [only] => only.ty,
            _ => self.b.tuple(&results.iter().map(|slot| slot.ty).collect::<SmallVec<[ExprId; 4]>>()),
        }
    }

    /// Declares those of a function or a type, and gives their constraints.
    pub fn type_parameters(&mut self, generic: Node<'t>) -> Vec<ExprId> {
        let mut bounds = Vec::new();
        for declaration in generic.field("type_parameters").into_iter().flat_map(Node::children) {
            let bound = self.field(declaration, "type");
            for name in declaration.fields("name") {
                let word = self.b.word(name);
                let parameter = self.b.declare(Kind::TypeParameter, word);
                self.b.add_base(parameter, bound);
                bounds.push(bound);
            }
        }
        bounds
    }

    /// The fields of a struct or the methods of an interface, which has been entered.
    pub fn members(&mut self, owner: SymbolId, definition: Node<'t>) {
        for member in definition.children() {
            match member.kind() {
                "field_declaration_list" => self.members(owner, member),
                "field_declaration" => self.struct_field(owner, member),
                "method_elem" => self.interface_method(owner, member),
                "type_elem" => {
                    let base = self.lower(member);
                    self.b.add_base(owner, base);
                }
                _ => drop(self.lower(member)),
            }
        }
    }

    fn struct_field(&mut self, owner: SymbolId, declaration: Node<'t>) {
        let ty = self.field(declaration, "type");
        let embedded =
            declaration.field("type").filter(|_| declaration.field("name").is_none()).and_then(type_name);
        if embedded.is_some() {
            self.b.add_base(owner, ty);
        }
        for name in declaration.fields("name").chain(embedded) {
            let word = self.b.word(name);
            let field = self.b.declare_member(owner, Kind::Field, word);
            self.b.symbol(field).ty = ty;
            self.export(field, name);
        }
    }

    fn interface_method(&mut self, owner: SymbolId, node: Node<'t>) {
        let Some(name) = node.field("name") else { return };
        let word = self.b.word(name);
        let method = self.b.declare_member(owner, Kind::Function, word);
        self.b.flag(method, Flags::ABSTRACT);
        if self.b.facts().symbol(owner).is(Flags::NODE) {
            let local_id = format!("({}).{}", self.b.facts().symbol_text(owner), name.text());
            self.b.set_local_id(method, &local_id);
            self.publish(method, name, node, None, &comments::of_line(node));
        }
        self.callable(method, node);
    }

    /// `object.name`, of a package, a type or a value.
    pub fn selection(&mut self, object: Node<'t>, name: Node<'t>) -> ExprId {
        if matches!(object.kind(), "identifier" | "package_identifier") {
            let qualifier = self.b.word(object).text;
            if !self.qualifiers.contains(&qualifier) && self.b.declared_around(qualifier).is_none() {
                self.qualifiers.insert(qualifier);
            }
        }
        let (object, word) = (self.lower(object), self.b.word(name));
        self.b.member(object, word, Spaces::all())
    }
}
