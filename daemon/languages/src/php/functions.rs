//! Functions, methods and closures, with their parameters.

use aracne_model::{ExprId, Flags, Kind, Spaces, SymbolId};

use super::lowering::{Lowering, bare};
use super::phpdoc::Doc;
use crate::common::locals::{HasLocals, Locals};
use crate::common::{Node, Word};

pub(super) const CONSTRUCTOR: &str = "__construct";

impl<'s> Lowering<'_, 's> {
    pub fn free_function(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return };
        let id = self.declare_in_namespace(Kind::Function, name, Spaces::METHOD);
        let class = self.class.take();
        self.function(id, node);
        self.class = class;
    }

    pub fn function(&mut self, id: SymbolId, node: Node<'_>) {
        let is_constructor = node.field("name").is_some_and(|name| name.is(CONSTRUCTOR));
        self.b.symbol(id).flags.set(Flags::CONSTRUCTOR, is_constructor);
        self.publish(id, node, node.field("body"));
        self.callable(id, node, Locals::default());
    }

    pub fn closure(&mut self, node: Node<'_>) -> ExprId {
        let listed = node.child("anonymous_function_use_clause").into_iter().flat_map(Node::children);
        let captured: Vec<&'s str> = match node.kind() {
            "arrow_function" => self.locals.names.keys().copied().collect(),
            _ => listed
                .filter_map(bare)
                .filter_map(|name| self.variable(name).map(|_| self.spelled(name)))
                .collect(),
        };
        let mut locals = Locals::default();
        for name in captured {
            locals.names.insert(name, self.locals.names[name]);
            locals.flow.assign(name, self.locals.flow.get(name).unwrap_or(ExprId::UNKNOWN));
        }
        // `Closure::bind` may give it another `$this`, whose members it names.
        let (id, uses) = (self.b.anonymous(Kind::Lambda), self.own_uses.len());
        self.callable(id, node, locals);
        if self.class.is_some()
            && node
                .parent()
                .is_some_and(|it| it.kind() == "argument" || it.kind() == "parenthesized_expression")
        {
            let named: Vec<Word> = self.own_uses[uses..]
                .iter()
                .filter(|it| !self.members.contains_key(&(it.0.text, it.1)))
                .map(|it| it.0)
                .collect();
            named.into_iter().for_each(|word| self.excuse(word));
        }
        self.b.refer(id)
    }

    fn callable(&mut self, id: SymbolId, node: Node<'_>, locals: Locals<'s>) {
        let outer = (std::mem::replace(&mut self.locals, locals), self.templates.len());
        self.b.enter(id);
        self.attributes(id, node);
        let doc = self.doc(node);
        for parameter in node.field("parameters").into_iter().flat_map(Node::children) {
            self.parameter(parameter, &doc);
        }
        if takes_more(node) {
            let rest = self.b.declare(Kind::Parameter, Word::ANONYMOUS);
            self.b.flag(rest, Flags::REST);
        }
        let written = node.field("return_type").map(|ty| self.written_type(ty));
        self.b.symbol(id).ty = self.best_type(doc.result, written);
        // Many that return `$this` say `self`, though the result is of the receiver's class.
        if node.field("return_type").is_some_and(|ty| ty.is("self")) && ends_in_return_this(node) {
            self.b.symbol(id).ty = self.relative_class("static");
        }
        match node.field("body") {
            Some(body) if body.kind() == "compound_statement" => self.statement(body),
            Some(body) => {
                let value = self.expression(body);
                self.b.returned(value);
            }
            None => {}
        }
        self.b.leave();
        self.locals = outer.0;
        self.templates.truncate(outer.1);
    }

    fn parameter(&mut self, node: Node<'_>, doc: &Doc<'s>) {
        let Some(name) = node.field("name").and_then(bare) else { return };
        self.field(node, "attributes");
        let written = node.field("type").map(|ty| self.written_type(ty));
        let documented = doc.variables.iter().find(|(other, _)| name.is(other)).map(|&(_, ty)| ty);
        let mut ty = self.best_type(documented, written);
        let default = node.field("default_value").map(|value| self.expression(value));
        let mut flags = if default.is_some() { Flags::OPTIONAL } else { Flags::empty() };
        if node.kind() == "variadic_parameter" {
            ty = self.array_type(ExprId::UNKNOWN, if ty.is_present() { ty } else { ExprId::UNKNOWN });
            flags = Flags::REST;
        }
        let id = self.declare_variable(Kind::Parameter, name, ExprId::UNKNOWN);
        self.b.symbol(id).ty = ty;
        self.b.flag(id, flags);
        if flags == Flags::REST {
            let named = self.b.declare(Kind::Parameter, Word::ANONYMOUS);
            self.b.flag(named, Flags::REST_KEYWORDS);
        }
        if let Some(class) = self.class.filter(|_| node.kind() == "property_promotion_parameter") {
            let word = self.b.word(name);
            let field = self.declare_member(class.id, Kind::Field, word, Spaces::FIELD, node);
            self.b.symbol(field).ty = if ty.is_present() { ty } else { ExprId::UNKNOWN };
            node.child("property_hook_list").into_iter().for_each(|hooks| self.property_hooks(hooks));
        }
    }

    /// A comment says more than the syntax can, but may name a type that does not exist.
    pub fn best_type(&mut self, documented: Option<ExprId>, written: Option<ExprId>) -> ExprId {
        match (documented, written) {
            (Some(documented), Some(written)) => self.b.prefer(documented, written),
            _ => documented.or(written).unwrap_or(ExprId::ABSENT),
        }
    }
}

/// Whether it reads arguments that it does not declare. A parameter in a comment announces one.
fn takes_more(function: Node<'_>) -> bool {
    let mentions = |field, text: &str| {
        function.field(field).is_some_and(|it| memchr::memmem::find(it.bytes(), text.as_bytes()).is_some())
    };
    mentions("body", "func_get_arg") || mentions("parameters", "/*")
}

fn ends_in_return_this(function: Node<'_>) -> bool {
    function
        .field("body")
        .and_then(|body| body.children().last())
        .is_some_and(|last| last.is("return $this;"))
}
