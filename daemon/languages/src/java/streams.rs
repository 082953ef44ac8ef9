//! In `pans.sort(comparing(pan -> …))`, the lambda is typed by a call further out than the one it is
//! passed to. The resolver infers outward only, so for comparators and collectors it is told here.

use aracne_model::{Expr, ExprId, Facts, Kind, NOWHERE, SymbolId};

use super::lowering::Lowering;

/// Methods of a list or a stream that take a comparator or a collector of its elements.
const CONSUMERS: [&str; 5] = ["collect", "max", "min", "sort", "sorted"];

/// The starts of the names of the factories whose lambdas of one parameter take an element.
const FACTORIES: [&str; 9] = [
    "averaging",
    "comparing",
    "groupingBy",
    "mapping",
    "partitioningBy",
    "summing",
    "thenComparing",
    "toMap",
    "toUnmodifiableMap",
];

impl Lowering<'_, '_, '_> {
    pub fn feed_elements(&mut self, method: ExprId, arguments: &[ExprId]) {
        let facts = self.b.facts();
        let (Expr::Member { object, name, .. }, &[argument]) = (facts.expr(method), arguments) else {
            return;
        };
        if !CONSUMERS.contains(&facts.text(name)) {
            return;
        }
        for parameter in fed_parameters(facts, argument) {
            self.b.symbol(parameter).value = self.b.implied_member(object, "__element");
        }
    }
}

/// The parameters of the lambdas along a chain such as `comparing(…).reversed().thenComparing(…)`.
fn fed_parameters(facts: &Facts, mut chain: ExprId) -> Vec<SymbolId> {
    let mut parameters = Vec::new();
    while let Expr::Call { callee, arguments } = facts.expr(chain) {
        if FACTORIES.iter().any(|start| facts.reference_text(callee).starts_with(start)) {
            parameters.extend(facts.list(arguments).filter_map(|argument| sole_parameter(facts, argument)));
        }
        let Expr::Member { object, .. } = facts.expr(callee) else { break };
        chain = object;
    }
    parameters
}

/// A lambda's parameters are the symbols that follow it.
fn sole_parameter(facts: &Facts, argument: ExprId) -> Option<SymbolId> {
    let Expr::Bound { symbol: lambda, at: NOWHERE } = facts.expr(argument) else { return None };
    let following = facts.symbols[lambda.index() + 1..].iter();
    let count = following.take_while(|it| it.kind == Kind::Parameter && it.parent == lambda).count();
    (count == 1).then_some(SymbolId(lambda.0 + 1))
}
