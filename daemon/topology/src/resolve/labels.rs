//! Matches arguments to the parameters of a function that takes them all in order, labelled or not.

use aracne_model::{Expr, ExprId, Facts, Flags, List, SymbolId, TextId};
use smallvec::SmallVec;

use super::arguments::{Matching, Misfit};

/// A parameter is labelled if it is [`Flags::KEYWORD_ONLY`]. A keyword with no name is a trailing closure.
pub fn in_order(
    caller: &Facts,
    arguments: List<ExprId>,
    callee: &Facts,
    parameters: &[SymbolId],
) -> Matching {
    let has = |id: SymbolId, flags| callee.symbol(id).is(flags);
    let is_needed = |id: SymbolId| !has(id, Flags::OPTIONAL | Flags::REST);
    let is_variadic = parameters.iter().any(|&id| has(id, Flags::REST));
    let mut matched = Matching { parameters: SmallVec::new(), misfit: None, is_variadic };
    let (mut left, mut rest) = (parameters, None);
    for argument in caller.list(arguments) {
        let label = if let Expr::Keyword { name, .. } = caller.expr(argument) { Some(name) } else { None };
        let found = match label {
            None if rest.is_some() => {
                matched.parameters.push(rest);
                continue;
            }
            None => left.iter().position(|&id| !has(id, Flags::KEYWORD_ONLY)),
            Some(TextId::EMPTY) => {
                let is_function =
                    |&id: &SymbolId| matches!(callee.expr(callee.symbol(id).ty), Expr::Signature { .. });
                let needed = left.iter().position(|&id| is_needed(id));
                let closures = caller.list(arguments).len() - matched.parameters.len();
                let can_spare = left.iter().filter(|&&id| is_needed(id)).count() < closures;
                let optional = left.iter().position(is_function).or(left.len().checked_sub(1));
                if can_spare { optional.into_iter().chain(needed).min() } else { needed }
            }
            Some(name) => left
                .iter()
                .position(|&id| has(id, Flags::KEYWORD_ONLY) && callee.symbol_name(id) == caller.name(name)),
        };
        let misfit = match (found, label) {
            (Some(at), _) => left[..at].iter().copied().find(|&id| is_needed(id)).map(Misfit::Lacks),
            (None, Some(name)) if name != TextId::EMPTY => Some(Misfit::UnknownKeyword(argument)),
            (None, _) => Some(left.iter().copied().find(|&id| is_needed(id)).map_or(
                Misfit::TooMany { given: caller.list(arguments).len(), most: matched.parameters.len() },
                Misfit::Lacks,
            )),
        };
        matched.misfit = matched.misfit.or(misfit);
        let parameter = found.map(|at| left[at]);
        matched.parameters.push(parameter);
        (left, rest) = (&left[found.map_or(0, |at| at + 1)..], parameter.filter(|&id| has(id, Flags::REST)));
    }
    matched.misfit = matched.misfit.or(left.iter().copied().find(|&id| is_needed(id)).map(Misfit::Lacks));
    matched
}
