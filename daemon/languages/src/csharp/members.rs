//! Methods, constructors, operators, properties and fields.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, SymbolId};

use super::docs;
use super::lowering::Lowering;
use super::types::{has_modifier, parts, spell, variable_spaces};
use crate::common::{Node, Word};

pub(super) const CONSTRUCTOR: &str = "<init>";
pub(super) const INDEXER: &str = "this[]";

/// What an interface asks for. `IPayer.Pay` is in this space alone: it provides that, and no call names it.
const OBLIGATION: Spaces = Spaces::FIELD;

/// The hidden field through which a positional pattern reads a record's parameter.
pub(super) fn component_name(index: usize) -> String {
    format!("__component{index}")
}

/// Each parameter's name, its type, and the node that holds them. A `params` array has no node of its own.
fn parameters_of(list: Node<'_>) -> impl Iterator<Item = (Node<'_>, Option<Node<'_>>, Node<'_>)> {
    parts(list).filter_map(move |part| match part.field_name() {
        "name" => Some((part, list.field("type"), list)),
        _ if part.kind() == "parameter" => Some((part.field("name")?, part.field("type"), part)),
        _ => None,
    })
}

fn spelled(list: Node<'_>) -> Vec<String> {
    parameters_of(list).filter_map(|(_, ty, _)| ty.map(spell)).collect()
}

impl Lowering<'_, '_> {
    /// A method, constructor, finaliser, operator or local function.
    pub fn method(&mut self, node: Node<'_>, extension: Option<Node<'_>>) -> Option<()> {
        let (list, body) = (node.field("parameters")?, node.field("body"));
        let word = self.method_name(node)?;
        let method = self.b.declare(Kind::Function, word);
        let is_local = node.kind() == "local_function_statement";
        if self.b.current() == SymbolId::FILE {
            self.b.flag(method, Flags::FILE_PRIVATE);
        }
        self.place_member(method, node, Spaces::METHOD, body.is_some());
        if !is_local || self.b.current() == SymbolId::FILE {
            self.b.overload(method, &spelled(list), node.span(), body.map(Node::start));
            self.b.describe(method, &docs::above(node));
        }
        self.b.enter(method);
        self.modifiers(method, node);
        self.receiver(method, extension);
        self.type_parameters(node);
        self.b.symbol(method).ty =
            self.type_in(node, if node.field("returns").is_some() { "returns" } else { "type" });
        if node.has("implicit") {
            let class = self.b.symbol(method).parent;
            self.b.declare_implied(class, Kind::Field, "<conversion>", Spaces::VALUE);
        }
        if node.kind() == "constructor_declaration" && !has_modifier(node, "static") {
            self.b.flag(method, Flags::CONSTRUCTOR);
        }
        if matches!(node.kind(), "constructor_declaration" | "destructor_declaration") {
            self.mention_own_class(node.field("name"));
        }
        self.parameters(method, list);
        if let Some(first) = node.child("constructor_initializer") {
            self.initializer(first);
        }
        self.body(body);
        self.b.leave();
        Some(())
    }

    fn method_name(&mut self, node: Node<'_>) -> Option<Word> {
        let (name, place) = match node.kind() {
            "constructor_declaration" if has_modifier(node, "static") => {
                ("<clinit>".into(), node.field("name")?)
            }
            "constructor_declaration" => (CONSTRUCTOR.into(), node.field("name")?),
            "destructor_declaration" => ("Finalize".into(), node.field("name")?),
            "operator_declaration" => {
                (format!("operator{}", node.field("operator")?.text()), node.child("operator")?)
            }
            "conversion_operator_declaration" => {
                (format!("operator_{}", spell(node.field("type")?)), node.child("operator")?)
            }
            "indexer_declaration" => (INDEXER.into(), node.child("this")?),
            _ => return Some(self.b.word(node.field("name")?)),
        };
        Some(Word { text: self.b.text(&name), at: place.start() })
    }

    fn mention_own_class(&mut self, name: Option<Node<'_>>) {
        if let Some((name, symbol)) = name.zip(self.b.enclosing(Kind::holds_methods)) {
            self.b.add(Expr::Bound { symbol, at: name.start() });
        }
    }

    /// Says who can name a member, and whether implementers must provide it.
    fn place_member(&mut self, member: SymbolId, node: Node<'_>, spaces: Spaces, has_body: bool) {
        let is_in_interface = self.b.facts().symbol(self.b.current()).kind == Kind::Interface;
        let interface = node.child("explicit_interface_specifier").and_then(Node::first_child);
        self.b.symbol(member).spaces = match interface {
            Some(_) => OBLIGATION,
            None if is_in_interface => spaces | OBLIGATION,
            None => spaces,
        };
        if let Some(interface) = interface {
            self.ty(interface);
            self.b.flag(member, Flags::EXPORTED);
        } else if is_in_interface && !has_body && !has_modifier(node, "static") && !has_modifier(node, "new")
        {
            self.b.flag(member, Flags::ABSTRACT);
        }
    }

    /// The receiver and type parameters of the `extension` block that a member stands in.
    fn receiver(&mut self, member: SymbolId, extension: Option<Node<'_>>) -> Option<()> {
        let written = extension?.child("receiver_parameter")?;
        self.type_parameters(extension?);
        let ty = self.type_in(written, "type");
        let name = written.field("name").filter(|_| !self.b.symbol(member).is(Flags::STATIC))?;
        let receiver = self.b.declare_named(Kind::Parameter, name, Spaces::VALUE);
        self.b.symbol(receiver).ty = ty;
        self.b.flag(receiver, Flags::RECEIVER);
        self.b.flag(member, Flags::RECEIVER | Flags::STATIC);
        Some(())
    }

    pub fn parameters(&mut self, function: SymbolId, list: Node<'_>) -> Vec<ExprId> {
        let mut types = Vec::new();
        for (name, written, holder) in parameters_of(list) {
            let ty = written.map_or(ExprId::ABSENT, |ty| self.ty(ty));
            let parameter = self.b.declare_named(Kind::Parameter, name, variable_spaces(written));
            self.b.symbol(parameter).ty = ty;
            types.push(ty);
            if holder == list {
                self.b.flag(parameter, Flags::REST);
                continue;
            }
            for part in parts(holder).filter(|part| part.field_name().is_empty()) {
                match part.kind() {
                    "modifier" if part.is("this") => {
                        [parameter, function].into_iter().for_each(|it| self.b.flag(it, Flags::RECEIVER));
                    }
                    "modifier" if part.is("params") => self.b.flag(parameter, Flags::REST),
                    "modifier" => {}
                    "attribute_list" => {
                        self.attributes(part);
                        if memchr::memmem::find(part.bytes(), b"Optional").is_some() {
                            self.b.flag(parameter, Flags::OPTIONAL);
                        }
                    }
                    _ => {
                        self.lower(part);
                        self.b.flag(parameter, Flags::OPTIONAL);
                    }
                }
            }
        }
        types
    }

    /// `: this(…)` or `: base(…)`.
    fn initializer(&mut self, node: Node<'_>) -> Option<()> {
        let word = node.child("this").or(node.child("base"))?;
        let object = self.lower(word);
        self.run_constructor(object, word, node.child("argument_list"));
        Some(())
    }

    pub fn body(&mut self, body: Option<Node<'_>>) {
        match body {
            Some(block) if block.kind() == "block" => _ = self.lower(block),
            Some(arrow) if arrow.kind() == "arrow_expression_clause" => self.give_back(parts(arrow).next()),
            value => self.give_back(value),
        }
    }

    pub fn primary_constructor(&mut self, class: SymbolId, node: Node<'_>, list: Node<'_>) {
        let word = Word { text: self.b.text(CONSTRUCTOR), at: list.start() };
        let constructor = self.b.declare(Kind::Function, word);
        self.b.symbol(constructor).spaces = Spaces::METHOD;
        self.b.flag(constructor, Flags::CONSTRUCTOR | Flags::EXPORTED);
        self.b.overload(constructor, &spelled(list), list.span(), None);
        self.b.enter(constructor);
        let types = self.parameters(constructor, list);
        let bases = node.child("base_list");
        let holder = bases.map(|bases| bases.child("primary_constructor_base_type").unwrap_or(bases));
        if let Some(arguments) = holder.and_then(|holder| holder.child("argument_list")) {
            let base = self.b.add(Expr::Super { class });
            self.run_constructor(base, arguments, Some(arguments));
        }
        self.b.leave();
        let is_record = node.kind() == "record_declaration";
        for (index, ((name, written, _), ty)) in parameters_of(list).zip(types).enumerate() {
            let kind = if is_record { Kind::Field } else { Kind::Local };
            let variable = self.b.declare_named(kind, name, variable_spaces(written));
            self.b.symbol(variable).ty = ty;
            if is_record {
                self.b.flag(variable, Flags::EXPORTED);
                let component =
                    self.b.declare_implied(class, Kind::Field, &component_name(index), Spaces::VALUE);
                self.b.symbol(component).ty = ty;
            }
        }
    }

    /// A property, indexer or event. It is a method if it has code of its own, and else a field.
    pub fn property(&mut self, node: Node<'_>, extension: Option<Node<'_>>) -> Option<()> {
        let (list, accessors) = (node.field("parameters"), node.field("accessors"));
        let bodies = accessors.into_iter().flat_map(parts).filter_map(|accessor| accessor.field("body"));
        let arrow = node.child("arrow_expression_clause");
        let has_code = arrow.is_some() || bodies.clone().next().is_some();
        let word = self.method_name(node)?;
        let property =
            self.b.declare(if has_code || list.is_some() { Kind::Function } else { Kind::Field }, word);
        let spaces = if list.is_some() { Spaces::METHOD } else { variable_spaces(node.field("type")) };
        self.place_member(property, node, spaces, has_code);
        let body = accessors.or(arrow).map(Node::start);
        if let Some(list) = list {
            self.b.overload(property, &spelled(list), node.span(), body);
        } else if has_code {
            self.b.node(property, node.span(), body);
            self.b.flag(property, Flags::GETTER);
        }
        if has_code || list.is_some() {
            self.b.describe(property, &docs::above(node));
        }
        self.b.enter(property);
        self.modifiers(property, node);
        self.receiver(property, extension);
        let ty = self.type_in(node, "type");
        self.b.symbol(property).ty = ty;
        list.map(|list| self.parameters(property, list));
        for name in ["value", "field"].into_iter().filter(|_| has_code) {
            let word = self.b.made_up(name);
            let given = self.b.declare(Kind::Local, word);
            (self.b.symbol(given).ty, self.b.symbol(given).spaces) = (ty, Spaces::VALUE);
        }
        bodies.chain(arrow).for_each(|body| self.body(Some(body)));
        if let Some(first) = node.field("value").filter(|_| arrow.is_none()) {
            self.value_like(first, |b| b.instance(ty));
        }
        self.b.leave();
        Some(())
    }

    pub fn fields(&mut self, node: Node<'_>) -> Option<()> {
        let declaration = node.child("variable_declaration")?;
        let (written, mut shared) = (declaration.field("type"), None);
        for declarator in parts(declaration).filter(|part| part.kind() == "variable_declarator") {
            let field =
                self.b.declare_named(Kind::Field, declarator.field("name")?, variable_spaces(written));
            self.b.enter(field);
            let (ty, flags) = *shared.get_or_insert_with(|| {
                self.modifiers(field, node);
                (self.type_in(declaration, "type"), self.b.symbol(field).flags)
            });
            self.b.flag(field, flags);
            self.b.symbol(field).ty = ty;
            self.initial_value(declarator, ty);
            self.b.leave();
        }
        Some(())
    }

    pub fn enum_member(&mut self, node: Node<'_>) -> Option<()> {
        let class = self.b.current();
        let member = self.b.declare_named(Kind::Field, node.field("name")?, Spaces::VALUE);
        self.b.symbol(member).ty = self.b.refer(class);
        self.b.flag(member, Flags::STATIC | Flags::EXPORTED);
        parts(node).filter(|part| part.field_name() != "name").for_each(|part| _ = self.lower(part));
        Some(())
    }
}
