//! Where a symbol is named.

use aracne_model::{Kind, Span};
use aracne_query::Error;
use aracne_topology::{Decl, File};

use crate::names::{binding, exprs};
use crate::{Meaning, Navigator};

#[derive(Clone, Copy)]
pub struct Site<'g> {
    pub file: &'g File,
    pub span: Span,
    pub is_declaration: bool,
    pub possible: bool,
}

impl<'g> Navigator<'g> {
    /// The declarations and uses of all these, by path and position.
    pub fn references(&mut self, meanings: &[Meaning<'g>]) -> Result<Vec<Site<'g>>, Error> {
        let mut sites = Vec::new();
        for &Meaning { decl, possible } in meanings {
            if !decl.is_file() {
                let span = self.name_span(decl)?;
                sites.push(Site { file: decl.file, span, is_declaration: true, possible });
            }
            let site =
                |file, span, unsure| Site { file, span, is_declaration: false, possible: possible || unsure };
            sites.extend(bound_to(decl).map(|span| site(decl.file, span, false)));
            for it in aracne_analysis::uses(self.query.graph, decl).sites {
                let (file, unsure) = (it.from.file, it.possible);
                sites.extend(it.span().map(|span| site(file, span, unsure)));
                // Only its import links a module. The uses of its name are bound to that.
                let symbols =
                    file.facts.symbol_ids().take_while(|_| decl.is_file()).map(|id| Decl { file, id });
                let imports =
                    symbols.filter(|one| one.symbol().kind == Kind::Import && one.symbol().value == it.expr);
                sites.extend(imports.flat_map(bound_to).map(|span| site(file, span, unsure)));
            }
        }
        sites.sort_by_key(|site| (&site.file.path, site.span, site.possible, !site.is_declaration));
        sites.dedup_by_key(|site| (site.file.id, site.span));
        Ok(sites)
    }
}

/// The uses that need no link, since the file itself binds them.
fn bound_to(decl: Decl<'_>) -> impl Iterator<Item = Span> {
    let facts = &decl.file.facts;
    let bound = exprs(facts).filter(move |&expr| binding(facts, expr) == Some(decl.id));
    bound.filter_map(|expr| facts.reference_span(expr))
}
