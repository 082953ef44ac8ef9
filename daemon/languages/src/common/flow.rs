//! What each variable holds at this point of a body, as assignments and tests leave it.
//!
//! Invariant: every change is logged, so leaving a branch restores exactly what held before it.

use aracne_model::ExprId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Builder;

/// A name, or a chain of attributes such as `self.pan` or `this->pan`, has this value. [`ExprId::ABSENT`] forgets it.
#[derive(Clone, Copy)]
pub struct Known<'s> {
    pub path: &'s str,
    pub value: ExprId,
    /// By an assignment, not by a test.
    pub is_assigned: bool,
}

/// What a branch changed. Nothing if it never falls through.
pub type Outcome<'s> = Option<Vec<Known<'s>>>;

/// The most chains of attributes that are followed at once. Each assignment looks through them.
const MAX_CHAINS: usize = 64;
/// How a link of a chain starts.
const LINKS: [char; 2] = ['.', '-'];

#[derive(Default)]
pub struct Flow<'s> {
    now: FxHashMap<&'s str, ExprId>,
    /// Each change, and the value that it replaced.
    log: Vec<(Known<'s>, ExprId)>,
    /// Where the log has a chain of attributes.
    chains: Vec<usize>,
    /// After `return`, `raise`, `break` or `continue`.
    pub has_left: bool,
}

impl<'s> Flow<'s> {
    pub fn get(&self, path: &str) -> Option<ExprId> {
        self.now.get(path).copied().filter(|value| value.is_present())
    }

    pub fn has_chains(&self) -> bool {
        !self.chains.is_empty()
    }

    pub fn assign(&mut self, path: &'s str, value: ExprId) {
        let chains = self.chains.iter().map(|&index| self.log[index].0.path);
        let outdated: SmallVec<[&str; 4]> = chains
            .filter(|chain| chain.strip_prefix(path).is_some_and(|rest| rest.starts_with(LINKS)))
            .collect();
        for path in outdated {
            self.set(Known { path, value: ExprId::ABSENT, is_assigned: true });
        }
        self.set(Known { path, value, is_assigned: true });
    }

    pub fn learn(&mut self, facts: &[Known<'s>]) {
        facts.iter().for_each(|&known| self.set(known));
    }

    fn set(&mut self, mut known: Known<'s>) {
        let before = self.get(known.path).unwrap_or(ExprId::ABSENT);
        if known.value.is_present() && !before.is_present() && known.path.contains(LINKS) {
            if self.chains.len() < MAX_CHAINS {
                self.chains.push(self.log.len());
            } else {
                known.value = ExprId::ABSENT;
            }
        }
        if known.value != before {
            self.now.insert(known.path, known.value);
            self.log.push((known, before));
        }
    }

    pub fn mark(&self) -> usize {
        self.log.len()
    }

    pub fn undo(&mut self, mark: usize) {
        for (known, before) in self.log.drain(mark..).rev() {
            self.now.insert(known.path, before);
        }
        self.chains.retain(|&index| index < mark);
    }

    /// Ends a branch that began at `start`, of a statement that began at `fork`.
    pub fn end_branch(&mut self, fork: usize, start: usize) -> Outcome<'s> {
        let falls_through = !std::mem::take(&mut self.has_left);
        let changes = falls_through.then(|| self.log[fork..].iter().map(|&(known, _)| known).collect());
        self.undo(start);
        changes
    }
}

/// A walk that follows a [`Flow`].
pub trait Flowing<'s>: Sized {
    fn builder(&mut self) -> &mut Builder<'s>;

    fn flow(&mut self) -> &mut Flow<'s>;

    /// What holds on a way that did not assign it. Nothing if the variable was still unbound.
    fn held_before(&mut self, path: &str) -> Option<ExprId> {
        self.flow().get(path).or(path.contains(LINKS).then_some(ExprId::ABSENT))
    }

    /// Lowers one way through a statement that began at `fork`, on which `facts` hold.
    fn branch(&mut self, fork: usize, facts: &[Known<'s>], lower: impl FnOnce(&mut Self)) -> Outcome<'s> {
        let start = self.flow().mark();
        self.flow().has_left = false;
        self.flow().learn(facts);
        lower(self);
        self.flow().end_branch(fork, start)
    }

    /// Lowers an operand that is evaluated only when `facts` hold.
    fn assuming<T>(&mut self, facts: &[Known<'s>], lower: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.flow().mark();
        self.flow().learn(facts);
        let result = lower(self);
        self.flow().undo(start);
        result
    }

    /// After a statement that began at `fork`, a variable holds what any way through it left there.
    fn join(&mut self, fork: usize, outcomes: &[Outcome<'s>]) {
        self.flow().undo(fork);
        let live = outcomes.iter().flatten().count();
        self.flow().has_left = live == 0;
        let mut changes: Vec<(usize, Known<'s>)> = (outcomes.iter().flatten().enumerate())
            .flat_map(|(way, changes)| changes.iter().map(move |&known| (way, known)))
            .collect();
        changes.sort_by_key(|(_, known)| known.path);
        for changes in changes.chunk_by(|one, other| one.1.path == other.1.path) {
            let path = changes[0].1.path;
            let is_assigned = changes.iter().any(|(_, known)| known.is_assigned);
            let last_of_each = changes.chunk_by(|one, other| one.0 == other.0).flat_map(<[_]>::last);
            let mut values: SmallVec<[ExprId; 4]> = last_of_each.map(|(_, known)| known.value).collect();
            let is_kept_somewhere = values.len() < live;
            if !is_assigned && (is_kept_somewhere || live == outcomes.len()) {
                continue;
            }
            if is_kept_somewhere {
                values.extend(self.held_before(path));
            }
            let value = if values.contains(&ExprId::ABSENT) {
                ExprId::ABSENT
            } else {
                self.builder().either(&values)
            };
            self.flow().set(Known { path, value, is_assigned });
        }
    }
}
