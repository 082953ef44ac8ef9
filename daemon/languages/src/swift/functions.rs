//! Functions, initialisers, subscripts and closures.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, SymbolId};

use super::lowering::Lowering;
use super::types::type_in;
use crate::common::{Node, Word};

/// What a call writes before the argument. Subscripts and operators have only those that they spell out.
fn label(parameter: Node<'_>, has_labels: bool) -> Option<Node<'_>> {
    let inner = parameter.child("simple_identifier").filter(|_| has_labels);
    parameter.field("external_name").or(inner).filter(|label| !label.is("_"))
}

impl Lowering<'_, '_> {
    pub fn function(&mut self, node: Node<'_>) -> Option<()> {
        let keyword =
            node.all_children().find(|it| matches!(it.kind(), "func" | "init" | "deinit" | "subscript"))?;
        let name = if keyword.kind() == "func" { node.field("name")? } else { keyword };
        let has_labels = matches!(name.kind(), "simple_identifier" | "init");
        let (word, mut flags) = (self.word(name), self.modifiers(node) | Flags::KEYWORD_ONLY);
        let around = self.kind_around();
        flags.set(Flags::CONSTRUCTOR, keyword.kind() == "init");
        flags.set(Flags::ABSTRACT, around == Kind::Interface);
        // The compiler writes some of these for a type, and finds operators outside it.
        flags.set(Flags::UNCHECKED, around == Kind::Interface && name.kind() != "simple_identifier");
        // Its overloads are in all the files of the module.
        flags.set(Flags::EXPORT_ONLY, around == Kind::Module && !flags.contains(Flags::PRIVATE));
        let function = self.declare(Kind::Function, word, Spaces::METHOD | Spaces::VALUE);
        self.apply(function, flags);
        let parameters = || node.children().filter(|it| it.kind() == "parameter");
        let labels: String = parameters()
            .map(|it| label(it, has_labels).map_or("_".into(), Node::text).replace('`', "") + ":")
            .collect();
        let (local_id, body) = (
            format!("{}({labels})", self.b.local_id(function)),
            node.field("body").or(node.child("computed_property")),
        );
        self.b.set_local_id(function, &local_id);
        if around.holds_methods() || around == Kind::Module {
            self.publish(function, node, body);
        }
        self.b.enter(function);
        self.type_parameters(node);
        parameters().for_each(|it| self.parameter(it, has_labels));
        self.b.symbol(function).ty = match type_in(node) {
            Some(result) => self.ty(result),
            None if keyword.kind() == "init" => self.own_type(),
            None => ExprId::NULL,
        };
        match body {
            Some(body) if body.kind() == "computed_property" => self.accessors(function, body),
            Some(body) => _ = self.body(function, body),
            None => {}
        }
        self.b.leave();
        Some(())
    }

    /// A parameter bears its label. Its name in the body, if that is another, is a local.
    fn parameter(&mut self, node: Node<'_>, has_labels: bool) {
        let (label, name) =
            (label(node, has_labels), node.children().filter(|it| it.kind() == "simple_identifier").last());
        let word = label.or(name).map_or(Word::ANONYMOUS, |it| self.word(it));
        let is_renamed = label.is_some() && label != name;
        let mut ty = self.written_type(node);
        let parameter =
            self.declare(Kind::Parameter, word, if is_renamed { Spaces::empty() } else { Spaces::VALUE });
        let mut flags = if label.is_some() { Flags::KEYWORD_ONLY } else { Flags::empty() };
        if node.has("...") {
            let array = self.b.builtin("Array");
            (ty, flags) = (self.b.apply(array, &[ty]), flags | Flags::REST);
        }
        self.b.symbol(parameter).ty = ty;
        if let Some(default) = node.next().filter(|it| it.kind() == "=").and_then(Node::next) {
            let own = self.b.instance(ty);
            self.lower_like(default, own);
            flags |= Flags::OPTIONAL;
        }
        self.b.flag(parameter, flags);
        name.filter(|_| is_renamed).into_iter().for_each(|name| self.local(name, ty, ExprId::ABSENT));
    }

    /// Gives the value of a body that is one expression.
    fn body(&mut self, function: SymbolId, node: Node<'_>) -> Option<ExprId> {
        let statements = node.child("statements")?;
        let is_single =
            statements.children().nth(1).is_none() && !statements.has("control_transfer_statement");
        if is_single {
            self.expected = (statements.start(), self.b.add(Expr::Result { function }));
        }
        Some(self.lower(statements)).filter(|_| is_single)
    }

    pub fn closure(&mut self, node: Node<'_>) -> ExprId {
        let closure = self.b.anonymous(Kind::Lambda);
        self.b.enter(closure);
        for capture in node.field("captures").into_iter().flat_map(Node::children) {
            if let Some((name, value)) = capture.field("name").zip(capture.field("value")) {
                let value = self.lower(value);
                self.local(name, ExprId::ABSENT, value);
            }
        }
        match node.field("type") {
            Some(head) => {
                for parameter in
                    head.child("lambda_function_type_parameters").into_iter().flat_map(Node::children)
                {
                    let name = parameter.children().filter(|it| it.kind() == "simple_identifier").last();
                    let (word, ty) =
                        (name.map_or(Word::ANONYMOUS, |it| self.word(it)), self.written_type(parameter));
                    let symbol = self.declare(Kind::Parameter, word, Spaces::VALUE);
                    self.b.symbol(symbol).ty = ty;
                }
                self.b.symbol(closure).ty = self.written_type(head);
            }
            None => {
                for name in ["$0", "$1", "$2", "$3"] {
                    let word = self.b.made_up(name);
                    let symbol = self.declare(Kind::Parameter, word, Spaces::VALUE);
                    self.b.flag(symbol, Flags::OPTIONAL);
                }
            }
        }
        if let Some(value) = self.body(closure, node) {
            self.b.returned(value);
        }
        self.b.leave();
        self.b.refer(closure)
    }
}
