//! Which names are public: those in `__all__`, or with no `__all__`, those with no leading underscore.

use aracne_model::{Flags, Kind, Spaces, SymbolId};
use rustc_hash::FxHashSet;

use super::lowerer::{Lowerer, is_identifier, string_content};
use crate::common::Node;

#[derive(Default)]
pub struct Exports<'s> {
    listed: Option<FxHashSet<&'s str>>,
    /// Part of `__all__` is computed, so it may hold any public name.
    is_computed: bool,
}

impl Lowerer<'_, '_> {
    /// Something that is put into `__all__`. Each string in it is a reference.
    pub fn list_exports(&mut self, node: Node<'_>) {
        if !self.outer.is_empty() {
            self.exports.is_computed = true;
            return;
        }
        self.exports.listed.get_or_insert_default();
        if let Some(span) = string_content(node).filter(|&span| is_identifier(self.text_at(span))) {
            let (name, word, module) =
                (self.text_at(span), self.b.word_at(span), self.b.refer(SymbolId::FILE));
            self.exports.listed.get_or_insert_default().insert(name);
            self.b.member(module, word, Spaces::all());
        } else if matches!(
            node.kind(),
            "list" | "tuple" | "expression_list" | "binary_operator" | "parenthesized_expression"
        ) {
            node.children().for_each(|part| self.list_exports(part));
        } else {
            self.exports.is_computed = true;
        }
    }

    pub fn mark_exports(&mut self) {
        for id in self.b.facts().symbol_ids().skip(1) {
            let facts = self.b.facts();
            let (symbol, name) = (facts.symbol(id), facts.symbol_text(id));
            if symbol.is(Flags::IN_BLOCK) || symbol.kind == Kind::Glob {
                continue;
            }
            let has_public_name = !name.starts_with('_');
            let flags = if symbol.parent == SymbolId::FILE {
                let is_public = self.exports.listed.as_ref().map_or(has_public_name, |listed| {
                    listed.contains(name) || (has_public_name && self.exports.is_computed)
                });
                if is_public { Flags::EXPORTED } else { Flags::NOT_GLOBBED }
            } else if has_public_name || name.ends_with("__") {
                facts.symbol(symbol.parent).flags & Flags::EXPORTED
            } else {
                Flags::empty()
            };
            self.b.flag(id, flags);
        }
    }
}
