//! Lowering expressions. [`Builder::add`] takes any; the rest are short ways to the common ones.

use aracne_model::{Expr, ExprId, Kind, NOWHERE, Spaces, SymbolId};

use super::{Builder, Word};

impl Builder<'_> {
    pub(super) fn next_expr(&self) -> ExprId {
        ExprId(self.facts.exprs.len() as u32)
    }

    pub fn add(&mut self, expr: Expr) -> ExprId {
        self.facts.exprs.push(expr);
        ExprId(self.facts.exprs.len() as u32 - 1)
    }

    /// An identifier. It is bound at the end, so it may name what is declared further down.
    pub fn name(&mut self, word: Word, spaces: Spaces) -> ExprId {
        let id = self.add(Expr::Name { name: word.text, spaces, scope: self.current(), at: word.at });
        self.scopes.uses.push((id, self.scopes.current));
        id
    }

    /// A symbol's value, as no reference.
    pub fn refer(&mut self, symbol: SymbolId) -> ExprId {
        self.add(Expr::Bound { symbol, at: NOWHERE })
    }

    pub fn member(&mut self, object: ExprId, word: Word, spaces: Spaces) -> ExprId {
        self.add(Expr::Member { object, name: word.text, spaces, at: word.at })
    }

    /// A member that an operator stands for.
    pub fn implied_member(&mut self, object: ExprId, name: &str) -> ExprId {
        let word = self.made_up(name);
        self.member(object, word, Spaces::all())
    }

    /// A call of a method that an operator stands for.
    pub fn implied_call(&mut self, object: ExprId, name: &str, arguments: &[ExprId]) -> ExprId {
        let method = self.implied_member(object, name);
        self.call(method, arguments)
    }

    pub fn import(&mut self, specifier: Word) -> ExprId {
        self.add(Expr::Import { specifier: specifier.text, at: specifier.at })
    }

    /// A type or function of the prelude.
    pub fn builtin(&mut self, name: &str) -> ExprId {
        self.builtin_pair(name).0
    }

    /// An instance of a prelude type.
    pub fn literal(&mut self, type_name: &str) -> ExprId {
        self.builtin_pair(type_name).1
    }

    fn builtin_pair(&mut self, name: &str) -> (ExprId, ExprId) {
        let name = self.text(name);
        if let Some(&pair) = self.builtins.get(&name) {
            return pair;
        }
        let ty = self.add(Expr::Builtin { name });
        let pair = (ty, self.instance(ty));
        self.builtins.insert(name, pair);
        pair
    }

    pub fn instance(&mut self, ty: ExprId) -> ExprId {
        self.add(Expr::Instance { ty })
    }

    pub fn type_of(&mut self, value: ExprId) -> ExprId {
        self.add(Expr::TypeOf { value })
    }

    pub fn apply(&mut self, generic: ExprId, arguments: &[ExprId]) -> ExprId {
        let arguments = self.list(arguments);
        self.add(Expr::Apply { generic, arguments })
    }

    pub fn signature(&mut self, parameters: &[ExprId], result: ExprId) -> ExprId {
        let parameters = self.list(parameters);
        self.add(Expr::Signature { parameters, result })
    }

    pub fn tuple(&mut self, items: &[ExprId]) -> ExprId {
        let items = self.list(items);
        self.add(Expr::Tuple { items })
    }

    pub fn either(&mut self, items: &[ExprId]) -> ExprId {
        match items {
            [] => ExprId::UNKNOWN,
            [only, rest @ ..] if rest.iter().all(|other| other == only) => *only,
            _ => {
                let items = self.list(items);
                self.add(Expr::Either { items })
            }
        }
    }

    pub fn both(&mut self, items: &[ExprId]) -> ExprId {
        if let [only] = items {
            return *only;
        }
        let items = self.list(items);
        self.add(Expr::Both { items })
    }

    pub fn prefer(&mut self, first: ExprId, second: ExprId) -> ExprId {
        self.add(Expr::Prefer { first, second })
    }

    /// Every argument must be there, be it only as [`ExprId::UNKNOWN`]: they are counted.
    pub fn call(&mut self, callee: ExprId, arguments: &[ExprId]) -> ExprId {
        let list = self.list(arguments);
        self.add_call(Expr::Call { callee, arguments: list }, arguments)
    }

    pub fn construct(&mut self, class: ExprId, arguments: &[ExprId]) -> ExprId {
        let list = self.list(arguments);
        self.add_call(Expr::New { class, arguments: list }, arguments)
    }

    fn add_call(&mut self, call: Expr, arguments: &[ExprId]) -> ExprId {
        let call = self.add(call);
        for (index, &argument) in (0..).zip(arguments) {
            self.expect_with(argument, |builder| builder.add(Expr::Argument { call, index }));
        }
        call
    }

    /// If `value` is a lambda or an object literal, it should be like the value that `expected` lowers.
    /// Arguments and returned values are told without this.
    pub fn expect_with(&mut self, value: ExprId, expected: impl FnOnce(&mut Self) -> ExprId) {
        let mut waiting = Vec::new();
        self.wanting_context(value, &mut waiting);
        if !waiting.is_empty() {
            let expected = expected(self);
            for symbol in waiting {
                self.detail(symbol).expected = expected;
            }
        }
    }

    fn wanting_context(&self, value: ExprId, found: &mut Vec<SymbolId>) {
        match self.facts.expr(value) {
            Expr::Bound { symbol, at: NOWHERE } => {
                let wants =
                    matches!(self.facts.symbol(symbol).kind, Kind::Lambda | Kind::Function | Kind::Object);
                found.extend((wants && !self.facts.detail(symbol).expected.is_present()).then_some(symbol));
            }
            Expr::Keyword { value, .. } => self.wanting_context(value, found),
            // One level only: merged branches share their operands, and could be walked many times over.
            Expr::Either { items } => {
                let direct = self
                    .facts
                    .list(items)
                    .filter(|&item| matches!(self.facts.expr(item), Expr::Bound { .. }));
                direct.for_each(|item| self.wanting_context(item, found));
            }
            _ => {}
        }
    }
}
