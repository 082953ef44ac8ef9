//! A language's prelude as a file that is in no graph.

use std::sync::{Arc, OnceLock, RwLock};

use aracne_model::{ContentHash, Dialect, Facts, Name, SymbolId};
use rustc_hash::FxHashMap;

use crate::graph::{File, FileId, Key};
use crate::update::offers;

pub const PRELUDE: FileId = FileId(u32::MAX);

/// The module that describes every dependency which has none of its own. Nothing outside it applies to those.
pub const ANY_DEPENDENCY: Name = Name::constant("__dependency");

pub struct Prelude {
    pub file: File,
    pub offers: FxHashMap<Key, Vec<SymbolId>>,
}

type Cell = &'static OnceLock<Prelude>;

/// The languages of one family may each have their own.
static BY_FACTS: RwLock<Vec<(&Facts, Cell)>> = RwLock::new(Vec::new());

impl Prelude {
    pub fn of(dialect: &'static Dialect) -> &'static Prelude {
        let facts = dialect.language.prelude();
        let find =
            |all: &[(&Facts, Cell)]| all.iter().find(|it| std::ptr::eq(it.0, facts)).map(|&(_, cell)| cell);
        let known = find(&BY_FACTS.read().expect("never poisoned"));
        let cell = known.unwrap_or_else(|| {
            let mut all = BY_FACTS.write().expect("never poisoned");
            find(&all).unwrap_or_else(|| {
                let cell: Cell = Box::leak(Box::default());
                all.push((facts, cell));
                cell
            })
        });
        cell.get_or_init(|| Prelude::build(dialect))
    }

    fn build(dialect: &'static Dialect) -> Prelude {
        let file = File {
            id: PRELUDE,
            path: Arc::from(""),
            dialect,
            content: ContentHash::default(),
            facts: Arc::new(dialect.language.prelude().clone()),
            placed: Arc::default(),
            resolution: Arc::default(),
        };
        let mut by_key: FxHashMap<Key, Vec<SymbolId>> = FxHashMap::default();
        for (key, symbol) in offers::by_declaration(&file) {
            by_key.entry(key).or_default().extend(file.facts.by_key(symbol.key));
        }
        by_key.values_mut().for_each(|ids| ids.sort_unstable());
        Prelude { file, offers: by_key }
    }
}
