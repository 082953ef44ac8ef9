//! Statements and conditions, and what each leaves in the variables.

use aracne_model::{ExprId, Spaces};

use super::lowering::{Lowering, bare};
use crate::common::Node;
use crate::common::flow::Flowing;
use crate::common::locals::{HasLocals, Test};

/// Code under a test by one of these may name what does not exist.
const PROBES: [&str; 4] = ["_exists(", "is_callable(", "defined(", "is_file("];

impl<'s> Lowering<'_, 's> {
    pub fn statement(&mut self, node: Node<'_>) {
        let declared = self.declared_variables(node);
        match node.kind() {
            "namespace_use_declaration" => self.use_declaration(node),
            "class_declaration" | "interface_declaration" | "trait_declaration" | "enum_declaration" => {
                self.class(node);
            }
            "function_definition" => self.free_function(node),
            "const_declaration" => self.constants(None, node),
            "if_statement" => {
                let clauses: Vec<Node<'_>> = [node].into_iter().chain(node.fields("alternative")).collect();
                self.clauses(&clauses);
            }
            "while_statement" | "for_statement" => {
                node.field("initialize").into_iter().for_each(|it| self.statement(it));
                let test = self.test_of(node.field("condition"));
                let rest = node.fields("body").chain(node.field("update"));
                self.choose(&test, |this| rest.fold(ExprId::NULL, |_, it| this.unit(it)), |_| ExprId::NULL);
            }
            "foreach_statement" => self.foreach(node),
            "case_statement" | "default_statement" => drop(self.perhaps(|this| this.children(node))),
            "catch_clause" => drop(self.perhaps(|this| this.catch(node))),
            "try_statement" => {
                self.children(node);
                self.flow().has_left = false;
            }
            "return_statement" => {
                let value = node.first_child().map_or(ExprId::NULL, |it| self.expression(it));
                self.b.returned(value);
                self.flow().has_left = true;
            }
            // What a loop assigned before a `break` still holds after it.
            "break_statement" | "continue_statement" => {
                self.flow().has_left =
                    node.parent().is_some_and(|it| it.kind() == "if_statement" || it.children().count() == 1);
            }
            "global_declaration" | "static_variable_declaration" => {
                self.field(node, "value");
                node.children().filter_map(bare).for_each(|name| self.assign_variable(name, ExprId::UNKNOWN));
            }
            "goto_statement" | "named_label_statement" | "declare_directive" => {}
            _ => drop(self.expression(node)),
        }
        declared.into_iter().for_each(|(name, value)| self.locals.flow.assign(name, value));
    }

    fn unit(&mut self, node: Node<'_>) -> ExprId {
        self.statement(node);
        ExprId::NULL
    }

    /// An `if`, its `elseif`s and its `else`.
    fn clauses(&mut self, clauses: &[Node<'_>]) -> ExprId {
        let Some((&clause, rest)) = clauses.split_first() else { return ExprId::NULL };
        let body = |this: &mut Self| clause.field("body").map_or(ExprId::NULL, |it| this.unit(it));
        let Some(condition) = clause.field("condition") else { return body(self) };
        self.excuse_probe(condition, clause);
        let test = self.test(condition);
        self.choose(&test, body, |this| this.clauses(rest))
    }

    /// After `if (!class_exists(…)) return;`, all that follows is under the test.
    pub fn excuse_probe(&mut self, condition: Node<'_>, whole: Node<'_>) {
        let is_probe = |probe: &&str| memchr::memmem::find(condition.bytes(), probe.as_bytes()).is_some();
        if PROBES.iter().any(is_probe) {
            let rest = whole.parent().filter(|_| condition.bytes().starts_with(b"(!")).unwrap_or(whole);
            self.b.unchecked(aracne_model::Span { start: whole.start(), end: rest.end() });
        }
    }

    fn foreach(&mut self, node: Node<'_>) {
        let mut parts = node.children();
        let (Some(items), Some(target)) = (parts.next(), parts.next()) else { return };
        let items = self.expression(items);
        let [key, item] = ["__key", "__item"].map(|member| self.through_iterator(items, member));
        match (target.kind(), target.first_child(), target.children().nth(1)) {
            ("pair", Some(key_target), Some(target)) => {
                self.assign(key_target, key);
                self.assign(target, item);
            }
            _ => self.assign(target, item),
        }
        self.perhaps(|this| {
            this.declared_variables(node)
                .into_iter()
                .for_each(|(name, value)| this.locals.flow.assign(name, value));
            parts.fold(ExprId::NULL, |_, body| this.unit(body))
        });
    }

    fn through_iterator(&mut self, items: ExprId, member: &str) -> ExprId {
        let iterator = self.b.implied_call(items, "getIterator", &[]);
        let [own, its] = [items, iterator].map(|object| self.b.implied_member(object, member));
        self.b.prefer(own, its)
    }

    fn catch(&mut self, clause: Node<'_>) -> ExprId {
        let ty = clause.field("type").map_or(ExprId::UNKNOWN, |types| self.written_type(types));
        let error = self.b.instance(ty);
        clause.field("name").and_then(bare).into_iter().for_each(|name| self.assign_variable(name, error));
        clause.field("body").map_or(ExprId::NULL, |body| self.unit(body))
    }

    pub fn test_of(&mut self, node: Option<Node<'_>>) -> Test<'s> {
        node.map_or(Test::of(ExprId::UNKNOWN), |node| self.test(node))
    }

    pub fn test(&mut self, node: Node<'_>) -> Test<'s> {
        let (left, right) = (node.field("left"), node.field("right"));
        match (node.kind(), node.field("operator").map_or("", Node::kind)) {
            ("parenthesized_expression" | "argument", _) => self.test_of(node.first_child()),
            ("unary_op_expression", "!") => match node.field("argument") {
                Some(operand) => self.test(operand).negated(),
                None => Test::of(self.children(node)),
            },
            ("binary_expression", operator @ ("&&" | "and" | "||" | "or")) => {
                left.into_iter().for_each(|left| self.excuse_probe(left, node));
                let first = self.test_of(left);
                let test =
                    self.short_circuit(first, matches!(operator, "&&" | "and"), |this| this.test_of(right));
                Test { value: ExprId::UNKNOWN, ..test }
            }
            ("binary_expression", "instanceof") => {
                let (Some(left), Some(right)) = (left, right) else { return Test::of(ExprId::UNKNOWN) };
                let (value, ty) = (self.expression(left), self.class_named(right));
                self.b.unchecked(right.span());
                let subject = if left.kind() == "parenthesized_expression" {
                    left.first_child().and_then(|it| it.field("left"))
                } else {
                    Some(left)
                };
                match subject.and_then(|it| self.path(it)).filter(|_| right.kind() != "variable_name") {
                    Some(path) => self.type_test(path, value, ty),
                    None => Test::of(ExprId::UNKNOWN),
                }
            }
            ("binary_expression", operator) => {
                let operands = [self.field(node, "left"), self.field(node, "right")];
                Test::of(if operator == "??" { self.b.either(&operands) } else { ExprId::UNKNOWN })
            }
            ("unary_op_expression", _) => Test::of(self.children(node)),
            _ => Test::of(self.expression(node)),
        }
    }

    /// What the flow knows a variable, or a chain of properties, by.
    pub fn path(&mut self, node: Node<'_>) -> Option<&'s str> {
        matches!(node.kind(), "variable_name" | "member_access_expression")
            .then(|| self.spelled(node).strip_prefix('$'))?
    }

    /// What stands before `::` or after `new`: a class's name, or a value that holds a class or is of one.
    pub fn class_named(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "name" | "qualified_name" | "relative_name" | "relative_scope" => self.name(node, Spaces::TYPE),
            _ => self.expression(node),
        }
    }
}
