//! Gives expressions that are lowered already to another symbol.

use aracne_model::{ExprId, SymbolId};

use super::Builder;

impl Builder<'_> {
    /// Only outside every symbol, once the language is done.
    pub fn change_owners(&mut self, changes: &[(ExprId, SymbolId)]) {
        if changes.is_empty() {
            return;
        }
        let ids = (0..=self.next_expr().0).map(ExprId);
        let mut owners: Vec<_> = ids.map(|id| (id, self.facts.owner(id))).collect();
        changes.iter().for_each(|&(id, owner)| owners[id.index()].1 = owner);
        owners.dedup_by_key(|run| run.1);
        self.facts.owners = owners;
    }
}
