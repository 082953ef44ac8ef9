//! What the resolver makes of each reference, in words, for work on a language.

use aracne_model::ExprId;
use bumpalo::Bump;

use super::Resolver;
use super::types::Ty;
use crate::graph::{File, Graph};

impl Graph {
    /// For each reference and call in a file: its position, its text and its type.
    pub fn explain(&self, file: &File) -> Vec<(u32, String, String)> {
        let (arena, facts) = (Bump::new(), &file.facts);
        let mut resolver = Resolver::new(self, file, &arena);
        let mut explain = |id: ExprId| {
            let call = super::infer::Call::at(file, id);
            let name = call.map_or(id, |call| call.callee);
            let at = facts.expr(name).position()?;
            let text = format!("{}{}", facts.reference_text(name), if call.is_some() { "()" } else { "" });
            Some((at, text, words(resolver.value(file, id))))
        };
        (0..facts.exprs.len() as u32).filter_map(|id| explain(ExprId(id))).collect()
    }
}

fn words(ty: Ty<'_>) -> String {
    let joined =
        |items: &[Ty<'_>], between| items.iter().map(|&item| words(item)).collect::<Vec<_>>().join(between);
    match ty {
        Ty::Unknown | Ty::Null | Ty::Missing | Ty::Parameter(_) | Ty::Super(_) => format!("{ty:?}"),
        Ty::External(external) => format!("outside {:?} {}", external.form, external.name),
        Ty::Module(module) => format!("module {}", module.path),
        Ty::Named(named) => format!("{:?}", named.hits.iter().map(|hit| hit.decl).collect::<Vec<_>>()),
        Ty::Type(inner) => format!("type {}", words(*inner)),
        Ty::Instance(class, []) => format!("{class:?}"),
        Ty::Instance(class, arguments) => format!("{class:?}<{}>", joined(arguments, ", ")),
        Ty::Projection(base, associated) => format!("{}::{}", words(*base), associated.name()),
        Ty::Signature(parts) => format!("fn({})", joined(parts, ", ")),
        Ty::Tuple(items) => format!("({})", joined(items, ", ")),
        Ty::Either(items) => joined(items, " | "),
        Ty::Both(items) => joined(items, " & "),
    }
}
