//! Classes: their bases, their type variables, and the attributes that their methods set.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, Span, SymbolId};

use super::decorators::decorators_of;
use super::lowerer::{Lowerer, READ, code_span};
use super::types::type_arguments;
use crate::common::{Node, Word};

/// Decorators that write a class's `__init__` from its fields.
const RECORD_MAKERS: &[&str] = &["dataclass", "define", "frozen", "mutable", "s", "attrs"];

pub struct Class {
    pub symbol: SymbolId,
    /// What its methods assign to attributes of `self` or `cls`.
    pub attributes: Vec<Attribute>,
    /// For a dataclass or named tuple that inherits none: the fields that a call, or a position, stands for.
    fields: Option<Vec<SymbolId>>,
    /// The classes declared in its body, which an annotation may name ahead of time.
    nested: Vec<Span>,
    is_enum: bool,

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
        let is_record = decorators.iter().any(|name| RECORD_MAKERS.contains(name));
        let flags = &mut self.b.symbol(symbol).flags;
        flags.set(Flags::STRUCTURAL, is_protocol);
        flags.set(Flags::OPEN, self.is_prelude);
        flags.set(Flags::DECORATED, !decorators.is_empty() && !is_record);

        if decorators.contains(&"global_enum") {
            self.b.flag(SymbolId::FILE, Flags::OPEN);
        }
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
        let is_plain_dataclass = decorators == ["dataclass"]
            && decorators_of(whole).all(|decorator| {
                self.comes_from(decorator.field("function").unwrap_or(decorator), &["dataclasses"])
                    && !self.text(decorator).contains("init")
            });
        let has_known_fields = base_names.contains(&"NamedTuple") || (is_plain_dataclass && !has_bases);
        if is_enum || (!decorators.is_empty() && !is_record) {
            self.b.flag(symbol, Flags::UNCHECKED);
        }
        self.classes.push(Class {
            symbol,
            attributes: Vec::new(),
            fields: has_known_fields.then(Vec::new),
            nested: nested_classes(node),
            is_enum,
            has_bases,
        });
        self.open_body(symbol);
        let before = (std::mem::take(&mut self.is_fallback), std::mem::take(&mut self.is_script));
        self.errors_in(node);
        self.block_in(node);
        (self.is_fallback, self.is_script) = before;
        if is_record && !has_known_fields && !self.body.names.contains_key("__init__") {
            // Its own `__init__` is generated, from fields that we cannot all see, so no inherited one runs.
            let word = self.b.made_up("__init__");
            self.b.declare_member(symbol, Kind::Field, word);
        }
        self.finish_class();
        self.close_body();
        self.b.leave();
        self.type_variables.truncate(variables);
        self.bind_name(name, symbol);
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
        // The module may go on to give the base's name to something else.
        let earlier = self
            .body
            .names
            .get(self.text(node))
            .filter(|&&id| matches!(self.kind_of(id), Kind::Class | Kind::Import));
        let earlier = earlier.copied();
        // What it leaves unimplemented is then asked of the subclass.
        if let Some(base) = earlier.filter(|&id| self.kind_of(id) == Kind::Class) {
            self.b.flag(base, Flags::ABSTRACT);
        }
        let base = match earlier {
            Some(symbol) => self.b.add(Expr::Bound { symbol, at: node.start() }),
            None if node.kind() == "subscript" => self.annotation(node),
            None => self.expression(node),
        };
        let is_marker = matches!(self.last_name(node), "Generic" | "Protocol" | "ABC" | "object");
        if !is_marker {
            self.b.add_base(class, base);
        }
        !is_marker
    }

    /// Gives the current class or alias a type parameter for each type variable in these types, in Python's order.
    pub fn adopt_type_variables(&mut self, bases: &[Node<'_>]) {
        let generic = bases
            .iter()
            .filter(|base| !matches!(base.kind(), "identifier" | "attribute" | "keyword_argument"));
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
    pub fn class_variable(&mut self, id: SymbolId, assignment: Node<'_>) {
        let (annotation, value) = (assignment.field("type"), assignment.field("right"));
        let is_field = annotation
            .is_some_and(|ty| !["ClassVar", "KW_ONLY"].iter().any(|word| self.text(ty).contains(word)))
            && !value.is_some_and(|value| self.text(value).contains("init=False"));
        let Some(class) = self.classes.last_mut() else { return };
        if let Some(fields) = class.fields.as_mut().filter(|fields| is_field && !fields.contains(&id)) {
            fields.push(id);
            self.b.symbol(id).flags.set(Flags::OPTIONAL, value.is_some());
        }
        if class.is_enum && annotation.is_none() && !assignment.bytes().starts_with(b"_") {
            self.b.symbol(id).ty = self.b.refer(class.symbol);
        }
    }

    /// A reference, from a class's body, to a class that it declares further down.
    pub fn later_class(&mut self, name: Span) -> Option<ExprId> {
        let class = self.classes.last().filter(|_| self.in_class_body())?;
        class
            .nested
            .iter()
            .find(|&&nested| nested.start > name.start && self.text_at(nested) == self.text_at(name))?;
        let (class, word) = (self.b.refer(self.body.symbol), self.b.word_at(name));
        Some(self.b.member(class, word, READ))
    }

    /// The member of this name that a class has from its bases; absent if it has none.
    pub fn inherited(&mut self, class: usize, name: Word) -> ExprId {
        let Class { symbol, has_bases: true, .. } = self.classes[class] else { return ExprId::ABSENT };
        let bases = self.b.add(Expr::Super { class: symbol });
        self.b.member(bases, name.unplaced(), READ)
    }

    /// What reading a class's variable gives: if its value is a descriptor, what that one's `__get__` does.
    pub fn described_value(&mut self, value: ExprId) -> ExprId {
        let instance = self.b.add(Expr::This { class: self.body.symbol });
        let got = self.b.implied_call(value, "__get__", &[instance, ExprId::UNKNOWN]);
        // Even where we cannot tell what that is, it is not the descriptor.
        let hidden = self.through(value, "__get__");
        let otherwise = self.b.prefer(hidden, value);
        self.b.prefer(got, otherwise)
    }

    fn finish_class(&mut self) {
        let Some(index) = self.classes.len().checked_sub(1) else { return };
        let class = &mut self.classes[index];
        let (symbol, mut attributes) = (class.symbol, std::mem::take(&mut class.attributes));
        if let Some(fields) = class.fields.take() {
            let types: Vec<ExprId> = fields.iter().map(|&field| self.b.facts().symbol(field).ty).collect();
            let word = self.b.made_up("__fields");
            let positions = self.b.declare_member(symbol, Kind::Field, word);
            self.b.symbol(positions).ty = self.b.tuple(&types);
            self.b.detail(symbol).parameters = self.b.list(&fields);
        }
        attributes.sort_by_key(|attribute| self.text_at(attribute.name));
        let source = self.b.source();
        for assignments in
            attributes.chunk_by(|one, other| source[one.name.range()] == source[other.name.range()])
        {
            self.declare_attribute(index, assignments);
        }
        self.classes.pop();
    }

    fn declare_attribute(&mut self, class: usize, assignments: &[Attribute]) {
        let word = self.b.word_at(assignments[0].name);
        let in_body = self.b.declared_here(word.text);
        let id = in_body.unwrap_or_else(|| {
            let id = self.b.declare_member(self.body.symbol, Kind::Field, word);
            self.b.flag(id, Flags::IMPLIED);
            id
        });
        if self.kind_of(id) != Kind::Field {
            return;
        }

        if self.b.facts().symbol(id).ty.is_present() {
            return;
        }
        if let Some(annotated) = assignments.iter().find(|assignment| assignment.ty.is_present()) {
            self.b.symbol(id).ty = annotated.ty;
            return;
        }
        let values: Vec<ExprId> = assignments.iter().map(|assignment| assignment.value).collect();
        let mut value = self.any_of(&values);
        let inherited = if in_body.is_none() { self.inherited(class, word) } else { ExprId::ABSENT };
        if inherited.is_present() {
            let says_little = assignments.iter().all(|assignment| assignment.is_placeholder);
            value =
                if says_little { self.b.prefer(inherited, value) } else { self.b.prefer(value, inherited) };
        }
        self.b.assign(id, value);
    }
}

fn nested_classes(class: Node<'_>) -> Vec<Span> {
    let statements = class.child("block").into_iter().flat_map(Node::children);
    let classes = statements
        .map(|statement| statement.field("definition").unwrap_or(statement))
        .filter(|inner| inner.kind() == "class_definition");
    classes.filter_map(|inner| inner.field("name")).map(Node::span).collect()
}

/// Python lets any class leave abstract methods to its subclasses, so its name has to say that it means to.
fn is_abstract(name: &str, bases: &[&str]) -> bool {
    let name = name.trim_start_matches('_');
    bases.contains(&"ABC")
        || ["Abstract", "Base"].iter().any(|start| name.starts_with(start))
        || ["Base", "Mixin", "ABC"].iter().any(|end| name.ends_with(end))
}
