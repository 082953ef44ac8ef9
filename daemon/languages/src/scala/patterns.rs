//! Patterns, matches and `for` comprehensions.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces};

use super::TERM;
use super::classes::component_name;
use super::lowering::Lowering;
use super::types::segments;
use crate::common::{Node, Word};
use crate::java::family;

impl Lowering<'_, '_> {
    /// Declares the variables of a pattern that is matched against `subject`, and gives what it matches.
    pub fn pattern(&mut self, node: Node<'_>, subject: ExprId, kind: Kind) -> ExprId {
        let inner = node.fields("pattern").filter(|it| it.is_named());
        match node.kind() {
            "identifier" if node.text().starts_with(|first: char| first.is_lowercase() || first == '_') => {
                let variable = family::declare(self.b, kind, node, TERM);
                self.b.symbol(variable).value = subject;
            }
            "typed_pattern" | "given_pattern" => {
                let ty = self.type_in(node, "type");
                let value = self.b.instance(ty);
                inner.for_each(|pattern| _ = self.pattern(pattern, value, kind));
                return value;
            }
            "capture_pattern" => {
                let value = inner.fold(subject, |_, pattern| self.pattern(pattern, subject, kind));
                node.field("name").map(|name| self.pattern(name, value, kind));
                return value;
            }
            "case_class_pattern" if let Some(name) = node.field("type") => {
                return self.extractor(name, inner, subject, kind);
            }
            "infix_pattern" if let Some(name) = node.field("operator") => {
                let sides = node.field("left").into_iter().chain(node.field("right"));
                return self.extractor(name, sides, subject, kind);
            }
            "tuple_pattern" if node.children().count() > 1 => {
                for (index, part) in (0..).zip(node.children()) {
                    let item = self.b.add(Expr::Element { tuple: subject, index });
                    self.pattern(part, item, kind);
                }
            }
            "identifier" | "stable_identifier" => _ = self.path(&segments(node), TERM),
            "interpolated_string_expression" | "xml_pattern" | "quote_expression" => {
                let names =
                    node.descendants().filter(|it| it.kind() == "identifier" && it.field_name().is_empty());
                names.for_each(|name| _ = self.pattern(name, ExprId::UNKNOWN, kind));
            }
            "repeat_pattern" => inner.for_each(|pattern| _ = self.pattern(pattern, ExprId::UNKNOWN, kind)),
            _ => node.children().for_each(|part| _ = self.pattern(part, subject, kind)),
        }
        subject
    }

    /// `Name(a, b)`: a case class's parameters, or else what the prelude says that the subject holds.
    fn extractor<'t>(
        &mut self,
        name: Node<'t>,
        parts: impl Iterator<Item = Node<'t>>,
        subject: ExprId,
        kind: Kind,
    ) -> ExprId {
        let path = segments(name);
        let object = self.path(&path, TERM | Spaces::TYPE);
        let ty = match self.b.facts().expr(object) {
            Expr::Member { object, name: text, .. } => {
                self.b.member(object, Word { text, ..Word::ANONYMOUS }, Spaces::TYPE)
            }
            Expr::Name { name: text, .. } => self.b.name(Word { text, ..Word::ANONYMOUS }, Spaces::TYPE),
            _ => ExprId::UNKNOWN,
        };
        let value = self.b.instance(ty);
        let is_standard =
            ["Some", "Left", "Right", "Success", "List", "Seq", "::"].iter().any(|it| name.is(it));
        for (index, part) in parts.enumerate() {
            let component = match is_standard {
                true if name.is("::") && index == 1 => subject,
                true => self.b.implied_member(subject, if name.is("Left") { "__left" } else { "head" }),
                false => self.b.implied_member(value, &component_name(index)),
            };
            self.pattern(part, component, kind);
        }
        if is_standard { subject } else { value }
    }

    pub fn cases(&mut self, list: Node<'_>, subject: ExprId) -> ExprId {
        let values: Vec<ExprId> = list.children().map(|case| self.case(case, subject)).collect();
        self.b.either(&values)
    }

    pub fn case(&mut self, node: Node<'_>, subject: ExprId) -> ExprId {
        self.b.enter_block();
        let mut value = ExprId::UNKNOWN;
        for part in node.children() {
            match part.field_name() {
                "pattern" => _ = self.pattern(part, subject, Kind::Local),
                _ => value = self.expression(part),
            }
        }
        self.b.leave();
        value
    }

    /// `{ case … }`, which may take one argument or, matched as a tuple, two.
    pub fn partial_function(&mut self, list: Node<'_>) -> ExprId {
        let lambda = self.b.anonymous(Kind::Lambda);
        self.b.enter(lambda);
        let [first, second] = [Flags::empty(), Flags::OPTIONAL].map(|flags| {
            let parameter = self.b.declare(Kind::Parameter, Word::ANONYMOUS);
            self.b.flag(parameter, flags);
            self.b.refer(parameter)
        });
        let is_pair = |it: Node<'_>| it.kind() == "tuple_pattern" && it.children().count() == 2;
        let mut subject = first;
        if list.first_child().and_then(|case| case.field("pattern")).is_some_and(is_pair) {
            let items = [(0, first), (1, second)].map(|(index, alone)| {
                let item = self.b.add(Expr::Element { tuple: first, index });
                self.b.prefer(item, alone)
            });
            subject = self.b.tuple(&items);
        }
        let value = self.cases(list, subject);
        self.b.returned(value);
        self.b.leave();
        self.b.refer(lambda)
    }

    /// As the compiler reads it: each generator passes the rest, as a lambda, to `flatMap`, `map` or `foreach`.
    pub fn comprehension(&mut self, node: Node<'_>) -> Option<ExprId> {
        let mut generators = Vec::new();
        for step in node.child("enumerators")?.children() {
            let (mut parts, is_generator) = (step.children(), step.has("<-") || step.has("←"));
            if step.first_child().is_none_or(|first| first.kind() != "guard")
                && let (Some(pattern), Some(source)) = (parts.next(), parts.next())
            {
                let mut value = self.expression(source);
                if is_generator {
                    let lambda = self.b.anonymous(Kind::Lambda);
                    generators.push((value, lambda));
                    self.b.enter(lambda);
                    let parameter = self.b.declare(Kind::Parameter, Word::ANONYMOUS);
                    value = self.b.refer(parameter);
                }
                self.pattern(pattern, value, Kind::Local);
            }
            parts.for_each(|guard| _ = self.expression(guard));
        }
        let mut value = self.field(node, "body");
        for (index, (source, lambda)) in generators.into_iter().rev().enumerate() {
            self.b.returned(value);
            self.b.leave();
            let method = if !node.has("yield") {
                "foreach"
            } else if index == 0 {
                "map"
            } else {
                "flatMap"
            };
            let lambda = self.b.refer(lambda);
            value = self.b.implied_call(source, method, &[lambda]);
        }
        Some(value)
    }
}
