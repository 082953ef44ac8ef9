//! Which declarations differ between two versions of a file.

use aracne_model::{Dialect, Facts, SymbolId};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A node within its file: its local ID, and how many nodes before it have the same.
pub type Local = (String, usize);

/// For each node, a hash of the lines that are its own and no inner node's. Blank lines do not count.
#[derive(Default)]
pub struct Outline(FxHashMap<Local, u64>);

impl Outline {
    /// Nothing if it cannot be parsed. Needs a stack of `STACK_BYTES`.
    pub fn of(dialect: &Dialect, source: &[u8]) -> Option<Outline> {
        let facts = aracne_languages::extract(dialect, source).ok()?;
        let lines: Vec<&[u8]> = source.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end).collect();
        let mut owners = vec![SymbolId::FILE; lines.len()];
        let mut pieces: Vec<_> =
            facts.symbol_ids().filter_map(|id| Some((facts.detail(id), facts.node_of(id)?))).collect();
        // The innermost is painted last.
        pieces.sort_by_key(|(piece, _)| std::cmp::Reverse(piece.span.end.saturating_sub(piece.span.start)));
        for (piece, node) in pieces {
            let own = owners.get_mut(piece.start_line.saturating_sub(1) as usize..piece.end_line as usize);
            own.unwrap_or_default().fill(node);
        }
        let mut hashes = FxHashMap::<SymbolId, u64>::default();
        for (line, owner) in lines.into_iter().zip(owners).filter(|(line, _)| !line.is_empty()) {
            let hash = hashes.entry(owner).or_default();
            *hash = xxh3_64_with_seed(line, *hash);
        }
        Some(Outline(
            locals(&facts).map(|(id, local)| (local, hashes.get(&id).copied().unwrap_or(0))).collect(),
        ))
    }

    pub fn has_changed(&self, node: &Local, earlier: &Outline) -> bool {
        self.0.get(node).is_some_and(|hash| earlier.0.get(node) != Some(hash))
    }
}

/// Every node but the file itself.
pub fn locals(facts: &Facts) -> impl Iterator<Item = (SymbolId, Local)> {
    let mut seen = FxHashMap::<&str, usize>::default();
    facts.nodes().filter(|&id| id != SymbolId::FILE).map(move |id| {
        let local_id = facts.text(facts.detail(id).local_id);
        let count = seen.entry(local_id).or_default();
        *count += 1;
        (id, (local_id.to_owned(), *count - 1))
    })
}
