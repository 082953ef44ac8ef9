//! Questions about one reference whose answers are too rarely needed to be stored with its file.

use aracne_model::{ExprId, List};
use bumpalo::Bump;

use super::Resolver;
use super::arguments::matching;
use super::prelude::PRELUDE;
use super::types::{Hit, Named, Ty};
use crate::graph::{File, Graph};
use crate::view::Decl;

impl Graph {
    /// Whether a reference may mean something that the language itself declares.
    pub fn is_builtin(&self, file: &File, name: ExprId) -> bool {
        self.names(file, name, |named| named.hits.iter().any(|hit| hit.decl.file.id == PRELUDE))
    }

    /// Whether a name still leads to `callee`, and the arguments fit neither that nor any overload in sight.
    pub fn misfits(&self, file: &File, name: ExprId, arguments: List<ExprId>, callee: Decl<'_>) -> bool {
        self.names(file, name, |named| {
            let is_ruled_out = |&Hit { decl, .. }: &Hit<'_>| {
                matching(&file.facts, arguments, &decl.file.facts, decl.id, named.is_bound).misfit.is_some()
            };
            named.hits.iter().any(|hit| hit.decl.symbol_ref() == callee.symbol_ref())
                && named.hits.iter().all(is_ruled_out)
        })
    }

    fn names(&self, file: &File, name: ExprId, test: impl Fn(&Named<'_>) -> bool) -> bool {
        let arena = Bump::new();
        let meaning = Resolver::new(self, file, &arena).meaning(file, name);
        meaning.alternatives().any(|one| matches!(one, Ty::Named(named) if test(named)))
    }
}
