//! The tests that tell a value's type: `instanceof`, `typeof`, type guards, and the tags of a union.
//!
//! What only another file knows is asked through made-up methods. A guard's result has `__narrow`, and a
//! type with `kind: "pan"` has a method `kind="pan"` that gives itself. Where there is none, nothing changes.

use aracne_model::{Expr, ExprId, Kind, SymbolId};

use super::conditions::{Test, leaves};
use super::types::Types;
use super::{Lowering, bare, dotted};
use crate::common::Node;

/// Any function may be declared to assert, but following every call would crowd out all else.
const ASSERTIONS: &[&str] = &["assert", "ensure", "invariant"];

impl Lowering<'_, '_> {
    pub(super) fn typeof_test(&mut self, left: Node<'_>, right: Node<'_>) -> Test {
        let subject = left.first_child();
        subject.into_iter().for_each(|subject| self.may_be_absent(subject));
        let value = self.optional(subject);
        self.expression(right);
        let primitive = match right.bytes().get(1..right.bytes().len().saturating_sub(1)) {
            Some(b"string") => Some("String"),
            Some(b"number") => Some("Number"),
            Some(b"boolean") => Some("Boolean"),
            _ => None,
        };
        let Some((subject, primitive)) = subject.zip(primitive) else {
            return Test::plain(self.b.literal("Boolean"));
        };
        let ty = self.b.builtin(primitive);
        self.type_test(subject, value, ty)
    }

    pub(super) fn type_test(&mut self, subject: Node<'_>, value: ExprId, ty: ExprId) -> Test {
        let mut test = Test::plain(self.b.literal("Boolean"));
        if let Some(path) = self.path(subject) {
            test.when_true.push((path, self.b.add(Expr::Case { value, pattern: ty })));
            test.when_false.push((path, self.b.add(Expr::Without { value, ty })));
        }
        test
    }

    /// After `"lid" in pan`, it may have members that its type lacks.
    pub(super) fn key_test(&mut self, subject: Node<'_>, value: ExprId) -> Test {
        let mut test = Test::plain(self.b.literal("Boolean"));
        if self.is_typed
            && let Some(path) = self.path(subject)
        {
            test.when_true.push((path, self.b.both(&[value, ExprId::UNKNOWN])));
        }
        test
    }

    pub(super) fn guard_call(&mut self, node: Node<'_>) -> Test {
        let call = self.expression(node);
        let (Some(function), Expr::Call { callee, .. }) = (node.field("function"), self.b.facts().expr(call))
        else {
            return Test::plain(call);
        };
        let argument = node.field("arguments").and_then(Node::first_child).zip(self.first_argument(call));
        let mut test = Test::plain(call);
        match (argument, dotted(function), self.b.facts().expr(callee)) {
            (Some((subject, value)), ..) if function.is("Array.isArray") => {
                let array = self.b.builtin("Array");
                return self.type_test(subject, value, array);
            }
            _ if !self.is_typed => {}
            (Some((subject, value)), ..) => {
                let Some(path) = self.path(subject) else { return test };
                test.when_true.push((path, self.asked(call, "__narrow", value)));
                let tested = self.b.implied_call(call, "__tested", &[]);
                test.when_false.push((path, self.without(value, tested)));
            }
            (None, Some((subject, _)), Expr::Member { object, .. }) => {
                let Some(path) = self.path(subject) else { return test };
                test.when_true.push((path, self.asked(call, "__narrow_receiver", object)));
            }
            _ => {}
        }
        test
    }

    /// What a made-up method of `object` makes of `value`, else `value`.
    fn asked(&mut self, object: ExprId, method: &str, value: ExprId) -> ExprId {
        let answer = self.b.implied_call(object, method, &[value]);
        self.b.prefer(answer, value)
    }

    fn without(&mut self, value: ExprId, excluded: ExprId) -> ExprId {
        let ty = self.b.type_of(excluded);
        let rest = self.b.add(Expr::Without { value, ty });
        self.b.prefer(rest, value)
    }

    /// After `assertPan(x)` or `assert(x instanceof Pan)`, the test holds.
    pub(super) fn expression_statement(&mut self, node: Node<'_>) {
        for part in node.children() {
            let asserts =
                |callee: &Node<'_>| ASSERTIONS.iter().any(|word| callee.bytes().starts_with(word.as_bytes()));
            let Some((callee, list)) = part.field("function").filter(asserts).zip(part.field("arguments"))
            else {
                self.statement(part);
                continue;
            };
            let test = match list.first_child().filter(|first| first.has("instanceof")) {
                Some(condition) => {
                    let (callee, test) = (self.callee(callee), self.test(condition));
                    let rest = list.children().skip(1).map(|argument| self.expression(argument));
                    let arguments: Types = std::iter::once(test.value).chain(rest).collect();
                    self.b.call(callee, &arguments);
                    test
                }
                None => self.guard_call(part),
            };
            self.assume(&test.when_true);
        }
    }

    /// Gives a type the method for its field `kind: "pan"` or `readonly kind = Kind.Pan`.
    pub(super) fn declare_tag(&mut self, owner: SymbolId, key: Node<'_>, field: Node<'_>) {
        let written = field.field("type").and_then(Node::first_child);
        let initial = field.field("value").filter(|value| field.has("readonly") || value.has("const"));
        let Some(method) = written.or(initial).and_then(|tag| tag_method(key, tag)) else { return };
        let name = self.b.made_up(&method);
        let id = self.b.declare_member(owner, Kind::Field, name);
        let this = self.b.add(Expr::This { class: owner });
        let result = self.b.type_of(this);
        self.b.symbol(id).ty = self.b.signature(&[], result);
    }

    /// `pan.kind === "wok"`, where `member` is the lowered left side.
    pub(super) fn tag_test(&mut self, left: Node<'_>, member: ExprId, tag: Node<'_>) -> Test {
        let mut test = Test::plain(self.b.literal("Boolean"));
        if self.is_typed
            && let Some((subject, key)) = dotted(left)
            && let Expr::Member { object, .. } = self.b.facts().expr(member)
            && let Some(method) = tag_method(key, tag)
            && let Some(path) = self.path(subject)
        {
            let tagged = self.b.implied_call(object, &method, &[object]);
            test.when_true.push((path, self.b.prefer(tagged, object)));
            test.when_false.push((path, self.without(object, tagged)));
        }
        test
    }

    pub(super) fn switch_statement(&mut self, node: Node<'_>) {
        let (Some(subject), Some(body)) = (node.field("value"), node.field("body")) else {
            return self.statements(node);
        };
        let value = self.expression(subject);
        let mut falls_through = false;
        for case in body.children() {
            let label = case.field("value");
            self.optional(label);
            let test = label.filter(|_| !falls_through).map(|tag| self.tag_test(bare(subject), value, tag));
            let code = case.children().filter(|part| part.field_name() != "value");
            falls_through = !code.clone().last().is_some_and(leaves);
            let known = test.map(|test| test.when_true).unwrap_or_default();
            self.given(&known, |this| code.for_each(|statement| this.statement(statement)));
        }
    }
}

/// The made-up method for a tag that is a string or an enum's member, as a type or as a value.
fn tag_method(key: Node<'_>, tag: Node<'_>) -> Option<String> {
    let tag = if tag.kind() == "literal_type" { tag.first_child()? } else { bare(tag) };
    let text = match tag.kind() {
        "string" => tag.first_child()?,
        "nested_type_identifier" | "member_expression" if tag.bytes().first()?.is_ascii_uppercase() => {
            tag.children().last()?
        }
        _ => return None,
    };
    Some(format!("{}=\"{}\"", key.text(), text.text()))
}
