//! Classes: their bases, their type variables, and the attributes that their methods set.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, Span, SymbolId};

use super::decorators::decorators_of;
use super::lowerer::{Lowerer, code_span};
use super::types::type_arguments;
use crate::common::Node;

/// Decorators that write a class's `__init__` from its fields.
const RECORD_MAKERS: &[&str] = &["dataclass", "define", "frozen", "mutable", "s", "attrs"];

pub struct Class {
    pub symbol: SymbolId,
    /// What its methods assign to attributes of `self` or `cls`.
    pub attributes: Vec<Attribute>,
    /// The types of its annotated variables, in order.
    fields: Vec<ExprId>,
    is_enum: bool,
    /// Whether positions stand for its fields, in an unpacking or a pattern.
    is_record: bool,
    has_bases: bool,
}

pub struct Attribute {
    pub name: Span,
    pub ty: ExprId,
    pub value: ExprId,
    pub is_placeholder: bool,
}

impl Lowerer<'_, '_> {
    /// `whole` is the definition with its decorators.
    pub fn class(&mut self, node: Node<'_>, whole: Node<'_>) {
        let Some(name) = node.field("name") else { return self.block(node) };
        let bases: Vec<Node<'_>> = node.field("superclasses").into_iter().flat_map(Node::children).collect();
        let base_names: Vec<&str> = bases.iter().map(|&base| self.last_name(base)).collect();
        let decorators: Vec<&str> =
            decorators_of(whole).map(|decorator| self.decorator_name(decorator)).collect();
        if self.is_prelude && decorators == ["module"] {
            let module = self.declare(Kind::Module, name);
            self.open_body(module);
            self.block_in(node);
            self.close_body();
            return;
        }
        let is_protocol = base_names.contains(&"Protocol");
        let symbol = self.declare_unseen(if is_protocol { Kind::Interface } else { Kind::Class }, name);
        if self.declares_nodes() {
            self.b.node(symbol, code_span(whole), node.child(":").map(Node::end));
            self.describe_definition(symbol, node, whole);
        }
        let is_enum =
            base_names.iter().any(|base| ["Enum", "Flag", "Choices"].iter().any(|end| base.ends_with(end)));
        let is_record =
            base_names.contains(&"NamedTuple") || decorators.iter().any(|name| RECORD_MAKERS.contains(name));
        let flags = &mut self.b.symbol(symbol).flags;
        flags.set(Flags::STRUCTURAL, is_protocol);
        flags.set(Flags::OPEN, self.is_prelude);
        flags.set(Flags::DECORATED, !decorators.is_empty() && !is_record);
        flags.set(Flags::UNCHECKED, is_enum || !decorators.is_empty());
        if is_abstract(self.text(name), &base_names) {
            self.b.flag(symbol, Flags::ABSTRACT);
        }

        let variables = self.type_variables.len();
        self.b.enter(symbol);
        self.lower_decorators(whole);
        match node.field("type_parameters") {
            Some(list) => self.type_parameters(list),
            None => self.adopt_type_variables(&bases),
        }
        let has_bases = bases.iter().fold(false, |any, &base| self.base(symbol, base) | any);
        self.classes.push(Class {
            symbol,
            attributes: Vec::new(),
            fields: Vec::new(),
            is_enum,
            is_record,
            has_bases,
        });
        self.open_body(symbol);
        let was_fallback = std::mem::take(&mut self.is_fallback);
        self.errors_in(node);
        self.block_in(node);
        self.is_fallback = was_fallback;
        self.finish_class();
        self.close_body();
        self.b.leave();
        self.type_variables.truncate(variables);
        self.body.names.insert(self.text(name), symbol);
    }

    /// Whether it is a base that members can come from.
    fn base(&mut self, class: SymbolId, node: Node<'_>) -> bool {
        if let Some((name, value)) = node.field("name").zip(node.field("value")) {
            self.expression(value);
            match self.last_name(value) {
                "ABCMeta" => self.b.flag(class, Flags::ABSTRACT),
                _ if name.is("metaclass") => self.b.flag(class, Flags::OPEN | Flags::UNCHECKED),
                _ => {}
            }
            return false;
        }
        let base = if node.kind() == "subscript" { self.annotation(node) } else { self.expression(node) };
        let is_marker = matches!(self.last_name(node), "Generic" | "Protocol" | "ABC" | "object");
        if !is_marker {
            self.b.add_base(class, base);
        }
        !is_marker
    }

    /// Gives the class a type parameter for each type variable in its bases, in the order that Python does.
    fn adopt_type_variables(&mut self, bases: &[Node<'_>]) {
        let generic = bases.iter().filter(|base| base.kind() == "subscript");
        let listed = generic.clone().find(|&&base| matches!(self.last_name(base), "Generic" | "Protocol"));
        let names: Vec<Node<'_>> = match listed {
            Some(&base) => type_arguments(base).collect(),
            None => (generic.flat_map(|base| base.descendants()))
                .filter(|&name| name.kind() == "identifier" && self.is_type_variable(self.text(name)))
                .collect(),
        };
        let first = self.type_variables.len();
        for name in names {
            let text = self.text(name);
            if self.type_variables[first..].iter().any(|&(other, _)| other == text) {
                continue;
            }
            let word = self.b.word(name).unplaced();
            let (own, shared) = (self.hidden(Kind::TypeParameter, word), self.b.name(word, Spaces::all()));
            self.b.add_base(own, shared);
            self.type_variables.push((text, self.b.refer(own)));
        }
    }

    /// A variable in the class's own body.
    pub fn class_variable(&mut self, id: SymbolId, name: Node<'_>, ty: Option<ExprId>) {
        let text = self.text(name);
        let Some(class) = self.classes.last_mut() else { return };
        class.fields.extend(ty);
        if class.is_enum && ty.is_none() && !text.starts_with('_') {
            self.b.symbol(id).ty = self.b.refer(class.symbol);
            self.b.symbol(id).flags.remove(Flags::CONSTANT);
        }
    }

    fn finish_class(&mut self) {
        let Some(mut class) = self.classes.pop() else { return };
        if class.is_record && !class.has_bases || self.is_named_tuple(&class) {
            let word = self.b.made_up("__fields");
            let fields = self.b.declare_member(class.symbol, Kind::Field, word);
            self.b.symbol(fields).ty = self.b.tuple(&class.fields);
        }
        let mut attributes = std::mem::take(&mut class.attributes);
        attributes.sort_by_key(|attribute| self.text_at(attribute.name));
        let source = self.b.source();
        for assignments in
            attributes.chunk_by(|one, other| source[one.name.range()] == source[other.name.range()])
        {
            self.declare_attribute(&class, assignments);
        }
    }

    /// A record that is no dataclass, so that its base is `NamedTuple`.
    fn is_named_tuple(&self, class: &Class) -> bool {
        class.is_record && !self.has_flag(class.symbol, Flags::UNCHECKED)
    }

    fn declare_attribute(&mut self, class: &Class, assignments: &[Attribute]) {
        let word = self.b.word_at(assignments[0].name);
        let in_body = self.b.declared_here(word.text);
        let id = in_body.unwrap_or_else(|| self.b.declare_member(class.symbol, Kind::Field, word));
        if self.kind_of(id) != Kind::Field {
            return;
        }
        self.b.symbol(id).flags.remove(Flags::CONSTANT);
        if self.b.facts().symbol(id).ty.is_present() {
            return;
        }
        if let Some(annotated) = assignments.iter().find(|assignment| assignment.ty.is_present()) {
            self.b.symbol(id).ty = annotated.ty;
            return;
        }
        let values: Vec<ExprId> = assignments.iter().map(|assignment| assignment.value).collect();
        let mut value = self.any_of(&values);
        if class.has_bases && in_body.is_none() {
            let bases = self.b.add(Expr::Super { class: class.symbol });
            let inherited = self.b.member(bases, word.unplaced(), Spaces::all());
            let says_little = assignments.iter().all(|assignment| assignment.is_placeholder);
            value =
                if says_little { self.b.prefer(inherited, value) } else { self.b.prefer(value, inherited) };
        }
        self.b.assign(id, value);
    }
}

/// Python lets any class leave abstract methods to its subclasses, so its name has to say that it means to.
fn is_abstract(name: &str, bases: &[&str]) -> bool {
    let name = name.trim_start_matches('_');
    bases.contains(&"ABC")
        || ["Abstract", "Base"].iter().any(|start| name.starts_with(start))
        || ["Base", "Mixin", "ABC"].iter().any(|end| name.ends_with(end))
}
