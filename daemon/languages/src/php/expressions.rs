//! Expressions: calls, members and assignments.

use aracne_model::{Expr, ExprId, Spaces};

use super::lowering::{Lowering, bare};
use crate::common::Node;
use crate::common::flow::Flowing;
use crate::common::locals::HasLocals;

impl Lowering<'_, '_> {
    pub fn expression(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "variable_name" => self.variable_value(node),
            "name" | "qualified_name" | "relative_name" => self.name(node, Spaces::VALUE),
            "null" => ExprId::NULL,
            "string" | "nowdoc" => self.b.literal("__string"),
            "integer" => self.b.literal("__int"),
            "binary_expression" | "unary_op_expression" | "parenthesized_expression" => self.test(node).value,
            "clone_expression"
            | "error_suppression_expression"
            | "by_ref"
            | "expression_statement"
            | "argument" => node.first_child().map_or(ExprId::UNKNOWN, |inner| self.expression(inner)),
            "conditional_expression" => {
                node.field("condition").into_iter().for_each(|condition| self.excuse_probe(condition, node));
                let test = self.test_of(node.field("condition"));
                let body = |this: &mut Self| node.field("body").map_or(test.value, |it| this.expression(it));
                self.choose(&test, body, |this| this.field(node, "alternative"))
            }
            "match_expression" => self.match_value(node),
            "throw_expression" | "exit_statement" => {
                self.children(node);
                self.flow().has_left = node.kind() == "exit_statement"
                    || node.parent().is_some_and(|it| it.kind() == "expression_statement");
                ExprId::NULL
            }
            "assignment_expression" | "reference_assignment_expression" => {
                let value = self.field(node, "right");
                node.field("left").into_iter().for_each(|left| self.assign(left, value));
                value
            }
            "augmented_assignment_expression" if node.has("??=") => {
                let values = [self.field(node, "right"), self.field(node, "left")];
                let value = self.b.either(&values);
                node.field("left").into_iter().for_each(|left| self.remember(left, value));
                value
            }
            "function_call_expression" => self.function_call(node),
            "member_call_expression" | "nullsafe_member_call_expression" | "scoped_call_expression" => {
                let callee = self.access(node, Spaces::METHOD);
                self.call(callee, node.field("arguments"), false)
            }
            "member_access_expression"
            | "nullsafe_member_access_expression"
            | "scoped_property_access_expression" => {
                let member = self.access(node, Spaces::FIELD);
                let known = self.path(node).and_then(|path| self.locals.flow.get(path));
                known.map_or(member, |known| self.b.prefer(known, member))
            }
            "class_constant_access_expression" => self.class_constant(node),
            "object_creation_expression" | "attribute" => self.creation(node),
            "anonymous_function" | "arrow_function" => self.closure(node),
            "array_creation_expression" => self.array(node),
            "subscript_expression" => {
                let values: Vec<ExprId> = node.children().map(|it| self.expression(it)).collect();
                values.first().map_or(ExprId::UNKNOWN, |&object| {
                    self.b.implied_call(object, "offsetGet", &[ExprId::UNKNOWN])
                })
            }
            "yield_expression" => {
                self.children(node);
                self.b.returned(ExprId::UNKNOWN);
                ExprId::UNKNOWN
            }
            "include_expression"
            | "include_once_expression"
            | "require_expression"
            | "require_once_expression" => self.include(node),
            _ => self.children(node),
        }
    }

    fn variable_value(&mut self, node: Node<'_>) -> ExprId {
        match (bare(node), self.class) {
            (Some(name), Some(class)) if name.is("this") => {
                self.locals.flow.get("this").unwrap_or_else(|| self.b.add(Expr::This { class: class.id }))
            }
            (Some(name), _) => {
                let path = self.spelled(name);
                self.variable(name).or_else(|| self.locals.flow.get(path)).unwrap_or(ExprId::UNKNOWN)
            }
            (None, _) => ExprId::UNKNOWN,
        }
    }

    /// `$object->name` or `Type::name`.
    fn access(&mut self, node: Node<'_>, spaces: Spaces) -> ExprId {
        let (Some(holder), Some(name)) = (node.field("object").or(node.field("scope")), node.field("name"))
        else {
            return self.children(node);
        };
        let object =
            if holder.field_name() == "scope" { self.class_named(holder) } else { self.expression(holder) };
        let is_static_property = node.kind() == "scoped_property_access_expression";
        let Some(name) =
            (if is_static_property { bare(name) } else { Some(name).filter(|it| it.kind() == "name") })
        else {
            self.expression(name);
            return ExprId::UNKNOWN;
        };
        let word = self.b.word(name);
        if is_own(holder) {
            self.own_uses.push((word, spaces, None));
        }
        self.b.member(object, word, spaces)
    }

    fn class_constant(&mut self, node: Node<'_>) -> ExprId {
        let (Some(holder), Some(name)) = (node.first_child(), node.children().nth(1)) else {
            return ExprId::UNKNOWN;
        };
        let class = self.class_named(holder);
        // This loads no class, so it may name one that is not there.
        if name.is("class") {
            self.b.unchecked(holder.span());
            return if holder.kind() == "variable_name" { self.b.type_of(class) } else { class };
        }
        let word = self.b.word(name);
        if is_own(holder) {
            self.own_uses.push((word, Spaces::VALUE, None));
        }
        self.b.member(class, word, Spaces::VALUE)
    }

    fn function_call(&mut self, node: Node<'_>) -> ExprId {
        let Some(function) = node.field("function") else { return self.children(node) };
        let list = node.field("arguments");
        if function.is("assert") || function.is("\\assert") {
            let test = self.test_of(list.and_then(Node::first_child));
            self.flow().learn(&test.if_true);
            list.into_iter().flat_map(Node::children).skip(1).for_each(|it| self.statement(it));
            return ExprId::NULL;
        }
        let callee = match function.kind() {
            "name" | "qualified_name" | "relative_name" => self.name(function, Spaces::METHOD),
            // What a variable holds is not called by name.
            _ => {
                let value = self.expression(function);
                self.b.add(Expr::Without { value, ty: ExprId::NULL })
            }
        };
        self.call(callee, list, false)
    }

    fn creation(&mut self, node: Node<'_>) -> ExprId {
        let Some(class) = node.first_child() else { return ExprId::UNKNOWN };
        let made = match class.kind() {
            "anonymous_class" => {
                let id = self.class(class);
                self.b.refer(id)
            }
            _ if class.is("self") || class.is("static") || class.is("parent") => {
                let ty = self.class_named(class);
                self.keyword_for(class, ty)
            }
            _ => self.class_named(class),
        };
        self.call(made, node.child("arguments").or(class.child("arguments")), true)
    }

    fn call(&mut self, callee: ExprId, list: Option<Node<'_>>, is_new: bool) -> ExprId {
        // `name(...)` makes a closure, and calls nothing.
        if list.is_some_and(|list| list.has("variadic_placeholder")) {
            return callee;
        }
        let mut arguments = Vec::new();
        for argument in list.into_iter().flat_map(Node::children) {
            let given = argument.children().last();
            let value = given.map_or(ExprId::UNKNOWN, |it| self.expression(it));
            arguments.push(match argument.field("name").map(|name| self.b.word(name)) {
                Some(word) => self.b.add(Expr::Keyword { name: word.text, value, at: word.at }),
                None if argument.has("variadic_unpacking") => self.b.add(Expr::Spread { value }),
                None => value,
            });
        }
        if is_new { self.b.construct(callee, &arguments) } else { self.b.call(callee, &arguments) }
    }

    fn match_value(&mut self, node: Node<'_>) -> ExprId {
        self.field(node, "condition");
        let mut values = Vec::new();
        for arm in node.field("body").into_iter().flat_map(Node::children) {
            let conditions = arm.field("conditional_expressions").into_iter().flat_map(Node::children);
            let mut tests: Vec<_> = conditions.map(|it| self.test(it)).collect();
            let known = if tests.len() == 1 { tests.remove(0).if_true } else { Vec::new() };
            values.push(self.assuming(&known, |this| this.field(arm, "return_expression")));
        }
        self.b.either(&values)
    }

    fn array(&mut self, node: Node<'_>) -> ExprId {
        let mut items = Vec::new();
        for element in node.children() {
            items.extend(element.children().map(|part| self.expression(part)).last());
        }
        // `[$this, 'name']` is how a method is passed.
        if let (Some(&object), Some(name)) =
            (items.first(), node.children().nth(1).and_then(Node::first_child))
            && let Some(text) =
                name.child("string_content").filter(|_| items.len() == 2 && name.kind().ends_with("string"))
            && node
                .first_child()
                .is_some_and(|first| first.is("$this") || first.bytes().ends_with(b"::class"))
        {
            let word = self.b.word(text);
            self.excuse(word);
            self.b.member(object, word, Spaces::METHOD);
        }
        // Under keys, each item may be of its own type.
        let is_list = node.children().all(|element| !element.has("=>"));
        let item = if is_list && items.len() == 1 { self.b.type_of(items[0]) } else { ExprId::UNKNOWN };
        let ty = self.array_type(ExprId::UNKNOWN, item);
        self.b.instance(ty)
    }

    pub fn array_type(&mut self, key: ExprId, item: ExprId) -> ExprId {
        let array = self.b.builtin("__array");
        self.b.apply(array, &[key, item])
    }

    pub fn assign(&mut self, target: Node<'_>, value: ExprId) {
        if let Some(name) = bare(target) {
            return self.assign_variable(name, value);
        }
        if matches!(target.kind(), "list_literal" | "array_creation_expression" | "array_element_initializer")
        {
            return target.children().for_each(|inner| self.assign(inner, ExprId::UNKNOWN));
        }
        self.expression(target);
        self.remember(target, value);
    }

    /// Notes what a target that is already lowered now holds.
    fn remember(&mut self, target: Node<'_>, value: ExprId) {
        if let Some(path) = self.path(target).filter(|_| target.kind() == "variable_name") {
            return self.locals.flow.assign(path, value);
        }
        if let Some(path) = self.path(target) {
            self.locals.flow.assign(path, ExprId::ABSENT);
        }
        let name = target.field("name").map(|name| bare(name).unwrap_or(name).start());
        if let Some(last) = self.own_uses.last_mut().filter(|last| Some(last.0.at) == name) {
            last.2 = Some(value);
        }
    }

    /// `require __DIR__ . '/other.php'`. Any other path depends on the include path, or on the working folder.
    fn include(&mut self, node: Node<'_>) -> ExprId {
        let mut operands = std::iter::successors(node.first_child(), |it| it.first_child());
        let joined = operands.find(|it| it.kind() != "parenthesized_expression");
        let is_here =
            |it: &Node<'_>| it.field("left").is_some_and(|it| it.is("__DIR__") || it.is("dirname(__FILE__)"));
        let path =
            joined.filter(is_here).and_then(|it| it.field("right")).filter(|it| it.children().count() == 1);
        let Some(text) =
            path.and_then(|it| it.child("string_content")).filter(|it| it.bytes().ends_with(b".php"))
        else {
            return self.children(node);
        };
        let word = self.b.word_at(text.span());
        // Anywhere but at the top, it may be of a file that is generated, or there only sometimes.
        let is_at_top = node.parent().and_then(Node::parent).is_some_and(|it| it.kind() == "program");
        if node.kind().starts_with("include") || !is_at_top {
            self.excuse(word);
        }
        self.b.import(word);
        ExprId::UNKNOWN
    }
}

fn is_own(holder: Node<'_>) -> bool {
    holder.is("$this") || holder.is("static") || holder.is("self")
}
