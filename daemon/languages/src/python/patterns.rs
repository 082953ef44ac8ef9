//! `match` statements.

use aracne_model::ExprId;

use super::lowerer::{Lowerer, READ};
use crate::common::Node;
use crate::common::flow::{Flowing, Known};

/// Classes whose one positional pattern matches the whole subject: `case str(text)`.
const SELF_MATCHING: &[&str] = &["bool", "bytes", "dict", "float", "int", "list", "set", "str", "tuple"];

impl Lowerer<'_, '_> {
    pub fn match_statement(&mut self, node: Node<'_>) {
        let subjects: Vec<ExprId> = node.fields("subject").map(|subject| self.expression(subject)).collect();
        let (subject, path) = match subjects[..] {
            [only] => (only, node.field("subject").and_then(|subject| self.path_of(subject))),
            _ => (self.b.tuple(&subjects), None),
        };
        let fork = self.body.flow.mark();
        let mut outcomes = Vec::new();
        for case in node.child("block").into_iter().flat_map(Node::children) {
            outcomes.push(self.branch(fork, &[], |this| {
                if case.kind() != "case_clause" {
                    return this.statement(case);
                }
                let value = match case.child("case_pattern").filter(|_| !case.has(",")) {
                    Some(pattern) => this.pattern(pattern, subject),
                    None => this.sequence_pattern(case, subject),
                };
                let narrowed =
                    path.filter(|_| value != subject).map(|path| Known { path, value, is_assigned: false });
                this.body.flow.learn(narrowed.as_slice());
                if let Some(guard) = case.field("guard").and_then(Node::first_child) {
                    let test = this.test(guard);
                    this.body.flow.learn(&test.when_true);
                }
                this.block_in(case);
            }));
        }
        outcomes.push(Some(Vec::new()));
        self.join(fork, &outcomes);
        self.errors_in(node);
    }

    /// Binds a pattern's names, and gives the subject as it is once the pattern has matched.
    fn pattern(&mut self, node: Node<'_>, subject: ExprId) -> ExprId {
        match node.kind() {
            "case_pattern" | "as_pattern" => {
                node.children().fold(subject, |value, part| self.pattern(part, value))
            }
            "identifier" => {
                self.bind(node, subject, None);
                subject
            }
            "dotted_name" if node.has(".") => {
                self.dotted_name(node);
                subject
            }
            "dotted_name" | "splat_pattern" => {
                node.children().for_each(|name| self.bind(name, subject, None));
                subject
            }
            "union_pattern" => {
                let values: Vec<ExprId> = node.children().map(|one| self.pattern(one, subject)).collect();
                self.b.either(&values)
            }
            "class_pattern" => self.class_pattern(node, subject),
            "list_pattern" | "tuple_pattern" => self.sequence_pattern(node, subject),
            "dict_pattern" => {
                let value = self.b.implied_call(subject, "__getitem__", &[ExprId::UNKNOWN]);
                for part in node.children() {
                    self.pattern(part, if part.field_name() == "value" { value } else { subject });
                }
                subject
            }
            _ => subject,
        }
    }

    fn sequence_pattern(&mut self, node: Node<'_>, subject: ExprId) -> ExprId {
        let items = node.children().filter(|item| item.kind() == "case_pattern");
        if node.kind() == "tuple_pattern" && !node.has(",") {
            return items.fold(subject, |value, inner| self.pattern(inner, value));
        }
        let any_item = self.b.implied_member(subject, "__item");
        let mut is_after_star = false;
        for (index, item) in (0..).zip(items) {
            let part = self.unpacked(item, subject, any_item, index, &mut is_after_star);
            self.pattern(item, part);
        }
        subject
    }

    fn class_pattern(&mut self, node: Node<'_>, subject: ExprId) -> ExprId {
        let Some(name) = node.child("dotted_name") else { return subject };
        let class = self.dotted_name(name);
        let value = self.narrowed(subject, class);
        for (index, argument) in (0..).zip(node.children().skip(1)) {
            let inner = argument.first_child();
            // The grammar reads `x=A() as a` as `(x=A()) as a`.
            let alias = inner.filter(|inner| inner.kind() == "as_pattern");
            let inner = alias.and_then(Node::first_child).map_or(inner, Node::first_child);
            if let Some(keyword) = inner.filter(|inner| inner.kind() == "keyword_pattern")
                && let Some(attribute) = keyword.first_child()
            {
                let word = self.b.word(attribute);
                let member = self.b.member(value, word, READ);
                let rest =
                    keyword.children().skip(1).chain(alias.and_then(|alias| alias.child("identifier")));
                rest.fold(member, |value, part| self.pattern(part, value));
            } else {
                let part =
                    if SELF_MATCHING.contains(&self.text(name)) { value } else { self.element(value, index) };
                self.pattern(argument, part);
            }
        }
        value
    }

    fn dotted_name(&mut self, node: Node<'_>) -> ExprId {
        let mut names = node.children();
        let first = names.next().map_or(ExprId::UNKNOWN, |name| self.expression(name));
        names.fold(first, |object, name| {
            let word = self.b.word(name);
            self.b.member(object, word, READ)
        })
    }
}
