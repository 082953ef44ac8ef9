//! Remembers answers, and settles questions that depend on themselves.
//!
//! Invariant: the members of a cycle get the same answers whichever is asked first. A question met again
//! while open gives what was assumed for it, at first nothing; the cycle's outermost question is then
//! asked again until no assumption changes. A cycle that does not settle is unknown throughout.

use aracne_model::{ExprId, Name, Spaces};
use rustc_hash::FxHashMap;

use super::Resolver;
use super::types::Ty;
use crate::graph::{File, FileId, Key};
use crate::view::Decl;

const MAX_ROUNDS: usize = 6;
/// How many questions may be open at once, which bounds the stack.
const MAX_DEPTH: usize = 400;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question<'a> {
    Expr(FileId, ExprId),
    Callee(FileId, ExprId),
    Value(Decl<'a>),
    Result(Decl<'a>),
    Bases(Decl<'a>),
    Import(Decl<'a>, Spaces),
    FileName(FileId, Name, Spaces),
    ModuleMember(Key, Name, Spaces, bool),
    Supertypes(Ty<'a>),
    InSight(FileId, Key, Spaces),
    Definitions(Decl<'a>),
    Sources(Decl<'a>),
    ImpliedImports(FileId),
}

#[derive(Clone, Copy)]
enum Answer<'a> {
    Final(Ty<'a>),
    /// Being asked, as the question with this serial number.
    Open(u32),
    /// Rests on an assumption about the question with this serial number.
    Provisional(Ty<'a>, u32),
}

pub struct Memo<'a> {
    /// Final meanings of the file's own expressions, which are most questions.
    own: Vec<Option<Ty<'a>>>,
    answers: FxHashMap<Question<'a>, Answer<'a>>,
    assumed: FxHashMap<Question<'a>, Ty<'a>>,
    provisional: Vec<Question<'a>>,
    serial: u32,
    /// The oldest open question that the answer in hand rests on.
    oldest: u32,
    is_unsettled: bool,
    depth: usize,
    /// Work left. No ordinary file comes near its share; a pathological one ends in unknowns.
    fuel: usize,
}

impl<'a> Memo<'a> {
    pub fn new(expressions: usize) -> Memo<'a> {
        Memo {
            own: vec![None; expressions],
            answers: FxHashMap::with_capacity_and_hasher(expressions / 2, Default::default()),
            assumed: FxHashMap::default(),
            provisional: Vec::new(),
            serial: 0,
            oldest: u32::MAX,
            is_unsettled: false,
            depth: 0,
            fuel: 500_000 + expressions * 100,
        }
    }

    fn is_spent(&self) -> bool {
        self.depth >= MAX_DEPTH || self.fuel == 0
    }

    fn known(&mut self, question: &Question<'a>) -> Option<Ty<'a>> {
        let (ty, serial) = match self.answers.get(question) {
            None => return self.is_spent().then_some(Ty::Unknown),
            Some(&Answer::Final(ty)) => return Some(ty),
            Some(&Answer::Provisional(ty, serial)) => (ty, serial),
            Some(&Answer::Open(serial)) => (*self.assumed.entry(*question).or_insert(Ty::Null), serial),
        };
        self.oldest = self.oldest.min(serial);
        Some(ty)
    }

    fn keep_provisional(&mut self, question: Question<'a>, ty: Ty<'a>) {
        self.answers.insert(question, Answer::Provisional(ty, self.oldest));
        self.provisional.push(question);
    }
}

impl<'a> Resolver<'a> {
    /// For work that is not remembered and that a cyclic type could make endless. Nothing once it is too much.
    pub(super) fn within_limits<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        (!self.memo.is_spent()).then(|| self.descend(work))
    }

    fn descend<T>(&mut self, compute: impl FnOnce(&mut Self) -> T) -> T {
        self.memo.depth += 1;
        self.memo.fuel = self.memo.fuel.saturating_sub(1);
        let ty = compute(self);
        self.memo.depth -= 1;
        ty
    }

    /// An expression is never open: every cycle passes through some other question.
    pub(super) fn remember_expr(
        &mut self,
        file: &File,
        id: ExprId,
        compute: impl Fn(&mut Self) -> Ty<'a>,
    ) -> Ty<'a> {
        let (is_own, question) = (file.id == self.file.id, Question::Expr(file.id, id));
        if is_own && let Some(ty) = self.memo.own[id.index()] {
            return ty;
        }
        if (!is_own || self.memo.depth > 0)
            && let Some(ty) = self.memo.known(&question)
        {
            return ty;
        }
        let outer = std::mem::replace(&mut self.memo.oldest, u32::MAX);
        let ty = self.descend(&compute);
        if self.memo.oldest != u32::MAX {
            self.memo.keep_provisional(question, ty);
        } else if is_own {
            self.memo.own[id.index()] = Some(ty);
        } else {
            self.memo.answers.insert(question, Answer::Final(ty));
        }
        self.memo.oldest = self.memo.oldest.min(outer);
        ty
    }

    pub(super) fn remember(
        &mut self,
        question: Question<'a>,
        compute: impl Fn(&mut Self) -> Ty<'a>,
    ) -> Ty<'a> {
        if let Some(ty) = self.memo.known(&question) {
            return ty;
        }
        let memo = &mut self.memo;
        memo.serial += 1;
        let (serial, first_member) = (memo.serial, memo.provisional.len());
        let (outer_oldest, outer_unsettled) = (memo.oldest, memo.is_unsettled);
        let mut rounds = 0;
        let ty = loop {
            self.memo.answers.insert(question, Answer::Open(serial));
            (self.memo.oldest, self.memo.is_unsettled) = (u32::MAX, false);
            let ty = self.descend(&compute);
            if self.memo.oldest == u32::MAX {
                self.memo.answers.insert(question, Answer::Final(ty));
                break ty;
            }
            let ty = self.in_fixed_order(ty);
            let memo = &mut self.memo;
            memo.keep_provisional(question, ty);
            if let Some(assumed) = memo.assumed.get_mut(&question) {
                memo.is_unsettled |= *assumed != ty && !(assumed.is_absent() && ty.is_absent());
                *assumed = ty;
            }
            if memo.oldest < serial {
                memo.oldest = memo.oldest.min(outer_oldest);
                memo.is_unsettled |= outer_unsettled;
                return ty;
            }
            rounds += 1;
            let is_last_round = !memo.is_unsettled || rounds == MAX_ROUNDS;
            for member in memo.provisional.split_off(first_member) {
                let answer = memo.answers.remove(&member);
                if is_last_round && !matches!(member, Question::Expr(..)) {
                    memo.assumed.remove(&member);
                    let settled = match answer {
                        Some(Answer::Provisional(ty, _)) if !memo.is_unsettled => ty,
                        _ => Ty::Unknown,
                    };
                    memo.answers.insert(member, Answer::Final(settled));
                }
            }
            if is_last_round {
                break if memo.is_unsettled { Ty::Unknown } else { ty };
            }
        };
        (self.memo.oldest, self.memo.is_unsettled) = (outer_oldest, outer_unsettled);
        ty
    }

    /// In a cycle, the order in which alternatives turn up depends on where it was entered.
    fn in_fixed_order(&self, ty: Ty<'a>) -> Ty<'a> {
        let Ty::Either(items) = ty else { return ty };
        let items = self.arena.alloc_slice_copy(items);
        items.sort_by_key(|&item| {
            let decl = match item {
                Ty::Instance(decl, _) | Ty::Parameter(decl) | Ty::Type(&Ty::Instance(decl, _)) => Some(decl),
                _ => item.first_hit().map(|hit| hit.decl),
            };
            // By key and not by position, which an unrelated edit may change.
            (decl.is_none(), decl.map(|decl| (&decl.file.path, decl.symbol().key)), item == Ty::Unknown)
        });
        Ty::Either(items)
    }
}
