//! Methods, extension methods, and values.

use aracne_model::{ExprId, Flags, Kind, Spaces, Span, SymbolId};

use super::TERM;
use super::classes::doc_above;
use super::layout::extent;
use super::lowering::Lowering;
use super::types::spell;
use crate::common::{Node, Word};
use crate::java::family;

/// Whether the compiler supplies a list's arguments.
pub(super) fn is_implicit(list: Node<'_>) -> bool {
    list.has("implicit") || list.has("using")
}

/// The grammar ends a procedure at the end of its line, though its body may start on the next.
pub(super) fn detached_body(function: Node<'_>) -> Option<Node<'_>> {
    let is_procedure = function.kind() == "function_declaration" && function.field("return_type").is_none();
    function.next().filter(|next| is_procedure && next.kind() == "block")
}

fn lists_of(function: Node<'_>) -> Vec<Node<'_>> {
    function.children().filter(|part| part.kind() == "parameters").collect()
}

impl Lowering<'_, '_> {
    pub fn extension(&mut self, node: Node<'_>) -> Option<()> {
        for member in node.fields("body").filter(|member| member.is_named()) {
            if !member.kind().starts_with("function_") || self.function(member, Some(node)).is_none() {
                self.expression(member);
            }
        }
        Some(())
    }

    /// Each further list of parameters is that of a lambda which the list before it gives.
    pub fn function(&mut self, node: Node<'_>, extension: Option<Node<'_>>) -> Option<()> {
        let (name, body, lists) =
            (node.field("name")?, node.field("body").or(detached_body(node)), lists_of(node));
        let span = Span { end: extent(body.unwrap_or(node)).end, ..node.span() };
        let (holder, is_constructor) = (self.b.current(), name.is("this"));
        let function = match is_constructor {
            true => family::declare_constructor(self.b, name),
            false => family::declare(self.b, Kind::Function, name, TERM),
        };
        let receivers = extension.map(lists_of).unwrap_or_default();
        if !self.b.symbol(function).is(Flags::IN_BLOCK) {
            self.publish(function, &[&receivers[..], &lists].concat(), span, body);
            self.b.describe(function, &doc_above(node));
        }
        // A `var` provides a setter.
        if body.is_none() && !name.bytes().ends_with(b"_=") && !node.has("annotation") {
            self.b.flag(function, Flags::ABSTRACT);
        }
        self.b.enter(function);
        self.modifiers(function, node);
        extension.into_iter().chain([node]).for_each(|generic| self.type_parameters(generic));
        match extension {
            Some(_) => self.extension_receiver(function, &receivers),
            None => self.wrapped_receiver(function, holder, node),
        }
        let (mut innermost, mut depth) = (function, 1);
        for (index, &list) in lists.iter().enumerate() {
            if index > 0 && !is_implicit(list) && !is_constructor {
                let rest = self.b.anonymous(Kind::Lambda);
                self.b.symbol(innermost).value = self.b.refer(rest);
                self.b.enter(rest);
                (innermost, depth) = (rest, depth + 1);
            }
            let is_own = index == 0 || !(is_implicit(list) || is_constructor);
            self.parameters(list, if is_own { Kind::Parameter } else { Kind::Local });
        }
        let is_procedure = node.field("return_type").is_none() && !node.has("=");
        let result = if is_procedure { self.b.builtin("Unit") } else { self.type_in(node, "return_type") };
        self.b.symbol(innermost).ty = result;
        if let Some(body) = body {
            let value = self.expression(body);
            self.b.returned(value);
        }
        (0..depth).for_each(|_| self.b.leave());
        Some(())
    }

    fn extension_receiver(&mut self, function: SymbolId, lists: &[Node<'_>]) {
        for &list in lists {
            let first = SymbolId(self.b.facts().symbols.len() as u32);
            let kind = if is_implicit(list) { Kind::Local } else { Kind::Parameter };
            if !self.parameters(list, kind).is_empty() && self.b.symbol(first).kind == Kind::Parameter {
                self.b.symbol(function).spaces = Spaces::EXTENSION;
                self.b.flag(function, Flags::RECEIVER);
                self.b.flag(first, Flags::RECEIVER);
            }
        }
    }

    /// A method of an implicit class extends the type that the class wraps.
    fn wrapped_receiver(&mut self, function: SymbolId, class: SymbolId, node: Node<'_>) {
        let facts = self.b.facts();
        let is_wrapper = facts.symbol(class).kind == Kind::Class && facts.symbol(class).is(Flags::RECEIVER);
        if !is_wrapper
            || facts.symbol(class).is(Flags::CONSTANT)
            || node.field("name").is_some_and(|it| it.is("this"))
        {
            return;
        }
        let wrapped = facts.symbols[class.index()..].iter().find(|symbol| symbol.kind == Kind::Parameter);
        let ty = wrapped.map_or(ExprId::UNKNOWN, |wrapped| wrapped.ty);
        let receiver = self.b.declare(Kind::Parameter, Word::ANONYMOUS);
        self.b.symbol(receiver).ty = ty;
        [receiver, function].into_iter().for_each(|symbol| self.b.flag(symbol, Flags::RECEIVER));
    }

    pub fn publish(&mut self, function: SymbolId, lists: &[Node<'_>], span: Span, body: Option<Node<'_>>) {
        let written = lists.iter().filter(|&&list| !is_implicit(list)).flat_map(|list| list.children());
        let types: Vec<String> = written.filter_map(|parameter| parameter.field("type")).map(spell).collect();
        self.b.overload(function, &types, span, body.map(Node::start));
    }

    /// Declares them as symbols of this kind, and gives their types.
    pub fn parameters(&mut self, list: Node<'_>, kind: Kind) -> Vec<ExprId> {
        let (mut types, function) = (Vec::new(), self.b.current());
        for written in list.children() {
            let Some(name) = written.field("name") else {
                self.expression(written);
                continue;
            };
            let parameter = family::declare(self.b, kind, name, TERM);
            let (ty, default) = (self.type_in(written, "type"), self.field(written, "default_value"));
            self.b.define(parameter, ty, default);
            let mut flags = Flags::empty();
            flags.set(Flags::OPTIONAL, is_implicit(list) || written.field("default_value").is_some());
            flags.set(Flags::REST, written.has("repeated_parameter_type"));
            self.b.flag(parameter, flags);
            types.push(ty);
        }
        if types.len() == 1
            && list.first_child().and_then(|only| only.field("type")).is_some_and(|ty| self.takes_tuple(ty))
        {
            self.b.flag(function, Flags::UNCHECKED);
        }
        types
    }

    /// Several arguments, or none, become one tuple for a sole parameter that can take it.
    fn takes_tuple(&mut self, ty: Node<'_>) -> bool {
        let name = (ty.kind() == "type_identifier").then(|| self.b.word(ty).text);
        let declared = name.and_then(|name| self.b.declared_around(name));
        ty.kind() == "tuple_type"
            || ["Any", "AnyRef", "Unit"].iter().any(|it| ty.is(it))
            || declared.is_some_and(|it| self.b.symbol(it).kind == Kind::TypeParameter)
    }

    /// Declares a member of a package or class, and leaves it entered.
    pub fn enter_variable(&mut self, node: Node<'_>, word: Word) -> SymbolId {
        let is_at_top = self.b.facts().symbol(self.b.current()).kind == Kind::Module;
        let variable = self.b.declare(if is_at_top { Kind::Variable } else { Kind::Field }, word);
        self.b.symbol(variable).spaces = TERM;
        if is_at_top && !self.b.symbol(variable).is(Flags::IN_BLOCK) {
            self.b.node(variable, extent(node), None);
            self.b.describe(variable, &doc_above(node));
        }
        self.b.enter(variable);
        self.modifiers(variable, node);
        variable
    }

    pub fn variables(&mut self, node: Node<'_>) -> Option<()> {
        let scope = node.parent()?.kind();
        let is_member = scope.ends_with("_body")
            || matches!(scope, "compilation_unit" | "structural_type" | "early_defs");
        let names: Vec<Node<'_>> = match node.field("pattern") {
            Some(name) if name.kind().ends_with("identifier") => vec![name],
            Some(several) if several.kind() == "identifiers" => several.children().collect(),
            Some(pattern) => {
                let value = self.field(node, "value");
                self.pattern(pattern, value, if is_member { Kind::Field } else { Kind::Local });
                return Some(());
            }
            None => node.fields("name").filter(|name| name.is_named()).collect(),
        };
        let mut shared = None;
        for name in names {
            let word = family::word(self.b, name);
            let member = is_member.then(|| self.enter_variable(node, word));
            let (ty, value) =
                *shared.get_or_insert_with(|| (self.type_in(node, "type"), self.initial_value(node)));
            let variable = member.unwrap_or_else(|| family::declare(self.b, Kind::Local, name, TERM));
            self.b.define(variable, ty, value);
            if is_member {
                self.b.leave();
            }
        }
        Some(())
    }

    fn initial_value(&mut self, node: Node<'_>) -> ExprId {
        if node.field("value").is_some_and(|value| value.is("_")) {
            ExprId::UNKNOWN
        } else {
            self.field(node, "value")
        }
    }
}
