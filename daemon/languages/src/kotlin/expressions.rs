//! Values. Literals and operators have their types, since those choose among overloads.

use aracne_model::{Expr, ExprId, Kind, Spaces, Span, TextId};

use super::lowering::Lowering;
use crate::common::Node;
use crate::java::family;

/// Longer chains are lowered one member at a time, so that no chain is walked twice.
const MAX_SEGMENTS: usize = 12;

impl Lowering<'_, '_> {
    pub fn lower(&mut self, node: Node<'_>) -> ExprId {
        self.value(node).unwrap_or_else(|| {
            self.statement(node);
            ExprId::UNKNOWN
        })
    }

    fn value(&mut self, node: Node<'_>) -> Option<ExprId> {
        Some(match node.kind() {
            "identifier" => match node.bytes() {
                b"null" | b"break" | b"continue" => ExprId::NULL,
                b"true" | b"false" => self.b.literal("__boolean"),
                _ => {
                    let name = self.identifier(node, Spaces::VALUE);
                    self.narrowed(node, name)
                }
            },
            "call_expression" => self.call(node)?,
            "navigation_expression" => self.navigation(node, Spaces::VALUE)?,
            "callable_reference" => self.reference(node)?,
            "infix_expression" => self.infix(node)?,
            "lambda_literal" => self.lambda(node, TextId::EMPTY),
            "anonymous_function" => {
                let (list, lambda) =
                    (node.child("function_value_parameters")?, self.b.anonymous(Kind::Lambda));
                self.callable(lambda, node, list);
                self.b.refer(lambda)
            }
            "object_literal" => self.object_literal(node)?,
            "this_expression" => {
                let label = node.first_child().map(|label| self.b.word(label).text);
                let found =
                    self.receivers.iter().rfind(|&&(other, _)| label.is_none_or(|label| label == other));
                let this = found.map_or(ExprId::UNKNOWN, |&(_, this)| this);
                self.narrowed(node, this)
            }
            "super_expression" => match node.child("user_type") {
                Some(base) => {
                    let base = self.ty(base);
                    self.b.instance(base)
                }
                None => self.b.add(Expr::Super { class: self.b.enclosing(Kind::holds_methods)? }),
            },
            "block" => self.block(node),
            "if_expression" => self.conditional(node)?,
            "when_expression" => self.when(node),
            "try_expression" => self.attempt(node),
            "is_expression" => self.test(node),
            "parenthesized_expression"
            | "annotated_expression"
            | "unary_expression"
            | "labeled_expression" => {
                if node.bytes().starts_with(b"break@") || node.bytes().starts_with(b"continue@") {
                    return Some(ExprId::NULL);
                }
                let value = self.children(node);
                let is_operand = node.parent().is_some_and(|it| {
                    it.kind() == "navigation_expression" || it.kind() == "index_expression"
                });
                // The grammar reads `!a.b` as a member of `!a`.
                if node.has("!") && !is_operand { self.b.literal("__boolean") } else { value }
            }
            "return_expression" | "throw_expression" => {
                let value =
                    node.children().filter(|it| it.field_name() != "label").last().map(|it| self.lower(it));
                let function = self.b.enclosing(Kind::is_callable);
                let is_in_lambda = function.is_some_and(|it| self.b.facts().symbol(it).kind == Kind::Lambda);
                if node.kind() == "return_expression" && is_in_lambda == node.field("label").is_some() {
                    value.into_iter().for_each(|value| self.b.returned(value));
                }
                ExprId::NULL
            }
            "as_expression" => {
                let (left, right) = (node.field("left"), node.field("right")?);
                let (value, ty) = (self.optional(left), self.ty(right));
                let cast = self.b.instance(ty);
                self.b.expect_with(value, |_| cast);
                if let Some(name) = left.filter(|it| it.kind() == "identifier" && node.has("as")) {
                    self.narrowing.set(self.b.word(name).text, cast);
                }
                cast
            }
            "assignment" => {
                let (target, value) = (self.optional(node.field("left")), self.optional(node.field("right")));
                self.b.expect_with(value, |_| target);
                ExprId::UNKNOWN
            }
            "binary_expression" => self.binary(node),
            "index_expression" => {
                let operands: Vec<ExprId> = node.children().map(|operand| self.lower(operand)).collect();
                self.operator(*operands.first()?, "get", &operands[1..])
            }
            "in_expression" | "range_expression" => {
                self.children(node);
                self.b.literal(if node.kind() == "in_expression" { "__boolean" } else { "IntRange" })
            }
            "spread_expression" => {
                let value = self.children(node);
                self.b.add(Expr::Spread { value })
            }
            "string_literal" | "multiline_string_literal" => self.string(node),
            "character_literal" => self.b.literal("__char"),
            "number_literal" => self.b.literal(family::number_type(node, true)),
            "float_literal" => self.b.literal(family::number_type(node, false)),
            _ => return None,
        })
    }

    pub fn identifier(&mut self, node: Node<'_>, spaces: Spaces) -> ExprId {
        if node.bytes().is_empty() {
            return ExprId::UNKNOWN;
        }
        let word = family::word(self.b, node);
        self.b.name(word, family::or_type(node, spaces))
    }

    fn narrowed(&mut self, name: Node<'_>, value: ExprId) -> ExprId {
        let cast = (!self.narrowing.is_empty())
            .then(|| self.b.word(name).text)
            .and_then(|it| self.narrowing.get(it));
        cast.map_or(value, |cast| self.b.both(&[cast, value]))
    }

    pub fn navigation(&mut self, node: Node<'_>, spaces: Spaces) -> Option<ExprId> {
        let (object, name) = (node.first_child()?, node.children().nth(1)?);
        if let Some(path) = self.qualified(node) {
            let package = family::leading_lower_case(&path).min(path.len() - 1);
            return Some(family::dotted(self.b, &path, package, family::or_type(name, spaces)));
        }
        let (object, word) = (self.lower(object), family::word(self.b, name));
        if node.has("::") {
            return Some(self.member_reference(object, name));
        }
        // In `pan.block()`, a parameter of a function type with a receiver is called.
        let is_callable_local = |id| {
            let symbol = self.b.facts().symbol(id);
            matches!(symbol.kind, Kind::Parameter | Kind::Local)
                && symbol.spaces.contains(Spaces::METHOD)
                && symbol.ty.is_present()
                && matches!(self.b.facts().expr(symbol.ty), Expr::Both { .. })
        };
        if spaces == Spaces::METHOD && self.b.declared_around(word.text).is_some_and(is_callable_local) {
            return Some(self.b.name(word, spaces));
        }
        Some(self.b.member(object, word, family::or_type(name, spaces)))
    }

    /// The segments of a name that starts with a package's.
    fn qualified<'t>(&mut self, mut node: Node<'t>) -> Option<Vec<Node<'t>>> {
        let root = node.bytes().iter().take(8).position(|&byte| byte == b'.')?;
        let mut path = Vec::new();
        while node.kind() == "navigation_expression" && node.has(".") && path.len() < MAX_SEGMENTS {
            path.push(node.children().nth(1)?);
            node = node.first_child()?;
        }
        path.push(Some(node).filter(|first| first.bytes().len() == root && first.kind() == "identifier")?);
        path.reverse();
        let is_package = family::leading_lower_case(&path) > 1 && path.len() > 2 || node.is("kotlin");
        (is_package && family::is_package_root(self.b, node)).then_some(path)
    }

    fn reference(&mut self, node: Node<'_>) -> Option<ExprId> {
        let Some(owner) = super::types::type_of(node) else {
            let word = family::word(self.b, node.child("identifier")?);
            return Some(self.b.name(word, Spaces::VALUE | Spaces::METHOD | Spaces::TYPE));
        };
        let owner = self.ty(owner);
        Some(self.member_reference(owner, node.all_children().last()?))
    }

    fn member_reference(&mut self, owner: ExprId, name: Node<'_>) -> ExprId {
        if name.is("class") {
            return self.b.literal("KClass");
        }
        // It may name an extension function, which only a call finds.
        self.b.unchecked(name.span());
        let word = family::word(self.b, name);
        self.b.member(owner, word, Spaces::VALUE | Spaces::METHOD)
    }

    fn binary(&mut self, node: Node<'_>) -> ExprId {
        if let Some(call) = self.generic_call(node) {
            return call;
        }
        let method = match node.field("operator").map_or("", Node::kind) {
            "+" => "plus",
            "-" => "minus",
            "*" => "times",
            "/" => "div",
            "%" => "rem",
            "?:" => "",
            _ => return self.test(node),
        };
        let (left, right) = (self.optional(node.field("left")), self.optional(node.field("right")));
        if method.is_empty() { self.b.either(&[left, right]) } else { self.operator(left, method, &[right]) }
    }

    /// The grammar leaves `$name` as text.
    fn string(&mut self, node: Node<'_>) -> ExprId {
        for part in node.children() {
            if part.kind() == "interpolation" {
                self.children(part);
            } else if part.previous().is_some_and(|sign| sign.is("$")) {
                let letters = part.bytes().iter().take_while(|it| it.is_ascii_alphanumeric() || **it == b'_');
                let end = part.start() + letters.count() as u32;
                if end > part.start() {
                    let word = self.b.word_at(Span { start: part.start(), end });
                    self.b.name(word, Spaces::VALUE);
                }
            }
        }
        self.b.literal("String")
    }
}
