//! Functions and methods.
//!
//! Invariant: a run of `@overload`s with its implementation is one node. A property's setter is a node
//! of its own, which only an assignment to the property means.

use aracne_model::{Expr, ExprId, Flags, Kind, Span, SymbolId};

use super::decorators::Decorators;
use super::lowerer::{Lowerer, code_span};
use super::types::type_arguments;
use crate::common::{Node, Word};

pub struct Parameter<'s> {
    pub name: &'s str,
    word: Word,
    flags: Flags,
    ty: ExprId,
    value: ExprId,
}

impl<'s> Lowerer<'_, 's> {
    /// `whole` is the definition with its decorators.
    pub fn function(&mut self, node: Node<'_>, whole: Node<'_>) {
        let Some(name) = node.field("name") else { return self.block(node) };
        let decorators = self.read_decorators(whole);
        let id = self.declare_function(node, whole, name, &decorators);
        let class = self.in_class_body().then(|| self.classes.len() - 1);
        let variables = self.type_variables.len();

        // The signature is evaluated where the function is defined, so its parameters are not in scope yet.
        self.b.enter(id);
        let marks = self.lower_decorators(whole);
        if let Some(&(_, outermost)) = marks.first().filter(|_| decorators.flags.contains(Flags::DECORATED)) {
            self.b.detail(id).bases = self.b.list(&[outermost]);
        }
        node.field("type_parameters").into_iter().for_each(|list| self.type_parameters(list));
        let list = node.field("parameters");
        let takes_receiver = class.is_some() && !decorators.is_static;
        let receiver_is_own =
            takes_receiver && list.and_then(Node::first_child).is_some_and(|first| self.reads_as_self(first));
        let mut parameters = list.map(|list| self.parameters(list)).unwrap_or_default();
        let result = node.field("return_type").map_or(ExprId::ABSENT, |ty| self.annotation(ty));

        self.open_body(id);
        let flags = (self.is_fallback, self.is_script);
        (self.is_fallback, self.is_script) = (false, false);
        if let Some(first) = parameters.first_mut().filter(|_| receiver_is_own) {
            first.ty = ExprId::ABSENT;
        }
        for (index, parameter) in parameters.iter().enumerate() {
            let symbol = self.declare_parameter(parameter);
            self.body.names.insert(parameter.name, symbol);
            let is_plain =
                !parameter.flags.intersects(Flags::REST | Flags::REST_KEYWORDS | Flags::KEYWORD_ONLY);
            match class.filter(|_| index == 0 && takes_receiver && is_plain) {
                Some(class) => self.receive(symbol, parameter.name, class, name),
                None if self.body.receiver.is_some_and(|(receiver, _)| receiver == parameter.name) => {
                    self.body.receiver = None;
                }
                None if !parameter.ty.is_present() && parameter.flags.is_empty() => {
                    self.request_fixture(symbol, parameter.name, &marks, &decorators);
                }
                None => {}
            }
        }
        if let Some(class) = class.filter(|_| {
            !name.is("__init__") && parameters.len() > 1 && parameters.iter().all(|one| !one.ty.is_present())
        }) {
            // With no annotations, an override takes what the method that it overrides does.
            let word = self.b.word(name);
            self.b.detail(id).expected = self.inherited(class, word);
        }
        self.errors_in(node);
        self.block_in(node);
        let is_generator = !self.body.yields.is_empty();
        self.give_result(id, result, node.has("async"), &decorators);
        (self.is_fallback, self.is_script) = flags;
        self.close_body();
        self.b.leave();
        self.type_variables.truncate(variables);
        if decorators.is_fixture {
            self.provide_fixture(id, whole, is_generator, node.has("async"));
        }
    }

    fn declare_function(
        &mut self,
        node: Node<'_>,
        whole: Node<'_>,
        name: Node<'_>,
        decorators: &Decorators,
    ) -> SymbolId {
        let text = self.text(name);
        let getter = self.body.names.get(text).copied().filter(|&id| self.has_flag(id, Flags::GETTER));
        let overloaded =
            self.body.overloaded.take().filter(|&first| self.b.facts().symbol_text(first) == text);
        let id = match getter.zip(decorators.accessor) {
            Some((getter, spaces)) => {
                self.name_property(name);
                let word = self.b.word(name);
                let accessor = self.b.declare_member(self.body.symbol, Kind::Function, word);
                self.b.symbol(getter).spaces -= spaces;
                self.b.symbol(accessor).spaces = spaces;
                accessor
            }
            None => self.declare(Kind::Function, name),
        };
        self.b.flag(id, decorators.flags);
        if decorators.is_overload {
            self.body.overloaded = overloaded.or(Some(id));
        } else if overloaded.is_some() {
            self.b.flag(id, Flags::IMPLEMENTATION);
        }
        self.flag_by_name(id, text, node);

        let (span, body) = (code_span(whole), node.child(":").map(Node::end));
        match overloaded.filter(|&first| self.has_flag(first, Flags::NODE)) {
            Some(first) => {
                self.b.detail(id).part_of = first;
                let detail = self.b.detail(first);
                (detail.span, detail.body) = (detail.span.to(span), body.unwrap_or(0));
            }
            None if self.declares_nodes() => self.b.node(id, span, body),
            None => self.b.detail(id).span = span,
        }
        if let Some(described) = self.b.facts().node_of(id) {
            self.describe_definition(described, node, whole);
        }
        id
    }

    fn flag_by_name(&mut self, id: SymbolId, name: &str, node: Node<'_>) {
        if self.is_prelude {
            self.b.flag(id, Flags::UNCHECKED);
        }
        if !self.in_function() && matches!(name, "__getattr__" | "__getattribute__") {
            self.b.flag(self.body.symbol, Flags::OPEN);
        }
        if !self.in_class_body() {
            return;
        }
        match name {
            "__init__" => self.b.flag(id, Flags::CONSTRUCTOR),
            "__new__" | "__init_subclass__" | "__class_getitem__" => self.b.flag(id, Flags::STATIC),
            _ => {}
        }
        if self.kind_of(self.body.symbol) == Kind::Interface && node.child("block").is_none_or(is_stub) {
            self.b.flag(id, Flags::ABSTRACT);
        }
        // A mixin's placeholder only names what the classes that use it must have.
        if self.b.facts().symbol_text(self.body.symbol).ends_with("Mixin")
            && node
                .child("block")
                .and_then(Node::first_child)
                .is_some_and(|first| first.kind() == "raise_statement")
        {
            self.b.flag(id, Flags::UNCHECKED);
        }
        if self.has_flag(id, Flags::ABSTRACT) {
            self.b.flag(self.body.symbol, Flags::ABSTRACT);
        }
    }

    /// In `def copy(self: T) -> T` and `def make(cls: type[T]) -> T`, `T` is `Self`.
    fn reads_as_self(&mut self, receiver: Node<'_>) -> bool {
        let Some(ty) = receiver.field("type").and_then(Node::first_child) else { return false };
        let variable =
            if matches!(self.last_name(ty), "Type" | "type") { type_arguments(ty).next() } else { Some(ty) };
        let name = variable.map_or("", |variable| self.text(variable).trim_matches(['"', '\'']));
        let is_variable = self.is_type_variable(name);
        if is_variable {
            let own = self.self_type(self.body.symbol);
            self.type_variables.push((name, own));
        }
        is_variable
    }

    fn receive(&mut self, parameter: SymbolId, name: &'s str, class: usize, method: Node<'_>) {
        let this = self.b.add(Expr::This { class: self.classes[class].symbol });
        let is_class = self.has_flag(self.body.symbol, Flags::STATIC);
        self.b.symbol(parameter).value = if is_class { self.b.type_of(this) } else { this };
        // `__new__` is a static method: its callers pass the class themselves.
        if !method.is("__new__") {
            self.b.flag(parameter, Flags::RECEIVER);
        }
        self.body.receiver = Some((name, class));
    }

    /// Lowers the annotations and defaults of a list of parameters.
    pub fn parameters(&mut self, list: Node<'_>) -> Vec<Parameter<'s>> {
        let mut parameters = Vec::new();
        let mut later = Flags::empty();
        for node in list.children() {
            let pattern =
                if node.kind().ends_with("_parameter") { node.first_child().unwrap_or(node) } else { node };
            let (name, mut flags) = match pattern.kind() {
                "identifier" => (Some(pattern), later),
                "list_splat_pattern" | "keyword_separator" => (pattern.first_child(), Flags::REST),
                "dictionary_splat_pattern" => (pattern.first_child(), Flags::REST_KEYWORDS),
                _ => continue,
            };
            if flags == Flags::REST {
                later = Flags::KEYWORD_ONLY;
            }
            let Some(name) = name else { continue };
            let written = node.field("type").map(|ty| self.annotation(ty));
            let ty = if flags == Flags::REST {
                self.apply_builtin("tuple", &[written.unwrap_or(ExprId::UNKNOWN)])
            } else if flags == Flags::REST_KEYWORDS {
                let key = self.b.builtin("str");
                self.apply_builtin("dict", &[key, written.unwrap_or(ExprId::UNKNOWN)])
            } else {
                written.unwrap_or(ExprId::ABSENT)
            };
            let mut value = ExprId::ABSENT;
            if let Some(written) = node.field("value") {
                let default = self.expression(written);
                flags |= Flags::OPTIONAL;
                if !ty.is_present() && matches!(written.kind(), "call" | "identifier" | "attribute") {
                    value = self.b.either(&[default, ExprId::UNKNOWN]);
                }
            }
            parameters.push(Parameter { name: self.text(name), word: self.b.word(name), flags, ty, value });
        }
        parameters
    }

    pub fn declare_parameter(&mut self, parameter: &Parameter<'s>) -> SymbolId {
        let id = self.b.declare(Kind::Parameter, parameter.word);
        self.b.flag(id, parameter.flags);
        let symbol = self.b.symbol(id);
        (symbol.ty, symbol.value) = (parameter.ty, parameter.value);
        self.body.flow.assign(parameter.name, ExprId::ABSENT);
        id
    }

    /// Says what a call gives, from the annotation or else from the body that was just lowered.
    fn give_result(&mut self, id: SymbolId, declared: ExprId, is_async: bool, decorators: &Decorators) {
        let (returns, yields) =
            (std::mem::take(&mut self.body.returns), std::mem::take(&mut self.body.yields));
        self.b.symbol(id).ty = declared;
        if decorators.is_context_manager {
            let entered = if declared.is_present() {
                let generator = self.b.instance(declared);
                self.item_of(generator, is_async)
            } else {
                self.any_of(&yields)
            };
            let entered = self.b.type_of(entered);
            self.b.symbol(id).ty = self.apply_builtin("ContextManager", &[entered]);
        } else if yields.is_empty() {
            returns.into_iter().for_each(|value| self.b.returned(value));
            self.b.symbol(id).flags.set(Flags::ASYNC, is_async);
        } else if !declared.is_present() {
            let item = self.any_of(&yields);
            self.b.symbol(id).value =
                self.holding(if is_async { "AsyncGenerator" } else { "Generator" }, &[item]);
        }
    }

    /// A definition that does not parse: its name, with the rest of that line as its text.
    pub fn unfinished(&mut self, keyword: Node<'_>, name: Node<'_>) {
        let id = self.declare(if keyword.is("def") { Kind::Function } else { Kind::Class }, name);
        self.b.flag(id, Flags::UNCHECKED | Flags::OPEN);
        if self.declares_nodes() {
            let rest = self.b.source()[name.end() as usize..].split(|byte| b"\r\n".contains(byte)).next();
            let end = name.end() + rest.map_or(0, |rest| rest.len() as u32);
            self.b.node(id, Span { start: keyword.start(), end }, None);
        }
    }
}

/// Whether a body is only a docstring, `pass` or `...`.
fn is_stub(block: Node<'_>) -> bool {
    block.children().all(|statement| match statement.kind() {
        "expression_statement" => {
            statement.children().all(|value| matches!(value.kind(), "string" | "ellipsis"))
        }
        kind => kind == "pass_statement",
    })
}
