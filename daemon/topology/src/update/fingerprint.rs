//! Finds which of a file's declarations look different from outside after an edit.
//!
//! Invariant: a slot's fingerprint covers all that the resolver can read of its symbols without
//! recording another look-up. That is the declaration itself and, where a type is inferred, the
//! expressions and locals that flow into it. It holds no position, so moving text changes nothing.

use aracne_model::{Expr, ExprId, Facts, Flags, List, Name, SymbolId, TextId};
use rustc_hash::FxHashMap;

use crate::graph::{File, Graph, Key};

/// The keys that someone has asked for, and whose answers differ between two versions of a file.
pub fn changed_keys(graph: &Graph, old: &File, new: Option<&File>) -> Vec<Key> {
    // A placement shows in IDs and in which declaration wins, so a new one changes everything.
    let comparable = new.filter(|new| new.placement() == old.placement()).map(|new| &*new.facts);
    let mut changed = Vec::new();
    let mut compare = |key: Key, print: &dyn Fn(&Facts) -> Name| {
        if graph.readers.has(key) && comparable.is_none_or(|new| print(new) != print(&old.facts)) {
            changed.push(key);
        }
    };
    compare(Key::file(old.id), &|facts| {
        let whole = facts.symbol(SymbolId::FILE).flags.bits();
        let condition = facts.name(facts.detail(SymbolId::FILE).condition);
        condition.with(whole.into()).with(facts.error_lines.is_empty().into())
    });
    let versions = [Some(old), new].into_iter().flatten();
    let mut slots: Vec<u32> =
        versions.clone().flat_map(|file| &file.facts.slots).map(|&(slot, _)| slot).collect();
    slots.sort();
    slots.dedup();
    for slot in slots {
        compare(Key::slot(old.id, slot), &|facts| Walk::new(facts).slot(slot));
    }
    for file in versions {
        for id in file.facts.symbol_ids().filter(|&id| !file.facts.detail(id).members.is_empty()) {
            let parent = file.symbol_ref(id);
            compare(Key::members(parent), &|facts| member_list(facts, parent.key));
        }
    }
    changed
}

fn member_list(facts: &Facts, parent_key: u32) -> Name {
    let members = facts.by_key(parent_key).map_or(List::EMPTY, |parent| facts.detail(parent).members);
    facts.list(members).fold(Name::ANONYMOUS, |hash, id| hash.with(facts.symbol(id).key.into()))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    Expr(ExprId),
    Symbol(SymbolId),
}

/// Hashes items breadth first, each once, and refers to them by their place in that order.
struct Walk<'f> {
    facts: &'f Facts,
    hash: Name,
    queue: Vec<Item>,
    places: FxHashMap<Item, usize>,
}

impl<'f> Walk<'f> {
    fn new(facts: &'f Facts) -> Walk<'f> {
        Walk { facts, hash: Name::ANONYMOUS, queue: Vec::new(), places: FxHashMap::default() }
    }

    fn slot(mut self, slot: u32) -> Name {
        for id in self.facts.in_slot(slot) {
            self.visit(Item::Symbol(id));
        }
        let mut next = 0;
        while let Some(&item) = self.queue.get(next) {
            match item {
                Item::Expr(id) => self.hash_expr(id),
                Item::Symbol(id) => self.hash_symbol(id),
            }
            next += 1;
        }
        self.hash
    }

    fn mix(&mut self, value: impl Into<u64>) {
        self.hash = self.hash.with(value.into());
    }

    fn text(&mut self, id: TextId) {
        self.mix(self.facts.name(id).0);
    }

    fn visit(&mut self, item: Item) {
        let queue = &mut self.queue;
        let place = *self.places.entry(item).or_insert_with(|| {
            queue.push(item);
            queue.len()
        });
        self.mix(place as u64);
    }

    fn exprs(&mut self, ids: impl IntoIterator<Item = ExprId>) {
        for id in ids {
            self.visit(Item::Expr(id));
        }
        self.mix(u64::MAX);
    }

    /// A symbol with a slot of its own is a look-up of its own.
    fn symbol(&mut self, id: SymbolId) {
        let symbol = self.facts.symbol(id);
        if symbol.kind.is_private_detail() { self.visit(Item::Symbol(id)) } else { self.mix(symbol.key) }
    }

    fn scope(&mut self, id: SymbolId) {
        let facts = self.facts;
        let around =
            facts.ancestry(id).map(|id| facts.symbol(id)).find(|symbol| !symbol.kind.is_private_detail());
        self.mix(around.map_or(0, |symbol| symbol.key));
    }

    fn hash_symbol(&mut self, id: SymbolId) {
        let facts = self.facts;
        let (symbol, detail) = (facts.symbol(id), facts.detail(id));
        self.mix(
            u64::from(symbol.flags.bits()) << 16 | u64::from(symbol.spaces.bits()) << 8 | symbol.kind as u64,
        );
        self.text(detail.condition);
        if symbol.is(Flags::PROTOTYPE) {
            self.text(detail.description);
        }
        self.mix(facts.symbol(detail.part_of).key);
        match symbol.kind {
            aracne_model::Kind::Local => {}
            aracne_model::Kind::Lambda => self.scope(id),
            _ => {
                self.mix(symbol.key);
                self.symbol(symbol.parent);
            }
        }
        let value_counts = !symbol.ty.is_present() || symbol.is(Flags::CONSTANT);
        self.exprs([symbol.ty, detail.expected].into_iter().chain(value_counts.then_some(symbol.value)));
        self.exprs(facts.list(detail.bases));
        for list in [detail.parameters, detail.type_parameters] {
            facts.list(list).for_each(|child| self.symbol(child));
            self.mix(u64::MAX);
        }
    }

    fn hash_expr(&mut self, id: ExprId) {
        let (facts, expr) = (self.facts, self.facts.expr(id));
        self.mix(std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, std::mem::discriminant(&expr)));
        match expr {
            Expr::Absent | Expr::Unknown | Expr::Null | Expr::Artifact { .. } => {}
            Expr::Name { name, spaces, scope, .. } => {
                self.text(name);
                self.mix(spaces.bits());
                self.scope(scope);
            }
            Expr::Member { object, name, spaces, .. } => {
                self.text(name);
                self.mix(spaces.bits());
                self.exprs([object]);
            }
            Expr::Bound { symbol, .. }
            | Expr::This { class: symbol }
            | Expr::Super { class: symbol }
            | Expr::Result { function: symbol } => self.symbol(symbol),
            Expr::Import { specifier: name, .. } | Expr::Builtin { name } => self.text(name),
            Expr::Keyword { name, value, .. } | Expr::Through { value, name } => {
                self.text(name);
                self.exprs([value]);
            }
            Expr::Call { callee: one, arguments: rest }
            | Expr::New { class: one, arguments: rest }
            | Expr::Apply { generic: one, arguments: rest }
            | Expr::Signature { result: one, parameters: rest } => self.exprs(facts.list(rest).chain([one])),
            Expr::Spread { value: one } | Expr::Instance { ty: one } | Expr::TypeOf { value: one } => {
                self.exprs([one])
            }
            Expr::Tuple { items } | Expr::Either { items } | Expr::Both { items } => {
                self.exprs(facts.list(items))
            }
            Expr::Element { tuple: one, index } | Expr::Argument { call: one, index } => {
                self.mix(index);
                self.exprs([one]);
            }
            Expr::Prefer { first: one, second: other }
            | Expr::Without { value: one, ty: other }
            | Expr::Case { value: one, pattern: other } => self.exprs([one, other]),
        }
    }
}
