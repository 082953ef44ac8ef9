//! What a name of a body holds where the flow has not assigned it.

use aracne_model::{ExprId, Kind};

use super::lowerer::Lowerer;
use crate::common::Builder;
use crate::common::flow::{Flow, Flowing};

impl<'s> Flowing<'s> for Lowerer<'_, 's> {
    fn builder(&mut self) -> &mut Builder<'s> {
        self.b
    }

    fn flow(&mut self) -> &mut Flow<'s> {
        &mut self.body.flow
    }

    fn held_before(&mut self, path: &str) -> Option<ExprId> {
        if let Some(value) = self.body.flow.get(path) {
            return Some(value);
        }
        let Some(&id) = self.body.names.get(path) else { return Some(ExprId::ABSENT) };
        let symbol = self.b.facts().symbol(id);
        let is_plain = matches!(symbol.kind, Kind::Local | Kind::Variable) && !symbol.ty.is_present();
        (!is_plain).then(|| self.b.refer(id))
    }
}
