//! Matches a call's arguments to a function's parameters, by shape alone.

use aracne_model::{Checks, Expr, ExprId, Facts, Flags, List, SymbolId, TextId};
use smallvec::SmallVec;

use crate::graph::File;
use crate::view::Decl;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misfit {
    TooMany {
        given: usize,
        most: usize,
    },
    Lacks(SymbolId),
    /// This argument's keyword is no parameter's name.
    UnknownKeyword(ExprId),
}

pub struct Matching {
    /// For each argument, its parameter.
    pub parameters: SmallVec<[Option<SymbolId>; 6]>,
    pub misfit: Option<Misfit>,
    /// Whether any argument went to a parameter that takes the rest, or could have.
    pub is_variadic: bool,
}

/// `is_bound`: the receiver parameter, if there is one, is already filled.
pub fn matching(
    caller: &Facts,
    arguments: List<ExprId>,
    callee: &Facts,
    function: SymbolId,
    is_bound: bool,
) -> Matching {
    let all = callee.list(callee.detail(function).parameters);
    let parameters: SmallVec<[SymbolId; 8]> =
        all.filter(|&id| !(is_bound && callee.symbol(id).is(Flags::RECEIVER))).collect();
    if callee.symbol(function).is(Flags::KEYWORD_ONLY) {
        return super::labels::in_order(caller, arguments, callee, &parameters);
    }
    let with = |flags: Flags| parameters.iter().copied().find(|&id| callee.symbol(id).is(flags));
    let (rest, rest_keywords) = (with(Flags::REST), with(Flags::REST_KEYWORDS));
    let not_positional = Flags::REST | Flags::REST_KEYWORDS | Flags::KEYWORD_ONLY;
    let most = parameters.iter().take_while(|&&id| !callee.symbol(id).is(not_positional)).count();

    let mut matched = Matching { parameters: SmallVec::new(), misfit: None, is_variadic: rest.is_some() };
    let (mut given, mut is_spread, mut has_keywords) = (0, false, false);
    for argument in caller.list(arguments) {
        let parameter = match caller.expr(argument) {
            Expr::Spread { .. } => {
                is_spread = true;
                None
            }
            Expr::Keyword { name: TextId::EMPTY, .. } => {
                let last = parameters.last().copied().filter(|_| given < most || rest.is_some());
                given += usize::from(last.is_none());
                last
            }
            Expr::Keyword { .. } if callee.symbol(function).is(Flags::REST_KEYWORDS) => {
                given += usize::from(!std::mem::replace(&mut has_keywords, true));
                parameters[..most].get(given - 1).copied().or(rest)
            }
            Expr::Keyword { name, .. } => {
                let is_named = |&id: &SymbolId| {
                    callee.symbol_name(id) == caller.name(name)
                        && !callee.symbol(id).is(Flags::REST | Flags::REST_KEYWORDS)
                };
                let parameter = parameters.iter().copied().find(is_named).or(rest_keywords);
                if parameter.is_none() {
                    matched.misfit.get_or_insert(Misfit::UnknownKeyword(argument));
                }
                parameter
            }
            _ => {
                // An argument that is named in its own place may be followed by plain ones.
                while parameters
                    .get(given)
                    .is_some_and(|&id| given < most && matched.parameters.get(given) == Some(&Some(id)))
                {
                    given += 1;
                }
                given += 1;
                parameters[..most].get(given - 1).copied().or(rest).filter(|_| !is_spread)
            }
        };
        matched.parameters.push(parameter);
    }
    if given > most && rest.is_none() {
        matched.misfit = Some(Misfit::TooMany { given, most });
    } else if !is_spread && matched.misfit.is_none() {
        let may_be_left_out = Flags::OPTIONAL | Flags::REST | Flags::REST_KEYWORDS;
        let is_lacking = |&id: &SymbolId| {
            !callee.symbol(id).is(may_be_left_out) && !matched.parameters.contains(&Some(id))
        };
        matched.misfit = parameters.iter().copied().find(is_lacking).map(Misfit::Lacks);
    }
    matched
}

/// Whether a call on some receiver could be of this method, as far as counting tells.
pub fn may_fit(caller: &File, call: ExprId, method: Decl<'_>) -> bool {
    let (Expr::Call { arguments, .. } | Expr::New { arguments, .. }) = caller.facts.expr(call) else {
        return false;
    };
    let is_checked = caller.profile().checks.contains(Checks::ARGUMENTS)
        && !method.symbol().is(Flags::UNCHECKED)
        && !method.file.facts.symbol(SymbolId::FILE).is(Flags::UNCHECKED);
    !is_checked || matching(&caller.facts, arguments, &method.file.facts, method.id, true).misfit.is_none()
}

impl Misfit {
    /// Completes "A calls B …".
    pub fn explain(self, caller: &Facts, callee: &Facts) -> String {
        match self {
            Misfit::TooMany { given, most } => {
                format!(
                    "with {given} argument{}, but it takes at most {most}",
                    if given == 1 { "" } else { "s" }
                )
            }
            Misfit::Lacks(parameter) => match callee.symbol_text(parameter) {
                "" | "_" => "with too few arguments".to_owned(),
                name => format!("without its parameter `{name}`"),
            },
            Misfit::UnknownKeyword(argument) => {
                format!("with `{}`, which is not a parameter", caller.reference_text(argument))
            }
        }
    }
}
