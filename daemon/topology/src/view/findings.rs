//! The problems that the resolver found, worded as warnings.

use aracne_model::{NOWHERE, SymbolId, WarningKind};

use super::Decl;
use crate::graph::{File, Graph, Key, Problem, by_path};

/// A warning that follows from the sources alone. Those that need history are added elsewhere.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding<'g> {
    pub kind: WarningKind,
    pub source: String,
    pub target: String,
    pub message: String,
    /// The node to mend, and the byte of its file to look at.
    pub site: Decl<'g>,
    pub at: u32,
    pub problem: &'g Problem,
}

impl Graph {
    /// By path.
    pub fn files_with_problems(&self) -> Vec<&File> {
        by_path(self.reading(Key::problems()))
    }

    pub fn findings<'g>(&'g self, file: &'g File) -> Vec<Finding<'g>> {
        file.resolution.problems.iter().filter_map(|problem| self.finding(file, problem)).collect()
    }

    fn finding<'g>(&'g self, file: &'g File, problem: &'g Problem) -> Option<Finding<'g>> {
        let decl = |id: SymbolId| Decl { file, id };
        let id = |symbol| self.decl(symbol).map(|decl| self.id(decl));
        let (kind, from, expr, source, target, message) = match problem {
            Problem::Missing { from, expr, id: missing } => {
                let user = self.id(decl(*from));
                let message = format!("{user} refers to {missing}, which does not exist");
                (WarningKind::UseMissingNode, *from, Some(*expr), user, missing.clone(), message)
            }
            Problem::Arguments { from, expr, callee, reason } => {
                let (callee, caller) = (id(*callee)?, self.id(decl(*from)));
                let message = format!("{caller} calls {callee} {reason}");
                (WarningKind::SignatureChanged, *from, Some(*expr), callee, caller, message)
            }
            Problem::Unprovided { from, implementer, interface, member } => {
                let (interface, implementer, member) = (id(*interface)?, id(*implementer)?, id(*member)?);
                let message = format!("{implementer} does not provide {member}");
                (WarningKind::InterfaceConflict, *from, None, interface, implementer, message)
            }
            Problem::Unexpected { from, implementer, interface, reason } => {
                let interface = id(*interface)?;
                let message = format!("{} does not fit {interface}: {reason}", self.id(decl(*from)));
                (WarningKind::InterfaceConflict, *from, None, interface, id(*implementer)?, message)
            }
        };
        let declared = Some(decl(from).symbol().at)
            .filter(|&at| at != NOWHERE)
            .unwrap_or(decl(from).detail().span.start);
        let position = |expr| match file.facts.expr(expr) {
            aracne_model::Expr::Member { object, at: NOWHERE, .. } => file.facts.expr(object).position(),
            written => written.position(),
        };
        let at = expr.and_then(position).unwrap_or(declared);
        Some(Finding { kind, source, target, message, site: decl(from).node(), at, problem })
    }
}
