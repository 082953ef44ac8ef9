//! Binds names to what blocks and functions declare. Members of modules and types are left to the
//! resolver, since other files can add to those.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, SymbolId, TextId, Traits};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Builder;

/// Symbols, each with the first expression that can see it.
type Bindings = SmallVec<[(SymbolId, ExprId); 2]>;

pub(super) struct Scopes {
    all: Vec<Scope>,
    pub(super) current: u32,
    /// By scope and name.
    bindings: FxHashMap<(u32, TextId), Bindings>,
    /// Each name that was used, and its scope.
    pub(super) uses: Vec<(ExprId, u32)>,
}

#[derive(Clone, Copy)]
struct Scope {
    parent: u32,
    owner: SymbolId,
    is_block: bool,
    declares: bool,
}

impl Default for Scopes {
    fn default() -> Scopes {
        let file = Scope { parent: 0, owner: SymbolId::FILE, is_block: false, declares: false };
        Scopes { all: vec![file], current: 0, bindings: FxHashMap::default(), uses: Vec::new() }
    }
}

impl Scopes {
    pub(super) fn is_block(&self, scope: u32) -> bool {
        self.all[scope as usize].is_block
    }

    pub(super) fn bind(&mut self, scope: u32, name: TextId, symbol: SymbolId, from: ExprId) {
        self.all[scope as usize].declares = true;
        self.bindings.entry((scope, name)).or_default().push((symbol, from));
    }

    fn outward(&self, scope: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(scope), |&scope| (scope != 0).then(|| self.all[scope as usize].parent))
    }

    /// The scope of the innermost symbol, outside all its blocks.
    pub(super) fn outside_blocks(&self) -> u32 {
        self.outward(self.current).find(|&scope| !self.is_block(scope)).unwrap_or(0)
    }

    fn named(&self, scope: u32, name: TextId) -> &[(SymbolId, ExprId)] {
        if !self.all[scope as usize].declares {
            return &[];
        }
        self.bindings.get(&(scope, name)).map_or(&[], |found| found)
    }
}

impl Builder<'_> {
    /// The innermost symbol that was entered.
    pub fn current(&self) -> SymbolId {
        self.scopes.all[self.scopes.current as usize].owner
    }

    /// The innermost symbol around this point that passes a test of its kind.
    pub fn enclosing(&self, wanted: impl Fn(Kind) -> bool) -> Option<SymbolId> {
        self.facts.ancestry(self.current()).find(|&id| wanted(self.facts.symbol(id).kind))
    }

    /// Until [`Builder::leave`], declarations are this symbol's children and references are its own.
    /// A symbol may be entered more than once.
    pub fn enter(&mut self, symbol: SymbolId) {
        self.open(symbol, false);
    }

    /// Until [`Builder::leave`], declarations are local to a block.
    pub fn enter_block(&mut self) {
        self.open(self.current(), true);
    }

    fn open(&mut self, owner: SymbolId, is_block: bool) {
        self.scopes.all.push(Scope { parent: self.scopes.current, owner, is_block, declares: false });
        self.scopes.current = self.scopes.all.len() as u32 - 1;
        self.note_owner();
    }

    pub fn leave(&mut self) {
        self.scopes.current = self.scopes.all[self.scopes.current as usize].parent;
        self.note_owner();
    }

    fn note_owner(&mut self) {
        let (next, owner) = (self.next_expr(), self.current());
        let owners = &mut self.facts.owners;
        owners.pop_if(|&mut (first, _)| first == next);
        if owners.last().map_or(SymbolId::FILE, |&(_, last)| last) != owner {
            owners.push((next, owner));
        }
    }

    /// The latest symbol of this name that the innermost scope itself has declared.
    pub fn declared_here(&self, name: TextId) -> Option<SymbolId> {
        self.scopes.named(self.scopes.current, name).last().map(|&(symbol, _)| symbol)
    }

    /// The nearest symbol of this name declared so far, passing over the members of types.
    pub fn declared_around(&self, name: TextId) -> Option<SymbolId> {
        let candidates =
            self.scopes.outward(self.scopes.current).flat_map(|scope| self.scopes.named(scope, name).last());
        candidates.map(|&(symbol, _)| symbol).find(|&id| {
            let symbol = self.facts.symbol(id);
            symbol.is(Flags::IN_BLOCK) || !self.facts.symbol(symbol.parent).kind.holds_methods()
        })
    }

    pub(super) fn bind_names(&mut self) {
        for (id, scope) in std::mem::take(&mut self.scopes.uses) {
            if let Expr::Name { name, spaces, at, .. } = self.facts.expr(id)
                && let Some(symbol) = self.binding(id, at, scope, name, spaces)
            {
                self.facts.exprs[id.index()] = Expr::Bound { symbol, at };
            }
        }
    }

    fn binding(&self, user: ExprId, at: u32, scope: u32, name: TextId, spaces: Spaces) -> Option<SymbolId> {
        for scope in self.scopes.outward(scope) {
            let mut latest_first = (self.scopes.named(scope, name).iter().rev())
                .filter(|&&(id, from)| from <= user && self.facts.symbol(id).spaces.intersects(spaces));
            let Some(&(id, _)) = latest_first.next() else { continue };
            let symbol = self.facts.symbol(id);
            if symbol.is(Flags::IN_BLOCK) || self.is_seen_from_class_body(id, user, at) {
                return Some(id);
            }
            if self.facts.symbol(symbol.parent).kind == Kind::Module
                || self.profile.has(Traits::IMPLICIT_THIS)
            {
                return None;
            }
            // A member does not hide its type's parameter: `impl<Item> … { type Item = Item; }`.
            if let Some(&(id, _)) = latest_first.find(|&&(id, _)| self.facts.symbol(id).is(Flags::IN_BLOCK)) {
                return Some(id);
            }
        }
        None
    }

    /// A class's body and its methods' signatures see the members declared above them.
    fn is_seen_from_class_body(&self, member: SymbolId, user: ExprId, at: u32) -> bool {
        let (facts, symbol) = (&self.facts, self.facts.symbol(member));
        if !self.profile.has(Traits::CLASS_BODY_SCOPE) || !facts.symbol(symbol.parent).kind.holds_methods() {
            return false;
        }
        let mut between = facts.ancestry(facts.owner(user)).take_while(|&id| id != symbol.parent);
        symbol.at < at
            && between.all(|id| match facts.symbol(id).kind {
                Kind::Lambda => false,
                Kind::Function => id != member && at < facts.detail(id).body,
                _ => id != member,
            })
    }
}
