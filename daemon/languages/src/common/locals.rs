//! The variables of one body, in a language where an assignment is all that declares one.

use aracne_model::{Expr, ExprId, Kind, Spaces, SymbolId};
use rustc_hash::FxHashMap;

use super::flow::{Flow, Flowing, Known};
use super::{Node, Word};

#[derive(Default)]
pub struct Locals<'s> {
    pub flow: Flow<'s>,
    pub names: FxHashMap<&'s str, SymbolId>,
}

/// A condition's value, and what is known where it holds and where it does not.
#[derive(Default)]
pub struct Test<'s> {
    pub value: ExprId,
    pub if_true: Vec<Known<'s>>,
    pub if_false: Vec<Known<'s>>,
}

impl<'s> Test<'s> {
    pub fn of(value: ExprId) -> Test<'s> {
        Test { value, ..Test::default() }
    }

    #[must_use]
    pub fn negated(self) -> Test<'s> {
        Test { value: ExprId::UNKNOWN, if_true: self.if_false, if_false: self.if_true }
    }
}

pub trait HasLocals<'s>: Flowing<'s> {
    fn names(&mut self) -> &mut FxHashMap<&'s str, SymbolId>;

    /// Empty if it is not UTF-8.
    fn spelled(&mut self, node: Node<'_>) -> &'s str {
        std::str::from_utf8(&self.builder().source()[node.span().range()]).unwrap_or_default()
    }

    /// Declares a parameter, or a local that hides any other of its name.
    fn declare_variable(&mut self, kind: Kind, name: Node<'_>, value: ExprId) -> SymbolId {
        let (path, b) = (self.spelled(name), self.builder());
        let word = b.word(name);
        let id = b.declare(kind, word);
        (b.symbol(id).spaces, b.symbol(id).value) = (Spaces::FIELD, value);
        let held = if kind == Kind::Parameter { b.refer(id) } else { value };
        self.names().insert(path, id);
        self.flow().assign(path, held);
        id
    }

    fn assign_variable(&mut self, name: Node<'_>, value: ExprId) {
        if self.variable(name).is_none() {
            self.declare_variable(Kind::Local, name, value);
        } else {
            let path = self.spelled(name);
            self.flow().assign(path, value);
        }
    }

    /// Makes the reference, and gives what the variable holds here. Nothing if there is none of this name.
    fn variable(&mut self, name: Node<'_>) -> Option<ExprId> {
        let path = self.spelled(name);
        let symbol = *self.names().get(path)?;
        self.builder().add(Expr::Bound { symbol, at: name.start() });
        Some(self.flow().get(path).unwrap_or(ExprId::UNKNOWN))
    }

    /// A keyword such as `super` as a name of its own for `value`, so that a call through it has a place.
    fn keyword_for(&mut self, keyword: Node<'_>, value: ExprId) -> ExprId {
        let b = self.builder();
        let word: Word = b.word(keyword);
        let symbol = b.anonymous(Kind::Local);
        (b.symbol(symbol).name, b.symbol(symbol).value) = (word.text, value);
        b.flag(symbol, aracne_model::Flags::CONSTANT);
        b.add(Expr::Bound { symbol, at: word.at })
    }

    /// A test of whether `path`, which holds `value`, is an instance of `ty`.
    fn type_test(&mut self, path: &'s str, value: ExprId, ty: ExprId) -> Test<'s> {
        let known = |value| vec![Known { path, value, is_assigned: false }];
        Test {
            value: ExprId::UNKNOWN,
            if_true: known(self.builder().add(Expr::Case { value, pattern: ty })),
            if_false: known(self.builder().add(Expr::Without { value, ty })),
        }
    }

    /// `left && right` or `left || right`.
    fn short_circuit(
        &mut self,
        left: Test<'s>,
        is_and: bool,
        right: impl FnOnce(&mut Self) -> Test<'s>,
    ) -> Test<'s> {
        let (goes_on, stops) =
            if is_and { (left.if_true, left.if_false) } else { (left.if_false, left.if_true) };
        let (fork, had_left, mut second) = (self.flow().mark(), self.flow().has_left, Test::default());
        let ways =
            [self.branch(fork, &goes_on, |this| second = right(this)), self.branch(fork, &stops, |_| ())];
        self.join(fork, &ways);
        self.flow().has_left = had_left;
        let value = if is_and { second.value } else { self.builder().either(&[left.value, second.value]) };
        let [through, _] = ways;
        let mut both = through.unwrap_or_default();
        both.extend(if is_and { second.if_true } else { second.if_false });
        let (if_true, if_false) = if is_and { (both, Vec::new()) } else { (Vec::new(), both) };
        Test { value, if_true, if_false }
    }

    /// The value of whichever way is taken.
    fn choose(
        &mut self,
        test: &Test<'s>,
        if_true: impl FnOnce(&mut Self) -> ExprId,
        if_false: impl FnOnce(&mut Self) -> ExprId,
    ) -> ExprId {
        let (fork, mut values) = (self.flow().mark(), [ExprId::NULL; 2]);
        let ways = [
            self.branch(fork, &test.if_true, |this| values[0] = if_true(this)),
            self.branch(fork, &test.if_false, |this| values[1] = if_false(this)),
        ];
        self.join(fork, &ways);
        self.builder().either(&values)
    }

    /// Lowers code that may run any number of times, or never.
    fn perhaps(&mut self, lower: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        self.choose(&Test::default(), lower, |_| ExprId::NULL)
    }
}
