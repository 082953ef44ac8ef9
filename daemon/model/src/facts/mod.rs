//! What one file says, as flat arrays.
//!
//! Invariant: facts are a pure function of a file's bytes and dialect. They hold no path and nothing
//! of any other file, so they can be stored by content and shared between copies.

mod expr;
mod ids;
mod symbol;
mod texts;

pub use expr::Expr;
pub use ids::{ExprId, List, NOWHERE, Span, SymbolId, TextId};
use serde::{Deserialize, Serialize};
pub use symbol::{Detail, Flags, Kind, Spaces, Symbol};
pub use texts::Texts;

use crate::Name;

/// How many of a file's syntax errors are kept.
pub const MAX_ERROR_LINES: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Facts {
    pub texts: Texts,
    /// A parent comes before its children.
    pub symbols: Vec<Symbol>,
    pub details: Vec<Detail>,
    pub exprs: Vec<Expr>,
    pub lists: Vec<u32>,
    /// From each of these expressions up to the next, they stand inside this symbol.
    pub owners: Vec<(ExprId, SymbolId)>,
    /// What the file tells its language's module rules: a `package` line, a manifest's settings.
    pub notes: Vec<(TextId, TextId)>,
    /// Code that expects to fail, or tests first whether it would, and so raises no warning.
    pub unchecked: Vec<Span>,
    /// The lines of the first few syntax errors.
    pub error_lines: Vec<u32>,
    /// Every symbol but locals, parameters and lambdas, by its [`slot`] and then in source order.
    pub slots: Vec<(u32, SymbolId)>,
    /// Every symbol but locals, by its key.
    pub keys: Vec<(u32, SymbolId)>,
}

/// Stands for "the members called `name` of the symbol with this key".
pub fn slot(parent_key: u32, name: Name) -> u32 {
    name.with(u64::from(parent_key)).0 as u32
}

impl Facts {
    pub fn text(&self, id: TextId) -> &str {
        self.texts.text(id)
    }

    pub fn name(&self, id: TextId) -> Name {
        self.texts.name(id)
    }

    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.index()]
    }

    pub fn detail(&self, id: SymbolId) -> &Detail {
        &self.details[self.symbol(id).detail as usize]
    }

    pub fn expr(&self, id: ExprId) -> Expr {
        self.exprs[id.index()]
    }

    pub fn list<T: From<u32>>(
        &self,
        list: List<T>,
    ) -> impl ExactSizeIterator<Item = T> + DoubleEndedIterator + Clone + use<'_, T> {
        let start = list.0 as usize + 1;
        self.lists[start..start + self.lists[start - 1] as usize].iter().map(|&item| T::from(item))
    }

    pub fn symbol_name(&self, id: SymbolId) -> Name {
        self.name(self.symbol(id).name)
    }

    pub fn symbol_text(&self, id: SymbolId) -> &str {
        self.text(self.symbol(id).name)
    }

    pub fn symbol_ids(&self) -> impl Iterator<Item = SymbolId> + use<> {
        (0..self.symbols.len() as u32).map(SymbolId)
    }

    /// The graph's resources in this file, the file itself first.
    pub fn nodes(&self) -> impl Iterator<Item = SymbolId> {
        self.symbol_ids().filter(|&id| self.symbol(id).is(Flags::NODE))
    }

    /// The symbol itself, its parent, and so on up to the file.
    pub fn ancestry(&self, id: SymbolId) -> impl Iterator<Item = SymbolId> {
        std::iter::successors(Some(id), |&id| (id != SymbolId::FILE).then(|| self.symbol(id).parent))
    }

    /// The node that a symbol is, is a piece of, or stands inside.
    pub fn node_around(&self, id: SymbolId) -> SymbolId {
        self.ancestry(id).find_map(|id| self.node_of(id)).unwrap_or(SymbolId::FILE)
    }

    /// The node that a symbol is, or is a piece of.
    pub fn node_of(&self, id: SymbolId) -> Option<SymbolId> {
        if self.symbol(id).is(Flags::NODE) {
            return Some(id);
        }
        Some(self.detail(id).part_of).filter(|&whole| whole != SymbolId::FILE)
    }

    /// The symbol that an expression stands inside.
    pub fn owner(&self, expr: ExprId) -> SymbolId {
        let after = self.owners.partition_point(|&(first, _)| first <= expr);
        after.checked_sub(1).map_or(SymbolId::FILE, |run| self.owners[run].1)
    }

    pub fn slot_of(&self, id: SymbolId) -> u32 {
        let symbol = self.symbol(id);
        slot(self.symbol(symbol.parent).key, self.name(symbol.name))
    }

    pub fn in_slot(&self, slot: u32) -> impl Iterator<Item = SymbolId> {
        let first = self.slots.partition_point(|&(other, _)| other < slot);
        self.slots[first..].iter().take_while(move |&&(other, _)| other == slot).map(|&(_, id)| id)
    }

    /// The members of `parent` with this name, in source order.
    pub fn members_named(&self, parent: SymbolId, name: Name) -> impl Iterator<Item = SymbolId> {
        self.in_slot(slot(self.symbol(parent).key, name)).filter(move |&id| {
            let symbol = self.symbol(id);
            id != parent
                && symbol.parent == parent
                && self.name(symbol.name) == name
                && !symbol.is(Flags::IN_BLOCK)
        })
    }

    pub fn by_key(&self, key: u32) -> Option<SymbolId> {
        self.keys.binary_search_by_key(&key, |&(key, _)| key).ok().map(|found| self.keys[found].1)
    }

    /// The bytes of a reference's identifier, or of an import's specifier.
    pub fn reference_span(&self, id: ExprId) -> Option<Span> {
        let start = self.expr(id).position()?;
        Some(Span { start, end: start + self.reference_text(id).len() as u32 })
    }

    /// The identifier that a reference spells; empty for other expressions.
    pub fn reference_text(&self, id: ExprId) -> &str {
        match self.expr(id) {
            Expr::Name { name, .. } | Expr::Member { name, .. } | Expr::Keyword { name, .. } => {
                self.text(name)
            }
            Expr::Import { specifier: name, .. } | Expr::Artifact { name, .. } => self.text(name),
            Expr::Bound { symbol, .. } => self.symbol_text(symbol),
            _ => "",
        }
    }

    /// The first note under `key`.
    pub fn note(&self, key: &str) -> Option<&str> {
        self.all_notes().find(|&(other, _)| other == key).map(|(_, value)| value)
    }

    pub fn all_notes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.notes.iter().map(|&(key, value)| (self.text(key), self.text(value)))
    }
}

/// Why a file has no facts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skip(pub String);
