//! Values. Literals and operators have their exact types, since those choose among overloads.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, Span};

use super::lowering::Lowering;
use super::members::{CONSTRUCTOR, INDEXER};
use super::types::{has_modifier, name_parts, parts};
use crate::common::{Builder, Node, Word};

/// A name that is read may be a method group.
const READ: Spaces = Spaces::VALUE.union(Spaces::METHOD);

impl Lowering<'_, '_> {
    pub fn lower(&mut self, node: Node<'_>) -> ExprId {
        self.value(node).unwrap_or_else(|| {
            self.statement(node);
            ExprId::UNKNOWN
        })
    }

    fn value(&mut self, node: Node<'_>) -> Option<ExprId> {
        Some(match node.kind() {
            "identifier" | "generic_name" | "member_access_expression" | "member_binding_expression" => {
                self.named(node, READ)
            }
            "invocation_expression" => self.invocation(node)?,
            "this" => self.b.add(Expr::This { class: self.b.enclosing(Kind::holds_methods)? }),
            "base" => self.b.add(Expr::Super { class: self.b.enclosing(Kind::holds_methods)? }),
            "null_literal" => ExprId::NULL,
            "throw_expression" => {
                self.children(node);
                ExprId::NULL
            }
            "predefined_type" | "qualified_name" | "alias_qualified_name" => self.ty(node),
            "prefix_unary_expression" if node.has("*") || node.has("&") || node.has("^") => return None,
            "parenthesized_expression"
            | "checked_expression"
            | "ref_expression"
            | "prefix_unary_expression"
            | "postfix_unary_expression" => self.operand(node),
            "await_expression" => {
                let (task, name) = (self.operand(node), self.b.text("__awaited"));
                self.b.add(Expr::Through { value: task, name })
            }
            "object_creation_expression" => {
                let ty = self.type_in(node, "type");
                let made = self.call(ty, node.field("arguments"), true);
                self.initialize(made, node)
            }
            "implicit_object_creation_expression" => self.value_like(node, |_| ExprId::UNKNOWN),
            "with_expression" => {
                let copy = self.lower(parts(node).next()?);
                parts(node).skip(1).for_each(|setting| self.set_member(copy, setting));
                copy
            }
            "anonymous_object_creation_expression" => self.anonymous_object(node),
            "lambda_expression" | "anonymous_method_expression" => self.lambda(node),
            "conditional_access_expression" => {
                let object = self.field(node, "condition");
                let outer = std::mem::replace(&mut self.subject, object);
                let value =
                    parts(node).filter(|it| it.field_name().is_empty()).last().map(|it| self.lower(it));
                self.subject = outer;
                value.unwrap_or(ExprId::UNKNOWN)
            }
            "element_access_expression" | "element_binding_expression" => self.element(node),
            "assignment_expression" => self.assignment(node)?,
            "binary_expression" => self.binary(node),
            "conditional_expression" => {
                self.field(node, "condition");
                let branches = [self.field(node, "consequence"), self.field(node, "alternative")];
                self.b.either(&branches)
            }
            "cast_expression"
            | "as_expression"
            | "default_expression"
            | "array_creation_expression"
            | "stackalloc_expression" => self.cast(node)?,
            "implicit_array_creation_expression" => {
                let first = self.inner(node.child("initializer_expression")?);
                self.collection_of("__array", first)
            }
            "typeof_expression" | "sizeof_expression" => {
                self.type_in(node, "type");
                self.b.literal(if node.has("typeof") { "Type" } else { "__int" })
            }
            "is_expression" | "is_pattern_expression" => {
                let subject = self.lower(node.field("left").or(node.field("expression"))?);
                node.field("right").map(|tested| self.value_or_type(tested));
                node.field("pattern").map(|pattern| self.pattern(pattern, subject));
                self.b.literal("__bool")
            }
            "declaration_expression" => {
                self.designate(node, ExprId::UNKNOWN);
                ExprId::UNKNOWN
            }
            "tuple_expression" => {
                let items: Vec<ExprId> = parts(node).map(|item| self.operand(item)).collect();
                self.b.tuple(&items)
            }
            "switch_expression" => self.switch(node),
            "query_expression" => self.query(node),
            "interpolated_string_expression" => {
                self.children(node);
                self.b.literal("String")
            }
            _ => self.b.literal(literal_type(node)?),
        })
    }

    fn operand(&mut self, node: Node<'_>) -> ExprId {
        parts(node).last().map_or(ExprId::UNKNOWN, |inner| self.lower(inner))
    }

    /// A value where the context tells its type, as `new()` and lambdas need.
    pub fn value_like(&mut self, node: Node<'_>, wanted: impl FnOnce(&mut Builder<'_>) -> ExprId) -> ExprId {
        if node.kind() != "implicit_object_creation_expression" {
            let value = self.lower(node);
            self.b.expect_with(value, wanted);
            return value;
        }
        let (made, arguments) = (wanted(self.b), node.child("argument_list"));
        match made {
            ExprId::UNKNOWN => _ = self.call(made, arguments, false),
            _ => self.run_constructor(made, node, arguments),
        }
        self.initialize(made, node)
    }

    /// What stands before a dot.
    pub fn value_or_type(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "identifier" | "generic_name" | "member_access_expression" => {
                self.named(node, Spaces::VALUE | Spaces::TYPE)
            }
            "array_type" | "nullable_type" => self.ty(node),
            _ => self.lower(node),
        }
    }

    fn named(&mut self, node: Node<'_>, spaces: Spaces) -> ExprId {
        let (object, name) = match (node.kind(), node.field("name")) {
            ("member_binding_expression", Some(name)) => (Some(self.subject), name),
            ("member_access_expression", Some(name)) => {
                (Some(node.field("expression").map_or(ExprId::UNKNOWN, |it| self.value_or_type(it))), name)
            }
            _ => (None, node),
        };
        let (identifier, arguments) = name_parts(name);
        if arguments.is_some() && spaces.contains(Spaces::TYPE) || identifier.bytes().is_empty() {
            return self.type_name(object, name, Spaces::empty());
        }
        let word = self.b.word(identifier);
        let named = match object {
            Some(object) => self.b.member(object, word, spaces),
            None => self.b.name(word, spaces),
        };
        match (arguments, object, identifier.bytes()) {
            (Some(arguments), ..) => {
                let arguments = self.types(arguments);
                self.b.apply(named, &arguments)
            }
            // A nullable struct is taken for the struct, and has these besides.
            (_, Some(value), b"Value" | b"HasValue" | b"GetValueOrDefault") => {
                self.b.unchecked(name.span());
                let is_unwrapped = name.is("Value") && spaces != Spaces::METHOD;
                if is_unwrapped { self.b.add(Expr::Through { value, name: word.text }) } else { named }
            }
            _ => named,
        }
    }

    fn invocation(&mut self, node: Node<'_>) -> Option<ExprId> {
        let (function, arguments) = (node.field("function")?, node.field("arguments"));
        if function.is("nameof") {
            self.b.unchecked(node.span());
            self.named(parts(parts(arguments?).next()?).next()?, READ | Spaces::TYPE);
            return Some(self.b.literal("String"));
        }
        let callee = match function.kind() {
            "identifier" | "generic_name" | "member_access_expression" | "member_binding_expression" => {
                self.named(function, Spaces::METHOD)
            }
            _ => self.lower(function),
        };
        let result = self.call(callee, arguments, false);
        // True also of a receiver that we know nothing of.
        Some(if function.field("name").is_some_and(|it| it.is("ToString")) {
            self.b.literal("String")
        } else {
            result
        })
    }

    fn call(&mut self, callee: ExprId, list: Option<Node<'_>>, is_new: bool) -> ExprId {
        let (mut arguments, mut declared) = (Vec::new(), Vec::new());
        for (index, argument) in (0..).zip(list.into_iter().flat_map(parts)) {
            let value = match argument.child("declaration_expression") {
                Some(variable) if variable.has("implicit_type") => {
                    declared.push((index, variable));
                    ExprId::UNKNOWN
                }
                Some(variable) => {
                    self.designate(variable, ExprId::UNKNOWN);
                    variable.field("name").map_or(ExprId::UNKNOWN, |name| self.named(name, READ))
                }
                None => self.operand(argument),
            };
            let name = argument.field("name").map(|name| self.b.word(name));
            arguments.push(name.map_or(value, |name| self.b.keyword(name, value)));
        }
        let call =
            if is_new { self.b.construct(callee, &arguments) } else { self.b.call(callee, &arguments) };
        for (index, variable) in declared {
            let value = self.b.add(Expr::Argument { call, index });
            self.designate(variable, value);
        }
        call
    }

    /// A call, made at `place`, of a constructor that it does not name.
    pub fn run_constructor(&mut self, object: ExprId, place: Node<'_>, arguments: Option<Node<'_>>) {
        let name = Word { text: self.b.text(CONSTRUCTOR), at: place.start() };
        let constructor = self.b.member(object, name, Spaces::METHOD);
        // With no arguments it may be the default constructor, which nothing declares.
        if arguments.is_none_or(|list| list.first_child().is_none()) {
            self.b.unchecked(Span { start: name.at, end: name.at + 1 });
        }
        self.call(constructor, arguments, false);
    }

    fn initialize(&mut self, made: ExprId, creation: Node<'_>) -> ExprId {
        for setting in creation.child("initializer_expression").into_iter().flat_map(parts) {
            self.set_member(made, setting);
        }
        made
    }

    /// `Size = 3` in an initialiser or a `with`.
    fn set_member(&mut self, object: ExprId, setting: Node<'_>) {
        let is_setting = matches!(setting.kind(), "assignment_expression" | "with_initializer");
        let name = parts(setting).next().filter(|name| is_setting && name.kind() == "identifier");
        let Some((name, value)) = name.zip(parts(setting).nth(1)) else {
            self.lower(setting);
            return;
        };
        let member = self.property_path(object, name);
        match value.kind() {
            "initializer_expression" => self.initialize(member, setting),
            _ => self.value_like(value, |_| member),
        };
    }

    fn anonymous_object(&mut self, node: Node<'_>) -> ExprId {
        let object = self.b.anonymous(Kind::Object);
        let is_name = |part: Node<'_>| part.next().is_some_and(|next| next.kind() == "=");
        let mut written = None;
        for part in parts(node) {
            if is_name(part) {
                written = Some(self.b.word(part));
                continue;
            }
            let value = self.lower(part);
            let last =
                std::iter::once(part).chain(part.descendants()).filter(|it| it.kind() == "identifier").last();
            if let Some(word) = written.take().or_else(|| Some(self.b.word(last?).unplaced())) {
                let field = self.b.declare_member(object, Kind::Field, word);
                (self.b.symbol(field).value, self.b.symbol(field).spaces) = (value, Spaces::VALUE);
            }
        }
        self.b.flag(object, Flags::OPEN);
        self.b.refer(object)
    }

    fn lambda(&mut self, node: Node<'_>) -> ExprId {
        let lambda = self.b.anonymous(Kind::Lambda);
        self.b.flag(lambda, if has_modifier(node, "async") { Flags::ASYNC } else { Flags::empty() });
        self.b.enter(lambda);
        for part in node.fields("parameters") {
            match part.kind() {
                "implicit_parameter" => _ = self.b.declare_named(Kind::Parameter, part, READ),
                "parameter_list" => _ = self.parameters(lambda, part),
                _ => {}
            }
        }
        self.body(node.field("body").or(node.child("block")));
        self.b.leave();
        self.b.refer(lambda)
    }

    fn element(&mut self, node: Node<'_>) -> ExprId {
        let object = node.field("expression").map_or(self.subject, |object| self.lower(object));
        let (indexer, list) =
            (self.b.implied_member(object, INDEXER), node.field("subscript").unwrap_or(node));
        let item = self.call(indexer, Some(list), false);
        if parts(list).any(|index| index.has("range_expression")) { object } else { item }
    }

    fn assignment(&mut self, node: Node<'_>) -> Option<ExprId> {
        let (left, right) = (node.field("left")?, node.field("right")?);
        if matches!(left.kind(), "declaration_expression" | "tuple_expression") {
            let value = self.lower(right);
            self.deconstruct(left, value);
            return Some(value);
        }
        let target = self.lower(left);
        self.value_like(right, |_| target);
        Some(target)
    }

    fn cast(&mut self, node: Node<'_>) -> Option<ExprId> {
        let written = node.field("type").or(node.field("right"))?;
        let ty = self.ty(written);
        let cast = self.b.instance(ty);
        for value in parts(node).filter(|&part| part != written) {
            self.value_like(value, |_| cast);
        }
        Some(cast)
    }

    fn binary(&mut self, node: Node<'_>) -> ExprId {
        let (left, right) = (self.field(node, "left"), self.field(node, "right"));
        let string = self.b.literal("String");
        match node.field("operator").map_or("", Node::kind) {
            "==" | "!=" | "<" | "<=" | ">" | ">=" | "&&" | "||" => self.b.literal("__bool"),
            "+" if left == string || right == string => string,
            "??" => self.b.prefer(left, right),
            "<<" | ">>" | ">>>" | "&" | "|" | "^" => left,
            _ => {
                let operators = self.b.builtin("__operators");
                self.b.implied_call(operators, "__arithmetic", &[left, right])
            }
        }
    }
}

fn literal_type(node: Node<'_>) -> Option<&'static str> {
    let ends = |suffix: &str| node.text().to_ascii_lowercase().ends_with(suffix);
    Some(match node.kind() {
        "string_literal" | "verbatim_string_literal" | "raw_string_literal" => "String",
        "character_literal" => "__char",
        "boolean_literal" => "__bool",
        "integer_literal" if ends("ul") || ends("lu") => "__ulong",
        "integer_literal" if ends("l") => "__long",
        "integer_literal" if ends("u") => "__uint",
        "integer_literal" => "__int",
        "real_literal" if ends("f") => "__float",
        "real_literal" if ends("m") => "__decimal",
        "real_literal" => "__double",
        _ => return None,
    })
}
