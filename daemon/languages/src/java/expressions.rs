//! Values. Literals and operators have their exact types, since those choose among overloads.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, SymbolId};
use smallvec::SmallVec;

use super::lowering::Lowering;
use super::members::CONSTRUCTOR;
use super::names::Segments;
use crate::common::{Node, Word};

impl<'t> Lowering<'_, '_, 't> {
    pub fn lower(&mut self, node: Node<'t>) -> ExprId {
        self.value(node).or_else(|| self.type_expression(node)).unwrap_or_else(|| {
            self.statement(node);
            ExprId::UNKNOWN
        })
    }

    fn value(&mut self, node: Node<'t>) -> Option<ExprId> {
        Some(match node.kind() {
            "identifier" => self.identifier(node, Spaces::VALUE),
            "method_invocation" => self.invocation(node)?,
            "field_access" => self.field_access(node)?,
            "this" => self.b.add(Expr::This { class: self.enclosing_class()? }),
            "super" => self.b.add(Expr::Super { class: self.enclosing_class()? }),
            "null_literal" => ExprId::NULL,
            "parenthesized_expression" | "update_expression" => self.inner(node),
            "object_creation_expression" => self.creation(node)?,
            "lambda_expression" => self.lambda(node),
            "method_reference" => self.method_reference(node)?,
            "switch_expression" => self.switch(node),
            "binary_expression" => self.binary(node),
            "unary_expression" => self.unary(node),
            "instanceof_expression" => self.instance_test(node),
            "assignment_expression" => {
                let (target, value) = (self.field(node, "left"), self.field(node, "right"));
                self.b.expect_with(value, |_| target);
                target
            }
            "ternary_expression" => {
                self.field(node, "condition");
                let branches = [self.field(node, "consequence"), self.field(node, "alternative")];
                self.b.either(&branches)
            }
            "cast_expression" => {
                let types: SmallVec<[ExprId; 2]> = node.fields("type").map(|ty| self.lower(ty)).collect();
                let (ty, value) = (self.b.both(&types), self.field(node, "value"));
                let cast = self.b.instance(ty);
                self.b.expect_with(value, |_| cast);
                cast
            }
            "array_access" => {
                let array = self.inner(node);
                self.b.implied_member(array, "__element")
            }
            "array_creation_expression" => {
                let element = self.field(node, "type");
                for part in node.children().filter(|part| part.field_name() != "type") {
                    self.lower(part);
                }
                let ty = self.with_dimensions(element, node);
                self.b.instance(ty)
            }
            "class_literal" => {
                let (class, ty) = (self.b.builtin("Class"), self.inner(node));
                let ty = self.b.apply(class, &[ty]);
                self.b.instance(ty)
            }
            _ => self.b.literal(literal_type(node)?),
        })
    }

    pub fn arguments(&mut self, call: Node<'t>) -> SmallVec<[ExprId; 4]> {
        let written = call.field("arguments").into_iter().flat_map(Node::children);
        written.map(|argument| self.lower(argument)).collect()
    }

    fn invocation(&mut self, node: Node<'t>) -> Option<ExprId> {
        let name = node.field("name")?;
        let method = match node.field("object") {
            Some(object) => {
                let (object, word) = (self.object(object, node), self.b.word(name));
                self.b.member(object, word, Spaces::METHOD)
            }
            None => self.identifier(name, Spaces::METHOD),
        };
        node.children().filter(|part| part.kind() == "ERROR").for_each(|part| self.children(part));
        let method = self.instantiate(method, node.field("type_arguments"));
        let arguments = self.arguments(node);
        self.feed_elements(method, &arguments);
        let result = self.b.call(method, &arguments);
        // True also of a receiver that we know nothing of.
        Some(if name.is("toString") && arguments.is_empty() { self.b.literal("String") } else { result })
    }

    /// What stands before the last dot of `access`. `X.super` is an interface, or an outer class's base.
    fn object(&mut self, object: Node<'t>, access: Node<'t>) -> ExprId {
        let value = self.receiver(object);
        if !access.children().skip(1).any(|part| part.is("super")) {
            return value;
        }
        match self.class_around(object) {
            Some(class) => self.b.add(Expr::Super { class }),
            None => self.b.instance(value),
        }
    }

    fn class_around(&self, name: Node<'t>) -> Option<SymbolId> {
        let (facts, name) = (self.b.facts(), name.field("field").unwrap_or(name));
        let mut around = facts.ancestry(self.b.current());
        around.find(|&id| facts.symbol(id).kind.holds_methods() && name.is(facts.symbol_text(id)))
    }

    fn field_access(&mut self, node: Node<'t>) -> Option<ExprId> {
        if let Some(path) = Segments::of(node) {
            return Some(self.dotted(&path, Spaces::VALUE));
        }
        let (object, name) = (node.field("object")?, node.field("field")?);
        if name.kind() == "this" {
            self.type_named(object);
            return Some(
                self.class_around(object).map_or(ExprId::UNKNOWN, |class| self.b.add(Expr::This { class })),
            );
        }
        let (object, word) = (self.object(object, node), self.b.word(name));
        Some(self.b.member(object, word, Spaces::VALUE))
    }

    /// `this(…)` or `super(…)`.
    pub fn constructor_call(&mut self, node: Node<'t>) {
        self.field(node, "object");
        let object = self.field(node, "constructor");
        self.run_constructor(object, node.field("constructor").unwrap_or(node), node);
    }

    /// A call, made at `word`, of a constructor that it does not name.
    pub fn run_constructor(&mut self, object: ExprId, word: Node<'t>, call: Node<'t>) {
        let name = Word { text: self.b.text(CONSTRUCTOR), at: word.start() };
        let constructor = self.b.member(object, name, Spaces::METHOD);
        let arguments = self.arguments(call);
        self.b.call(constructor, &arguments);
    }

    fn creation(&mut self, node: Node<'t>) -> Option<ExprId> {
        let written = node.field("type")?;
        let outer = node.all_children().next().filter(|first| first.kind() != "new");
        let ty = match outer {
            Some(outer) => {
                let outer = self.lower(outer);
                let word = self.b.word(written.first_child().unwrap_or(written));
                let inner = self.b.member(outer, word, Spaces::TYPE);
                self.instantiate(inner, written.child("type_arguments"))
            }
            None => self.lower(written),
        };
        let anonymous = node.child("class_body").map(|body| (self.next_anonymous_name(), body));
        let arguments = self.arguments(node);
        let made = self.b.construct(ty, &arguments);
        let Some((name, body)) = anonymous else { return Some(made) };
        let class = self.body_class(Word { at: node.start(), ..name }, ty, node, body);
        // Only `var` and a direct call can see the members that it adds.
        if node.field_name() != "object" && node.parent()?.kind() != "variable_declarator" {
            return Some(made);
        }
        let class = self.b.refer(class);
        Some(self.b.instance(class))
    }

    fn lambda(&mut self, node: Node<'t>) -> ExprId {
        let lambda = self.b.anonymous(Kind::Lambda);
        self.b.enter(lambda);
        match node.field("parameters") {
            Some(only) if only.kind() == "identifier" => self.declare_parameter(only, ExprId::ABSENT),
            Some(list) => self.parameters(list),
            None => {}
        }
        let value = self.field(node, "body");
        if node.field("body").is_some_and(|body| body.kind() != "block") {
            self.b.returned(value);
        }
        self.b.leave();
        self.b.refer(lambda)
    }

    fn method_reference(&mut self, node: Node<'t>) -> Option<ExprId> {
        let (owner, name) = (node.first_child()?, node.all_children().last()?);
        if let Some(arguments) = node.child("type_arguments") {
            self.children(arguments);
        }
        if name.kind() != "new" {
            let owner = match owner.first_child().filter(|_| owner.bytes().ends_with(b".super")) {
                Some(qualifier) => self.object(qualifier, owner),
                None => self.receiver(owner),
            };
            let word = self.b.word(name);
            return Some(self.b.member(owner, word, Spaces::METHOD));
        }
        let ty = self.type_named(owner);
        let factory = self.b.anonymous(Kind::Lambda);
        self.b.symbol(factory).ty = ty;
        self.any_parameters(factory);
        Some(self.b.refer(factory))
    }

    pub fn any_parameters(&mut self, function: SymbolId) {
        self.b.enter(function);
        let all = self.b.declare(Kind::Parameter, Word::ANONYMOUS);
        self.b.symbol(all).ty = self.array_of(ExprId::UNKNOWN);
        self.b.flag(all, Flags::REST);
        self.b.leave();
    }

    fn instance_test(&mut self, node: Node<'t>) -> ExprId {
        let (subject, ty) = (self.field(node, "left"), self.field(node, "right"));
        if let Some(name) = node.field("name") {
            self.bind(name, ty, subject);
        }
        if let Some(pattern) = node.field("pattern") {
            self.pattern(pattern, subject);
        }
        self.b.literal("__boolean")
    }

    fn unary(&mut self, node: Node<'t>) -> ExprId {
        let operand = self.inner(node);
        if node.has("!") {
            self.b.literal("__boolean")
        } else {
            self.operator("__arithmetic", operand, operand)
        }
    }

    fn binary(&mut self, node: Node<'t>) -> ExprId {
        let (left, right) = (self.field(node, "left"), self.field(node, "right"));
        let string = self.b.literal("String");
        match node.field("operator").map_or("", Node::kind) {
            "==" | "!=" | "<" | "<=" | ">" | ">=" | "&&" | "||" => self.b.literal("__boolean"),
            "+" if left == string || right == string => string,
            "+" => self.operator("__plus", left, right),
            "<<" | ">>" | ">>>" => self.operator("__arithmetic", left, left),
            _ => self.operator("__arithmetic", left, right),
        }
    }

    /// The prelude's overloads of `name` say what the result is.
    fn operator(&mut self, name: &str, left: ExprId, right: ExprId) -> ExprId {
        let int = self.b.literal("__int");
        if left == int && right == int {
            return int;
        }
        let operators = self.b.builtin("__operators");
        self.b.implied_call(operators, name, &[left, right])
    }
}

fn literal_type(node: Node<'_>) -> Option<&'static str> {
    let suffix = node.bytes().last().map(u8::to_ascii_lowercase);
    Some(match node.kind() {
        "string_literal" => "String",
        "character_literal" => "__char",
        "true" | "false" => "__boolean",
        kind if kind.ends_with("_integer_literal") => {
            if suffix == Some(b'l') {
                "__long"
            } else {
                "__int"
            }
        }
        kind if kind.ends_with("_point_literal") => {
            if suffix == Some(b'f') {
                "__float"
            } else {
                "__double"
            }
        }
        _ => return None,
    })
}
