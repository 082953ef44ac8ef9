//! A node's signature, as its facts have it.
//!
//! Types are spelled one way for all languages, and say only what the resolver keeps: a pointer to a
//! type is that type, and `_` is one that tells it nothing.

use aracne_model::{Expr, ExprId, Facts, Flags, Kind, List};
use aracne_topology::{Decl, Graph};
use serde::Serialize;

/// Types nested deeper are cut: expressions share their operands, so spelling one out can explode.
const MAX_DEPTH: u32 = 6;
const MAX_BYTES: usize = 400;

#[derive(Default, Serialize)]
pub struct Properties<'g> {
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<Vec<Parameter<'g>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    underlying: Option<String>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    declared_type: Option<String>,
    /// The ID of the type that a method belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    method_from: Option<String>,
}

#[derive(Serialize)]
struct Parameter<'g> {
    name: &'g str,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    declared_type: Option<String>,
}

impl<'g> Properties<'g> {
    pub fn of(graph: &'g Graph, node: Decl<'g>) -> Properties<'g> {
        let ty = spell(node);
        match node.symbol().kind {
            Kind::Function | Kind::Lambda => {
                let parameters = node.file.facts.list(node.detail().parameters).map(|id| node.at(id));
                let input = (parameters.filter(|parameter| !parameter.symbol().is(Flags::RECEIVER)))
                    .map(|parameter| Parameter { name: parameter.name(), declared_type: spell(parameter) });
                let owner = graph.owner(node).filter(|_| node.symbol().is(Flags::METHOD));
                let method_from = owner.map(|owner| graph.id(owner));
                Properties { input: Some(input.collect()), output: ty, method_from, ..Properties::default() }
            }
            Kind::Alias => Properties { underlying: ty, ..Properties::default() },
            Kind::Variable => Properties { declared_type: ty, ..Properties::default() },
            _ => Properties::default(),
        }
    }
}

/// The type that a symbol is declared with, if that says anything.
fn spell(symbol: Decl<'_>) -> Option<String> {
    let mut speller = Speller { facts: &symbol.file.facts, text: String::new() };
    speller.ty(symbol.symbol().ty, 0);
    Some(speller.text).filter(|text| text != "_")
}

struct Speller<'g> {
    facts: &'g Facts,
    text: String,
}

impl Speller<'_> {
    fn ty(&mut self, id: ExprId, depth: u32) {
        let (facts, depth) = (self.facts, depth + 1);
        match facts.expr(id) {
            _ if depth > MAX_DEPTH || self.text.len() > MAX_BYTES => self.text.push('…'),
            Expr::Null => self.text.push_str("null"),
            Expr::Name { .. } | Expr::Bound { .. } | Expr::Import { .. }
                if !facts.reference_text(id).is_empty() =>
            {
                self.text.push_str(facts.reference_text(id));
            }
            Expr::Builtin { name } => self.text.push_str(facts.text(name).trim_start_matches('_')),
            Expr::Member { object, name, .. } => {
                self.ty(object, depth);
                self.text.extend([".", facts.text(name)]);
            }
            Expr::Keyword { name, value, .. } => {
                self.text.extend([facts.text(name), " = "]);
                self.ty(value, depth);
            }
            Expr::Apply { generic, arguments } => {
                self.ty(generic, depth);
                self.list(["<", ", ", ">"], arguments, depth);
            }
            Expr::Signature { parameters, result } => {
                self.list(["(", ", ", ") -> "], parameters, depth);
                self.ty(result, depth);
            }
            Expr::Tuple { items } => self.list(["(", ", ", ")"], items, depth),
            Expr::Either { items } => self.list(["", " | ", ""], items, depth),
            Expr::Both { items } => self.list(["", " & ", ""], items, depth),
            Expr::Prefer { first, .. } => self.ty(first, depth),
            Expr::TypeOf { value } if matches!(facts.expr(value), Expr::This { .. }) => {
                self.text.push_str("Self")
            }
            _ => self.text.push('_'),
        }
    }

    fn list(&mut self, [open, between, close]: [&str; 3], items: List<ExprId>, depth: u32) {
        self.text.push_str(open);
        for (index, item) in self.facts.list(items).enumerate() {
            self.text.push_str(if index == 0 { "" } else { between });
            self.ty(item, depth);
            if self.text.ends_with('…') {
                break;
            }
        }
        self.text.push_str(close);
    }
}
