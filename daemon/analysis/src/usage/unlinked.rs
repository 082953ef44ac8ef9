//! Names that reach nothing. The graph records such calls, but not a member that is only read.

use aracne_model::{Expr, ExprId, Flags, Name, ResourceKind};
use aracne_topology::{Decl, File, Graph};

/// With more methods of a name, the name says too little to call any of them possible.
const MAX_NAMESAKES: usize = 5;

/// Whether a read of its name on an unknown value is likely to mean this method.
/// A short plain word such as `name` is more often some field.
pub(crate) fn has_few_namesakes(graph: &Graph, method: Decl<'_>) -> bool {
    let name = method.name();
    let is_compound = name.contains('_') || name.chars().skip(1).any(char::is_uppercase);
    let mut namesakes = graph.named(name).filter(|it| it.kind() == ResourceKind::Method && !it.is_test());
    method.symbol().is(Flags::METHOD)
        && is_compound
        && crate::conventions::is_dynamic(method.file)
        && namesakes.nth(MAX_NAMESAKES).is_none()
}

/// The references in a file that are wanted by name and position, each with the node that it stands in.
pub(crate) fn spelled(
    file: &File,
    is_wanted: impl Fn(Name, u32) -> bool,
) -> impl Iterator<Item = (Decl<'_>, ExprId)> {
    let facts = &file.facts;
    facts.exprs.iter().zip(0..).filter_map(move |(expr, index)| {
        let (Expr::Name { name, .. } | Expr::Member { name, .. }) = *expr else { return None };
        let id = ExprId(index);
        is_wanted(facts.name(name), expr.position()?)
            .then(|| (Decl { file, id: facts.node_around(facts.owner(id)) }, id))
    })
}

pub(crate) fn is_linked(from: Decl<'_>, expr: ExprId) -> bool {
    from.links().binary_search_by_key(&expr, |link| link.expr).is_ok()
}

/// Each `value.name` that is not called, and of whose value nothing is known.
pub(crate) fn unlinked_reads(file: &File, is_wanted: impl Fn(Name, u32) -> bool) -> Vec<(Decl<'_>, ExprId)> {
    let outside = &file.resolution.outside_links;
    let is_outside = |from: Decl<'_>, expr| {
        outside.binary_search_by_key(&(from.id, expr), |link| (link.from, link.expr)).is_ok()
    };
    let is_unknown = |&(from, expr): &(Decl<'_>, ExprId)| match file.facts.expr(expr) {
        Expr::Member { object, .. } => {
            !matches!(file.facts.expr(object), Expr::Import { .. })
                && !is_linked(from, expr)
                && !is_outside(from, object)
        }
        _ => false,
    };
    let mut reads: Vec<_> = spelled(file, is_wanted).filter(is_unknown).collect();
    if !reads.is_empty() {
        let mut called = Vec::new();
        for expr in &file.facts.exprs {
            if let Expr::Call { callee, .. } | Expr::New { class: callee, .. } = *expr {
                called.push(callee);
                if let Expr::Apply { generic: inner, .. } | Expr::Prefer { second: inner, .. } =
                    file.facts.expr(callee)
                {
                    called.push(inner);
                }
            }
        }
        called.sort_unstable();
        reads.retain(|(_, expr)| called.binary_search(expr).is_err());
    }
    reads
}
