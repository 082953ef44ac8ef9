//! Assignments, which are all that declares a variable, a field or a constant.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, SymbolId};

use super::classes::class_maker;
use super::lowering::{CONSTANT, Lowering, SETTER, This};
use crate::common::Node;
use crate::common::locals::HasLocals;

impl Lowering<'_, '_> {
    pub fn assignment(&mut self, node: Node<'_>) -> ExprId {
        let (Some(left), Some(right)) = (node.field("left"), node.field("right")) else {
            return self.statements(node);
        };
        if left.kind() == "constant" || left.kind() == "scope_resolution" && class_maker(right).is_some() {
            return self.constant(left, right, node);
        }
        let Some(operator) = node.field("operator") else {
            let value = self.lower(right);
            self.assign(left, value);
            return value;
        };
        let is_new = left.kind() == "identifier" && !self.locals.names.contains_key(&*left.text());
        let is_field = matches!(left.kind(), "instance_variable" | "class_variable");
        let before = if is_new || is_field && operator.is("||=") { ExprId::NULL } else { self.lower(left) };
        let given = self.lower(right);
        let value = match operator.bytes() {
            b"||=" => self.b.either(&[given, before]),
            b"&&=" => given,
            _ => return before,
        };
        if is_new || is_field && operator.is("||=") {
            self.assign(left, value);
        } else if left.kind() == "identifier" {
            let name = self.spelled(left);
            self.locals.flow.assign(name, value);
        }
        value
    }

    pub fn assign(&mut self, target: Node<'_>, value: ExprId) {
        match target.kind() {
            "identifier" => self.assign_variable(target, value),
            "instance_variable" | "class_variable" => self.assign_field(target, value),
            "left_assignment_list" | "destructured_left_assignment" => {
                let value = if target.has("rest_assignment") { ExprId::UNKNOWN } else { value };
                for (index, inner) in (0..).zip(target.children()) {
                    let item = self.b.add(Expr::Element { tuple: value, index });
                    self.assign(inner, item);
                }
            }
            "rest_assignment" => target.children().for_each(|inner| self.assign(inner, ExprId::UNKNOWN)),
            "call" => {
                let object = self.field(target, "receiver");
                if let Some(name) = target.field("method") {
                    let word = self.b.word(name);
                    let setter = self.b.member(object, word, SETTER);
                    self.b.call(setter, &[value]);
                }
            }
            _ => drop(self.lower(target)),
        }
    }

    fn assign_field(&mut self, target: Node<'_>, value: ExprId) {
        let (class, spaces, is_static) = match self.context.this {
            _ if target.kind() == "class_variable" => (self.context.namespace, CONSTANT, false),
            This::Main => (SymbolId::FILE, Spaces::FIELD, false),
            This::Class(class) => (class, Spaces::FIELD, true),
            This::Instance(class) | This::Either(class) => (class, Spaces::FIELD, false),
        };
        if class == SymbolId::FILE {
            return self.assign_variable(target, value);
        }
        let word = self.b.word(target);
        let field = match self.fields.get(&(class, word.text, is_static)) {
            Some(&field) => {
                self.b.add(Expr::Bound { symbol: field, at: word.at });
                field
            }
            None => self.declare(class, Kind::Field, word, spaces, is_static),
        };
        self.fields.insert((class, word.text, is_static), field);
        self.b.assign(field, value);
        // Until the method ends, this is what it holds.
        let name = self.spelled(target);
        self.locals.flow.assign(name, value);
    }

    pub fn instance_variable(&mut self, node: Node<'_>) -> ExprId {
        if self.context.this == This::Main {
            return self.variable(node).unwrap_or(ExprId::UNKNOWN);
        }
        let (this, word, name) = (self.this(), self.b.word(node), self.spelled(node));
        let field = self.b.member(this, word, Spaces::FIELD);
        self.locals.flow.get(name).map_or(field, |held| self.b.prefer(held, field))
    }

    fn constant(&mut self, name: Node<'_>, value: Node<'_>, statement: Node<'_>) -> ExprId {
        if let Some(kind) = class_maker(value) {
            let class = self.declare_class(kind, name, statement);
            self.b.symbol(class).flags.remove(Flags::IMPLIED);
            self.made_by(class, value);
            return self.b.refer(class);
        }
        let word = self.b.word(name);
        let id = self.declare(self.context.namespace, Kind::Variable, word, CONSTANT, false);
        self.publish(id, statement, None);
        self.b.flag(id, Flags::EXPORTED);
        self.b.enter(id);
        self.b.symbol(id).value = self.lower(value);
        self.b.leave();
        self.b.refer(id)
    }
}
