//! Calls, subscripts and members.
//!
//! The grammar hangs a suffix on the whole of `a + b.c`, where it belongs to the last operand alone.

use aracne_model::{Expr, ExprId, NOWHERE, Spaces, TextId};

use super::lowering::{CALLED, Lowering, READ};
use crate::common::Node;

/// Whether it starts as `.member`, and so needs to know what type is expected.
fn is_implicit(node: Node<'_>) -> bool {
    matches!(node.bytes(), [b'.', next, ..] if *next != b'.')
}

impl Lowering<'_, '_> {
    /// What a suffix applies to. `spaces` are those of its last name.
    pub fn operand(&mut self, node: Node<'_>, spaces: Spaces) -> ExprId {
        let node = self.last_operand(node);
        match node.kind() {
            "simple_identifier" => self.identifier(node, spaces),
            "user_type" => self.user_type(node, spaces),
            "navigation_expression" => self.navigation(node, spaces),
            "prefix_expression" => ExprId::UNKNOWN,
            _ => self.lower(node),
        }
    }

    /// Lowers all that stands before it.
    fn last_operand<'t>(&mut self, node: Node<'t>) -> Node<'t> {
        let last = match node.kind() {
            "prefix_expression" | "try_expression" | "await_expression" => node.children().last(),
            _ => ["rhs", "end", "if_nil", "if_false"].into_iter().find_map(|it| node.field(it)),
        };
        let Some(last) = last else { return node };
        if node.kind() == "prefix_expression" && is_implicit(node) {
            // The grammar may take the dot for an operator on all that follows.
            let like = if self.expected.0 == node.start() { self.expected.1 } else { ExprId::UNKNOWN };
            self.implicit = (last.start(), self.b.type_of(like));
        }
        node.children().take_while(|&it| it != last).for_each(|it| _ = self.lower(it));
        self.last_operand(last)
    }

    pub fn navigation(&mut self, node: Node<'_>, spaces: Spaces) -> ExprId {
        let target = node.fields("target").find(|it| it.is_named());
        let object = target.map_or(ExprId::UNKNOWN, |it| self.operand(it, READ));
        let Some(name) = node.field("suffix").and_then(|it| it.field("suffix")) else {
            return ExprId::UNKNOWN;
        };
        match name.text().parse() {
            Ok(index) => self.b.add(Expr::Element { tuple: object, index }),
            Err(_) if name.is("self") => object,
            Err(_) => {
                let word = self.word(name);
                self.b.member(object, word, spaces)
            }
        }
    }

    pub fn call(&mut self, node: Node<'_>) -> ExprId {
        let (Some(mut callee), Some(suffix)) = (node.first_child(), node.children().last()) else {
            return ExprId::UNKNOWN;
        };
        let list = suffix.child("value_arguments");
        if list.is_some_and(|it| it.has("[")) {
            return self.subscript(callee, suffix);
        }
        if list.and_then(Node::first_child).is_some_and(|it| it.field("reference_specifier").is_some()) {
            return self.lower(callee);
        }
        // A trailing closure may be hung on the finished call.
        let mut suffixes = vec![suffix];
        callee = self.last_operand(callee);
        let earlier =
            callee.children().last().filter(|it| it.kind() == "call_suffix" && it.bytes().starts_with(b"("));
        if let (None, Some(earlier), Some(inner)) = (list, earlier, callee.first_child()) {
            suffixes.insert(0, earlier);
            callee = inner;
        }
        if callee.is("type") && list.is_some_and(|it| it.bytes().starts_with(b"(of:")) {
            let value =
                list.and_then(Node::first_child).map_or(ExprId::UNKNOWN, |it| self.field(it, "value"));
            return self.b.type_of(value);
        }
        let function = match callee.kind() {
            "array_literal" | "dictionary_literal" => {
                let made = self.collection(callee, true);
                self.b.type_of(made)
            }
            "array_type" | "dictionary_type" => self.ty(callee),
            _ => self.operand(callee, CALLED),
        };
        self.invoke(function, &suffixes)
    }

    fn invoke(&mut self, function: ExprId, suffixes: &[Node<'_>]) -> ExprId {
        let (mut arguments, mut implicit) = (Vec::new(), Vec::new());
        for part in suffixes.iter().flat_map(|it| it.children()) {
            if part.kind() == "lambda_literal" {
                let value = self.closure(part);
                arguments.push(self.b.add(Expr::Keyword { name: TextId::EMPTY, value, at: NOWHERE }));
            }
            for argument in part.children().filter(|_| part.kind() == "value_arguments") {
                let value = match argument.field("value") {
                    Some(value) if is_implicit(value) => {
                        implicit.push((arguments.len() as u32, value));
                        ExprId::UNKNOWN
                    }
                    _ => self.field(argument, "value"),
                };
                let label = argument.field("name").map(|it| self.word(it));
                arguments.push(
                    label.map_or(value, |it| self.b.add(Expr::Keyword { name: it.text, value, at: it.at })),
                );
            }
        }
        let call = self.b.call(function, &arguments);
        for (index, value) in implicit {
            let like = self.b.add(Expr::Argument { call, index });
            self.lower_like(value, like);
        }
        call
    }

    fn subscript(&mut self, target: Node<'_>, suffix: Node<'_>) -> ExprId {
        let object = self.operand(target, READ);
        let is_slice = suffix.descendants().take(4).any(|it| it.kind().ends_with("range_expression"));
        let word = self.b.made_up("subscript");
        let method = self.b.member(object, word, CALLED);
        let item = self.invoke(method, &[suffix]);
        if is_slice { object } else { item }
    }

    /// `[a, b]` and `[a: b]`, whose items are types if `is_type`.
    pub fn collection(&mut self, node: Node<'_>, is_type: bool) -> ExprId {
        let like = if self.expected.0 == node.start() { self.expected.1 } else { ExprId::UNKNOWN };
        let like = self.b.implied_member(like, "__each");
        let is_array = node.kind() == "array_literal";
        let mut arguments = Vec::new();
        for field in if is_array { ["element"].as_slice() } else { &["key", "value"] } {
            let items: Vec<ExprId> = node.fields(field).map(|it| self.lower_like(it, like)).collect();
            let item = self.b.either(&items[..items.len().min(4)]);
            arguments.push(if is_type { item } else { self.b.type_of(item) });
        }
        let generic = self.b.builtin(if is_array { "Array" } else { "Dictionary" });
        let ty = self.b.apply(generic, &arguments);
        // A literal may make a set, or any type that says so.
        if is_type || node.parent().is_some_and(|it| it.kind() != "value_argument") {
            self.b.instance(ty)
        } else {
            ExprId::UNKNOWN
        }
    }
}
