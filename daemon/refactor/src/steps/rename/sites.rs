//! The references that are spelled as the target is, and what each may mean.

use aracne_model::{Expr, ExprId, Kind, NOWHERE, Traits};
use aracne_topology::{Decl, File, Graph, Reach, Role};

use crate::code::binding;

/// One reference that is spelled as the target is.
pub(super) struct Site<'a> {
    pub file: &'a File,
    pub expr: ExprId,
    pub targets: Vec<Decl<'a>>,
    pub is_open: bool,
    /// The import or alias that it goes through, whose name it must keep.
    pub through: Option<Decl<'a>>,
}

pub(super) fn sites_in<'a>(graph: &'a Graph, file: &'a File, name: &str) -> Vec<Site<'a>> {
    let facts = &file.facts;
    let is_name = |id: &ExprId| {
        !matches!(facts.expr(*id), Expr::Import { .. } | Expr::Artifact { .. })
            && facts.expr(*id).position().is_some()
            && facts.reference_text(*id) == name
    };
    let exprs: Vec<ExprId> = (0..facts.exprs.len() as u32).map(ExprId).filter(is_name).collect();
    let site = |(&expr, reach): (&ExprId, Reach)| {
        let named = |it: &Decl<'a>| it.name() == name;
        let links = Decl { file, id: facts.node_around(facts.owner(expr)) }.links();
        let direct = links
            .iter()
            .filter(|it| it.expr == expr && !matches!(it.role, Role::Imports | Role::IndirectCall));
        let linked: Vec<_> = direct.filter_map(|it| graph.decl(it.target)).filter(named).collect();
        let meant: Vec<_> = reach.symbols.iter().filter_map(|&it| graph.decl(it)).filter(named).collect();
        // Locals of one name share a key, so only the binding tells them apart.
        let local =
            binding(facts, expr).map(|id| Decl { file, id }).filter(|it| it.symbol().kind == Kind::Local);
        let (linked, meant) = local.map_or((linked, meant), |it| (Vec::new(), vec![it]));
        let is_keyword = matches!(facts.expr(expr), Expr::Keyword { .. });
        // A link is the overload that the arguments chose, or what a compiler said.
        let is_chosen = !linked.is_empty()
            && (meant.is_empty()
                || file.resolution.answers.is_some()
                || file.profile().has(Traits::OVERLOADS) && meant[0].symbol().kind.is_callable());
        let import =
            binding(facts, expr).map(|id| Decl { file, id }).filter(|it| it.symbol().kind == Kind::Import);
        Site {
            file,
            expr,
            is_open: if is_keyword { linked.is_empty() } else { reach.is_open },
            targets: if is_keyword || is_chosen { linked } else { meant },
            through: reach.through.and_then(|it| graph.decl(it)).or(import),
        }
    };
    exprs.iter().zip(graph.reaches(file, &exprs)).map(site).collect()
}

impl Site<'_> {
    pub(super) fn at(&self) -> u32 {
        self.file.facts.expr(self.expr).position().unwrap_or(NOWHERE)
    }

    pub(super) fn is_key(&self) -> bool {
        matches!(self.file.facts.expr(self.expr), Expr::Member { .. } | Expr::Keyword { .. })
    }
}
