//! Functions, methods, named types, variables and constants.

use aracne_model::{ExprId, Flags, Kind, Spaces, SymbolId};
use smallvec::SmallVec;

use super::comments;
use super::lowering::Lowering;
use super::types::{bound_name, type_name};
use crate::common::{Node, Word};

impl<'t> Lowering<'_, '_, 't> {
    pub fn is_top_level(&self) -> bool {
        self.b.current() == SymbolId::FILE
    }

    /// Makes a node of a symbol called `name`, whose text is `whole`.
    pub fn publish(
        &mut self,
        symbol: SymbolId,
        name: Node<'t>,
        whole: Node<'t>,
        body: Option<u32>,
        doc: &str,
    ) {
        self.b.node(symbol, whole.span(), body);
        self.b.describe(symbol, doc);
        self.export(symbol, name);
    }

    pub fn export(&mut self, symbol: SymbolId, name: Node<'t>) {
        let is_exported = name.text().starts_with(char::is_uppercase);
        self.b.flag(symbol, if is_exported { Flags::EXPORTED } else { Flags::NOT_GLOBBED });
    }

    pub fn function(&mut self, node: Node<'t>) -> Option<()> {
        let name = node.field("name")?;
        let word = self.b.word(name);
        let symbol = self.b.declare(Kind::Function, word);
        self.publish(symbol, name, node, node.field("body").map(Node::start), &comments::above(node));
        if is_constructor(name, node) {
            self.b.flag(symbol, Flags::CONSTRUCTOR);
        }
        self.callable(symbol, node);
        Some(())
    }

    pub fn method(&mut self, node: Node<'t>) -> Option<()> {
        let name = node.field("name")?;
        let receiver = node.field("receiver")?.first_child()?.field("type")?;
        let owner = type_name(receiver)?;
        let local_id = format!("({}).{}", owner.text(), name.text());
        self.enter_extension(receiver, owner, &local_id);
        let word = self.b.word(name);
        let symbol = self.b.declare(Kind::Function, word);
        self.b.set_local_id(symbol, &local_id);
        self.publish(symbol, name, node, node.field("body").map(Node::start), &comments::above(node));
        self.callable(symbol, node);
        self.b.leave();
        Some(())
    }

    /// A generic type's methods each name its parameters anew, so each gets an extension of its own.
    fn enter_extension(&mut self, receiver: Node<'t>, owner: Node<'t>, method_id: &str) {
        let word = self.b.word(owner).unplaced();
        let arguments = receiver.descendants().find(|node| node.kind() == "type_arguments");
        if let (None, Some(&extension)) = (arguments, self.extensions.get(&word.text)) {
            return self.b.enter(extension);
        }
        let named = self.b.name(word, Spaces::all());
        let extension = self.b.declare(Kind::Extension, word);
        self.b.enter(extension);
        let Some(arguments) = arguments else {
            self.extensions.insert(word.text, extension);
            self.b.symbol(extension).ty = named;
            return;
        };
        self.b.set_local_id(extension, method_id);
        let mut parameters = SmallVec::<[ExprId; 4]>::new();
        for (index, argument) in arguments.children().enumerate() {
            let word = self.b.word(argument).unplaced();
            let parameter = self.b.declare(Kind::TypeParameter, word);
            let bound = self.b.implied_member(named, &bound_name(index));
            self.b.add_base(parameter, bound);
            parameters.push(self.b.refer(parameter));
        }
        self.b.symbol(extension).ty = self.b.apply(named, &parameters);
    }

    /// The signature and body of a function, a method or a function literal.
    pub fn callable(&mut self, symbol: SymbolId, node: Node<'t>) {
        self.b.enter(symbol);
        self.type_parameters(node);
        if node.kind() == "method_elem" {
            let receiver = self.b.declare(Kind::Parameter, Word::ANONYMOUS);
            self.b.flag(receiver, Flags::RECEIVER);
        }
        // No parameter is in scope in the signature: `func parse(url string) *url.URL`.
        let [receiver, parameters, results] =
            ["receiver", "parameters", "result"].map(|field| self.slots(node.field(field)));
        self.b.symbol(symbol).ty = self.result_type(&results);
        for (slots, kind, flags) in [
            (receiver, Kind::Parameter, Flags::RECEIVER),
            (parameters, Kind::Parameter, Flags::empty()),
            (results, Kind::Local, Flags::empty()),
        ] {
            for slot in slots.iter().filter(|slot| kind == Kind::Parameter || slot.name.is_some()) {
                let word = slot.name.map_or(Word::ANONYMOUS, |name| self.b.word(name));
                let variable = self.b.declare_from_here(kind, word);
                self.b.symbol(variable).ty = slot.ty;
                self.b.flag(variable, if slot.is_variadic { Flags::REST } else { flags });
            }
        }
        // The body's outermost block is the parameters' scope, so `:=` assigns to those.
        for part in node.children().filter(|part| matches!(part.kind(), "block" | "ERROR")) {
            self.children(part);
        }
        self.b.leave();
    }

    pub fn type_spec(&mut self, spec: Node<'t>) -> Option<()> {
        let (name, definition) = (spec.field("name")?, spec.field("type")?);
        let (kind, flags) = match (spec.kind(), definition.kind()) {
            (_, "struct_type") => (Kind::Class, Flags::empty()),
            (_, "interface_type") => (Kind::Interface, Flags::STRUCTURAL | Flags::ABSTRACT),
            ("type_alias", _) => (Kind::Alias, Flags::empty()),
            _ => (Kind::Alias, Flags::NOMINAL),
        };
        let word = self.b.word(name);
        let symbol = self.b.declare_from_here(kind, word);
        self.b.flag(symbol, flags);
        if self.is_top_level() {
            let whole = statement_of(spec);
            let brace = definition.child("{").or_else(|| definition.child("field_declaration_list"));
            self.publish(symbol, name, whole, brace.map(Node::start), &documentation(whole));
        }
        self.b.enter(symbol);
        for (index, bound) in self.type_parameters(spec).into_iter().enumerate() {
            let word = self.b.made_up(&bound_name(index));
            let alias = self.b.declare_member(symbol, Kind::Alias, word);
            self.b.symbol(alias).ty = bound;
        }
        match kind {
            Kind::Alias => self.b.symbol(symbol).ty = self.lower(definition),
            _ => self.members(symbol, definition),
        }
        self.b.leave();
        Some(())
    }

    /// A constant with no value repeats the one above it.
    pub fn constants(&mut self, declaration: Node<'t>) {
        let mut above = SmallVec::new();
        for spec in declaration.children() {
            if spec.kind() != "const_spec" {
                self.lower(spec);
                continue;
            }
            let symbols = self.variables(spec);
            symbols.iter().for_each(|&symbol| self.b.flag(symbol, Flags::CONSTANT));
            if spec.field("value").is_some() {
                above = symbols;
                continue;
            }
            for (&symbol, &model) in symbols.iter().zip(&above) {
                let (ty, value) = (self.b.symbol(model).ty, self.b.symbol(model).value);
                (self.b.symbol(symbol).ty, self.b.symbol(symbol).value) = (ty, value);
            }
        }
    }

    /// One line of a `var` or `const` declaration.
    pub fn variables(&mut self, spec: Node<'t>) -> SmallVec<[SymbolId; 2]> {
        let names = spec.fields("name").filter(|name| name.is_named());
        let mut symbols = SmallVec::<[SymbolId; 2]>::new();
        if self.is_top_level() {
            let whole = statement_of(spec);
            let doc = documentation(whole);
            let body = spec.field("value").and_then(|value| value.first_child()?.field("body"));
            for name in names.clone() {
                let word = self.b.word(name);
                let symbol = self.b.declare(Kind::Variable, word);
                self.publish(symbol, name, whole, body.map(Node::start), &doc);
                symbols.push(symbol);
            }
        }
        let first = symbols.first().copied();
        let ty = spec.field("type").map_or(ExprId::ABSENT, |ty| self.lower_inside(first, ty));
        let values = self.values(spec.field("value"), names.clone().count(), &symbols);
        if symbols.is_empty() {
            symbols.extend(names.map(|name| self.local(name)));
        }
        for (&symbol, value) in symbols.iter().zip(values) {
            (self.b.symbol(symbol).ty, self.b.symbol(symbol).value) = (ty, value);
        }
        symbols
    }

    pub fn local(&mut self, name: Node<'t>) -> SymbolId {
        let word = self.b.word(name);
        self.b.declare_from_here(Kind::Local, word)
    }

    /// Lowers a node so that its references are `owner`'s, if there is one.
    pub fn lower_inside(&mut self, owner: Option<SymbolId>, node: Node<'t>) -> ExprId {
        let Some(owner) = owner else { return self.lower(node) };
        self.b.enter(owner);
        let value = self.lower(node);
        self.b.leave();
        value
    }
}

/// The whole `type`, `var` or `const` statement; in a group, just the line.
fn statement_of(spec: Node<'_>) -> Node<'_> {
    let follows_keyword = spec.previous().is_some_and(|word| matches!(word.kind(), "type" | "var" | "const"));
    spec.parent().filter(|parent| follows_keyword && parent.kind() != "ERROR").unwrap_or(spec)
}

/// A line alone in its group has the group's comment too.
fn documentation(whole: Node<'_>) -> String {
    let doc = comments::of_line(whole);
    let group =
        whole.parent().filter(|group| doc.is_empty() && group.has("(") && group.children().nth(1).is_none());
    let statement =
        group.and_then(|group| if group.kind() == "var_spec_list" { group.parent() } else { Some(group) });
    statement.map_or(doc, comments::above)
}

/// `New`, `NewCart` or `newCart`, whose first result is a type of this package.
fn is_constructor(name: Node<'_>, function: Node<'_>) -> bool {
    let rest = name.bytes().strip_prefix(b"New").or(name.bytes().strip_prefix(b"new"));
    let first_result = function.field("result").and_then(|result| match result.kind() {
        "parameter_list" => result.first_child()?.field("type"),
        _ => Some(result),
    });
    rest.is_some_and(|rest| !rest.first().is_some_and(u8::is_ascii_lowercase))
        && first_result
            .and_then(type_name)
            .is_some_and(|ty| ty.parent().is_some_and(|up| up.kind() != "qualified_type"))
}
