//! Statements: the scopes that they open and the variables that they declare.

use aracne_model::{Expr, ExprId, SymbolId};
use smallvec::{SmallVec, smallvec};

use super::lowering::Lowering;
use crate::common::Node;

type Values = SmallVec<[ExprId; 2]>;

impl<'t> Lowering<'_, '_, 't> {
    /// A declaration or a statement. Anything unknown or half-written is searched for what it holds.
    pub fn statement(&mut self, node: Node<'t>) {
        let lowered = match node.kind() {
            "function_declaration" => self.function(node),
            "method_declaration" => self.method(node),
            "type_spec" | "type_alias" => self.type_spec(node),
            "short_var_declaration" | "receive_statement" => self.assignment(node, Self::values_of_right),
            "range_clause" => self.assignment(node, Self::values_of_range),
            _ => return self.simple_statement(node),
        };
        if lowered.is_none() {
            self.children(node);
        }
    }

    fn simple_statement(&mut self, node: Node<'t>) {
        match node.kind() {
            "package_clause" => {}
            "import_spec" => self.imports.push(node),
            "var_spec" => drop(self.variables(node)),
            "const_declaration" => self.constants(node),
            "type_switch_statement" => self.type_switch(node),
            "block"
            | "if_statement"
            | "for_statement"
            | "expression_switch_statement"
            | "expression_case"
            | "default_case"
            | "communication_case" => {
                self.b.enter_block();
                self.children(node);
                self.b.leave();
            }
            _ => drop(self.children(node)),
        }
    }

    /// `left := right` declares the names that are new to the block; `left = right` only names them.
    fn assignment(&mut self, node: Node<'t>, values: fn(&mut Self, Node<'t>, usize) -> Values) -> Option<()> {
        let (left, right) = (node.field("left").filter(|_| node.has(":="))?, node.field("right")?);
        let values = values(self, right, left.children().count());
        for (name, value) in left.children().zip(values).filter(|(name, _)| !name.is("_")) {
            let text = self.b.word(name).text;
            if name.kind() == "identifier" && self.b.declared_here(text).is_none() {
                let local = self.local(name);
                self.b.symbol(local).value = value;
            } else {
                self.lower(name);
            }
        }
        Some(())
    }

    fn values_of_right(&mut self, right: Node<'t>, count: usize) -> Values {
        self.values(Some(right), count, &[])
    }

    /// One value for each of `count` names. The references in each are those of its owner, if it has one.
    pub fn values(&mut self, right: Option<Node<'t>>, count: usize, owners: &[SymbolId]) -> Values {
        let written: SmallVec<[Node<'t>; 2]> = match right {
            Some(list) if list.kind() == "expression_list" => list.children().collect(),
            _ => right.into_iter().collect(),
        };
        let lower = |(index, &node)| self.lower_inside(owners.get::<usize>(index).copied(), node);
        let mut values: Values = written.iter().enumerate().map(lower).collect();
        // Any other lone value for two names is followed by `ok`.
        if let [only] = written[..]
            && count > 1
            && is_call(only)
        {
            let tuple = values[0];
            values = (0..count as u32).map(|index| self.b.add(Expr::Element { tuple, index })).collect();
        }
        values.resize(count, ExprId::UNKNOWN);
        values
    }

    fn values_of_range(&mut self, right: Node<'t>, count: usize) -> Values {
        let range = self.lower(right);
        let members = ["__key", "__element"].into_iter().take(count);
        let mut values: Values = members.map(|member| self.b.implied_member(range, member)).collect();
        if is_call(right) {
            // An iterator is a function that hands its values to the function that it is given.
            let call = self.b.call(range, &[ExprId::UNKNOWN]);
            let consumer = self.b.add(Expr::Argument { call, index: 0 });
            let arguments: Values = smallvec![ExprId::UNKNOWN; values.len()];
            let call = self.b.call(consumer, &arguments);
            for (index, value) in (0..).zip(&mut values) {
                let yielded = self.b.add(Expr::Argument { call, index });
                *value = self.b.prefer(yielded, *value);
            }
        }
        values
    }

    /// Each case has a variable of its own, of the case's type if it names just one.
    fn type_switch(&mut self, node: Node<'t>) {
        self.b.enter_block();
        self.field(node, "initializer");
        let subject = self.field(node, "value");
        let alias = node.field("alias").and_then(Node::first_child);
        for case in node.children().filter(|child| child.field_name().is_empty()) {
            self.b.enter_block();
            let named = case.fields("type").filter(|ty| ty.is_named());
            let types: Values = named.map(|ty| self.lower(ty)).collect();
            if let Some(alias) = alias {
                let local = self.local(alias);
                match types[..] {
                    [only] if only != ExprId::NULL => self.b.symbol(local).ty = only,
                    _ => self.b.symbol(local).value = subject,
                }
            }
            for part in case.children().filter(|part| part.field_name().is_empty()) {
                self.lower(part);
            }
            self.b.leave();
        }
        self.b.leave();
    }
}

/// The grammar takes `f[T](x)` for a conversion.
fn is_call(node: Node<'_>) -> bool {
    match node.kind() {
        "parenthesized_expression" => node.first_child().is_some_and(is_call),
        kind => matches!(kind, "call_expression" | "type_conversion_expression"),
    }
}
