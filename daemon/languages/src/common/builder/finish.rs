//! The passes that need the whole file.

use aracne_model::{ExprId, Facts, Flags, Kind, List, Name, SymbolId, TextId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Builder;

/// The most values of one variable or function that are followed.
const MAX_ASSIGNMENTS: usize = 16;

impl Builder<'_> {
    pub(crate) fn finish(mut self) -> Facts {
        self.bind_names();
        self.merge_assignments();
        self.collect_children();
        self.number_lines();
        self.index();
        let mut facts = self.facts;
        facts.texts.shrink_to_fit();
        facts.symbols.shrink_to_fit();
        facts.details.shrink_to_fit();
        facts.exprs.shrink_to_fit();
        facts.lists.shrink_to_fit();
        facts.owners.shrink_to_fit();
        facts.slots.shrink_to_fit();
        facts.keys.shrink_to_fit();
        facts
    }

    fn merge_assignments(&mut self) {
        for (id, mut values) in grouped(std::mem::take(&mut self.assignments)) {
            let first = self.facts.symbol(id).value;
            if first.is_present() {
                values.insert(0, first);
            }
            values.dedup();
            if values.len() > MAX_ASSIGNMENTS {
                values.truncate(MAX_ASSIGNMENTS);
                values.push(ExprId::UNKNOWN);
            }
            self.symbol(id).value = self.either(&values);
        }
    }

    fn collect_children(&mut self) {
        for (id, bases) in grouped(std::mem::take(&mut self.bases)) {
            self.detail(id).bases = self.list(&bases);
        }
        for (id, children) in self.children(|kind, _| kind == Kind::Parameter) {
            self.detail(id).parameters = self.list(&children);
        }
        for (id, children) in self.children(|kind, _| kind == Kind::TypeParameter) {
            if self.facts.symbol(id).kind != Kind::Module {
                self.detail(id).type_parameters = self.list(&children);
            }
        }
        for (id, children) in self.children(|_, flags| !flags.contains(Flags::IN_BLOCK)) {
            self.detail(id).members = self.list(&children);
        }
        // A type with no name has no arguments of its own, so it carries those of the code around it.
        for id in self.facts.symbol_ids().skip(1) {
            let symbol = self.facts.symbol(id);
            if symbol.name == TextId::EMPTY && symbol.kind.holds_methods() && symbol.kind != Kind::Extension {
                let list = self.type_parameters_around(id);
                if !list.is_empty() {
                    self.detail(id).type_parameters = list;
                }
            }
        }
    }

    fn type_parameters_around(&mut self, id: SymbolId) -> List<SymbolId> {
        let facts = &self.facts;
        let mut around: Vec<SymbolId> =
            facts.ancestry(id).flat_map(|id| facts.list(facts.detail(id).type_parameters)).collect();
        around.sort_unstable();
        around.dedup();
        self.list(&around)
    }

    fn children(&self, wanted: impl Fn(Kind, Flags) -> bool) -> Vec<(SymbolId, Vec<SymbolId>)> {
        let symbols = self.facts.symbol_ids().zip(&self.facts.symbols).skip(1);
        grouped(symbols.filter(|(_, s)| wanted(s.kind, s.flags)).map(|(id, s)| (s.parent, id)).collect())
    }

    fn number_lines(&mut self) {
        for index in 1..self.facts.details.len() {
            let span = self.facts.details[index].span;
            if span.end > 0 || index == 1 {
                let last = span.end.saturating_sub(1).max(span.start);
                let lines = (self.line(span.start), self.line(last));
                let detail = &mut self.facts.details[index];
                (detail.start_line, detail.end_line) = lines;
            }
        }
    }

    /// A key comes from the names around a symbol, so that an edit elsewhere leaves it alone.
    fn index(&mut self) {
        let facts = &mut self.facts;
        let mut repeats: FxHashMap<Name, u64> = FxHashMap::default();
        let mut taken = FxHashSet::from_iter([0]);
        facts.keys.push((0, SymbolId::FILE));
        for id in facts.symbol_ids().skip(1) {
            let symbol = facts.symbol(id);
            let parent = facts.symbol(symbol.parent);
            let spelling = facts.name(symbol.name).with(facts.name(facts.detail(id).local_id).0);
            let identity = spelling.with(u64::from(parent.key) << 8 | symbol.kind as u64);
            if symbol.kind == Kind::Local {
                facts.symbols[id.index()].key = identity.0 as u32;
                continue;
            }
            let repeat = repeats.entry(identity).or_default();
            let key = loop {
                let key = identity.with(*repeat).0 as u32;
                *repeat += 1;
                if taken.insert(key) {
                    break key;
                }
            };
            if !symbol.kind.is_private_detail() {
                facts.slots.push((facts.slot_of(id), id));
            }
            facts.keys.push((key, id));
            facts.symbols[id.index()].key = key;
        }
        facts.slots.sort_unstable();
        facts.keys.sort_unstable();
    }
}

fn grouped<T: Copy>(mut pairs: Vec<(SymbolId, T)>) -> Vec<(SymbolId, Vec<T>)> {
    pairs.sort_by_key(|&(id, _)| id);
    let runs = pairs.chunk_by(|one, other| one.0 == other.0);
    runs.map(|run| (run[0].0, run.iter().map(|&(_, item)| item).collect())).collect()
}
