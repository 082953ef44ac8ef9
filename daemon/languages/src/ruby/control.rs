//! Conditions, loops and rescues, and what each leaves in the variables.

use aracne_model::{ExprId, Spaces};

use super::lowering::Lowering;
use crate::common::Node;
use crate::common::flow::Flowing;
use crate::common::locals::{HasLocals, Test};

impl<'s> Lowering<'_, 's> {
    pub fn test(&mut self, node: Node<'_>) -> Test<'s> {
        let operator = node.field("operator").map_or(&b""[..], Node::bytes);
        match (node.kind(), operator) {
            ("parenthesized_statements", _) if node.children().count() == 1 => {
                self.test_of(node.first_child())
            }
            ("unary", b"!" | b"not") => self.test_of(node.field("operand")).negated(),
            ("unary", _) => {
                // `defined?(name)` runs nothing.
                if operator == b"defined?" {
                    self.b.unchecked(node.span());
                }
                self.field(node, "operand");
                Test::of(ExprId::UNKNOWN)
            }
            ("binary", b"&&" | b"and" | b"||" | b"or") => {
                let left = self.test_of(node.field("left"));
                self.short_circuit(left, matches!(operator, b"&&" | b"and"), |this| {
                    this.test_of(node.field("right"))
                })
            }
            ("binary", _) => {
                let (left, right) = (self.field(node, "left"), self.field(node, "right"));
                match node.field("right").filter(|_| operator == b"===") {
                    Some(subject) => self.is_instance(subject, right, node.field("left"), left),
                    None => {
                        let name = self.b.made_up(&String::from_utf8_lossy(operator));
                        let callee = self.b.member(left, name, Spaces::METHOD);
                        Test::of(self.b.call(callee, &[right]))
                    }
                }
            }
            ("call", _) => match (node.field("receiver"), node.field("method").map(Node::bytes)) {
                (Some(subject), Some(b"is_a?" | b"kind_of?" | b"instance_of?")) => {
                    let (value, class) = (self.lower(subject), self.field(node, "arguments"));
                    self.is_instance(
                        subject,
                        value,
                        node.field("arguments").and_then(Node::first_child),
                        class,
                    )
                }
                _ => Test::of(self.lower(node)),
            },
            _ => Test::of(self.lower(node)),
        }
    }

    fn test_of(&mut self, node: Option<Node<'_>>) -> Test<'s> {
        node.map_or(Test::of(ExprId::UNKNOWN), |node| self.test(node))
    }

    fn is_instance(
        &mut self,
        subject: Node<'_>,
        value: ExprId,
        written: Option<Node<'_>>,
        class: ExprId,
    ) -> Test<'s> {
        let name = self.spelled(subject);
        match self.locals.names.contains_key(name) && written.is_some_and(is_class_name) {
            true => self.type_test(name, value, class),
            false => Test::of(ExprId::UNKNOWN),
        }
    }

    pub fn conditional(&mut self, node: Node<'_>) -> ExprId {
        let test = self.test_of(node.field("condition"));
        let test = if node.kind().starts_with("unless") { test.negated() } else { test };
        let taken = if node.kind().ends_with("modifier") { "body" } else { "consequence" };
        self.choose(&test, |this| this.field(node, taken), |this| this.field(node, "alternative"))
    }

    pub fn case(&mut self, node: Node<'_>) -> ExprId {
        let (subject, value) = (node.field("value"), self.field(node, "value"));
        let (fork, mut ways, mut values) = (self.flow().mark(), Vec::new(), Vec::new());
        for clause in node.children().filter(|child| child.field_name() != "value") {
            let patterns: Vec<Node<'_>> = clause.fields("pattern").collect();
            let way = self.branch(fork, &[], |this| {
                let classes: Vec<ExprId> =
                    patterns.iter().map(|&it| this.pattern(it, value, clause.kind() == "when")).collect();
                let names_classes = patterns.iter().all(|it| {
                    is_class_name(it.first_child().filter(|_| it.kind() == "pattern").unwrap_or(*it))
                });
                if let Some(subject) = subject.filter(|_| names_classes && !classes.is_empty()) {
                    let class = this.b.either(&classes);
                    let written = patterns[0].first_child().or(Some(patterns[0]));
                    let test = this.is_instance(subject, value, written, class);
                    this.flow().learn(&test.if_true);
                }
                this.field(clause, "guard");
                values.push(if patterns.is_empty() {
                    this.lower(clause)
                } else {
                    this.field(clause, "body")
                });
            });
            ways.push(way);
        }
        if !node.has("else") {
            ways.push(self.branch(fork, &[], |_| ()));
        }
        self.join(fork, &ways);
        self.b.either(&values)
    }

    pub fn match_pattern(&mut self, node: Node<'_>) -> ExprId {
        let value = self.field(node, "value");
        node.field("pattern").map_or(ExprId::UNKNOWN, |pattern| self.pattern(pattern, value, false))
    }

    /// Binds the names in a pattern, and gives the class that it tests for.
    fn pattern(&mut self, node: Node<'_>, value: ExprId, is_expression: bool) -> ExprId {
        match node.kind() {
            _ if is_expression => return self.statements(node),
            "identifier" => self.assign_variable(node, value),
            "as_pattern" => {
                let class =
                    node.field("value").map_or(ExprId::UNKNOWN, |inner| self.pattern(inner, value, false));
                let instance = self.b.instance(class);
                node.field("name").into_iter().for_each(|name| self.assign_variable(name, instance));
            }
            "keyword_pattern" => match (node.field("key"), node.field("value")) {
                (_, Some(inner)) => drop(self.pattern(inner, ExprId::UNKNOWN, false)),
                (key, None) => key.into_iter().for_each(|key| self.assign_variable(key, ExprId::UNKNOWN)),
            },
            "array_pattern"
            | "find_pattern"
            | "hash_pattern"
            | "alternative_pattern"
            | "parenthesized_pattern"
            | "splat_parameter"
            | "hash_splat_parameter" => {
                node.children().for_each(|inner| _ = self.pattern(inner, ExprId::UNKNOWN, false));
            }
            _ => return self.lower(node),
        }
        ExprId::UNKNOWN
    }

    pub fn repetition(&mut self, node: Node<'_>) -> ExprId {
        if let (Some(target), Some(items)) = (node.field("pattern"), node.field("value")) {
            let (items, each) = (self.statements(items), self.b.made_up("each"));
            let item = self.b.member(items, each, Spaces::YIELD);
            self.assign(target, item);
        }
        let test = self.test_of(node.field("condition"));
        let test = if node.kind().starts_with("until") { test.negated() } else { test };
        self.choose(&test, |this| this.field(node, "body"), |_| ExprId::NULL);
        ExprId::UNKNOWN
    }

    pub fn jump(&mut self, node: Node<'_>) -> ExprId {
        let value = node.first_child().map_or(ExprId::NULL, |list| self.lower(list));
        match node.kind() {
            "yield" => {
                self.yields.push(value);
                return ExprId::UNKNOWN;
            }
            "return" if !self.context.is_lambda => self.returns.push(value),
            _ => {}
        }
        // What a loop assigned before a `break` still holds after it.
        let is_alone =
            node.parent().is_some_and(|it| it.kind().ends_with("modifier") || it.children().count() == 1);
        self.flow().has_left = node.kind() == "return" || is_alone;
        ExprId::NULL
    }

    pub fn rescue_modifier(&mut self, node: Node<'_>) -> ExprId {
        let values = [self.field(node, "body"), self.perhaps(|this| this.field(node, "handler"))];
        self.b.either(&values)
    }

    /// Statements, and then any `rescue`, `else` and `ensure`.
    pub fn guarded_body(&mut self, node: Node<'_>) -> ExprId {
        let (mut last, mut rescued) = (ExprId::NULL, Vec::new());
        for child in node.children() {
            match child.kind() {
                "rescue" => rescued.push(self.perhaps(|this| this.rescue(child, node))),
                "ensure" => drop(self.statements(child)),
                _ => last = self.statement(child, last),
            }
        }
        rescued.insert(0, last);
        self.b.either(&rescued)
    }

    fn rescue(&mut self, clause: Node<'_>, body: Node<'_>) -> ExprId {
        let written = clause.field("exceptions");
        if written.is_some_and(|it| it.children().any(|class| class.is("ArgumentError"))) {
            self.b.unchecked(body.span());
        }
        let classes: Vec<ExprId> =
            written.into_iter().flat_map(Node::children).map(|it| self.lower(it)).collect();
        if let Some(variable) = clause.field("variable").and_then(Node::first_child) {
            let class = self.b.either(&classes);
            let error = self.b.instance(class);
            self.assign(variable, error);
        }
        self.field(clause, "body")
    }
}

/// A constant in capitals holds a pattern or a value, and no class.
fn is_class_name(node: Node<'_>) -> bool {
    matches!(node.kind(), "constant" | "scope_resolution")
        && node.field("name").unwrap_or(node).bytes().iter().any(u8::is_ascii_lowercase)
}
