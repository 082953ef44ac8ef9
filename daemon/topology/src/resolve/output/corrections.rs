//! Puts a compiler's answers in the place of the resolver's own.
//!
//! Invariant: an answer counts only while its targets exist and the resolver still makes of the reference
//! what it did when the answer came. If that has changed, so has something that the compiler relied on.

use std::sync::Arc;

use aracne_model::{ExprId, Flags, Kind, Name, SymbolId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Use, Writer};
use crate::graph::{Answer, Answers, Key, Problem, Role};
use crate::view::Decl;

/// What the resolver made of one reference.
#[derive(Default)]
struct Own<'a> {
    targets: Vec<(Role, Decl<'a>)>,
    is_open: bool,
    is_missing: bool,
}

impl<'a> Own<'a> {
    fn print(&self) -> Name {
        let each = |(role, decl): &(Role, Decl<'_>)| {
            Name::of(&decl.file.path).with(u64::from(decl.symbol().key) << 8 | *role as u64).0
        };
        let targets = self.targets.iter().map(each).fold(0, u64::wrapping_add);
        Name(targets).with(u64::from(self.is_open) << 1 | u64::from(self.is_missing))
    }

    fn agrees(&self, targets: &[Decl<'a>]) -> bool {
        let whole = |decl: Decl<'a>| decl.at(decl.file.facts.node_of(decl.id).unwrap_or(decl.id));
        let mut sure = self.targets.iter().filter(|it| it.0 != Role::PossibleCall).map(|it| whole(it.1));
        match targets {
            // A compiler may name a class by the constructor that it inherits.
            [] => self.targets.is_empty() && !self.is_open || sure.any(|it| it.symbol().kind == Kind::Class),
            _ => !self.is_open && sure.any(|own| targets.iter().any(|&target| whole(target) == own)),
        }
    }
}

fn reference_of(problem: &Problem) -> Option<ExprId> {
    match *problem {
        Problem::Missing { expr, .. } | Problem::Arguments { expr, .. } => Some(expr),
        _ => None,
    }
}

impl<'a> Writer<'a> {
    pub(super) fn correct(&mut self) {
        let file = self.resolver.file;
        let Some(answers) = file.resolution.answers.as_ref().filter(|it| it.content == file.content) else {
            return;
        };
        let mut all = self.own_answers();
        let (mut kept, mut corrections) = (Vec::new(), Vec::new());
        for answer in &answers.sites {
            let (own, targets) = (all.remove(&answer.expr).unwrap_or_default(), self.targets(answer));
            if answer.own.is_none() && targets.as_ref().is_none_or(|targets| own.agrees(targets)) {
                continue;
            }
            let then = answer.own.unwrap_or(own.print());
            kept.push(Answer { own: Some(then), ..answer.clone() });
            corrections
                .extend(targets.filter(|_| then == own.print()).map(|targets| (answer.expr, own, targets)));
        }
        let replaced: FxHashSet<ExprId> = corrections.iter().map(|it| it.0).collect();
        let resolution = &mut self.resolution;
        resolution.links.retain(|link| link.role == Role::Imports || !replaced.contains(&link.expr));
        resolution.open_calls.retain(|call| !replaced.contains(&call.expr));
        resolution
            .problems
            .retain(|problem| reference_of(problem).is_none_or(|expr| !replaced.contains(&expr)));
        resolution.answers = Some(Arc::new(Answers { content: file.content, sites: kept }));
        for (expr, own, targets) in corrections {
            let counts = &mut self.resolution.calls;
            if own.is_open && own.targets.is_empty() && counts.unresolved > 0 {
                counts.unresolved -= 1;
                *(if targets.is_empty() { &mut counts.external } else { &mut counts.resolved }) += 1;
            }
            let is_one_of_several = targets.iter().any(|it| it.node() != targets[0].node());
            targets.into_iter().for_each(|target| self.link_answer(expr, target, is_one_of_several));
        }
    }

    fn own_answers(&self) -> FxHashMap<ExprId, Own<'a>> {
        let (graph, mut all) = (self.resolver.project.graph, FxHashMap::<ExprId, Own<'a>>::default());
        for link in self.resolution.links.iter().filter(|link| link.role != Role::Imports) {
            all.entry(link.expr)
                .or_default()
                .targets
                .extend(graph.decl(link.target).map(|it| (link.role, it)));
        }
        for call in &self.resolution.open_calls {
            all.entry(call.expr).or_default().is_open = true;
        }
        for problem in &self.resolution.problems {
            if let Problem::Missing { expr, .. } = problem {
                all.entry(*expr).or_default().is_missing = true;
            }
        }
        all
    }

    /// Nothing if one of them is gone.
    fn targets(&self, answer: &Answer) -> Option<Vec<Decl<'a>>> {
        let project = &self.resolver.project;
        let found = answer.targets.iter().map(|target| {
            project.record(Key::path(&target.path));
            let file = project.graph.file_at(&target.path)?;
            project.record(Key::slot(file.id, target.slot));
            Some(Decl { file, id: file.facts.by_key(target.key)? })
        });
        found.collect()
    }

    fn link_answer(&mut self, expr: ExprId, target: Decl<'a>, is_one_of_several: bool) {
        let (symbol, used) = (target.symbol(), self.uses[expr.index()]);
        let runs = symbol.is(Flags::GETTER) || used == Use::Called && symbol.kind.is_callable();
        let role = match (used, runs, is_one_of_several) {
            (Use::ImportedBy(_), ..) => Role::Imported,
            (_, true, true) => Role::PossibleCall,
            (_, true, false) => Role::Call,
            (_, false, true) => Role::PossibleMention,
            (_, false, false) => Role::Mention,
        };
        self.link(expr, role, target);
        if used == Use::Called && symbol.kind == Kind::Class && !is_one_of_several {
            let members: Vec<SymbolId> = self.resolver.all_declared(target).map(|it| it.id).collect();
            let mut constructors = members
                .into_iter()
                .map(|id| self.resolver.touch(target.at(id)))
                .filter(|it| it.symbol().is(Flags::CONSTRUCTOR));
            if let (Some(only), None) = (constructors.next(), constructors.next()) {
                self.link(expr, Role::IndirectCall, only);
            }
        }
    }
}
